/* SPDX-License-Identifier: BSD-2-Clause */
/* Names come from the programs being measured. These keep them text. */
#ifndef TOOL_TEXT_H
#define TOOL_TEXT_H

#include <stdbool.h>
#include <stdio.h>

/* Control characters and bytes that are not UTF-8 become '?'. */
void text_clean(char *text);
void text_put(FILE *out, const char *text);

/* Between double quotes, with C's escapes for quotes and for such bytes. */
void text_put_quoted(FILE *out, const char *text);

void text_put_csv(FILE *out, const char *text);

/*
 * Whether text is an event's spec, or that without its last qualifiers. Blind
 * to case, and to the choice among '-', '_' and '.'.
 */
bool text_names_event(const char *text, const char *name);

#endif /* TOOL_TEXT_H */
