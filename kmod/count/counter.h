/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PMC_COUNT_COUNTER_H
#define PMC_COUNT_COUNTER_H

#include "base/class.h"
#include "count/rdpmc_page.h"
#include "period/period.h"

void pmc_counter_init(struct pmc_counter *counter, struct pmc *pmc,
		      struct task_struct *task);
void pmc_counter_retire(struct pmc_counter *counter);
u64 pmc_counters_sum(struct pmc *pmc, enum pmc_total which);
void pmc_counters_restart_period(struct pmc *pmc);

/* The rest run on the counter's CPU, with interrupts off. */

static inline bool pmc_counter_loaded(const struct pmc_counter *counter)
{
	return counter->cpu >= 0;
}

static inline void pmc_counter_load(struct pmc_counter *counter)
{
	struct pmc *pmc = counter->pmc;

	WRITE_ONCE(counter->cpu, smp_processor_id());
	if (pmc_is_sampling(pmc))
		pmc_period_load(counter);
	pmc->ops->load(counter);
	if (pmc->uses_rdpmc_page)
		pmc_rdpmc_page_publish(counter);
}

static inline void pmc_counter_save(struct pmc_counter *counter)
{
	struct pmc *pmc = counter->pmc;

	pmc->ops->save(counter);
	if (pmc_is_sampling(pmc))
		pmc_period_save(counter);
	if (pmc->uses_rdpmc_page)
		pmc_rdpmc_page_withdraw(counter);
	local64_set(&counter->totals[PMC_TOTAL_EVENTS],
		    local64_read(&counter->count));
	/* Pairs with pmc_cpu_publish(), which then trusts the tally. */
	smp_store_release(&counter->cpu, -1);
}

/* Brings a loaded counter's tally of events up to date, and returns it. */
static inline u64 pmc_counter_publish(struct pmc_counter *counter)
{
	u64 events = counter->pmc->ops->read(counter);

	local64_set(&counter->totals[PMC_TOTAL_EVENTS], events);
	if (counter->pmc->uses_rdpmc_page)
		pmc_rdpmc_page_publish(counter);
	return events;
}

#endif /* PMC_COUNT_COUNTER_H */
