// SPDX-License-Identifier: BSD-2-Clause
/*
 * Checks the share of each model's core events that resolve. The names come
 * straight from Linux's JSON files, not through the program that compiles them.
 */
#include "lib/events.h"

#include <glob.h>
#include <json.h>

struct tally {
	const char *cpuid;
	unsigned int nr_events, nr_resolved;
};

static const char *field(json_object *event, const char *key)
{
	return json_object_get_string(json_object_object_get(event, key));
}

static void try_file(const char *path, struct tally *tally)
{
	json_object *events = json_object_from_file(path);

	assert_non_null(events);
	for (size_t i = 0; i < json_object_array_length(events); i++) {
		json_object *event = json_object_array_get_idx(events, i);
		const char *name = field(event, "EventName") ?:
					   field(event, "ArchStdEvent");
		struct pmc_event_resolution resolution;

		if (!name || strncmp(field(event, "Unit") ?: "cpu", "cpu", 3))
			continue;
		tally->nr_events++;
		if (resolves(tally->cpuid, name, &resolution) &&
		    !strcasecmp(resolution.name, name))
			tally->nr_resolved++;
		else
			print_message("refused %s\n", name);
	}
	json_object_put(events);
}

static void names_resolve(void **state)
{
	static const struct {
		const char *folder, *cpuid;
	} models[] = {
		{ "x86/skylakex", SKYLAKE_X },
		{ "x86/icelakex", ICELAKE_X },
		{ "x86/sapphirerapids", SAPPHIRE },
		{ "x86/alderlake", ALDERLAKE },
		{ "x86/amdzen2", ZEN2 },
		{ "x86/amdzen3", ZEN3 },
		{ "x86/amdzen4", ZEN4 },
		{ "x86/amdzen5", ZEN5 },
		{ "arm64/arm/neoverse-n1", NEOVERSE_N1 },
	};

	(void)state;
	for (size_t i = 0; i < PMC_ARRAY_SIZE(models); i++) {
		struct tally tally = { .cpuid = models[i].cpuid };
		char pattern[128];
		glob_t files;

		snprintf(pattern, sizeof(pattern),
			 "obj/libpmc/event/pmu-events/%s/*.json",
			 models[i].folder);
		assert_int_equal(glob(build_path(pattern), 0, NULL, &files), 0);
		for (size_t j = 0; j < files.gl_pathc; j++)
			if (!strstr(strrchr(files.gl_pathv[j], '/'), "metric"))
				try_file(files.gl_pathv[j], &tally);
		globfree(&files);
		print_message("%s: %u of %u\n", models[i].folder,
			      tally.nr_resolved, tally.nr_events);
		assert_true(tally.nr_events >= 100);
		assert_true(tally.nr_resolved * 100 >= tally.nr_events * 99);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(names_resolve),
	};

	use_tables();
	return !!cmocka_run_group_tests(tests, NULL, NULL);
}
