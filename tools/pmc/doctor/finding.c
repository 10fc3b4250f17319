// SPDX-License-Identifier: BSD-2-Clause
/* Prints the lines of pmc doctor's report, and counts the failures. */
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "common/text.h"
#include "doctor.h"

static unsigned int nr_failed;

/* Each line is flushed, so that the report shows which check hung or crashed. */
__attribute__((format(printf, 3, 0))) static void print_line(const char *mark,
							     const char *topic,
							     const char *format,
							     va_list arguments)
{
	char text[2 * PATH_MAX];

	vsnprintf(text, sizeof(text), format, arguments);
	text_clean(text);
	printf("%-5s %-12s %s\n", mark, topic, text);
	fflush(stdout);
}

void finding(enum verdict verdict, const char *topic, const char *format, ...)
{
	static const char *const marks[] = {
		[VERDICT_OK] = "ok",
		[VERDICT_NOTE] = "note",
		[VERDICT_SKIP] = "skip",
		[VERDICT_FAIL] = "FAIL",
	};
	va_list arguments;

	nr_failed += verdict == VERDICT_FAIL;
	va_start(arguments, format);
	print_line(marks[verdict], topic, format, arguments);
	va_end(arguments);
}

void remedy(const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	print_line("", "  remedy:", format, arguments);
	va_end(arguments);
}

void finding_explained(enum verdict verdict, const char *topic,
		       const char *message)
{
	const char *end = strstr(message, "; ") ?: strchr(message, '\0');

	finding(verdict, topic, "%.*s", (int)(end - message), message);
	if (*end)
		remedy("%s", end + 2);
}

unsigned int findings_failed(void)
{
	return nr_failed;
}
