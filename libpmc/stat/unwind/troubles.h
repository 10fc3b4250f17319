/* SPDX-License-Identifier: BSD-2-Clause */
/* What went wrong with images' tables, kept after the images are gone. */
#ifndef STAT_TROUBLES_H
#define STAT_TROUBLES_H

#include <stdbool.h>

#include "../base/text.h"

#define STAT_TROUBLES_MAX 32

/* All zero is none. */
struct stat_troubles {
	struct stat_trouble {
		char *path;
		int error;
		bool is_refusal; /* the module's, of a table that was made */
	} first[STAT_TROUBLES_MAX];
	size_t count;
	bool has_more;
};

void stat_troubles_add(struct stat_troubles *troubles, const char *path,
		       int error, bool is_refusal);
void stat_troubles_tell(const struct stat_troubles *troubles,
			const struct stat_teller *teller);
void stat_troubles_free(struct stat_troubles *troubles);

#endif /* STAT_TROUBLES_H */
