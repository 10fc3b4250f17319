/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * The inside of a profile. A sample takes this way through it:
 *
 * 1. profile.c applies the options' filters, and overlap.c drops duplicates.
 * 2. queue.c holds the sample until all earlier records have been read.
 * 3. location.c turns each address into a location in an image, using the
 *    mappings that change.c and mapping.c have kept for the sample's time.
 * 4. stack.c finds the stack that those locations make, and counts the sample.
 * 5. With PMCSTAT_F_STORE, store.c also keeps its time, thread, CPU and weight.
 *
 * A location gets its function and line only when someone asks for them. A
 * query (query.c) selects from the store or from the stacks' counts, and
 * result.c adds what it selects to a second profile.
 */
#ifndef STAT_PROFILE_H
#define STAT_PROFILE_H

#include "../base/text.h"
#include "../stream/order.h"
#include "../symbols/image.h"
#include "store.h"

/* A group is the sampling PMCs of one spec, or its counting PMCs. */
struct stat_group {
	struct stat_event *first;
	/* the head of a list through stat_event.older */
	struct stat_event *latest;
	uint64_t first_weight; /* of the first sample, if has_samples */
	bool has_samples;
	bool has_process_pmc;
	struct stat_group_key {
		const char *spec;
		uintptr_t is_counting;
	} key;
};

/* One PMC of the log. */
struct stat_event {
	struct pmcstat_event public;
	struct stat_group *group;
	struct stat_event *older;
	bool hides_user_frames; /* see PMCSTAT_F_AS_ASKED */
	/* skipped and stopped_ns are the sums of its THROTTLE records. */
	uint64_t skipped;
	uint64_t stopped_ns;
	struct pmclog_record_status status;
	uint64_t allocated_ns;
	uint64_t released_ns; /* UINT64_MAX until it is released */

	/* overlap.c keeps the members from here to duplicates. */
	bool may_overlap;
	bool follows_descendants;
	bool has_targets;
	const char *cgroup; /* an interned path, or NULL if it has no cgroup */
	/* Its latest run and the one before; zero in logs without START records. */
	struct stat_run {
		uint64_t from_ns, until_ns;
	} runs[2];
	uint64_t detached_ns; /* its first detach, or UINT64_MAX */
	/* A preferred PMC that watches every target of this one, or NULL. */
	const struct stat_event *covered_by;
	uint64_t duplicates; /* the samples that were left out */

	/* The number of its log in the upper 32 bits, and its handle below. */
	uint64_t key;
};

static inline bool stat_event_is_system(const struct stat_event *event)
{
	return PMC_IS_SYSTEM_MODE(PMC_ID_TO_MODE(event->public.pmcid));
}

/*
 * The JIT symbols of one process that were logged after the samples that need
 * them had been counted. They outlive the process, because its locations point
 * here.
 */
struct stat_late_names {
	uint64_t since_ns; /* when the process began */
	/*
	 * The objects are functions, and each value is the time from which the
	 * name holds.
	 */
	struct stat_ranges *symbols;
	struct stat_late_names *older; /* of an earlier process with the pid */
};

#define STAT_PREFETCH_SLOTS 8

/*
 * The latest samples wait in this ring for a few calls, while the CPU fetches
 * their entries of the trace cache. That cache is often larger than the CPU's.
 */
struct stat_prefetch_ring {
	struct stat_prefetch_slot {
		struct stat_vector trace; /* the bytes of a struct stat_trace */
		uint32_t hash;
		uint32_t cpu;
		struct stat_timestamp at;
		uint64_t weight;
	} ring[STAT_PREFETCH_SLOTS];
	size_t head;
	size_t tail;
};

/* The distinct traces of the samples that wait, and of recent ones. */
struct stat_trace_cache {
	struct stat_set traces;
	size_t bytes;
};

/*
 * A location is an address in an image. All processes that map the image share
 * it.
 */
struct stat_location {
	/* frame.function is NULL until stat_location_name() is called. */
	struct pmcstat_frame frame;
	/* Its frames with lines, the innermost first, once they are asked for. */
	struct stat_vector inlined;
	/* The run-time address and the time of the first sample that had it. */
	uint64_t pc;
	uint64_t first_ns;
	uint64_t samples; /* those with this leaf; a reset keeps the count */
	struct stat_location_key {
		uint64_t position; /* see enum stat_image_kind */
		struct stat_image *image;
		/* The function, if a SYMBOL record had named the address. */
		const struct pmcstat_function *logged;
		/* Where a JIT's name for the address may yet appear, or NULL. */
		const struct stat_late_names *late;
		uint32_t is_return; /* 1 for a return address, or 0 */
		uint32_t kind; /* enum hwpmc_frame_kind */
	} key;
};

/* The sums over some samples. */
struct stat_counts {
	uint64_t samples;
	uint64_t weight;
	double weight_squares;
};

static inline struct stat_counts stat_counts_of_sample(uint64_t weight)
{
	return (struct stat_counts){ 1, weight,
				     (double)weight * (double)weight };
}

