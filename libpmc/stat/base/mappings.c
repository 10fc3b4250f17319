// SPDX-License-Identifier: BSD-2-Clause
/*
 * Unmapping is not reported, so a process that loads code at ever new addresses
 * would seem to keep all of it. Now and then /proc is asked what is left.
 *
 * The rings may still hold samples from before that moment. So the answer is put
 * aside until a record from after it arrives, and only then applied.
 */
#include "mappings.h"

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "clock.h"

#define ADDED_MIN 512

/* A /proc of another pid namespace would describe another process. */
static bool is_our_proc(void)
{
	char self[16] = "";

	return readlink("/proc/self", self, sizeof(self) - 1) > 0 &&
	       strtol(self, NULL, 10) == getpid();
}

/* "START-END rwxp ...". */
static int add_line(struct stat_mappings *mappings, char *line)
{
	struct stat_range range = { .object = mappings };

	mappings->nr_lines++;
	range.start = strtoull(line, &line, 16);
	if (*line != '-')
		return -1;
	range.end = strtoull(line + 1, &line, 16);
	if (strlen(line) < strlen(" rwx"))
		return -1;
	return line[3] == 'x' ? stat_ranges_set(&mappings->present, range) : 0;
}

static void read_present(struct stat_mappings *mappings, int32_t pid)
{
	char path[32], *line = NULL;
	size_t room = 0;
	FILE *maps;

	mappings->nr_added = mappings->nr_lines = 0;
	mappings->present_ns = stat_now_ns();
	snprintf(path, sizeof(path), "/proc/%d/maps", pid);
	maps = is_our_proc() ? fopen(path, "re") : NULL;
	if (!maps)
		return;
	while (getline(&line, &room, maps) > 0 && !add_line(mappings, line))
		;
	if (!feof(maps)) {
		stat_ranges_put(mappings->present);
		mappings->present = NULL;
	}
	free(line);
	fclose(maps);
}

static int keep_present(struct stat_mappings *mappings)
{
	const struct stat_range *range;
	uint64_t address = 0;
	int result = 0;

	while (!result &&
	       (range = stat_ranges_from(mappings->ranges, address))) {
		const struct stat_range *present =
			stat_ranges_from(mappings->present, range->start);
		struct stat_range gone = { range->start, range->end, NULL, 0 };

		address = range->end;
		if (!present || present->start >= range->end)
			result = stat_ranges_set(&mappings->ranges, gone);
	}
	stat_ranges_put(mappings->present);
	mappings->present = NULL;
	return result;
}

int stat_mappings_add(struct stat_mappings *mappings,
		      const struct hwpmc_record_map *map,
		      struct stat_range range)
{
	int result = 0;

	if (mappings->present && map->record.time_ns >= mappings->present_ns)
		result = keep_present(mappings);
	if (!mappings->present && !(map->flags & HWPMC_TASK_EXISTING) &&
	    ++mappings->nr_added >= ADDED_MIN + mappings->nr_lines)
		read_present(mappings, map->pid);
	return stat_ranges_set(&mappings->ranges, range) ?: result;
}

void stat_mappings_free(struct stat_mappings *mappings)
{
	stat_ranges_put(mappings->ranges);
	stat_ranges_put(mappings->present);
}
