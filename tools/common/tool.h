/* SPDX-License-Identifier: BSD-2-Clause */
/* What every tool needs: diagnostics, memory, --help and --version. */
#ifndef TOOL_H
#define TOOL_H

#include <getopt.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdnoreturn.h>
#include <sysexits.h>

#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))
#define PRINTF(n)	  __attribute__((format(printf, n, (n) + 1)))

/* Gives -1, 0 or 1, for the comparison functions of qsort(). */
#define ORDER(a, b) (((a) > (b)) - ((a) < (b)))

#define NSEC_PER_SEC 1000000000ULL

/*
 * Each of these prints exactly one line on standard error, whatever its
 * arguments hold. die() then exits with status, and refuse() with EX_USAGE.
 */
noreturn void die(int status, const char *format, ...) PRINTF(2);
noreturn void refuse(const char *format, ...) PRINTF(1);
void error_line(const char *format, ...) PRINTF(1);
void warning(const char *format, ...) PRINTF(1);
void note(const char *format, ...) PRINTF(1);

/* The long options that every tool has. A tool's own begin at OPT_FIRST_OWN. */
enum {
	OPT_HELP = 128,
	OPT_VERSION,
	OPT_FIRST_OWN
};
#define STANDARD_OPTIONS                                       \
	{ "help", no_argument, NULL, OPT_HELP },               \
		{ "version", no_argument, NULL, OPT_VERSION }, \
	{                                                      \
		0                                              \
	}

/*
 * Calls getopt_long(), and itself deals with --help, --version and mistakes.
 * letters must start with ':', after any '+'.
 */
int next_option(int argc, char **argv, const char *letters,
		const struct option *names, const char *help);
noreturn void show_help(const char *text);

/* Returns the result of an allocation, and ends the tool if it is NULL. */
void *must(void *pointer) __attribute__((returns_nonnull));

/* Returns formatted text on the heap, and ends the tool if memory runs out. */
char *format_text(const char *format, ...) PRINTF(1)
	__attribute__((returns_nonnull));

/* Adds a zeroed element to a heap array, and gives its address. */
#define APPEND(array, count)                                              \
	((array) = array_grow(array, count, sizeof(typeof(*(array))[1])), \
	 &(array)[(count)++])
void *array_grow(void *array, size_t count, size_t element_bytes)
	__attribute__((returns_nonnull));

uint64_t monotonic_ns(void);

#endif /* TOOL_H */
