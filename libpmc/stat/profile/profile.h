/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * A sample waits in the queue until the log has told everything that happened
 * before it. Then the history gives the address space of its time, which turns
 * each address into a site, and the sites make a stack that is counted. Sites
 * get their names only when someone looks.
 */
#ifndef STAT_PROFILE_H
#define STAT_PROFILE_H

#include "../base/ids.h"
#include "../base/range.h"
#include "../base/text.h"
#include "../symbols/image.h"

/* When something happened. Equal times go by the order of the log. */
struct stat_moment {
	uint64_t ns;
	uint64_t order;
};

static inline int stat_moment_compare(struct stat_moment a,
				      struct stat_moment b)
{
	return a.ns != b.ns ? STAT_ORDER(a.ns, b.ns) :
			      STAT_ORDER(a.order, b.order);
}

/* The PMCs of one spec that sample, or those that count. */
struct stat_group {
	struct stat_event *first;
	struct stat_event *latest; /* leads to the others by their older */
	uint64_t first_weight;
	bool has_samples;
	bool has_process_pmc;
	struct stat_group_key {
		const char *spec;
		uintptr_t counts;
	} key;
};

struct stat_event {
	struct pmcstat_event public;
	struct stat_group *group;
	struct stat_event *older;
	bool hides_user_frames; /* see PMCSTAT_F_AS_ASKED */
	uint64_t skipped; /* by THROTTLE records */
	uint64_t stopped_ns;
	struct pmclog_record_status status;
	uint64_t allocated_ns;
	uint64_t released_ns; /* UINT64_MAX until then, like detached_ns */

	/* For overlap.c: */
	bool may_overlap;
	bool descends;
	bool has_targets;
	const char *cgroup; /* its target, among the catalog's strings */
	/* Its latest run, and the one before. Older logs do not tell of runs. */
	struct stat_run {
		uint64_t from_ns, until_ns;
	} runs[2];
	uint64_t detached_ns; /* when it first gave up a target */
	const struct stat_event *twin; /* outranks it at each of its targets */
	uint64_t duplicates; /* samples that were left out */

	uint64_t key; /* the number of its log, above the handle */
};

static inline bool stat_event_is_system(const struct stat_event *event)
{
	return PMC_IS_SYSTEM_MODE(PMC_ID_TO_MODE(event->public.pmcid));
}

/* Names that were logged after the samples that need them had been counted. */
struct stat_late_names {
	uint64_t since_ns;
	struct stat_ranges *symbols; /* functions; value: from what time */
	struct stat_late_names *older; /* of an earlier process with the pid */
};

struct stat_process {
	struct pmcstat_process public;
	uint32_t references;
	uint64_t since_ns;
	struct stat_late_names *late;
	bool exec_counted;
};

/* A thread from one moment on. A process's first thread has its mappings. */
struct stat_state {
	struct stat_moment from;
	uint64_t serial; /* never the same for different contents */
	int32_t pid;
	bool initial; /* nothing but the snapshot has changed it */
	const char *name;
	struct stat_process *process;
	struct stat_ranges *maps; /* images; value: position less address */
	struct stat_ranges *symbols; /* functions, which hide the maps */
};

struct stat_task {
	int32_t id;
	bool ended;
	bool listed_as_ended;
	uint64_t ended_ns;
	uint64_t round; /* if current, the times span its waiting samples */
	uint64_t first_ns;
	uint64_t last_ns;
	struct stat_vector states; /* the oldest first; at least one */
};

/* What is kept of a record that changes a task. */
struct stat_change {
	struct stat_moment at;
	uint32_t type;
	uint32_t flags;
	int32_t pid;
	int32_t tid;
	int32_t parent_pid;
	const char *name;
	struct stat_range range;
};

#define STAT_RECENT_TASKS 64

struct stat_history {
	struct htab *tasks;
	struct stat_task *recent[STAT_RECENT_TASKS]; /* of those, by id */
	struct stat_vector changes; /* not yet applied */
	struct stat_vector versioned; /* tasks with several states */
	struct stat_vector ended; /* tasks */
	size_t sweep_at;
	uint64_t serial;
	uint64_t round;
	uint64_t execs;
};

