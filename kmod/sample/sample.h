/* SPDX-License-Identifier: GPL-2.0 */
/* What a class calls to have a sample written. */
#ifndef PMC_SAMPLE_H
#define PMC_SAMPLE_H

#include <linux/ptrace.h>

#include "base/core.h"

/* What a class knows about the event that is sampled. */
struct pmc_sample_data {
	struct pt_regs *regs; /* NULL for a soft event in the kernel */
	unsigned long caller; /* without regs: where that event was fired */
	u64 weight; /* the events or nanoseconds that it stands for */
	u32 flags; /* HWPMC_SAMPLE_* */
	bool ip_only; /* regs has the event's address, and a later state */
};

/*
 * Returns how often a task has been switched out.
 *
 * Context: any.
 */
static inline unsigned long pmc_task_switches(const struct task_struct *task)
{
	return READ_ONCE(task->nvcsw) + READ_ONCE(task->nivcsw);
}

/*
 * Returns whether a task is off every CPU. If so, a pmc_task_switches() that
 * follows includes its last switch.
 *
 * Context: any.
 */
static inline bool pmc_task_is_waiting(struct task_struct *task)
{
#ifdef CONFIG_SMP
	/* Pairs with the release in the scheduler's finish_task(). */
	return !smp_load_acquire(&task->on_cpu);
#else
	return task != current;
#endif
}

int pmc_sample_init(void);
void pmc_sample_exit(void);

void pmc_sample_overflow(struct pmc_counter *counter,
			 struct pmc_sample_data *sd, u64 now_ns);
void pmc_sample_take(struct pmc_counter *counter,
		     const struct pmc_sample_data *sd, u64 now_ns);
void pmc_sample_waiter(struct pmc_counter *counter,
		       const struct pmc_sample_data *sd,
		       unsigned long switches);
void pmc_sample_lose(struct pmc_counter *counter);
void pmc_sample_throttled(struct pmc_counter *counter, u64 skipped,
			  u64 stopped_ns, u64 now_ns);

#endif /* PMC_SAMPLE_H */
