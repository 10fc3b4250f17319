// SPDX-License-Identifier: BSD-2-Clause
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/random.h>
#include <unistd.h>

#include "draft.h"
#include "tool.h"

#define DESCRIPTORS "/proc/self/fd"

static void choose_name(struct draft *draft)
{
	uint64_t number;

	if (getrandom(&number, sizeof(number), GRND_NONBLOCK) != sizeof(number))
		number = monotonic_ns();
	snprintf(draft->name, sizeof(draft->name), ".hwpmc-%016" PRIx64,
		 number);
}

int draft_create(struct draft *draft, const struct place *place, mode_t mode)
{
	const int flags = O_RDWR | O_CLOEXEC;
	int fd = -1;

	draft->name[0] = '\0';
	/* A file without a name can be linked only through /proc. */
	if (!access(DESCRIPTORS, X_OK))
		fd = openat(place->folder, ".", flags | O_TMPFILE, mode);
	if (fd >= 0)
		return fd;
	choose_name(draft);
	fd = openat(place->folder, draft->name, flags | O_CREAT | O_EXCL, mode);
	if (fd < 0)
		draft->name[0] = '\0';
	return fd;
}

int draft_commit(struct draft *draft, const struct place *place, int fd)
{
	char link[32];

	/* Only a rename can replace a file, and it needs a name to start from. */
	if (!draft->name[0]) {
		snprintf(link, sizeof(link), DESCRIPTORS "/%d", fd);
		choose_name(draft);
		if (linkat(AT_FDCWD, link, place->folder, draft->name,
			   AT_SYMLINK_FOLLOW)) {
			draft->name[0] = '\0';
			return -1;
		}
	}
	if (renameat(place->folder, draft->name, place->folder, place->name))
		return -1;
	draft->name[0] = '\0';
	return 0;
}

void draft_discard(struct draft *draft, const struct place *place)
{
	if (draft->name[0])
		unlinkat(place->folder, draft->name, 0);
	draft->name[0] = '\0';
}
