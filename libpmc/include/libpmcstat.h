/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Turns the records of a log into a profile, and writes it in several formats.
 *
 * Functions that return int give 0, or -1 with errno. Nothing here prints or
 * exits. A profile is for one thread at a time. Structs that the library hands
 * out may grow at the end, and so may those that start with their size.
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

/* One PMC. It lasts as long as the profile. */
struct pmcstat_event {
	const char *name; /* spec, up to the first comma or blank */
	const char *spec; /* as typed */
	uint32_t index; /* in order of allocation, from 0 */
	/*
	 * The index of the first PMC that has this spec and, like this one,
	 * samples or counts. -S makes one PMC for each CPU.
	 */
	uint32_t group;
	uint32_t pmcid;
	uint32_t flags; /* PMCSTAT_EVENT_* */
	uint64_t rate; /* period, or frequency */
	uint64_t samples; /* since the last reset, like weight */
	uint64_t weight; /* the events, or nanoseconds, that they stand for */
	/* In the whole log so far: */
	uint64_t skipped; /* periods, whose events are in later weights */
	uint64_t
		stopped_ns; /* by the kernel, at most; those events are missing */
};

#define PMCSTAT_EVENT_SAMPLING (1U << 0)
#define PMCSTAT_EVENT_FREQUENCY \
	(1U << 1) /* weights vary: take shares by them */
#define PMCSTAT_EVENT_OFF_CPU (1U << 2) /* the same, and they are in ns */
/* Two samples of the group have had different weights. It is never cleared. */
#define PMCSTAT_EVENT_UNEVEN (1U << 3)

/* Whether the event's shares must be taken by weight. */
static inline bool pmcstat_event_is_weighted(const struct pmcstat_event *event)
{
	return event->flags & (PMCSTAT_EVENT_FREQUENCY | PMCSTAT_EVENT_OFF_CPU |
			       PMCSTAT_EVENT_UNEVEN);
}

/* A process, from fork or exec to exec or exit. It lasts until a reset. */
struct pmcstat_process {
	const char *name;
	int32_t pid;
	uint32_t index; /* among those with samples, from 0 */
	uint64_t samples; /* of all events */
};

/* Images, functions and their strings last as long as the profile. */
struct pmcstat_image {
	const char
		*path; /* as logged, or "[kernel]", "[jit]", "[unknown]"... */
	const char *name; /* its last component */
	const char *file; /* where it was found and can be read, or NULL */
	uint32_t flags; /* PMCSTAT_IMAGE_* */
};

#define PMCSTAT_IMAGE_KERNEL (1U << 0) /* the kernel, or one of its modules */
#define PMCSTAT_IMAGE_UNMAPPED \
	(1U << 1) /* stands for addresses in no mapping */

/* One object for each function of an image, so pointers can be compared. */
struct pmcstat_function {
	const char *name; /* demangled; its address as text unless NAMED */
	const char *symbol; /* as the linker knows it */
	const struct pmcstat_image *image;
	uint64_t start; /* link-time addresses; both 0 if INLINED */
	uint64_t end;
	uint32_t index; /* in the profile, from 0 */
	uint32_t flags; /* PMCSTAT_FUNCTION_* */
};

#define PMCSTAT_FUNCTION_NAMED	 (1U << 0)
#define PMCSTAT_FUNCTION_INLINED (1U << 1) /* into the next frame's */

struct pmcstat_frame {
	const struct pmcstat_function *function; /* never NULL */
	uint64_t address; /* at link time; at run time if there is no file */
	const char *file; /* NULL if unknown or not asked for */
	uint32_t line;
};

