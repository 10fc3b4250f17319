/* SPDX-License-Identifier: GPL-2.0 */
/* A PMC's sampling rate on one CPU, and its throttle; see rate.c. */
#ifndef PMC_PERIOD_RATE_H
#define PMC_PERIOD_RATE_H

#include "base/core.h"

/* Reading the clock has a cost, so only one sample in this many is timed. */
#define PMC_TIMED_EVERY 16
/*
 * With a frequency, this many samples on a CPU count as a short run. During it,
 * threads start at evenly spread points, and by default an event that can be
 * sampled at each occurrence keeps a period of 1.
 */
#define PMC_EARLY_SAMPLES 1000

int pmc_rates_alloc(struct pmc *pmc);
void pmc_rates_reset(struct pmc *pmc);
void pmc_rates_free(struct pmc *pmc);
int pmc_rate_set(struct pmc *pmc, u64 *value);

u64 pmc_rate_period(const struct pmc *pmc, const struct pmc_rate *rate);
u64 pmc_rate_interval(const struct pmc *pmc, struct pmc_rate *rate, u32 noise);
u32 pmc_rate_random(struct pmc_rate *rate, u32 noise);
bool pmc_rate_cpu_samples(unsigned int cpu);

void pmc_rate_load(struct pmc_rate *rate);
void pmc_rate_save(struct pmc_rate *rate);
u64 pmc_rate_adjust_freq(struct pmc *pmc, struct pmc_rate *rate, u64 events,
			 u64 now_ns);
u64 pmc_rate_take_skipped(const struct pmc *pmc, struct pmc_rate *rate);
void pmc_rate_double_period(struct pmc *pmc, struct pmc_rate *rate);
void pmc_rate_update_throttle(struct pmc *pmc, struct pmc_rate *rate,
			      u64 began_ns, u64 entry_events);

/*
 * Returns whether the latest sample is one that is timed.
 *
 * Context: the rate's CPU, with interrupts off or in an NMI.
 */
static inline bool pmc_rate_is_timed(const struct pmc_rate *rate)
{
	return rate->window_samples % PMC_TIMED_EVERY == 1;
}

/**
 * pmc_rate_throttle() - keep a PMC's interrupts from starving the CPU
 * @pmc: the PMC, whose counter has just overflowed and been armed again
 * @rate: its rate on this CPU
 * @began_ns: when the interrupt's handler began
 * @entry_events: what the counter counted between its overflow and @began_ns
 *
 * A handler calls this last, so that all its work is timed. @entry_events
 * reveals a period so short that each interrupt causes the next overflow.
 *
 * Context: the rate's CPU, with interrupts off or in an NMI.
 */
static inline void pmc_rate_throttle(struct pmc *pmc, struct pmc_rate *rate,
				     u64 began_ns, u64 entry_events)
{
	rate->window_samples++;
	if (unlikely(pmc_rate_is_timed(rate) || rate->throttle_shift))
		pmc_rate_update_throttle(pmc, rate, began_ns, entry_events);
}

#endif /* PMC_PERIOD_RATE_H */
