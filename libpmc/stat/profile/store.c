// SPDX-License-Identifier: BSD-2-Clause
/*
 * Keeps samples in blocks, each sorted by time and packed as variable-length
 * integers. A block is never rewritten, so adding takes the same time however
 * large the store is.
 *
 * Blocks can overlap in time, because a log holds each CPU's samples in batches
 * and because logs can be joined. The iterator therefore merges them. It starts
 * on a block only when time has reached that block's first sample, so it merges
 * few blocks at once, and it never decodes a block outside its range.
 */
#include "store.h"

#include <stdlib.h>

#define BLOCK_SAMPLES	 4096
#define VARINT_BYTES_MAX 10
#define SAMPLE_BYTES_MAX ((size_t)5 * VARINT_BYTES_MAX)

struct pending_sample {
	struct stat_stored_sample sample;
	size_t arrival; /* makes the sort stable */
};

struct block {
	uint64_t first_ns;
	uint64_t last_ns;
	size_t nr_samples;
	unsigned char *bytes;
};

/* A position in one block. */
struct stat_store_cursor {
	struct stat_stored_sample sample; /* the next one to be returned */
	const unsigned char *next; /* the encoding of the one after it */
	size_t nr_left; /* samples that are not decoded yet */
	const struct block *block;
};

static unsigned char *put_varint(unsigned char *at, uint64_t value)
{
	for (; value >= 0x80; value >>= 7)
		*at++ = value | 0x80;
	*at++ = value;
	return at;
}

static uint64_t get_varint(const unsigned char **at)
{
	uint64_t value = 0;

	for (int shift = 0;; shift += 7) {
		unsigned char byte = *(*at)++;

		value |= (uint64_t)(byte & 0x7f) << shift;
		if (byte < 0x80)
			return value;
	}
}

/*
 * A thread or a weight is written as the bits that differ from those of the
 * sample before, which makes a repeated value one byte.
 */
static unsigned char *encode(unsigned char *at,
			     const struct stat_stored_sample *previous,
			     const struct stat_stored_sample *sample)
{
	at = put_varint(at, sample->time_ns - previous->time_ns);
	at = put_varint(at, sample->weight ^ previous->weight);
	at = put_varint(at, sample->stack);
	at = put_varint(at, (uint32_t)(sample->tid ^ previous->tid));
	return put_varint(at, sample->cpu);
}

static void decode_next(struct stat_store_cursor *cursor)
{
	struct stat_stored_sample *sample = &cursor->sample;
	const unsigned char *at = cursor->next;

	sample->time_ns += get_varint(&at);
	sample->weight ^= get_varint(&at);
	sample->stack = get_varint(&at);
	sample->tid ^= (int32_t)get_varint(&at);
	sample->cpu = get_varint(&at);
	cursor->next = at;
	cursor->nr_left--;
}

static int compare_pending(const void *left, const void *right)
{
	const struct pending_sample *a = left, *b = right;

	if (a->sample.time_ns != b->sample.time_ns)
		return STAT_ORDER(a->sample.time_ns, b->sample.time_ns);
	return STAT_ORDER(a->arrival, b->arrival);
}

/* Turns the pending samples, of which there is at least one, into a block. */
static int pack_pending(struct stat_store *store)
{
	const struct pending_sample *pending = store->pending.items;
	size_t count = store->pending.count;
	struct stat_stored_sample previous = { 0 };
	unsigned char *bytes = malloc(count * SAMPLE_BYTES_MAX), *end = bytes;
	struct block *block =
		bytes ? stat_vector_grow(&store->blocks, sizeof(*block), 1) :
			NULL;

	if (!block) {
		free(bytes);
		return -1;
	}
	stat_vector_sort(&store->pending, sizeof(*pending), compare_pending);
	for (size_t i = 0; i < count; i++) {
		end = encode(end, &previous, &pending[i].sample);
		previous = pending[i].sample;
	}
	block->first_ns = pending[0].sample.time_ns;
	block->last_ns = previous.time_ns;
	block->nr_samples = count;
	block->bytes = realloc(bytes, end - bytes) ?: bytes;
	store->pending.count = 0;
	return 0;
}

