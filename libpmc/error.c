// SPDX-License-Identifier: BSD-2-Clause
/* Keeps the message of each thread's latest failure, for pmc_last_error. */
#include "internal.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static __thread char last_error[512];

int pmc_fail(int error, const char *format, ...)
{
	char text[sizeof(last_error)];
	va_list arguments;

	errno = error;
	va_start(arguments, format);
	vsnprintf(text, sizeof(text), format, arguments);
	va_end(arguments);
	for (char *c = text; *c; c++)
		if ((unsigned char)*c < ' ' || *c == '\177')
			*c = '?';
	memcpy(last_error, text, strlen(text) + 1);
	errno = error;
	return -1;
}

int pmc_fail_memory(void)
{
	return pmc_fail(ENOMEM, "out of memory; free some or raise the limit");
}

int pmc_fail_null(void)
{
	return pmc_fail(EFAULT, "an argument is NULL; pass a valid pointer");
}

const char *pmc_last_error(void)
{
	return last_error[0] ? last_error : "no call has failed";
}
