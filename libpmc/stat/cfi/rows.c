// SPDX-License-Identifier: BSD-2-Clause
/* Keeps one copy of each unwind table, in a map whose keys are the rows. */
#include "rows.h"

#include <stdlib.h>

/* Adds a table, which takes the rows from compiled. */
static struct stat_rows *add(struct stat_hashmap *all,
			     struct stat_vector *compiled, size_t bytes)
{
	struct stat_rows *rows = calloc(1, sizeof(*rows));

	if (!rows)
		return NULL;
	/* A vector has up to twice the room that it needs. */
	rows->rows = realloc(compiled->items, bytes) ?: compiled->items;
	rows->count = compiled->count;
	compiled->items = NULL;
	if (!stat_hashmap_add(all, rows->rows, bytes, rows))
		return rows;
	free(rows->rows);
	free(rows);
	return NULL;
}

struct stat_rows *stat_rows_get(struct stat_hashmap *all,
				struct stat_vector *compiled)
{
	size_t bytes = compiled->count * sizeof(struct hwpmc_unwind_row);
	struct stat_rows *rows = stat_hashmap_find(all, compiled->items, bytes);

	if (!rows)
		rows = add(all, compiled, bytes);
	if (rows)
		rows->users++;
	stat_vector_free(compiled);
	return rows;
}

void stat_rows_put(struct stat_hashmap *all, struct stat_rows *rows)
{
	if (!rows || --rows->users)
		return;
	stat_hashmap_remove(all, rows->rows, stat_rows_bytes(rows));
	free(rows->rows);
	free(rows);
}
