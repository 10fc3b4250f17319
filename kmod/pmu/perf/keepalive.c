// SPDX-License-Identifier: GPL-2.0
/*
 * Keeps sampling perf events running. Two things can stop one.
 *
 * perf throttles an event by stopping it until the next tick, which loses the
 * events of whatever runs meanwhile. So this file finds out perf's limit, and
 * period/rate.c stays below it by lengthening the period.
 *
 * An event can also stall. Intel's driver starts a counter shortly before it
 * unmasks the interrupt, and after an overflow in between, no other ever comes.
 * So a worker polls for CPUs whose samplers have gone quiet.
 *
 * Both jobs belong to a hook, which stays attached while any sampler uses the
 * perf backend.
 */
#include <linux/irq_work.h>

#include "base/hook.h"
#include "count/counter.h"
#include "count/cpu.h"
#include "period/rate.h"
#include "pmu/perf/event.h"
#include "sample/sample.h"

#define PMC_KEEPALIVE_JIFFIES (HZ / 4)
/* The driver causes fewer events than this between starting and unmasking. */
#define PMC_STALL_EVENTS 256

struct pmc_keepalive_cpu {
	unsigned int overflows; /* written only by this CPU */
	unsigned int overflows_at_poll; /* used only by the worker */
	u64 stopped_ns; /* when perf last throttled an event here */
	struct irq_work restart_work;
};

static void pmc_keepalive_poll(struct work_struct *work);

static DEFINE_PER_CPU(struct pmc_keepalive_cpu, pmc_keepalive_cpus);
static DECLARE_DELAYED_WORK(pmc_keepalive_work, pmc_keepalive_poll);
/*
 * The rate is kernel.perf_event_max_sample_rate. The limit is the least time
 * between samples that stays below that rate, with a margin of an eighth.
 */
static u32 pmc_kernel_rate = 1;
u32 pmc_kernel_limit_ns __read_mostly;

/**
 * pmc_perf_note_overflow() - keep an event running after its overflow
 * @event: the perf event
 *
 * perf counts an event's overflows in each tick. That count is kept at zero,
 * because it would pass the limit in a short burst, or on an idle CPU whose
 * tick is off. If the limit is one overflow per tick, perf stops the event all
 * the same. An irq_work then restarts it as soon as the PMU's interrupt has
 * ended.
 *
 * The irq_work also checks an event that is so near its next overflow that the
 * rest of the interrupt may stall it.
 *
 * Context: the event's overflow handler, which may be an NMI.
 */
void pmc_perf_note_overflow(struct perf_event *event)
{
	pmc_event_tag_prev_count(
		event, __this_cpu_inc_return(pmc_keepalive_cpus.overflows));
	if (likely(!pmc_event_is_throttled(event))) {
		pmc_event_reset_throttle(event);
		if (likely(pmc_event_attr(event)->exclude_kernel ||
			   pmc_event_period_left(event) > PMC_STALL_EVENTS))
			return;
	} else {
		__this_cpu_write(pmc_keepalive_cpus.stopped_ns,
				 ktime_get_mono_fast_ns());
	}
	irq_work_queue(this_cpu_ptr(&pmc_keepalive_cpus.restart_work));
}

static void pmc_keepalive_restart(struct pmc_counter *counter)
{
	struct pmc *pmc = counter->pmc;
	struct perf_event *event;
	u64 now_ns;

	if (pmc->kernel_limit_ns != &pmc_kernel_limit_ns)
		return;
	event = pmc_perf_event(counter);
	if (!event || !pmc_event_is_active_here(event))
		return;
	if (pmc_event_is_throttled(event)) {
		u64 stopped_ns = __this_cpu_read(pmc_keepalive_cpus.stopped_ns);

		pmc_perf_restart(event);
		now_ns = ktime_get_mono_fast_ns();
		/* Only the kernel has run since, so user mode missed nothing. */
		if (pmc->flags & HWPMC_F_KERNEL && pmc_counter_loaded(counter))
			pmc_sample_throttled(counter, 0,
					     now_ns - min(now_ns, stopped_ns),
					     now_ns);
	} else if (!pmc_event_attr(event)->precise_ip) {
		pmc_event_update_count(event);
		if (pmc_event_period_left(event) > 0)
			return;
		/* A period that is too short would stall it again at once. */
		pmc_rate_double_period(pmc, counter->period.rate);
		if (!(pmc->flags & HWPMC_F_FREQUENCY))
			pmc_event_set_next_period(
				event, pmc->period << counter->period.rate
							      ->throttle_shift);
		pmc_perf_restart(event);
	}
}

