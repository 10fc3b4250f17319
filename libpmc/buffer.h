/* SPDX-License-Identifier: BSD-2-Clause */
/* A growing queue of bytes or of records. A zeroed struct is an empty queue. */
#ifndef PMC_BUFFER_H
#define PMC_BUFFER_H

#include "internal.h"

struct pmc_buffer {
	char *data;
	size_t start; /* the offset of the first byte still queued */
	size_t end;
	size_t capacity;
};

static inline size_t pmc_buffer_bytes(const struct pmc_buffer *buffer)
{
	return buffer->end - buffer->start;
}

static inline void *pmc_buffer_front(const struct pmc_buffer *buffer)
{
	return buffer->data + buffer->start;
}

/* Moves the queued bytes to the front, and makes room for more after them. */
int pmc_buffer_grow(struct pmc_buffer *buffer, size_t bytes);

/*
 * Returns room at the end, which the caller fills and then adds to buffer->end,
 * or NULL if memory runs out. The queued bytes may move.
 */
static inline void *pmc_buffer_reserve(struct pmc_buffer *buffer, size_t bytes)
{
	if (buffer->capacity - buffer->end <= bytes &&
	    pmc_buffer_grow(buffer, bytes))
		return NULL;
	return buffer->data + buffer->end;
}

int pmc_buffer_append(struct pmc_buffer *buffer, const void *data,
		      size_t bytes);
void pmc_buffer_free(struct pmc_buffer *buffer);

/* Appends a zeroed record of at least this size, with its header and time. */
void *pmc_buffer_add_record(struct pmc_buffer *buffer, unsigned int type,
			    size_t bytes, uint64_t time_ns);

/*
 * Appends a record of a struct of that size followed by text. The text's offset
 * is stored in the 16-bit field that lies offset_field bytes into the record.
 */
void *pmc_buffer_add_with_text(struct pmc_buffer *buffer, unsigned int type,
			       size_t size, size_t offset_field,
			       const char *text, uint64_t time_ns);

#define PMC_BUFFER_ADD_TEXT(buffer, type, name, field, text, time_ns) \
	((struct name *)pmc_buffer_add_with_text(                     \
		buffer, type, sizeof(struct name),                    \
		offsetof(struct name, field), text, time_ns))

/* Removes and returns the first record, or returns NULL if there is none. */
const struct hwpmc_record *pmc_buffer_take_record(struct pmc_buffer *buffer);

#endif /* PMC_BUFFER_H */
