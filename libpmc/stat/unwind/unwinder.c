// SPDX-License-Identifier: BSD-2-Clause
#include "unwinder.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/param.h>

#include "../base/clock.h"
#include "../base/ids.h"
#include "../base/mappings.h"
#include "capture.h"
#include "table_cache.h"
#include "../cfi/machine.h"

/*
 * How long the rings are left alone for compiling. It grows with the captures,
 * so that a flood of them cannot starve the tables that would end it.
 */
#define WORK_NS		    1000000
#define WORK_NS_PER_CAPTURE 20000
#define WORK_NS_MAX	    5000000

#define OWN_FLAGS (HWPMC_SAMPLE_CAPTURED | HWPMC_SAMPLE_UNMAPPED)

struct process {
	int32_t pid;
	/* Of struct stat_code. A range's value plus an address is an offset. */
	struct stat_mappings mappings;
	uint64_t noted_ns; /* when the module last copied its mappings */
};

struct stat_unwinder {
	uint32_t depth;
	struct htab *processes;
	struct htab *captures;
	uint64_t nr_recent_captures;
	bool out_of_memory;
	struct stat_library library;
	struct {
		struct hwpmc_record_sample sample;
		__u64 frames[HWPMC_DEPTH_MAX];
	} finished;
};

struct walk {
	struct stat_library *library;
	const struct process *process;
	const struct stat_capture *capture;
};

static void release(void *context, void *object)
{
	struct process *process = object;

	(void)context;
	stat_mappings_free(&process->mappings);
	free(process);
}

static void forget(struct stat_unwinder *unwinder, int32_t pid)
{
	struct process *gone = stat_ids_find(unwinder->processes, pid);

	if (gone) {
		stat_ids_remove(unwinder->processes, pid);
		release(NULL, gone);
	}
}

static struct process *process_get(struct stat_unwinder *unwinder, int32_t pid)
{
	struct process *process = stat_ids_find(unwinder->processes, pid);

	if (!process && (process = malloc(sizeof(*process)))) {
		*process = (struct process){ .pid = pid };
		if (stat_ids_add(&unwinder->processes, process)) {
			free(process);
			process = NULL;
		}
	}
	unwinder->out_of_memory |= !process;
	return process;
}

static void see_fork(struct stat_unwinder *unwinder,
		     const struct hwpmc_record_task *task)
{
	struct process *parent, *child;

	if (task->tid != task->pid || task->flags & HWPMC_TASK_EXISTING)
		return;
	forget(unwinder, task->pid);
	parent = stat_ids_find(unwinder->processes, task->parent_pid);
	child = parent ? process_get(unwinder, task->pid) : NULL;
	if (child)
		child->mappings.ranges =
			stat_ranges_get(parent->mappings.ranges);
}

static void mark_codes(void *library, void *object)
{
	const struct stat_ranges *ranges =
		((struct process *)object)->mappings.ranges;

	for (const struct stat_range *range = stat_ranges_from(ranges, 0);
	     range; range = stat_ranges_from(ranges, range->end))
		stat_library_mark(library, range->object);
}

static void sweep_if_due(struct stat_unwinder *unwinder)
{
	if (!stat_library_sweep_is_due(&unwinder->library))
		return;
	stat_ids_each(unwinder->processes, mark_codes, &unwinder->library);
	stat_library_sweep(&unwinder->library);
}

static void see_map(struct stat_unwinder *unwinder,
		    const struct hwpmc_record_map *map)
{
	struct process *process = process_get(unwinder, map->pid);
	struct stat_range range = {
		.start = map->start,
		.end = stat_range_end(map->start, map->length),
		.object = stat_library_get(&unwinder->library, map),
		.value = (map->image == HWPMC_IMAGE_VDSO ? 0 :
							   map->file_offset) -
			 map->start,
	};

	if (!process || stat_mappings_add(&process->mappings, map, range) ||
	    !range.object)
		unwinder->out_of_memory = true;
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
		stat_ranges_find(walk->process->mappings.ranges, address);

	if (!range)
		return HWPMC_WALK_BROKEN;
	*rule = stat_library_rule(walk->library, range->object,
				  address + range->value, walk->process->pid);
	return HWPMC_WALK_MORE;
}

