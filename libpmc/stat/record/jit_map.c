// SPDX-License-Identifier: BSD-2-Clause
/*
 * Reads a JIT's map as it grows, and logs the names that samples need.
 *
 * The lines of a map carry no time. If one line replaces another at the same
 * addresses, the code changed at some unknown moment before the map was last
 * written. A sample from before that write could belong to either line, so it
 * gets no name.
 */
#include "jit_map.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "../base/clock.h"

#define MAX_MAP_BYTES  (1 << 30)
#define MAX_NAME_BYTES 1024
#define READ_BYTES     (1 << 16)
#define MAX_UNNAMED    (1 << 20)

/* An address that had no name when it was first sampled. */
struct unnamed {
	uint64_t first_ns;
	uint64_t key;
};

struct stat_jit_map {
	int32_t pid;
	int error;
	struct stat_jit_file file;
	/* All lines written before this time have been read. */
	uint64_t read_ns;
	off_t offset;
	ino_t inode;
	struct stat_set names;
	/*
	 * Its objects are names. A value is the time from which the name is
	 * certain.
	 */
	struct stat_ranges *symbols;
	struct stat_ranges
		*logged; /* The names as a reader of the log has them. */
	struct stat_set unnamed;
};

struct stat_jit_map *stat_jit_map_open(struct stat_jit_roots *roots,
				       int32_t pid, uint64_t since_ns)
{
	struct stat_jit_map *map = calloc(1, sizeof(*map));

	if (!map)
		return NULL;
	map->pid = pid;
	stat_jit_file_init(&map->file, roots, pid, since_ns);
	return map;
}

int32_t stat_jit_map_pid(const struct stat_jit_map *map)
{
	return map->pid;
}

/* Returns the time from which a new line's name is certain, or 0 for always. */
static uint64_t certain_from(const struct stat_jit_map *map,
			     const struct stat_range *range,
			     uint64_t written_ns)
{
	const struct stat_range *old =
		stat_ranges_from(map->symbols, range->start);
	uint64_t ns = 0;

	for (; old && old->start < range->end;
	     old = stat_ranges_from(map->symbols, old->end))
		ns = MAX(ns, old->object == range->object ? old->value :
							    written_ns);
	return ns;
}

/*
 * Takes "START SIZE name", with hexadecimal numbers, and ignores other lines.
 */
static int add_line(struct stat_jit_map *map, char *line, uint64_t written_ns)
{
	struct stat_range range = { 0 };
	char *size, *name;
	size_t length;

	range.start = strtoull(line, &size, 16);
	range.end = stat_range_end(range.start, strtoull(size, &name, 16));
	if (size == line || name == size || !strspn(size, " \t") ||
	    !strspn(name, " \t"))
		return 0;
	name += strspn(name, " \t");
	length = strnlen(name, MAX_NAME_BYTES - 1);
	while (length && strchr(" \t\r", name[length - 1]))
		length--;
	name[length] = '\0';
	if (!length)
		return 0;
	range.object = (void *)stat_set_string(&map->names, name);
	range.value = certain_from(map, &range, written_ns);
	return range.object ? stat_ranges_set(&map->symbols, range) : -1;
}

/*
 * A line without a newline may be half written, so only the last read takes it.
 */
static int read_lines(struct stat_jit_map *map, int fd, off_t size,
		      uint64_t written_ns, bool is_last)
{
	char *buffer = malloc(READ_BYTES + 1);
	bool overlong = false;
	int result = buffer ? 0 : -1;

	while (!result && map->offset < size) {
		ssize_t bytes = pread(fd, buffer,
				      MIN(READ_BYTES, size - map->offset),
				      map->offset);
		char *line = buffer, *end;

		if (bytes <= 0)
			break;
		if (is_last && map->offset + bytes == size)
			buffer[bytes++] = '\n';
		while (!result &&
		       (end = memchr(line, '\n', buffer + bytes - line))) {
			*end = '\0';
			result = overlong ? 0 : add_line(map, line, written_ns);
			overlong = false;
			line = end + 1;
		}
		if (line == buffer && bytes < READ_BYTES)
			break;
		overlong = line == buffer;
		map->offset += overlong ? bytes : line - buffer;
	}
	free(buffer);
	return result;
}

