// SPDX-License-Identifier: BSD-2-Clause
#include "mapped.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <libiberty/hashtab.h>

#define QUEUE_MAX 8192

uint64_t stat_mapped_ticket(const struct stat_identity *identity)
{
	uint64_t high = iterative_hash(identity, sizeof(*identity), 1);

	return (high << 32 | iterative_hash(identity, sizeof(*identity), 2)) ?:
									       1;
}

/* Both take a file or a ticket, since a file begins with its ticket. */
static hashval_t ticket_hash(const void *object)
{
	return *(const uint64_t *)object;
}

static int ticket_matches(const void *a, const void *b)
{
	return *(const uint64_t *)a == *(const uint64_t *)b;
}

static void free_file(void *object)
{
	struct stat_mapped *file = object;

	if (file->state == STAT_MAPPED_HELD)
		close(file->fd);
	free(file->path);
	free(file);
}

static struct stat_mapped_queue *queue_of(struct stat_mapped_table *table,
					  const struct stat_mapped *file)
{
	if (file->state == STAT_MAPPED_HELD)
		return &table->held;
	return file->state == STAT_MAPPED_SPOOLED ? &table->spooled :
						    &table->others;
}

static void dequeue(struct stat_mapped_table *table, struct stat_mapped *file)
{
	struct stat_mapped_queue *queue = queue_of(table, file);

	TAILQ_REMOVE(&queue->files, file, link);
	queue->count--;
}

static void enqueue(struct stat_mapped_table *table, struct stat_mapped *file)
{
	struct stat_mapped_queue *queue = queue_of(table, file);

	if (queue->count == QUEUE_MAX) {
		struct stat_mapped *oldest = TAILQ_FIRST(&queue->files);

		dequeue(table, oldest);
		htab_remove_elt(table->by_ticket, oldest);
	}
	if (!queue->count++)
		TAILQ_INIT(&queue->files);
	TAILQ_INSERT_TAIL(&queue->files, file, link);
}

struct stat_mapped *stat_mapped_find(struct stat_mapped_table *table,
				     uint64_t ticket)
{
	struct stat_mapped *file =
		table->by_ticket ? htab_find(table->by_ticket, &ticket) : NULL;

	if (file && TAILQ_NEXT(file, link)) {
		dequeue(table, file);
		enqueue(table, file);
	}
	return file;
}

struct stat_mapped *stat_mapped_add(struct stat_mapped_table *table,
				    uint64_t ticket)
{
	struct stat_mapped *file = calloc(1, sizeof(*file));
	void **slot = NULL;

	if (!table->by_ticket)
		table->by_ticket = htab_create_alloc(0, ticket_hash,
						     ticket_matches, free_file,
						     calloc, free);
	if (file && table->by_ticket)
		slot = htab_find_slot(table->by_ticket, &ticket, INSERT);
	if (!slot) {
		free(file);
		return NULL;
	}
	file->ticket = ticket;
	*slot = file;
	enqueue(table, file);
	return file;
}

void stat_mapped_set_state(struct stat_mapped_table *table,
			   struct stat_mapped *file,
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
	if (table->by_ticket)
		htab_delete(table->by_ticket);
	*table = (struct stat_mapped_table){ 0 };
}

/* Judges the outcome of opening a candidate, and closes a wrong one. */
static bool has_ticket(struct stat_elf *file, int opened, uint64_t ticket)
{
	struct stat_identity identity;
	struct stat status;

	if (opened)
		return false;
	identity = stat_elf_build_id(file);
	if (identity.id_bytes && stat_mapped_ticket(&identity) == ticket)
		return true;
	if (!fstat(file->fd, &status)) {
		identity = (struct stat_identity){
			.inode = status.st_ino,
			.file_bytes = status.st_size,
			.mtime_ns = stat_mtime_ns(&status),
		};
		if (stat_mapped_ticket(&identity) == ticket)
			return true;
	}
	stat_elf_close(file);
	return false;
}

/* Gives the line of a process's maps that holds an address, or NULL. */
static char *find_mapping(int32_t pid, uint64_t address, uint64_t *start,
			  uint64_t *end)
{
	char name[32], *line = NULL, *rest;
	bool found = false;
	size_t size = 0;
	FILE *maps;

	snprintf(name, sizeof(name), "/proc/%d/maps", pid);
	maps = fopen(name, "re");
	if (!maps)
		return NULL;
	while (!found && getline(&line, &size, maps) > 0) {
		*start = strtoull(line, &rest, 16);
		*end = strtoull(rest + 1, NULL, 16);
		found = address >= *start && address < *end;
	}
	fclose(maps);
	if (found)
		return line;
	free(line);
	return NULL;
}

#define TRY(...) has_ticket(file, stat_elf_open(file, __VA_ARGS__), ticket)

/* Only the first way reaches every file, and it needs privilege. */
int stat_mapped_open(int32_t pid, uint64_t address, uint64_t ticket,
		     struct stat_elf *file, char **path)
{
	uint64_t start, end;
	char *line = find_mapping(pid, address, &start, &end);
	char *name = line ? strchr(line, '/') : NULL;

	if (name) {
		name[strcspn(name, "\n")] = '\0';
		if (TRY("/proc/%d/map_files/%" PRIx64 "-%" PRIx64, pid, start,
			end) ||
		    TRY("/proc/%d/root%s", pid, name) ||
		    TRY("/proc/%d/exe", pid)) {
			*path = memmove(line, name, strlen(name) + 1);
			return 0;
		}
	}
	free(line);
	errno = ENOENT;
	return -1;
}
