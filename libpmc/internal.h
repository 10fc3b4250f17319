/* SPDX-License-Identifier: BSD-2-Clause */
/* Declares the public interface, and the helpers that all of libpmc uses. */
#ifndef PMC_INTERNAL_H
#define PMC_INTERNAL_H

/*
 * The library is compiled with hidden visibility. What these headers declare
 * is the exception, so a source file includes this one before them.
 */
#pragma GCC visibility push(default)
#include <pmc_linux.h>
#include <pmc_event.h>
#pragma GCC visibility pop

#define PMC_ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))

/*
 * Sets errno and the text of pmc_last_error(), and returns -1. The text is one
 * line, "cause; remedy", with no full stop. %m is the text of error. Control
 * characters become '?', and an argument may be pmc_last_error() itself.
 */
int pmc_fail(int error, const char *format, ...)
	__attribute__((format(printf, 2, 3), cold));

/* Calls pmc_fail with ENOMEM. */
int pmc_fail_memory(void) __attribute__((cold));
/* Calls pmc_fail with EFAULT, for a NULL argument. */
int pmc_fail_null(void) __attribute__((cold));

/*
 * Copies a struct to a caller's, as far as the caller's has room. Both start
 * with their size, in 32 bits.
 */
int pmc_copy_sized(void *to, const void *from);

/*
 * Does sized_copy_options, and sets the text of pmc_last_error() if that fails.
 */
int pmc_copy_options(void *to, size_t size, const void *from);

/*
 * Returns the code of the event that a row counts, or the code for raw events
 * if no name has its encoding.
 */
enum pmc_event pmc_event_identify(const struct hwpmc_row_info *row);

/* Returns PMC_CPU_GENERIC for a CPU that has no type of its own. */
enum pmc_cputype pmc_cputype_of_cpuid(const char *cpuid);

#endif /* PMC_INTERNAL_H */
