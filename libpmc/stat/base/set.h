/* SPDX-License-Identifier: BSD-2-Clause */
/* Sets of objects that are found by a key of bytes. */
#ifndef STAT_SET_H
#define STAT_SET_H

#include "vector.h"

/*
 * An object's key is its last member, of any length and without padding. The
 * set owns its objects, and they never move. All zero is empty.
 */
struct stat_set {
	struct stat_slot *slots;
	size_t nr_slots; /* a power of two */
	size_t nr_filled;
	struct stat_block
		*block; /* the newest of those that hold the objects */
	struct stat_vector objects; /* pointers, the oldest first */
};

/* The object with this key, added zeroed if new; NULL if memory ran out. */
void *stat_set_get(struct stat_set *set, size_t key_offset, const void *key,
		   size_t key_bytes);
#define STAT_SET_GET(set, type, key_pointer)                         \
	((type *)stat_set_get(set, offsetof(type, key), key_pointer, \
			      sizeof(*(key_pointer))))

/* The object with this key, or NULL. */
void *stat_set_find(const struct stat_set *set, size_t key_offset,
		    const void *key, size_t key_bytes);
#define STAT_SET_FIND(set, type, key_pointer)                         \
	((type *)stat_set_find(set, offsetof(type, key), key_pointer, \
			       sizeof(*(key_pointer))))

/*
 * stat_set_get() in three steps, between which the caller has other work, so
 * that memory is fetched meanwhile. The first returns the key's hash.
 */
uint32_t stat_set_announce(const struct stat_set *set, const void *key,
			   size_t key_bytes);
void stat_set_prefetch(const struct stat_set *set, uint32_t hash, size_t bytes);
void *stat_set_get_hashed(struct stat_set *set, size_t key_offset,
			  const void *key, size_t key_bytes, uint32_t hash);

/* Adds an object that stat_set_get() will not find, and so at less cost. */
void *stat_set_add_unlisted(struct stat_set *set, size_t key_offset,
			    const void *key, size_t key_bytes);

/* For sets of strings: the one copy of text. */
const char *stat_set_string(struct stat_set *set, const char *text);

/* The object's place in its set's order of arrival. */
uint32_t stat_set_index(const void *object);

/* For qsort of a set's objects: then look-ups work, and indexes stay. */
static inline const void *stat_deref(const void *item)
{
	return *(const void *const *)item;
}

void stat_set_free(struct stat_set *set);

#endif /* STAT_SET_H */
