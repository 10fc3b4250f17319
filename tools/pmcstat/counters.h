/* SPDX-License-Identifier: BSD-2-Clause */
/* The PMCs of a run: one for a process event, one a CPU for a system event. */
#ifndef PMCSTAT_COUNTERS_H
#define PMCSTAT_COUNTERS_H

#include "options.h"

struct counter {
	const struct event_option *event;
	int cpu; /* PMC_CPU_ANY in the process modes */
	pmc_id_t id;
	int refusal; /* the errno, if its CPU is left out */
	bool user_only; /* not by the user's choice */
	bool incomplete; /* the count misses something */
	uint64_t count, previous;
	uint32_t told; /* HWPMC_STATUS_* bits that the user knows of */
};

struct counters {
	struct counter *list; /* by option, then by CPU */
	size_t count;
	bool running, told_user_only;
	uint64_t stopped_ns; /* the latest time that they stopped, or 0 */
};

#define for_each_counter(counter, counters)              \
	for (struct counter *counter = (counters)->list; \
	     counter < (counters)->list + (counters)->count; counter++)

void counters_allocate(struct counters *counters,
		       const struct options *options);
/* Each acts on all the PMCs at one moment; two return when that was. */
uint64_t counters_start(struct counters *counters, uint64_t limit_ns);
void counters_stop(struct counters *counters);
uint64_t counters_read(struct counters *counters);
bool counters_lost_targets(const struct counters *counters);

/* These write to standard error. The second repeats nothing. */
void counters_tell_backend(const struct counters *counters);
void counters_tell_trouble(struct counters *counters,
			   const struct options *options);
void counters_tell_periods(const struct counters *counters);
void counters_tell_losses(const struct counters *counters);

#endif /* PMCSTAT_COUNTERS_H */
