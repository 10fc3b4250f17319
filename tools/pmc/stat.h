/* SPDX-License-Identifier: BSD-2-Clause */
/* pmc stat and pmc stat-system. */
#ifndef PMC_STAT_H
#define PMC_STAT_H

#include <stdio.h>

#include "common/counter_set.h"

/* A quantity over the runs so far. */
struct series {
	uint64_t runs;
	uint64_t sum;
	double mean, squares; /* of the deviations, by Welford's method */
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
	ROLE_NAMED, /* by the user */
};

struct stat_event {
	const char *label, *spec;
	enum stat_role role;
	struct counter_event request;
	uint64_t count; /* the sum over its PMCs, as last read */
	char *left_out; /* why, or NULL */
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
	struct stat_event *events;
	size_t nr_events;
	struct counter_set counters; /* empty between runs */
	struct series usage[NR_USAGES]; /* those with no runs are not shown */
	bool user_only;
};

#define for_each_stat_event(event, results)                \
	for (struct stat_event *event = (results)->events; \
	     event < (results)->events + (results)->nr_events; event++)

enum stat_format {
	STAT_TEXT,
	STAT_JSON,
	STAT_CSV
};

void stat_print(FILE *out, enum stat_format format,
		const struct stat_results *results);

/* The PMCs of one run. pid is the command's, or 0 to count the machine. */
void stat_counters_open(struct stat_results *results, pid_t pid);
void stat_counters_start(struct stat_results *results);
/* Sets each event's count. */
void stat_counters_read(struct stat_results *results);
/* Adds the counts to the results, and frees the PMCs. */
void stat_counters_close(struct stat_results *results);

#endif /* PMC_STAT_H */
