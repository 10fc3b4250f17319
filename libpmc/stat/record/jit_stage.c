// SPDX-License-Identifier: BSD-2-Clause
/*
 * The stage that names sampled JIT code. Its layer holds the mappings that may
 * have such code, and a process's struct stat_jit_map from its first sample in
 * one.
 */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "../base/clock.h"
#include "jit_map.h"
#include "stages.h"

struct jit_stage {
	struct stat_stage stage;
	unsigned int layer;
	unsigned int images_layer;
	uint64_t start_ns;
	struct stat_jit_roots roots;
	/* The latest process whose JIT map could not be used, and the errno. */
	int32_t failed_pid;
	int error;
};

static int take_map(struct jit_stage *jit, struct stat_task_state *state,
		    const struct hwpmc_record_map *map)
{
	bool may_hold_jit =
		!map->build_id_bytes &&
		stat_path_may_hold_jit(pmclog_text_of(map, map->path_offset)) &&
		!stat_ranges_find(state->ranges[jit->images_layer], map->start);

	return stat_ranges_set(&state->ranges[jit->layer],
			       stat_range_of_map(map, may_hold_jit ? jit : NULL,
						 0));
}

/* The process has at least one mapping that may hold JIT code. */
static __attribute__((noinline)) int
take_sample(struct jit_stage *jit, const struct stat_task_state *state,
	    const struct hwpmc_record_sample *sample)
{
	const uint64_t *pcs = pmclog_frames_of(sample) + sample->nr_kernel;
	const struct stat_ranges *ranges = state->ranges[jit->layer];
	const struct stat_range *range = stat_ranges_from(ranges, 0);
	const uint64_t lowest = range->start;
	void **map = &state->process->data[jit->layer];

	for (size_t i = 0; i < sample->nr_user; i++) {
		uint64_t address = pcs[i] - stat_frame_is_return(i, 0);

		if (address < lowest)
			continue;
		/* Consecutive frames are often in the same mapping. */
		if (!range || address < range->start || address >= range->end)
			range = stat_ranges_find(ranges, address);
		if (!range)
			continue;
		if (!*map)
			*map = stat_jit_map_open(&jit->roots, sample->pid,
						 jit->start_ns);
		if (!*map || stat_jit_map_name(*map, jit->stage.next, address,
					       sample->record.time_ns))
			return -1;
	}
	return 0;
}

static void take_record(struct stat_stage *stage,
			const struct hwpmc_record *record)
{
	struct stat_task_state *state = stage->pipeline->state;
	unsigned int type = HWPMC_RECORD_TYPE(record->header);
	struct jit_stage *jit = (struct jit_stage *)stage;
	int result = 0;

	if (type == HWPMC_RECORD_SAMPLE && state && state->ranges[jit->layer])
		result = take_sample(jit, state, (const void *)record);
	else if (type == HWPMC_RECORD_MAP && state)
		result = take_map(jit, state, (const void *)record);
	if (result)
		stage->pipeline->has_lost_names = true;
	stat_stage_pass(stage, record);
}

/*
 * The model calls this when a process execs or exits, before the stages see
 * that record, and at the end of the log. Some runtimes write their map only
 * then.
 */
static void end_process(void *context, void *map)
{
	struct jit_stage *jit = context;
	int error = jit->stage.pipeline->is_closing ?
			    0 :
			    stat_jit_map_finish(map, jit->stage.next);

	if (error) {
		jit->error = error;
		jit->failed_pid = stat_jit_map_pid(map);
	}
	stat_jit_map_close(map);
}

static void warn(const struct stat_stage *stage,
		 const struct stat_warning_sink *sink)
{
	const struct jit_stage *jit = (const struct jit_stage *)stage;
	int error = jit->error;

	if (error)
		stat_warn(sink, PMCSTAT_LIMIT_NO_SYMBOLS, 0,
			  "remove it, and have the process write its own",
			  "the JIT map of process %d was not used: %s",
			  jit->failed_pid,
			  error == EPERM  ? "it belongs to another user" :
			  error == ESTALE ? "it is older than the process" :
					    strerror(error));
}

static void close_stage(struct stat_stage *stage)
{
	free(stage);
}

int stat_jit_stage_append(struct stat_pipeline *pipeline,
			  unsigned int images_layer)
{
	static const struct stat_stage_ops ops = {
		.record = take_record,
		.warn = warn,
		.close = close_stage,
	};
	struct jit_stage *jit = calloc(1, sizeof(*jit));

	if (!jit)
		return -1;
	jit->layer = stat_tasks_add_layer(&pipeline->tasks, end_process, jit);
	jit->images_layer = images_layer;
	jit->start_ns = stat_now_ns();
	stat_pipeline_append(pipeline, &jit->stage, &ops);
	return 0;
}
