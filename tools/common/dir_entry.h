/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Finds the directory entry that the path of an output leads to, and decides
 * whether the links on the way are safe to follow.
 */
#ifndef TOOL_DIR_ENTRY_H
#define TOOL_DIR_ENTRY_H

#include <limits.h>
#include <stdbool.h>
#include <sys/stat.h>

/*
 * A name in a folder. The folder is held open, so a link that is made later
 * cannot redirect the name.
 */
struct dir_entry {
	int folder;
	struct stat folder_status;
	char name[NAME_MAX + 1];
	bool exists;
	struct stat status; /* if it exists; never that of a symbolic link */
	bool is_descriptor; /* The name is a link in /proc, as for /dev/fd/3. */
};

/* An error beside those of errno: another user's link is not safe to follow. */
#define DIR_ENTRY_FORBIDDEN_LINK (-1)

/*
 * Follows every link in path, even a dangling one; the last name need not
 * exist. Returns 0, an errno or DIR_ENTRY_FORBIDDEN_LINK.
 */
int dir_entry_find(struct dir_entry *entry, const char *path);
void dir_entry_close(struct dir_entry *entry);

/*
 * Opens the entry's existing file. Fails with ESTALE if another file has taken
 * its name since the entry was found.
 */
int dir_entry_open(const struct dir_entry *entry, int flags);

/* Whether a stranger has put the file into a sticky folder such as /tmp. */
bool dir_entry_is_untrusted(const struct dir_entry *entry);
/* Whether the entry is this process's descriptor fd, reached through /proc. */
bool dir_entry_is_descriptor(const struct dir_entry *entry, int fd);

static inline bool same_file(const struct stat *a, const struct stat *b)
{
	return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

#endif /* TOOL_DIR_ENTRY_H */
