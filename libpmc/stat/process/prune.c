// SPDX-License-Identifier: BSD-2-Clause
/*
 * Forgets the mappings that a running process no longer has.
 *
 * The module does not report unmapping, so a process that loads code at ever
 * new addresses would seem to keep all of it. After every so many new mappings,
 * this file reads from /proc which are left. The rings may still hold samples
 * from before that moment, which need the old mappings. So the answer is put
 * aside, and is applied when a MAP record from after it arrives.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "../base/clock.h"
#include "task.h"

#define ADDED_MIN 512

struct stat_pruning {
	struct stat_ranges *present; /* The code that /proc showed, or NULL. */
	uint64_t present_ns; /* When /proc was read. */
	/* The length of the file, which is what a read costs. */
	size_t nr_lines;
	size_t nr_added; /* The mappings that have been added since. */
};

/* In the /proc of another pid namespace, a pid means another process. */
static bool is_our_proc(void)
{
	char self[16] = "";

	return readlink("/proc/self", self, sizeof(self) - 1) > 0 &&
	       strtol(self, NULL, 10) == getpid();
}

/* Takes a line of the form "START-END rwxp ...". */
static int add_line(struct stat_pruning *pruning, char *line)
{
	struct stat_range range = { .object = pruning };

	pruning->nr_lines++;
	range.start = strtoull(line, &line, 16);
	if (*line != '-')
		return -1;
	range.end = strtoull(line + 1, &line, 16);
	if (strlen(line) < strlen(" rwx"))
		return -1;
	return line[3] == 'x' ? stat_ranges_set(&pruning->present, range) : 0;
}

static void read_present(struct stat_pruning *pruning, int32_t pid)
{
	char path[32], *line = NULL;
	size_t room = 0;
	FILE *maps;

	pruning->nr_added = pruning->nr_lines = 0;
	pruning->present_ns = stat_now_ns();
	snprintf(path, sizeof(path), "/proc/%d/maps", pid);
	maps = is_our_proc() ? fopen(path, "re") : NULL;
	if (!maps)
		return;
	while (getline(&line, &room, maps) > 0 && !add_line(pruning, line))
		;
	if (!feof(maps)) {
		stat_ranges_put(pruning->present);
		pruning->present = NULL;
	}
	free(line);
	fclose(maps);
}

static int drop_absent(struct stat_ranges **ranges,
		       const struct stat_ranges *all_present)
{
	const struct stat_range *range;
	uint64_t address = 0;
	int result = 0;

	while (!result && (range = stat_ranges_from(*ranges, address))) {
		const struct stat_range *present =
			stat_ranges_from(all_present, range->start);
		struct stat_range gone = { range->start, range->end, NULL, 0 };

		address = range->end;
		if (!present || present->start >= range->end)
			result = stat_ranges_set(ranges, gone);
	}
	return result;
}

int stat_prune_mappings(const struct stat_tasks *tasks,
			struct stat_task_state *state,
			const struct stat_change *change)
{
	struct stat_pruning *pruning = state->process->pruning;
	int result = 0;

	if (!pruning && !(pruning = calloc(1, sizeof(*pruning))))
		return -1;
	state->process->pruning = pruning;
	if (pruning->present && change->at.ns >= pruning->present_ns) {
		for (unsigned int i = 0; !result && i < tasks->nr_layers; i++)
			result = drop_absent(&state->ranges[i],
					     pruning->present);
		stat_ranges_put(pruning->present);
		pruning->present = NULL;
	}
	if (!pruning->present && !(change->flags & HWPMC_TASK_EXISTING) &&
	    ++pruning->nr_added >= ADDED_MIN + pruning->nr_lines)
		read_present(pruning, change->pid);
	return result;
}

void stat_pruning_free(struct stat_pruning *pruning)
{
	if (pruning)
		stat_ranges_put(pruning->present);
	free(pruning);
}
