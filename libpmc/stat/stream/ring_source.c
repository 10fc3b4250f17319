// SPDX-License-Identifier: BSD-2-Clause
/* Runs a pipeline for a caller who reads the rings one record at a time. */
#include "source.h"

/* The stages must get to work even if the rings are never found empty. */
#define RECORDS_PER_WORK 1024

static void keep_result(struct stat_stage *stage,
			const struct hwpmc_record *record)
{
	((struct stat_ring_source *)stage)->result = record;
}

void stat_ring_source_connect(struct stat_ring_source *source,
			      struct stat_pipeline *pipeline,
			      struct pmc_rings *rings, uint32_t depth)
{
	static const struct stat_stage_ops ops = { .record = keep_result };

	*source = (struct stat_ring_source){ .rings = rings };
	stat_pipeline_append(pipeline, &source->output, &ops);
	pipeline->rings = rings;
	pipeline->depth = depth;
}

const struct hwpmc_record *stat_ring_source_push(
	struct stat_ring_source *source, const struct hwpmc_record *record)
{
	source->result = NULL;
	stat_pipeline_push(source->output.pipeline, record);
	return source->result;
}

const struct hwpmc_record *
stat_ring_source_next(struct stat_ring_source *source)
{
	for (;;) {
		const struct hwpmc_record *record =
			pmc_rings_next(source->rings);

		if (!record || ++source->nr_since_work == RECORDS_PER_WORK) {
			source->nr_since_work = 0;
			stat_pipeline_work(source->output.pipeline);
		}
		if (!record)
			return NULL;
		record = stat_ring_source_push(source, record);
		if (record)
			return record;
	}
}
