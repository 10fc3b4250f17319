/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * The model of processes, threads and their mappings. It is the only code that
 * knows what a fork, an exec and an exit do. Reports, the filter of logs and
 * the stages of a recording each keep one instance of it.
 *
 * A task is a thread, found by its id. The task whose id is the pid also holds
 * the mappings of the process, and the kernel is the task PMCLOG_PID_KERNEL.
 *
 * What a mapping means is up to the model's users, and each of them keeps that
 * in a layer. A layer has a map of address ranges in every task's state, which
 * a fork copies and an exec empties. It also has a pointer in every process,
 * which is NULL after both.
 */
#ifndef STAT_TASK_H
#define STAT_TASK_H

#include <libpmcstat.h>

#include "../base/hashmap.h"
#include "../base/range.h"
#include "../base/set.h"

#define STAT_LAYERS_MAX	  4
#define STAT_RECENT_TASKS 64

/* Records with equal times are ordered by their positions in the log. */
struct stat_timestamp {
	uint64_t ns;
	uint64_t position;
};

static inline int stat_timestamp_compare(struct stat_timestamp a,
					 struct stat_timestamp b)
{
	return a.ns != b.ns ? STAT_ORDER(a.ns, b.ns) :
			      STAT_ORDER(a.position, b.position);
}

/* One process, from its fork or exec to its next exec or its exit. */
struct stat_process {
	struct pmcstat_process public; /* The model sets only name and pid. */
	uint32_t references;
	bool awaits_program; /* It began by exec, and has mapped nothing yet. */
	uint64_t since_ns;
	struct stat_pruning *pruning; /* Only a live model has it. */
	void *data[STAT_LAYERS_MAX];
};

/* What is true of a task from one time until its next state. */
struct stat_task_state {
	struct stat_timestamp from;
	uint64_t serial; /* States with different contents never share one. */
	int32_t pid;
	bool is_initial; /* Only the module's snapshot has changed it. */
	const char *name; /* NULL if no record has named the task. */
	struct stat_process *process;
	struct stat_ranges *ranges[STAT_LAYERS_MAX];
};

struct stat_task {
	int32_t id;
	bool has_ended;
	bool is_on_ended_list;
	uint64_t ended_ns;
	/* If round is the model's, the task is pinned from first to last. */
	uint64_t round;
	uint64_t first_ns;
	uint64_t last_ns;
	struct stat_vector states; /* At least one, and the oldest first. */
};

/* Frees a layer's pointer, which is not NULL, when its process is freed. */
typedef void stat_layer_release_fn(void *context, void *data);

/* A zeroed model is empty. Its owner sets names and is_live before any use. */
struct stat_tasks {
	/*
	 * The set that owns the names of tasks. With NULL, the model keeps no
	 * names, and follows only the first thread of each process.
	 */
	struct stat_set *names;
	/* A live model frees a task at its exit, and not a while later. */
	bool is_live;

	struct stat_layer {
		stat_layer_release_fn *release;
		void *context;
	} layers[STAT_LAYERS_MAX];
	unsigned int nr_layers;

	struct stat_hashmap by_id;
	struct stat_task *recent[STAT_RECENT_TASKS]; /* A cache of by_id. */
	struct stat_vector versioned; /* The tasks with several states. */
	struct stat_vector ended; /* The tasks that wait to be freed. */
	size_t sweep_at; /* The length of ended that causes a sweep. */
	uint64_t serial;
	uint64_t round;
	uint64_t nr_execs;
};

/* The part of a record that changes a task. It can outlive the record. */
struct stat_change {
	struct stat_timestamp at;
	uint32_t type; /* The record's, but NAME for a task of a snapshot. */
	uint32_t flags;
	int32_t pid;
	int32_t tid;
	int32_t parent_pid;
	const char *name;
	struct stat_range range; /* The model never reads this. */
};

/* task.c */

