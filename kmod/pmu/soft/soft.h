/* SPDX-License-Identifier: GPL-2.0 */
/* Declares what the files of the SOFT class share. */
#ifndef PMC_PMU_SOFT_H
#define PMC_PMU_SOFT_H

#include "base/class.h"
#include "include/hwpmc_soft.h"
#include "sample/sample.h"

#define PMC_SOFT_ROWS 16

struct pmc_soft_event {
	const char *name;
	const char *description;
	u32 flags; /* HWPMC_SOFT_F_* */
	u32 rate_hz;
	u64 default_period;
	/* If not NULL, this attaches the hooks that fire the event. */
	int (*use)(struct pmc *pmc, struct hwpmc_allocate *request);
};

/* A thread's time off the CPU. */
struct pmc_wait {
	u64 from_ns; /* zero if the wait began before any sampler existed */
	u64 to_ns;
	unsigned long switches; /* the thread's, if it is still waiting */
	bool preempted;
	bool is_unknown; /* there was no slot to note the beginning in */
};

/* pmu/soft/registry.c */
int pmc_soft_event_describe(struct hwpmc_soft_event *info);
bool pmc_soft_event_get(u64 id, struct pmc_soft_event *copy);
void pmc_soft_event_count_user(u64 id, int change);

/* pmu/soft/soft.c */
#define PMC_SOFT_COUNTERS BIT(0)
#define PMC_SOFT_SAMPLERS BIT(1)
#define PMC_SOFT_ALL	  (PMC_SOFT_COUNTERS | PMC_SOFT_SAMPLERS)

void pmc_soft_count(u32 id, unsigned int kinds,
		    const struct pmc_sample_data *sd);
bool pmc_soft_is_sampled(u32 id);
void pmc_soft_lose(u32 id);

/* pmu/soft/clock.c */
void pmc_clock_init(void);
void pmc_clock_setup(struct pmc *pmc, u32 rate_hz);

/* pmu/soft/fault.c */
int pmc_soft_use_faults(struct pmc *pmc, struct hwpmc_allocate *request);

/* pmu/soft/tracepoints.c */
int pmc_soft_use_locks(struct pmc *pmc, struct hwpmc_allocate *request);
int pmc_soft_use_interrupts(struct pmc *pmc, struct hwpmc_allocate *request);

/* pmu/soft/switch.c */
int pmc_soft_use_switches(struct pmc *pmc, struct hwpmc_allocate *request);
const struct pmc_wait *pmc_switch_last_wait(void);
bool pmc_switch_find_wait(struct task_struct *task, struct pmc_wait *wait);

/* pmu/soft/wait.c */
extern const struct pmc_wait_ops pmc_soft_wait_ops;

bool pmc_wait_should_sample(struct pmc_counter *counter,
			    const struct pmc_wait *wait,
			    struct pmc_sample_data *sd);

#endif /* PMC_PMU_SOFT_H */
