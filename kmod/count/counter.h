/* SPDX-License-Identifier: GPL-2.0 */
/* Loading, saving and reading one counter, of a thread or of a CPU. */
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

/*
 * Returns whether the counter is in the hardware.
 *
 * Context: any; the answer is stable only on the counter's CPU, with interrupts
 * off.
 */
static inline bool pmc_counter_loaded(const struct pmc_counter *counter)
{
	return counter->cpu >= 0;
}

/*
 * Starts a counter on this CPU.
 *
 * Context: the counter's CPU with interrupts off, perhaps in the scheduler
 * hook.
 */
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

/*
 * Stops a loaded counter, and publishes its count.
 *
 * Context: the counter's CPU with interrupts off, perhaps in the scheduler
 * hook.
 */
static inline void pmc_counter_save(struct pmc_counter *counter)
{
	struct pmc *pmc = counter->pmc;

	pmc->ops->save(counter);
	if (pmc_is_sampling(pmc))
		pmc_period_save(counter);
	if (pmc->uses_rdpmc_page)
		pmc_rdpmc_page_invalidate(counter);
	local64_set(&counter->totals[PMC_TOTAL_EVENTS],
		    local64_read(&counter->count));
	/*
	 * Pairs with the acquire in pmc_counter_loaded_cpu(). A reader that
	 * finds the counter saved sends no IPI, so it has to see the total.
	 */
	smp_store_release(&counter->cpu, -1);
}

/*
 * Reads a loaded counter, stores the count where other CPUs can read it, and
 * returns it.
 *
 * Context: the counter's CPU, with interrupts off.
 */
static inline u64 pmc_counter_publish(struct pmc_counter *counter)
{
	u64 events = counter->pmc->ops->read(counter);

	local64_set(&counter->totals[PMC_TOTAL_EVENTS], events);
	if (counter->pmc->uses_rdpmc_page)
		pmc_rdpmc_page_publish(counter);
	return events;
}

#endif /* PMC_COUNT_COUNTER_H */
