/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * A sample waits in the queue until the log has told everything that happened
 * before it. Then the model gives the address space of its time, which turns
 * each address into a site, and the sites make a stack that is counted. Sites
 * get their names only when someone looks.
 */
#ifndef STAT_PROFILE_H
#define STAT_PROFILE_H

#include "../base/text.h"
#include "../stream/order.h"
#include "../symbols/image.h"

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

#define STAT_ARRIVALS 8

/* The latest samples, whose traces are being looked up. */
struct stat_arrivals {
	struct stat_arrival {
		struct stat_vector trace; /* the bytes of a struct stat_trace */
		uint32_t hash;
		uint32_t cpu;
		struct stat_timestamp at;
		uint64_t weight;
	} ring[STAT_ARRIVALS];
	size_t head;
	size_t tail;
};

/* The distinct traces of the samples that wait, and of recent ones. */
struct stat_trace_cache {
	struct stat_set traces;
	size_t bytes;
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
	const struct stat_task_state *user;
	const struct stat_task_state *kernel;
	const struct stat_task_state *latest_kernel;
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
	struct stat_tasks tasks;
	/* Its ranges hold images. A value plus an address is a position. */
	unsigned int images_layer;
	/*
	 * Its ranges hold the functions that SYMBOL records name, which hide the
	 * images. Its pointer is the process's struct stat_late_names.
	 */
	unsigned int symbols_layer;
	struct stat_arrivals arrivals;
	struct stat_order order;
	struct stat_trace_cache trace_cache;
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
	uint64_t nr_records;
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

/* change.c */
/* Queues a record that changes a task or the kernel, and ignores any other. */
int stat_profile_add_change(struct pmcstat_profile *profile,
			    const struct hwpmc_record *record);
int stat_profile_apply_change(struct pmcstat_profile *profile,
			      const struct stat_change *change);

/* mapping.c */
int stat_mapping_describe(struct pmcstat_profile *profile,
			  const struct hwpmc_record_map *map,
			  struct stat_change *change);
int stat_mapping_apply(const struct pmcstat_profile *profile,
		       struct stat_task_state *state,
		       const struct stat_change *change);

/* queue.c */
void stat_queue_init(struct pmcstat_profile *profile);
int stat_queue_add(struct pmcstat_profile *profile,
		   const struct hwpmc_record_sample *sample);
/* Counts the samples up to this time. It sets the profile's message. */
int stat_queue_settle(struct pmcstat_profile *profile, uint64_t until_ns);
void stat_queue_free(struct pmcstat_profile *profile);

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
