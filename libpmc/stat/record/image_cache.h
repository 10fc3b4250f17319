/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Finds the build ids that the module could not read, and saves in the disk
 * cache the sampled images that a report would not find at their paths.
 */
#ifndef STAT_IMAGE_CACHE_H
#define STAT_IMAGE_CACHE_H

#include "../base/text.h"
#include "mapped_file.h"
#include "spool.h"

/* A zeroed cache is empty. Its memory and its descriptors are bounded. */
struct stat_image_cache {
	struct stat_mapped_table files;
	struct stat_spool spool;
	uint64_t nr_failures; /* The images that could not be saved. */
	/* The path and the errno of the earliest failure. */
	char failed_path[PATH_MAX];
	int failure;
};

/* What is known of a mapping's file. It is all zero if there is no file. */
struct stat_examined_image {
	struct stat_identity identity; /* It includes the build id, if any. */
	uint64_t digest; /* This is 0 if the image needs no saving. */
};

/* Call this for every MAP record, while log's filter has that record. */
struct stat_examined_image
stat_image_cache_examine(struct stat_image_cache *cache, struct pmc_log *log,
			 const struct hwpmc_record_map *map);
/*
 * Call this for each sampled frame in a mapping that was given a digest. A
 * digest stays usable after the table has forgotten its file.
 */
void stat_image_cache_save(struct stat_image_cache *cache, uint64_t digest,
			   int32_t pid, uint64_t address);
/* Opens an image for the unwinder, which makes the image count as sampled. */
stat_image_source_fn stat_image_cache_open;

void stat_image_cache_warn(const struct stat_image_cache *cache,
			   const struct stat_warning_sink *sink);
void stat_image_cache_free(struct stat_image_cache *cache);

#endif /* STAT_IMAGE_CACHE_H */
