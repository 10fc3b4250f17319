/* SPDX-License-Identifier: BSD-2-Clause */
/* Where an image's code lies, in its file and in its address space. */
#ifndef STAT_AREAS_H
#define STAT_AREAS_H

#include "rules.h"

struct stat_area {
	uint64_t offset;
	uint64_t address;
	uint64_t bytes;
	uint64_t is_plt;
};

struct stat_areas {
	/* struct stat_area, disjoint and sorted by offset */
	struct stat_vector list;
	uint64_t entry;
	/* Only in a program is entry the outermost function. */
	bool is_program;
};

int stat_areas_read(struct stat_areas *areas, const struct stat_elf *file);
/* Returns the area that holds offset, or else the next above it, or NULL. */
const struct stat_area *stat_areas_from(const struct stat_areas *areas,
					uint64_t offset);

#endif /* STAT_AREAS_H */
