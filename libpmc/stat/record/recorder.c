// SPDX-License-Identifier: BSD-2-Clause
/*
 * The log's filter. It watches only the mappings where a sample calls for work:
 * those that may hold a JIT's code, and those of files that wait to be saved.
 */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "../base/ids.h"
#include "../base/mappings.h"
#include "../base/sized.h"
#include "../unwind/unwinder.h"
#include "record.h"

struct watched {
	int32_t pid;
	/* &jit_code, or &kept_code with a ticket. */
	struct stat_mappings mappings;
	struct stat_jit *jit;
};

struct pmcstat_recorder {
	struct pmc_log_filter filter;
	struct stat_keeper keeper;
	struct stat_unwinder *unwinder; /* from the first record on */
	struct htab *processes;
	struct stat_jit_roots jit_roots;
	struct pmc_log *log; /* during a call of the filter */
	struct stat_vector copy;
	uint64_t start_ns;
	bool out_of_memory;
	int32_t refused_pid; /* the latest whose JIT map could not be used */
	int refusal;
};

static char jit_code, kept_code;

static struct watched *watch(struct pmcstat_recorder *recorder, int32_t pid)
{
	struct watched *process = stat_ids_find(recorder->processes, pid);

	if (process)
		return process;
	process = calloc(1, sizeof(*process));
	if (!process)
		return NULL;
	process->pid = pid;
	if (stat_ids_add(&recorder->processes, process)) {
		free(process);
		return NULL;
	}
	return process;
}

static void release(void *context, void *object)
{
	struct pmcstat_recorder *recorder = context;
	struct watched *process = object;
	int refusal = process->jit && recorder->log ?
			      stat_jit_finish(process->jit, recorder->log) :
			      0;

	if (refusal) {
		recorder->refusal = refusal;
		recorder->refused_pid = process->pid;
	}
	stat_jit_close(process->jit);
	stat_mappings_free(&process->mappings);
	free(process);
}

static void forget(struct pmcstat_recorder *recorder, int32_t pid)
{
	struct watched *process = stat_ids_find(recorder->processes, pid);

	if (!process)
		return;
	stat_ids_remove(recorder->processes, pid);
	release(recorder, process);
}

static int see_fork(struct pmcstat_recorder *recorder,
		    const struct hwpmc_record_task *task)
{
	const struct watched *parent;
	struct watched *child;

	if (task->tid != task->pid || (task->flags & HWPMC_TASK_EXISTING))
		return 0;
	forget(recorder, task->pid);
	parent = stat_ids_find(recorder->processes, task->parent_pid);
	if (!parent)
		return 0;
	child = watch(recorder, task->pid);
	if (!child)
		return -1;
	child->mappings.ranges = stat_ranges_get(parent->mappings.ranges);
	return 0;
}

static int watch_mapping(struct pmcstat_recorder *recorder,
			 const struct hwpmc_record_map *map,
			 const struct stat_kept *file)
{
	const char *path = pmclog_text_of(map, map->path_offset);
	struct stat_range range = { map->start,
				    stat_range_end(map->start, map->length),
				    NULL, file->ticket };
	struct watched *process;

	if (file->ticket)
		range.object = &kept_code;
	else if (!file->identity.id_bytes && stat_path_may_hold_jit(path))
		range.object = &jit_code;
	process = range.object ? watch(recorder, map->pid) :
				 stat_ids_find(recorder->processes, map->pid);
	if (!process)
		return range.object ? -1 : 0;
	return stat_mappings_add(&process->mappings, map, range);
}

/* The record to log in its place. */
static const struct hwpmc_record *see_map(struct pmcstat_recorder *recorder,
					  const struct hwpmc_record_map *map)
{
	struct stat_kept file =
		stat_keeper_examine(&recorder->keeper, recorder->log, map);
	size_t bytes = HWPMC_RECORD_LENGTH(map->record.header);
	struct hwpmc_record_map *copy;

	if (watch_mapping(recorder, map, &file))
		recorder->out_of_memory = true;
	if (map->build_id_bytes || !file.identity.id_bytes)
		return &map->record;
	recorder->copy.count = 0;
	copy = stat_vector_grow(&recorder->copy, 1, bytes);
	if (!copy)
		return &map->record;
	memcpy(copy, map, bytes);
	copy->build_id_bytes = file.identity.id_bytes;
	memcpy(copy->build_id, file.identity.id, sizeof(copy->build_id));
	return &copy->record;
}

static int see_sample(struct pmcstat_recorder *recorder,
		      const struct hwpmc_record_sample *sample)
{
	struct watched *process =
		stat_ids_find(recorder->processes, sample->pid);
	const uint64_t *pcs = pmclog_frames_of(sample) + sample->nr_kernel;

	for (size_t i = 0; process && i < sample->nr_user; i++) {
		uint64_t address = pcs[i] - stat_frame_is_return(i, 0);
		const struct stat_range *range =
			stat_ranges_find(process->mappings.ranges, address);

		if (!range)
			continue;
		if (range->object != &jit_code) {
			stat_keeper_save(&recorder->keeper, range->value,
					 sample->pid, address);
			continue;
		}
		if (!process->jit)
			process->jit = stat_jit_open(&recorder->jit_roots,
						     process->pid,
						     recorder->start_ns);
		if (!process->jit ||
		    stat_jit_touch(process->jit, recorder->log, address,
				   sample->record.time_ns))
			return -1;
	}
	return 0;
}