#define STAT_ARRIVALS 8

/* The latest samples, whose traces are being looked up. */
struct stat_arrivals {
	struct stat_arrival {
		struct stat_vector trace; /* the bytes of a struct stat_trace */
		uint32_t hash;
		uint32_t cpu;
		struct stat_moment at;
		uint64_t weight;
	} ring[STAT_ARRIVALS];
	size_t head;
	size_t tail;
};

struct stat_queue {
	struct stat_set traces;
	size_t trace_bytes;
	struct stat_vector waiting;
	FILE *spill; /* of those that waited longest, if there are many */
	uint64_t count;
	uint64_t held; /* samples and changes that the latest round left */
	uint64_t skipped; /* SYNC records since */
};

/* An address in an image, and how it was reached. */
struct stat_site {
	struct pmcstat_frame frame; /* without function until named */
	struct stat_vector inlined; /* frames with lines, once expanded */
	uint64_t pc; /* where and when it was first seen */
	uint64_t first_ns;
	uint64_t samples; /* as a leaf, ever */
	struct stat_site_key {
		uint64_t position;
		struct stat_image *image;
		const struct pmcstat_function *logged;
		const struct stat_late_names *late;
		uintptr_t is_return;
	} key;
};

struct stat_stack {
	uint64_t samples;
	uint64_t weight;
	double weight_squares;
	struct stat_stack_key {
		struct stat_event *event;
		struct stat_process *process;
		const char *thread_name;
		struct stat_site *leaf;
		struct stat_site *const *callers; /* shared between leaves */
		uint16_t nr_callers;
		uint16_t nr_kernel;
		uint32_t flags;
	} key;
};

/* The states that a sample is resolved against. */
struct stat_scene {
	uint64_t ns;
	const struct stat_state *user;
	const struct stat_state *kernel;
	const struct stat_state *latest_kernel;
	const char *thread_name;
};

/* A sample's addresses as logged. */
struct stat_trace {
	uint32_t handle;
	int32_t pid;
	int32_t tid;
	uint32_t flags;
	uint32_t nr_kernel;
	uint32_t nr_pcs;
	uint64_t pcs[];
};

#define STAT_RECENT_SITES 4096

struct pmcstat_profile {
	struct pmcstat_options options;
	struct stat_vector cpus; /* sorted */
	struct stat_catalog catalog;
	struct stat_history history;
	struct stat_arrivals arrivals;
	struct stat_queue queue;
	struct stat_set events;
	struct stat_set groups;
	struct stat_set targets; /* of the PMCs of the current log */
	bool may_overlap; /* if not, no sample needs to be checked */
	struct stat_set late_names;
	struct stat_set sites;
	struct stat_set callers;
	struct stat_set stacks;
	struct stat_vector processes; /* with samples */
	struct stat_recent_site {
		uint64_t serial;
		uint64_t pc;
		struct stat_site *site;
	} recent[STAT_RECENT_SITES];
	struct stat_vector scratch;
	struct stat_vector frames; /* for the sample callback */
	struct stat_vector pcs;
	bool started;
	uint32_t nr_logs; /* that were joined */
	uint64_t start_ns;
	uint64_t settled_ns; /* all samples before it have been counted */
	uint64_t order;
	uint64_t resets;
	struct {
		uint64_t samples;
		uint64_t truncated;
		uint64_t broken;
		uint64_t lost_samples;
		uint64_t lost_others;
		uint64_t denied;
		uint64_t gmon_saturated;
		uint64_t gmon_omitted;
	} totals;
	char error[512];
};

/* profile.c. Sets the message to "WHAT: errno's text", and returns -1. */
__attribute__((format(printf, 2, 3))) int
stat_fail(struct pmcstat_profile *profile, const char *format, ...);

/* event.c */
struct stat_event *stat_event_get(struct pmcstat_profile *profile,
				  uint32_t handle);
struct stat_event *stat_event_find(const struct pmcstat_profile *profile,
				   uint32_t handle);
