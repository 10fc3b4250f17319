// SPDX-License-Identifier: BSD-2-Clause
/* pmc: finds the subcommand and runs it. */
#include <string.h>

#include "common/plugin.h"
#include "common/stream.h"
#include "common/tool.h"
#include "subcommand.h"

static const char help[] =
	"usage: pmc SUBCOMMAND [OPTION]...\n"
	"Quick answers from the performance counters, and tools for pmcstat's logs.\n"
	"\n"
	"  stat         count a command's cycles, instructions and misses\n"
	"  stat-system  the same for the whole machine, while a command runs\n"
	"  list-events  list and describe the events\n"
	"  summary      the processes with the most samples in a log\n"
	"  diff         the functions that got dearer and cheaper between two logs\n"
	"  filter       copy part of a log, or convert it\n"
	"  doctor       whether this machine will work, and what to do if not\n"
	"\n"
	"Examples:\n"
	"  pmc stat --repeat 5 gzip -kf big.txt\n"
	"  pmc list-events -u cache\n"
	"  pmc diff before.log after.log\n"
	"\n"
	"Each subcommand has a --help; --version shows the version. See pmc(8).\n";

static const struct {
	const char *name;
	const struct subcommand *built_in;
	const char *in_plugin;
} subcommands[] = {
	{ "stat", &pmc_stat, NULL },
	{ "stat-system", &pmc_stat_system, NULL },
	{ "list-events", &pmc_list_events, NULL },
	{ "doctor", &pmc_doctor, NULL },
	{ "summary", NULL, "pmc_summary" },
	{ "diff", NULL, "pmc_diff" },
	{ "filter", NULL, "pmc_filter" },
};

static const struct subcommand *find(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(subcommands); i++)
		if (!strcmp(name, subcommands[i].name))
			return subcommands[i].built_in ?:
				       plugin_object(subcommands[i].in_plugin);
	if (!strcmp(name, "help"))
		show_help(help);
	refuse("unknown subcommand \"%s\"; see --help", name);
}

int main(int argc, char **argv)
{
	static const struct option names[] = { STANDARD_OPTIONS };

	stream_catch_write_signals();
	if (next_option(argc, argv, "+:h", names, help) == 'h')
		show_help(help);
	if (optind >= argc)
		refuse("name a subcommand, such as stat; see --help");
	argc -= optind;
	argv += optind;
	optind = 0; /* This makes getopt start afresh. */
	return find(argv[0])->run(argc, argv);
}