/* A distinct stack, or one sample. It is valid during the callback. */
struct pmcstat_stack {
	const struct pmcstat_event *event;
	const struct pmcstat_process *process;
	const char *thread_name;
	uint64_t samples;
	uint64_t weight;
	uint32_t flags; /* HWPMC_SAMPLE_* */
	uint32_t nr_frames; /* at least 1 */
	const struct pmcstat_frame *const *frames; /* the leaf first */
	/* For one sample only, else zero: */
	const uint64_t *pcs; /* each frame's run-time address */
	uint64_t time_ns;
	int32_t tid;
	uint32_t cpu;
	/* The sum of the squares of the weights: the variance of weight. */
	double weight_squares;
};

/* A result other than 0 ends the walk, and the walking call returns it. */
typedef int pmcstat_stack_fn(void *context, const struct pmcstat_stack *stack);

#define PMCSTAT_F_LINES	    (1U << 0) /* frames have file and line */
#define PMCSTAT_F_INLINE    (1U << 1) /* inlined functions are frames */
#define PMCSTAT_F_ADDRESSES (1U << 2) /* -A: leaves are kept apart by address */
#define PMCSTAT_F_OFFSETS   (1U << 3) /* -I: so too, as symbol+0xoffset */
#define PMCSTAT_F_WIDE_GMON (1U << 4) /* -e: 64-bit buckets */
#define PMCSTAT_F_WEIGHTS   (1U << 5) /* writers count weights, not samples */
#define PMCSTAT_F_TID	    (1U << 6) /* keep only the samples of tid */
/* A kernel sample's user frames are left out unless the PMC asked with -U. */
#define PMCSTAT_F_AS_ASKED (1U << 7)
/* Keep only depth frames of each sample, which is all that a call graph uses. */
#define PMCSTAT_F_SHALLOW (1U << 8)

/* Zero is the default for every field. The profile copies what it needs. */
struct pmcstat_options {
	size_t size;
	uint32_t flags; /* PMCSTAT_F_* */
	uint32_t depth; /* -z: frames in callgraph and gmon output; 16 */
	const char *root; /* -r: prefix for the paths of images */
	const uint32_t *cpus; /* -c: keep only the samples of these CPUs */
	uint32_t nr_cpus;
	int32_t tid; /* -i */
	/* Gets each sample that is kept, in the log's order, under flags. */
	pmcstat_stack_fn *sample;
	/* Told before each image's symbols or lines are read, which takes time. */
	void (*progress)(void *context, const char *path);
	void *context;
	uint64_t from_ns; /* keep only samples in [from, to) after the log's */
	uint64_t to_ns; /* first record; 0: to the end */
};

struct pmcstat_profile;

struct pmcstat_profile *
pmcstat_profile_open(const struct pmcstat_options *options);
void pmcstat_profile_close(struct pmcstat_profile *profile);

/* Why the latest call on this profile failed: one line, safe to print. */
const char *pmcstat_profile_error(const struct pmcstat_profile *profile);

/*
 * Give it every record from pmclog_next(). Samples are counted at the next SYNC
 * record or flush, when their mappings are known. Flush at the end of the log.
 */
int pmcstat_profile_add(struct pmcstat_profile *profile,
			const struct hwpmc_record *record);
int pmcstat_profile_flush(struct pmcstat_profile *profile);

/* Forgets the stacks counted so far. Statistics and limits carry on. */
void pmcstat_profile_reset(struct pmcstat_profile *profile);

/* NULL past the last. */
const struct pmcstat_event *
pmcstat_profile_event(const struct pmcstat_profile *profile, size_t index);
const struct pmcstat_process *
pmcstat_profile_process(const struct pmcstat_profile *profile, size_t index);

/*
 * Visits the stacks, at full depth, in order of first appearance. They differ
 * by event, process, thread name, flags or addresses, so several may name the
 * same functions. flags: PMCSTAT_F_LINES, _INLINE and _AS_ASKED.
 */
int pmcstat_profile_stacks(struct pmcstat_profile *profile, uint32_t flags,
			   pmcstat_stack_fn *visit, void *context);