int stat_store_add(struct stat_store *store,
		   const struct stat_stored_sample *sample)
{
	struct pending_sample *pending;

	if (store->pending.count == BLOCK_SAMPLES && pack_pending(store))
		return -1;
	pending = stat_vector_grow(&store->pending, sizeof(*pending), 1);
	if (!pending)
		return -1;
	*pending = (struct pending_sample){ *sample, store->pending.count };
	return 0;
}

void stat_store_free(struct stat_store *store)
{
	STAT_FOR_EACH(struct block, block, &store->blocks)
		free(block->bytes);
	stat_vector_free(&store->blocks);
	stat_vector_free(&store->pending);
}

/* Of two samples of equal time, that of the older block was added first. */
static int compare_cursors(const void *left, const void *right)
{
	const struct stat_store_cursor *a = left, *b = right;

	if (a->sample.time_ns != b->sample.time_ns)
		return STAT_ORDER(a->sample.time_ns, b->sample.time_ns);
	return STAT_ORDER(a->block, b->block);
}

int stat_store_iter_init(struct stat_store_iter *iter, struct stat_store *store,
			 uint64_t first_ns, uint64_t last_ns)
{
	struct stat_store_cursor *cursors;
	size_t count = 0;

	if (store->pending.count && pack_pending(store))
		return -1;
	cursors = calloc(store->blocks.count + 1, sizeof(*cursors));
	if (!cursors)
		return -1;
	STAT_FOR_EACH(const struct block, block, &store->blocks) {
		if (block->last_ns < first_ns || block->first_ns > last_ns)
			continue;
		cursors[count].block = block;
		cursors[count].next = block->bytes;
		cursors[count].nr_left = block->nr_samples;
		decode_next(&cursors[count++]);
	}
	qsort(cursors, count, sizeof(*cursors), compare_cursors);
	*iter = (struct stat_store_iter){ .first_ns = first_ns,
					  .last_ns = last_ns,
					  .cursors = cursors,
					  .nr_cursors = count };
	return 0;
}

static void swap_cursors(struct stat_store_cursor *a,
			 struct stat_store_cursor *b)
{
	struct stat_store_cursor saved = *a;

	*a = *b;
	*b = saved;
}

/*
 * One array holds all cursors. Those below heap_size are being read, and form a
 * binary heap with the earliest sample on top. Those from nr_started on have not
 * been reached, and are sorted. The heap never outgrows nr_started, so the two
 * parts do not meet.
 */
static void start_cursor(struct stat_store_iter *iter)
{
	struct stat_store_cursor *heap = iter->cursors;
	size_t at = iter->heap_size++;

	heap[at] = iter->cursors[iter->nr_started++];
	for (; at && compare_cursors(&heap[at], &heap[(at - 1) / 2]) < 0;
	     at = (at - 1) / 2)
		swap_cursors(&heap[at], &heap[(at - 1) / 2]);
}

/* Moves the cursor on top of the heap to its next sample, or drops it. */
static void advance_top(struct stat_store_iter *iter)
{
	struct stat_store_cursor *heap = iter->cursors;

	if (heap[0].nr_left)
		decode_next(&heap[0]);
	else
		heap[0] = heap[--iter->heap_size];
	for (size_t at = 0, child; (child = 2 * at + 1) < iter->heap_size;
	     at = child) {
		if (child + 1 < iter->heap_size &&
		    compare_cursors(&heap[child + 1], &heap[child]) < 0)
			child++;
		if (compare_cursors(&heap[at], &heap[child]) < 0)
			break;
		swap_cursors(&heap[at], &heap[child]);
	}
}

bool stat_store_iter_next(struct stat_store_iter *iter,
			  struct stat_stored_sample *sample)
{
	const struct stat_store_cursor *top = iter->cursors;

	do {
		if (iter->nr_started < iter->nr_cursors &&
		    (!iter->heap_size ||
		     compare_cursors(&iter->cursors[iter->nr_started], top) <
			     0))
			start_cursor(iter);
		if (!iter->heap_size || top->sample.time_ns > iter->last_ns)
			return false;
		*sample = top->sample;
		advance_top(iter);
	} while (sample->time_ns < iter->first_ns);
	return true;
}

void stat_store_iter_exit(struct stat_store_iter *iter)
{
	free(iter->cursors);
}
