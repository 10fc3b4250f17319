/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Writes a log's records in their order, without the samples that are not
 * wanted.
 */
#ifndef PMC_SAMPLE_FILTER_H
#define PMC_SAMPLE_FILTER_H

#include <libpmcstat.h>

#include "base/hashmap.h"

struct words {
	char **list;
	size_t count;
};

struct ids {
	int32_t *list;
	size_t count;
};

/* It starts zeroed, and the caller then fills in the conditions. */
struct sample_filter {
	/*
	 * A sample matches if it fits an item of every list that is not empty.
	 */
	struct words events, processes, threads;
	struct ids pids, tids;
	bool invert; /* Keep the samples that do not match. */

	int error; /* The errno of the first write that failed. */
	uint64_t nr_samples, nr_matches;

	struct pmclog_writer *writer;
	struct stat_hashmap event_matches;
	struct pmcstat_stream
		*stream; /* NULL unless a condition needs names. */
};

bool sample_filter_has_conditions(const struct sample_filter *filter);

void sample_filter_start(struct sample_filter *filter, int fd);
void sample_filter_add(struct sample_filter *filter,
		       const struct hwpmc_record *record);
/* Writes the records that are still held back. The descriptor stays open. */
void sample_filter_finish(struct sample_filter *filter);

#endif /* PMC_SAMPLE_FILTER_H */
