// SPDX-License-Identifier: BSD-2-Clause
/* Finishes each captured stack, and drives the table cache. */
#include "unwinder.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "../base/clock.h"
#include "../cfi/machine.h"
#include "capture.h"
#include "table_cache.h"

/*
 * How long one call may compile while the rings go unread. The time grows with
 * the number of captures, so that a flood of them cannot starve the tables that
 * would end it.
 */
#define WORK_NS		    1000000
#define WORK_NS_PER_CAPTURE 20000
#define WORK_NS_MAX	    5000000

/* These flags ask the unwinder to act, and it clears them. */
#define REQUEST_FLAGS (HWPMC_SAMPLE_CAPTURED | HWPMC_SAMPLE_UNMAPPED)

struct stat_unwinder {
	struct stat_stage stage;
	/*
	 * The layer's ranges hold images of the table cache, and a range's
	 * value plus an address is an offset in the file. Its pointer, if set,
	 * leads to the time at which the module last reread the process's
	 * mappings.
	 */
	unsigned int layer;
	struct stat_hashmap captures;
	uint64_t nr_recent_captures;
	bool is_out_of_memory;
	struct stat_table_cache tables;
	struct {
		struct hwpmc_record_sample sample;
		/* The sections follow the last frame that is in use. */
		__u64 frames[HWPMC_DEPTH_MAX +
			     HWPMC_SECTIONS_BYTES_MAX / sizeof(__u64)];
	} finished;
};

struct walk {
	struct stat_table_cache *tables;
	int32_t pid;
	const struct stat_ranges *images;
	const struct stat_capture *capture;
};

static uint32_t depth_of(const struct stat_unwinder *unwinder)
{
	return MIN(unwinder->stage.pipeline->depth, HWPMC_DEPTH_MAX);
}

static void sweep_if_due(struct stat_unwinder *unwinder)
{
	const struct stat_task *task;

	if (!stat_table_cache_sweep_is_due(&unwinder->tables))
		return;
	STAT_HASHMAP_FOR_EACH(task, &unwinder->stage.pipeline->tasks.by_id) {
		const struct stat_ranges *ranges =
			stat_task_latest(task)->ranges[unwinder->layer];

		for (const struct stat_range *range =
			     stat_ranges_from(ranges, 0);
		     range; range = stat_ranges_from(ranges, range->end))
			stat_table_cache_mark(&unwinder->tables, range->object);
	}
	stat_table_cache_sweep(&unwinder->tables);
}

static void take_map(struct stat_unwinder *unwinder,
		     const struct hwpmc_record_map *map)
{
	struct stat_task_state *state = unwinder->stage.pipeline->state;
	uint64_t offset = map->image == HWPMC_IMAGE_VDSO ? 0 : map->file_offset;
	struct stat_range range = stat_range_of_map(
		map, stat_table_cache_get(&unwinder->tables, map),
		offset - map->start);

	if (!state || stat_ranges_set(&state->ranges[unwinder->layer], range) ||
	    !range.object)
		unwinder->is_out_of_memory = true;
	sweep_if_due(unwinder);
}

static int read_word(void *context, __u64 address, __u64 *word)
{
	const struct walk *walk = context;

	return stat_capture_read(walk->capture, address, word);
}

static enum hwpmc_walk_result find_rule(void *context, __u64 address,
					__u32 *rule)
{
	const struct walk *walk = context;
	const struct stat_range *range =
		stat_ranges_find(walk->images, address);

	if (!range)
		return HWPMC_WALK_BROKEN;
	*rule = stat_table_cache_rule(walk->tables, range->object,
				      address + range->value, walk->pid);
	return HWPMC_WALK_MORE;
}

/* The module's frames stay if it got further than the capture reaches. */
static void finish_stack(struct stat_unwinder *unwinder, struct walk *walk)
{
	struct hwpmc_record_sample *sample = &unwinder->finished.sample;
	struct hwpmc_unwind_state state = walk->capture->state;
	__u32 first = sample->nr_kernel + 1, count = first;
	__u64 frames[HWPMC_DEPTH_MAX];
	enum hwpmc_walk_result result =
		hwpmc_walk(&state, frames, &count, depth_of(unwinder),
			   stat_machine_step, find_rule, read_word, walk);

	if (count < (__u32)sample->nr_kernel + sample->nr_user)
		return;
	memcpy(unwinder->finished.frames + first, frames + first,
	       (count - first) * sizeof(*frames));
	sample->nr_user = count - sample->nr_kernel;
	if (result != HWPMC_WALK_BROKEN)
		sample->flags &= ~HWPMC_SAMPLE_BROKEN;
	if (result == HWPMC_WALK_TRUNCATED)
		sample->flags |= HWPMC_SAMPLE_TRUNCATED;
}

/*
 * Has the module reread the mappings of a process. The rings may hold many
 * samples from before the last such request, and those are no reason to repeat
 * it.
 */
static void refresh_mappings(struct stat_unwinder *unwinder,
			     struct stat_process *process,
			     const struct hwpmc_record_sample *sample)
{
	uint64_t *reread_ns = process->data[unwinder->layer];

	if (reread_ns && sample->record.time_ns < *reread_ns)
		return;
	if (!reread_ns && !(reread_ns = malloc(sizeof(*reread_ns)))) {
		unwinder->is_out_of_memory = true;
		return;
	}
	process->data[unwinder->layer] = reread_ns;
	*reread_ns = stat_now_ns();
	if (pmc_rings_unwind_process(unwinder->stage.pipeline->rings,
				     sample->tid) &&
	    errno == EDQUOT)
		unwinder->tables.is_module_full = true;
}

