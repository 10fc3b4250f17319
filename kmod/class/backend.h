/* SPDX-License-Identifier: GPL-2.0 */
/* What the classes of a CPU's own PMU share. */
#ifndef PMC_BACKEND_H
#define PMC_BACKEND_H

#include "class/class.h"

/**
 * struct pmc_direct - a way to program the PMU ourselves
 * @acquire: take the PMU from the kernel. Returns HWPMC_REASON_PMU_FREE, why
 *	     not, or a negative errno. With @forced, only what cannot work stands
 *	     in the way.
 * @release: give it back
 * @setup: set pmc->ops, or refuse
 * @teardown: optional; undoes @setup
 * @is_open_to_users: optional; whether an unprivileged owner may acquire it,
 *		      though the mode parameter does not ask for it
 * @allows_shared: the kernel's other counters work meanwhile
 */
struct pmc_direct {
	int (*acquire)(bool forced);
	void (*release)(void);
	int (*setup)(struct pmc *pmc, struct hwpmc_allocate *request);
	void (*teardown)(struct pmc *pmc);
	bool (*is_open_to_users)(void);
	bool allows_shared;
};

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
	bool (*understood)(const struct perf_event *event);
};

/* backend.c */
int pmc_backend_setup(struct pmc *pmc, struct hwpmc_allocate *request,
		      const struct pmc_hardware_event *event);
void pmc_backend_teardown(struct pmc *pmc);

/* cpu_event.c */
struct perf_event *pmc_cpu_event_create(struct perf_event_attr *attr,
					unsigned int cpu,
					perf_overflow_handler_t handler,
					void *context);
struct perf_event *pmc_cpu_event_probe(unsigned int cpu);

/* lodger.c */
void pmc_lodger_add(struct pmc *pmc);
bool pmc_lodger_remove(struct pmc *pmc);
void pmc_lodgers_park(void);

/* stuck.c */
bool pmc_is_stuck(const struct pmc *pmc);

/* shared.c */
int pmc_shared_setup(struct pmc *pmc, struct hwpmc_allocate *request,
		     const struct pmc_hardware_event *event);
void pmc_shared_teardown(struct pmc *pmc);

/* shared_pmu.c */
struct perf_event *pmc_shared_dummy(void);
int pmc_shared_try_kernel(void);

/* Whether the kernel has a driver for the PMU, and found that it works. */
static inline bool pmc_kernel_has_pmu(void)
{
	int err = pmc_shared_try_kernel();

	return !err || err == -EBUSY;
}

#endif /* PMC_BACKEND_H */
