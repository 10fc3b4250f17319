/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PMC_SAMPLE_H
#define PMC_SAMPLE_H

#include <linux/ptrace.h>

#include "base/core.h"

/* Where an event happened. */
struct pmc_sample_data {
	struct pt_regs *regs; /* or NULL: in the kernel, in our caller */
	unsigned long caller; /* without regs: the return address into it */
	u64 weight; /* if not the number of events */
	u32 flags; /* HWPMC_SAMPLE_* */
	bool ip_only; /* the other registers are of a later moment and mode */
};

static inline unsigned long pmc_task_switches(const struct task_struct *task)
{
	return READ_ONCE(task->nvcsw) + READ_ONCE(task->nivcsw);
}

/* Whether a task is off every CPU. Its switches, read afterwards, are current. */
static inline bool pmc_task_is_waiting(struct task_struct *task)
{
#ifdef CONFIG_SMP
	/* Pairs with finish_task() in the scheduler. */
	return !smp_load_acquire(&task->on_cpu);
#else
	return task != current;
#endif
}

int pmc_sample_init(void);
void pmc_sample_exit(void);

/* On the counter's CPU, with interrupts off or in an NMI. */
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