/* Where the module got further than the capture reaches, its frames stay. */
static void finish_stack(struct stat_unwinder *unwinder, struct walk *walk)
{
	struct hwpmc_record_sample *sample = &unwinder->finished.sample;
	struct hwpmc_unwind_state state = walk->capture->state;
	__u32 first = sample->nr_kernel + 1, count = first;
	__u64 frames[HWPMC_DEPTH_MAX];
	enum hwpmc_walk_result result =
		hwpmc_walk(&state, frames, &count, unwinder->depth,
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

/* Samples from before the last request say nothing of whether it helped. */
static void note_mappings(struct stat_unwinder *unwinder,
			  struct process *process,
			  const struct hwpmc_record_sample *sample)
{
	struct hwpmc_unwind_process request = { sizeof(request), sample->tid };

	if (sample->record.time_ns < process->noted_ns)
		return;
	process->noted_ns = stat_now_ns();
	if (ioctl(unwinder->library.device, HWPMC_IOC_UNWIND_PROCESS,
		  &request) &&
	    errno == EDQUOT)
		unwinder->library.is_short = true;
}

static const struct hwpmc_record *see_sample(
	struct stat_unwinder *unwinder, const struct hwpmc_record_sample *given)
{
	struct hwpmc_record_sample *sample = &unwinder->finished.sample;
	size_t count = given->nr_kernel + given->nr_user;
	struct walk walk = { .library = &unwinder->library };
	struct process *process;

	if (!(given->flags & OWN_FLAGS) || !given->nr_user ||
	    count > unwinder->depth)
		return &given->record;
	*sample = *given;
	memcpy(unwinder->finished.frames, pmclog_frames_of(given),
	       count * sizeof(__u64));
	process = stat_ids_find(unwinder->processes, given->pid);
	if (process && given->flags & HWPMC_SAMPLE_UNMAPPED)
		note_mappings(unwinder, process, given);
	walk.capture = stat_captures_take(unwinder->captures, given);
	if (process && walk.capture && walk.capture->machine == STAT_MACHINE) {
		walk.process = process;
		finish_stack(unwinder, &walk);
		unwinder->nr_recent_captures++;
	}
	sweep_if_due(unwinder);
	sample->flags &= ~OWN_FLAGS;
	sample->capture = 0;
	sample->frames_offset = sizeof(*sample);
	sample->record.header = HWPMC_RECORD_HEADER(
		HWPMC_RECORD_SAMPLE,
		sizeof(*sample) +
			(sample->nr_kernel + sample->nr_user) * sizeof(__u64));
	return &sample->record;
}

const struct hwpmc_record *stat_unwinder_see(struct stat_unwinder *unwinder,
					     const struct hwpmc_record *record)
{
	const struct hwpmc_record_task *task = (const void *)record;
	unsigned int type = HWPMC_RECORD_TYPE(record->header);

	if (type == HWPMC_RECORD_SAMPLE)
		return see_sample(unwinder, (const void *)record);
	if (stat_is_capture(record)) {
		if (stat_captures_add(&unwinder->captures, record))
			unwinder->out_of_memory = true;
		return NULL;
	}
	if (type == HWPMC_RECORD_MAP)
		see_map(unwinder, (const void *)record);
	else if (type == HWPMC_RECORD_FORK)
		see_fork(unwinder, task);
	else if ((type == HWPMC_RECORD_EXEC &&
		  !(task->flags & HWPMC_TASK_EXISTING)) ||
		 (type == HWPMC_RECORD_EXIT && task->flags & HWPMC_TASK_LAST))
		forget(unwinder, task->pid);
	return record;
}

void stat_unwinder_lend(struct stat_unwinder *unwinder,
			const struct hwpmc_record_map *map, int fd)
{
	struct stat_code *code = stat_library_get(&unwinder->library, map);

	if (code)
		stat_library_hold(&unwinder->library, code, map->image, fd);
}

void stat_unwinder_set_source(struct stat_unwinder *unwinder,
			      stat_image_source_fn *source, void *context)
{
	unwinder->library.source = source;
	unwinder->library.source_context = context;
}

bool stat_unwinder_work(struct stat_unwinder *unwinder)
{
	uint64_t until_ns = stat_now_ns() +
			    MIN(WORK_NS + WORK_NS_PER_CAPTURE *
						  unwinder->nr_recent_captures,
				WORK_NS_MAX);

	unwinder->nr_recent_captures = 0;
	while (stat_library_compile(&unwinder->library))
		if (stat_now_ns() >= until_ns)
			return true;
	sweep_if_due(unwinder);
	return false;
}

void stat_unwinder_limits(const struct stat_unwinder *unwinder,
			  const struct stat_teller *teller)
{
	if (unwinder->out_of_memory)
		stat_tell(teller, PMCSTAT_LIMIT_STACK_BROKEN, 0,
			  "free some memory and record again",
			  "memory ran out, so some stacks were not finished");
	stat_troubles_tell(&unwinder->library.troubles, teller);
}

struct stat_unwinder *stat_unwinder_open(int device, uint32_t depth)
{
	struct stat_unwinder *unwinder = calloc(1, sizeof(*unwinder));

	if (unwinder) {
		stat_library_init(&unwinder->library, device);
		unwinder->depth = MIN(depth, HWPMC_DEPTH_MAX);
	}
	return unwinder;
}

void stat_unwinder_close(struct stat_unwinder *unwinder)
{
	if (!unwinder)
		return;
	stat_ids_free(unwinder->processes, release, NULL);
	stat_captures_free(unwinder->captures);
	stat_library_free(&unwinder->library);
	free(unwinder);
}
