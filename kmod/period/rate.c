// SPDX-License-Identifier: GPL-2.0
/*
 * How often a PMC samples on one CPU: the period that meets a frequency, and
 * the throttle. The threads that take turns on a CPU share this state, so that
 * they are adjusted and throttled together, however short each of them is.
 *
 * The throttle never stops a counter. It doubles a fixed period as often as it
 * takes, and it lowers a frequency. It decides at the end of each window of
 * samples, from the time that the window took and from what its samples cost.
 */
#include <linux/hash.h>
#include <linux/ktime.h>
#include <linux/math64.h>

#include "base/budget.h"
#include "period/rate.h"

#define PMC_WINDOW_SAMPLES 64
#define PMC_WINDOW_MAX_NS  (250 * NSEC_PER_MSEC)
/*
 * An adjusted period has this many bits of fraction, for events that are rare.
 */
#define PMC_SCALE_SHIFT 8
#define PMC_SCALE	BIT(PMC_SCALE_SHIFT)
/* The adjustment averages over about this many of the latest samples. */
#define PMC_MEMORY_SAMPLES 8

/*
 * The time allowed for interrupt entry and exit, which no handler can measure.
 */
#define PMC_UNSEEN_NS 1000
/*
 * Throttle if interrupt entry alone causes over a sixth of a period's events.
 * Exit is assumed to cause as many, so the overhead stays under a third.
 */
#define PMC_EVENT_PARTS 6

/* Samples a second on each CPU, where the owner names no rate. */
#define PMC_DEFAULT_FREQUENCY 4000U

/* The sampling counters loaded on this CPU, which share its time. */
static DEFINE_PER_CPU(unsigned int, pmc_nr_sampling);

static size_t pmc_rates_bytes(void)
{
	return num_possible_cpus() * sizeof(struct pmc_rate);
}

/*
 * Allocates a process sampler's rate for each CPU, which its thread counters
 * share. A CPU counter has its rate inside it. Returns 0, -EDQUOT or -ENOMEM.
 *
 * Context: process, under the owner's lock. May sleep.
 */
int pmc_rates_alloc(struct pmc *pmc)
{
	int err;

	if (pmc->mode != HWPMC_MODE_PROCESS_SAMPLING)
		return 0;
	err = pmc_budget_charge(pmc->owner, pmc_rates_bytes());
	if (err)
		return err;
	pmc->rates = alloc_percpu_gfp(struct pmc_rate, GFP_KERNEL_ACCOUNT);
	if (pmc->rates)
		return 0;
	pmc_budget_uncharge(pmc->owner, pmc_rates_bytes());
	return -ENOMEM;
}

/*
 * Forgets what the PMC's rates have learnt, because its period has changed.
 *
 * Context: process, under the owner's lock, while the PMC is stopped.
 */
void pmc_rates_reset(struct pmc *pmc)
{
	unsigned int i;

	for (i = 0; i < pmc->nr_cpu_counters; i++)
		pmc->cpu_counters[i].rate = (struct pmc_rate){};
	if (pmc->rates)
		for_each_possible_cpu(i)
			*per_cpu_ptr(pmc->rates, i) = (struct pmc_rate){};
}

/*
 * Undoes pmc_rates_alloc(), if that succeeded.
 *
 * Context: any but an NMI, once nothing can reach the PMC. Does not sleep.
 */
void pmc_rates_free(struct pmc *pmc)
{
	if (pmc->rates)
		pmc_budget_uncharge(pmc->owner, pmc_rates_bytes());
	free_percpu(pmc->rates);
}

static void pmc_set_default_rate(struct pmc *pmc, u64 *value)
{
	if (pmc->default_period) {
		*value = pmc->default_period;
		return;
	}
	pmc->flags |= HWPMC_F_FREQUENCY;
	*value = min(PMC_DEFAULT_FREQUENCY,
		     READ_ONCE(pmc_params.max_sample_rate));
	/*
	 * An event that can be sampled at each occurrence starts out so, and a
	 * short run then shows every occurrence.
	 */
	if (pmc->min_period == 1)
		pmc->unadjusted_samples = PMC_EARLY_SAMPLES;
}

