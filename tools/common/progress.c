// SPDX-License-Identifier: BSD-2-Clause
/* Redraws the progress line, after a quiet start and at a limited rate. */
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

#include "progress.h"
#include "text.h"

#define QUIET_NS   (NSEC_PER_SEC / 2)
#define REFRESH_NS (NSEC_PER_SEC / 10)
#define LINE_BYTES 68

static uint64_t due_ns = UINT64_MAX;
static bool showing;

void progress_enable(void)
{
	if (isatty(STDERR_FILENO))
		due_ns = monotonic_ns() + QUIET_NS;
}

void progress_show(const char *format, ...)
{
	uint64_t now_ns = monotonic_ns();
	char line[LINE_BYTES];
	va_list arguments;

	if (now_ns < due_ns)
		return;
	due_ns = now_ns + REFRESH_NS;
	va_start(arguments, format);
	vsnprintf(line, sizeof(line), format, arguments);
	va_end(arguments);
	text_clean(line);
	fprintf(stderr, "\r%s: %s\033[K\r", program_invocation_short_name,
		line);
	showing = true;
}

void progress_clear(void)
{
	if (showing)
		fputs("\033[K", stderr);
	showing = false;
}
