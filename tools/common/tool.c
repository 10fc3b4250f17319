// SPDX-License-Identifier: BSD-2-Clause
/* Prints diagnostics, handles the standard options, and allocates memory. */
#include <errno.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "stream.h"
#include "text.h"
#include "tool.h"

__attribute__((format(printf, 2, 0))) static void say(const char *level,
						      const char *format,
						      va_list arguments)
{
	char line[2 * PATH_MAX];

	vsnprintf(line, sizeof(line), format, arguments);
	text_clean(line);
	fprintf(stderr, "%s: %s%s\n", program_invocation_short_name, level,
		line);
}

#define SAY(level, format)                     \
	do {                                   \
		va_list arguments;             \
                                               \
		va_start(arguments, format);   \
		say(level, format, arguments); \
		va_end(arguments);             \
	} while (0)

void die(int status, const char *format, ...)
{
	SAY("ERROR: ", format);
	exit(status);
}

void refuse(const char *format, ...)
{
	SAY("ERROR: ", format);
	exit(EX_USAGE);
}

void error_line(const char *format, ...)
{
	SAY("ERROR: ", format);
}

void warning(const char *format, ...)
{
	SAY("WARNING: ", format);
}

void note(const char *format, ...)
{
	SAY("", format);
}

static noreturn void refuse_option(int result, char *const *argv)
{
	const char letter[] = { '-', (char)optopt, '\0' };
	const char *name = argv[optind - 1];

	if (optopt > 0 && optopt < OPT_HELP)
		name = letter;
	if (result == ':')
		refuse("%s needs a value; see --help", name);
	refuse("unknown or ambiguous option %s; see --help", name);
}

void show_help(const char *text)
{
	fputs(text, stdout);
	exit(stream_close(stdout, "-"));
}

static noreturn void show_version(void)
{
	printf("%s (hwpmc) %s\n", program_invocation_short_name, HWPMC_VERSION);
	exit(stream_close(stdout, "-"));
}

int next_option(int argc, char **argv, const char *letters,
		const struct option *names, const char *help)
{
	int option = getopt_long(argc, argv, letters, names, NULL);

	if (option == '?' || option == ':')
		refuse_option(option, argv);
	if (option == OPT_HELP)
		show_help(help);
	if (option == OPT_VERSION)
		show_version();
	return option;
}

void *must(void *pointer)
{
	if (!pointer)
		die(EX_OSERR, "out of memory");
	return pointer;
}

char *format_text(const char *format, ...)
{
	va_list arguments;
	char *text;
	int length;

	va_start(arguments, format);
	length = vasprintf(&text, format, arguments);
	va_end(arguments);
	return must(length < 0 ? NULL : text);
}

/* The capacity doubles whenever count is a power of two, so it is not stored. */
void *array_grow(void *array, size_t count, size_t element_bytes)
{
	if (!(count & (count - 1)))
		array = reallocarray(array, count ? 2 * count : 1,
				     element_bytes);
	memset((char *)must(array) + count * element_bytes, 0, element_bytes);
	return array;
}

uint64_t monotonic_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * NSEC_PER_SEC + now.tv_nsec;
}
