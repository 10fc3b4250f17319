// SPDX-License-Identifier: GPL-2.0
/*
 * Chooses the periods of a sampling perf event, and weighs its samples.
 *
 * The module sets every period itself, by the rules of period/period.c. The
 * driver has armed the counter again before it calls the overflow handler. So
 * the handler chooses the interval after the one that has just begun, and
 * writes no register.
 *
 * Related threads swap their events at a context switch, so what is known about
 * the intervals is kept in the event. pmc_event_accounted() is the count up to
 * which samples have been given weight, and pmc_event_due() is the count at
 * which the next overflow is due.
 */
#include <linux/math64.h>

#include "period/period.h"
#include "pmu/perf/event.h"
#include "sample/sample.h"

/**
 * pmc_perf_set_period() - give an event the first two intervals of a new period
 * @pmc: the PMC
 * @event: an event that is not counting
 * @period: the period, fresh from pmc_period_begin()
 *
 * Context: interrupts off on the CPU that will schedule the event; or any, if
 * the event is disabled.
 */
void pmc_perf_set_period(const struct pmc *pmc, struct perf_event *event,
			 const struct pmc_period *period)
{
	u64 before = period->interval;

	if (pmc->flags & HWPMC_F_FREQUENCY)
		before -= period->interval / 2;
	pmc_event_set_next_period(event, period->next);
	pmc_event_set_period_left(event, period->left);
	*pmc_event_due(event) = pmc_event_count(event) + period->left;
	*pmc_event_accounted(event) = *pmc_event_due(event) - before;
}

/**
 * pmc_perf_weigh_from() - keep earlier periods out of the next sample's weight
 * @pmc: the PMC
 * @event: the event of a CPU counter, or of the current thread
 * @count: the event's count when the PMC starts
 *
 * Whole periods can have gone by without a sample if the event was throttled
 * before its PMC started.
 *
 * Context: on the event's CPU, with interrupts off.
 */
void pmc_perf_weigh_from(const struct pmc *pmc, struct perf_event *event,
			 u64 count)
{
	s64 before = count - READ_ONCE(*pmc_event_accounted(event));
	u64 rest;

	if (pmc->flags & HWPMC_F_FREQUENCY || before <= 0)
		return;
	div64_u64_rem(before, pmc->period, &rest);
	WRITE_ONCE(*pmc_event_accounted(event), count - rest);
}

/* Chooses the length of the next interval that the driver arms. */
static void pmc_perf_set_next_period(const struct pmc *pmc,
				     struct pmc_rate *rate,
				     struct perf_event *event, u64 now_ns)
{
	pmc_event_set_next_period(event,
				  pmc->flags & HWPMC_F_FREQUENCY ?
					  pmc_rate_interval(pmc, rate, now_ns) :
					  pmc->period << rate->throttle_shift);
}

/*
 * Returns the weight of a sample, and chooses a later period. The weight comes
 * from the count, so it includes the periods that passed without a sample:
 * those of a late interrupt, of a stall, or of an overflow just before a
 * context switch.
 */
static u64 pmc_perf_weigh(struct pmc *pmc, struct pmc_rate *rate,
			  struct perf_event *event, u64 now_ns, u64 *skipped)
{
	u64 count = pmc_event_count(event), weight = pmc->period;
	s64 left = pmc_event_period_left(event), events;
	/* For PEBS, newer kernels read and arm the counter after the handler. */
	bool is_armed = !pmc_event_attr(event)->precise_ip ||
			(s64)(count - *pmc_event_due(event)) >= 0;

	if (unlikely(!is_armed)) {
		pmc_perf_set_next_period(pmc, rate, event, now_ns);
		count = *pmc_event_due(event);
		left = pmc_event_next_period(event);
	}
	events = max_t(s64, count - *pmc_event_accounted(event), 1);
	*skipped = 0;
	if (pmc->flags & HWPMC_F_FREQUENCY) {
		weight = events + max_t(s64, left, 0) / 2;
		/* Half of the interval was weighed with the sample before. */
		pmc_rate_adjust_freq(pmc, rate, 2 * events, now_ns);
		*skipped = pmc_rate_take_skipped(pmc, rate);
	} else if (unlikely(events >= 2 * weight)) {
		*skipped = div64_u64(events, weight) - 1;
		weight += *skipped * weight;
	}
	if (likely(is_armed))
		pmc_perf_set_next_period(pmc, rate, event, now_ns);
	*pmc_event_accounted(event) += weight;
	*pmc_event_due(event) = count + left;
	return weight;
}

/**
 * pmc_perf_overflow() - take a sample, and choose the period of a later one
 * @pmc: the PMC
 * @rate: the PMC's rate on this CPU
 * @counter: where the sample belongs, or NULL to drop it with its weight
 * @event: the event that has overflowed
 * @regs: the interrupted registers
 *
 * Context: the PMU's interrupt, which may be an NMI.
 */
void pmc_perf_overflow(struct pmc *pmc, struct pmc_rate *rate,
		       struct pmc_counter *counter, struct perf_event *event,
		       struct pt_regs *regs)
{
	struct pmc_sample_data sd = {
		.regs = regs, .ip_only = pmc_event_attr(event)->precise_ip
	};
	u64 now_ns = ktime_get_mono_fast_ns(), skipped;
	s64 skid = pmc_event_count(event) - *pmc_event_due(event);

	sd.weight = pmc_perf_weigh(pmc, rate, event, now_ns, &skipped);
	/*
	 * The event has been running until now, even if no counter is loaded.
	 */
	rate->saved_ns = now_ns;
	if (counter) {
		this_cpu_inc(pmc_stats.interrupts);
		if (sd.ip_only && pmc_regs_are_exact(regs))
			sd.flags |= HWPMC_SAMPLE_PRECISE;
		if (unlikely(skipped))
			pmc_sample_throttled(counter, skipped, 0, now_ns);
		counter->period.mean = pmc_rate_period(pmc, rate);
		pmc_sample_take(counter, &sd, now_ns);
	}
	pmc_perf_note_overflow(event);
	pmc_rate_throttle(pmc, rate, now_ns, max_t(s64, skid, 0));
}

/**
 * pmc_perf_restart() - start a throttled or stalled event again
 * @event: an event that is active on this CPU
 *
 * An event that is past its overflow gets a whole new period.
 *
 * Context: interrupts off.
 */
void pmc_perf_restart(struct perf_event *event)
{
	pmc_event_disable_pmu(event);
	pmc_event_stop(event);
	/* Otherwise the next tick would start the event a second time. */
	pmc_event_reset_throttle(event);
	if (pmc_event_period_left(event) <= 0) {
		pmc_event_set_period_left(event, pmc_event_next_period(event));
		*pmc_event_due(event) =
			pmc_event_count(event) + pmc_event_next_period(event);
	}
	pmc_event_start(event);
	pmc_event_enable_pmu(event);
}
