// SPDX-License-Identifier: BSD-2-Clause
/* Finds mapped files by their digests, and forgets the least recently used. */
#include "mapped_file.h"

#include <stdlib.h>
#include <unistd.h>

#include <libiberty/hashtab.h>

#define QUEUE_MAX 8192

uint64_t stat_mapped_digest(const struct stat_identity *identity)
{
	uint64_t high = iterative_hash(identity, sizeof(*identity), 1);

	return (high << 32 | iterative_hash(identity, sizeof(*identity), 2)) ?:
									       1;
}

static void free_file(struct stat_mapped_file *file)
{
	if (file->state == STAT_MAPPED_HELD)
		close(file->fd);
	free(file->path);
	free(file);
}

static struct stat_mapped_queue *queue_of(struct stat_mapped_table *table,
					  const struct stat_mapped_file *file)
{
	if (file->state == STAT_MAPPED_HELD)
		return &table->held;
	return file->state == STAT_MAPPED_SPOOLED ? &table->spooled :
						    &table->others;
}

static void dequeue(struct stat_mapped_table *table,
		    struct stat_mapped_file *file)
{
	struct stat_mapped_queue *queue = queue_of(table, file);

	TAILQ_REMOVE(&queue->files, file, link);
	queue->count--;
}

static void enqueue(struct stat_mapped_table *table,
		    struct stat_mapped_file *file)
{
	struct stat_mapped_queue *queue = queue_of(table, file);

	if (queue->count == QUEUE_MAX) {
		struct stat_mapped_file *oldest = TAILQ_FIRST(&queue->files);

		dequeue(table, oldest);
		STAT_HASHMAP_REMOVE(&table->by_digest, &oldest->digest);
		free_file(oldest);
	}
	if (!queue->count++)
		TAILQ_INIT(&queue->files);
	TAILQ_INSERT_TAIL(&queue->files, file, link);
}

struct stat_mapped_file *stat_mapped_find(struct stat_mapped_table *table,
					  uint64_t digest)
{
	struct stat_mapped_file *file =
		STAT_HASHMAP_FIND(&table->by_digest, &digest);

	if (file && TAILQ_NEXT(file, link)) {
		dequeue(table, file);
		enqueue(table, file);
	}
	return file;
}

struct stat_mapped_file *stat_mapped_add(struct stat_mapped_table *table,
					 uint64_t digest)
{
	struct stat_mapped_file *file = calloc(1, sizeof(*file));

	if (!file)
		return NULL;
	file->digest = digest;
	if (STAT_HASHMAP_ADD(&table->by_digest, &file->digest, file)) {
		free(file);
		return NULL;
	}
	enqueue(table, file);
	return file;
}

void stat_mapped_set_state(struct stat_mapped_table *table,
			   struct stat_mapped_file *file,
			   enum stat_mapped_state state)
{
	dequeue(table, file);
	if (file->state == STAT_MAPPED_HELD)
		close(file->fd);
	file->state = state;
	enqueue(table, file);
}

void stat_mapped_free(struct stat_mapped_table *table)
{
	struct stat_mapped_file *file;

	STAT_HASHMAP_FOR_EACH(file, &table->by_digest)
		free_file(file);
	stat_hashmap_free(&table->by_digest);
	*table = (struct stat_mapped_table){ 0 };
}
