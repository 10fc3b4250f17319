// SPDX-License-Identifier: BSD-2-Clause
/*
 * Keeps the table of tasks and the states of each over time. A task keeps an
 * old state only while a waiting sample may need it, and is freed soon after it
 * ends.
 */
#include "task.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

/* A thread still runs, and is sampled, for a while after its EXIT record. */
#define LINGER_NS   1000000000
#define SWEEP_BATCH 256

unsigned int stat_tasks_add_layer(struct stat_tasks *tasks,
				  stat_layer_release_fn *release, void *context)
{
	assert(tasks->nr_layers < STAT_LAYERS_MAX);
	tasks->layers[tasks->nr_layers] =
		(struct stat_layer){ release, context };
	return tasks->nr_layers++;
}

void stat_process_put(struct stat_tasks *tasks, struct stat_process *process)
{
	if (!process || --process->references)
		return;
	for (unsigned int i = 0; i < tasks->nr_layers; i++)
		if (process->data[i] && tasks->layers[i].release)
			tasks->layers[i].release(tasks->layers[i].context,
						 process->data[i]);
	stat_pruning_free(process->pruning);
	free(process);
}

static void release_state(struct stat_tasks *tasks,
			  struct stat_task_state *state)
{
	stat_process_put(tasks, state->process);
	for (unsigned int i = 0; i < tasks->nr_layers; i++)
		stat_ranges_put(state->ranges[i]);
}

int stat_task_restart(struct stat_tasks *tasks, struct stat_task_state *state,
		      int32_t pid, uint64_t ns)
{
	struct stat_process *process = calloc(1, sizeof(*process));

	if (!process)
		return -1;
	process->public.pid = pid;
	process->public.name = pid ? "[unknown]" : "swapper";
	process->references = 1;
	process->since_ns = ns;
	release_state(tasks, state);
	state->pid = pid;
	state->name = NULL;
	state->process = process;
	memset(state->ranges, 0, sizeof(state->ranges));
	return 0;
}

static void free_task(struct stat_tasks *tasks, struct stat_task *task)
{
	STAT_FOR_EACH(struct stat_task_state, state, &task->states)
		release_state(tasks, state);
	stat_vector_free(&task->states);
	free(task);
}

static void remove_task(struct stat_tasks *tasks, struct stat_task *task)
{
	STAT_HASHMAP_REMOVE(&tasks->by_id, &task->id);
	tasks->recent[(uint32_t)task->id % STAT_RECENT_TASKS] = NULL;
	free_task(tasks, task);
}

struct stat_task *stat_task_find(struct stat_tasks *tasks, int32_t id)
{
	struct stat_task **recent =
		&tasks->recent[(uint32_t)id % STAT_RECENT_TASKS];

	if (!*recent || (*recent)->id != id)
		*recent = STAT_HASHMAP_FIND(&tasks->by_id, &id);
	return *recent;
}

struct stat_task *stat_task_get(struct stat_tasks *tasks, int32_t id)
{
	struct stat_task *task = stat_task_find(tasks, id);
	struct stat_task_state *state;

	if (task)
		return task;
	task = calloc(1, sizeof(*task));
	if (!task)
		return NULL;
	task->id = id;
	task->round = tasks->round - 1;
	state = stat_vector_grow(&task->states, sizeof(*state), 1);
	if (!state || stat_task_restart(tasks, state, id, 0) ||
	    STAT_HASHMAP_ADD(&tasks->by_id, &task->id, task)) {
		free_task(tasks, task);
		return NULL;
	}
	state->serial = ++tasks->serial;
	state->is_initial = true;
	return task;
}

int stat_task_pin(struct stat_tasks *tasks, int32_t id, uint64_t ns)
{
	struct stat_task *task = stat_task_get(tasks, id);

	if (!task)
		return -1;
	if (task->round != tasks->round)
		task->first_ns = task->last_ns = ns;
	task->round = tasks->round;
	task->first_ns = MIN(task->first_ns, ns);
	task->last_ns = MAX(task->last_ns, ns);
	return 0;
}

void stat_tasks_unpin(struct stat_tasks *tasks)
{
	tasks->round++;
}

const struct stat_task_state *stat_task_at(const struct stat_task *task,
					   struct stat_timestamp at)
{
	const struct stat_task_state *states = task->states.items;
	size_t low = 0, high = task->states.count - 1;

