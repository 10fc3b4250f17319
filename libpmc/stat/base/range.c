// SPDX-License-Identifier: BSD-2-Clause
/*
 * The range map is a treap: a search tree by address that random priorities
 * keep balanced. Each node has a reference count, and a node that several maps
 * share is copied before it changes.
 */
#include "range.h"

#include <stdbool.h>
#include <stdlib.h>

struct stat_ranges {
	struct stat_range range;
	struct stat_ranges *below;
	struct stat_ranges *above;
	uint32_t references;
	uint32_t priority;
};

struct stat_ranges *stat_ranges_get(struct stat_ranges *map)
{
	if (map)
		map->references++;
	return map;
}

void stat_ranges_put(struct stat_ranges *map)
{
	if (!map || --map->references)
		return;
	stat_ranges_put(map->below);
	stat_ranges_put(map->above);
	free(map);
}

/*
 * Takes a reference to node, and returns a node with the same contents that
 * nobody else refers to. If the copy cannot be allocated, the subtree is lost.
 */
static struct stat_ranges *unshare_node(struct stat_ranges *node, bool *failed)
{
	struct stat_ranges *copy;

	if (!node || node->references == 1)
		return node;
	node->references--;
	copy = malloc(sizeof(*copy));
	if (!copy) {
		*failed = true;
		return NULL;
	}
	*copy = *node;
	copy->references = 1;
	stat_ranges_get(copy->below);
	stat_ranges_get(copy->above);
	return copy;
}

/*
 * Splits a tree: ranges that start below address go to *below, the rest to
 * *above.
 */
static void split(struct stat_ranges *node, uint64_t address,
		  struct stat_ranges **below, struct stat_ranges **above,
		  bool *failed)
{
	while ((node = unshare_node(node, failed))) {
		if (node->range.start < address) {
			*below = node;
			below = &node->above;
			node = node->above;
		} else {
			*above = node;
			above = &node->below;
			node = node->below;
		}
	}
	*below = *above = NULL;
}

static struct stat_ranges *join(struct stat_ranges *below,
				struct stat_ranges *above, bool *failed)
{
	if (!below || !above)
		return below ? below : above;
	if (below->priority > above->priority) {
		below = unshare_node(below, failed);
		if (!below)
			return above;
		below->above = join(below->above, above, failed);
		return below;
	}
	above = unshare_node(above, failed);
	if (!above)
		return below;
	above->below = join(below, above->below, failed);
	return above;
}

static struct stat_ranges *append(struct stat_ranges *map,
				  struct stat_range range, bool *failed)
{
	struct stat_ranges *node;
	uint64_t mixed;

	if (!range.object || range.start >= range.end)
		return map;
	node = malloc(sizeof(*node));
	if (!node) {
		*failed = true;
		return map;
	}
	/*
	 * Mixing in the node's address keeps a log from choosing the
	 * priorities.
	 */
	mixed = ((uintptr_t)node ^ range.start) * 0x9e3779b97f4a7c15;
	mixed = (mixed ^ mixed >> 32) * 0xd6e8feb86659fd93;
	*node = (struct stat_ranges){ .range = range,
				      .references = 1,
				      .priority = mixed >> 32 };
	return join(map, node, failed);
}

int stat_ranges_set(struct stat_ranges **map, struct stat_range range)
{
	struct stat_range head = { .start = range.start }, tail = { 0 };
	struct stat_ranges *below, *rest, *covered, *above;
	const struct stat_range *cut;
	bool failed = false;

	if (range.start >= range.end)
		return 0;
	cut = stat_ranges_find(*map, range.start);
	if (cut)
		head = *cut;
	head.end = range.start;
	cut = stat_ranges_find(*map, range.end - 1);
	if (cut)
		tail = *cut;
	tail.start = range.end;

	split(*map, head.start, &below, &rest, &failed);
	split(rest, range.end, &covered, &above, &failed);
	stat_ranges_put(covered);
	below = append(below, head, &failed);
	below = append(below, range, &failed);
	below = append(below, tail, &failed);
	*map = join(below, above, &failed);
	return failed ? -1 : 0;
}

const struct stat_range *stat_ranges_from(const struct stat_ranges *map,
					  uint64_t address)
{
	const struct stat_range *next = NULL;

	while (map) {
		if (address >= map->range.end) {
			map = map->above;
			continue;
		}
		next = &map->range;
		if (address >= next->start)
			break;
		map = map->below;
	}
	return next;
}

const struct stat_range *stat_ranges_find(const struct stat_ranges *map,
					  uint64_t address)
{
	const struct stat_range *range = stat_ranges_from(map, address);

	return range && range->start <= address ? range : NULL;
}
