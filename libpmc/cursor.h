/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Reads the numbers of DWARF and of compact samples from untrusted
 * little-endian bytes.
 */
#ifndef PMC_CURSOR_H
#define PMC_CURSOR_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* A read past the end gives zero and sets failed, so callers test once. */
struct pmc_cursor {
	const uint8_t *at;
	const uint8_t *end;
	bool failed;
};

/* Skips some bytes, and returns a cursor that reads them. */
static inline struct pmc_cursor pmc_cursor_take(struct pmc_cursor *in,
						uint64_t bytes)
{
	const uint8_t *start = in->at;

	if (bytes > (size_t)(in->end - in->at)) {
		in->failed = true;
		in->at = in->end;
		return (struct pmc_cursor){ in->end, in->end, true };
	}
	in->at += bytes;
	return (struct pmc_cursor){ start, in->at, false };
}

static inline uint64_t pmc_cursor_fixed(struct pmc_cursor *in, size_t bytes)
{
	struct pmc_cursor field = pmc_cursor_take(in, bytes);
	uint64_t number = 0;

	while (field.end > field.at)
		number = number << 8 | *--field.end;
	return number;
}

static inline uint64_t pmc_sign_extend(uint64_t number, unsigned int bits)
{
	uint64_t sign = bits < 64 ? UINT64_C(1) << (bits - 1) : 0;

	return (number ^ sign) - sign;
}

static inline uint64_t pmc_cursor_leb(struct pmc_cursor *in, bool is_signed)
{
	uint64_t number = 0;

	for (unsigned int shift = 0; shift < 64 && in->at < in->end;
	     shift += 7) {
		uint8_t byte = *in->at++;

		number |= (uint64_t)(byte & 0x7f) << shift;
		if (byte < 0x80)
			return is_signed ? pmc_sign_extend(number, shift + 7) :
					   number;
	}
	in->failed = true;
	return 0;
}

static inline uint64_t pmc_cursor_uleb(struct pmc_cursor *in)
{
	return pmc_cursor_leb(in, false);
}

/* Returns the signed number as unsigned, so that arithmetic on it wraps. */
static inline uint64_t pmc_cursor_sleb(struct pmc_cursor *in)
{
	return pmc_cursor_leb(in, true);
}

#endif /* PMC_CURSOR_H */
