// SPDX-License-Identifier: BSD-2-Clause
/* Copies structs that start with their size to and from libpmc's callers. */
#include "internal.h"

#include "sized.h"

static int fail_size(size_t size)
{
	return pmc_fail(
		EINVAL,
		"a struct gives its size as %zu; set that field to its sizeof",
		size);
}

int pmc_copy_sized(void *to, const void *from)
{
	uint32_t size = *(const uint32_t *)from, room;

	if (!to)
		return pmc_fail_null();
	room = *(uint32_t *)to;
	if (room < 2 * sizeof(room) || room > SIZED_BYTES_MAX)
		return fail_size(room);
	if (size > room)
		size = room;
	memcpy(to, from, size);
	*(uint32_t *)to = size;
	return 0;
}

int pmc_copy_options(void *to, size_t size, const void *from)
{
	if (!sized_copy_options(to, size, from))
		return 0;
	if (errno == EINVAL)
		return fail_size(*(const size_t *)from);
	return pmc_fail(E2BIG,
			"an option is newer than this libpmc; upgrade it");
}
