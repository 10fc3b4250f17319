/* SPDX-License-Identifier: GPL-2.0 */
/* A counter's progress towards its next sample; see period.c. */
#ifndef PMC_PERIOD_H
#define PMC_PERIOD_H

#include "period/rate.h"

void pmc_period_begin(struct pmc_period *period, struct pmc *pmc,
		      struct pmc_rate *rate);
void pmc_period_init(struct pmc_counter *counter);

void pmc_period_load(struct pmc_counter *counter);

/*
 * Undoes pmc_period_load().
 *
 * Context: the counter's CPU, with interrupts off, perhaps in the scheduler.
 */
static inline void pmc_period_save(struct pmc_counter *counter)
{
	pmc_rate_save(counter->period.rate);
}

/* A sample's weight, and the periods that went by without a sample. */
struct pmc_step {
	u64 weight;
	u64 skipped;
};

struct pmc_step pmc_period_advance_unevenly(struct pmc_counter *counter,
					    u64 now_ns);

/**
 * pmc_period_advance() - end the interval whose sample is due, and begin the next
 * @counter: a counter whose period.left is not positive
 * @now_ns: the time of the sample
 * @skipped: returns the periods that went by without a sample
 *
 * Context: the counter's CPU, with interrupts off or in an NMI.
 * Return: the sample's weight.
 */
static __always_inline u64 pmc_period_advance(struct pmc_counter *counter,
					      u64 now_ns, u64 *skipped)
{
	struct pmc_period *period = &counter->period;
	s64 left = period->left + period->interval;
	struct pmc_step step = { .weight = period->interval };

	if (counter->pmc->flags & HWPMC_F_FREQUENCY ||
	    unlikely(period->skips | period->rate->throttle_shift || left <= 0))
		step = pmc_period_advance_unevenly(counter, now_ns);
	else
		period->left = left;
	*skipped = step.skipped;
	return step.weight;
}

/*
 * Calls pmc_rate_throttle() for a counter that has been sampled and armed
 * again.
 *
 * Context: the counter's CPU, with interrupts off or in an NMI.
 */
static inline void pmc_period_throttle(struct pmc_counter *counter,
				       u64 began_ns, u64 entry_events)
{
	pmc_rate_throttle(counter->pmc, counter->period.rate, began_ns,
			  entry_events);
}

#endif /* PMC_PERIOD_H */
