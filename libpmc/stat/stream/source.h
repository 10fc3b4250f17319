/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * The two sources of a recording's pipeline. Each also supplies the last stage,
 * which takes the records out again, so connect a source after adding the
 * stages.
 */
#ifndef STAT_SOURCE_H
#define STAT_SOURCE_H

#include "pipeline.h"

/* libpmc's log thread pushes the records, and they end in its log. */
struct stat_log_source {
	struct stat_stage output;
	struct pmc_log_filter filter; /* This goes to pmc_configure_log(). */
};

/* rings_flags has the PMC_RINGS_F_* flags that the stages need. */
void stat_log_source_connect(struct stat_log_source *source,
			     struct stat_pipeline *pipeline,
			     uint32_t rings_flags);

/*
 * The caller pulls the records from its own rings. There is no queue, so each
 * stage may pass on at most one record for each that it takes, and must keep
 * that valid until it takes the next.
 */
struct stat_ring_source {
	struct stat_stage output;
	struct pmc_rings *rings;
	const struct hwpmc_record *result;
	unsigned int nr_since_work;
};

void stat_ring_source_connect(struct stat_ring_source *source,
			      struct stat_pipeline *pipeline,
			      struct pmc_rings *rings, uint32_t depth);
/* Returns what the stages make of one record, or NULL if they keep it. */
const struct hwpmc_record *stat_ring_source_push(
	struct stat_ring_source *source, const struct hwpmc_record *record);
/* Does as pmc_rings_next(), through the stages, and lets them work. */
const struct hwpmc_record *
stat_ring_source_next(struct stat_ring_source *source);

#endif /* STAT_SOURCE_H */
