/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PMC_PACE_H
#define PMC_PACE_H

#include "rate.h"

/* Any context. */
void pmc_pace_begin(struct pmc_pace *pace, struct pmc *pmc,
		    struct pmc_rate *rate);
void pmc_pace_init(struct pmc_counter *counter);

/* The rest run on the counter's CPU, with interrupts off or in an NMI. */
void pmc_pace_load(struct pmc_counter *counter);

static inline void pmc_pace_save(struct pmc_counter *counter)
{
	pmc_rate_save(counter->pace.rate);
}

/* The parts of pmc_pace_advance() that are not inline. */
u64 pmc_pace_catch_up(struct pmc_pace *pace);
u64 pmc_pace_advance_by_frequency(struct pmc_counter *counter, u64 now_ns);

/**
 * pmc_pace_advance() - end the interval whose sample is due, and begin the next
 * @counter: one whose pace.left is not positive
 * @now_ns: the time of the sample
 * @skipped: returns the periods that went by without a sample
 *
 * Return: the sample's weight.
 */
static __always_inline u64 pmc_pace_advance(struct pmc_counter *counter,
					    u64 now_ns, u64 *skipped)
{
	struct pmc_pace *pace = &counter->pace;
	u64 weight = pace->span;

	if (counter->pmc->flags & HWPMC_F_FREQUENCY) {
		*skipped = pmc_rate_take_skipped(counter->pmc, pace->rate);
		return pmc_pace_advance_by_frequency(counter, now_ns);
	}
	*skipped = pace->skips;
	if (unlikely((u64)-pace->left >= pace->period)) {
		u64 missed = pmc_pace_catch_up(pace);

		*skipped += missed;
		weight += missed * pace->period;
	}
	if (unlikely(pace->skips | pace->rate->stretch)) {
		pace->span = pace->period << pace->rate->stretch;
		pace->skips = (1ULL << pace->rate->stretch) - 1;
	}
	pace->left += pace->span;
	return weight;
}

/* pmc_rate_throttle(), for a counter that has been sampled and armed again. */
static inline void pmc_pace_throttle(struct pmc_counter *counter, u64 began_ns,
				     u64 entry_events)
{
	pmc_rate_throttle(counter->pmc, counter->pace.rate, began_ns,
			  entry_events);
}

#endif /* PMC_PACE_H */
