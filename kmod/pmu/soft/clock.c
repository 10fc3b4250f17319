// SPDX-License-Identifier: GPL-2.0
/*
 * Implements the CLOCK events. A clock runs while its counter is loaded, and
 * between loads it keeps the unfinished part of a tick in counter->raw. Its
 * timer interrupts only to take a sample, or to see at which privilege level a
 * tick falls.
 */
#include <linux/hrtimer.h>
#include <linux/math64.h>
#include <asm/irq_regs.h>

#include "period/period.h"
#include "pmu/soft/soft.h"

struct pmc_clock {
	struct hrtimer timer;
	struct pmc_counter *counter;
	u64 since_ns; /* the last tick that was counted */
};

struct pmc_clocks {
	struct pmc_clock rows[PMC_SOFT_ROWS];
};

static DEFINE_PER_CPU(struct pmc_clocks, pmc_clocks);

static struct pmc_clock *pmc_clock_of(const struct pmc_counter *counter)
{
	return &this_cpu_ptr(&pmc_clocks)->rows[pmc_class_index(counter->pmc)];
}

static u32 pmc_clock_tick_ns(const struct pmc *pmc)
{
	return *pmc_class_data(pmc, u32);
}

static bool pmc_clock_filters(const struct pmc *pmc)
{
	return (pmc->flags & PMC_F_LEVELS) != PMC_F_LEVELS;
}

static bool pmc_clock_interrupts(const struct pmc *pmc)
{
	return pmc_is_sampling(pmc) || pmc_clock_filters(pmc);
}

/* Returns the whole ticks since the last call. */
static u64 pmc_clock_advance(struct pmc_clock *clock, u64 now_ns)
{
	u32 tick_ns = pmc_clock_tick_ns(clock->counter->pmc);
	u64 ticks = div_u64(now_ns - min(now_ns, clock->since_ns), tick_ns);

	clock->since_ns += ticks * tick_ns;
	return ticks;
}

static ktime_t pmc_clock_expiry(const struct pmc_clock *clock)
{
	const struct pmc_counter *counter = clock->counter;
	s64 ticks = pmc_is_sampling(counter->pmc) ? counter->period.left : 1;

	return clock->since_ns + clamp_t(s64, ticks, 1, U32_MAX) *
					 pmc_clock_tick_ns(counter->pmc);
}

/*
 * Takes a sample, or drops it with its weight if @regs is NULL because the tick
 * fell at the wrong privilege level. So for a PMC that counts only one level,
 * the weights of the samples are all that is known of the count.
 */
static void pmc_clock_sample(struct pmc_clock *clock, struct pt_regs *regs,
			     u64 now_ns)
{
	struct pmc_counter *counter = clock->counter;
	const struct pmc *pmc = counter->pmc;
	struct pmc_sample_data sd = { .regs = regs };
	u32 tick_ns = pmc_clock_tick_ns(pmc);
	u64 skipped;

	if (regs) {
		this_cpu_inc(pmc_stats.interrupts);
		pmc_sample_overflow(counter, &sd, now_ns);
	} else {
		pmc_period_advance(counter, now_ns, &skipped);
	}
	if (pmc_clock_filters(pmc))
		local64_add(sd.weight, &counter->count);
	/*
	 * Unless the owner has chosen the period, the ticks move by up to half of
	 * one either way, so that they cannot keep in step with a loop or a timer.
	 */
	if (pmc->has_default_rate || pmc->flags & HWPMC_F_FREQUENCY) {
		u32 random = pmc_rate_random(counter->period.rate, now_ns);

		clock->since_ns += reciprocal_scale(random, tick_ns);
		clock->since_ns -= tick_ns / 2;
	}
	pmc_period_throttle(counter, now_ns, 0);
}

