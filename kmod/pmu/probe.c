// SPDX-License-Identifier: GPL-2.0
/* Finds the classes that this machine has, when the module loads. */
#include "pmu/backend/backend.h"
#include "pmu/pmu.h"
#include "pmu/probe.h"

/* The classes are added in FreeBSD's order, so that its row numbers hold. */
/* clang-format off */
static void (*const pmc_class_probes[])(void) = {
	pmc_soft_probe,
#ifdef CONFIG_X86
	pmc_tsc_probe,
	pmc_amd_probe,
	pmc_intel_probe,
#endif
#if defined(CONFIG_ARM_PMU) && (defined(CONFIG_ARM64) || defined(CONFIG_CPU_V7))
	pmc_arm_probe,
#endif
#ifdef CONFIG_X86_32
	pmc_k7_p6_probe,
	pmc_p5_probe,
#endif
	pmc_generic_probe,
};
/* clang-format on */

/**
 * pmc_pmu_init() - add this machine's classes, and register the choice of mode
 *
 * Context: process, while the module loads; sleeps.
 * Return: 0 or a negative errno.
 */
int pmc_pmu_init(void)
{
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(pmc_class_probes); i++)
		pmc_class_probes[i]();
	return pmc_backend_init();
}

/*
 * Undoes pmc_pmu_init(), once no PMC is left.
 * Context: process; sleeps.
 */
void pmc_pmu_exit(void)
{
	pmc_backend_exit();
}