/* Completes the record in unwinder->finished, once its frames are final. */
static const struct hwpmc_record *complete_record(
	struct stat_unwinder *unwinder, const struct hwpmc_record_sample *given)
{
	struct hwpmc_record_sample *sample = &unwinder->finished.sample;
	size_t count = sample->nr_kernel + sample->nr_user;
	size_t sections_bytes = pmclog_sections_bytes(given);

	memcpy(unwinder->finished.frames + count, pmclog_sections_of(given),
	       sections_bytes);
	sample->flags &= ~REQUEST_FLAGS;
	sample->capture = 0;
	sample->frames_offset = sizeof(*sample);
	sample->record.header = HWPMC_RECORD_HEADER(
		HWPMC_RECORD_SAMPLE,
		sizeof(*sample) + count * sizeof(__u64) + sections_bytes);
	return &sample->record;
}

/* Takes a sample that has one of REQUEST_FLAGS. Returns the one to pass on. */
static __attribute__((noinline)) const struct hwpmc_record *take_request(
	struct stat_unwinder *unwinder, const struct hwpmc_record_sample *given)
{
	const struct stat_task_state *state = unwinder->stage.pipeline->state;
	size_t count = given->nr_kernel + given->nr_user;
	struct walk walk = { .tables = &unwinder->tables, .pid = given->pid };

	if (!given->nr_user || count > depth_of(unwinder))
		return &given->record;
	unwinder->finished.sample = *given;
	memcpy(unwinder->finished.frames, pmclog_frames_of(given),
	       count * sizeof(__u64));
	if (state && given->flags & HWPMC_SAMPLE_UNMAPPED)
		refresh_mappings(unwinder, state->process, given);
	walk.images = state ? state->ranges[unwinder->layer] : NULL;
	walk.capture = stat_captures_take(&unwinder->captures, given);
	if (walk.images && walk.capture &&
	    walk.capture->machine == STAT_MACHINE) {
		finish_stack(unwinder, &walk);
		unwinder->nr_recent_captures++;
	}
	sweep_if_due(unwinder);
	return complete_record(unwinder, given);
}

static void take_record(struct stat_stage *stage,
			const struct hwpmc_record *record)
{
	const struct hwpmc_record_sample *sample = (const void *)record;
	struct stat_unwinder *unwinder = (struct stat_unwinder *)stage;
	unsigned int type = HWPMC_RECORD_TYPE(record->header);

	if (type == HWPMC_RECORD_SAMPLE) {
		if (sample->flags & REQUEST_FLAGS)
			record = take_request(unwinder, sample);
	} else if (type == HWPMC_RECORD_MAP) {
		take_map(unwinder, (const void *)record);
	} else if (stat_is_capture(record)) {
		if (stat_captures_add(&unwinder->captures, record))
			unwinder->is_out_of_memory = true;
		return;
	}
	stat_stage_pass(stage, record);
}

static bool compile_tables(struct stat_stage *stage)
{
	struct stat_unwinder *unwinder = (struct stat_unwinder *)stage;
	uint64_t until_ns = stat_now_ns() +
			    MIN(WORK_NS + WORK_NS_PER_CAPTURE *
						  unwinder->nr_recent_captures,
				WORK_NS_MAX);

	unwinder->nr_recent_captures = 0;
	while (stat_table_cache_compile(&unwinder->tables))
		if (stat_now_ns() >= until_ns)
			return true;
	sweep_if_due(unwinder);
	return false;
}

static void warn(const struct stat_stage *stage,
		 const struct stat_warning_sink *sink)
{
	const struct stat_unwinder *unwinder = (const void *)stage;

	if (unwinder->is_out_of_memory || stage->pipeline->has_lost_tasks)
		stat_warn(sink, PMCSTAT_LIMIT_STACK_BROKEN, 0,
			  "free some memory and record again",
			  "memory ran out, so some stacks were not finished");
	stat_table_errors_warn(&unwinder->tables.errors, sink);
}

static void close_stage(struct stat_stage *stage)
{
	struct stat_unwinder *unwinder = (struct stat_unwinder *)stage;

	stat_captures_free(&unwinder->captures);
	stat_table_cache_free(&unwinder->tables);
	free(unwinder);
}

static void end_process(void *context, void *reread_ns)
{
	(void)context;
	free(reread_ns);
}

struct stat_unwinder *stat_unwinder_append(struct stat_pipeline *pipeline)
{
	static const struct stat_stage_ops ops = {
		.record = take_record,
		.work = compile_tables,
		.warn = warn,
		.close = close_stage,
	};
	struct stat_unwinder *unwinder = calloc(1, sizeof(*unwinder));

	if (!unwinder)
		return NULL;
	stat_table_cache_init(&unwinder->tables, pipeline);
	unwinder->layer =
		stat_tasks_add_layer(&pipeline->tasks, end_process, NULL);
	stat_pipeline_append(pipeline, &unwinder->stage, &ops);
	return unwinder;
}

void stat_unwinder_hold_image(struct stat_unwinder *unwinder,
			      const struct hwpmc_record_map *map, int fd)
{
	struct stat_unwind_image *image =
		stat_table_cache_get(&unwinder->tables, map);

	if (image)
		stat_table_cache_hold(&unwinder->tables, image, map->image, fd);
}

void stat_unwinder_set_image_source(struct stat_unwinder *unwinder,
				    stat_image_source_fn *source, void *context)
{
	unwinder->tables.source = source;
	unwinder->tables.source_context = context;
}
