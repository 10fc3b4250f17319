/* SPDX-License-Identifier: GPL-2.0 */
/* What the classes of a CPU's own PMU share. */
#ifndef PMC_PMU_BACKEND_H
#define PMC_PMU_BACKEND_H

#include "base/class.h"
#include "pmu/perf/perf.h"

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

/* pmu/backend/backend.c */
int pmc_backend_init(void);
void pmc_backend_exit(void);
int pmc_backend_setup(struct pmc *pmc, struct hwpmc_allocate *request,
		      const struct pmc_hardware_event *event);
void pmc_backend_teardown(struct pmc *pmc);

/* pmu/backend/provisional.c */
void pmc_provisional_add(struct pmc *pmc);
bool pmc_provisional_remove(struct pmc *pmc);
void pmc_provisional_unbind_all(void);
int pmc_provisional_rebind(struct pmc *pmc);

/* pmu/backend/stuck.c */
bool pmc_is_stuck(const struct pmc *pmc);

#endif /* PMC_PMU_BACKEND_H */
