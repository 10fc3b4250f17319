/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * The files that a tool writes. An output goes through three steps, so that a
 * run that fails early leaves no trace. Opening proves that it can be written.
 * Creating gives a descriptor or a stream. Only committing changes what its name
 * holds; an exit before that leaves the old file, or none.
 *
 * Each call that returns int gives an exit status, having said what went wrong.
 * An output that has been opened must last until the exit, and may be used again
 * once it is closed.
 */
#ifndef TOOL_OUTPUT_H
#define TOOL_OUTPUT_H

#include <stdio.h>

#include "draft.h"

enum output_kind {
	/* Nothing is written to these before they are committed. */
	OUTPUT_TEXT,
	/* It is written in one go, and committed by closing it. */
	OUTPUT_REPORT,
	/* It may be written before it is committed. Its path may be host:port. */
	OUTPUT_LOG,
};

enum output_way {
	OUTPUT_STANDARD, /* standard output */
	OUTPUT_STANDARD_ERROR,
	OUTPUT_SOCKET,
	OUTPUT_SPECIAL, /* a pipe or a device */
	OUTPUT_NEW_FILE, /* which replaces any old one */
	OUTPUT_IN_PLACE, /* a file that cannot be replaced */
};

struct output {
	const char *path; /* NULL until it is opened */
	enum output_kind kind;
	/* Only its owner may read it. It can be set until the file is created. */
	bool is_private;

	enum output_way way;
	struct place place;
	struct draft draft;
	int fd; /* once created; else -1 */
	FILE *stream; /* once created, but for a log */
	bool is_committed, is_known_at_exit;
};

/* "-" for any name of standard output, such as /dev/stdout; else the path. */
const char *output_plain_path(const char *path);

/* A log is always private. */
int output_open(struct output *output, const char *path, enum output_kind kind,
		bool is_private);
/* Whether committing it would end an old file that is not empty. */
bool output_replaces_data(const struct output *output);
/* It waits for the reader of a FIFO. */
int output_create(struct output *output);
/* It does nothing to one that is committed, or was never opened. */
int output_commit(struct output *output);
/* Flushes, commits and closes a stream. Standard output stays open. */
int output_close(struct output *output);
/* Closes a stream without a commit, and without a word. */
void output_abandon(struct output *output);

/* Makes a folder for outputs, unless it exists. */
int output_make_folder(const char *path, bool is_private);

/* Ends the tool unless the status is 0. */
void output_must(int status);

#endif /* TOOL_OUTPUT_H */
