/* SPDX-License-Identifier: BSD-2-Clause */
/* Finds the build ids that the module could not, and saves sampled images. */
#ifndef STAT_KEEPER_H
#define STAT_KEEPER_H

#include "../base/text.h"
#include "mapped.h"
#include "spool.h"

/* All zero is empty. Its memory and its descriptors are bounded. */
struct stat_keeper {
	struct stat_mapped_table files;
	struct stat_spool spool;
	uint64_t nr_failures; /* to save an image */
	char failed_path[PATH_MAX]; /* the first */
	int failure;
};

/* What is known of the file of a mapping. All zero: it has none. */
struct stat_kept {
	struct stat_identity identity; /* with its build id, if it has one */
	uint64_t ticket; /* for stat_keeper_save(); 0 if it needs no saving */
};

struct stat_kept stat_keeper_examine(struct stat_keeper *keeper,
				     struct pmc_log *log,
				     const struct hwpmc_record_map *map);
/* Call it for each frame in a mapping with a ticket, however old that is. */
void stat_keeper_save(struct stat_keeper *keeper, uint64_t ticket, int32_t pid,
		      uint64_t address);
/* For the unwinder. The image counts as sampled. */
stat_image_source_fn stat_keeper_open;

void stat_keeper_limits(const struct stat_keeper *keeper,
			const struct stat_teller *teller);
void stat_keeper_free(struct stat_keeper *keeper);

#endif /* STAT_KEEPER_H */
