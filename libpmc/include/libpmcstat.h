/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * libpmcstat turns the records of a log into a profile, answers queries about
 * it, and writes it in several formats. libpmcstat(3) is the manual.
 *
 * Functions that return int give 0, or -1 with errno set. Nothing here prints
 * or exits. Only one thread at a time may use a profile and its results. Later
 * releases may add members at the end of the structs that the library hands
 * out, and of those that start with their size.
 *
 * Every name and path is untrusted text: show it through pmcstat_safe_text().
 */
#ifndef LIBPMCSTAT_H
#define LIBPMCSTAT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#include <pmc_linux.h>

#ifdef __cplusplus
extern "C" {
#endif

/* An event describes one PMC of the log. It lasts as long as the profile. */
struct pmcstat_event {
	const char *name; /* spec, up to the first comma or blank */
	const char *spec; /* as typed */
	uint32_t index; /* in order of allocation, from 0 */
	/*
	 * A group is the sampling PMCs, or the counting PMCs, that have one
	 * spec: pmcstat -S makes one for each CPU. This is the index of its
	 * first PMC.
	 */
	uint32_t group;
	uint32_t pmcid;
	uint32_t flags; /* PMCSTAT_EVENT_* */
	uint64_t rate; /* the period, or the frequency */
	uint64_t samples; /* since the last reset */
	uint64_t weight; /* the events or nanoseconds that they stand for */
	/*
	 * The periods that throttling skipped in the whole log so far. Their
	 * events are in the weights of later samples.
	 */
	uint64_t skipped;
	/*
	 * An upper bound on the time for which the kernel stopped the PMC in the
	 * whole log so far. The events of that time are missing.
	 */
	uint64_t stopped_ns;
};

#define PMCSTAT_EVENT_SAMPLING (1U << 0)
/* The PMC samples at a frequency, so its weights vary. */
#define PMCSTAT_EVENT_FREQUENCY (1U << 1)
/* The samples are of waits, and their weights are nanoseconds. */
#define PMCSTAT_EVENT_OFF_CPU (1U << 2)
/*
 * Two samples of the group have had different weights. Only the reset of a
 * result clears this.
 */
#define PMCSTAT_EVENT_UNEVEN (1U << 3)

/* Whether shares of the event must be computed from weights, not samples. */
static inline bool pmcstat_event_is_weighted(const struct pmcstat_event *event)
{
	return event->flags & (PMCSTAT_EVENT_FREQUENCY | PMCSTAT_EVENT_OFF_CPU |
			       PMCSTAT_EVENT_UNEVEN);
}

/*
 * A process runs one program: it starts at a fork or an exec, and ends at the
 * next exec or at exit. The struct lasts until the profile is reset.
 */
struct pmcstat_process {
	const char *name;
	int32_t pid;
	uint32_t index; /* among those with samples, from 0 */
	uint64_t samples; /* of all events */
};

/* Images, functions and their strings last as long as the profile. */
struct pmcstat_image {
	/* The path in the log, or "[kernel]", "[jit]", "[unknown]" or the like. */
	const char *path;
	const char *name; /* the last component of path */
	const char *file; /* where it was found and can be read, or NULL */
	uint32_t flags; /* PMCSTAT_IMAGE_* */
};

#define PMCSTAT_IMAGE_KERNEL (1U << 0) /* the kernel, or one of its modules */
/* The image stands for all addresses that are in no mapping. */
#define PMCSTAT_IMAGE_UNMAPPED (1U << 1)

/* Each function of an image has one object, so pointers can be compared. */
struct pmcstat_function {
	const char *name; /* demangled; its address as text unless NAMED */
	const char *symbol; /* as the linker knows it */
	const struct pmcstat_image *image;
	uint64_t start; /* link-time addresses; both 0 if INLINED */
	uint64_t end;
	uint32_t index; /* in the profile, from 0 */
	uint32_t flags; /* PMCSTAT_FUNCTION_* */
};

#define PMCSTAT_FUNCTION_NAMED (1U << 0)
/* The function was inlined into that of the next frame. */
#define PMCSTAT_FUNCTION_INLINED (1U << 1)

struct pmcstat_frame {
	const struct pmcstat_function *function; /* never NULL */
	uint64_t address; /* at link time; at run time if there is no file */
	const char *file; /* NULL if unknown or not asked for */
	uint32_t line;
	uint32_t kind; /* enum hwpmc_frame_kind */
};

/*
 * A distinct stack with its counts, or a single sample. It is valid only during
 * the callback.
 */
struct pmcstat_stack {
	const struct pmcstat_event *event;
	const struct pmcstat_process *process;
	const char *thread_name;
	uint64_t samples;
	uint64_t weight;
	uint32_t flags; /* HWPMC_SAMPLE_* */
	uint32_t nr_frames; /* at least 1 */
	const struct pmcstat_frame *const *frames; /* the leaf first */
	/* pcs, time_ns, tid and cpu are zero except in a single sample. */
	/* Each frame's run-time address; NULL in a stored sample. */
	const uint64_t *pcs;
	uint64_t time_ns;
	int32_t tid;
	uint32_t cpu;
	/* The sum of the squared weights, which estimates weight's variance. */
	double weight_squares;
};

/* A value other than 0 ends the walk, and the walking function returns it. */
typedef int pmcstat_stack_fn(void *context, const struct pmcstat_stack *stack);

#define PMCSTAT_F_LINES	    (1U << 0) /* frames have file and line */
#define PMCSTAT_F_INLINE    (1U << 1) /* inlined functions are frames */
#define PMCSTAT_F_ADDRESSES (1U << 2) /* -A: leaves are kept apart by address */
#define PMCSTAT_F_OFFSETS   (1U << 3) /* -I: likewise, as symbol+0xoffset */
#define PMCSTAT_F_WIDE_GMON (1U << 4) /* -e: 64-bit buckets */
#define PMCSTAT_F_WEIGHTS   (1U << 5) /* writers count weights, not samples */
#define PMCSTAT_F_TID	    (1U << 6) /* keep only the samples of tid */
/* A kernel sample's user frames are left out unless the PMC asked with -U. */
#define PMCSTAT_F_AS_ASKED (1U << 7)
/* Keep only depth frames of each sample, which is all that a call graph uses. */
#define PMCSTAT_F_SHALLOW (1U << 8)
/* Store every sample, so that queries can select by time, thread and CPU. */
#define PMCSTAT_F_STORE (1U << 9)

/* Zero is the default for every field. The profile copies what it needs. */
struct pmcstat_options {
	size_t size;
	uint32_t flags; /* PMCSTAT_F_* */
	/* -z: frames in callgraph and gmon output; default 16 */
	uint32_t depth;
	const char *root; /* -r: prefix for the paths of images */
	const uint32_t *cpus; /* -c: keep only the samples of these CPUs */
	uint32_t nr_cpus;
	int32_t tid; /* -i: the thread for PMCSTAT_F_TID */
	/*
	 * Called for each sample that is kept, in the log's order. flags says
	 * what its frames hold.
	 */
	pmcstat_stack_fn *sample;
	/* Called before an image's symbols or lines are read, which is slow. */
	void (*progress)(void *context, const char *path);
	void *context;
	/*
	 * Keep only the samples in [from_ns, to_ns), counted from the log's first
	 * record. If to_ns is 0, the range has no end.
	 */
	uint64_t from_ns;
	uint64_t to_ns;
};

struct pmcstat_profile;

struct pmcstat_profile *
pmcstat_profile_open(const struct pmcstat_options *options);
void pmcstat_profile_close(struct pmcstat_profile *profile);

/* Returns one line, safe to print, on why the latest call failed. */
const char *pmcstat_profile_error(const struct pmcstat_profile *profile);

/*
 * Add every record that pmclog_next() returns. Samples are counted at the next
 * SYNC record or flush, when their mappings are known. Flush at the end of the
 * log.
 */
int pmcstat_profile_add(struct pmcstat_profile *profile,
			const struct hwpmc_record *record);
int pmcstat_profile_flush(struct pmcstat_profile *profile);

/*
 * Discards the stacks, processes and stored samples. The statistics and limits
 * are kept, except those of a result.
 */
void pmcstat_profile_reset(struct pmcstat_profile *profile);

/* These return NULL for an index after the last. */
const struct pmcstat_event *
pmcstat_profile_event(const struct pmcstat_profile *profile, size_t index);
const struct pmcstat_process *
pmcstat_profile_process(const struct pmcstat_profile *profile, size_t index);

/*
 * Visits the distinct stacks, at full depth, in order of first appearance.
 * Stacks differ by event, process, thread name, flags or addresses, so several
 * may name the same functions. flags may hold PMCSTAT_F_LINES, PMCSTAT_F_INLINE
 * and PMCSTAT_F_AS_ASKED.
 */
int pmcstat_profile_stacks(struct pmcstat_profile *profile, uint32_t flags,
			   pmcstat_stack_fn *visit, void *context);

/* Match only what was counted since the source's last query with this flag. */
#define PMCSTAT_QUERY_F_NEW (1U << 0)
/* Give the result one process and one thread name, "[all]", with pid -1. */
#define PMCSTAT_QUERY_F_MERGE_PROCESSES (1U << 1)

/*
 * A query matches the samples that satisfy all of its fields that are not zero.
 * Times, threads and CPUs need a profile that has PMCSTAT_F_STORE.
 */
struct pmcstat_query {
	size_t size;
	uint32_t flags; /* PMCSTAT_QUERY_F_* */
	uint32_t depth; /* keep only so many innermost addresses of a stack */
	/* The range [start_ns, end_ns), in the time_ns of the log's records. */
	uint64_t start_ns;
	uint64_t end_ns;
	const int32_t *pids;
	const int32_t *tids;
	const uint32_t *cpus;
	const uint32_t *groups; /* values of pmcstat_event.group */
	uint32_t nr_pids;
	uint32_t nr_tids;
	uint32_t nr_cpus;
	uint32_t nr_groups;
};

/*
 * A result is a profile that takes its samples from queries of source instead
 * of from records. It can be read, written and reset like any other, and its
 * counts do not change when source's do. Close it before source.
 */
struct pmcstat_profile *pmcstat_result_open(struct pmcstat_profile *source);
/* Adds the source's matching samples to the result. NULL matches them all. */
int pmcstat_result_query(struct pmcstat_profile *result,
			 const struct pmcstat_query *query);

/*
 * Visits the stored samples that match, in order of time. The query's flags and
 * depth must be zero. flags is as for pmcstat_profile_stacks().
 */
int pmcstat_profile_samples(struct pmcstat_profile *profile,
			    const struct pmcstat_query *query, uint32_t flags,
			    pmcstat_stack_fn *visit, void *context);

/* The rows of pmcstat's "CONVERSION STATISTICS", in their order. */
struct pmcstat_statistics {
	size_t size; /* set by the caller; lowered to what was filled in */
	uint64_t exec_aout;
	uint64_t exec_elf;
	uint64_t exec_unknown;
	uint64_t exec_errors;
	uint64_t samples_total;
	uint64_t samples_unclaimed;
	uint64_t samples_unknown_object;
	uint64_t samples_unknown_function;
	uint64_t dubious_frames;
};

int pmcstat_profile_statistics(struct pmcstat_profile *profile,
			       struct pmcstat_statistics *statistics);

enum pmcstat_limit_kind {
	PMCSTAT_LIMIT_LOST_SAMPLES = 0,
	/* Records of mappings or tasks were lost, so names may be absent. */
	PMCSTAT_LIMIT_LOST_RECORDS = 1,
	PMCSTAT_LIMIT_THROTTLED = 2,
	PMCSTAT_LIMIT_COUNTER = 3, /* a HWPMC_STATUS_* bit */
	PMCSTAT_LIMIT_STACK_TRUNCATED = 4,
	PMCSTAT_LIMIT_STACK_BROKEN = 5,
	PMCSTAT_LIMIT_UNMAPPED = 6,
	PMCSTAT_LIMIT_IMAGE_MISSING = 7,
	PMCSTAT_LIMIT_IMAGE_REPLACED = 8,
	PMCSTAT_LIMIT_NO_SYMBOLS = 9,
	PMCSTAT_LIMIT_GMON = 10, /* samples that the written gmon files lack */
	PMCSTAT_LIMIT_OVERLAP = 11, /* another PMC sampled the same events */
};

/*
 * A limit is a warning that a report is incomplete. Its strings are safe to
 * print, and each is one line with no full stop.
 */
struct pmcstat_limit {
	enum pmcstat_limit_kind kind;
	uint64_t count; /* of the samples or records affected, if known */
	const char *problem;
	const char *remedy;
};

typedef void pmcstat_limit_fn(void *context, const struct pmcstat_limit *limit);

/*
 * Calls tell for each limit. Those of images come last, the most sampled first.
 */
int pmcstat_profile_limits(struct pmcstat_profile *profile,
			   pmcstat_limit_fn *tell, void *context);

/* A writer flushes its stream and leaves it open. It fails if a write did. */
int pmcstat_write_callgraph(struct pmcstat_profile *profile, FILE *out);
int pmcstat_write_callgrind(struct pmcstat_profile *profile, FILE *out);
int pmcstat_write_folded(struct pmcstat_profile *profile, FILE *out);
int pmcstat_write_pprof(struct pmcstat_profile *profile, FILE *out);
int pmcstat_write_flamegraph(struct pmcstat_profile *profile, FILE *out);
int pmcstat_write_gmon_map(struct pmcstat_profile *profile, FILE *out);
/*
 * Writes DIRECTORY/EVENT/IMAGE.gmon for each event and image. Fails with EEXIST
 * if over 999 images have the same name.
 */
int pmcstat_write_gmon(struct pmcstat_profile *profile, const char *directory);

/* Names one gmon file. It is valid only during the callback. */
struct pmcstat_gmon_file {
	/* folder and name are each safe as one component of a path. */
	const char *folder;
	const char *name;
};

/*
 * pmcstat_profile_gmon_files() lets the caller create the gmon files. For each
 * one, visit passes an empty regular file to pmcstat_write_gmon_file(). A value
 * other than 0 ends the walk, and is returned.
 */
typedef int pmcstat_gmon_fn(void *context,
			    const struct pmcstat_gmon_file *file);
int pmcstat_profile_gmon_files(struct pmcstat_profile *profile,
			       pmcstat_gmon_fn *visit, void *context);
int pmcstat_write_gmon_file(const struct pmcstat_gmon_file *file, FILE *out);

/*
 * As root, the library asks no debuginfod server if debuginfod's cache would be
 * in another user's folder. In that case this call points the cache at root's
 * own folder. It changes the environment, so make it before any thread starts.
 */
void pmcstat_debuginfod_init(void);

/*
 * Copies text, with '?' for each control character, character that reorders
 * text, and byte that is not UTF-8. It cuts between characters to fit size,
 * which is at least 1, and returns buffer. buffer may be text itself.
 */
char *pmcstat_safe_text(char *buffer, size_t size, const char *text);

/*
 * The recorder keeps what names will need later: build ids, copies of images
 * that will be out of reach, and JIT symbols. It also makes stacks whole without
 * frame pointers. Pass its filter to pmc_configure_log(), and close it after the
 * log. It serves one log.
 */
struct pmcstat_recorder;

#define PMCSTAT_RECORDER_F_FRAME_POINTERS (1U << 0) /* use no unwind tables */

struct pmcstat_recorder_options {
	size_t size;
	uint32_t flags; /* PMCSTAT_RECORDER_F_* */
	uint32_t reserved; /* zero */
};

/* options may be NULL. */
struct pmcstat_recorder *
pmcstat_recorder_open(const struct pmcstat_recorder_options *options);
const struct pmc_log_filter *
pmcstat_recorder_filter(struct pmcstat_recorder *recorder);
/* Calls tell for what the recorder could not keep. Close the log first. */
void pmcstat_recorder_limits(const struct pmcstat_recorder *recorder,
			     pmcstat_limit_fn *tell, void *context);
void pmcstat_recorder_close(struct pmcstat_recorder *recorder);

/*
 * A reader reads libpmc's rings, and makes stacks whole without frame pointers.
 */
struct pmcstat_reader;

/*
 * These work as pmc_rings_open(), pmc_rings_fd(), pmc_rings_next() and
 * pmc_rings_close() do.
 */
struct pmcstat_reader *
pmcstat_reader_open(const struct pmc_rings_options *options);
int pmcstat_reader_fd(const struct pmcstat_reader *reader);
const struct hwpmc_record *pmcstat_reader_next(struct pmcstat_reader *reader);
/* Calls tell for the images for which no unwind table could be made. */
void pmcstat_reader_limits(const struct pmcstat_reader *reader,
			   pmcstat_limit_fn *tell, void *context);
void pmcstat_reader_close(struct pmcstat_reader *reader);

/*
 * A resampler prepares a log for a format that has no weights. Add every record,
 * and then ask for each record, in the same order, how many copies to write.
 */
struct pmcstat_resampler;

struct pmcstat_resampler *pmcstat_resampler_open(void);
int pmcstat_resampler_add(struct pmcstat_resampler *resampler,
			  const struct hwpmc_record *record);
int pmcstat_resampler_copies(struct pmcstat_resampler *resampler,
			     const struct hwpmc_record *record,
			     uint64_t *copies);
void pmcstat_resampler_close(struct pmcstat_resampler *resampler);

/*
 * A stream passes on every record of a log, unchanged and in the log's order, and
 * each sample with the names that its process and thread had at its time.
 */
struct pmcstat_stream;

/* A name is NULL if the log has none, or if the record is not a sample. */
struct pmcstat_task_names {
	const char *process;
	const char *thread; /* It is the process's if the thread has none. */
};

/*
 * The arguments are valid during the call. A result other than 0 is returned by
 * the call that released the record.
 */
typedef int pmcstat_record_fn(void *context, const struct hwpmc_record *record,
			      const struct pmcstat_task_names *names);

struct pmcstat_stream *pmcstat_stream_open(pmcstat_record_fn *take,
					   void *context);
/* Records are held back until a SYNC record. Flush at the end of the log. */
int pmcstat_stream_add(struct pmcstat_stream *stream,
		       const struct hwpmc_record *record);
int pmcstat_stream_flush(struct pmcstat_stream *stream);
void pmcstat_stream_close(struct pmcstat_stream *stream);

#ifdef __cplusplus
}
#endif

#endif /* LIBPMCSTAT_H */
