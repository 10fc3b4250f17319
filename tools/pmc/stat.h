/* SPDX-License-Identifier: BSD-2-Clause */
/* The events and results that the files of pmc stat and pmc stat-system share. */
#ifndef PMC_STAT_H
#define PMC_STAT_H

#include <stdio.h>

#include "common/counter_set.h"

/* The statistics of one quantity over the runs so far. */
struct series {
	uint64_t runs;
	uint64_t sum;
	/* By Welford's method; squares is the sum of the squared deviations. */
	double mean, squares;
};

void series_add(struct series *series, uint64_t value);

/* The events that a run counts unless -j replaces them. */
enum stat_role {
	ROLE_CYCLES,
	ROLE_INSTRUCTIONS,
	ROLE_BRANCHES,
	ROLE_BRANCH_MISSES,
	ROLE_CACHE_REFERENCES,
	ROLE_CACHE_MISSES,
	ROLE_NAMED, /* an event that the user named */
};

struct counted_event {
	const char *label, *spec;
	enum stat_role role;
	struct counter_event request;
	uint64_t count; /* the sum over its PMCs, as last read */
	char *left_out; /* why the event is left out, or NULL */
	bool incomplete;
	struct series series;
};

enum stat_usage {
	USAGE_FAULTS,
	USAGE_VOLUNTARY,
	USAGE_INVOLUNTARY,
	USAGE_REAL_NS,
	USAGE_USER_NS,
	USAGE_SYSTEM_NS,
	NR_USAGES,
};

struct stat_results {
	struct counted_event *events;
	size_t nr_events;
	struct counter_set counters; /* empty between runs */
	struct series usage[NR_USAGES]; /* those with no runs are not shown */
	bool user_only;
};

#define for_each_stat_event(event, results)                   \
	for (struct counted_event *event = (results)->events; \
	     event < (results)->events + (results)->nr_events; event++)

enum stat_format {
	STAT_TEXT,
	STAT_JSON,
	STAT_CSV
};

void stat_print(FILE *out, enum stat_format format,
		const struct stat_results *results);

/* Allocates the PMCs of one run. pid is the command's, or 0 for the machine. */
void stat_counters_open(struct stat_results *results, pid_t pid);
void stat_counters_start(struct stat_results *results);
/* Sets each event's count. */
void stat_counters_read(struct stat_results *results);
/* Adds the counts to the results, and frees the PMCs. */
void stat_counters_close(struct stat_results *results);

#endif /* PMC_STAT_H */