	while (low < high) {
		size_t middle = high - (high - low) / 2;

		if (stat_timestamp_compare(states[middle].from, at) <= 0)
			low = middle;
		else
			high = middle - 1;
	}
	return &states[low];
}

const struct stat_task_state *
stat_thread_at(struct stat_tasks *tasks, const struct stat_task_state *leader,
	       int32_t pid, int32_t tid, struct stat_timestamp at)
{
	const struct stat_task_state *thread;

	if (tid == pid)
		return leader;
	thread = stat_task_at(stat_task_find(tasks, tid), at);
	return thread->pid == pid && thread->name ? thread : leader;
}

static struct stat_task_state *add_state(struct stat_tasks *tasks,
					 struct stat_task *task)
{
	struct stat_task_state *state;

	if (task->states.count == 1 &&
	    stat_vector_add_pointer(&tasks->versioned, task))
		return NULL;
	state = stat_vector_grow(&task->states, sizeof(*state), 1);
	if (!state)
		return NULL;
	*state = state[-1];
	state->process->references++;
	for (unsigned int i = 0; i < tasks->nr_layers; i++)
		stat_ranges_get(state->ranges[i]);
	return state;
}

struct stat_task_state *stat_task_edit(struct stat_tasks *tasks,
				       struct stat_task *task,
				       struct stat_timestamp at,
				       bool is_snapshot)
{
	struct stat_task_state *state = stat_task_latest(task);
	/* Any waiting sample may have kernel frames, and so pins the kernel. */
	bool is_pinned =
		(task->id == PMCLOG_PID_KERNEL && !tasks->is_live) ||
		(task->round == tasks->round && task->first_ns <= at.ns &&
		 task->last_ns >= state->from.ns);

	/* What a snapshot finds also holds for the samples just before it. */
	if (!is_snapshot || !state->is_initial) {
		if (is_pinned && stat_timestamp_compare(state->from, at) < 0) {
			state = add_state(tasks, task);
			if (!state)
				return NULL;
			state->from = at;
		}
		state->is_initial = false;
	}
	state->serial = ++tasks->serial;
	return state;
}

/*
 * Frees the tasks that ended long enough ago. Those that are pinned stay, since
 * samples and the list of versioned tasks refer to them. A task whose id has
 * been reused meanwhile only leaves the list.
 */
static void sweep(struct stat_tasks *tasks, uint64_t now_ns)
{
	struct stat_task **ended = tasks->ended.items;
	size_t kept = 0;

	for (size_t i = 0; i < tasks->ended.count; i++) {
		struct stat_task *task = ended[i];

		if (!task->has_ended)
			task->is_on_ended_list = false;
		else if (task->round == tasks->round ||
			 task->id == PMCLOG_PID_KERNEL ||
			 now_ns < stat_range_end(task->ended_ns, LINGER_NS))
			ended[kept++] = task;
		else
			remove_task(tasks, task);
	}
	tasks->ended.count = kept;
	tasks->sweep_at = kept + kept / 2 + SWEEP_BATCH;
}

int stat_task_end(struct stat_tasks *tasks, struct stat_task *task, uint64_t ns)
{
	if (tasks->is_live) {
		remove_task(tasks, task);
		return 0;
	}
	task->has_ended = true;
	task->ended_ns = ns;
	if (task->is_on_ended_list)
		return 0;
	if (stat_vector_add_pointer(&tasks->ended, task))
		return -1;
	task->is_on_ended_list = true;
	if (tasks->ended.count >= tasks->sweep_at)
		sweep(tasks, ns);
	return 0;
}

void stat_tasks_drop_old_states(struct stat_tasks *tasks)
{
	struct stat_task *task;

	STAT_FOR_EACH_POINTER(task, &tasks->versioned) {
		struct stat_task_state *states = task->states.items;

		for (size_t i = 0; i + 1 < task->states.count; i++)
			release_state(tasks, &states[i]);
		states[0] = *stat_task_latest(task);
		task->states.count = 1;
	}
	tasks->versioned.count = 0;
}

void stat_tasks_clear(struct stat_tasks *tasks)
{
	struct stat_task *task;

	STAT_HASHMAP_FOR_EACH(task, &tasks->by_id)
		free_task(tasks, task);
	stat_hashmap_free(&tasks->by_id);
	memset(tasks->recent, 0, sizeof(tasks->recent));
	stat_vector_free(&tasks->versioned);
	stat_vector_free(&tasks->ended);
}
