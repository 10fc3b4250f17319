/* SPDX-License-Identifier: BSD-2-Clause */
/* pmcstat's command line. */
#ifndef PMCSTAT_OPTIONS_H
#define PMCSTAT_OPTIONS_H

#include <limits.h>

#include "common/counter_set.h"

enum long_option {
	OPT_CGROUP = OPT_FIRST_OWN,
	OPT_CPUID,
	OPT_CSV,
	OPT_DELAY,
	OPT_EXIT_STATUS,
	OPT_FLAMEGRAPH,
	OPT_FOLDED,
	OPT_FREQ,
	OPT_INLINE,
	OPT_JSON,
	OPT_PPROF,
	OPT_RING_SIZE,
	OPT_STACK_DEPTH,
	OPT_TID,
	OPT_TIME,
	OPT_WEIGHTS,
	OPT_END,
};

/* The reports that go to a file of their own. */
enum report {
	REPORT_CALLGRAPH,
	REPORT_CALLTREE,
	REPORT_FOLDED,
	REPORT_PPROF,
	REPORT_FLAMEGRAPH,
	REPORT_GMON_MAP,
	REPORT_LEAVES,
	REPORT_FRAMES,
	NR_REPORTS,
};

struct options {
	/*
	 * The position at which each option last came, from 1; 0 if it is
	 * absent.
	 */
	unsigned int given[OPT_END];

	/* Each event has the toggles and sticky values that preceded it. */
	struct counter_event *events;
	size_t nr_events;
	struct counter_event sticky; /* what the next event would get */

	char **command; /* or NULL */
	const char **targets;
	size_t nr_targets;
	pid_t *tids;
	size_t nr_tids;
	const char *cgroup;

	uint64_t interval_ns, duration_ns, delay_ns;
	uint32_t ring_bytes, stack_depth;

	const char *text_path, *log_out, *log_in;
	const char *reports[NR_REPORTS];
	const char *gmon_folder, *root;
	uint32_t depth;
	pid_t thread; /* the thread to analyse, or 0 for all */
	uint64_t from_ns, to_ns; /* the range of --time; 0 is no bound */
	double threshold;
	bool skip_links;

	const char *describe, *cpuid;
	int verbosity;
};

void options_parse(struct options *options, int argc, char **argv);
/* Ends the tool if the options make no sense together. */
void options_check(const struct options *options);
/* Warns of toggles that came after every event that they could have changed. */
void options_warn_late(const struct options *options);

/* Whether any of these one-letter options was given. */
static inline bool options_any(const struct options *options,
			       const char *letters)
{
	for (; *letters; letters++)
		if (options->given[(unsigned char)*letters])
			return true;
	return false;
}

/* Whether samples become reports, and not a text dump. */
static inline bool options_analyse(const struct options *options)
{
	for (size_t i = 0; i < NR_REPORTS; i++)
		if (options->reports[i])
			return true;
	return options_any(options, "gT");
}

/* Whether a log or a report goes to standard output. */
bool options_take_stdout(const struct options *options);

extern const char pmcstat_help[];

#endif /* PMCSTAT_OPTIONS_H */
