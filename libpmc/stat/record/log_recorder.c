// SPDX-License-Identifier: BSD-2-Clause
/*
 * Assembles pmcstat_recorder, the filter of a log. Its stages finish stacks,
 * save images and log the names of JIT code. libpmc logs the kernel's names
 * after them, because a log without a filter needs those too.
 */
#include <errno.h>
#include <stdlib.h>

#include "../../sized.h"
#include "../stream/source.h"
#include "../unwind/unwinder.h"
#include "stages.h"

struct pmcstat_recorder {
	struct stat_pipeline pipeline;
	struct stat_log_source source;
};

/*
 * The unwinder comes first, so that the other stages see whole stacks, and so
 * that it knows an image by the same identity as the image cache does: the one
 * in the module's MAP record, before a missing build id is filled in.
 */
static int assemble(struct pmcstat_recorder *recorder, bool unwinds)
{
	struct stat_pipeline *pipeline = &recorder->pipeline;
	struct stat_unwinder *unwinder = NULL;
	struct stat_image_stage *images;

	stat_pipeline_init(pipeline);
	if (unwinds && !(unwinder = stat_unwinder_append(pipeline)))
		return -1;
	images = stat_image_stage_append(pipeline);
	if (!images || stat_jit_stage_append(pipeline, images->layer))
		return -1;
	if (unwinder)
		stat_unwinder_set_image_source(unwinder, stat_image_cache_open,
					       &images->cache);
	stat_log_source_connect(&recorder->source, pipeline,
				unwinds ? PMC_RINGS_F_UNWIND : 0);
	return 0;
}

struct pmcstat_recorder *
pmcstat_recorder_open(const struct pmcstat_recorder_options *options)
{
	struct pmcstat_recorder_options known;
	struct pmcstat_recorder *recorder;

	if (sized_copy_options(&known, sizeof(known), options))
		return NULL;
	if (known.flags & ~PMCSTAT_RECORDER_F_FRAME_POINTERS ||
	    known.reserved || !stat_cache_limit_is_valid()) {
		errno = EINVAL;
		return NULL;
	}
	recorder = calloc(1, sizeof(*recorder));
	if (recorder &&
	    assemble(recorder,
		     !(known.flags & PMCSTAT_RECORDER_F_FRAME_POINTERS))) {
		pmcstat_recorder_close(recorder);
		errno = ENOMEM;
		return NULL;
	}
	return recorder;
}

const struct pmc_log_filter *
pmcstat_recorder_filter(struct pmcstat_recorder *recorder)
{
	return &recorder->source.filter;
}

void pmcstat_recorder_limits(const struct pmcstat_recorder *recorder,
			     pmcstat_limit_fn *tell, void *context)
{
	const struct stat_pipeline *pipeline = &recorder->pipeline;
	struct stat_warning_sink sink = { tell, context };

	if (pipeline->has_lost_tasks || pipeline->has_lost_names)
		stat_warn(&sink, PMCSTAT_LIMIT_NO_SYMBOLS, 0,
			  "free some memory and record again",
			  "memory ran out, so some names were not kept");
	stat_pipeline_warn(pipeline, &sink);
}

void pmcstat_recorder_close(struct pmcstat_recorder *recorder)
{
	if (!recorder)
		return;
	stat_pipeline_close(&recorder->pipeline);
	free(recorder);
}
