// SPDX-License-Identifier: BSD-2-Clause
/*
 * Writes copies of images to the spool, and finds those that are still there.
 */
#include "spool.h"

#include <errno.h>
#include <unistd.h>

#define LIMIT_DIVISOR 4

int stat_spool_add(struct stat_spool *spool, const struct stat_extent *image,
		   uint64_t *position)
{
	uint64_t ring_bytes = spool->ring_bytes ?:
				      stat_cache_limit_bytes() / LIMIT_DIVISOR;
	uint64_t bytes = image->bytes, left;

	if (!bytes || bytes > ring_bytes / 2) {
		errno = EFBIG;
		return -1;
	}
	if (!spool->ring_bytes) {
		spool->fd = stat_cache_scratch();
		if (spool->fd < 0)
			return -1;
		spool->ring_bytes = ring_bytes;
	}
	left = ring_bytes - spool->head % ring_bytes;
	*position = spool->head + (bytes > left ? left : 0);
	/* Even a copy that fails may have overwritten older ones. */
	spool->head = *position + bytes;
	if (lseek(spool->fd, *position % ring_bytes, SEEK_SET) < 0)
		return -1;
	return stat_extent_copy(spool->fd, image);
}

bool stat_spool_find(const struct stat_spool *spool, uint64_t position,
		     off_t bytes, struct stat_extent *copy)
{
	if (spool->head - position > spool->ring_bytes)
		return false;
	*copy = (struct stat_extent){ spool->fd, position % spool->ring_bytes,
				      bytes };
	return true;
}

void stat_spool_free(struct stat_spool *spool)
{
	if (spool->ring_bytes)
		close(spool->fd);
	*spool = (struct stat_spool){ 0 };
}
