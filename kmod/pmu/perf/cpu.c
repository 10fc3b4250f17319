// SPDX-License-Identifier: GPL-2.0
/* Shared mode: the kernel counter behind a seat. */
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
 * The kernel's counter runs from before the start until after the stop, and while
 * a cgroup's tasks are away. A load notes its value, and a save adds the rest.
 *
 * Samples are taken only between those two readings. The readings are a few
 * instructions from the load and the save, but a storm of overflows can spend
 * milliseconds on those, and the count would lack the events of its samples.
 * A cgroup's sample still weighs its whole interval, other tasks' events included.
 * On average that makes up for the cgroup's events in the samples that are dropped.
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
	/* The overflow handler, an NMI on this CPU, sees all that first. */
	barrier();
	WRITE_ONCE(cc->takes_samples, true);
}

void pmc_perf_cpu_save(struct pmc_cpu_counter *cc)
{
	WRITE_ONCE(cc->takes_samples, false);
	barrier();
	cc->counter.pmc->ops->read(&cc->counter);
}

int pmc_perf_open(struct pmc_cpu_counter *cc)
{
	struct pmc_counter *counter = &cc->counter;
	struct perf_event_attr attr = pmc_perf_attr(pmc_perf(counter->pmc),
						    pmc_core_type_of(cc->cpu));
	struct perf_event *event;

	counter->period.is_new = pmc_is_sampling(counter->pmc);
	cc->rate.never_rests = true;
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

void pmc_perf_close(struct pmc_cpu_counter *cc)
{
	perf_event_release_kernel(cc->class_data);
	cc->class_data = NULL;
}
