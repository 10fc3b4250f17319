// SPDX-License-Identifier: BSD-2-Clause
#include "rows.h"

#include <stdlib.h>
#include <string.h>
#include <zlib.h>

#include <libiberty/hashtab.h>

static hashval_t hash_of(const void *object)
{
	return ((const struct stat_rows *)object)->hash;
}

static int are_equal(const void *left, const void *right)
{
	const struct stat_rows *a = left, *b = right;

	return a == b || (a->hash == b->hash && a->count == b->count &&
			  !memcmp(a->rows, b->rows, stat_rows_bytes(a)));
}

static struct stat_rows *add(struct htab *all, const struct stat_rows *new)
{
	struct stat_rows *rows = malloc(sizeof(*rows));
	void **slot = rows ? htab_find_slot(all, new, INSERT) : NULL;

	if (!slot) {
		free(rows);
		return NULL;
	}
	*rows = *new;
	/* A vector has up to twice the room that it needs. */
	rows->rows = realloc(new->rows, stat_rows_bytes(new)) ?: new->rows;
	return *slot = rows;
}

struct stat_rows *stat_rows_get(struct htab **all, struct stat_vector *compiled)
{
	struct stat_rows new = { .rows = compiled->items,
				 .count = compiled->count };
	struct stat_rows *rows = NULL;

	new.hash = crc32_z(0, compiled->items, stat_rows_bytes(&new));
	if (!*all)
		*all = htab_create_alloc(0, hash_of, are_equal, NULL, calloc,
					 free);
	if (*all)
		rows = htab_find(*all, &new);
	if (*all && !rows && (rows = add(*all, &new)))
		compiled->items = NULL;
	if (rows)
		rows->users++;
	stat_vector_free(compiled);
	return rows;
}

void stat_rows_put(struct htab *all, struct stat_rows *rows)
{
	if (!rows || --rows->users)
		return;
	htab_remove_elt(all, rows);
	free(rows->rows);
	free(rows);
}
