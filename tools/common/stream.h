/* SPDX-License-Identifier: BSD-2-Clause */
/* Standard streams, sockets and inputs. "-" is the standard input or output. */
#ifndef TOOL_STREAM_H
#define TOOL_STREAM_H

#include <stdbool.h>
#include <stdio.h>

/* Makes a closed pipe or a file size limit fail the write, not kill the tool. */
void stream_catch_write_signals(void);

bool stream_is_standard(const char *path);
/* Whether a log's path is host:port. */
bool stream_is_address(const char *path);

/* These die if they cannot. */
FILE *stream_buffered_stderr(void);
int stream_connect(const char *address);
int stream_open_log(const char *path);
/* A file without a name, in the folder that it gives back. */
int stream_create_scratch(const char **folder);

/*
 * These say what went wrong, and return the exit status for it, or 0. The
 * standard streams are only flushed.
 */
int stream_close(FILE *out, const char *path);
int stream_write_failed(const char *path, int error);

#endif /* TOOL_STREAM_H */
