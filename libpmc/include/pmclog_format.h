/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * The records that userspace adds to a log. The module's records, from
 * <hwpmc.h>, are stored beside them unchanged and follow the same rules.
 */
#ifndef PMCLOG_FORMAT_H
#define PMCLOG_FORMAT_H

#include <stddef.h>
#include <stdint.h>

#include <hwpmc.h>

/* The version word of a Linux log. No FreeBSD release has this major. */
#define PMCLOG_VERSION_LINUX 0x4c010000U

enum pmclog_record_type {
	PMCLOG_RECORD_CLOSE = 1, /* struct hwpmc_record alone */
	PMCLOG_RECORD_INITIALIZE = 3,
	PMCLOG_RECORD_ALLOCATE = 128,
	PMCLOG_RECORD_ATTACH = 129,
	PMCLOG_RECORD_DETACH = 130, /* struct pmclog_record_attach */
	PMCLOG_RECORD_USERDATA = 131,
	PMCLOG_RECORD_SYMBOL = 132,
	PMCLOG_RECORD_STATUS = 133,
	PMCLOG_RECORD_SYNC = 134, /* struct hwpmc_record alone */
	PMCLOG_RECORD_UNMAP = 135,
	PMCLOG_RECORD_START = 136, /* struct pmclog_record_run */
	PMCLOG_RECORD_STOP = 137, /* struct pmclog_record_run */
	/* 160-175 are compact forms of samples, which a reader may not skip. */
};

/*
 * A SYNC record promises that no record after it in the log has an earlier
 * time, SYMBOL records aside. Between two of them, records are in any order.
 */

/* The first record, laid out as FreeBSD's. */
struct pmclog_record_initialize {
	struct hwpmc_record record;
	uint32_t version;
	uint32_t cputype; /* enum pmc_cputype */
	uint64_t clock_hz; /* of record times: 10^9 */
	int64_t seconds; /* the wall clock at record.time_ns */
	int64_t nanoseconds;
	char cpuid[64];
};

/* A new PMC. This record precedes every other one with its handle. */
struct pmclog_record_allocate {
	struct hwpmc_record record;
	uint32_t handle;
	uint32_t pmcid; /* pmc_id_t; may recur, unlike the handle */
	uint32_t event; /* enum pmc_event */
	uint32_t flags; /* PMC_F_* */
	uint64_t value; /* period, frequency or starting count */
	uint32_t module_flags; /* HWPMC_F_*, as they apply */
	uint16_t backend; /* enum hwpmc_backend */
	uint16_t spec_offset; /* the event as typed, with its qualifiers */
};

/* The target is a process of the user who records, and that is not root. */
#define PMCLOG_ATTACH_OWN (1U << 0)

struct pmclog_record_attach {
	struct hwpmc_record record;
	uint32_t handle;
	int32_t id;
	uint32_t kind; /* enum hwpmc_target_kind */
	uint16_t path_offset; /* the program, or the cgroup */
	uint16_t flags; /* PMCLOG_ATTACH_* */
};

struct pmclog_record_userdata {
	struct hwpmc_record record;
	uint32_t value;
	uint32_t reserved;
};

#define PMCLOG_PID_KERNEL (-1)

/*
 * Names a function of the kernel or of a JIT, which no file could name later.
 * It holds from its time until another covers the same addresses. A kernel
 * symbol precedes the first sample that needs it; a JIT's may come at any
 * point.
 */
struct pmclog_record_symbol {
	struct hwpmc_record record;
	int32_t pid; /* or PMCLOG_PID_KERNEL */
	uint16_t name_offset;
	uint16_t module_offset; /* the kernel module; may be empty */
	uint64_t start;
	uint64_t length;
};

/* A sampling PMC's owner is about to start it, or has stopped it. */
struct pmclog_record_run {
	struct hwpmc_record record;
	uint32_t handle;
	uint32_t reserved;
};

/* A PMC's totals, at its release or the end of the log. */
struct pmclog_record_status {
	struct hwpmc_record record;
	uint32_t handle;
	uint32_t status; /* HWPMC_STATUS_* */
	uint64_t count;
	uint64_t overflows;
	uint64_t lost;
	uint64_t skipped;
	uint64_t throttled_ns;
	uint64_t untracked;
};

/* A range was unmapped. Only logs converted from FreeBSD's have this record. */
struct pmclog_record_unmap {
	struct hwpmc_record record;
	int32_t pid;
	uint32_t reserved;
	uint64_t start;
	uint64_t end;
};

