/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * The spool has copies of images that wait for their first sample. They share
 * one file, which has no name and so vanishes however the recording ends. The
 * file is a ring, a quarter of the disk cache's limit long: new copies
 * overwrite the oldest.
 */
#ifndef STAT_SPOOL_H
#define STAT_SPOOL_H

#include "../symbols/cache.h"

/* A zeroed spool is empty. */
struct stat_spool {
	int fd;
	uint64_t ring_bytes; /* This is 0 until the file is open. */
	uint64_t head; /* Positions only grow. Offsets in the file wrap. */
};

/*
 * Sets *position. Fails with EFBIG for an empty image, or one over half the
 * ring.
 */
int stat_spool_add(struct stat_spool *spool, const struct stat_extent *image,
		   uint64_t *position);
/* Returns false if the copy at that position has been overwritten. */
bool stat_spool_find(const struct stat_spool *spool, uint64_t position,
		     off_t bytes, struct stat_extent *copy);
void stat_spool_free(struct stat_spool *spool);

#endif /* STAT_SPOOL_H */