static void filter_record(void *context, struct pmc_log *log,
			  const struct hwpmc_record *record)
{
	const struct hwpmc_record_task *task = (const void *)record;
	struct pmcstat_recorder *recorder = context;
	int result = 0;

	recorder->log = log;
	switch (HWPMC_RECORD_TYPE(record->header)) {
	case HWPMC_RECORD_SAMPLE:
		result = see_sample(recorder, (const void *)record);
		break;
	case HWPMC_RECORD_MAP:
		record = see_map(recorder, (const void *)record);
		break;
	case HWPMC_RECORD_FORK:
		result = see_fork(recorder, task);
		break;
	case HWPMC_RECORD_EXEC:
		if (!(task->flags & HWPMC_TASK_EXISTING))
			forget(recorder, task->pid);
		break;
	case HWPMC_RECORD_EXIT:
		if (task->flags & HWPMC_TASK_LAST)
			forget(recorder, task->pid);
		break;
	default:
		break;
	}
	if (result)
		recorder->out_of_memory = true;
	/* The log keeps its own write errors for its owner. */
	pmc_log_write(log, record);
	recorder->log = NULL;
}

static void filter_unwinding(void *context, struct pmc_log *log,
			     const struct hwpmc_record *record)
{
	struct pmcstat_recorder *recorder = context;

	if (!recorder->unwinder) {
		recorder->unwinder =
			stat_unwinder_open(pmc_rings_fd(pmc_log_rings(log)),
					   pmc_rings_depth(pmc_log_rings(log)));
		if (recorder->unwinder)
			stat_unwinder_set_source(recorder->unwinder,
						 stat_keeper_open,
						 &recorder->keeper);
	}
	if (recorder->unwinder)
		record = stat_unwinder_see(recorder->unwinder, record);
	else
		recorder->out_of_memory = true;
	/* A capture holds the target's data, which no log may. */
	if (record && !stat_is_capture(record))
		filter_record(recorder, log, record);
}

static int filter_work(void *context, struct pmc_log *log)
{
	struct pmcstat_recorder *recorder = context;

	(void)log;
	return recorder->unwinder && stat_unwinder_work(recorder->unwinder);
}

static void filter_finish(void *context, struct pmc_log *log)
{
	struct pmcstat_recorder *recorder = context;

	recorder->log = log;
	stat_ids_free(recorder->processes, release, recorder);
	recorder->processes = NULL;
	recorder->log = NULL;
}

struct pmcstat_recorder *
pmcstat_recorder_open(const struct pmcstat_recorder_options *options)
{
	struct pmcstat_recorder_options known;
	struct pmcstat_recorder *recorder;

	if (stat_copy_options(&known, sizeof(known), options))
		return NULL;
	if (known.flags & ~PMCSTAT_RECORDER_F_FRAME_POINTERS ||
	    known.reserved || !stat_cache_limit_is_valid()) {
		errno = EINVAL;
		return NULL;
	}
	recorder = calloc(1, sizeof(*recorder));
	if (!recorder)
		return NULL;
	recorder->filter = (struct pmc_log_filter){
		.size = sizeof(recorder->filter),
		.context = recorder,
		.record = filter_record,
		.finish = filter_finish,
	};
	if (!(known.flags & PMCSTAT_RECORDER_F_FRAME_POINTERS)) {
		recorder->filter.record = filter_unwinding;
		recorder->filter.work = filter_work;
		recorder->filter.rings_flags = PMC_RINGS_F_UNWIND;
	}
	recorder->start_ns = stat_now_ns();
	return recorder;
}

const struct pmc_log_filter *
pmcstat_recorder_filter(struct pmcstat_recorder *recorder)
{
	return &recorder->filter;
}

void pmcstat_recorder_limits(const struct pmcstat_recorder *recorder,
			     pmcstat_limit_fn *tell, void *context)
{
	struct stat_teller teller = { tell, context };
	int refusal = recorder->refusal;

	if (recorder->out_of_memory)
		stat_tell(&teller, PMCSTAT_LIMIT_NO_SYMBOLS, 0,
			  "free some memory and record again",
			  "memory ran out, so some names were not kept");
	if (refusal)
		stat_tell(&teller, PMCSTAT_LIMIT_NO_SYMBOLS, 0,
			  "remove it, and have the process write its own",
			  "the JIT map of process %d was not used: %s",
			  recorder->refused_pid,
			  refusal == EPERM  ? "it belongs to another user" :
			  refusal == ESTALE ? "it is older than the process" :
					      strerror(refusal));
	stat_keeper_limits(&recorder->keeper, &teller);
	if (recorder->unwinder)
		stat_unwinder_limits(recorder->unwinder, &teller);
}

void pmcstat_recorder_close(struct pmcstat_recorder *recorder)
{
	if (!recorder)
		return;
	filter_finish(recorder, NULL);
	stat_unwinder_close(recorder->unwinder);
	stat_keeper_free(&recorder->keeper);
	stat_vector_free(&recorder->copy);
	free(recorder);
}
