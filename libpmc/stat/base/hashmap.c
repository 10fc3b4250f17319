// SPDX-License-Identifier: BSD-2-Clause
/*
 * The hash map, by open addressing with linear probing. At least half of the
 * slots are always empty, so every search ends, and ends soon.
 */
#include "hashmap.h"

#include <stdlib.h>

#define SLOTS_MIN 16

static void insert(struct stat_hashmap *map, struct stat_hashmap_slot slot)
{
	size_t mask = map->nr_slots - 1, at = slot.hash & mask;

	while (map->slots[at].object)
		at = (at + 1) & mask;
	map->slots[at] = slot;
	map->count++;
}

static int grow(struct stat_hashmap *map)
{
	struct stat_hashmap larger = {
		.nr_slots = map->nr_slots ? 2 * map->nr_slots : SLOTS_MIN,
	};

	larger.slots = calloc(larger.nr_slots, sizeof(*larger.slots));
	if (!larger.slots)
		return -1;
	for (size_t i = 0; i < map->nr_slots; i++)
		if (map->slots[i].object)
			insert(&larger, map->slots[i]);
	free(map->slots);
	*map = larger;
	return 0;
}

int stat_hashmap_add(struct stat_hashmap *map, const void *key,
		     size_t key_bytes, void *object)
{
	if (map->count >= map->nr_slots / 2 && grow(map))
		return -1;
	insert(map, (struct stat_hashmap_slot){ object, key, key_bytes,
						stat_hash(key, key_bytes) });
	return 0;
}

/*
 * A search stops at the first empty slot, so a new hole could hide the keys that
 * follow it. Each of those whose search passes the hole moves back into it,
 * which leaves a hole further on.
 */
void *stat_hashmap_remove(struct stat_hashmap *map, const void *key,
			  size_t key_bytes)
{
	struct stat_hashmap_slot *slot = stat_hashmap_slot(map, key, key_bytes);
	size_t mask = map->nr_slots - 1, hole;
	void *object;

	if (!slot)
		return NULL;
	object = slot->object;
	hole = slot - map->slots;
	for (size_t at = (hole + 1) & mask; map->slots[at].object;
	     at = (at + 1) & mask) {
		size_t from_home = (at - map->slots[at].hash) & mask;

		if (from_home >= ((at - hole) & mask)) {
			map->slots[hole] = map->slots[at];
			hole = at;
		}
	}
	map->slots[hole].object = NULL;
	map->count--;
	return object;
}

void *stat_hashmap_next(const struct stat_hashmap *map, size_t *at)
{
	while (*at < map->nr_slots) {
		void *object = map->slots[(*at)++].object;

		if (object)
			return object;
	}
	return NULL;
}

void stat_hashmap_free(struct stat_hashmap *map)
{
	free(map->slots);
	*map = (struct stat_hashmap){ 0 };
}
