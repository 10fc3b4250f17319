/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * A log that is being recorded. Only its thread, in drain.c, reads the rings,
 * runs the filter and writes. A call in logfile.c that wants a flush takes the
 * next request number, wakes the thread, and waits until the thread has
 * answered that number.
 */
#ifndef PMCLOG_LOGFILE_H
#define PMCLOG_LOGFILE_H

#include "log/output.h"
#include "log/kernel_symbols.h"
#include "owner.h"

struct pmc_log {
	/*
	 * These are constant until the thread ends and closes its descriptors.
	 */
	int fd;
	int wake_fd; /* an eventfd */
	int device;
	enum pmclog_output_mode mode;
	struct pmc_rings *rings; /* until the close is answered */
	struct pmc_log_filter filter;
	pthread_t thread;

	/* These change under the owner's lock. The thread only loads them. */
	_Atomic uint64_t requested;
	_Atomic uint64_t close_request; /* the last request, or zero */

	/* The owner's lock guards these. */
	LIST_ENTRY(pmc_log) link;
	uint64_t answered; /* the latest request that the thread has handled */
	uint64_t written; /* the latest request that is written in full */
	int error; /* the first errno; it ends all writing */
	bool is_error_reported;
	bool has_ended; /* the thread needs the lock no more */
	bool is_joined;
	unsigned int nr_waiters;

	_Atomic uint64_t bytes_written;

	/* Only the thread uses this, once it has started. */
	struct pmc_drain *drain;
};

/* Makes the thread's state, with the log's first record. */
int pmc_drain_init(struct pmc_log *log);
/* Closes the log's descriptors, and frees the thread's state. */
void pmc_drain_exit(struct pmc_log *log);
/* Runs the thread, whose argument is the log. It ends with pmc_drain_exit. */
void *pmc_drain_run(void *argument);
/* Returns whether the caller is the thread of some log. */
bool pmc_drain_is_self(void);

void pmc_logs_after_fork(void);

#endif /* PMCLOG_LOGFILE_H */