static inline void stat_counts_add(struct stat_counts *to,
				   struct stat_counts more)
{
	to->samples += more.samples;
	to->weight += more.weight;
	to->weight_squares += more.weight_squares;
}

/* A distinct stack. It lasts until the profile is reset. */
struct stat_stack {
	struct stat_counts counts;
	struct stat_stack_key {
		struct stat_event *event;
		struct stat_process *process;
		const char *thread_name;
		struct stat_location *leaf;
		/* An array in profile->callers, the innermost caller first. */
		struct stat_location *const *callers;
		uint16_t nr_callers;
		uint16_t nr_kernel; /* kernel addresses, counting the leaf */
		uint32_t flags; /* HWPMC_SAMPLE_* */
	} key;
};

/* The samples that have a leaf without a name in one image. */
struct stat_unnamed {
	/* NULL if all locations in the image, leaves or not, have names. */
	const struct stat_image *image;
	uint64_t samples;
};

/* The state of a sample's process and of the kernel at the sample's time. */
struct stat_sample_context {
	uint64_t ns;
	const struct stat_task_state *user;
	const struct stat_task_state *kernel;
	const struct stat_task_state *latest_kernel;
	const char *thread_name;
};

/* A trace is a sample's thread and run-time addresses, as they were logged. */
struct stat_trace {
	uint32_t handle;
	int32_t pid;
	int32_t tid;
	uint32_t flags;
	uint32_t nr_kernel;
	uint32_t nr_pcs;
	uint64_t pcs[];
};

#define STAT_RECENT_LOCATIONS 4096

/*
 * A profile gets its samples either from records or, if it is the result of a
 * query, from its source. A result has its own events, processes and stacks. Its
 * stacks point to the source's locations and strings, which last until the source
 * is closed.
 */
struct pmcstat_profile {
	/* Every profile has these members, and the writers use no others. */
	struct pmcstat_options options;
	struct stat_set events;
	struct stat_set groups;
	struct stat_vector processes; /* a reference to each that has samples */
	struct stat_set callers; /* arrays of locations, which stacks share */
	struct stat_set stacks;
	struct stat_totals {
		uint64_t samples;
		uint64_t truncated;
		uint64_t broken;
		uint64_t gmon_saturated;
		uint64_t gmon_omitted;
	} totals;
	char error[512];

	/* Only a result uses these. */
	struct pmcstat_profile *source;
	struct stat_set process_copies;

	/* Only a profile that is fed records uses the rest. */
	struct stat_vector cpus; /* options.cpus, as a sorted id list */
	struct stat_catalog catalog;
	struct stat_tasks tasks;
	/* Its ranges hold images. A value plus an address is a position. */
	unsigned int images_layer;
	/*
	 * Its ranges hold the functions that SYMBOL records name, which hide the
	 * images. Its pointer is the process's struct stat_late_names.
	 */
	unsigned int symbols_layer;
	struct stat_prefetch_ring prefetch;
	struct stat_order order;
	struct stat_trace_cache trace_cache;
	struct stat_set targets; /* what the PMCs of the current log watch */
	bool may_overlap; /* if false, no sample can be a duplicate */
	struct stat_set late_names;
	struct stat_set locations;
	/* A cache from a task's state and an address to their location. */
	struct stat_recent_location {
		uint64_t serial;
		uint64_t pc;
		struct stat_location *location;
	} recent[STAT_RECENT_LOCATIONS];
	struct stat_store store;
	/* The counts of each stack at the last query with PMCSTAT_QUERY_F_NEW. */
	struct stat_vector queried_counts;
	/* Buffers for a stack's locations, and for the sample callback. */
	struct stat_vector scratch;
	struct stat_vector frames;
	struct stat_vector pcs;
	uint64_t nr_records;
	uint32_t nr_logs; /* more than 1 if logs were joined */
	uint64_t start_ns; /* the time of the current log's first record */
	uint64_t counted_ns; /* the time of the latest sample counted so far */
	/* A reset or a new log raises this, so that traces forget their stacks. */
	uint64_t generation;
	uint64_t lost_samples;
	uint64_t lost_others;
	uint64_t nr_denied;
};

/* Returns the profile that has read the log: a result's source, or itself. */
static inline const struct pmcstat_profile *
stat_profile_source(const struct pmcstat_profile *profile)
{
	return profile->source ? profile->source : profile;
}

/*
 * The functions below return -1 or NULL if memory runs out. They set the
 * profile's error only where their comments say so.
 */

/* profile.c */

/* Sets the profile's error to the text followed by errno's, and returns -1. */
__attribute__((format(printf, 2, 3))) int
stat_fail(struct pmcstat_profile *profile, const char *format, ...);

/* event.c */

/* Adds the PMC if it is unknown, since a log may lack its ALLOCATE record. */
struct stat_event *stat_event_get(struct pmcstat_profile *profile,
				  uint32_t handle);
struct stat_event *stat_event_find(const struct pmcstat_profile *profile,
				   uint32_t handle);
