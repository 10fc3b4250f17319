/* SPDX-License-Identifier: GPL-2.0 */
/* Starting, stopping and reading PMCs. */
#ifndef PMC_CONTROL_GROUP_H
#define PMC_CONTROL_GROUP_H

#include "base/core.h"

/**
 * struct pmc_group - the PMCs that one request starts, stops or reads together
 * @pmcs: the members, listed by group_node
 * @failed: after a failed start, the member that could not start
 * @time_ns: after the request, when the members started, stopped or were read
 * @limit_ns: for a start, how long they are to run; zero means until stopped
 *
 * A group lives on the stack, within one hold of its owner's lock.
 */
struct pmc_group {
	struct list_head pmcs;
	struct pmc *failed;
	u64 time_ns;
	u64 limit_ns;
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

void pmc_deadline_work(struct work_struct *work);

void pmc_stop(struct pmc *pmc);
int pmc_resume(struct pmc *pmc);
u64 pmc_count(struct pmc *pmc);

#endif /* PMC_CONTROL_GROUP_H */
