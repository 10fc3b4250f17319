// SPDX-License-Identifier: BSD-2-Clause
/*
 * Turns unit masks that are given by name, as in mask=shared+owner, into bits.
 */
#include "event/spec/spec.h"
#include "event/text.h"

#include <string.h>

/* Returns a word's bit, or 0. A cache state may be given by its initial. */
static int mask_bit(const char *masks, const char *word)
{
	char copy[256];
	char *rest = copy;

	snprintf(copy, sizeof(copy), "%s", masks);
	for (int bit = 0; rest; bit++) {
		const char *known = strsep(&rest, "+");
		const char initial[] = { *known, '\0' };

		if (*known && (pmc_name_equal(known, word) ||
			       (strstr(masks, "exclusive") &&
				pmc_name_equal(initial, word))))
			return 1 << bit;
	}
	return 0;
}

/* Cache states can also be run together, as in "moesi". */
static int mask_letters(const char *masks, const char *letters)
{
	int bits = 0;

	for (; *letters; letters++) {
		int bit = mask_bit(masks, (char[]){ *letters, '\0' });

		if (!bit)
			return 0;
		bits |= bit;
	}
	return bits;
}

int pmc_mask_value(const struct pmc_spec *spec, const char *masks)
{
	char copy[PMC_EVENT_SPEC_MAX], word[PMC_EVENT_SPEC_MAX];
	char *rest = copy;
	int value = 0;

	if (!masks)
		return pmc_fail(
			EINVAL,
			"%s has no names for its mask; write a number, like umask=0x1f",
			spec->label);
	snprintf(copy, sizeof(copy), "%s", spec->mask_words);
	while (rest) {
		int bits;

		if (pmc_event_clean("mask", strsep(&rest, "+"), word,
				    sizeof(word)))
			return -1;
		bits = mask_bit(masks, word) ?: mask_letters(masks, word);
		if (!bits)
			return pmc_fail(
				EINVAL,
				"%s has no mask \"%.40s\"; choose from %s",
				spec->label, word, masks + strspn(masks, "+"));
		value |= bits;
	}
	return value;
}
