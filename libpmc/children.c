// SPDX-License-Identifier: BSD-2-Clause
/*
 * Lists the children of a process, which /proc gives for each of its threads.
 */
#include "owner.h"

#include <dirent.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static int fail_proc(const char *path)
{
	return pmc_fail(
		errno == ENOENT ? EOPNOTSUPP : errno,
		"cannot find existing descendants, for %s: %m; mount this pid namespace's /proc, on a kernel with CONFIG_PROC_CHILDREN",
		path);
}

static bool is_gone(void)
{
	return errno == ENOENT || errno == ESRCH;
}

static int list_for_thread(const char *path, struct pmc_buffer *pids)
{
	FILE *file = fopen(path, "re");
	char word[16];
	int result = 0;

	if (!file)
		return is_gone() ? 0 : fail_proc(path);
	while (!result && fscanf(file, "%15s", word) == 1) {
		pid_t child = strtol(word, NULL, 10);

		result = pmc_buffer_append(pids, &child, sizeof(child));
	}
	fclose(file);
	return result;
}

int pmc_check_proc(void)
{
	char path[64];

	/* Another namespace's /proc would name the wrong processes. */
	snprintf(path, sizeof(path), "/proc/self/task/%d/children", gettid());
	return access(path, F_OK) ? fail_proc(path) : 0;
}

int pmc_list_children(pid_t pid, struct pmc_buffer *pids)
{
	char path[64 + NAME_MAX];
	struct dirent *thread;
	DIR *threads;
	int result = 0;

	snprintf(path, sizeof(path), "/proc/%d/task", pid);
	threads = opendir(path);
	if (!threads)
		return is_gone() || errno == EPERM ? 0 : fail_proc(path);
	while (!result && (thread = readdir(threads))) {
		if (thread->d_name[0] == '.')
			continue;
		snprintf(path, sizeof(path), "/proc/%d/task/%s/children", pid,
			 thread->d_name);
		result = list_for_thread(path, pids);
	}
	closedir(threads);
	return result;
}
