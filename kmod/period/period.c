// SPDX-License-Identifier: GPL-2.0
/*
 * When a counter's next sample is due, and what that sample weighs. An interval
 * is the events between two samples; rate.c decides how long intervals are on
 * average.
 *
 * A counter starts at a random point of an interval, as if it had been sampling
 * for ever. So a thread that ends within a period is sampled with a probability
 * in proportion to its events, and its sample has the full weight. Events past
 * an overflow count towards the next sample, so the weights add up to the
 * count, to within a period.
 *
 * With a frequency, the intervals have random lengths, and a sample weighs half
 * of the interval before it and half of the one after it. Both were chosen
 * before the sample was taken, so its weight does not depend on the code that
 * it shows.
 */
#include <linux/hash.h>
#include <linux/math64.h>

#include "period/period.h"

/*
 * The first interval is worked out in fixed point, where a mean period is 2^31.
 */
#define PMC_UNIT_SHIFT 31
#define PMC_UNIT_HALF  BIT(PMC_UNIT_SHIFT - 1)

/*
 * Returns where in its first interval a new counter starts, as a fraction of
 * 2^32. A PMC's counters start at steps of the golden ratio round the interval,
 * from a random origin. Each start is then uniform, and together they are
 * spread more evenly than random ones would be.
 */
static u32 pmc_period_phase(struct pmc *pmc)
{
	return atomic_add_return(GOLDEN_RATIO_32, &pmc->phase);
}

/*
 * Returns where in its first interval a sampling counter starts. With a
 * frequency, each sample changes the period, and the steps of
 * pmc_period_phase() make the next threads' starting points depend on that
 * sample too. Threads of equal length are then weighed up to 3% too much or too
 * little. In a short run that error is smaller than the noise of random
 * starting points, so only a CPU's first PMC_EARLY_SAMPLES samples use the even
 * steps.
 */
static u32 pmc_period_sampler_phase(struct pmc *pmc, struct pmc_rate *rate)
{
	u32 phase = pmc_period_phase(pmc);

	/* The rate may be another CPU's, and either answer will do. */
	if (data_race(rate->nr_early_samples) < PMC_EARLY_SAMPLES)
		return phase;
	return pmc_rate_random(rate, phase);
}

/*
 * Intervals are from a half to one and a half periods long. A random moment is
 * more often in a long one, so the distance from there to the next sample is
 * uniform up to half a period, and then grows less likely along a straight line.
 * This is the inverse of that distribution.
 */
static u32 pmc_period_first_distance(u32 phase)
{
	if (phase / 2 <= PMC_UNIT_HALF)
		return phase / 2;
	return 3 * PMC_UNIT_HALF -
	       int_sqrt64((u64)(2 * PMC_UNIT_HALF - phase / 2) << 32);
}

/*
 * Puts @period at a random point of an interval of @rate's present length.
 *
 * Context: any. Nothing else may use @period meanwhile.
 */
void pmc_period_begin(struct pmc_period *period, struct pmc *pmc,
		      struct pmc_rate *rate)
{
	u32 phase = pmc_period_sampler_phase(pmc, rate), distance = phase / 2;
	u64 mean = pmc_rate_period(pmc, rate), length = mean;

	*period = (struct pmc_period){ .rate = rate,
				       .mean = mean,
				       .interval = mean,
				       .next = mean,
				       .is_new = true };
	if (!(pmc->flags & HWPMC_F_FREQUENCY)) {
		u32 throttle_shift = READ_ONCE(rate->throttle_shift);

		length <<= throttle_shift;
		period->interval = length;
		period->next = length;
		period->skips = (1ULL << throttle_shift) - 1;
	} else if (mean > 1) {
		distance = pmc_period_first_distance(phase);
		/*
		 * Take the mean length of the intervals that are at least as
		 * long as that distance.
		 */
		period->interval = mul_u64_u32_shr(
			mean,
			max_t(u32, distance, PMC_UNIT_HALF) / 2 +
				3 * PMC_UNIT_HALF / 2,
			PMC_UNIT_SHIFT);
		period->next = pmc_rate_interval(pmc, rate, phase);
	}
	period->left = mul_u64_u32_shr(length, distance, PMC_UNIT_SHIFT) + 1;
	period->lead = ~(u32)(2 * length * distance);
}

