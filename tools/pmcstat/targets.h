/* SPDX-License-Identifier: BSD-2-Clause */
/* Attaches a run's PMCs to what -t, --tid, --cgroup and the command name. */
#ifndef PMCSTAT_TARGETS_H
#define PMCSTAT_TARGETS_H

#include "options.h"

struct target {
	pid_t pid;
	size_t option; /* which -t gave it; one past the last for the command */
};

struct targets {
	struct target *list;
	size_t count;
	size_t refused; /* how many matched, but may not be measured */
};

/*
 * Call this before the command is forked. Until its exec the child has
 * pmcstat's name, and a pattern could match that.
 */
void targets_find(struct targets *targets, const struct options *options);
/* command is the pid of the command, or 0 if there is none. */
void targets_attach(struct targets *targets, const struct options *options,
		    const struct counter_set *counters, pid_t command);
/* Whether any PMC has lost its last target. */
bool targets_have_exited(const struct counter_set *counters);
void targets_warn_refused(const struct targets *targets);

#endif /* PMCSTAT_TARGETS_H */
