/* SPDX-License-Identifier: BSD-2-Clause */
/* Reads a log from a file, pipe or socket, and says what is wrong with it. */
#ifndef TOOL_LOGFILE_H
#define TOOL_LOGFILE_H

#include <pmc_linux.h>

#include "output.h"
#include "tool.h"

#define for_each_record(record, log) \
	for (const struct hwpmc_record *record; (record = logfile_next(log));)

struct logfile {
	/*
	 * Optional. When the reader needs more input, it calls this with the
	 * descriptor to wait for; it also calls it with -1 every few thousand
	 * records. Returning false stops the reading.
	 */
	bool (*wait_fn)(void *context, int fd);
	void *context;
	/* Optional. This output is committed when the first record is read. */
	struct output *output;

	const char *name;
	int fd, fd_flags;
	void *parser;
	enum pmclog_state state;
	bool is_stream, closed, stopped;
	/*
	 * The log shows the kernel, or may show other users. logfile_next()
	 * updates this as it reads.
	 */
	bool is_private;
	uint64_t file_bytes, records;
};

/* If path is a pipe or a socket, SIGINT then ends the input and not the tool. */
void logfile_open(struct logfile *log, const char *path);
/* Reads from fd, which logfile_close() closes. Messages call the log name. */
void logfile_open_fd(struct logfile *log, int fd, const char *name);

/*
 * Use only one of these on a log: logfile_next() gives the native records, and
 * logfile_read() FreeBSD's events. At the end they return NULL and false.
 */
const struct hwpmc_record *logfile_next(struct logfile *log);
bool logfile_read(struct logfile *log, struct pmclog_ev *event);

/* Waits up to a second for input, unless fd is -1. wait_fn may call it. */
void logfile_wait(int fd);
/* Ends the tool if the input has proved not to be a log at all. */
void logfile_require_log(struct logfile *log);
/* Ends the tool if the log had no record and output would replace old data. */
void logfile_keep_old_output(struct logfile *log, const struct output *output);
/* Reports any damage, closes the log and returns the exit status. */
int logfile_close(struct logfile *log);

#endif /* TOOL_LOGFILE_H */