/*
 * Flags of MAP records converted from FreeBSD's logs, which give no length or
 * file offset. Their pid may be PMCLOG_PID_KERNEL.
 */
#define PMCLOG_MAP_TEXT_START (1U << 16) /* start is that of the first text */
#define PMCLOG_MAP_LOAD_BIAS  (1U << 17) /* start is the load bias */
#define PMCLOG_MAP_INTERP     (1U << 18) /* the file is path's PT_INTERP */
#define PMCLOG_MAP_ENTRY      (1U << 19) /* start is the entry point */

/*
 * These bits are in the module_flags of ALLOCATE records converted from
 * FreeBSD's logs.
 */
#define PMCLOG_ALLOCATE_IMPLIED (1U << 29) /* the log had no PMCALLOCATE */
#define PMCLOG_ALLOCATE_DYNAMIC (1U << 30) /* it was a PMCALLOCATEDYN */
#define PMCLOG_ALLOCATE_CODED	(1U << 31) /* event is as version 10 has it */

/*
 * A FORK, EXEC, NAME or EXIT record with this flag was converted from one of
 * FreeBSD's, and ends with struct pmclog_task_origin. A process's name has
 * tid == pid. A thread's EXIT has pid 0, since FreeBSD does not give it.
 */
#define PMCLOG_TASK_FREEBSD (1U << 16)
#define PMCLOG_TASK_ENTRY   (1U << 17) /* EXEC: base is the entry point */

struct pmclog_task_origin {
	uint32_t type; /* enum pmclog_type */
	uint32_t word; /* PROCEXEC: the pmcid; else the process flags */
	uint64_t base;
	uint64_t dyn;
	char name[24];
};

static inline const uint64_t *
pmclog_frames_of(const struct hwpmc_record_sample *sample)
{
	return (const uint64_t *)((const char *)sample + sample->frames_offset);
}

/* Returns the kind of pmclog_frames_of(sample)[index]. */
static inline enum hwpmc_frame_kind
pmclog_frame_kind(const struct hwpmc_record_sample *sample, size_t index)
{
	return index < sample->nr_kernel ? HWPMC_FRAME_KERNEL :
					   HWPMC_FRAME_USER;
}

/* Returns the end of a sample's frames, which is where its sections start. */
static inline const void *
pmclog_sections_of(const struct hwpmc_record_sample *sample)
{
	return pmclog_frames_of(sample) + sample->nr_kernel + sample->nr_user;
}

/*
 * Returns the length of all of a sample's sections, or zero if it has none. Even
 * in a damaged sample these bytes lie within the record's length, and number at
 * most HWPMC_SECTIONS_BYTES_MAX.
 */
static inline size_t
pmclog_sections_bytes(const struct hwpmc_record_sample *sample)
{
	size_t start, length;

	if (!(sample->flags & HWPMC_SAMPLE_SECTIONS))
		return 0;
	start = sample->frames_offset +
		sizeof(uint64_t) * (sample->nr_kernel + sample->nr_user);
	length = HWPMC_RECORD_LENGTH(sample->record.header);
	if (start > length || length - start > HWPMC_SECTIONS_BYTES_MAX)
		return 0;
	return length - start;
}

/*
 * Returns the section after previous, or the first if previous is NULL. Returns
 * NULL after the last section, and in place of one that overruns the record.
 */
static inline const struct hwpmc_section *
pmclog_next_section(const struct hwpmc_record_sample *sample,
		    const struct hwpmc_section *previous)
{
	const char *first = (const char *)pmclog_sections_of(sample);
	size_t offset = 0, bytes = pmclog_sections_bytes(sample);
	const struct hwpmc_section *next;

	if (previous)
		offset = (size_t)((const char *)previous - first) +
			 (size_t)HWPMC_SECTION_BYTES(previous->data_bytes);
	if (offset + sizeof(*next) > bytes)
		return NULL;
	next = (const struct hwpmc_section *)(first + offset);
	if (HWPMC_SECTION_BYTES(next->data_bytes) > bytes - offset)
		return NULL;
	return next;
}

static inline const void *pmclog_data_of(const struct hwpmc_section *section)
{
	return section + 1;
}

/* Returns the text at an offset in a record. An offset of zero gives "". */
static inline const char *pmclog_text_of(const void *record, uint16_t offset)
{
	return offset ? (const char *)record + offset : "";
}

#endif /* PMCLOG_FORMAT_H */
