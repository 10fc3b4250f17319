/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * The filter for untrusted text. Names of processes, files and symbols come from
 * the programs being measured, and may be made to attack whoever reads a report.
 * Everything that prints such a name asks here which characters are safe.
 *
 * The tools link utf8.c too, so that a run that only counts need not load
 * libpmcstat. It may therefore use only the C library.
 */
#ifndef STAT_UTF8_H
#define STAT_UTF8_H

#include <stdbool.h>
#include <stddef.h>

#pragma GCC visibility push(hidden)

/*
 * Returns the length in bytes of the first character of text. A byte that is not
 * well-formed UTF-8 counts as one unsafe character, and so does the final NUL.
 */
size_t stat_utf8_next(const char *text, bool *is_safe);

/*
 * Returns the number of bytes before the first character that is unsafe or is
 * among the ASCII characters in stops.
 */
size_t stat_utf8_safe_span(const char *text, const char *stops);

#pragma GCC visibility pop

#endif /* STAT_UTF8_H */