/*
 * Sets the PMC's period or frequency from *@value, where a period of zero asks
 * for the default, and leaves what applies in *@value. Returns 0 or -EINVAL.
 *
 * Context: process, under the owner's lock, while the PMC is stopped.
 */
int pmc_rate_set(struct pmc *pmc, u64 *value)
{
	if (pmc->flags & HWPMC_F_FREQUENCY && !pmc->has_default_rate) {
		if (!*value || *value > READ_ONCE(pmc_params.max_sample_rate))
			return -EINVAL;
	} else {
		if (*value > PMC_PERIOD_MAX)
			return -EINVAL;
		pmc->flags &= ~HWPMC_F_FREQUENCY;
		pmc->unadjusted_samples = 0;
		pmc->has_default_rate = !*value;
		if (*value)
			*value = round_up(max(*value, pmc->min_period),
					  1ULL << pmc->period_shift);
		else
			pmc_set_default_rate(pmc, value);
	}
	pmc->period = *value;
	/*
	 * A plain count includes the events that our own handler causes, so weights
	 * that are to add up to it must too. A fixed period leaves them out, or a
	 * short one would be spent on nothing else.
	 */
	pmc->weighs_handler = pmc->flags & HWPMC_F_FREQUENCY &&
			      pmc->flags & HWPMC_F_KERNEL;
	return 0;
}

/*
 * Returns whether a sampling counter is loaded on the CPU at this moment.
 *
 * Context: any, on any CPU.
 */
bool pmc_rate_cpu_samples(unsigned int cpu)
{
	return READ_ONCE(per_cpu(pmc_nr_sampling, cpu));
}

/*
 * Notes that a counter of this rate is loaded. A frequency is met over the time
 * that is counted, so the time since the last save is added to idle_ns.
 *
 * Context: the rate's CPU, with interrupts off, perhaps in the scheduler.
 */
void pmc_rate_load(struct pmc_rate *rate)
{
	__this_cpu_inc(pmc_nr_sampling);
	if (!rate->overflows_while_saved)
		rate->idle_ns += ktime_get_mono_fast_ns() - rate->saved_ns;
}

/*
 * Notes that the counter is no longer loaded.
 *
 * Context: the rate's CPU, with interrupts off, perhaps in the scheduler.
 */
void pmc_rate_save(struct pmc_rate *rate)
{
	__this_cpu_dec(pmc_nr_sampling);
	rate->saved_ns = ktime_get_mono_fast_ns();
}

/* The NMI-safe clock can step back a little, which counts as no time. */
static u64 pmc_rate_since(u64 then_ns, u64 now_ns)
{
	return max_t(s64, now_ns - then_ns, 0);
}

/*
 * Returns bits that are random enough to keep samples out of step with a loop.
 * They are no secret. Two CPUs may race for the state, which does no harm.
 *
 * Context: any, on any CPU.
 */
u32 pmc_rate_random(struct pmc_rate *rate, u32 noise)
{
	u32 random = hash_64((u64)READ_ONCE(rate->random) << 32 | noise, 32);

	random = __hash_32(random ^ random >> 16);
	WRITE_ONCE(rate->random, random);
	return random;
}

/*
 * Returns the mean interval in fixed point. An interval can be half of the
 * mean, so the mean is at least twice the least period that the class allows.
 */
static u64 pmc_rate_scaled_period(const struct pmc *pmc,
				  const struct pmc_rate *rate)
{
	/* A new thread may read another CPU's period; any in range will do. */
	return clamp_t(u64, data_race(rate->scaled_period),
		       (2 * pmc->min_period - 1) << PMC_SCALE_SHIFT,
		       PMC_PERIOD_MAX << PMC_SCALE_SHIFT);
}

/*
 * Returns the PMC's period, or the mean interval that meets its frequency now.
 *
 * Context: any, on any CPU.
 */
u64 pmc_rate_period(const struct pmc *pmc, const struct pmc_rate *rate)
{
	if (!(pmc->flags & HWPMC_F_FREQUENCY))
		return pmc->period;
	return pmc_rate_scaled_period(pmc, rate) >> PMC_SCALE_SHIFT;
}

