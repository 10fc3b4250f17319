// SPDX-License-Identifier: GPL-2.0
/*
 * Gives a CPU counter its perf event, in the perf backend.
 *
 * The event runs from before the PMC starts until after it stops, and also
 * while the tasks of a target cgroup are off the CPU. So a load only notes the
 * event's count, and a save adds the difference to the CPU counter.
 *
 * Samples are taken only between those two readings. The readings are just a
 * few instructions away from the load and the save, but a storm of overflows
 * can spend milliseconds on those instructions, and the count would then lack
 * the events that its samples weigh.
 *
 * A cgroup's sample still weighs its whole interval, including the events of
 * other tasks. On average that makes up for the cgroup's events in the samples
 * that are dropped.
 */
#include "count/counter.h"
#include "pmu/perf/event.h"

static void pmc_perf_cpu_overflow(struct perf_event *event,
				  struct perf_sample_data *data,
				  struct pt_regs *regs)
{
	struct pmc_cpu_counter *cc = pmc_event_handler_data(event);
	struct pmc_counter *counter = &cc->counter;

	pmc_perf_overflow(counter->pmc, &cc->rate,
			  READ_ONCE(cc->takes_samples) ? counter : NULL, event,
			  regs);
}

/*
 * Notes the event's count, and starts to accept its samples.
 * Context: on the counter's CPU, with interrupts off; may be the scheduler
 * hook.
 */
void pmc_perf_cpu_load(struct pmc_cpu_counter *cc)
{
	struct pmc_counter *counter = &cc->counter;
	struct perf_event *event = cc->class_data;

	counter->raw = pmc_perf_value(counter->pmc, event);
	if (unlikely(counter->period.is_new)) {
		counter->period.is_new = false;
		pmc_perf_weigh_from(counter->pmc, event, counter->raw);
	}
	/*
	 * pmc_perf_cpu_overflow() can interrupt this as an NMI. If it sees
	 * takes_samples, it must also see the starting point of the weights.
	 */
	barrier();
	WRITE_ONCE(cc->takes_samples, true);
}

/*
 * Stops accepting samples, and adds what the event has counted.
 * Context: on the counter's CPU, with interrupts off; may be the scheduler
 * hook.
 */
void pmc_perf_cpu_save(struct pmc_cpu_counter *cc)
{
	WRITE_ONCE(cc->takes_samples, false);
	/* pmc_perf_cpu_overflow() must take no sample after the reading. */
	barrier();
	cc->counter.pmc->ops->read(&cc->counter);
}

/**
 * pmc_perf_open() - create and start the perf event of a CPU counter
 * @cc: the CPU counter
 *
 * Context: process, under the pmc_cpu.lock of the counter's CPU; sleeps. The
 * caller may be the hotplug callback.
 * Return: 0, -ENOMEM, or -ENOSPC if the kernel has no counter to give.
 */
int pmc_perf_open(struct pmc_cpu_counter *cc)
{
	struct pmc_counter *counter = &cc->counter;
	struct perf_event_attr attr = pmc_perf_attr(pmc_perf(counter->pmc),
						    pmc_core_type_of(cc->cpu));
	struct perf_event *event;

	counter->period.is_new = pmc_is_sampling(counter->pmc);
	cc->rate.overflows_while_saved = true;
	cc->rate.sampled_ns = ktime_get_mono_fast_ns();
	event = pmc_perf_create(counter->pmc, &attr, cc->cpu, NULL, &cc->rate,
				pmc_perf_cpu_overflow, cc);
	if (IS_ERR(event))
		return PTR_ERR(event) == -ENOMEM ? -ENOMEM : -ENOSPC;
	if (pmc_event_is_evicted(event)) {
		perf_event_release_kernel(event);
		return -ENOSPC;
	}
	cc->class_data = event;
	return 0;
}

/*
 * Releases the perf event of a CPU counter that is not loaded.
 * Context: process, under the pmc_cpu.lock of the counter's CPU; sleeps.
 */
void pmc_perf_close(struct pmc_cpu_counter *cc)
{
	might_sleep();
	perf_event_release_kernel(cc->class_data);
	cc->class_data = NULL;
}
