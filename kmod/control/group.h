/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PMC_CONTROL_GROUP_H
#define PMC_CONTROL_GROUP_H

#include "base/core.h"

/*
 * The PMCs of one request. A group lasts no longer than one hold of their owner's
 * lock, which everything here needs. All of it sleeps.
 */
struct pmc_group {
	struct list_head pmcs; /* by group_node */
	struct pmc *failed; /* the one that could not start */
	u64 time_ns; /* when they started, stopped or were read */
	u64 limit_ns; /* how long they are to run; zero: until they are stopped */
};

#define PMC_GROUP_INIT(name)                \
	{                                   \
		LIST_HEAD_INIT((name).pmcs) \
	}

bool pmc_group_add(struct pmc_group *group, struct pmc *pmc);
void pmc_group_end(struct pmc_group *group);
int pmc_group_start(struct pmc_group *group);
int pmc_group_stop(struct pmc_group *group);
void pmc_group_read(struct pmc_group *group);

/* The function of pmc_owner.deadline_work, which takes the lock itself. */
void pmc_deadlines_review(struct work_struct *work);

/* Stops one PMC at once. An off-CPU sampler's last waits go unsampled. */
void pmc_stop(struct pmc *pmc);
/* Starts it again after that, as part of the same run. */
int pmc_resume(struct pmc *pmc);
/* The count that a read gives now. */
u64 pmc_count(struct pmc *pmc);

#endif /* PMC_CONTROL_GROUP_H */
