// SPDX-License-Identifier: GPL-2.0
/*
 * Making a kernel counter for a CPU.
 *
 * The kernel grants one only if the calling task has CAP_PERFMON and the security
 * modules agree. An ordinary user has neither, and under SELinux neither has the
 * task that loads the module at boot. The module has applied its own rules by
 * then, so a worker thread makes the counter.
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
 * pmc_cpu_event_create() - make a kernel counter for a CPU, whoever the caller is
 * @attr: its attributes
 * @cpu: the CPU
 * @handler: for its overflows, or NULL
 * @context: for the handler
 *
 * The worker is bound to no CPU and takes only the locks that the caller would
 * have taken, so the caller may hold the hotplug lock or a pmc_cpu.lock. The
 * hotplug callbacks run in a kernel thread, which needs no worker.
 *
 * Context: sleeps.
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
 * pmc_cpu_event_probe() - make a counter of cycles that is never started
 * @cpu: the CPU
 *
 * Callers take a failure to mean that the CPU has no PMU for them, so any other
 * cause is logged.
 *
 * Context: sleeps.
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
