/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The fast path for a thread that reads its own PMC. It is inline, because a
 * function call would add about 10% to HWPMC_IOC_READ.
 */
#ifndef PMC_IOCTL_READ_H
#define PMC_IOCTL_READ_H

#include "count/counter.h"
#include "count/cpu.h"

/**
 * pmc_read_local() - read a PMC without its owner's lock
 * @owner: the owner, to whose process the caller belongs
 * @read: the argument of HWPMC_IOC_READ, whose value and status are filled in
 *
 * The PMC is found among this CPU's loaded counters. Releasing it and setting
 * its seed both have to stop it first, and a stop waits for this CPU to take an
 * IPI. So neither can happen while interrupts are off here.
 *
 * Context: process, with interrupts on; does not sleep.
 * Return: true if the PMC was read. It has to be running, follow only the
 * calling thread, and not be counted by perf events.
 */
static __always_inline bool pmc_read_local(const struct pmc_owner *owner,
					   struct hwpmc_value *read)
{
	struct pmc_thread_counter *tc;
	struct pmc *pmc;

	local_irq_disable();
	for (tc = __this_cpu_read(pmc_cpus.loaded); tc; tc = tc->next_loaded) {
		pmc = tc->counter.pmc;
		if (pmc->handle != read->handle || pmc->owner != owner)
			continue;
		/*
		 * Pairs with pmc_thread_counter_retire(), for retired_totals.
		 */
		if (smp_load_acquire(&pmc->nr_threads) != 1 ||
		    pmc->ops->threads)
			continue;
		read->value = pmc->seed + pmc->retired_totals[PMC_TOTAL_EVENTS];
		read->value += pmc_counter_publish(&tc->counter);
		read->status = atomic_read(&pmc->status);
		break;
	}
	local_irq_enable();
	return tc;
}

#endif /* PMC_IOCTL_READ_H */
