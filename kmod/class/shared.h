/* SPDX-License-Identifier: GPL-2.0 */
/* Shared mode: pinned counters of the kernel's, and no register touched. */
#ifndef PMC_SHARED_H
#define PMC_SHARED_H

#include "class/backend.h"
#include "core_type.h"

/* An event of one of the kernel's PMUs. */
struct pmc_shared_code {
	u32 type;
	u64 config;
	u64 config1;
};

/*
 * The kernel has a PMU for each type of core, and a thread needs an event of
 * each. A PMU that serves several types goes by the number of the first.
 */
struct pmc_shared {
	struct perf_event_attr attr; /* all but the code */
	struct pmc_shared_code codes[HWPMC_CORE_TYPES_MAX]; /* by PMU */
	bool (*understood)(const struct perf_event *event);
	bool reads_at_switches; /* to log counts, or to notice an eviction */
	u32 pmus;
	u8 pmu_of[HWPMC_CORE_TYPES_MAX];
	struct pmc *pmc;
	struct list_head node; /* see shared_trial.c */
	struct list_head roots; /* see shared_thread.c; the owner's lock */
	u64 released_events; /* of roots that are gone */
	struct perf_event *anchor; /* see pmc_shared_anchor() */
	struct rcu_head rcu; /* a probe can find it through a dying link */
};

static inline struct pmc_shared *pmc_shared(const struct pmc *pmc)
{
	return *pmc_class_data(pmc, struct pmc_shared *);
}

/* shared_pmu.c */
int pmc_shared_encode(struct pmc_shared *shared,
		      const struct pmc_hardware_event *event);
struct perf_event_attr pmc_shared_attr(const struct pmc_shared *shared,
				       unsigned int core_type);

/* shared.c */
struct perf_event *pmc_shared_create(struct pmc *pmc,
				     struct perf_event_attr *attr, int cpu,
				     struct task_struct *task,
				     struct pmc_rate *rate,
				     perf_overflow_handler_t handler,
				     void *context);
struct perf_event *pmc_shared_event(struct pmc_counter *counter);
bool pmc_shared_is_active(const struct perf_event *event);
u64 pmc_shared_value(struct pmc *pmc, struct perf_event *event);
void pmc_shared_pause(struct perf_event *event);
void pmc_shared_unpause(struct perf_event *event);

/* shared_sample.c. With interrupts off, or for an event that is disabled. */
void pmc_shared_set_pace(const struct pmc *pmc, struct perf_event *event,
			 const struct pmc_pace *pace);
void pmc_shared_weigh_from(const struct pmc *pmc, struct perf_event *event,
			   u64 count);
void pmc_shared_overflow(struct pmc *pmc, struct pmc_rate *rate,
			 struct pmc_counter *counter, struct perf_event *event,
			 struct pt_regs *regs);
void pmc_shared_restart(struct perf_event *event);

/* shared_watch.c */
extern u32 pmc_kernel_limit_ns;
int pmc_shared_watch(struct pmc *pmc);
void pmc_shared_note_overflow(struct perf_event *event);

/* shared_trial.c */
int pmc_shared_admit(struct pmc_shared *shared);
void pmc_shared_dismiss(struct pmc_shared *shared);

/* shared_cpu.c */
int pmc_shared_open(struct pmc_seat *seat);
void pmc_shared_close(struct pmc_seat *seat);
void pmc_shared_seat_load(struct pmc_seat *seat);
void pmc_shared_seat_save(struct pmc_seat *seat);

/* shared_thread.c */
extern const struct pmc_thread_ops pmc_shared_thread_ops;
int pmc_shared_use_thread_hook(struct pmc *pmc, struct hwpmc_allocate *request);
struct perf_event *pmc_shared_event_on(const struct pmc *pmc,
				       struct task_struct *task,
				       unsigned int pmu);
struct perf_event *pmc_shared_event_of(const struct pmc *pmc,
				       struct task_struct *task);

#endif /* PMC_SHARED_H */