/*
 * Gives a counter its first interval. A counter that does not sample gets only
 * a random lead, with which a clock spreads its ticks.
 *
 * Context: any, while the counter is not loaded.
 */
void pmc_period_init(struct pmc_counter *counter)
{
	struct pmc *pmc = counter->pmc;

	if (!pmc_is_sampling(pmc))
		counter->period =
			(struct pmc_period){ .lead = pmc_period_phase(pmc),
					     .is_new = true };
	else if (counter->task)
		pmc_period_begin(&counter->period, pmc,
				 raw_cpu_ptr(pmc->rates));
	else
		pmc_period_begin(&counter->period, pmc,
				 &pmc_cpu_counter_of(counter)->rate);
}

/*
 * Ties a sampling counter that is being loaded to this CPU's rate.
 *
 * Context: the counter's CPU, with interrupts off, perhaps in the scheduler.
 */
void pmc_period_load(struct pmc_counter *counter)
{
	struct pmc_period *period = &counter->period;
	struct pmc *pmc = counter->pmc;

	if (counter->task)
		period->rate = this_cpu_ptr(pmc->rates);
	pmc_rate_load(period->rate);
	/*
	 * If the period has grown fourfold while this thread was away, start
	 * afresh. Otherwise a crowd of such threads would each take its next
	 * samples far too soon.
	 */
	if (pmc->flags & HWPMC_F_FREQUENCY && counter->task &&
	    period->mean < pmc_rate_period(pmc, period->rate) / 4)
		pmc_period_begin(period, pmc, period->rate);
}

/*
 * Advances a fixed period that is throttled, or whose sample is late by whole
 * periods. The periods without a sample are added to this sample's weight.
 */
static struct pmc_step pmc_period_advance_by_period(struct pmc_period *period)
{
	u64 missed = div64_u64(-period->left, period->mean);
	struct pmc_step step = { .weight = period->interval +
					   missed * period->mean,
				 .skipped = period->skips + missed };

	period->interval = period->mean << period->rate->throttle_shift;
	period->skips = (1ULL << period->rate->throttle_shift) - 1;
	period->left += missed * period->mean + period->interval;
	return step;
}

/* Advances to the next random interval, and returns the sample's weight. */
static u64 pmc_period_advance_by_frequency(struct pmc_counter *counter,
					   u64 now_ns)
{
	struct pmc_period *period = &counter->period;
	u64 weight = period->interval - period->interval / 2 + period->next / 2,
	    late = 0;

	/* The sample is so late that the next one would be due as well. */
	if ((u64)-period->left >= period->next) {
		late = -period->left;
		period->left = 0;
	}
	period->mean = pmc_rate_adjust_freq(counter->pmc, period->rate,
					    period->interval + late, now_ns);
	period->interval = period->next;
	period->left += period->interval;
	period->next = pmc_rate_interval(counter->pmc, period->rate, now_ns);
	return weight + late;
}

/*
 * The slow path of pmc_period_advance(), for intervals that differ in length.
 *
 * Context: the counter's CPU, with interrupts off or in an NMI.
 */
struct pmc_step pmc_period_advance_unevenly(struct pmc_counter *counter,
					    u64 now_ns)
{
	struct pmc_step step;

	if (!(counter->pmc->flags & HWPMC_F_FREQUENCY))
		return pmc_period_advance_by_period(&counter->period);
	step.skipped =
		pmc_rate_take_skipped(counter->pmc, counter->period.rate);
	step.weight = pmc_period_advance_by_frequency(counter, now_ns);
	return step;
}
