// SPDX-License-Identifier: BSD-2-Clause
/* Prints untrusted names as plain text, as C strings and as CSV fields. */
#include <ctype.h>
#include <string.h>

#include "base/utf8.h"
#include "text.h"

void text_clean(char *text)
{
	while (*(text += stat_utf8_safe_span(text, "")))
		*text++ = '?';
}

/* Copies text, but passes unsafe bytes and those in special to escape(). */
static void put_escaped(FILE *out, const char *text, const char *special,
			void (*escape)(FILE *out, unsigned char byte))
{
	while (*text) {
		size_t span = stat_utf8_safe_span(text, special);

		fwrite(text, 1, span, out);
		text += span;
		if (*text)
			escape(out, (unsigned char)*text++);
	}
}

static void put_between_quotes(FILE *out, const char *text, const char *special,
			       void (*escape)(FILE *out, unsigned char byte))
{
	putc('"', out);
	put_escaped(out, text, special, escape);
	putc('"', out);
}

static void escape_plain(FILE *out, unsigned char byte)
{
	fputs(byte == '"' ? "\"\"" : "?", out);
}

static void escape_c(FILE *out, unsigned char byte)
{
	if (byte == '"' || byte == '\\')
		fprintf(out, "\\%c", byte);
	else
		fprintf(out, "\\%03o", byte);
}

void text_put(FILE *out, const char *text)
{
	put_escaped(out, text, "", escape_plain);
}

void text_put_quoted(FILE *out, const char *text)
{
	put_between_quotes(out, text, "\"\\", escape_c);
}

void text_put_csv(FILE *out, const char *text)
{
	if (strpbrk(text, "\", "))
		put_between_quotes(out, text, "\"", escape_plain);
	else
		text_put(out, text);
}

static int fold(char letter)
{
	if (letter == '-' || letter == '.')
		return '_';
	return tolower((unsigned char)letter);
}

bool text_names_event(const char *text, const char *name)
{
	while (*text && fold(*text) == fold(*name)) {
		text++;
		name++;
	}
	return !*text && (!*name || *name == ',' || *name == ' ');
}
