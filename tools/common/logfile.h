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
	 * Optional. Called now and then with -1, and with the descriptor when
	 * it has to be waited for. Returns false to stop reading.
	 */
	bool (*attend)(void *context, int fd);
	void *context;
	/* Optional. It is committed once the input has proved to be a log. */
	struct output *output;

	const char *name;
	int fd, fd_flags;
	void *parser;
	enum pmclog_state state;
	bool is_stream, closed, stopped;
	/* From logfile_next(): it shows the kernel, or may show other users. */
	bool is_private;
	uint64_t file_bytes, records;
};

/* On a pipe or socket, SIGINT then ends the input and not the tool. */
void logfile_open(struct logfile *log, const char *path);
void logfile_adopt(struct logfile *log, int fd, const char *name);

/* A log is read with one or the other. NULL or false at its end. */
const struct hwpmc_record *logfile_next(struct logfile *log);
bool logfile_read(struct logfile *log, struct pmclog_ev *event);

/* Waits for input. For use by attend(). */
void logfile_wait(int fd);
/* Ends the tool if the input has proved not to be a log at all. */
void logfile_require_log(struct logfile *log);
/* Ends the tool if an input without a record would cost a file its contents. */
void logfile_spare(struct logfile *log, const struct output *output);
/* Returns the exit status. */
int logfile_close(struct logfile *log);

#endif /* TOOL_LOGFILE_H */
