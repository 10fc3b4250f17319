// SPDX-License-Identifier: BSD-2-Clause
/* Finds the processes, threads or cgroup to measure, and attaches the PMCs. */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <regex.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/driver.h"
#include "targets.h"

#define CGROUP_MOUNT "/sys/fs/cgroup"

static void add_target(struct targets *targets, pid_t pid, size_t option)
{
	*APPEND(targets->list, targets->count) = (struct target){ pid, option };
}

static bool name_matches(pid_t pid, const regex_t *pattern)
{
	char path[32], name[128];
	ssize_t length;
	int fd;

	snprintf(path, sizeof(path), "/proc/%d/comm", pid);
	fd = open(path, O_RDONLY | O_CLOEXEC);
	if (fd < 0)
		return false;
	length = read(fd, name, sizeof(name));
	close(fd);
	if (length <= 0)
		return false;
	name[length - 1] = '\0';
	return !regexec(pattern, name, 0, NULL, 0);
}

static void find_by_name(struct targets *targets, const char *text,
			 size_t option)
{
	size_t before = targets->count;
	const struct dirent *entry;
	regex_t pattern;
	char reason[128];
	uint64_t pid;
	DIR *proc;
	int error;

	error = regcomp(&pattern, text, REG_EXTENDED | REG_NOSUB);
	if (error) {
		regerror(error, &pattern, reason, sizeof(reason));
		die(EX_DATAERR, "-t \"%s\" is not a regular expression: %s",
		    text, reason);
	}
	proc = opendir("/proc");
	if (!proc)
		die(EX_OSERR, "cannot list the processes in /proc: %m");
	while ((entry = readdir(proc)))
		if (scan_number(entry->d_name, &pid) &&
		    (pid_t)pid != getpid() &&
		    name_matches((pid_t)pid, &pattern))
			add_target(targets, (pid_t)pid, option);
	closedir(proc);
	regfree(&pattern);
	if (targets->count == before)
		die(EX_DATAERR,
		    "no process matches -t \"%s\"; names are as ps -e shows them, 15 characters at most",
		    text);
}

void targets_find(struct targets *targets, const struct options *options)
{
	for (size_t i = 0; i < options->nr_targets; i++) {
		const char *text = options->targets[i];
		uint64_t pid;

		if (!scan_number(text, &pid))
			find_by_name(targets, text, i);
		else if (pid && pid <= INT32_MAX)
			add_target(targets, (pid_t)pid, i);
		else
			die(EX_DATAERR, "there is no process %s", text);
	}
}

/* Attaches every process PMC to pid. Returns 0 or an errno. */
static int attach_all(const struct counter_set *counters,
		      int (*attach)(pmc_id_t, pid_t), pid_t pid)
{
	for_each_counter(counter, counters)
		if (PMC_IS_VIRTUAL_MODE(counter->event->mode) &&
		    attach(counter->id, pid) && errno != EEXIST)
			return errno;
	return 0;
}

static noreturn void cannot_attach(int error)
{
	die(error == ESRCH ? EX_DATAERR : EX_OSERR, "%s", pmc_last_error());
}

/*
 * Attaches the processes of one -t. A name may match processes that have exited
 * or belong to other users, so one success is enough.
 */
static void attach_option(struct targets *targets,
			  const struct counter_set *counters, size_t option)
{
	bool attached = false;
	int error = 0;

	for (size_t i = 0; i < targets->count; i++) {
		if (targets->list[i].option != option)
			continue;
		error = attach_all(counters, pmc_attach, targets->list[i].pid);
		if (!error)
			attached = true;
		else if (error == EPERM || error == EACCES)
			targets->refused++;
		else if (error != ESRCH)
			cannot_attach(error);
	}
	if (!attached)
		cannot_attach(error);
}

/* name is either the cgroup's folder, or its path as in /proc/PID/cgroup. */
static void attach_cgroup(const struct counter_set *counters, const char *name)
{
	char path[PATH_MAX];

	snprintf(path, sizeof(path), "%s/cgroup.procs", name);
	if (access(path, F_OK)) {
		snprintf(path, sizeof(path), CGROUP_MOUNT "/%s", name);
		if (access(path, F_OK))
			die(EX_DATAERR,
			    "there is no cgroup \"%s\"; name a folder under " CGROUP_MOUNT,
			    name);
		name = path;
	}
	for_each_counter(counter, counters)
		if (pmc_attach_cgroup(counter->id, name))
			driver_die();
}

void targets_attach(struct targets *targets, const struct options *options,
		    const struct counter_set *counters, pid_t command)
{
	int error = 0;

	if (options->cgroup) {
		attach_cgroup(counters, options->cgroup);
		return;
	}
	for (size_t i = 0; i < options->nr_targets; i++)
		attach_option(targets, counters, i);
	for (size_t i = 0; i < options->nr_tids && !error; i++)
		error = attach_all(counters, pmc_attach_thread,
				   options->tids[i]);
	/* Beside --tid or --cgroup, the command only sets the run's length. */
	if (command && !options->nr_tids) {
		add_target(targets, command, options->nr_targets);
		error = attach_all(counters, pmc_attach_command, command);
	}
	if (error)
		cannot_attach(error);
}

bool targets_have_exited(const struct counter_set *counters)
{
	for_each_counter(counter, counters)
		if (driver_status(counter->id).status & HWPMC_STATUS_NO_TARGETS)
			return true;
	return false;
}

void targets_warn_refused(const struct targets *targets)
{
	if (targets->refused)
		warning("-t also matched %zu that you may not measure; that needs CAP_PERFMON",
			targets->refused);
}
