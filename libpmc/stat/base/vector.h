/* SPDX-License-Identifier: BSD-2-Clause */
/* Arrays that grow. Their items move when they do. */
#ifndef STAT_VECTOR_H
#define STAT_VECTOR_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define STAT_COUNT(array) (sizeof(array) / sizeof((array)[0]))
/* Gives -1, 0 or 1, for the comparison functions of qsort(). */
#define STAT_ORDER(a, b) (((a) > (b)) - ((a) < (b)))

/* A vector that is all zero is empty. */
struct stat_vector {
	void *items;
	size_t count;
	size_t capacity;
};

#define STAT_FOR_EACH(type, item, vector)  \
	for (type *item = (vector)->items; \
	     item && item < (type *)(vector)->items + (vector)->count; item++)

/* Adds count zeroed items and returns the first; NULL if memory ran out. */
void *stat_vector_grow(struct stat_vector *vector, size_t item_bytes,
		       size_t count);
int stat_vector_add_pointer(struct stat_vector *vector, const void *pointer);
void stat_vector_sort(struct stat_vector *vector, size_t item_bytes,
		      int (*compare)(const void *, const void *));
void stat_vector_free(struct stat_vector *vector);

static inline void *stat_vector_pointer(const struct stat_vector *vector,
					size_t index)
{
	return index < vector->count ? ((void **)vector->items)[index] : NULL;
}

/*
 * Sets the variable object to each item of a vector of pointers. The vector may
 * grow during the loop.
 */
#define STAT_FOR_EACH_POINTER(object, vector)                       \
	for (size_t object##_at = 0;                                \
	     ((object) = stat_vector_pointer(vector, object##_at)); \
	     object##_at++)

#endif /* STAT_VECTOR_H */