/*
 * Draws the length of an interval for a PMC with a frequency. The lengths are
 * uniform over one whole period, so that no loop can keep in step with the
 * samples.
 *
 * Context: any, on any CPU.
 */
u64 pmc_rate_interval(const struct pmc *pmc, struct pmc_rate *rate, u32 noise)
{
	u64 mean = pmc_rate_scaled_period(pmc, rate), interval;

	if (mean == PMC_SCALE)
		return 1;
	interval = mean / 2 +
		   mul_u64_u32_shr(mean, pmc_rate_random(rate, noise), 32);
	interval = (interval + PMC_SCALE / 2) >> PMC_SCALE_SHIFT;
	return round_up(interval, 1ULL << pmc->period_shift);
}

/*
 * Returns the least time between samples that max_sample_rate and perf's own
 * limit allow.
 */
static u64 pmc_rate_limit_ns(const struct pmc *pmc)
{
	u32 own_ns = NSEC_PER_SEC / READ_ONCE(pmc_params.max_sample_rate);

	return max(own_ns,
		   pmc->kernel_limit_ns ? READ_ONCE(*pmc->kernel_limit_ns) : 0);
}

static u32 pmc_rate_asked_ns(const struct pmc *pmc)
{
	return (u32)NSEC_PER_SEC / (u32)pmc->period;
}

/*
 * Returns how many samples of a frequency the limits have withheld since the
 * last report. They are reported a few at a time, so that a THROTTLE record
 * does not come with each sample.
 *
 * Context: the rate's CPU, with interrupts off or in an NMI.
 */
u64 pmc_rate_take_skipped(const struct pmc *pmc, struct pmc_rate *rate)
{
	u32 asked_ns, rest_ns;
	u64 skipped;

	if (likely(!rate->withheld_ns))
		return 0;
	asked_ns = pmc_rate_asked_ns(pmc);
	skipped = div_u64_rem(rate->withheld_ns, asked_ns, &rest_ns);
	if (skipped < PMC_MEMORY_SAMPLES)
		return 0;
	rate->withheld_ns = rest_ns;
	return skipped;
}

/*
 * Returns the time between samples to aim at: the one asked for, within the
 * limits.
 */
static u64 pmc_rate_wanted_ns(struct pmc *pmc, struct pmc_rate *rate)
{
	u64 asked_ns = pmc_rate_asked_ns(pmc);
	u64 least_ns = max(pmc_rate_limit_ns(pmc), rate->affordable_ns);

	if (likely(least_ns <= asked_ns))
		return asked_ns;
	/*
	 * The default frequency is only an upper bound, so missing it is no
	 * fault.
	 */
	if (!pmc->has_default_rate)
		pmc_set_status(pmc, HWPMC_STATUS_THROTTLED);
	rate->withheld_ns += least_ns - asked_ns;
	return least_ns;
}

/**
 * pmc_rate_adjust_freq() - bring the period towards the one that meets the frequency
 * @pmc: a PMC with a frequency
 * @rate: its rate on this CPU
 * @events: the events in the interval that a sample has just ended
 * @now_ns: the time of that sample
 *
 * The period follows the ratio of recent events to recent time. One long quiet
 * interval lowers it only to a third, since such a pause often ends in a burst.
 *
 * Context: the rate's CPU, with interrupts off or in an NMI.
 * Return: the new period.
 */
u64 pmc_rate_adjust_freq(struct pmc *pmc, struct pmc_rate *rate, u64 events,
			 u64 now_ns)
{
	u64 wanted_ns = pmc_rate_wanted_ns(pmc, rate), scaled;
	u64 run_ns = pmc_rate_since(rate->sampled_ns, now_ns - rate->idle_ns);

	rate->sampled_ns = now_ns - rate->idle_ns;
	rate->recent_events += min(events, PMC_PERIOD_MAX) -
			       rate->recent_events / PMC_MEMORY_SAMPLES;
	rate->recent_ns += min(run_ns, 2 * PMC_MEMORY_SAMPLES * wanted_ns) -
			   rate->recent_ns / PMC_MEMORY_SAMPLES;
	if (unlikely(rate->nr_early_samples < PMC_EARLY_SAMPLES) &&
	    rate->nr_early_samples++ < pmc->unadjusted_samples)
		return pmc_rate_period(pmc, rate);
	/*
	 * This cannot overflow: the scaled events have at most 58 bits, and the
	 * ratio of the times is under 64.
	 */
	scaled = mul_u64_u64_div_u64(rate->recent_events << PMC_SCALE_SHIFT,
				     wanted_ns,
				     max(rate->recent_ns, wanted_ns / 64 + 1));
	rate->scaled_period =
		max(scaled, rate->affordable_period << PMC_SCALE_SHIFT);
	return pmc_rate_period(pmc, rate);
}

