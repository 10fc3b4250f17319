// SPDX-License-Identifier: BSD-2-Clause
/* Runs a pipeline as the filter of a log that libpmc is writing. */
#include "source.h"

static void filter_record(void *context, struct pmc_log *log,
			  const struct hwpmc_record *record)
{
	struct stat_log_source *source = context;
	struct stat_pipeline *pipeline = source->output.pipeline;

	/* The rings are made after the filter has been handed to libpmc. */
	if (pipeline->log != log) {
		pipeline->log = log;
		if (source->filter.rings_flags & PMC_RINGS_F_UNWIND) {
			pipeline->rings = pmc_log_rings(log);
			pipeline->depth = pmc_rings_depth(pipeline->rings);
		}
	}
	stat_pipeline_push(pipeline, record);
}

static int filter_work(void *context, struct pmc_log *log)
{
	struct stat_log_source *source = context;

	(void)log;
	return stat_pipeline_work(source->output.pipeline);
}

static void filter_finish(void *context, struct pmc_log *log)
{
	struct stat_log_source *source = context;

	(void)log;
	stat_pipeline_finish(source->output.pipeline);
}

/*
 * libpmc remembers an error of the file, and reports it to the log's owner. It
 * leaves out a record whose type it does not know, as its parser would.
 */
static void write_record(struct stat_stage *stage,
			 const struct hwpmc_record *record)
{
	pmc_log_write(stage->pipeline->log, record);
}

void stat_log_source_connect(struct stat_log_source *source,
			     struct stat_pipeline *pipeline,
			     uint32_t rings_flags)
{
	static const struct stat_stage_ops ops = { .record = write_record };

	stat_pipeline_append(pipeline, &source->output, &ops);
	source->filter = (struct pmc_log_filter){
		.size = sizeof(source->filter),
		.context = source,
		.record = filter_record,
		.finish = filter_finish,
		.work = filter_work,
		.rings_flags = rings_flags,
	};
}