/*
 * Returns whether the file continues what was read. Some runtimes rewrite it.
 */
static bool continues(const struct stat_jit_map *map, int fd,
		      const struct stat *status)
{
	char last;

	return status->st_ino == map->inode &&
	       pread(fd, &last, 1, map->offset - 1) == 1 && last == '\n';
}

static int refresh(struct stat_jit_map *map, bool is_last)
{
	struct stat status;
	int fd, result;

	map->read_ns = stat_now_ns();
	fd = stat_jit_file_open(&map->file, &status);
	/* Most processes have no map, and an empty one counts as none. */
	map->error = fd >= 0 || errno == ENOENT || errno == ENOEXEC ? 0 : errno;
	if (fd < 0)
		return 0;
	if (!continues(map, fd, &status))
		map->offset = 0;
	map->inode = status.st_ino;
	if (status.st_size > MAX_MAP_BYTES) {
		/* Lines that go unread may replace the names that are known. */
		stat_ranges_put(map->symbols);
		map->symbols = NULL;
		map->error = EFBIG;
		status.st_size = 0;
	}
	result = read_lines(map, fd, status.st_size,
			    MIN(stat_changed_ns(&status), stat_now_ns()),
			    is_last);
	close(fd);
	return result;
}

static int log_symbol(struct stat_jit_map *map, struct stat_stage *output,
		      struct stat_range range, uint64_t address, uint64_t ns)
{
	const struct stat_range *logged =
		stat_ranges_find(map->logged, address);
	struct {
		struct pmclog_record_symbol symbol;
		char name[MAX_NAME_BYTES];
	} record;
	size_t length;

	if (logged && logged->object == range.object)
		return 0;
	length = strlen(range.object);
	memset(&record, 0, sizeof(record));
	memcpy(record.name, range.object, length);
	record.symbol = (struct pmclog_record_symbol){
		.record.header = HWPMC_RECORD_HEADER(
			PMCLOG_RECORD_SYMBOL,
			sizeof(record.symbol) + roundup(length + 1, 8)),
		.record.time_ns = ns,
		.pid = map->pid,
		.name_offset = sizeof(record.symbol),
		.module_offset = sizeof(record.symbol) + length,
		.start = range.start,
		.length = range.end - range.start,
	};
	output->ops->record(output, &record.symbol.record);
	return stat_ranges_set(&map->logged, range);
}

int stat_jit_map_name(struct stat_jit_map *map, struct stat_stage *output,
		      uint64_t address, uint64_t ns)
{
	static char no_name[] = "";
	const struct stat_range *found;
	struct unnamed *unnamed;

	/* Samples are read in batches, so this reads the map once for each. */
	if (ns >= map->read_ns && refresh(map, false))
		return -1;
	found = stat_ranges_find(map->symbols, address);
	if (found) {
		struct stat_range range = *found;

		if (ns < range.value)
			range.object = no_name;
		return log_symbol(map, output, range, address, ns);
	}
	if (map->unnamed.objects.count >= MAX_UNNAMED)
		return 0;
	unnamed = STAT_SET_GET(&map->unnamed, struct unnamed, &address);
	if (unnamed && !unnamed->first_ns)
		unnamed->first_ns = ns;
	return unnamed ? 0 : -1;
}

int stat_jit_map_finish(struct stat_jit_map *map, struct stat_stage *output)
{
	const struct unnamed *unnamed;

	if (map->unnamed.objects.count && refresh(map, true))
		return errno;
	stat_ranges_put(map->logged);
	map->logged = NULL;
	STAT_FOR_EACH_POINTER(unnamed, &map->unnamed.objects) {
		const struct stat_range *found =
			stat_ranges_find(map->symbols, unnamed->key);

		if (found && !found->value &&
		    log_symbol(map, output, *found, unnamed->key,
			       unnamed->first_ns))
			return errno;
	}
	return map->error;
}

void stat_jit_map_close(struct stat_jit_map *map)
{
	stat_jit_file_exit(&map->file);
	stat_ranges_put(map->symbols);
	stat_ranges_put(map->logged);
	stat_set_free(&map->names);
	stat_set_free(&map->unnamed);
	free(map);
}
