// SPDX-License-Identifier: BSD-2-Clause
/*
 * Lists the descendants of the targets from /proc, and compares their CPU time
 * before and after the run.
 */
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#include "children.h"
#include "common/driver.h"

#define GONE UINT64_MAX

static uint64_t cpu_ns_of(pid_t pid)
{
	struct timespec time;
	clockid_t clock;

	if (clock_getcpuclockid(pid, &clock) || clock_gettime(clock, &time))
		return GONE;
	return time.tv_sec * NSEC_PER_SEC + time.tv_nsec;
}

static bool is_target(const struct targets *targets, pid_t pid)
{
	for (size_t i = 0; i < targets->count; i++)
		if (targets->list[i].pid == pid)
			return true;
	return false;
}

static void add_listed(struct children *children, const struct targets *targets,
		       const char *path)
{
	FILE *file = fopen(path, "re");
	char word[16];
	uint64_t pid;

	if (!file)
		return;
	while (fscanf(file, "%15s", word) == 1 && scan_number(word, &pid))
		if ((pid_t)pid != getpid() && !is_target(targets, (pid_t)pid))
			*APPEND(children->list, children->count) =
				(struct child){ (pid_t)pid,
						cpu_ns_of((pid_t)pid) };
	fclose(file);
}

static void add_children_of(struct children *children,
			    const struct targets *targets, pid_t pid)
{
	char pattern[48];
	glob_t threads;

	snprintf(pattern, sizeof(pattern), "/proc/%d/task/*/children", pid);
	if (glob(pattern, GLOB_NOSORT, NULL, &threads))
		return;
	for (size_t i = 0; i < threads.gl_pathc; i++)
		add_listed(children, targets, threads.gl_pathv[i]);
	globfree(&threads);
}

static bool leaves_children_out(const struct counter *counter)
{
	return PMC_IS_VIRTUAL_MODE(counter->event->mode) &&
	       !(counter->event->flags & PMC_F_DESCENDANTS);
}

void children_find(struct children *children, const struct targets *targets,
		   const struct counter_set *counters)
{
	bool wanted = false;

	for_each_counter(counter, counters)
		wanted |= leaves_children_out(counter);
	for (size_t i = 0; wanted && i < targets->count; i++)
		add_children_of(children, targets, targets->list[i].pid);
	for (size_t i = 0; i < children->count; i++)
		add_children_of(children, targets, children->list[i].pid);
}

uint64_t children_unmeasured(const struct children *children,
			     const struct counter_set *counters)
{
	uint64_t count = 0;

	for_each_counter(counter, counters) {
		if (leaves_children_out(counter)) {
			count = driver_status(counter->id).unmeasured;
			break;
		}
	}
	for (size_t i = 0; i < children->count; i++)
		count += cpu_ns_of(children->list[i].pid) !=
			 children->list[i].cpu_ns;
	return count;
}