/* Restarts this CPU's throttled and stalled events. Interrupts are off. */
static void pmc_keepalive_restart_all(void *unused)
{
	struct pmc_cpu *cpu = this_cpu_ptr(&pmc_cpus);
	struct pmc_thread_counter *tc;
	struct pmc_cpu_counter *cc;

	for (tc = cpu->loaded; tc; tc = tc->next_loaded)
		pmc_keepalive_restart(&tc->counter);
	if (!cpu->online || cpu->asleep)
		return;
	list_for_each_entry(cc, &cpu->cpu_counters, node)
		if (cc->open)
			pmc_keepalive_restart(&cc->counter);
}

static void pmc_keepalive_irq_work(struct irq_work *work)
{
	pmc_keepalive_restart_all(NULL);
}

/*
 * Finds kernel.perf_event_max_sample_rate, which is not exported, by a binary
 * search: perf refuses to give an event a frequency above it.
 *
 * The event is never enabled. It has attr.freq only during the search, because
 * perf would keep the tick running on isolated CPUs for an event that was
 * created with the flag. This runs in a worker, which is allowed to create an
 * event on a CPU.
 */
static void pmc_keepalive_learn_limit(void)
{
	struct perf_event_attr attr = {
		.size = sizeof(attr),
		.type = PERF_TYPE_SOFTWARE,
		.config = PERF_COUNT_SW_CPU_CLOCK,
		.sample_period = NSEC_PER_SEC,
		.disabled = 1,
	};
	struct perf_event *event = perf_event_create_kernel_counter(
		&attr, raw_smp_processor_id(), NULL, NULL, NULL);
	u32 rate = pmc_kernel_rate, bit;

	if (IS_ERR(event))
		return;
	pmc_event_set_freq_flag(event, true);
	if (perf_event_period(event, rate) ||
	    !perf_event_period(event, rate + 1ULL))
		for (rate = 0, bit = BIT(30); bit; bit /= 2)
			if (!perf_event_period(event, rate | bit))
				rate |= bit;
	pmc_event_set_freq_flag(event, false);
	perf_event_release_kernel(event);

	pmc_kernel_rate = max(rate, 1U);
	WRITE_ONCE(pmc_kernel_limit_ns,
		   (u32)(NSEC_PER_SEC / 8 * 9) / pmc_kernel_rate);
}

/*
 * Checks the CPUs that sample but have had no overflow since the last poll. The
 * others cannot be stalled, because at any overflow the driver services all of
 * the CPU's counters.
 */
static void pmc_keepalive_poll(struct work_struct *work)
{
	unsigned int number;

	pmc_keepalive_learn_limit();
	for_each_online_cpu(number) {
		struct pmc_keepalive_cpu *cpu =
			per_cpu_ptr(&pmc_keepalive_cpus, number);
		unsigned int overflows = READ_ONCE(cpu->overflows);

		if (overflows == cpu->overflows_at_poll &&
		    pmc_rate_cpu_samples(number))
			smp_call_function_single(
				number, pmc_keepalive_restart_all, NULL, true);
		cpu->overflows_at_poll = overflows;
	}
	queue_delayed_work(pmc_free_workqueue, &pmc_keepalive_work,
			   PMC_KEEPALIVE_JIFFIES);
}

static int pmc_keepalive_attach(struct pmc_hook *hook)
{
	unsigned int cpu;

	for_each_possible_cpu(cpu)
		per_cpu(pmc_keepalive_cpus, cpu).restart_work =
			IRQ_WORK_INIT_HARD(pmc_keepalive_irq_work);
	return 0;
}

static void pmc_keepalive_detach(struct pmc_hook *hook)
{
	unsigned int cpu;

	cancel_delayed_work_sync(&pmc_keepalive_work);
	for_each_possible_cpu(cpu)
		irq_work_sync(&per_cpu(pmc_keepalive_cpus, cpu).restart_work);
}

static struct pmc_hook pmc_keepalive_hook = {
	.name = "perf's samplers",
	.attach = pmc_keepalive_attach,
	.detach = pmc_keepalive_detach,
};

/**
 * pmc_perf_use_keepalive() - keep a sampler's events running until its release
 * @pmc: the PMC
 *
 * On return, perf's limit has been looked up.
 *
 * Context: process, under the owner's lock; sleeps.
 * Return: 0 or a negative errno.
 */
int pmc_perf_use_keepalive(struct pmc *pmc)
{
	int err = pmc_hook_use(pmc, &pmc_keepalive_hook, NULL);

	if (err)
		return err;
	mod_delayed_work(pmc_free_workqueue, &pmc_keepalive_work, 0);
	flush_delayed_work(&pmc_keepalive_work);
	return 0;
}
