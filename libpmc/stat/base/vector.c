// SPDX-License-Identifier: BSD-2-Clause
/* Grows, sorts and frees vectors. */
#include "vector.h"

#include <stdlib.h>
#include <string.h>

void *stat_vector_grow(struct stat_vector *vector, size_t item_bytes,
		       size_t count)
{
	char *first;

	if (!vector->items || count > vector->capacity - vector->count) {
		size_t capacity = vector->count * 2 + count + 1;
		void *items = reallocarray(vector->items, capacity, item_bytes);

		if (!items)
			return NULL;
		vector->items = items;
		vector->capacity = capacity;
	}
	first = (char *)vector->items + vector->count * item_bytes;
	vector->count += count;
	return memset(first, 0, count * item_bytes);
}

int stat_vector_add_pointer(struct stat_vector *vector, const void *pointer)
{
	const void **slot =
		vector->count < vector->capacity ?
			(const void **)vector->items + vector->count++ :
			stat_vector_grow(vector, sizeof(*slot), 1);

	if (!slot)
		return -1;
	*slot = pointer;
	return 0;
}

void stat_vector_sort(struct stat_vector *vector, size_t item_bytes,
		      int (*compare)(const void *, const void *))
{
	if (vector->count)
		qsort(vector->items, vector->count, item_bytes, compare);
}

void stat_vector_free(struct stat_vector *vector)
{
	free(vector->items);
	*vector = (struct stat_vector){ 0 };
}
