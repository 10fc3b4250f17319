/* SPDX-License-Identifier: GPL-2.0 */
/* The checks of who may measure what. */
#ifndef PMC_BASE_ACCESS_H
#define PMC_BASE_ACCESS_H

#include "base/core.h"

bool pmc_access_capable(void);
bool pmc_access_privileged(const struct pmc_owner *owner);
bool pmc_access_kernel(const struct pmc_owner *owner);
int pmc_access_need_kernel(struct pmc *pmc, struct hwpmc_allocate *request);
bool pmc_access_locked_down(const struct pmc *pmc);
int pmc_access_attach(const struct pmc *pmc, struct task_struct *task,
		      int proof_fd);

bool pmc_access_could_debug(const struct pmc *pmc, struct task_struct *task,
			    struct mm_struct *mm);

/**
 * pmc_access_may_watch() - check that a target's activity may still be reported
 * @pmc: the PMC
 * @task: a thread that it follows
 * @mm: the thread's address space, kept alive by the caller, or NULL
 *
 * Context: any, the NMI included, under RCU or with interrupts off.
 * Return: true if the PMC is privileged, or its owner could debug the thread.
 */
static inline bool pmc_access_may_watch(const struct pmc *pmc,
					struct task_struct *task,
					struct mm_struct *mm)
{
	return pmc->privileged || pmc_access_could_debug(pmc, task, mm);
}

#endif /* PMC_BASE_ACCESS_H */
