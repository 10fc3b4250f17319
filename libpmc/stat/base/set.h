/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Sets of objects that are found by a key of bytes, and are never removed. For
 * objects that come and go, use hashmap.h.
 */
#ifndef STAT_SET_H
#define STAT_SET_H

#include "vector.h"

/*
 * An object's key is its last member. It may have any length, but no padding.
 * The set allocates and owns its objects, and they never move. A set that is
 * all zero is empty.
 */
struct stat_set {
	struct stat_slot *slots;
	size_t nr_slots; /* a power of two */
	size_t nr_filled;
	struct stat_block *block; /* the newest block of objects */
	struct stat_vector objects; /* pointers, the oldest first */
};

/*
 * Returns the object with this key. A new object is zero but for its key.
 * Returns NULL if memory ran out.
 */
void *stat_set_get(struct stat_set *set, size_t key_offset, const void *key,
		   size_t key_bytes);
#define STAT_SET_GET(set, type, key_pointer)                         \
	((type *)stat_set_get(set, offsetof(type, key), key_pointer, \
			      sizeof(*(key_pointer))))

/* Returns the object with this key, or NULL. */
void *stat_set_find(const struct stat_set *set, size_t key_offset,
		    const void *key, size_t key_bytes);
#define STAT_SET_FIND(set, type, key_pointer)                         \
	((type *)stat_set_find(set, offsetof(type, key), key_pointer, \
			       sizeof(*(key_pointer))))

/*
 * stat_set_get() in three steps, so that the caller can do other work while the
 * memory is fetched. stat_set_hash_and_prefetch() returns the key's hash and prefetches
 * its slot. stat_set_prefetch() prefetches that many bytes of the object.
 * stat_set_get_hashed() completes the look-up.
 */
uint32_t stat_set_hash_and_prefetch(const struct stat_set *set, const void *key,
				    size_t key_bytes);
void stat_set_prefetch(const struct stat_set *set, uint32_t hash, size_t bytes);
void *stat_set_get_hashed(struct stat_set *set, size_t key_offset,
			  const void *key, size_t key_bytes, uint32_t hash);

/* Adds an object without hashing it. That is cheaper, but no look-up finds it. */
void *stat_set_add_unlisted(struct stat_set *set, size_t key_offset,
			    const void *key, size_t key_bytes);

/* For a set of strings: returns the set's one copy of text, or NULL. */
const char *stat_set_string(struct stat_set *set, const char *text);

/* Returns the object's index, which counts from 0 in the order of adding. */
uint32_t stat_set_index(const void *object);

/*
 * Returns the object behind an item of set->objects, for a comparison function.
 * Sorting that vector is allowed: look-ups still work, and indexes do not
 * change.
 */
static inline const void *stat_deref(const void *item)
{
	return *(const void *const *)item;
}

void stat_set_free(struct stat_set *set);

#endif /* STAT_SET_H */
