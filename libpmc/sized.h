/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Copies option structs that start with their own size, so that they can grow.
 * The code is inline because both libpmc and libpmcstat are built from it.
 */
#ifndef PMC_SIZED_H
#define PMC_SIZED_H

#include <errno.h>
#include <stddef.h>
#include <string.h>

/* A larger size is taken for a field that the caller forgot to set. */
#define SIZED_BYTES_MAX 4096

/*
 * Fills the library's struct, of the given size, from a caller's options, which
 * start with a size_t. Fields that the caller lacks become zero, and all do if
 * the options are NULL. Returns 0, or -1 with errno: EINVAL for an impossible
 * size, and E2BIG if the caller set a field that is newer than the library.
 */
static inline int sized_copy_options(void *to, size_t size, const void *from)
{
	size_t given;

	memset(to, 0, size);
	if (!from)
		return 0;
	given = *(const size_t *)from;
	if (given < sizeof(given) || given > SIZED_BYTES_MAX) {
		errno = EINVAL;
		return -1;
	}
	for (size_t i = size; i < given; i++) {
		if (((const char *)from)[i]) {
			errno = E2BIG;
			return -1;
		}
	}
	memcpy(to, from, given < size ? given : size);
	return 0;
}

#endif /* PMC_SIZED_H */
