/* SPDX-License-Identifier: BSD-2-Clause */
/* Notices the descendants of targets that run without being measured. */
#ifndef PMCSTAT_CHILDREN_H
#define PMCSTAT_CHILDREN_H

#include "targets.h"

struct child {
	pid_t pid;
	uint64_t cpu_ns; /* the time that it had run when it was found */
};

/* Those that were there before the run; the module counts the later ones. */
struct children {
	struct child *list;
	size_t count;
};

void children_find(struct children *children, const struct targets *targets,
		   const struct counter_set *counters);
/* After the stop: how many descendants, old or new, have run unmeasured. */
uint64_t children_unmeasured(const struct children *children,
			     const struct counter_set *counters);

#endif /* PMCSTAT_CHILDREN_H */
