/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Maps from disjoint address ranges to objects. Copies share their nodes, so a
 * fork costs nothing and keeping a version per change costs O(log n).
 * NULL is the empty map.
 */
#ifndef STAT_RANGE_H
#define STAT_RANGE_H

#include <stdint.h>

struct stat_range {
	uint64_t start;
	uint64_t end;
	void *object;
	/* for the caller; both parts of a split range keep it */
	uint64_t value;
};

struct stat_ranges;

/*
 * A reference to a map is a copy of it: later changes to one leave the other
 * alone.
 */
struct stat_ranges *stat_ranges_get(struct stat_ranges *map);
void stat_ranges_put(struct stat_ranges *map);

/*
 * Replaces whatever the map had at range's addresses. A NULL object removes it.
 * If memory runs out, this returns -1, and the map is valid but may have lost
 * ranges.
 */
int stat_ranges_set(struct stat_ranges **map, struct stat_range range);

/* Returns the range that holds address, or NULL. */
const struct stat_range *stat_ranges_find(const struct stat_ranges *map,
					  uint64_t address);
/* Returns the range that holds address, or else the next above it, or NULL. */
const struct stat_range *stat_ranges_from(const struct stat_ranges *map,
					  uint64_t address);

/* Returns start + length, or the top of the address space if that would wrap. */
static inline uint64_t stat_range_end(uint64_t start, uint64_t length)
{
	return length > UINT64_MAX - start ? UINT64_MAX : start + length;
}

#endif /* STAT_RANGE_H */