void stat_event_count(struct stat_event *event, uint64_t weight);
/* Takes ALLOCATE, STATUS and THROTTLE records. */
int stat_event_note(struct pmcstat_profile *profile,
		    const struct hwpmc_record *record);

/* overlap.c */
int stat_overlap_allocate(struct pmcstat_profile *profile,
			  struct stat_event *event,
			  const struct pmclog_record_allocate *record);
/* Takes ATTACH and DETACH records. */
int stat_overlap_attach(struct pmcstat_profile *profile,
			const struct pmclog_record_attach *record);
/* Takes START and STOP records. */
void stat_overlap_run(struct pmcstat_profile *profile,
		      const struct pmclog_record_run *record);
/* Whether the sample is left out, since another PMC has the same events. */
bool stat_overlap_drops(struct pmcstat_profile *profile,
			const struct hwpmc_record_sample *sample);
void stat_overlap_forget(struct pmcstat_profile *profile);

/* task.c */
struct stat_task *stat_task_find(struct stat_history *history, int32_t id);
struct stat_task *stat_task_get(struct stat_history *history, int32_t id);
/* Keeps the task's states of this time until the end of the round. */
int stat_task_expect(struct stat_history *history, int32_t id, uint64_t ns);
const struct stat_state *stat_task_at(const struct stat_task *task,
				      struct stat_moment moment);
struct stat_state *stat_task_latest(const struct stat_task *task);
/* The state to change, for a change at this moment. */
struct stat_state *stat_task_edit(struct stat_history *history,
				  struct stat_task *task, struct stat_moment at,
				  bool snapshot);
/* Gives the state a new process, with no mappings. */
int stat_state_restart(struct stat_state *state, int32_t pid, uint64_t ns);
int stat_task_end(struct stat_history *history, struct stat_task *task,
		  uint64_t ns);
void stat_process_put(struct stat_process *process);
void stat_history_end_round(struct stat_history *history);
void stat_history_free(struct stat_history *history);

/* change.c. Keeps a record that changes a task; ignores any other. */
int stat_change_note(struct pmcstat_profile *profile,
		     const struct hwpmc_record *record);
int stat_change_apply(struct pmcstat_profile *profile, uint64_t until_ns);

/* mapping.c */
int stat_mapping_describe(struct pmcstat_profile *profile,
			  const struct hwpmc_record_map *map,
			  struct stat_change *change);
int stat_mapping_apply(struct stat_state *state,
		       const struct stat_change *change);

/* queue.c */
int stat_queue_add(struct pmcstat_profile *profile,
		   const struct hwpmc_record_sample *sample);
/* Counts the samples up to this time. It sets the profile's message. */
int stat_queue_settle(struct pmcstat_profile *profile, uint64_t until_ns);
void stat_queue_free(struct stat_queue *queue);

/* site.c */
struct stat_site *stat_site_get(struct pmcstat_profile *profile,
				const struct stat_scene *scene, uint64_t pc,
				bool in_kernel, bool is_return);
int stat_site_name(struct stat_site *site);
/* Adds pointers to the site's frames, the innermost first. */
int stat_site_frames(struct stat_site *site, uint32_t flags,
		     struct stat_vector *frames);
int stat_site_add_late_name(struct pmcstat_profile *profile,
			    const struct stat_change *change);
void stat_sites_free(struct pmcstat_profile *profile);

/* stack.c */
struct stat_stack *stat_stack_get(struct pmcstat_profile *profile,
				  const struct stat_scene *scene,
				  const struct stat_trace *trace);
void stat_stack_count(struct pmcstat_profile *profile, struct stat_stack *stack,
		      uint64_t weight);
/* Visits them as asked, with most that differ only in the leaf's offset as one. */
int stat_stacks_by_function(struct pmcstat_profile *profile,
			    pmcstat_stack_fn *visit, void *context);
/* Calls the sample callback. one has its weight, time and CPU. */
int stat_stack_report(struct pmcstat_profile *profile,
		      const struct stat_stack *stack,
		      const struct stat_trace *trace, struct pmcstat_stack one);

#endif /* STAT_PROFILE_H */
