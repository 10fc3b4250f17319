// SPDX-License-Identifier: GPL-2.0
/*
 * Shared mode: keeping the kernel's sampling counters going.
 *
 * The kernel throttles by stopping a counter until the next tick, which loses the
 * events of whatever runs then. So the module learns the kernel's limit, and
 * period/rate.c keeps below it without a stop. A counter can also stall: Intel's driver
 * starts it shortly before it unmasks the interrupt, and an overflow in between is
 * the last. Both are looked after for as long as any such sampler exists.
 */
#include <linux/irq_work.h>

#include "base/hook.h"
#include "count/counter.h"
#include "count/cpu.h"
#include "period/rate.h"
#include "pmu/perf/event.h"
#include "sample/sample.h"

#define PMC_WATCH_JIFFIES (HZ / 4)
/* More than the kernel causes between starting a counter and unmasking. */
#define PMC_STALL_EVENTS 256

struct pmc_watch_cpu {
	unsigned int overflows; /* this CPU's own */
	unsigned int seen; /* the watch's: overflows, at its last look */
	u64 stopped_ns; /* when the kernel last stopped a counter here */
	struct irq_work reviver;
};

static void pmc_watch_run(struct work_struct *work);

static DEFINE_PER_CPU(struct pmc_watch_cpu, pmc_watch_cpus);
static DECLARE_DELAYED_WORK(pmc_watch_work, pmc_watch_run);
/* kernel.perf_event_max_sample_rate, and a little more than its inverse. */
static u32 pmc_kernel_rate = 1;
u32 pmc_kernel_limit_ns __read_mostly;

/*
 * The kernel reads a counter and then compares and exchanges hw.prev_count, to see
 * whether an overflow has armed the counter again in between. That misses one that
 * arms it with the same value as before, and the count then gains a whole turn of
 * the counter. On x86, whose overflows are NMIs, the bits above the counter's 48
 * are ignored, so a serial number there makes each value differ from the last.
 * IBS and PEBS use the field in other ways. tests/guest/exact/read_sampler.c guards
 * this.
 */
static void pmc_watch_number_arming(struct perf_event *event, u64 serial)
{
	if (IS_ENABLED(CONFIG_X86) && !event->attr.precise_ip)
		local64_add((2 * serial + 1) << 52, &event->hw.prev_count);
}

/*
 * The kernel counts an event's overflows in each tick. That tally is kept at
 * nothing, because it would trip at a short burst, and on an idle CPU whose tick is
 * off. Where the limit is one overflow a tick, the kernel stops the counter all the
 * same, and an interrupt restarts it as soon as the kernel's handler has ended.
 * That interrupt also looks at a counter that the handler itself may overflow.
 */
void pmc_perf_note_overflow(struct perf_event *event)
{
	pmc_watch_number_arming(
		event, __this_cpu_inc_return(pmc_watch_cpus.overflows));
	if (likely(event->hw.interrupts != PMC_PERF_THROTTLED)) {
		event->hw.interrupts = 0;
		if (likely(event->attr.exclude_kernel ||
			   local64_read(&event->hw.period_left) >
				   PMC_STALL_EVENTS))
			return;
	} else {
		__this_cpu_write(pmc_watch_cpus.stopped_ns,
				 ktime_get_mono_fast_ns());
	}
	irq_work_queue(this_cpu_ptr(&pmc_watch_cpus.reviver));
}

static void pmc_watch_revive_one(struct pmc_counter *counter)
{
	struct pmc *pmc = counter->pmc;
	struct perf_event *event;
	u64 now_ns;

	if (pmc->kernel_limit_ns != &pmc_kernel_limit_ns)
		return;
	event = pmc_perf_event(counter);
	if (!event || !pmc_perf_is_active(event))
		return;
	if (event->hw.interrupts == PMC_PERF_THROTTLED) {
		u64 stopped_ns = __this_cpu_read(pmc_watch_cpus.stopped_ns);

		pmc_perf_restart(event);
		now_ns = ktime_get_mono_fast_ns();
		/* Only the kernel has run since, so user mode missed nothing. */
		if (pmc->flags & HWPMC_F_KERNEL && pmc_counter_loaded(counter))
			pmc_sample_throttled(counter, 0,
					     now_ns - min(now_ns, stopped_ns),
					     now_ns);
	} else if (!event->attr.precise_ip) {
		event->pmu->read(event);
		if (local64_read(&event->hw.period_left) > 0)
			return;
		/* A period that is too short would stall it again at once. */
		pmc_rate_double_period(pmc, counter->period.rate);
		if (!(pmc->flags & HWPMC_F_FREQUENCY))
			event->hw.sample_period =
				pmc->period
				<< counter->period.rate->throttle_shift;
		pmc_perf_restart(event);
	}
}

