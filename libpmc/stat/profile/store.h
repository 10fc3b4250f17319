/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * The store keeps single samples in about 8 bytes each, and reads any range of
 * time back in order. It knows a stack only as a number.
 */
#ifndef STAT_STORE_H
#define STAT_STORE_H

#include "../base/vector.h"

struct stat_stored_sample {
	uint64_t time_ns;
	uint64_t weight;
	/* The index of the stack, which also gives the event and the process. */
	uint32_t stack;
	int32_t tid;
	uint32_t cpu;
};

/* A zeroed store is empty. */
struct stat_store {
	struct stat_vector pending; /* samples that are in no block yet */
	struct stat_vector blocks;
};

/* Samples may be added in any order. Returns -1 if memory ran out. */
int stat_store_add(struct stat_store *store,
		   const struct stat_stored_sample *sample);
/* Leaves the store empty. */
void stat_store_free(struct stat_store *store);

/* An iterator over a range of time. The store must not change while it is used. */
struct stat_store_iter {
	uint64_t first_ns;
	uint64_t last_ns;
	struct stat_store_cursor *cursors; /* one for each block in the range */
	size_t nr_cursors;
	size_t nr_started;
	size_t heap_size;
};

/*
 * Starts to read the samples from first_ns to last_ns, both included. Returns
 * -1, with the iterator unchanged, if memory ran out.
 */
int stat_store_iter_init(struct stat_store_iter *iter, struct stat_store *store,
			 uint64_t first_ns, uint64_t last_ns);
/*
 * Gives the next sample in order of time, or returns false at the end. Samples of
 * equal time come in the order in which they were added.
 */
bool stat_store_iter_next(struct stat_store_iter *iter,
			  struct stat_stored_sample *sample);
/* This also accepts a zeroed iterator. */
void stat_store_iter_exit(struct stat_store_iter *iter);

#endif /* STAT_STORE_H */
