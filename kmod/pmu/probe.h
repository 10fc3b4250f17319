/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Declares the function by which each class finds its hardware. pmu/probe.c
 * calls them once, when the module loads, and each adds the classes that this
 * machine has.
 */
#ifndef PMC_PMU_PROBE_H
#define PMC_PMU_PROBE_H

#include "base/class.h"

void pmc_soft_probe(void);
void pmc_tsc_probe(void);
void pmc_amd_probe(void);
void pmc_intel_probe(void);
void pmc_arm_probe(void);
void pmc_p5_probe(void);
void pmc_k7_p6_probe(void);
void pmc_generic_probe(void);

#endif /* PMC_PMU_PROBE_H */
