/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Keeps an output off the other files of a run, however the paths are spelled.
 * An output of NULL is none, and "-" is standard output. A path that leads
 * nowhere clashes with nothing: opening it will say what is wrong.
 */
#ifndef TOOL_CLASH_H
#define TOOL_CLASH_H

#include <stdbool.h>

/* Whether they are one file or FIFO, or would become one file. */
bool clash_outputs(const char *a, const char *b);
/* Whether it is the file or FIFO at input, where "-" is standard input. */
bool clash_input(const char *output, const char *input);

/* Refuses a program, and a file that a standard stream is redirected to. */
void clash_check_output(const char *output);
/* Refuses the log being read. */
void clash_check_log(const char *output, const char *log);
/* Refuses the file that a command is run from, and those in its arguments. */
void clash_check_command(const char *output, const char *program,
			 char *const *argv);

#endif /* TOOL_CLASH_H */
