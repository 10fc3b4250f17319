// SPDX-License-Identifier: BSD-2-Clause
/*
 * The set is a hash table with linear probing. Its objects are carved out of
 * large blocks, which are freed only with the whole set.
 */
#include "set.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>

#include "hash.h"

/*
 * A profile's sets outgrow the CPU's caches, and then the cache misses cost
 * more than everything else. So each slot holds the hash, which lets a search
 * skip other objects unread, and the objects are packed in the order of adding.
 */
struct stat_slot {
	struct entry *entry;
	uint32_t hash;
};

struct stat_block {
	struct stat_block *older;
	size_t bytes;
	/* bytes and used both include this header. */
	_Alignas(uint64_t) size_t used;
};

#define CACHE_LINE_BYTES 64
#define BLOCK_BYTES_MIN	 512
#define HUGE_PAGE_BYTES	 ((size_t)2 << 20)

/* This header precedes each object. */
struct entry {
	uint32_t index;
	uint32_t key_bytes;
};

/* Huge pages spare a large set most of its page faults and TLB misses. */
static void *allocate(size_t bytes)
{
	void *memory;

	if (bytes % HUGE_PAGE_BYTES)
		return malloc(bytes);
	memory = aligned_alloc(HUGE_PAGE_BYTES, bytes);
	if (memory)
		madvise(memory, bytes, MADV_HUGEPAGE);
	return memory;
}

static void *take_room(struct stat_set *set, size_t bytes)
{
	struct stat_block *block = set->block;

	if (!block || bytes > block->bytes - block->used) {
		size_t size = block ? MIN(2 * block->bytes, HUGE_PAGE_BYTES) :
				      BLOCK_BYTES_MIN;

		size = MAX(size, sizeof(*block) + bytes);
		block = allocate(size);
		if (!block)
			return NULL;
		*block = (struct stat_block){ .older = set->block,
					      .bytes = size,
					      .used = sizeof(*block) };
		set->block = block;
	}
	block->used += bytes;
	return memset((char *)block + block->used - bytes, 0, bytes);
}

void *stat_set_add_unlisted(struct stat_set *set, size_t key_offset,
			    const void *key, size_t key_bytes)
{
	/* Round up, for structs that have padding after their key. */
	size_t bytes = (key_offset + key_bytes + 7) & ~(size_t)7;
	struct entry *entry = take_room(set, sizeof(*entry) + bytes);

	if (!entry)
		return NULL;
	*entry = (struct entry){ set->objects.count, key_bytes };
	memcpy((char *)(entry + 1) + key_offset, key, key_bytes);
	return stat_vector_add_pointer(&set->objects, entry + 1) ? NULL :
								   entry + 1;
}

static int add_slots(struct stat_set *set)
{
	size_t count = set->nr_slots ? 2 * set->nr_slots : 16;
	struct stat_slot *slots = allocate(count * sizeof(*slots));

	if (!slots)
		return -1;
	memset(slots, 0, count * sizeof(*slots));
	for (size_t i = 0; i < set->nr_slots; i++) {
		size_t at = set->slots[i].hash;

		if (!set->slots[i].entry)
			continue;
		while (slots[at & (count - 1)].entry)
			at++;
		slots[at & (count - 1)] = set->slots[i];
	}
	free(set->slots);
	set->slots = slots;
	set->nr_slots = count;
	return 0;
}

uint32_t stat_set_hash_and_prefetch(const struct stat_set *set, const void *key,
				    size_t key_bytes)
{
	uint32_t hash = stat_hash(key, key_bytes);

	if (set->slots)
		__builtin_prefetch(&set->slots[hash & (set->nr_slots - 1)]);
	return hash;
}

void stat_set_prefetch(const struct stat_set *set, uint32_t hash, size_t bytes)
{
	for (size_t at = hash; set->slots; at++) {
		const struct stat_slot *slot =
			&set->slots[at & (set->nr_slots - 1)];

		if (!slot->entry)
			return;
		if (slot->hash != hash)
			continue;
		for (size_t done = 0; done < bytes + CACHE_LINE_BYTES;
		     done += CACHE_LINE_BYTES)
			__builtin_prefetch((const char *)slot->entry +
					   MIN(done, bytes));
		return;
	}
}

/* Returns the slot that has the key, or the empty one where it belongs. */
static inline struct stat_slot *probe(const struct stat_set *set,
				      size_t key_offset, const void *key,
				      size_t key_bytes, uint32_t hash)
{
	for (size_t at = hash;; at++) {
		struct stat_slot *slot = &set->slots[at & (set->nr_slots - 1)];

		if (!slot->entry ||
		    (slot->hash == hash &&
		     slot->entry->key_bytes == key_bytes &&
		     !memcmp((char *)(slot->entry + 1) + key_offset, key,
			     key_bytes)))
			return slot;
	}
}

void *stat_set_find(const struct stat_set *set, size_t key_offset,
		    const void *key, size_t key_bytes)
{
	const struct stat_slot *slot;

	if (!set->slots)
		return NULL;
	slot = probe(set, key_offset, key, key_bytes,
		     stat_hash(key, key_bytes));
	return slot->entry ? slot->entry + 1 : NULL;
}

void *stat_set_get_hashed(struct stat_set *set, size_t key_offset,
			  const void *key, size_t key_bytes, uint32_t hash)
{
	struct stat_slot *slot;
	struct entry *object;

	if (set->nr_filled >= set->nr_slots / 4 * 3 && add_slots(set))
		return NULL;
	slot = probe(set, key_offset, key, key_bytes, hash);
	if (slot->entry)
		return slot->entry + 1;
	object = stat_set_add_unlisted(set, key_offset, key, key_bytes);
	if (object) {
		*slot = (struct stat_slot){ object - 1, hash };
		set->nr_filled++;
	}
	return object;
}

void *stat_set_get(struct stat_set *set, size_t key_offset, const void *key,
		   size_t key_bytes)
{
	return stat_set_get_hashed(set, key_offset, key, key_bytes,
				   stat_hash(key, key_bytes));
}

const char *stat_set_string(struct stat_set *set, const char *text)
{
	return stat_set_get(set, 0, text, strlen(text) + 1);
}

uint32_t stat_set_index(const void *object)
{
	return ((const struct entry *)object - 1)->index;
}

void stat_set_free(struct stat_set *set)
{
	while (set->block) {
		struct stat_block *block = set->block;

		set->block = block->older;
		free(block);
	}
	stat_vector_free(&set->objects);
	free(set->slots);
	*set = (struct stat_set){ 0 };
}
