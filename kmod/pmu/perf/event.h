/* SPDX-License-Identifier: GPL-2.0 */
/* Declares what the files of the perf backend share. */
#ifndef PMC_PMU_PERF_EVENT_H
#define PMC_PMU_PERF_EVENT_H

#include "count/core_type.h"
#include "pmu/perf/perf.h"

/* How one of the kernel's PMUs encodes an event. */
struct pmc_perf_code {
	u32 type;
	u64 config;
	u64 config1;
};

/*
 * The state of a PMC in the perf backend.
 *
 * The kernel has a PMU for each type of core, and a thread needs an event on
 * each. The backend identifies a PMU by the lowest core type that it serves:
 * @pmus has a bit for each PMU that a thread needs, and @pmu_of leads from a
 * core type to its PMU.
 *
 * The structure is freed after an RCU grace period, because a probe may still
 * reach it through a thread counter that has just been unhashed.
 */
struct pmc_perf {
	struct perf_event_attr attr; /* without the type and the configs */
	struct pmc_perf_code codes[HWPMC_CORE_TYPES_MAX]; /* by PMU */
	bool (*is_fully_encoded)(const struct perf_event *event);
	bool reads_at_switches; /* to log counts, or to notice an eviction */
	u32 pmus;
	u8 pmu_of[HWPMC_CORE_TYPES_MAX];
	struct pmc *pmc;
	struct list_head node; /* in pmc_perf_pmcs, under its lock */
	struct list_head parents; /* under the owner's lock */
	u64 released_events; /* the count of parent events that are gone */
	/* pmc_perf_keep_sched_hooks() explains this dummy event. */
	struct perf_event *sched_hooks_event;
	struct rcu_head rcu;
};

/*
 * Returns the state of a PMC that uses the perf backend.
 * Context: any.
 */
static inline struct pmc_perf *pmc_perf(const struct pmc *pmc)
{
	return *pmc_class_data(pmc, struct pmc_perf *);
}

/* pmu/perf/pmu.c */
int pmc_perf_encode(struct pmc_perf *perf,
		    const struct pmc_hardware_event *event);
struct perf_event_attr pmc_perf_attr(const struct pmc_perf *perf,
				     unsigned int core_type);

/* pmu/perf/event.c */
struct perf_event *pmc_perf_create(struct pmc *pmc,
				   struct perf_event_attr *attr, int cpu,
				   struct task_struct *task,
				   struct pmc_rate *rate,
				   perf_overflow_handler_t handler,
				   void *context);
struct perf_event *pmc_perf_event(struct pmc_counter *counter);
u64 pmc_perf_value(struct pmc *pmc, struct perf_event *event);
void pmc_perf_pause(struct perf_event *event);
void pmc_perf_unpause(struct perf_event *event);

/* pmu/perf/sample.c */
void pmc_perf_set_period(const struct pmc *pmc, struct perf_event *event,
			 const struct pmc_period *period);
void pmc_perf_weigh_from(const struct pmc *pmc, struct perf_event *event,
			 u64 count);
void pmc_perf_overflow(struct pmc *pmc, struct pmc_rate *rate,
		       struct pmc_counter *counter, struct perf_event *event,
		       struct pt_regs *regs);
void pmc_perf_restart(struct perf_event *event);

/* pmu/perf/keepalive.c */
extern u32 pmc_kernel_limit_ns;
int pmc_perf_use_keepalive(struct pmc *pmc);
void pmc_perf_note_overflow(struct perf_event *event);

/* pmu/perf/dry_run.c */
int pmc_perf_register(struct pmc_perf *perf);
void pmc_perf_unregister(struct pmc_perf *perf);

/* pmu/perf/cpu.c */
int pmc_perf_open(struct pmc_cpu_counter *cc);
void pmc_perf_close(struct pmc_cpu_counter *cc);
void pmc_perf_cpu_load(struct pmc_cpu_counter *cc);
void pmc_perf_cpu_save(struct pmc_cpu_counter *cc);

/* pmu/perf/thread.c */
extern const struct pmc_thread_ops pmc_perf_thread_ops;
int pmc_perf_use_thread_hook(struct pmc *pmc, struct hwpmc_allocate *request);
struct perf_event *pmc_perf_event_on(const struct pmc *pmc,
				     struct task_struct *task,
				     unsigned int pmu);
struct perf_event *pmc_perf_event_of(const struct pmc *pmc,
				     struct task_struct *task);

#endif /* PMC_PMU_PERF_EVENT_H */
