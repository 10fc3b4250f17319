/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * A new file that is to take a name later, in place of whatever has it then.
 * Until that, it has no name, or a hidden one where the filesystem needs one.
 */
#ifndef TOOL_DRAFT_H
#define TOOL_DRAFT_H

#include "place.h"

struct draft {
	char name[32]; /* the hidden one, or empty */
};

/* Returns a descriptor for reading and writing, or -1 with errno. */
int draft_create(struct draft *draft, const struct place *place, mode_t mode);
int draft_commit(struct draft *draft, const struct place *place, int fd);
/* Removes the hidden name, if there is one. */
void draft_discard(struct draft *draft, const struct place *place);

#endif /* TOOL_DRAFT_H */
