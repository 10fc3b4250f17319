// SPDX-License-Identifier: GPL-2.0
/* A PMC's counters, taken together. */
#include "count/counter.h"

void pmc_counter_init(struct pmc_counter *counter, struct pmc *pmc,
		      struct task_struct *task)
{
	*counter = (struct pmc_counter){ .pmc = pmc, .task = task, .cpu = -1 };
	pmc_period_init(counter);
}

/* Keeps the tallies of a counter that is going away. Under pmc->lock. */
void pmc_counter_retire(struct pmc_counter *counter)
{
	unsigned int i;

	lockdep_assert_held(&counter->pmc->lock);
	for (i = 0; i < PMC_NR_TOTALS; i++)
		counter->pmc->retired_totals[i] +=
			local64_read(&counter->totals[i]);
}

u64 pmc_counters_sum(struct pmc *pmc, enum pmc_total which)
{
	struct pmc_thread_counter *tc;
	unsigned int i;
	u64 sum;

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

/* The period has changed, while the PMC was stopped. */
void pmc_counters_restart_period(struct pmc *pmc)
{
	struct pmc_thread_counter *tc;
	unsigned int i;

	pmc_rates_reset(pmc);
	raw_spin_lock_irq(&pmc->lock);
	list_for_each_entry(tc, &pmc->thread_counters, node)
		pmc_period_init(&tc->counter);
	raw_spin_unlock_irq(&pmc->lock);
	for (i = 0; i < pmc->nr_cpu_counters; i++)
		pmc_period_init(&pmc->cpu_counters[i].counter);
}
