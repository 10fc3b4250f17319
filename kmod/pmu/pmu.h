/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Declares the only way into pmu/, apart from the operations that it registers.
 */
#ifndef PMC_PMU_H
#define PMC_PMU_H

#include "base/core.h"

int pmc_pmu_init(void);
void pmc_pmu_exit(void);

#endif /* PMC_PMU_H */
