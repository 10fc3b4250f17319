/* SPDX-License-Identifier: BSD-2-Clause */
/* A running process's code mappings, without those that it has long unmapped. */
#ifndef STAT_MAPPINGS_H
#define STAT_MAPPINGS_H

#include <stddef.h>

#include <hwpmc.h>

#include "range.h"

/* All zero is empty. */
struct stat_mappings {
	struct stat_ranges *ranges;
	struct stat_ranges *present; /* what /proc showed at present_ns */
	uint64_t present_ns;
	size_t nr_lines; /* that it had */
	size_t nr_added; /* since then */
};

/* As stat_ranges_set(). map is the record that range comes from. */
int stat_mappings_add(struct stat_mappings *mappings,
		      const struct hwpmc_record_map *map,
		      struct stat_range range);
void stat_mappings_free(struct stat_mappings *mappings);

#endif /* STAT_MAPPINGS_H */
