// SPDX-License-Identifier: BSD-2-Clause
/* Creates temporary files with O_TMPFILE or a random name, and renames them. */
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/random.h>
#include <unistd.h>

#include "tempfile.h"
#include "tool.h"

#define DESCRIPTORS "/proc/self/fd"

static void choose_name(struct tempfile *tempfile)
{
	uint64_t number;

	if (getrandom(&number, sizeof(number), GRND_NONBLOCK) != sizeof(number))
		number = monotonic_ns();
	snprintf(tempfile->name, sizeof(tempfile->name), ".hwpmc-%016" PRIx64,
		 number);
}

int tempfile_create(struct tempfile *tempfile, const struct dir_entry *entry,
		    mode_t mode)
{
	const int flags = O_RDWR | O_CLOEXEC;
	int fd = -1;

	tempfile->name[0] = '\0';
	/* A file without a name can be linked only through /proc. */
	if (!access(DESCRIPTORS, X_OK))
		fd = openat(entry->folder, ".", flags | O_TMPFILE, mode);
	if (fd >= 0)
		return fd;
	choose_name(tempfile);
	fd = openat(entry->folder, tempfile->name, flags | O_CREAT | O_EXCL,
		    mode);
	if (fd < 0)
		tempfile->name[0] = '\0';
	return fd;
}

int tempfile_commit(struct tempfile *tempfile, const struct dir_entry *entry,
		    int fd)
{
	char link[32];

	/* Only a rename can replace a file, and a rename needs an old name. */
	if (!tempfile->name[0]) {
		snprintf(link, sizeof(link), DESCRIPTORS "/%d", fd);
		choose_name(tempfile);
		if (linkat(AT_FDCWD, link, entry->folder, tempfile->name,
			   AT_SYMLINK_FOLLOW)) {
			tempfile->name[0] = '\0';
			return -1;
		}
	}
	if (renameat(entry->folder, tempfile->name, entry->folder, entry->name))
		return -1;
	tempfile->name[0] = '\0';
	return 0;
}

void tempfile_discard(struct tempfile *tempfile, const struct dir_entry *entry)
{
	if (tempfile->name[0])
		unlinkat(entry->folder, tempfile->name, 0);
	tempfile->name[0] = '\0';
}
