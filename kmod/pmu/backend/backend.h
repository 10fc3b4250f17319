/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Declares the choice of mode, which every class of a core's PMU goes through.
 */
#ifndef PMC_PMU_BACKEND_H
#define PMC_PMU_BACKEND_H

#include "base/class.h"
#include "pmu/perf/perf.h"

/**
 * struct pmc_direct - how the module programs a PMU itself, in direct mode
 * @acquire: takes the PMU from the kernel. It returns HWPMC_REASON_PMU_FREE,
 *	the reason why it cannot, or a negative errno. With @forced, it gives up
 *	only if direct mode cannot work at all.
 * @release: gives the PMU back.
 * @setup: sets pmc->ops, or refuses the PMC.
 * @teardown: undoes @setup. It may be NULL.
 * @is_open_to_users: tells whether an unprivileged owner may acquire the PMU
 *	even though the mode parameter does not ask for direct mode. NULL means
 *	no.
 * @allows_shared: perf's events go on working while direct mode is in force.
 *
 * The operations run in process context and may sleep. @acquire, @release and
 * @is_open_to_users run under the lock of pmu/backend/backend.c.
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
