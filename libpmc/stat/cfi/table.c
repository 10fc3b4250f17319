// SPDX-License-Identifier: BSD-2-Clause
/* Compiles an image's rules into a table, and keeps tables in the disk cache. */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>
#include <zlib.h>

#include "machine.h"

#define ROW_BYTES    sizeof(struct hwpmc_unwind_row)
#define CACHE_FOLDER "unwind"

/* Raise the digit whenever a change would give some image other rows. */
#define CACHE_MAGIC "hwpmcUW3"

/* In a cached file, this header is followed by the rules' inputs and the rows. */
struct cache_header {
	char magic[8];
	uint32_t nr_rows;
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

/*
 * The name also has a checksum of the facts, so that different files with one
 * build id do not evict each other's tables.
 */
int stat_table_path(char path[PATH_MAX], const struct stat_rules *rules)
{
	const struct stat_rules_inputs *inputs = stat_rules_inputs(rules);
	struct stat_identity name = inputs->identity;
	uint32_t facts =
		crc32_z(0, (const void *)&inputs->facts, sizeof(inputs->facts));

	if (!name.id_bytes) {
		errno = ENOENT;
		return -1;
	}
	name.id_bytes = MIN(name.id_bytes, sizeof(name.id) - sizeof(facts));
	memcpy(name.id + name.id_bytes, &facts, sizeof(facts));
	name.id_bytes += sizeof(facts);
	return stat_cache_path(path, CACHE_FOLDER, &name);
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

static bool read_equal(int fd, struct iovec expected)
{
	char buffer[1 << 15];

	for (size_t at = 0; at < expected.iov_len; at += sizeof(buffer)) {
		size_t bytes = MIN(expected.iov_len - at, sizeof(buffer));

		if (read(fd, buffer, bytes) != (ssize_t)bytes ||
		    memcmp(buffer, (char *)expected.iov_base + at, bytes))
			return false;
	}
	return true;
}

static bool read_rows(struct stat_vector *rows, int fd,
		      const struct stat_rules_inputs *inputs)
{
	struct cache_header header;
	struct stat status;
	size_t bytes;

	if (fstat(fd, &status) ||
	    read(fd, &header, sizeof(header)) != sizeof(header) ||
	    memcmp(header.magic, CACHE_MAGIC, sizeof(header.magic)) ||
	    !header.nr_rows || header.nr_rows > HWPMC_UNWIND_ROWS_MAX)
		return false;
	bytes = header.nr_rows * ROW_BYTES;
	if ((uint64_t)status.st_size != sizeof(header) + inputs->bytes + bytes)
		return false;
	for (size_t i = 0; i < STAT_RULES_PARTS; i++)
		if (!read_equal(fd, inputs->parts[i]))
			return false;
	return stat_vector_grow(rows, ROW_BYTES, header.nr_rows) &&
	       read(fd, rows->items, bytes) == (ssize_t)bytes &&
	       header.rows_crc == crc_of(rows) &&
	       are_valid(rows->items, rows->count);
}

int stat_table_load(struct stat_table *table, const struct stat_rules *rules)
{
	char path[PATH_MAX];
	int fd;

	if (stat_table_path(path, rules))
		return -1;
	fd = stat_reopen_regular(open(path, O_PATH | O_CLOEXEC));
	if (fd < 0)
		return -1;
	table->is_whole = read_rows(&table->rows, fd, stat_rules_inputs(rules));
	stat_cache_touch(fd);
	close(fd);
	if (table->is_whole)
		return 0;
	stat_vector_free(&table->rows);
	errno = EBADMSG;
	return -1;
}

struct contents {
	const struct stat_rules_inputs *inputs;
	const struct stat_vector *rows;
};

static int write_contents(int fd, const void *context)
{
	const struct contents *contents = context;
	const struct stat_rules_inputs *inputs = contents->inputs;
	struct cache_header header = { .nr_rows = contents->rows->count,
				       .rows_crc = crc_of(contents->rows) };
	ssize_t bytes = contents->rows->count * ROW_BYTES;

	memcpy(header.magic, CACHE_MAGIC, sizeof(header.magic));
	errno = ENOSPC;
	if (write(fd, &header, sizeof(header)) != sizeof(header) ||
	    writev(fd, inputs->parts, STAT_RULES_PARTS) !=
		    (ssize_t)inputs->bytes ||
	    write(fd, contents->rows->items, bytes) != bytes)
		return -1;
	return 0;
}

int stat_table_save(const struct stat_table *table,
		    const struct stat_rules *rules)
{
	struct contents contents = { stat_rules_inputs(rules), &table->rows };
	char path[PATH_MAX];

	if (stat_rules_failed(rules)) {
		errno = EIO;
		return -1;
	}
	if (stat_table_path(path, rules))
		return -1;
	return stat_cache_write(path, write_contents, &contents);
}
