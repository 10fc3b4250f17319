// SPDX-License-Identifier: BSD-2-Clause
/* Prints the events that libpmc knows, for pmcstat, pmc and pmccontrol. */
#include <inttypes.h>

#include <pmc_event.h>
#include <pmc_linux.h>

#include "events.h"
#include "stream.h"
#include "tool.h"

struct listing {
	enum event_detail detail;
	size_t count;
	uint32_t class_id; /* with EVENT_BY_CLASS, the class being listed */
	bool has_heading;
};

static void print_full(const struct pmc_event_info *info)
{
	printf("name: %s\ndesc: %s\nlong_desc: %s\nevent: %s\ntopic: %s\n",
	       info->name, info->description, info->long_description,
	       info->encoding, info->topic);
	printf("class: %s\nperiod: %" PRIu64 "\n\n",
	       pmc_name_of_class(info->class_id) ?: "?", info->default_period);
}

static int print_event(void *context, const struct pmc_event_info *info)
{
	struct listing *listing = context;

	if (listing->detail == EVENT_BY_CLASS) {
		if (info->class_id != listing->class_id)
			return 0;
		if (!listing->has_heading)
			puts(pmc_name_of_class(info->class_id));
		listing->has_heading = true;
	}
	if (listing->detail <= EVENT_NAME)
		printf("\t%s\n", info->name);
	else if (listing->detail == EVENT_DESCRIPTION)
		printf("%s:\t%s\n", info->name, info->description);
	else if (listing->detail == EVENT_LONG_DESCRIPTION)
		printf("%s:\n%s\n", info->name, info->long_description);
	else
		print_full(info);
	listing->count++;
	return 0;
}

static void visit(const char *cpuid, const char *text, struct listing *listing)
{
	if (pmc_event_foreach(cpuid, text, print_event, listing))
		refuse("%s", pmc_last_error());
}

static void visit_classes(const char *cpuid, struct listing *listing)
{
#define CLASS_VALUE(name, value, text) (value),
	static const uint32_t classes[] = { HWPMC_CLASSES(CLASS_VALUE) };

	for (size_t i = 0; i < ARRAY_SIZE(classes); i++) {
		listing->class_id = classes[i];
		listing->has_heading = false;
		visit(cpuid, NULL, listing);
	}
}

int events_list(const char *cpuid, const char *text, enum event_detail detail)
{
	struct listing listing = { .detail = detail };
	const char *problem;
	int status;

	if (detail == EVENT_BY_CLASS)
		visit_classes(cpuid, &listing);
	else
		visit(cpuid, text, &listing);
	status = stream_close(stdout, "-");
	if (text && !listing.count)
		warning("no event has \"%s\" in its name; pmcstat -L lists them all",
			text);
	problem = pmc_event_table_problem(cpuid);
	if (problem)
		warning("%s", problem);
	return status;
}
