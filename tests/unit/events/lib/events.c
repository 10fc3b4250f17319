// SPDX-License-Identifier: BSD-2-Clause
/* Resolves specs for the tests, and compares the results with examples. */
#include "events.h"

#include <limits.h>
#include <unistd.h>

bool resolves(const char *cpuid, const char *spec,
	      struct pmc_event_resolution *resolution)
{
	resolution->size = sizeof(*resolution);
	return pmc_event_resolve(spec, cpuid, resolution) == 0;
}

struct pmc_event_resolution resolve(const char *cpuid, const char *spec)
{
	struct pmc_event_resolution resolution = { 0 };

	if (!resolves(cpuid, spec, &resolution))
		fail_msg("%s: %s", spec, pmc_last_error());
	return resolution;
}

struct pmc_event_encoding last_encoding(const char *cpuid, const char *spec)
{
	struct pmc_event_resolution resolution = resolve(cpuid, spec);

	return resolution.encodings[resolution.nr_encodings - 1];
}

static void print_encoding(FILE *out, const struct pmc_event_encoding *e)
{
	fprintf(out, "%s:%llx", pmc_name_of_class(e->class_id),
		(unsigned long long)e->config);
	if (e->config1)
		fprintf(out, "+%llx", (unsigned long long)e->config1);
	if (e->counter_mask)
		fprintf(out, "/%x", e->counter_mask);
	if (e->core_type)
		fprintf(out, "@%u", e->core_type);
	fprintf(out, "%s%s%s%s", e->flags & HWPMC_F_USER ? ",usr" : "",
		e->flags & HWPMC_F_KERNEL ? ",os" : "",
		e->flags & HWPMC_F_PRECISE ? ",precise" : "",
		e->flags & HWPMC_F_IRQOFF ? ",irqoff" : "");
}

static bool check_example(const struct example *example)
{
	size_t marks = strspn(example->want, "!");
	struct pmc_event_resolution resolution;
	char got[1024] = "";
	bool right;

	if (resolves(example->cpuid, example->spec, &resolution)) {
		FILE *out = fmemopen(got, sizeof(got), "w");

		for (uint32_t i = 0; i < resolution.nr_encodings; i++) {
			fputs(i ? " " : "", out);
			print_encoding(out, &resolution.encodings[i]);
		}
		fclose(out);
		right = !strcmp(got, example->want);
	} else {
		right = marks && errno == (marks == 1 ? EINVAL : EOPNOTSUPP) &&
			strstr(pmc_last_error(), example->want + marks);
		snprintf(got, sizeof(got), "%m: %s", pmc_last_error());
	}
	if (!right)
		print_error("%s on %s: wanted %s, got %s\n", example->spec,
			    example->cpuid, example->want, got);
	return right;
}

void check_examples(const struct example *examples, size_t count)
{
	size_t wrong = 0;

	for (size_t i = 0; i < count; i++)
		wrong += !check_example(&examples[i]);
	assert_int_equal(wrong, 0);
}

const char *build_path(const char *name)
{
	static char path[PATH_MAX];

	snprintf(path, sizeof(path), "%s/%s", getenv("HWPMC_BUILD") ?: "build",
		 name);
	return path;
}

void use_tables(void)
{
	const char *path = build_path("share/hwpmc/events");

	if (access(path, R_OK)) {
		puts("built without event tables");
		exit(77);
	}
	setenv("HWPMC_EVENTS", path, 1);
}

void use_no_tables(void)
{
	setenv("HWPMC_EVENTS", build_path("no-such-file"), 1);
}
