// SPDX-License-Identifier: GPL-2.0
/* Shared mode: what its counters on threads and on CPUs have in common. */
#include <linux/slab.h>

#include "period/period.h"
#include "pmu/perf/event.h"

/**
 * pmc_perf_create() - make and start a kernel counter
 * @pmc: the PMC
 * @attr: a copy of its attributes
 * @cpu: the CPU, or -1
 * @task: the task, or NULL
 * @rate: for a sampler, the rate that it starts at
 * @handler: for its overflows
 * @context: for the handler
 *
 * Return: the event or an error pointer.
 */
struct perf_event *pmc_perf_create(struct pmc *pmc,
				   struct perf_event_attr *attr, int cpu,
				   struct task_struct *task,
				   struct pmc_rate *rate,
				   perf_overflow_handler_t handler,
				   void *context)
{
	struct perf_event *event;
	struct pmc_period period;

	if (pmc_is_sampling(pmc)) {
		pmc_period_begin(&period, pmc, rate);
		attr->sample_period = period.next;
		attr->disabled = 1;
	}
	event = task ? perf_event_create_kernel_counter(attr, cpu, task,
							handler, context) :
		       pmc_cpu_event_create(attr, cpu, handler, context);
	if (!IS_ERR(event) && pmc_is_sampling(pmc)) {
		pmc_perf_set_period(pmc, event, &period);
		perf_event_enable(event);
	}
	return event;
}

/* An event of this CPU or the current thread, with interrupts off. */
u64 pmc_perf_value(struct pmc *pmc, struct perf_event *event)
{
	if (pmc_event_is_active_here(event))
		pmc_event_update_count(event);
	else if (pmc_event_is_evicted(event))
		pmc_set_status(pmc, HWPMC_STATUS_EVICTED);
	return pmc_event_count(event);
}

/* The event behind a counter of this CPU or the current thread, or NULL. */
struct perf_event *pmc_perf_event(struct pmc_counter *counter)
{
	if (counter->task)
		return pmc_perf_event_of(counter->pmc, current);
	return pmc_cpu_counter_of(counter)->class_data;
}

/*
 * A thread that is being switched in has no event in the registers yet. If its pace
 * is new, as it is after a fork, its events start from that.
 */
static void pmc_perf_load_thread(struct pmc_counter *counter)
{
	struct pmc *pmc = counter->pmc;
	unsigned int pmu;

	counter->period.is_new = false;
	if (!pmc_is_sampling(pmc))
		return;
	pmc_for_each_core_type(pmu, pmc_perf(pmc)->pmus) {
		struct perf_event *event =
			pmc_perf_event_on(pmc, counter->task, pmu);

		if (event && pmc_event_is_inactive(event))
			pmc_perf_set_period(pmc, event, &counter->period);
	}
}

static void pmc_perf_load(struct pmc_counter *counter)
{
	if (!counter->task)
		pmc_perf_cpu_load(pmc_cpu_counter_of(counter));
	else if (unlikely(counter->period.is_new))
		pmc_perf_load_thread(counter);
}

/* Adds what an event has counted since the mark. */
static void pmc_perf_collect(struct pmc_counter *counter,
			     struct perf_event *event, u64 *accounted)
{
	u64 value = pmc_perf_value(counter->pmc, event);

	if (accounted) {
		local64_add(value - *accounted, &counter->count);
		*accounted = value;
	}
}

/*
 * Related threads swap their events at a context switch, so a thread's mark has
 * to travel with the event. It is kept in a field that only samplers use, whose
 * threads have no counts of their own.
 */
static u64 pmc_perf_read(struct pmc_counter *counter)
{
	struct pmc *pmc = counter->pmc;
	struct perf_event *event;
	unsigned int pmu;

	if (!counter->task) {
		pmc_perf_collect(counter, pmc_perf_event(counter),
				 &counter->raw);
		return local64_read(&counter->count);
	}
	pmc_for_each_core_type(pmu, pmc_perf(pmc)->pmus) {
		event = pmc_perf_event_on(pmc, current, pmu);
		if (event)
			pmc_perf_collect(counter, event,
					 pmc_is_sampling(pmc) ?
						 NULL :
						 pmc_event_accounted(event));
	}
	return local64_read(&counter->count);
}

static void pmc_perf_save(struct pmc_counter *counter)
{
	if (!counter->task)
		pmc_perf_cpu_save(pmc_cpu_counter_of(counter));
	else if (pmc_perf(counter->pmc)->reads_at_switches)
		pmc_perf_read(counter);
}

/* The kernel does not carry its counters through a suspend by itself. */
void pmc_perf_pause(struct perf_event *event)
{
	if (!event || !pmc_event_is_active_here(event))
		return;
	/* Intel's driver writes its fixed counters' control only on enabling. */
	pmc_event_disable_pmu(event);
	pmc_event_stop(event);
	pmc_event_enable_pmu(event);
}

