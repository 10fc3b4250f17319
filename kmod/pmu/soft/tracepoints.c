// SPDX-License-Identifier: GPL-2.0
/* Implements the LOCK and INTR events, which tracepoints report. */
#include <linux/interrupt.h>
#include <asm/irq_regs.h>
#include <trace/events/lock.h>

#include "base/hook.h"
#include "pmu/soft/soft.h"

static void pmc_soft_contention(void *data, void *lock, unsigned int flags)
{
	struct pmc_sample_data sd = { .caller = _RET_IP_ };

	/*
	 * A mutex is traced when it starts to spin, and again each time that it
	 * prepares to sleep. Count it only once.
	 */
	if (!(flags & LCB_F_MUTEX) ||
	    (flags & LCB_F_SPIN && task_is_running(current)))
		pmc_soft_count(HWPMC_SOFT_LOCK_FAILED, PMC_SOFT_ALL, &sd);
}

static struct pmc_hook pmc_contention_hook =
	PMC_TRACEPOINT("contention_begin", pmc_soft_contention);

/*
 * Attaches the hook of LOCK.FAILED. Returns 0 or a negative errno.
 * Context: process, under the owner's lock; sleeps.
 */
int pmc_soft_use_locks(struct pmc *pmc, struct hwpmc_allocate *request)
{
	return pmc_hook_use(pmc, &pmc_contention_hook, request);
}

/*
 * This runs after an interrupt handler returns, and before its thread is woken.
 */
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

/*
 * Attaches the hook of the INTR events. Returns 0 or a negative errno.
 * Context: process, under the owner's lock; sleeps.
 */
int pmc_soft_use_interrupts(struct pmc *pmc, struct hwpmc_allocate *request)
{
	return pmc_hook_use(pmc, &pmc_interrupt_hook, request);
}
