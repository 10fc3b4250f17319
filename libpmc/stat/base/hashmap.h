/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * A hash map from keys of bytes to objects that come and go. For objects that
 * are never removed, use set.h, which also allocates them.
 *
 * The map owns neither keys nor objects. It keeps a pointer to each key, which
 * is usually a member of the object, and which must neither move nor change
 * until it is removed. A key is compared byte by byte, so it must have no
 * padding.
 */
#ifndef STAT_HASHMAP_H
#define STAT_HASHMAP_H

#include <stddef.h>

#include "hash.h"

struct stat_hashmap_slot {
	void *object; /* NULL if the slot is empty */
	const void *key;
	size_t key_bytes;
	uint32_t hash;
};

/* A map that is all zero is empty. */
struct stat_hashmap {
	struct stat_hashmap_slot *slots;
	size_t nr_slots; /* zero or a power of two */
	size_t count;
};

/*
 * Returns the slot that holds the key, or NULL. It is inline because each
 * sample looks up its process.
 */
static inline struct stat_hashmap_slot *stat_hashmap_slot(
	const struct stat_hashmap *map, const void *key, size_t key_bytes)
{
	uint32_t hash = stat_hash(key, key_bytes);

	if (!map->slots)
		return NULL;
	for (size_t at = hash;; at++) {
		struct stat_hashmap_slot *slot =
			&map->slots[at & (map->nr_slots - 1)];

		if (!slot->object)
			return NULL;
		if (slot->hash == hash && slot->key_bytes == key_bytes &&
		    !memcmp(slot->key, key, key_bytes))
			return slot;
	}
}

/* Returns the object that has the key, or NULL. */
static inline void *stat_hashmap_find(const struct stat_hashmap *map,
				      const void *key, size_t key_bytes)
{
	const struct stat_hashmap_slot *slot =
		stat_hashmap_slot(map, key, key_bytes);

	return slot ? slot->object : NULL;
}

#pragma GCC visibility push(hidden)

/* The key must not be in the map yet. Returns 0, or -1 if memory ran out. */
int stat_hashmap_add(struct stat_hashmap *map, const void *key,
		     size_t key_bytes, void *object);

/* Removes the key and returns its object, or NULL if the map lacks the key. */
void *stat_hashmap_remove(struct stat_hashmap *map, const void *key,
			  size_t key_bytes);

/* Returns the first object from slot *at on, and moves *at past it; or NULL. */
void *stat_hashmap_next(const struct stat_hashmap *map, size_t *at);

/* Empties the map, without freeing its objects or reading their keys. */
void stat_hashmap_free(struct stat_hashmap *map);

#pragma GCC visibility pop

/* These take the size of the key from the type that key points to. */
#define STAT_HASHMAP_FIND(map, key) stat_hashmap_find(map, key, sizeof(*(key)))
#define STAT_HASHMAP_ADD(map, key, object) \
	stat_hashmap_add(map, key, sizeof(*(key)), object)
#define STAT_HASHMAP_REMOVE(map, key) \
	stat_hashmap_remove(map, key, sizeof(*(key)))

/*
 * Sets the variable object to each object in turn, in no particular order. The
 * body must not add or remove keys. It may free the objects, if
 * stat_hashmap_free() follows.
 */
#define STAT_HASHMAP_FOR_EACH(object, map) \
	for (size_t object##_at = 0;       \
	     ((object) = stat_hashmap_next(map, &object##_at));)

#endif /* STAT_HASHMAP_H */
