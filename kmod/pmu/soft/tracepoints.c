// SPDX-License-Identifier: GPL-2.0
/* The soft events that tracepoints report: locks and interrupts. */
#include <linux/interrupt.h>
#include <asm/irq_regs.h>
#include <trace/events/lock.h>

#include "base/hook.h"
#include "pmu/soft/soft.h"

static void pmc_soft_contention(void *data, void *lock, unsigned int flags)
{
	struct pmc_sample_data sd = { .caller = _RET_IP_ };

	/* A mutex reports as it spins, and again each time it readies to sleep. */
	if (!(flags & LCB_F_MUTEX) ||
	    (flags & LCB_F_SPIN && task_is_running(current)))
		pmc_soft_count(HWPMC_SOFT_LOCK_FAILED, PMC_SOFT_ALL, &sd);
}

static struct pmc_hook pmc_contention_hook =
	PMC_TRACEPOINT("contention_begin", pmc_soft_contention);

int pmc_soft_use_locks(struct pmc *pmc, struct hwpmc_allocate *request)
{
	return pmc_hook_use(pmc, &pmc_contention_hook, request);
}

/* The handler has returned; its thread is woken after this. */
static void pmc_soft_interrupt(void *data, int irq, struct irqaction *action,
			       int result)
{
	struct pmc_sample_data sd = { .regs = get_irq_regs(),
				      .caller = _RET_IP_ };

	pmc_soft_count(HWPMC_SOFT_INTR_ALL, PMC_SOFT_ALL, &sd);
	if (!(result & IRQ_WAKE_THREAD)) {
		pmc_soft_count(result == IRQ_NONE ? HWPMC_SOFT_INTR_STRAY :
						    HWPMC_SOFT_INTR_FILTER,
			       PMC_SOFT_ALL, &sd);
		return;
	}
	pmc_soft_count(HWPMC_SOFT_INTR_ITHREAD, PMC_SOFT_ALL, &sd);
	pmc_soft_count(pmc_irq_thread_is_due(action) ? HWPMC_SOFT_INTR_WAITING :
						       HWPMC_SOFT_INTR_SCHEDULE,
		       PMC_SOFT_ALL, &sd);
}

static struct pmc_hook pmc_interrupt_hook =
	PMC_TRACEPOINT("irq_handler_exit", pmc_soft_interrupt);

int pmc_soft_use_interrupts(struct pmc *pmc, struct hwpmc_allocate *request)
{
	return pmc_hook_use(pmc, &pmc_interrupt_hook, request);
}
