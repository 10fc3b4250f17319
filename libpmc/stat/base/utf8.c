// SPDX-License-Identifier: BSD-2-Clause
/* Decides which characters of untrusted text may be shown as they are. */
#include "utf8.h"

#include <stdint.h>
#include <string.h>

/*
 * Returns the length of the UTF-8 character at text, or 0 if it is malformed.
 * mbrtowc() would make the answer depend on the locale.
 */
static size_t decode(const unsigned char *text, uint32_t *code)
{
	static const uint32_t least[] = { 0, 0, 0x80, 0x800, 0x10000 };
	size_t length;

	*code = text[0];
	if (*code < 0x80)
		return 1;
	if (*code < 0xc0 || *code >= 0xf8)
		return 0;
	length = *code < 0xe0 ? 2 : *code < 0xf0 ? 3 : 4;
	*code &= 0x7f >> length;
	for (size_t i = 1; i < length; i++) {
		if ((text[i] & 0xc0) != 0x80)
			return 0;
		*code = *code << 6 | (text[i] & 0x3f);
	}
	if (*code < least[length] || *code > 0x10ffff ||
	    (*code >= 0xd800 && *code <= 0xdfff))
		return 0;
	return length;
}

/*
 * Control characters can command a terminal, line separators can forge a line of
 * output, and direction marks can make one name look like another.
 */
static bool is_unsafe(uint32_t code)
{
	return code < 0x20 || (code >= 0x7f && code <= 0x9f) || code == 0x61c ||
	       code == 0x200e || code == 0x200f ||
	       (code >= 0x2028 && code <= 0x202e) ||
	       (code >= 0x2066 && code <= 0x2069);
}

size_t stat_utf8_next(const char *text, bool *is_safe)
{
	uint32_t code;
	size_t length = decode((const unsigned char *)text, &code);

	*is_safe = length && !is_unsafe(code);
	return length ?: 1;
}

size_t stat_utf8_safe_span(const char *text, const char *stops)
{
	for (size_t span = 0;;) {
		bool is_safe;
		size_t length = stat_utf8_next(text + span, &is_safe);

		if (!is_safe || strchr(stops, text[span]))
			return span;
		span += length;
	}
}
