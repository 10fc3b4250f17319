// SPDX-License-Identifier: GPL-2.0
/* Shared mode: the kernel counter behind a seat. */
#include "class/shared.h"
#include "counter.h"

static void pmc_shared_seat_overflow(struct perf_event *event,
				     struct perf_sample_data *data,
				     struct pt_regs *regs)
{
	struct pmc_seat *seat = event->overflow_handler_context;
	struct pmc_counter *counter = &seat->counter;

	pmc_shared_overflow(counter->pmc, &seat->rate,
			    READ_ONCE(seat->takes_samples) ? counter : NULL,
			    event, regs);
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
void pmc_shared_seat_load(struct pmc_seat *seat)
{
	struct pmc_counter *counter = &seat->counter;
	struct perf_event *event = seat->class_data;

	counter->raw = pmc_shared_value(counter->pmc, event);
	if (unlikely(counter->pace.is_new)) {
		counter->pace.is_new = false;
		pmc_shared_weigh_from(counter->pmc, event, counter->raw);
	}
	/* The overflow handler, an NMI on this CPU, sees all that first. */
	barrier();
	WRITE_ONCE(seat->takes_samples, true);
}

void pmc_shared_seat_save(struct pmc_seat *seat)
{
	WRITE_ONCE(seat->takes_samples, false);
	barrier();
	seat->counter.pmc->ops->read(&seat->counter);
}

int pmc_shared_open(struct pmc_seat *seat)
{
	struct pmc_counter *counter = &seat->counter;
	struct perf_event_attr attr = pmc_shared_attr(
		pmc_shared(counter->pmc), pmc_core_type_of(seat->cpu));
	struct perf_event *event;

	counter->pace.is_new = pmc_is_sampling(counter->pmc);
	seat->rate.never_rests = true;
	seat->rate.sampled_ns = ktime_get_mono_fast_ns();
	event = pmc_shared_create(counter->pmc, &attr, seat->cpu, NULL,
				  &seat->rate, pmc_shared_seat_overflow, seat);
	if (IS_ERR(event))
		return PTR_ERR(event) == -ENOMEM ? -ENOMEM : -ENOSPC;
	if (READ_ONCE(event->state) == PERF_EVENT_STATE_ERROR) {
		perf_event_release_kernel(event);
		return -ENOSPC;
	}
	seat->class_data = event;
	return 0;
}

void pmc_shared_close(struct pmc_seat *seat)
{
	perf_event_release_kernel(seat->class_data);
	seat->class_data = NULL;
}
