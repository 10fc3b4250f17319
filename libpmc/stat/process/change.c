// SPDX-License-Identifier: BSD-2-Clause
/* Reads the records that change tasks, and applies them to the model. */
#include <string.h>

#include "task.h"

/* Returns as stat_change_read() does. */
static int set_name(struct stat_tasks *tasks, struct stat_change *change,
		    const char *name)
{
	if (!name[0])
		return 1;
	change->name = stat_set_string(tasks->names, name);
	return change->name ? 1 : -1;
}

static int read_task(struct stat_tasks *tasks,
		     const struct hwpmc_record_task *task,
		     struct stat_change *change)
{
	char name[sizeof(task->name) + 1] = "";

	change->pid = task->pid;
	change->tid = task->tid;
	change->parent_pid = task->parent_pid;
	change->flags = task->flags;
	/* A snapshot describes tasks as they are: nothing forks or execs. */
	if (task->flags & HWPMC_TASK_EXISTING)
		change->type = HWPMC_RECORD_NAME;
	if (!tasks->names)
		return change->type == HWPMC_RECORD_FORK ?
			       task->tid == task->pid :
			       change->type != HWPMC_RECORD_NAME;
	memcpy(name, task->name, sizeof(task->name));
	return set_name(
		tasks, change,
		name[0] ? name :
			  basename(pmclog_text_of(task, task->path_offset)));
}

/* The program's path names a process for which the log has no other name. */
static int read_attach(struct stat_tasks *tasks,
		       const struct pmclog_record_attach *attach,
		       struct stat_change *change)
{
	if (!tasks->names || attach->kind != HWPMC_TARGET_PROCESS)
		return 0;
	change->pid = attach->id;
	change->flags = HWPMC_TASK_EXISTING;
	return set_name(tasks, change,
			basename(pmclog_text_of(attach, attach->path_offset)));
}

int stat_change_read(struct stat_tasks *tasks,
		     const struct hwpmc_record *record, uint64_t position,
		     struct stat_change *change)
{
	const struct pmclog_record_unmap *unmap = (const void *)record;
	const struct hwpmc_record_map *map = (const void *)record;

	*change = (struct stat_change){
		.at = { record->time_ns, position },
		.type = HWPMC_RECORD_TYPE(record->header),
	};
	switch (change->type) {
	case HWPMC_RECORD_FORK:
	case HWPMC_RECORD_EXEC:
	case HWPMC_RECORD_NAME:
	case HWPMC_RECORD_EXIT:
		return read_task(tasks, (const void *)record, change);
	case PMCLOG_RECORD_ATTACH:
		return read_attach(tasks, (const void *)record, change);
	case HWPMC_RECORD_MAP:
		change->pid = map->pid;
		change->flags = map->flags;
		change->range = stat_range_of_map(map, NULL, 0);
		return 1;
	case PMCLOG_RECORD_UNMAP:
		change->pid = unmap->pid;
		change->range.start = unmap->start;
		change->range.end = unmap->end;
		return 1;
	default:
		return 0;
	}
}

static void rename_task(struct stat_task_state *state, int32_t id,
			const char *name)
{
	if (!name)
		return;
	state->name = name;
	if (state->pid == id)
		state->process->public.name = name;
}

static void inherit(struct stat_tasks *tasks, struct stat_task_state *state,
		    int32_t parent_pid)
{
	const struct stat_task *task = stat_task_find(tasks, parent_pid);
	const struct stat_task_state *parent = task ? stat_task_latest(task) :
						      NULL;

	if (!parent || parent == state)
		return;
	for (unsigned int i = 0; i < tasks->nr_layers; i++)
		state->ranges[i] = stat_ranges_get(parent->ranges[i]);
	rename_task(state, state->pid, parent->name);
}

static void apply_to_state(struct stat_tasks *tasks,
			   struct stat_task_state *state, int32_t id,
			   const struct stat_change *change)
{
	switch (change->type) {
	case HWPMC_RECORD_FORK:
		if (id == change->pid)
			inherit(tasks, state, change->parent_pid);
		break;
	case HWPMC_RECORD_EXEC:
		tasks->nr_execs++;
		state->process->awaits_program = true;
		break;
	case HWPMC_RECORD_NAME:
		break;
	case PMCLOG_RECORD_ATTACH:
		if (state->name)
			return;
		break;
	default:
		return;
	}
	state->pid = change->pid;
	rename_task(state, id, change->name);
}

static int apply_exit(struct stat_tasks *tasks,
		      const struct stat_change *change)
{
	struct stat_task *task = stat_task_find(tasks, change->tid);

	/* The first thread holds the mappings for those that outlive it. */
	if (task && change->tid != change->pid &&
	    stat_task_end(tasks, task, change->at.ns))
		return -1;
	task = stat_task_find(tasks, change->pid);
	if (!task || !(change->flags & HWPMC_TASK_LAST))
		return 0;
	return stat_task_end(tasks, task, change->at.ns);
}

int stat_change_apply(struct stat_tasks *tasks,
		      const struct stat_change *change,
		      struct stat_task_state **state)
{
	uint32_t type = change->type;
	bool of_thread = type == HWPMC_RECORD_FORK || type == HWPMC_RECORD_NAME;
	bool restarts = type == HWPMC_RECORD_FORK || type == HWPMC_RECORD_EXEC;
	bool is_snapshot = change->flags & HWPMC_TASK_EXISTING;
	int32_t id = of_thread ? change->tid : change->pid;
	struct stat_task *task;

	*state = NULL;
	if (type == HWPMC_RECORD_EXIT)
		return apply_exit(tasks, change);
	task = stat_task_get(tasks, id);
	if (!task)
		return -1;
	/* The id is in use again, by a task whose fork was not seen. */
	if (task->has_ended && is_snapshot) {
		restarts = true;
		is_snapshot = false;
	}
	*state = stat_task_edit(tasks, task, change->at, is_snapshot);
	if (!*state ||
	    (restarts && stat_task_restart(tasks, *state, id, change->at.ns)))
		return -1;
	if (restarts)
		task->has_ended = false;
	apply_to_state(tasks, *state, id, change);
	return 0;
}