void pmc_perf_unpause(struct perf_event *event)
{
	/* The next tick restarts one that is throttled. */
	if (!event || !pmc_event_is_active_here(event) ||
	    !pmc_event_is_stopped(event) || pmc_event_is_throttled(event))
		return;
	pmc_event_disable_pmu(event);
	pmc_event_start(event);
	pmc_event_enable_pmu(event);
}

static void pmc_perf_suspend(struct pmc_counter *counter)
{
	pmc_perf_pause(pmc_perf_event(counter));
}

static void pmc_perf_resume(struct pmc_counter *counter)
{
	pmc_perf_unpause(pmc_perf_event(counter));
}

static const struct pmc_ops pmc_perf_ops = {
	.load = pmc_perf_load,
	.save = pmc_perf_save,
	.read = pmc_perf_read,
	.suspend = pmc_perf_suspend,
	.resume = pmc_perf_resume,
	.open = pmc_perf_open,
	.close = pmc_perf_close,
	.threads = &pmc_perf_thread_ops,
};

static int pmc_perf_refuse(const struct pmc *pmc,
			   struct hwpmc_allocate *request, int err)
{
	if (err == -ENOMEM)
		return err;
	if (!pmc->core_types)
		return pmc_refuse(request, HWPMC_REFUSAL_CORE_TYPE);
	if (err == -EDQUOT)
		return pmc_refuse(request, HWPMC_REFUSAL_LAST_COUNTER);
	if (err == -ENOSPC || err == -EBUSY)
		return pmc_refuse(request, HWPMC_REFUSAL_NO_COUNTER);
	if (pmc->flags & HWPMC_F_PRECISE)
		return pmc_refuse(request, HWPMC_REFUSAL_NO_PRECISE);
	return pmc_refuse(request, HWPMC_REFUSAL_BAD_EVENT);
}

/*
 * A precise event can want the kernel's hooks in the scheduler. Switching those on
 * takes the hotplug lock, which a seat that is opened as its CPU comes up would
 * wait for without end. Any task's event keeps them on.
 */
static int pmc_perf_keep_sched_hooks(struct pmc_perf *perf)
{
	struct perf_event *event = perf->attr.precise_ip ? pmc_perf_dummy() :
							   NULL;

	if (IS_ERR(event))
		return PTR_ERR(event);
	perf->sched_hooks_event = event;
	return 0;
}

static void pmc_perf_free(struct pmc_perf *perf)
{
	if (perf->sched_hooks_event)
		perf_event_release_kernel(perf->sched_hooks_event);
	kfree_rcu(perf, rcu);
}

int pmc_perf_setup(struct pmc *pmc, struct hwpmc_allocate *request,
		   const struct pmc_hardware_event *event)
{
	struct pmc_perf *perf;
	int err = pmc_is_system(pmc) ? 0 :
				       pmc_perf_use_thread_hook(pmc, request);

	if (!err && pmc_is_sampling(pmc))
		err = pmc_perf_use_keepalive(pmc);
	if (err)
		return err;
	perf = kzalloc(sizeof(*perf), GFP_KERNEL_ACCOUNT);
	if (!perf)
		return -ENOMEM;
	perf->pmc = pmc;
	perf->reads_at_switches = pmc->follows_switches;
	perf->is_fully_encoded = event->is_fully_encoded;
	INIT_LIST_HEAD(&perf->parents);
	perf->attr = (struct perf_event_attr){
		.size = sizeof(perf->attr),
		.pinned = 1,
		.exclude_user = !(pmc->flags & HWPMC_F_USER),
		.exclude_kernel = !(pmc->flags & HWPMC_F_KERNEL),
		.exclude_hv = !(pmc->flags & HWPMC_F_KERNEL),
		.precise_ip = pmc->flags & HWPMC_F_PRECISE ? 2 : 0,
		.sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_PERIOD,
		/* PEBS then interrupts for each record, so the stack fits it. */
		.wakeup_events = 1,
	};

	err = pmc_perf_encode(perf, event) ?: pmc_perf_keep_sched_hooks(perf);
	if (!err)
		err = pmc_perf_register(perf);
	if (err) {
		pmc_perf_free(perf);
		return pmc_perf_refuse(pmc, request, err);
	}
	*pmc_class_data(pmc, struct pmc_perf *) = perf;
	if (pmc_is_sampling(pmc))
		pmc->kernel_limit_ns = &pmc_kernel_limit_ns;
	/* A parked PMC has links, so probes can follow this pointer at once. */
	smp_store_release(&pmc->ops, &pmc_perf_ops);
	return 0;
}

void pmc_perf_teardown(struct pmc *pmc)
{
	struct pmc_perf *perf = pmc_perf(pmc);

	WARN_ON_ONCE(!list_empty(&perf->parents));
	pmc_perf_unregister(perf);
	pmc_perf_free(perf);
}
