/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Prints names that come from the programs being measured, so that they cannot
 * command a terminal or break a format. base/utf8.h says what is safe.
 */
#ifndef TOOL_TEXT_H
#define TOOL_TEXT_H

#include <stdbool.h>
#include <stdio.h>

/* These replace each byte of an unsafe character with '?'. */
void text_clean(char *text);
void text_put(FILE *out, const char *text);

/* Prints between double quotes, with C's escapes for quotes and unsafe bytes. */
void text_put_quoted(FILE *out, const char *text);

/* Prints as text_put() does, and quotes the field if it needs that. */
void text_put_csv(FILE *out, const char *text);

/*
 * Whether text is the event spec name, perhaps without its last qualifiers. The
 * comparison ignores case, and takes '-', '_' and '.' as equal.
 */
bool text_names_event(const char *text, const char *name);

#endif /* TOOL_TEXT_H */
