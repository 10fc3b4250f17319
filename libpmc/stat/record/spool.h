/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Copies of images that wait for their first sample. They share one file, which
 * has no name and so ends with the recording, however that ends. The file is a
 * ring of a quarter of the cache's limit: new copies overwrite the oldest.
 */
#ifndef STAT_SPOOL_H
#define STAT_SPOOL_H

#include "../symbols/cache.h"

/* All zero is empty. */
struct stat_spool {
	int fd;
	uint64_t ring_bytes; /* 0 until the file is open */
	uint64_t head; /* positions grow for ever, and wrap only in the file */
};

/* Gives the copy's position. EFBIG: it would take over half of the ring. */
int stat_spool_add(struct stat_spool *spool, const struct stat_extent *image,
		   uint64_t *position);
/* False if that copy has been overwritten. */
bool stat_spool_find(const struct stat_spool *spool, uint64_t position,
		     off_t bytes, struct stat_extent *copy);
void stat_spool_free(struct stat_spool *spool);

#endif /* STAT_SPOOL_H */
