/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * A temporary file that later replaces a directory entry in one step. Until
 * then it has no name, or a hidden one if O_TMPFILE cannot be used.
 */
#ifndef TOOL_TEMPFILE_H
#define TOOL_TEMPFILE_H

#include "dir_entry.h"

struct tempfile {
	char name[32]; /* the hidden name, or empty */
};

/*
 * Creates the file in the entry's folder. Returns a descriptor for reading and
 * writing, or -1 with errno set.
 */
int tempfile_create(struct tempfile *tempfile, const struct dir_entry *entry,
		    mode_t mode);
/* Gives the file the entry's name. Returns 0, or -1 with errno set. */
int tempfile_commit(struct tempfile *tempfile, const struct dir_entry *entry,
		    int fd);
/* Removes the hidden name, if there is one. */
void tempfile_discard(struct tempfile *tempfile, const struct dir_entry *entry);

#endif /* TOOL_TEMPFILE_H */