/* Restarts this CPU's samplers that are stopped or stalled. Interrupts off. */
static void pmc_watch_revive(void *unused)
{
	struct pmc_cpu *cpu = this_cpu_ptr(&pmc_cpus);
	struct pmc_thread_counter *tc;
	struct pmc_cpu_counter *cc;

	for (tc = cpu->loaded; tc; tc = tc->next_loaded)
		pmc_watch_revive_one(&tc->counter);
	if (!cpu->online || cpu->asleep)
		return;
	list_for_each_entry(cc, &cpu->cpu_counters, node)
		if (cc->open)
			pmc_watch_revive_one(&cc->counter);
}

static void pmc_watch_revive_soon(struct irq_work *work)
{
	pmc_watch_revive(NULL);
}

/*
 * The limit is not exported, but the kernel refuses to give an event a frequency
 * above it. The event here is never enabled. It has attr.freq only while it is
 * asked, since the kernel would keep the tick running on isolated CPUs for one that
 * is made so. This runs in a worker, which may make an event for a CPU.
 */
static void pmc_watch_learn_limit(void)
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
	event->attr.freq = 1;
	if (perf_event_period(event, rate) ||
	    !perf_event_period(event, rate + 1ULL))
		for (rate = 0, bit = BIT(30); bit; bit /= 2)
			if (!perf_event_period(event, rate | bit))
				rate |= bit;
	event->attr.freq = 0;
	perf_event_release_kernel(event);

	pmc_kernel_rate = max(rate, 1U);
	WRITE_ONCE(pmc_kernel_limit_ns,
		   (u32)(NSEC_PER_SEC / 8 * 9) / pmc_kernel_rate);
}

/* Any overflow on a CPU has the kernel's driver see to all its counters. */
static void pmc_watch_run(struct work_struct *work)
{
	unsigned int number;

	pmc_watch_learn_limit();
	for_each_online_cpu(number) {
		struct pmc_watch_cpu *cpu =
			per_cpu_ptr(&pmc_watch_cpus, number);
		unsigned int overflows = READ_ONCE(cpu->overflows);

		if (overflows == cpu->seen && pmc_rate_cpu_samples(number))
			smp_call_function_single(number, pmc_watch_revive, NULL,
						 true);
		cpu->seen = overflows;
	}
	queue_delayed_work(pmc_free_workqueue, &pmc_watch_work,
			   PMC_WATCH_JIFFIES);
}

static int pmc_watch_attach(struct pmc_hook *hook)
{
	unsigned int cpu;

	for_each_possible_cpu(cpu)
		per_cpu(pmc_watch_cpus, cpu).reviver =
			IRQ_WORK_INIT_HARD(pmc_watch_revive_soon);
	return 0;
}

static void pmc_watch_detach(struct pmc_hook *hook)
{
	unsigned int cpu;

	cancel_delayed_work_sync(&pmc_watch_work);
	for_each_possible_cpu(cpu)
		irq_work_sync(&per_cpu(pmc_watch_cpus, cpu).reviver);
}

static struct pmc_hook pmc_watch_hook = {
	.name = "perf's samplers",
	.attach = pmc_watch_attach,
	.detach = pmc_watch_detach,
};

/* Watches until the PMC is released. It sleeps until the limit is known. */
int pmc_perf_watch(struct pmc *pmc)
{
	int err = pmc_hook_use(pmc, &pmc_watch_hook, NULL);

	if (err)
		return err;
	mod_delayed_work(pmc_free_workqueue, &pmc_watch_work, 0);
	flush_delayed_work(&pmc_watch_work);
	return 0;
}
