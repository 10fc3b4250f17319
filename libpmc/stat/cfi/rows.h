/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Finished unwind tables, with reference counts. Images whose rows are equal
 * share one table, even if their build ids differ.
 */
#ifndef STAT_ROWS_H
#define STAT_ROWS_H

#include <hwpmc.h>

#include "../base/hashmap.h"
#include "../base/vector.h"

struct stat_rows {
	struct hwpmc_unwind_row *rows;
	uint32_t count;
	size_t users;
	uint64_t marked; /* the last sweep of the table cache that kept it */
};

static inline size_t stat_rows_bytes(const struct stat_rows *rows)
{
	return rows ? rows->count * sizeof(*rows->rows) : 0;
}

/*
 * Returns a reference to the table in all that has the rows in compiled, adding
 * it if it is new, or NULL if memory ran out. compiled must have at least one
 * row, and is always left empty.
 */
struct stat_rows *stat_rows_get(struct stat_hashmap *all,
				struct stat_vector *compiled);

/* Drops a reference. rows may be NULL. */
void stat_rows_put(struct stat_hashmap *all, struct stat_rows *rows);

#endif /* STAT_ROWS_H */
