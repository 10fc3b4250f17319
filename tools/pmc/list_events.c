// SPDX-License-Identifier: BSD-2-Clause
/* pmc list-events: lists and describes the events. */
#include "common/events.h"
#include "common/tool.h"
#include "subcommand.h"

static const char help[] =
	"usage: pmc list-events [-u | -U | -f] [--cpuid ID] [TEXT]\n"
	"List the events, or those with TEXT in their name.\n"
	"\n"
	"  -u, --desc       with a line about each\n"
	"  -U, --long-desc  with all that is known about each\n"
	"  -f, --full       with the encoding, topic and suggested period too\n"
	"  --cpuid ID       another CPU's, such as GenuineIntel-6-55-4\n"
	"\n"
	"Examples:\n"
	"  pmc list-events -u branch\n"
	"  pmc list-events --cpuid AuthenticAMD-25-11-1 -f ex_ret_instr\n";

static int run(int argc, char **argv)
{
	enum {
		OPT_CPUID = OPT_FIRST_OWN
	};
	static const struct option names[] = {
		{ "desc", no_argument, NULL, 'u' },
		{ "long-desc", no_argument, NULL, 'U' },
		{ "full", no_argument, NULL, 'f' },
		{ "cpuid", required_argument, NULL, OPT_CPUID },
		STANDARD_OPTIONS,
	};
	enum event_detail detail = EVENT_NAME;
	const char *cpuid = NULL;
	int option;

	while ((option = next_option(argc, argv, ":uUf", names, help)) != -1) {
		if (option == OPT_CPUID)
			cpuid = optarg;
		else if (option == 'u')
			detail = EVENT_DESCRIPTION;
		else
			detail = option == 'U' ? EVENT_LONG_DESCRIPTION :
						 EVENT_FULL;
	}
	if (argc - optind > 1)
		refuse("list-events takes one text to look for");
	if (detail != EVENT_NAME && optind == argc)
		refuse("-u, -U and -f need a text to look for; '' matches every event");
	return events_list(cpuid, argv[optind], detail);
}

const struct subcommand pmc_list_events = { run };
