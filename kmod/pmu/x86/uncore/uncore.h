/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Declares the support for x86's counters outside the cores. Each belongs to a
 * unit, such as a package or an L3 cache, that several CPUs share.
 */
#ifndef PMC_PMU_X86_UNCORE_H
#define PMC_PMU_X86_UNCORE_H

#include "pmu/x86/x86.h"

#define PMC_UNCORE_WIDTH 48

/*
 * An event on one counter, described for both the kernel's driver and the MSRs.
 */
struct pmc_uncore_event {
	enum hwpmc_unit unit;
	const char *driver; /* the name of the driver's PMU */
	u64 perf_config;
	u32 select_msr;
	u32 counter_msr;
	u32 global_control_msr; /* or zero */
	u64 select; /* with enable_bit */
	u64 enable_bit;
	u64 global_bits;
};

/* pmu/x86/uncore/uncore.c */
int pmc_uncore_check(struct pmc *pmc, struct hwpmc_allocate *request);
int pmc_uncore_setup(struct pmc *pmc, struct hwpmc_allocate *request,
		     const struct pmc_uncore_event *event);
void pmc_uncore_teardown(struct pmc *pmc);

/* pmu/x86/uncore/driver.c */
int pmc_uncore_use_driver_hook(struct pmc *pmc,
			       void (*added)(const char *name));
bool pmc_uncore_has_driver(const char *name);
struct perf_event *pmc_uncore_create_event(const char *name, u64 config,
					   unsigned int cpu);

/* pmu/x86/uncore/amd.c */
unsigned int pmc_amd_uncore_probe(unsigned int index);
int pmc_amd_uncore_check(struct pmc *pmc, struct hwpmc_allocate *request);
int pmc_amd_uncore_setup(struct pmc *pmc, struct hwpmc_allocate *request);
void pmc_amd_uncore_cpu_reset(void);
void pmc_amd_uncore_locate(unsigned int index, unsigned int cpu,
			   struct pmc_counter_location *location);

#endif /* PMC_PMU_X86_UNCORE_H */