/* The rows of pmcstat's "CONVERSION STATISTICS", in their order. */
struct pmcstat_statistics {
	size_t size; /* the caller's; lowered to what was filled in */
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
	PMCSTAT_LIMIT_LOST_RECORDS =
		1, /* mappings, forks: names may be absent */
	PMCSTAT_LIMIT_THROTTLED = 2,
	PMCSTAT_LIMIT_COUNTER = 3, /* a HWPMC_STATUS_* bit */
	PMCSTAT_LIMIT_STACK_TRUNCATED = 4,
	PMCSTAT_LIMIT_STACK_BROKEN = 5,
	PMCSTAT_LIMIT_UNMAPPED = 6,
	PMCSTAT_LIMIT_IMAGE_MISSING = 7,
	PMCSTAT_LIMIT_IMAGE_REPLACED = 8,
	PMCSTAT_LIMIT_NO_SYMBOLS = 9,
	PMCSTAT_LIMIT_GMON = 10, /* left out of gmon files, once written */
	PMCSTAT_LIMIT_OVERLAP = 11, /* another PMC sampled the same events */
};

/* The strings are safe to print: one line each, with no full stop. */
struct pmcstat_limit {
	enum pmcstat_limit_kind kind;
	uint64_t count; /* of the samples or records affected, if known */
	const char *problem;
	const char *remedy;
};

typedef void pmcstat_limit_fn(void *context, const struct pmcstat_limit *limit);

/* Tells what limits the report. Images come last, the most sampled first. */
int pmcstat_profile_limits(struct pmcstat_profile *profile,
			   pmcstat_limit_fn *tell, void *context);

/* Each flushes the stream, leaves it open, and fails if a write did. */
int pmcstat_write_callgraph(struct pmcstat_profile *profile, FILE *out);
int pmcstat_write_callgrind(struct pmcstat_profile *profile, FILE *out);
int pmcstat_write_folded(struct pmcstat_profile *profile, FILE *out);
int pmcstat_write_pprof(struct pmcstat_profile *profile, FILE *out);
int pmcstat_write_flamegraph(struct pmcstat_profile *profile, FILE *out);
int pmcstat_write_gmon_map(struct pmcstat_profile *profile, FILE *out);
/* DIRECTORY/EVENT/IMAGE.gmon. EEXIST: over 999 images have one name. */
int pmcstat_write_gmon(struct pmcstat_profile *profile, const char *directory);

/* One of those files. It is valid during the callback. */
struct pmcstat_gmon_file {
	const char *folder; /* each is one harmless component of a path */
	const char *name;
};

/*
 * For a caller that creates the files itself, and has each written to an empty
 * regular file. A result other than 0 ends the walk, and is returned.
 */
typedef int pmcstat_gmon_fn(void *context,
			    const struct pmcstat_gmon_file *file);
int pmcstat_profile_gmon_files(struct pmcstat_profile *profile,
			       pmcstat_gmon_fn *visit, void *context);
int pmcstat_write_gmon_file(const struct pmcstat_gmon_file *file, FILE *out);

/*
 * Root asks no debuginfod server while the client's cache would be in another
 * user's folder. This call then changes the environment to name root's own, so
 * make it before any thread starts.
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
/* Once the log is closed: what it could not keep. */
void pmcstat_recorder_limits(const struct pmcstat_recorder *recorder,
			     pmcstat_limit_fn *tell, void *context);
void pmcstat_recorder_close(struct pmcstat_recorder *recorder);

/* libpmc's ring reader, with stacks that are whole without frame pointers. */
struct pmcstat_reader;

/* As pmc_rings_open(), pmc_rings_fd(), pmc_rings_next(), pmc_rings_close(). */
struct pmcstat_reader *
pmcstat_reader_open(const struct pmc_rings_options *options);
int pmcstat_reader_fd(const struct pmcstat_reader *reader);
const struct hwpmc_record *pmcstat_reader_next(struct pmcstat_reader *reader);
/* Tells of the images that it could make no table for. */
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

#ifdef __cplusplus
}
#endif

#endif /* LIBPMCSTAT_H */
