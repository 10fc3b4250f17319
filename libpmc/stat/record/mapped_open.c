// SPDX-License-Identifier: BSD-2-Clause
/* Opens a mapped file through the /proc entries of a process that maps it. */
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "mapped_file.h"

/*
 * opened is the result of stat_elf_open(). A file with another digest is
 * closed.
 */
static bool has_digest(struct stat_elf *file, int opened, uint64_t digest)
{
	struct stat_identity identity;
	struct stat status;

	if (opened)
		return false;
	identity = stat_elf_build_id(file);
	if (identity.id_bytes && stat_mapped_digest(&identity) == digest)
		return true;
	if (!fstat(file->fd, &status)) {
		identity = (struct stat_identity){
			.inode = status.st_ino,
			.file_bytes = status.st_size,
			.mtime_ns = stat_mtime_ns(&status),
		};
		if (stat_mapped_digest(&identity) == digest)
			return true;
	}
	stat_elf_close(file);
	return false;
}

/*
 * Returns the line of /proc/PID/maps that covers an address, to be freed, or
 * NULL.
 */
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

#define TRY(...) has_digest(file, stat_elf_open(file, __VA_ARGS__), digest)

/*
 * Only map_files reaches every file, deleted ones too, but it needs privilege.
 */
int stat_mapped_open(int32_t pid, uint64_t address, uint64_t digest,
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
