// SPDX-License-Identifier: BSD-2-Clause
/* Reports a failed assertion of check.h, and ends the test. */
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "check.h"

void check_fail(const char *file, int line, const char *format, ...)
{
	int error = errno;
	va_list args;

	fflush(stdout);
	fprintf(stderr, "FAILED: %s:%d: ", file, line);
	errno = error;
	va_start(args, format);
	vfprintf(stderr, format, args);
	va_end(args);
	fputc('\n', stderr);
	_exit(1);
}

bool check_expect_direct(void)
{
	const char *backend = getenv("HWPMC_EXPECT_BACKEND");

	CHECK(backend);
	return strcmp(backend, "direct") == 0;
}
