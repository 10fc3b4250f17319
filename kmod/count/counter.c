// SPDX-License-Identifier: GPL-2.0
/* What thread counters and CPU counters have in common: their totals. */
#include "count/counter.h"

/*
 * Initializes a counter, as saved. The task is NULL for a CPU counter.
 *
 * Context: any; under pmc->lock for a thread counter.
 */
void pmc_counter_init(struct pmc_counter *counter, struct pmc *pmc,
		      struct task_struct *task)
{
	*counter = (struct pmc_counter){ .pmc = pmc, .task = task, .cpu = -1 };
	pmc_period_init(counter);
}

/*
 * Adds to the PMC the totals of a saved counter that is going away.
 *
 * Context: under pmc->lock, with interrupts off.
 */
void pmc_counter_retire(struct pmc_counter *counter)
{
	unsigned int i;

	lockdep_assert_held(&counter->pmc->lock);
	for (i = 0; i < PMC_NR_TOTALS; i++)
		counter->pmc->retired_totals[i] +=
			local64_read(&counter->totals[i]);
}

/**
 * pmc_counters_sum() - add up one total over a PMC's past and present counters
 * @pmc: the PMC
 * @which: the total
 *
 * For a loaded counter, PMC_TOTAL_EVENTS is as old as the last publication.
 * Call pmc_cpu_publish() first to bring it up to date.
 *
 * Context: process, under the owner's lock, with interrupts on; does not sleep.
 * Return: the sum.
 */
u64 pmc_counters_sum(struct pmc *pmc, enum pmc_total which)
{
	struct pmc_thread_counter *tc;
	unsigned int i;
	u64 sum;

	lockdep_assert_held(&pmc->owner->lock);
	raw_spin_lock_irq(&pmc->lock);
	sum = pmc->retired_totals[which];
	list_for_each_entry(tc, &pmc->thread_counters, node)
		sum += local64_read(&tc->counter.totals[which]);
	raw_spin_unlock_irq(&pmc->lock);
	for (i = 0; i < pmc->nr_cpu_counters; i++)
		sum += local64_read(
			&pmc->cpu_counters[i].counter.totals[which]);
	return sum;
}

/*
 * Begins a new period in every counter of a stopped sampler, whose period or
 * frequency has been changed.
 *
 * Context: process, under the owner's lock; does not sleep.
 */
void pmc_counters_restart_period(struct pmc *pmc)
{
	struct pmc_thread_counter *tc;
	unsigned int i;

	lockdep_assert_held(&pmc->owner->lock);
	pmc_rates_reset(pmc);
	raw_spin_lock_irq(&pmc->lock);
	list_for_each_entry(tc, &pmc->thread_counters, node)
		pmc_period_init(&tc->counter);
	raw_spin_unlock_irq(&pmc->lock);
	for (i = 0; i < pmc->nr_cpu_counters; i++)
		pmc_period_init(&pmc->cpu_counters[i].counter);
}