/* Takes ALLOCATE, STATUS and THROTTLE records. */
int stat_event_add_record(struct pmcstat_profile *profile,
			  const struct hwpmc_record *record);
/* Notes that the event has a sample of this weight, and updates its flags. */
void stat_event_note_weight(struct stat_event *event, uint64_t weight);
void stat_group_set_uneven(struct stat_group *group);
/* Gives a result its source's events, at the same indexes, without samples. */
int stat_events_copy(struct pmcstat_profile *result);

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
/* Returns true, and counts a duplicate, if another PMC saw the same events. */
bool stat_overlap_drops(struct pmcstat_profile *profile,
			const struct hwpmc_record_sample *sample);
void stat_overlap_clear(struct pmcstat_profile *profile);

/* change.c */

/* Queues a record that changes a task or the kernel, and ignores any other. */
int stat_profile_add_change(struct pmcstat_profile *profile,
			    const struct hwpmc_record *record);
int stat_profile_apply_change(struct pmcstat_profile *profile,
			      const struct stat_change *change);

/* mapping.c */

/* Sets the image and the value in the range of a MAP record's change. */
int stat_mapping_describe(struct pmcstat_profile *profile,
			  const struct hwpmc_record_map *map,
			  struct stat_change *change);
int stat_mapping_apply(const struct pmcstat_profile *profile,
		       struct stat_task_state *state,
		       const struct stat_change *change);

/* queue.c */

void stat_queue_init(struct pmcstat_profile *profile);
/* Makes the sample wait for a release. Sets the profile's error. */
int stat_queue_add(struct pmcstat_profile *profile,
		   const struct hwpmc_record_sample *sample);
/* Counts the samples up to this time. Sets the profile's error. */
int stat_queue_release(struct pmcstat_profile *profile, uint64_t until_ns);
void stat_queue_free(struct pmcstat_profile *profile);

/* location.c */

struct stat_location *
stat_location_get(struct pmcstat_profile *profile,
		  const struct stat_sample_context *context, uint64_t pc,
		  enum hwpmc_frame_kind kind, bool is_return);
/* Fills in the location's frame, which may read the image's symbols. */
int stat_location_name(struct stat_location *location);
/* Appends pointers to the location's frames, the innermost first. */
int stat_location_frames(struct stat_location *location, uint32_t flags,
			 struct stat_vector *frames);
/* Takes a SYMBOL change whose time is before some sample already counted. */
int stat_late_name_add(struct pmcstat_profile *profile,
		       const struct stat_change *change);
void stat_locations_free(struct pmcstat_profile *profile);

/* stack.c */

/* Finds or adds a stack. It copies key.callers, and lists key.process. */
struct stat_stack *stat_stack_get(struct pmcstat_profile *profile,
				  struct stat_stack_key key);
struct stat_stack *
stat_stack_of_trace(struct pmcstat_profile *profile,
		    const struct stat_sample_context *context,
		    const struct stat_trace *trace);
/* Adds to the counts of the stack, its event, its process and the profile. */
void stat_stack_add_counts(struct pmcstat_profile *profile,
			   struct stat_stack *stack, struct stat_counts counts);
/* Counts one sample, and also updates the event's flags. */
void stat_stack_count(struct pmcstat_profile *profile, struct stat_stack *stack,
		      uint64_t weight);
/* Checks the flags of a walk over stacks. Sets the profile's error. */
int stat_stack_check_flags(struct pmcstat_profile *profile, uint32_t flags);
/*
 * Fills in the public form of a stack, whose frames are kept in the vector. The
 * members that only a single sample has are zero. Sets the profile's error.
 */
int stat_stack_export(struct pmcstat_profile *profile,
		      const struct stat_stack *stack, struct stat_counts counts,
		      uint32_t flags, struct stat_vector *frames,
		      struct pmcstat_stack *exported);
/* Calls the options' sample callback. Sets the profile's error. */
int stat_stack_visit_sample(struct pmcstat_profile *profile,
			    const struct stat_stack *stack,
			    const struct stat_trace *trace,
			    const struct stat_waiting_sample *sample);
/*
 * Does what pmcstat_profile_stacks() does with PMCSTAT_F_AS_ASKED, but merges most
 * stacks that differ only in the address within the leaf's function. That saves
 * time for a writer that ignores addresses.
 */
int stat_stacks_by_function(struct pmcstat_profile *profile,
			    pmcstat_stack_fn *visit, void *context);

/* statistics.c */

/* Fills the vector with a stat_unnamed for each image. Sets the profile's error. */
int stat_count_unnamed(struct pmcstat_profile *profile,
		       struct stat_vector *images);

static inline bool stat_image_is_unreadable(const struct stat_image *image)
{
	return image->state == STAT_IMAGE_MISSING ||
	       image->state == STAT_IMAGE_REPLACED;
}

/* result.c */

/* Does the part of a reset that is peculiar to a result. */
void stat_result_reset(struct pmcstat_profile *result);

#endif /* STAT_PROFILE_H */
