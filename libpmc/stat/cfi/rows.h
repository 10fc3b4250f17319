/* SPDX-License-Identifier: BSD-2-Clause */
/* Finished tables. Images with equal rows share them, whatever their build ids. */
#ifndef STAT_ROWS_H
#define STAT_ROWS_H

#include <hwpmc.h>

#include "../base/vector.h"

struct htab;

struct stat_rows {
	struct hwpmc_unwind_row *rows;
	uint32_t count;
	uint32_t hash;
	size_t users;
	uint64_t marked; /* the last sweep that kept it */
};

static inline size_t stat_rows_bytes(const struct stat_rows *rows)
{
	return rows ? rows->count * sizeof(*rows->rows) : 0;
}

/* Empties compiled, which has rows. *all starts as NULL. NULL: out of memory. */
struct stat_rows *stat_rows_get(struct htab **all,
				struct stat_vector *compiled);
/* rows may be NULL. */
void stat_rows_put(struct htab *all, struct stat_rows *rows);

#endif /* STAT_ROWS_H */
