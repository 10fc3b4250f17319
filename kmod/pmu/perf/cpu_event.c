// SPDX-License-Identifier: GPL-2.0
/*
 * Creates perf events that are bound to a CPU, whoever the caller is.
 *
 * The kernel grants such an event only if the calling task has CAP_PERFMON and
 * the security modules agree. An ordinary user fails that test, and under
 * SELinux so does the task that loads the module at boot. The module has
 * already applied its own rules, so it has a worker thread create the event.
 */
#include "pmu/perf/perf.h"

struct pmc_cpu_event_work {
	struct work_struct work;
	struct perf_event_attr *attr;
	unsigned int cpu;
	perf_overflow_handler_t handler;
	void *context;
	struct perf_event *event;
};

static void pmc_cpu_event_work(struct work_struct *work)
{
	struct pmc_cpu_event_work *job =
		container_of(work, struct pmc_cpu_event_work, work);

	job->event = perf_event_create_kernel_counter(
		job->attr, job->cpu, NULL, job->handler, job->context);
}

/**
 * pmc_cpu_event_create() - create a perf event on a CPU
 * @attr: the event's attributes
 * @cpu: the CPU
 * @handler: the overflow handler, or NULL
 * @context: what pmc_event_handler_data() is to return
 *
 * The worker is bound to no CPU and takes only the locks that the caller would
 * have taken, so the caller may hold the hotplug lock or a pmc_cpu.lock. The
 * hotplug callbacks run in a kernel thread, which needs no worker.
 *
 * Context: process; sleeps.
 * Return: the event or an error pointer.
 */
struct perf_event *pmc_cpu_event_create(struct perf_event_attr *attr,
					unsigned int cpu,
					perf_overflow_handler_t handler,
					void *context)
{
	struct pmc_cpu_event_work job = {
		.attr = attr,
		.cpu = cpu,
		.handler = handler,
		.context = context,
	};

	might_sleep();
	if (current->flags & PF_KTHREAD) {
		pmc_cpu_event_work(&job.work);
		return job.event;
	}
	INIT_WORK_ONSTACK(&job.work, pmc_cpu_event_work);
	queue_work(pmc_free_workqueue, &job.work);
	flush_work(&job.work);
	destroy_work_on_stack(&job.work);
	return job.event;
}

/**
 * pmc_cpu_event_probe() - create a disabled cycles event, to find a CPU's PMU
 * @cpu: the CPU
 *
 * Callers take a failure to mean that the CPU has no PMU for them, so a failure
 * with any other cause is logged.
 *
 * Context: process; sleeps.
 * Return: the event or an error pointer.
 */
struct perf_event *pmc_cpu_event_probe(unsigned int cpu)
{
	struct perf_event_attr attr = {
		.size = sizeof(attr),
		.type = PERF_TYPE_HARDWARE,
		.config = PERF_COUNT_HW_CPU_CYCLES,
		.disabled = 1,
	};
	struct perf_event *event = pmc_cpu_event_create(&attr, cpu, NULL, NULL);

	switch (PTR_ERR_OR_ZERO(event)) {
	case 0:
	case -ENOENT: /* the kernel has no driver */
	case -ENODEV: /* the CPU is offline */
	case -EBUSY: /* the counters are reserved */
		break;
	default:
		pr_warn_ratelimited(
			"the kernel refuses a counter on CPU %u: %pe\n", cpu,
			event);
	}
	return event;
}
