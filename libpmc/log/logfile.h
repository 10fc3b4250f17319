/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * A log that is being recorded. Its thread (drain.c) alone reads the rings, runs
 * the filter and writes. The calls (recorder.c) number their requests to it, and
 * wait for the number to come back.
 */
#ifndef PMCLOG_LOGFILE_H
#define PMCLOG_LOGFILE_H

#include "log/output.h"
#include "log/kernel_symbols.h"
#include "owner.h"

struct pmc_log {
	/* Constant while the thread runs, which closes the descriptors last. */
	int fd;
	int wake_fd; /* an eventfd */
	int device;
	enum pmclog_output_mode mode;
	struct pmc_rings *rings; /* until the close is answered */
	struct pmc_log_filter filter;
	pthread_t thread;

	/* Changed with the owner's lock, but the thread reads them without. */
	_Atomic uint64_t requested;
	_Atomic uint64_t close_request; /* the last request, or zero */

	/* Guarded by the owner's lock. */
	LIST_ENTRY(pmc_log) link;
	uint64_t answered; /* drained, and written as far as fd takes it */
	uint64_t written; /* drained, and written in full */
	int error; /* the first; it ends all writing */
	bool is_error_reported;
	bool has_ended; /* the thread needs the lock no more */
	bool is_joined;
	unsigned int nr_waiters;

	_Atomic uint64_t bytes_written;

	/* The thread's own. */
	struct pmc_drain *drain;
};

/* Makes the thread's state, with the log's first record. */
int pmc_drain_init(struct pmc_log *log);
void pmc_drain_exit(struct pmc_log *log);
/* The thread, whose argument is the log. It calls pmc_drain_exit. */
void *pmc_drain_run(void *argument);
/* Whether the caller is the thread of some log. */
bool pmc_drain_is_self(void);

void pmc_logs_after_fork(void);

#endif /* PMCLOG_LOGFILE_H */
