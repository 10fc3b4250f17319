/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * What libpmc adds to FreeBSD's interface. Functions that return int give 0, or
 * -1 with errno. A struct that starts with its size grows only at the end.
 */
#ifndef PMC_LINUX_H
#define PMC_LINUX_H

#include <pmc.h>
#include <pmclog.h>
#include <pmclog_format.h>

#ifdef __cplusplus
extern "C" {
#endif

/*
 * A flag of pmc_allocate: its count, and a later pmc_set, give samples a
 * second.
 */
#define PMC_F_FREQUENCY 0x01000000U
/*
 * For pmc_allocate: kernel samples carry the user stack, as with
 * PMC_F_USERCALLCHAIN, but pmclog_read and FreeBSD's format leave it out.
 */
#define PMC_F_USERSTACK 0x02000000U

/*
 * Returns why this thread's latest call failed: one line, with cause and
 * remedy.
 */
const char *pmc_last_error(void);

/* Get the module's description of itself, and of a PMC. Set size first. */
int pmc_get_info(struct hwpmc_info *info);
int pmc_get_status(pmc_id_t id, struct hwpmc_status *status);

/*
 * Gets the request that made a PMC, as the module answered it. Set size first.
 */
int pmc_get_allocation(pmc_id_t id, struct hwpmc_allocate *allocation);

/* Returns "direct", "shared" or "none". */
const char *pmc_name_of_backend(enum hwpmc_backend backend);
/* Returns a phrase that says why the module chose its backend. */
const char *pmc_describe_backend_reason(enum hwpmc_backend_reason reason);

/* Returns what one HWPMC_STATUS_* bit means for the numbers, and what to do. */
const char *pmc_describe_status(uint32_t bit);

/* One of the PMCs that a single request starts, stops or reads. */
struct pmc_member {
	pmc_id_t id;
	int error; /* out: the errno, if the call failed because of this PMC */
	pmc_value_t value; /* out, from a read */
};

/*
 * These act as pmc_start, pmc_stop and pmc_read do, but on several PMCs at one
 * moment. Unless time_ns is NULL, it receives that moment by CLOCK_MONOTONIC.
 * They start or stop all of the PMCs or none. Unless limit_ns is 0, the module
 * stops the PMCs that long after their start.
 */
int pmc_group_start(struct pmc_member *members, size_t count, uint64_t limit_ns,
		    uint64_t *time_ns);
int pmc_group_stop(struct pmc_member *members, size_t count, uint64_t *time_ns);
int pmc_group_read(struct pmc_member *members, size_t count, uint64_t *time_ns);

/*
 * Acts as pmc_attach, for a child that is waiting to exec. That wait is not
 * sampled.
 */
int pmc_attach_command(pmc_id_t id, pid_t pid);

/*
 * These attach a thread or a cgroup, whose path is a directory in a cgroup2
 * mount.
 */
int pmc_attach_thread(pmc_id_t id, pid_t tid);
int pmc_detach_thread(pmc_id_t id, pid_t tid);
int pmc_attach_cgroup(pmc_id_t id, const char *path);
int pmc_detach_cgroup(pmc_id_t id, const char *path);

/* A ring reader gives the caller the module's records, in place of a log. */
struct pmc_rings;

/*
 * With this flag the module walks user stacks by the tables that the reader
 * gives it. Until it has an image's table, it sends a capture of the registers
 * and the stack for the reader to walk. libpmcstat's reader and recorder do all
 * of that.
 */
#define PMC_RINGS_F_UNWIND (1U << 0)

struct pmc_rings_options {
	size_t size;
	/* 0 selects the default for each. */
	uint32_t ring_bytes; /* per CPU */
	uint32_t wakeup_bytes;
	uint32_t depth;
	uint32_t flags; /* PMC_RINGS_F_* */
};

struct pmc_rings *pmc_rings_open(const struct pmc_rings_options *options);
void pmc_rings_close(struct pmc_rings *rings);
/*
 * Returns a descriptor for poll, readable when a ring has reached wakeup_bytes.
 */
int pmc_rings_fd(const struct pmc_rings *rings);
/* Returns the most frames that a sample can have. */
uint32_t pmc_rings_depth(const struct pmc_rings *rings);
/* Returns the oldest unread record, valid until the next call, or NULL. */
const struct hwpmc_record *pmc_rings_next(struct pmc_rings *rings);

/*
 * With PMC_RINGS_F_UNWIND the module holds each file open from its first MAP
 * record, whose image field names it in these calls. Each of them releases the
 * file. Opening returns a read-only descriptor. After forgetting, the module
 * holds the file again at its next mapping.
 */
int pmc_rings_open_image(const struct pmc_rings *rings, uint32_t image);
int pmc_rings_drop_image(const struct pmc_rings *rings, uint32_t image);
int pmc_rings_forget_image(const struct pmc_rings *rings, uint32_t image);

/* Gives the module a file's unwind table, or drops it. Set size first. */
int pmc_rings_unwind_table(const struct pmc_rings *rings,
			   struct hwpmc_unwind_table *table);
/* Has the module reread a thread's mappings, after HWPMC_SAMPLE_UNMAPPED. */
int pmc_rings_unwind_process(const struct pmc_rings *rings, pid_t tid);

/*
 * A filter sees the module's records, oldest first, on their way to the log.
 * The calls come one at a time, on any thread.
 */
struct pmc_log;

struct pmc_log_filter {
	size_t size;
	void *context;
	/* Passes on what it wants logged with pmc_log_write. */
	void (*record)(void *context, struct pmc_log *log,
		       const struct hwpmc_record *record);
	/* Runs last, before the close record is written. */
	void (*finish)(void *context, struct pmc_log *log);
	/*
	 * Runs after each round of records. Returns nonzero to run again soon.
	 */
	int (*work)(void *context, struct pmc_log *log);
	uint32_t rings_flags; /* PMC_RINGS_F_* */
	uint32_t reserved; /* zero */
};

struct pmc_log_options {
	size_t size;
	uint32_t ring_bytes;
	uint32_t depth;
	const struct pmc_log_filter *filter;
};

/* Acts as pmc_configure_logfile, with options. */
int pmc_configure_log(int fd, const struct pmc_log_options *options);

/*
 * Waits until all that was flushed is written, or a write has failed. No other
 * call waits for the reader of a pipe or socket, since that may be the caller.
 */
int pmc_wait_logfile(void);

/*
 * These are for filters. An image can be opened only at its first MAP record.
 */
int pmc_log_write(struct pmc_log *log, const struct hwpmc_record *record);
int pmc_log_open_image(struct pmc_log *log, const struct hwpmc_record_map *map);
const struct pmc_rings *pmc_log_rings(const struct pmc_log *log);

/*
 * Returns the next record of a log in either format, as a struct of <hwpmc.h>
 * or <pmclog_format.h>, with its time in nanoseconds. Unlike pmclog_read, it
 * leaves nothing out. The record is aligned, its offsets, strings and sections
 * are checked, and it is valid until the next call. If the result is NULL,
 * *state says why.
 *
 * Read a parser with this call or with pmclog_read, not both. CLOSE is returned
 * like any other record, and in FreeBSD's logs samples can follow it.
 */
const struct hwpmc_record *pmclog_next(void *parser, enum pmclog_state *state);

/*
 * After PMCLOG_ERROR, returns one line that says what is wrong with the input.
 */
const char *pmclog_error(void *parser);
/*
 * After PMCLOG_EOF, returns how many bytes of an unfinished record were left.
 */
size_t pmclog_unread_bytes(void *parser);

/* A writer makes a new log from records such as pmclog_next gives. */
struct pmclog_writer;

enum pmclog_format {
	PMCLOG_FORMAT_LINUX = 0,
	PMCLOG_FORMAT_FREEBSD = 1, /* strict version 10 */
};

/* The writer adds no CLOSE record of its own. */
struct pmclog_writer *pmclog_writer_open(int fd, enum pmclog_format format);
int pmclog_writer_add(struct pmclog_writer *writer,
		      const struct hwpmc_record *record);
/* Flushes and frees the writer. Its descriptor stays open. */
int pmclog_writer_close(struct pmclog_writer *writer);

#ifdef __cplusplus
}
#endif

#endif /* PMC_LINUX_H */
