/* SPDX-License-Identifier: GPL-2.0 */
/* The short way to read a PMC. It is inline, because a call is a tenth of it. */
#ifndef PMC_IOCTL_READ_H
#define PMC_IOCTL_READ_H

#include "count/counter.h"
#include "count/cpu.h"

/**
 * pmc_read_local() - read a PMC without its owner's lock
 * @owner: the caller
 * @read: HWPMC_IOC_READ's argument
 *
 * While its link is loaded here, a PMC cannot be released or given a new seed.
 *
 * Return: false unless the PMC is running, and follows only the calling thread.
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
		/* Pairs with pmc_thread_counter_retire(): departed is complete. */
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