/*
 * Doubles the distance between the samples of a fixed period.
 *
 * Context: the rate's CPU, with interrupts off or in an NMI.
 */
void pmc_rate_double_period(struct pmc *pmc, struct pmc_rate *rate)
{
	if (pmc->flags & HWPMC_F_FREQUENCY)
		return;
	if (pmc->period << rate->throttle_shift <= PMC_PERIOD_MAX / 2)
		WRITE_ONCE(rate->throttle_shift, rate->throttle_shift + 1);
	pmc_set_status(pmc, HWPMC_STATUS_THROTTLED);
}

/* Whether the window's samples could have come @times as often. */
static bool pmc_rate_has_room(const struct pmc *pmc,
			      const struct pmc_rate *rate, u64 elapsed_ns,
			      unsigned int times)
{
	u64 least_ns = max(pmc_rate_limit_ns(pmc), rate->affordable_ns);

	return elapsed_ns >= times * least_ns * (rate->window_samples - 1) &&
	       pmc->period << rate->throttle_shift >=
		       times * rate->affordable_period;
}

/* Works out what the CPU can afford, and tightens or eases the throttle. */
static void pmc_rate_close_window(struct pmc *pmc, struct pmc_rate *rate,
				  u64 elapsed_ns)
{
	u64 cost_ns = ((u64)rate->cost_ns + PMC_UNSEEN_NS) *
		      max(__this_cpu_read(pmc_nr_sampling), 1U);

	rate->affordable_ns = div_u64(100 * cost_ns,
				      READ_ONCE(pmc_params.max_sample_percent));
	rate->affordable_period = (u64)PMC_EVENT_PARTS * rate->entry_events;
	if (!pmc_rate_has_room(pmc, rate, elapsed_ns, 1))
		pmc_rate_double_period(pmc, rate);
	else if (rate->throttle_shift &&
		 pmc_rate_has_room(pmc, rate, elapsed_ns, 3))
		WRITE_ONCE(rate->throttle_shift, rate->throttle_shift - 1);
	rate->window_samples = 0;
}

/*
 * The slow path of pmc_rate_throttle(). It times a sample, and closes the
 * window when that is full or, while throttled, old. A window's costs are the
 * least that were seen in it, because a hypervisor can hold up any sample.
 *
 * Context: the rate's CPU, with interrupts off or in an NMI.
 */
void pmc_rate_update_throttle(struct pmc *pmc, struct pmc_rate *rate,
			      u64 began_ns, u64 entry_events)
{
	u64 elapsed_ns;

	if (rate->window_samples == 1) {
		rate->window_ns = began_ns - rate->idle_ns;
		rate->cost_ns = U32_MAX;
		rate->entry_events = U32_MAX;
	}
	if (!(pmc->flags & HWPMC_F_KERNEL))
		entry_events = 0;
	if (pmc_rate_is_timed(rate)) {
		rate->cost_ns = min_t(u64, rate->cost_ns,
				      pmc_rate_since(began_ns,
						     ktime_get_mono_fast_ns()));
		rate->entry_events =
			min_t(u64, rate->entry_events, entry_events);
	}
	elapsed_ns = pmc_rate_since(rate->window_ns, began_ns - rate->idle_ns);
	if (rate->window_samples > PMC_WINDOW_SAMPLES ||
	    (rate->throttle_shift && elapsed_ns >= PMC_WINDOW_MAX_NS))
		pmc_rate_close_window(pmc, rate, elapsed_ns);
}
