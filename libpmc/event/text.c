// SPDX-License-Identifier: BSD-2-Clause
/* Checks a spec or a cpuid before it is parsed or quoted in a message. */
#include "event/text.h"

#include <string.h>

#define SPACE " \t\r\n\v\f"

int pmc_event_clean(const char *what, const char *text, char *copy, size_t size)
{
	size_t length;

	text += strspn(text, SPACE);
	length = strnlen(text, size);
	if (length == size)
		return pmc_fail(EINVAL,
				"the %s is longer than %zu bytes; shorten it",
				what, size - 1);
	while (length && strchr(SPACE, text[length - 1]))
		length--;
	for (size_t i = 0; i < length; i++) {
		unsigned char c = strchr(SPACE, text[i]) ? ' ' : text[i];

		if (c < ' ' || c > '~')
			return pmc_fail(
				EINVAL,
				"the %s has the byte 0x%02x at position %zu; retype it in plain ASCII",
				what, c, i + 1);
		copy[i] = c;
	}
	copy[length] = '\0';
	return 0;
}