/* Returns the new layer's index in ranges[] and data[]. release may be NULL. */
unsigned int stat_tasks_add_layer(struct stat_tasks *tasks,
				  stat_layer_release_fn *release,
				  void *context);
/* Frees every task. The model keeps its layers, and can be used again. */
void stat_tasks_clear(struct stat_tasks *tasks);

struct stat_task *stat_task_find(struct stat_tasks *tasks, int32_t id);
/* Adds the task if it is unknown. Returns NULL if memory runs out. */
struct stat_task *stat_task_get(struct stat_tasks *tasks, int32_t id);

static inline struct stat_task_state *
stat_task_latest(const struct stat_task *task)
{
	return (struct stat_task_state *)task->states.items +
	       task->states.count - 1;
}

/* Returns the task's state at a time for which it was pinned. */
const struct stat_task_state *stat_task_at(const struct stat_task *task,
					   struct stat_timestamp at);
/*
 * Returns the state that names a thread at a time for which it was pinned. That
 * is leader, the state of its process, if the thread has no name of its own.
 */
const struct stat_task_state *
stat_thread_at(struct stat_tasks *tasks, const struct stat_task_state *leader,
	       int32_t pid, int32_t tid, struct stat_timestamp at);

/*
 * A change overwrites a task's state, unless a sample that waits may need it.
 * Such samples pin their tasks. A round goes like this:
 *
 * 1. stat_task_pin() is called for each sample that waits.
 * 2. The changes are applied in order of time.
 * 3. stat_tasks_unpin() removes the pins, but leaves the old states.
 * 4. Each sample is looked up with stat_task_at(), or is pinned again because
 *    it is later than all the changes so far.
 * 5. stat_tasks_drop_old_states() leaves each task with its latest state.
 */
int stat_task_pin(struct stat_tasks *tasks, int32_t id, uint64_t ns);
void stat_tasks_unpin(struct stat_tasks *tasks);
void stat_tasks_drop_old_states(struct stat_tasks *tasks);

/* Drops a reference, which a user of the model takes by raising the count. */
void stat_process_put(struct stat_tasks *tasks, struct stat_process *process);

/* These three are for change.c. */

/* Returns the state that a change at this time is to be written to. */
struct stat_task_state *stat_task_edit(struct stat_tasks *tasks,
				       struct stat_task *task,
				       struct stat_timestamp at,
				       bool is_snapshot);
/* Gives the state a new process, with no name and no mappings. */
int stat_task_restart(struct stat_tasks *tasks, struct stat_task_state *state,
		      int32_t pid, uint64_t ns);
/* Notes the task's exit. This may free it, and others that have ended. */
int stat_task_end(struct stat_tasks *tasks, struct stat_task *task,
		  uint64_t ns);

/* change.c */

/*
 * Fills in change from a record, which is at this position in its log. Returns
 * 1 if the record changes a task, 0 if it does not, and -1 if memory runs out.
 */
int stat_change_read(struct stat_tasks *tasks,
		     const struct hwpmc_record *record, uint64_t position,
		     struct stat_change *change);
/*
 * Applies a change, and sets *state to the state that it has produced, or to
 * NULL after an exit. If the change is about addresses, the caller then updates
 * its layers in that state.
 */
int stat_change_apply(struct stat_tasks *tasks,
		      const struct stat_change *change,
		      struct stat_task_state **state);

/* prune.c */

/*
 * Drops from every layer the ranges that a running process has long unmapped.
 * Call it for each MAP change of a live model, before the layers get the new
 * range.
 */
int stat_prune_mappings(const struct stat_tasks *tasks,
			struct stat_task_state *state,
			const struct stat_change *change);
void stat_pruning_free(struct stat_pruning *pruning);

/* Returns the addresses of a MAP record, with a layer's object and value. */
static inline struct stat_range stat_range_of_map(
	const struct hwpmc_record_map *map, void *object, uint64_t value)
{
	return (struct stat_range){ map->start,
				    stat_range_end(map->start, map->length),
				    object, value };
}

#endif /* STAT_TASK_H */
