/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Saves the bytes of a live log for -O, on their way to the thread that reads
 * it.
 */
#ifndef PMCSTAT_LOG_COPY_H
#define PMCSTAT_LOG_COPY_H

#include <pthread.h>

struct log_copy {
	int input; /* The pipe from libpmc. */
	int file; /* The destination of -O. */
	int reader; /* The pipe to the reading thread. */
	int error; /* The errno of the first failed write to file. */
	pthread_t thread;
};

/* Starts a thread that copies input to file and to reader until input ends. */
void log_copy_start(struct log_copy *copy);
/*
 * Waits for that thread. Closes file, and returns 0 or the errno of its
 * failure.
 */
int log_copy_finish(struct log_copy *copy);

#endif /* PMCSTAT_LOG_COPY_H */
