// SPDX-License-Identifier: BSD-2-Clause
/* Compiles an image's rules into rows, and keeps those in the user's cache. */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

#include "machine.h"

#define ROW_BYTES    sizeof(struct hwpmc_unwind_row)
#define CACHE_FOLDER "unwind"

/* The number goes up whenever some image would get other rows. */
#define CACHE_MAGIC "hwpmcUW2"

struct cache_header {
	char magic[8];
	uint32_t source; /* the checksum of stat_rules_identity() */
	uint32_t rows_crc;
};

static int add_row(struct stat_vector *rows, uint32_t offset, uint32_t rule)
{
	struct hwpmc_unwind_row *row = rows->items;

	if (rule == STAT_RULE_PADDING ||
	    (rows->count && row[rows->count - 1].rule == rule))
		return 0;
	if (rows->count == HWPMC_UNWIND_ROWS_MAX) {
		errno = E2BIG;
		return -1;
	}
	row = stat_vector_grow(rows, ROW_BYTES, 1);
	if (!row)
		return -1;
	*row = (struct hwpmc_unwind_row){ offset, rule };
	return 0;
}

int stat_table_compile(struct stat_table *table, struct stat_rules *rules,
		       unsigned int count)
{
	for (; count && !table->is_whole; count--) {
		uint64_t offset = table->next_offset;

		if (add_row(&table->rows, offset,
			    stat_rules_at(rules, offset, &table->next_offset)))
			return -1;
		table->is_whole = table->next_offset == UINT64_MAX;
	}
	return 0;
}

static int locate(char path[PATH_MAX], struct cache_header *header,
		  const struct stat_rules *rules)
{
	struct stat_identity identity =
		stat_rules_identity(rules, &header->source);

	memcpy(header->magic, CACHE_MAGIC, sizeof(header->magic));
	if (identity.id_bytes)
		return stat_cache_path(path, CACHE_FOLDER, &identity);
	errno = ENOENT;
	return -1;
}

static uint32_t crc_of(const struct stat_vector *rows)
{
	return crc32_z(0, rows->items, rows->count * ROW_BYTES);
}

static bool are_valid(const struct hwpmc_unwind_row *rows, size_t count)
{
	for (size_t i = 0; i < count; i++)
		if (!stat_machine_valid(rows[i].rule) ||
		    (i && rows[i].offset <= rows[i - 1].offset))
			return false;
	return true;
}

static bool read_rows(struct stat_vector *rows, int fd,
		      struct cache_header expected)
{
	struct cache_header header;
	struct stat status;
	size_t bytes;

	if (fstat(fd, &status))
		return false;
	bytes = status.st_size - sizeof(header);
	if (!bytes || bytes % ROW_BYTES ||
	    bytes / ROW_BYTES > HWPMC_UNWIND_ROWS_MAX ||
	    read(fd, &header, sizeof(header)) != sizeof(header) ||
	    !stat_vector_grow(rows, ROW_BYTES, bytes / ROW_BYTES) ||
	    read(fd, rows->items, bytes) != (ssize_t)bytes)
		return false;
	expected.rows_crc = crc_of(rows);
	return !memcmp(&header, &expected, sizeof(header)) &&
	       are_valid(rows->items, rows->count);
}

int stat_table_load(struct stat_table *table, const struct stat_rules *rules)
{
	struct cache_header expected;
	char path[PATH_MAX];
	int fd;

	if (locate(path, &expected, rules))
		return -1;
	fd = stat_reopen_regular(open(path, O_PATH | O_CLOEXEC));
	if (fd < 0)
		return -1;
	table->is_whole = read_rows(&table->rows, fd, expected);
	stat_cache_touch(fd);
	close(fd);
	if (table->is_whole)
		return 0;
	stat_vector_free(&table->rows);
	errno = EBADMSG;
	return -1;
}

struct contents {
	struct cache_header header;
	const struct stat_vector *rows;
};

static int write_contents(int fd, const void *context)
{
	const struct contents *contents = context;
	ssize_t bytes = contents->rows->count * ROW_BYTES;

	errno = ENOSPC;
	if (write(fd, &contents->header, sizeof(contents->header)) !=
		    sizeof(contents->header) ||
	    write(fd, contents->rows->items, bytes) != bytes)
		return -1;
	return 0;
}

int stat_table_save(const struct stat_table *table,
		    const struct stat_rules *rules)
{
	struct contents contents = { .header.rows_crc = crc_of(&table->rows),
				     .rows = &table->rows };
	char path[PATH_MAX];

	if (stat_rules_failed(rules)) {
		errno = EIO;
		return -1;
	}
	if (locate(path, &contents.header, rules))
		return -1;
	return stat_cache_write(path, write_contents, &contents);
}
