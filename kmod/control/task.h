/* SPDX-License-Identifier: GPL-2.0 */
/* The probes on forks, execs and exits. */
#ifndef PMC_CONTROL_TASK_H
#define PMC_CONTROL_TASK_H

#include "base/core.h"

int pmc_task_use_hooks(struct pmc *pmc, struct hwpmc_allocate *request);

#endif /* PMC_CONTROL_TASK_H */
