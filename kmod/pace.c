// SPDX-License-Identifier: GPL-2.0
/*
 * When a counter's next sample is due, and what it weighs. rate.c decides how far
 * apart samples are on average.
 *
 * A counter starts at a random point of an interval, as if it had been sampling
 * for ever. So a thread that ends within a period is sampled with a probability
 * in proportion to its events, and its sample has the full weight. Events past an
 * overflow count towards the next sample, so the weights add up to the count, to
 * within a period.
 *
 * With a frequency, the intervals have random lengths, and a sample weighs half of
 * the interval before it and half of the one after it. Both were chosen before the
 * sample was taken, so its weight does not depend on the code that it shows.
 */
#include <linux/hash.h>
#include <linux/math64.h>

#include "pace.h"

/* A mean period, in the fixed-point numbers that describe the first interval. */
#define PMC_UNIT_SHIFT 31
#define PMC_UNIT_HALF  BIT(PMC_UNIT_SHIFT - 1)

/*
 * A PMC's counters start at steps of the golden ratio round the interval, from a
 * random origin. Each start is then uniform, and together they are spread more
 * evenly than random ones would be.
 */
static u32 pmc_pace_phase(struct pmc *pmc)
{
	return atomic_add_return(GOLDEN_RATIO_32, &pmc->phase);
}

/*
 * Intervals are from a half to one and a half periods long. A random moment is
 * more often in a long one, so the distance from there to the next sample is
 * uniform up to half a period, and then grows less likely along a straight line.
 * This is the inverse of that distribution.
 */
static u32 pmc_pace_first_distance(u32 phase)
{
	if (phase / 2 <= PMC_UNIT_HALF)
		return phase / 2;
	return 3 * PMC_UNIT_HALF -
	       int_sqrt64((u64)(2 * PMC_UNIT_HALF - phase / 2) << 32);
}

void pmc_pace_begin(struct pmc_pace *pace, struct pmc *pmc,
		    struct pmc_rate *rate)
{
	u32 phase = pmc_pace_phase(pmc), distance = phase / 2;
	u64 period = pmc_rate_period(pmc, rate), mean = period;

	*pace = (struct pmc_pace){ .rate = rate,
				   .period = period,
				   .span = period,
				   .next = period,
				   .is_new = true };
	if (!(pmc->flags & HWPMC_F_FREQUENCY)) {
		u32 stretch = READ_ONCE(rate->stretch);

		mean <<= stretch;
		pace->span = mean;
		pace->next = mean;
		pace->skips = (1ULL << stretch) - 1;
	} else if (period > 1) {
		distance = pmc_pace_first_distance(phase);
		/* The mean length of the intervals that reach so far. */
		pace->span = mul_u64_u32_shr(
			period,
			max_t(u32, distance, PMC_UNIT_HALF) / 2 +
				3 * PMC_UNIT_HALF / 2,
			PMC_UNIT_SHIFT);
		pace->next = pmc_rate_interval(pmc, rate, phase);
	}
	pace->left = mul_u64_u32_shr(mean, distance, PMC_UNIT_SHIFT) + 1;
	pace->lead = ~(u32)(2 * mean * distance);
}

void pmc_pace_init(struct pmc_counter *counter)
{
	struct pmc *pmc = counter->pmc;

	if (!pmc_is_sampling(pmc))
		counter->pace = (struct pmc_pace){ .lead = pmc_pace_phase(pmc),
						   .is_new = true };
	else if (counter->task)
		pmc_pace_begin(&counter->pace, pmc, raw_cpu_ptr(pmc->rates));
	else
		pmc_pace_begin(&counter->pace, pmc,
			       &pmc_seat_of(counter)->rate);
}

void pmc_pace_load(struct pmc_counter *counter)
{
	struct pmc_pace *pace = &counter->pace;
	struct pmc *pmc = counter->pmc;

	if (counter->task)
		pace->rate = this_cpu_ptr(pmc->rates);
	pmc_rate_load(pace->rate);
	/*
	 * The period has grown while this thread was away. A crowd of such threads
	 * would each take its next samples far too soon.
	 */
	if (pmc->flags & HWPMC_F_FREQUENCY && counter->task &&
	    pace->period < pmc_rate_period(pmc, pace->rate) / 4)
		pmc_pace_begin(pace, pmc, pace->rate);
}

/* A fixed period that is throttled, or whose sample is late by whole periods. */
static struct pmc_step pmc_pace_advance_by_period(struct pmc_pace *pace)
{
	u64 missed = div64_u64(-pace->left, pace->period);
	struct pmc_step step = { .weight = pace->span + missed * pace->period,
				 .skipped = pace->skips + missed };

	pace->span = pace->period << pace->rate->stretch;
	pace->skips = (1ULL << pace->rate->stretch) - 1;
	pace->left += missed * pace->period + pace->span;
	return step;
}

static u64 pmc_pace_advance_by_frequency(struct pmc_counter *counter,
					 u64 now_ns)
{
	struct pmc_pace *pace = &counter->pace;
	u64 weight = pace->span - pace->span / 2 + pace->next / 2, late = 0;

	/* The sample is so late that the next one would be due as well. */
	if ((u64)-pace->left >= pace->next) {
		late = -pace->left;
		pace->left = 0;
	}
	pace->period = pmc_rate_steer(counter->pmc, pace->rate,
				      pace->span + late, now_ns);
	pace->span = pace->next;
	pace->left += pace->span;
	pace->next = pmc_rate_interval(counter->pmc, pace->rate, now_ns);
	return weight + late;
}

struct pmc_step pmc_pace_advance_unevenly(struct pmc_counter *counter,
					  u64 now_ns)
{
	struct pmc_step step;

	if (!(counter->pmc->flags & HWPMC_F_FREQUENCY))
		return pmc_pace_advance_by_period(&counter->pace);
	step.skipped = pmc_rate_take_skipped(counter->pmc, counter->pace.rate);
	step.weight = pmc_pace_advance_by_frequency(counter, now_ns);
	return step;
}
