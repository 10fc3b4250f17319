// SPDX-License-Identifier: GPL-2.0
/* Shared mode: the kernel counter behind a seat. */
#include "class/shared.h"
#include "counter.h"

static void pmc_shared_seat_overflow(struct perf_event *event,
				     struct perf_sample_data *data,
				     struct pt_regs *regs)
{
	struct pmc_counter *counter = event->overflow_handler_context;

	/* The kernel's counter goes on while a cgroup's tasks are away. */
	if (pmc_counter_loaded(counter))
		pmc_shared_sample(counter, event, data, regs);
	pmc_shared_check_throttle(counter, event);
}

int pmc_shared_open(struct pmc_seat *seat)
{
	struct pmc_counter *counter = &seat->counter;
	struct perf_event_attr attr = pmc_shared_attr(
		pmc_shared(counter->pmc), pmc_core_type_of(seat->cpu));
	struct perf_event *event;

	event = pmc_shared_create(counter->pmc, &attr, seat->cpu, NULL,
				  counter->pace.left, pmc_shared_seat_overflow,
				  counter);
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
	struct perf_event *event = seat->class_data;

	perf_event_disable(event);
	seat->counter.pace.left = local64_read(&event->hw.period_left);
	perf_event_release_kernel(event);
	seat->class_data = NULL;
}
