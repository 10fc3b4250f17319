/* SPDX-License-Identifier: BSD-2-Clause */
/* Where the path of an output leads, and whether it may be followed there. */
#ifndef TOOL_PLACE_H
#define TOOL_PLACE_H

#include <limits.h>
#include <stdbool.h>
#include <sys/stat.h>

/* A name in a folder that is held open, so that no later link can move it. */
struct place {
	int folder;
	struct stat folder_status;
	char name[NAME_MAX + 1];
	bool exists;
	struct stat status; /* if it exists; never that of a symbolic link */
	bool is_descriptor; /* the name is a link of /proc, as for /dev/fd/3 */
};

/* Beside errno's values: another user's link leads where it should not. */
#define PLACE_FORBIDDEN_LINK (-1)

/* Follows every link, also a dangling one. Returns 0 or the error. */
int place_find(struct place *place, const char *path);
void place_close(struct place *place);

/* Opens the file that exists there. ESTALE: it is now another. */
int place_open(const struct place *place, int flags);

/* Whether a stranger has put this file into a folder such as /tmp. */
bool place_is_planted(const struct place *place);
/* Whether the place is this process's descriptor of that number. */
bool place_is_descriptor(const struct place *place, int fd);

static inline bool same_file(const struct stat *a, const struct stat *b)
{
	return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

#endif /* TOOL_PLACE_H */
