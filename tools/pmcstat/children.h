/* SPDX-License-Identifier: BSD-2-Clause */
/* Notices the descendants of targets that run without being measured. */
#ifndef PMCSTAT_CHILDREN_H
#define PMCSTAT_CHILDREN_H

#include "targets.h"

struct child {
	pid_t pid;
	uint64_t cpu_ns; /* the time that it had run when it was found */
};

/* The descendants from before the run. The module counts those born later. */
struct children {
	struct child *list;
	size_t count;
};

void children_find(struct children *children, const struct targets *targets,
		   const struct counter_set *counters);
/* Once the PMCs have stopped, counts the descendants that ran unmeasured. */
uint64_t children_unmeasured(const struct children *children,
			     const struct counter_set *counters);

#endif /* PMCSTAT_CHILDREN_H */
