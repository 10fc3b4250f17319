/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * The files that a tool writes. An output goes through three steps, so that a
 * run that fails early leaves no trace. output_open() checks that it can be
 * written. output_create() gives it a descriptor or a stream. Only
 * output_commit() changes what its name holds; an exit before that leaves the
 * old file, or none.
 *
 * Each function that returns int prints its own error message, and returns an
 * exit status. An exit handler refers to every output that has been opened, so
 * the struct must last until the exit. It may be opened again once it is
 * closed.
 */
#ifndef TOOL_OUTPUT_H
#define TOOL_OUTPUT_H

#include <stdio.h>

#include "tempfile.h"

enum output_kind {
	/* Text, none of which is written before the commit. */
	OUTPUT_TEXT,
	/* A report, which is written in one go and committed by closing it. */
	OUTPUT_REPORT,
	/* A log, which may be written before the commit, or go to host:port. */
	OUTPUT_LOG,
};

/* How the output is written. output_open() chooses. */
enum output_way {
	OUTPUT_STANDARD, /* standard output */
	OUTPUT_STANDARD_ERROR,
	OUTPUT_SOCKET,
	OUTPUT_SPECIAL, /* a pipe or a device */
	OUTPUT_NEW_FILE, /* a new file, which replaces any old one */
	OUTPUT_IN_PLACE, /* a file that cannot be replaced */
};

struct output {
	const char *path; /* NULL until it is opened */
	enum output_kind kind;
	/*
	 * Only the owner may read the file. This may be set until it is
	 * created.
	 */
	bool is_private;

	enum output_way way;
	struct dir_entry entry;
	struct tempfile tempfile;
	int fd; /* -1 until it is created */
	FILE *stream; /* NULL until it is created, and always for a log */
	bool is_committed, has_exit_handler;
};

/* Returns "-" for any name of standard output, such as /dev/stdout; else path. */
const char *output_normalize_stdout(const char *path);

/* A log is private whatever is_private says. */
int output_open(struct output *output, const char *path, enum output_kind kind,
		bool is_private);
/* Whether a commit would destroy an old file that is not empty. */
bool output_replaces_data(const struct output *output);
/* For a FIFO, this blocks until there is a reader. */
int output_create(struct output *output);
/* Does nothing if the output is committed already, or was never opened. */
int output_commit(struct output *output);
/* Flushes, commits and closes a stream. Standard output stays open. */
int output_close(struct output *output);
/* Closes a stream without committing it, and reports no error. */
void output_abandon(struct output *output);

/* Makes a folder for outputs, unless it exists. */
int output_make_folder(const char *path, bool is_private);

/* Ends the tool unless the status is 0. */
void output_must(int status);

#endif /* TOOL_OUTPUT_H */
