// SPDX-License-Identifier: BSD-2-Clause
/*
 * Follows a JIT's map as it grows. Its lines carry no time, so where one
 * replaces another, the samples that either might explain get no name.
 */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "record.h"

#define MAX_MAP_BYTES  (1 << 30)
#define MAX_NAME_BYTES 1024
#define READ_BYTES     (1 << 16)
#define MAX_UNNAMED    (1 << 20)

/* An address that had no name when it was first sampled. */
struct unnamed {
	uint64_t first_ns;
	uint64_t key;
};

struct stat_jit {
	int32_t pid;
	int error;
	struct stat_jit_source source;
	uint64_t read_ns; /* all lines that were written by then are known */
	off_t offset;
	ino_t inode;
	struct stat_set names;
	struct stat_ranges *symbols; /* names; value: when it became certain */
	struct stat_ranges *logged; /* names, as the log's reader has them */
	struct stat_set unnamed;
};

struct stat_jit *stat_jit_open(struct stat_jit_roots *roots, int32_t pid,
			       uint64_t since_ns)
{
	struct stat_jit *jit = calloc(1, sizeof(*jit));

	if (!jit)
		return NULL;
	jit->pid = pid;
	stat_jit_source_init(&jit->source, roots, pid, since_ns);
	return jit;
}

/* When the range stopped being in doubt, if a line of this time takes it. */
static uint64_t certain_from(const struct stat_jit *jit,
			     const struct stat_range *range,
			     uint64_t written_ns)
{
	const struct stat_range *old =
		stat_ranges_from(jit->symbols, range->start);
	uint64_t ns = 0;

	for (; old && old->start < range->end;
	     old = stat_ranges_from(jit->symbols, old->end))
		ns = MAX(ns, old->object == range->object ? old->value :
							    written_ns);
	return ns;
}

/* "START SIZE name", in hexadecimal. Other lines are passed over. */
static int add_line(struct stat_jit *jit, char *line, uint64_t written_ns)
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
	range.object = (void *)stat_set_string(&jit->names, name);
	range.value = certain_from(jit, &range, written_ns);
	return range.object ? stat_ranges_set(&jit->symbols, range) : -1;
}

/* A line without its end may be half written, until the process is done. */
static int read_lines(struct stat_jit *jit, int fd, off_t size,
		      uint64_t written_ns, bool is_last)
{
	char *buffer = malloc(READ_BYTES + 1);
	bool overlong = false;
	int result = buffer ? 0 : -1;

	while (!result && jit->offset < size) {
		ssize_t bytes = pread(fd, buffer,
				      MIN(READ_BYTES, size - jit->offset),
				      jit->offset);
		char *line = buffer, *end;

		if (bytes <= 0)
			break;
		if (is_last && jit->offset + bytes == size)
			buffer[bytes++] = '\n';
		while (!result &&
		       (end = memchr(line, '\n', buffer + bytes - line))) {
			*end = '\0';
			result = overlong ? 0 : add_line(jit, line, written_ns);
			overlong = false;
			line = end + 1;
		}
		if (line == buffer && bytes < READ_BYTES)
			break;
		overlong = line == buffer;
		jit->offset += overlong ? bytes : line - buffer;
	}
	free(buffer);
	return result;
}

/* Some runtimes write the whole map anew. */
static bool continues(const struct stat_jit *jit, int fd,
		      const struct stat *status)
{
	char last;

	return status->st_ino == jit->inode &&
	       pread(fd, &last, 1, jit->offset - 1) == 1 && last == '\n';
}

static int refresh(struct stat_jit *jit, bool is_last)
{
	struct stat status;
	int fd, result;

	jit->read_ns = stat_now_ns();
	fd = stat_jit_source_open(&jit->source, &status);
	/* Most processes have none, and an empty one counts as none. */
	jit->error = fd >= 0 || errno == ENOENT || errno == ENOEXEC ? 0 : errno;
	if (fd < 0)
		return 0;
	if (!continues(jit, fd, &status))
		jit->offset = 0;
	jit->inode = status.st_ino;
	if (status.st_size > MAX_MAP_BYTES) {
		/* What is known may have been replaced by now. */
		stat_ranges_put(jit->symbols);
		jit->symbols = NULL;
		jit->error = EFBIG;
		status.st_size = 0;
	}
	result = read_lines(jit, fd, status.st_size,
			    MIN(stat_changed_ns(&status), stat_now_ns()),
			    is_last);
	close(fd);
	return result;
}

static int log_symbol(struct stat_jit *jit, struct pmc_log *log,
		      struct stat_range range, uint64_t address, uint64_t ns)
{
	const struct stat_range *logged =
		stat_ranges_find(jit->logged, address);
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
		.pid = jit->pid,
		.name_offset = sizeof(record.symbol),
		.module_offset = sizeof(record.symbol) + length,
		.start = range.start,
		.length = range.end - range.start,
	};
	pmc_log_write(log, &record.symbol.record);
	return stat_ranges_set(&jit->logged, range);
}

int stat_jit_touch(struct stat_jit *jit, struct pmc_log *log, uint64_t address,
		   uint64_t ns)
{
	static char no_name[] = "";
	const struct stat_range *found;
	struct unnamed *unnamed;

	/* Samples come in batches, so this is once for each batch. */
	if (ns >= jit->read_ns && refresh(jit, false))
		return -1;
	found = stat_ranges_find(jit->symbols, address);
	if (found) {
		struct stat_range range = *found;

		if (ns < range.value)
			range.object = no_name;
		return log_symbol(jit, log, range, address, ns);
	}
	if (jit->unnamed.objects.count >= MAX_UNNAMED)
		return 0;
	unnamed = STAT_SET_GET(&jit->unnamed, struct unnamed, &address);
	if (unnamed && !unnamed->first_ns)
		unnamed->first_ns = ns;
	return unnamed ? 0 : -1;
}

int stat_jit_finish(struct stat_jit *jit, struct pmc_log *log)
{
	const struct unnamed *unnamed;

	if (jit->unnamed.objects.count && refresh(jit, true))
		return errno;
	stat_ranges_put(jit->logged);
	jit->logged = NULL;
	STAT_FOR_EACH_POINTER(unnamed, &jit->unnamed.objects) {
		const struct stat_range *found =
			stat_ranges_find(jit->symbols, unnamed->key);

		if (found && !found->value &&
		    log_symbol(jit, log, *found, unnamed->key,
			       unnamed->first_ns))
			return errno;
	}
	return jit->error;
}

void stat_jit_close(struct stat_jit *jit)
{
	if (!jit)
		return;
	stat_jit_source_exit(&jit->source);
	stat_ranges_put(jit->symbols);
	stat_ranges_put(jit->logged);
	stat_set_free(&jit->names);
	stat_set_free(&jit->unnamed);
	free(jit);
}
