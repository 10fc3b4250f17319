/* SPDX-License-Identifier: BSD-2-Clause */
/* The hash function of set.h and hashmap.h. */
#ifndef STAT_HASH_H
#define STAT_HASH_H

#include <stdint.h>
#include <string.h>

/*
 * Hashes count bytes. The loop takes two words at a time because the whole
 * stack of every sample is hashed. For a small key of constant size, inlining
 * leaves little more than one multiplication.
 */
static inline uint32_t stat_hash(const void *key, size_t count)
{
	const unsigned char *bytes = key;
	const uint64_t odd = 0x9e3779b97f4a7c15;
	uint64_t hash = count, word, pair[2];

	for (; count >= sizeof(pair); count -= sizeof(pair)) {
		memcpy(pair, bytes, sizeof(pair));
		bytes += sizeof(pair);
		word = pair[1] * odd;
		hash = (hash ^ pair[0] ^ (word << 32 | word >> 32)) * odd;
		hash ^= hash >> 32;
	}
	if (count >= sizeof(word)) {
		memcpy(&word, bytes, sizeof(word));
		count -= sizeof(word);
		bytes += sizeof(word);
		hash = (hash ^ word) * odd;
		hash ^= hash >> 32;
	}
	for (word = 0; count; count--)
		word = word << 8 | *bytes++;
	return ((hash ^ word) * odd) >> 32;
}

#endif /* STAT_HASH_H */
