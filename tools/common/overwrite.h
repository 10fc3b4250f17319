/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Keeps an output from overwriting the other files of a run, however the paths
 * are spelled. An output of NULL is absent, and "-" is standard output. A path
 * that leads nowhere passes every check: opening it will say what is wrong.
 */
#ifndef TOOL_OVERWRITE_H
#define TOOL_OVERWRITE_H

#include <stdbool.h>

/* Whether two outputs are the same file or FIFO, or would become one file. */
bool outputs_are_same_file(const char *a, const char *b);
/* Whether output is the file or FIFO at input, where "-" is standard input. */
bool output_is_input(const char *output, const char *input);

/*
 * Ends the tool if output is a program or a library, or a file that a standard
 * stream is redirected to.
 */
void overwrite_check_output(const char *output);
/* Ends the tool if output is the log that is being read. */
void overwrite_check_log(const char *output, const char *log);
/* Ends the tool if output is the command's program, or one of its arguments. */
void overwrite_check_command(const char *output, const char *program,
			     char *const *argv);

#endif /* TOOL_OVERWRITE_H */
