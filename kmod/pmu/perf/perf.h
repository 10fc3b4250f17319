/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Declares what the rest of pmu/ uses of the perf backend.
 *
 * The perf backend implements shared mode. It counts through pinned perf
 * events, and leaves the registers to the kernel's driver.
 */
#ifndef PMC_PMU_PERF_H
#define PMC_PMU_PERF_H

#include "base/class.h"
#include "compat/perf_internals.h"

struct pmc_direct;

/* A hardware event, described for both direct mode and the perf backend. */
struct pmc_hardware_event {
	const struct pmc_direct *direct; /* NULL if direct mode is impossible */
	bool needs_shared; /* only the kernel's driver can count it */
	bool takes_nmi; /* its overflows arrive with interrupts masked too */
	u32 perf_type;
	u64 perf_config;
	/*
	 * If not NULL, this replaces perf_config with an encoding for each core
	 * type.
	 */
	const struct hwpmc_encoding *by_core_type;
	/*
	 * If not NULL, this tells whether the driver has kept the whole
	 * encoding.
	 */
	bool (*is_fully_encoded)(const struct perf_event *event);
};

/* pmu/perf/cpu_event.c */
struct perf_event *pmc_cpu_event_create(struct perf_event_attr *attr,
					unsigned int cpu,
					perf_overflow_handler_t handler,
					void *context);
struct perf_event *pmc_cpu_event_probe(unsigned int cpu);

/* pmu/perf/event.c */
int pmc_perf_setup(struct pmc *pmc, struct hwpmc_allocate *request,
		   const struct pmc_hardware_event *event);
void pmc_perf_teardown(struct pmc *pmc);

/* pmu/perf/pmu.c */
struct perf_event *pmc_perf_dummy(void);
int pmc_perf_try_kernel(void);

/*
 * Tells whether the kernel has a driver for the PMU, and found that it works.
 * Context: process; sleeps.
 */
static inline bool pmc_kernel_has_pmu(void)
{
	int err = pmc_perf_try_kernel();

	return !err || err == -EBUSY;
}

#endif /* PMC_PMU_PERF_H */
