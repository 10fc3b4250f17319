/* SPDX-License-Identifier: GPL-2.0 */
/* Attaching PMCs to their targets, and detaching them. */
#ifndef PMC_CONTROL_TARGET_H
#define PMC_CONTROL_TARGET_H

#include "base/core.h"

int pmc_attach_task(struct pmc *pmc, struct task_struct *task,
		    enum hwpmc_target_kind kind, int proof_fd);
int pmc_attach_owner(struct pmc *pmc);
int pmc_attach_cgroup(struct pmc *pmc, int fd);
int pmc_detach_task(struct pmc *pmc, struct task_struct *task,
		    enum hwpmc_target_kind kind);
void pmc_detach_current(struct pmc *pmc);
int pmc_detach_cgroup(struct pmc *pmc);
void pmc_detach_all(struct pmc *pmc);

#endif /* PMC_CONTROL_TARGET_H */
