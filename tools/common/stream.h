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

/* The functions that open something end the tool if they fail. */
FILE *stream_buffered_stderr(void);
int stream_connect(const char *address);
int stream_open_log(const char *path);
/* Creates an unnamed temporary file, and sets *folder to where it lies. */
int stream_create_scratch(const char **folder);

/*
 * Both print any failure to write, and return the exit status for it, or 0.
 * stream_close() only flushes stdout and stderr.
 */
int stream_close(FILE *out, const char *path);
int stream_write_failed(const char *path, int error);

#endif /* TOOL_STREAM_H */
