/* SPDX-License-Identifier: GPL-2.0 */
/* What the other parts of pmu/ use of the kernel's perf events. */
#ifndef PMC_PMU_PERF_H
#define PMC_PMU_PERF_H

#include "base/class.h"
#include "compat/perf_internals.h"

struct pmc_direct;

/* An event as each backend needs it. */
struct pmc_hardware_event {
	const struct pmc_direct *direct; /* or NULL */
	bool needs_shared;
	bool takes_nmi;
	u32 perf_type;
	u64 perf_config;
	/* Optional: in place of that, one for each type of core. */
	const struct hwpmc_encoding *by_core_type;
	/* Optional: whether the kernel has made of it what was meant. */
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

/* Whether the kernel has a driver for the PMU, and found that it works. */
static inline bool pmc_kernel_has_pmu(void)
{
	int err = pmc_perf_try_kernel();

	return !err || err == -EBUSY;
}

#endif /* PMC_PMU_PERF_H */
