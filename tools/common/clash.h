/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Keeps an output from overwriting the other files of a run, however the paths
 * are spelled. An output of NULL is absent, and "-" is standard output. A path
 * that leads nowhere passes every check: opening it will say what is wrong.
 */
#ifndef TOOL_CLASH_H
#define TOOL_CLASH_H

#include <stdbool.h>

/* Whether two outputs are the same file or FIFO, or would become one file. */
bool clash_outputs(const char *a, const char *b);
/* Whether output is the file or FIFO at input, where "-" is standard input. */
bool clash_input(const char *output, const char *input);

/*
 * Ends the tool if output is a program or a library, or a file that a standard
 * stream is redirected to.
 */
void clash_check_output(const char *output);
/* Ends the tool if output is the log that is being read. */
void clash_check_log(const char *output, const char *log);
/* Ends the tool if output is the command's program, or one of its arguments. */
void clash_check_command(const char *output, const char *program,
			 char *const *argv);

#endif /* TOOL_CLASH_H */
