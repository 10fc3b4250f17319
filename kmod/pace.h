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

/* The part of pmc_pace_advance() that is not inline. */
struct pmc_step {
	u64 weight;
	u64 skipped;
};

struct pmc_step pmc_pace_advance_unevenly(struct pmc_counter *counter,
					  u64 now_ns);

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
	s64 left = pace->left + pace->span;
	struct pmc_step step = { .weight = pace->span };

	if (counter->pmc->flags & HWPMC_F_FREQUENCY ||
	    unlikely(pace->skips | pace->rate->stretch || left <= 0))
		step = pmc_pace_advance_unevenly(counter, now_ns);
	else
		pace->left = left;
	*skipped = step.skipped;
	return step.weight;
}

/* pmc_rate_throttle(), for a counter that has been sampled and armed again. */
static inline void pmc_pace_throttle(struct pmc_counter *counter, u64 began_ns,
				     u64 entry_events)
{
	pmc_rate_throttle(counter->pmc, counter->pace.rate, began_ns,
			  entry_events);
}

#endif /* PMC_PACE_H */
