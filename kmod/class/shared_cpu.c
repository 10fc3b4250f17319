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

	/* The kernel's counter goes on while a cgroup's tasks are away. */
	pmc_shared_overflow(counter->pmc, &seat->rate,
			    pmc_counter_loaded(counter) ? counter : NULL, event,
			    regs);
}

int pmc_shared_open(struct pmc_seat *seat)
{
	struct pmc_counter *counter = &seat->counter;
	struct perf_event_attr attr = pmc_shared_attr(
		pmc_shared(counter->pmc), pmc_core_type_of(seat->cpu));
	struct perf_event *event;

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
