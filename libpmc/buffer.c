// SPDX-License-Identifier: BSD-2-Clause
/* Grows a queue of bytes, and builds records at its end. */
#include "buffer.h"

#include <stdlib.h>
#include <string.h>

int pmc_buffer_grow(struct pmc_buffer *buffer, size_t bytes)
{
	size_t queued = pmc_buffer_bytes(buffer);
	/*
	 * Doubling makes moves rare, so the total cost of queueing is linear.
	 */
	size_t wanted = 2 * queued + bytes + 1024;

	if (buffer->capacity < wanted) {
		char *data = realloc(buffer->data, wanted);

		if (!data)
			return pmc_fail_memory();
		buffer->data = data;
		buffer->capacity = wanted;
	}
	memmove(buffer->data, pmc_buffer_front(buffer), queued);
	buffer->start = 0;
	buffer->end = queued;
	return 0;
}

int pmc_buffer_append(struct pmc_buffer *buffer, const void *data, size_t bytes)
{
	void *room = pmc_buffer_reserve(buffer, bytes);

	if (!room)
		return -1;
	memcpy(room, data, bytes);
	buffer->end += bytes;
	return 0;
}

void pmc_buffer_free(struct pmc_buffer *buffer)
{
	free(buffer->data);
	*buffer = (struct pmc_buffer){ 0 };
}

void *pmc_buffer_add_record(struct pmc_buffer *buffer, unsigned int type,
			    size_t bytes, uint64_t time_ns)
{
	size_t length = (bytes + 7) & ~(size_t)7;
	struct hwpmc_record *record = pmc_buffer_reserve(buffer, length);

	if (!record)
		return NULL;
	memset(record, 0, length);
	record->header = HWPMC_RECORD_HEADER(type, length);
	record->time_ns = time_ns;
	buffer->end += length;
	return record;
}

void *pmc_buffer_add_with_text(struct pmc_buffer *buffer, unsigned int type,
			       size_t size, size_t offset_field,
			       const char *text, uint64_t time_ns)
{
	size_t length = strnlen(text, PMCLOG_PATH_MAX - 1);
	uint16_t offset = size;
	char *record;

	record =
		pmc_buffer_add_record(buffer, type, size + length + 1, time_ns);
	if (record) {
		memcpy(record + offset_field, &offset, sizeof(offset));
		memcpy(record + size, text, length);
	}
	return record;
}

const struct hwpmc_record *pmc_buffer_take_record(struct pmc_buffer *buffer)
{
	const struct hwpmc_record *record;

	if (!pmc_buffer_bytes(buffer))
		return NULL;
	record = pmc_buffer_front(buffer);
	buffer->start += HWPMC_RECORD_LENGTH(record->header);
	return record;
}
