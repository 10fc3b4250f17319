// SPDX-License-Identifier: GPL-2.0
/* A PMC's counters, taken together. */
#include "counter.h"

void pmc_counter_init(struct pmc_counter *counter, struct pmc *pmc,
		      struct task_struct *task)
{
	*counter = (struct pmc_counter){ .pmc = pmc, .task = task, .cpu = -1 };
	pmc_pace_init(counter);
}

/* Keeps the tallies of a counter that is going away. Under pmc->lock. */
void pmc_counter_depart(struct pmc_counter *counter)
{
	unsigned int i;

	lockdep_assert_held(&counter->pmc->lock);
	for (i = 0; i < PMC_TALLIES; i++)
		counter->pmc->departed[i] += local64_read(&counter->tally[i]);
}

u64 pmc_counters_sum(struct pmc *pmc, enum pmc_tally tally)
{
	struct pmc_link *link;
	unsigned int i;
	u64 sum;

	raw_spin_lock_irq(&pmc->lock);
	sum = pmc->departed[tally];
	list_for_each_entry(link, &pmc->links, node)
		sum += local64_read(&link->counter.tally[tally]);
	raw_spin_unlock_irq(&pmc->lock);
	for (i = 0; i < pmc->nr_seats; i++)
		sum += local64_read(&pmc->seats[i].counter.tally[tally]);
	return sum;
}

/* The period has changed, while the PMC was stopped. */
void pmc_counters_restart_pace(struct pmc *pmc)
{
	struct pmc_link *link;
	unsigned int i;

	pmc_rates_reset(pmc);
	raw_spin_lock_irq(&pmc->lock);
	list_for_each_entry(link, &pmc->links, node)
		pmc_pace_init(&link->counter);
	raw_spin_unlock_irq(&pmc->lock);
	for (i = 0; i < pmc->nr_seats; i++)
		pmc_pace_init(&pmc->seats[i].counter);
}