static enum hrtimer_restart pmc_clock_fire(struct hrtimer *timer)
{
	struct pmc_clock *clock = container_of(timer, struct pmc_clock, timer);
	struct pmc_counter *counter = clock->counter;
	struct pt_regs *regs = get_irq_regs();
	const struct pmc *pmc;
	u64 now_ns = ktime_get_mono_fast_ns(), ticks;

	/* Hotplug moves timers, but a counter is saved before that. */
	if (WARN_ON_ONCE(!counter))
		return HRTIMER_NORESTART;
	pmc = counter->pmc;
	ticks = pmc_clock_advance(clock, now_ns);
	if (regs &&
	    !(pmc->flags & (user_mode(regs) ? HWPMC_F_USER : HWPMC_F_KERNEL)))
		regs = NULL;

	if (pmc_is_sampling(pmc) ? !pmc_clock_filters(pmc) : !!regs)
		local64_add(ticks, &counter->count);
	counter->period.left -= ticks;
	if (pmc_is_sampling(pmc) && counter->period.left <= 0)
		pmc_clock_sample(clock, regs, now_ns);
	hrtimer_set_expires(timer, pmc_clock_expiry(clock));
	return HRTIMER_RESTART;
}

static void pmc_clock_load(struct pmc_counter *counter)
{
	struct pmc_clock *clock = pmc_clock_of(counter);

	/* Start partway into a tick, so that a short thread may get one too. */
	if (unlikely(counter->period.is_new)) {
		counter->period.is_new = false;
		counter->raw = reciprocal_scale(
			counter->period.lead, pmc_clock_tick_ns(counter->pmc));
	}
	clock->counter = counter;
	clock->since_ns = ktime_get_mono_fast_ns() - counter->raw;
	if (pmc_clock_interrupts(counter->pmc))
		hrtimer_start(&clock->timer, pmc_clock_expiry(clock),
			      HRTIMER_MODE_ABS_PINNED_HARD);
}

/* Adds the ticks that the timer has not seen, unless their level matters. */
static u64 pmc_clock_read(struct pmc_counter *counter)
{
	struct pmc_clock *clock = pmc_clock_of(counter);
	u64 ticks;

	if (!pmc_clock_filters(counter->pmc)) {
		ticks = pmc_clock_advance(clock, ktime_get_mono_fast_ns());
		local64_add(ticks, &counter->count);
		counter->period.left -= ticks;
	}
	return local64_read(&counter->count);
}

static void pmc_clock_save(struct pmc_counter *counter)
{
	struct pmc_clock *clock = pmc_clock_of(counter);

	/*
	 * The timer cannot be running: it is pinned here, and interrupts are
	 * off.
	 */
	if (pmc_clock_interrupts(counter->pmc))
		hrtimer_try_to_cancel(&clock->timer);
	pmc_clock_read(counter);
	/* This wraps round if the last tick was moved to after now. */
	counter->raw = ktime_get_mono_fast_ns() - clock->since_ns;
	clock->counter = NULL;
}

static const struct pmc_ops pmc_clock_ops = {
	.load = pmc_clock_load,
	.save = pmc_clock_save,
	.read = pmc_clock_read,
};

/*
 * Makes a new PMC count the ticks of a clock with this rate.
 * Context: process, under the owner's lock.
 */
void pmc_clock_setup(struct pmc *pmc, u32 rate_hz)
{
	*pmc_class_data(pmc, u32) = NSEC_PER_SEC / rate_hz;
	pmc->ops = &pmc_clock_ops;
}

/*
 * Initializes the timers of every CPU.
 * Context: process, while the module loads.
 */
void pmc_clock_init(void)
{
	unsigned int cpu, row;

	for_each_possible_cpu(cpu)
		for (row = 0; row < PMC_SOFT_ROWS; row++)
			hrtimer_setup(&per_cpu(pmc_clocks, cpu).rows[row].timer,
				      pmc_clock_fire, CLOCK_MONOTONIC,
				      HRTIMER_MODE_ABS_PINNED_HARD);
}
