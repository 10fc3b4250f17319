// SPDX-License-Identifier: BSD-2-Clause
/*
 * Reads Arm's common events from sysfs. Most are optional, and many tables
 * leave them out, but the kernel lists just those that each type of PMUv3 core
 * implements. For ARMv7 it lists them all, and the module refuses those that a
 * core lacks.
 */
#include "event/sources/sources.h"

#include <glob.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

/*
 * Finds an event's file in each PMU, and returns how many there are. An empty
 * name finds each PMU's folder. The caller frees paths.
 */
static size_t find(const struct pmc_cpu *cpu, const char *event, glob_t *paths)
{
	char pattern[PATH_MAX];
	int length = snprintf(pattern, sizeof(pattern), "%s/events/%s",
			      cpu->arm_pmus, event);

	for (char *c = pattern + length - strlen(event); *c; c++)
		if (*c >= 'A' && *c <= 'Z')
			*c += 'a' - 'A';
	*paths = (glob_t){ 0 };
	return glob(pattern, 0, NULL, paths) ? 0 : paths->gl_pathc;
}

static size_t count(const struct pmc_cpu *cpu, const char *event)
{
	glob_t paths;
	size_t found = find(cpu, event, &paths);

	globfree(&paths);
	return found;
}

bool pmc_arm_is_mixed(const struct pmc_cpu *cpu)
{
	return cpu->arm_pmus && count(cpu, "") > 1;
}

bool pmc_arm_all_have(const struct pmc_cpu *cpu, const char *event)
{
	return count(cpu, event) >= count(cpu, "");
}

static int visit_file(struct pmc_event_walk *walk, const char *path,
		      const char *name)
{
	struct pmc_event_def def = {
		.description = "A common event of the Arm architecture",
		.topic = "common",
		.code = PMC_CODE_RAW,
		.class_id = walk->cpu->class_id,
		.source = PMC_EVENT_SOURCE_BUILTIN,
	};
	FILE *file = fopen(path, "re");
	char line[32];

	if (!file)
		return 0;
	if (fgets(line, sizeof(line), file) && !strncmp(line, "event=", 6)) {
		def.variants[0].config = strtoull(line + 6, NULL, 16);
		def.nr_variants = pmc_arm_all_have(walk->cpu, name);
	}
	fclose(file);
	snprintf(def.name, sizeof(def.name), "%s", name);
	return walk->visit(walk, &def);
}

int pmc_arm_walk(struct pmc_event_walk *walk)
{
	size_t nr_paths;
	int result = 0;
	glob_t paths;

	if (!walk->cpu->arm_pmus)
		return 0;
	nr_paths = find(walk->cpu, "*", &paths);
	for (size_t i = 0; i < nr_paths && !result; i++) {
		const char *path = paths.gl_pathv[i];
		const char *name = strrchr(path, '/') + 1;

		/*
		 * Only events that all PMUs have can count, so the first PMU's
		 * suffice.
		 */
		if (strncmp(path, paths.gl_pathv[0], name - path))
			break;
		if (pmc_event_walk_wants(walk, name))
			result = visit_file(walk, path, name);
	}
	globfree(&paths);
	return result;
}
