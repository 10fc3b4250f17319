// SPDX-License-Identifier: GPL-2.0
/*
 * Sets a PMC up in the perf backend, and implements its pmc_ops. The events of
 * CPU counters are in pmu/perf/cpu.c, and those of thread counters in
 * pmu/perf/thread.c.
 */
#include <linux/slab.h>

#include "period/period.h"
#include "pmu/perf/event.h"

/**
 * pmc_perf_create() - create and start a perf event for a PMC
 * @pmc: the PMC
 * @attr: the caller's own copy of the attributes, which this function changes
 * @cpu: the CPU, or -1
 * @task: the thread, or NULL
 * @rate: for a sampler, the rate from which the first period is taken
 * @handler: the overflow handler
 * @context: what pmc_event_handler_data() is to return
 *
 * A sampling event is created disabled, so that its first period can be set
 * before it counts.
 *
 * Context: process; sleeps.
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

	might_sleep();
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

/**
 * pmc_perf_value() - return the current count of a perf event
 * @pmc: the event's PMC, whose status is to report an eviction
 * @event: an event of this CPU or of the current thread
 *
 * Context: interrupts off.
 */
u64 pmc_perf_value(struct pmc *pmc, struct perf_event *event)
{
	if (pmc_event_is_active_here(event))
		pmc_event_update_count(event);
	else if (pmc_event_is_evicted(event))
		pmc_set_status(pmc, HWPMC_STATUS_EVICTED);
	return pmc_event_count(event);
}

/**
 * pmc_perf_event() - find the perf event behind a counter
 * @counter: a counter of this CPU or of the current thread
 *
 * Context: interrupts off.
 * Return: the event, or NULL if there is none.
 */
struct perf_event *pmc_perf_event(struct pmc_counter *counter)
{
	if (counter->task)
		return pmc_perf_event_of(counter->pmc, current);
	return pmc_cpu_counter_of(counter)->class_data;
}

/*
 * Passes a new period, such as a thread has after a fork, on to the thread's
 * events. That is safe while the thread is being switched in, because perf has
 * not scheduled its events yet. An event that is already active keeps its
 * period.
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

/*
 * Adds to the counter what an event has counted beyond *@accounted, and
 * advances that value. With NULL, only notices an eviction.
 */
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
 * Related threads swap their events at a context switch, so the part of the
 * count that a thread counter already has is noted in the event. A sampler
 * needs that field for its weights, and so its thread counters have no counts
 * of their own.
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

/**
 * pmc_perf_pause() - stop a perf event before the machine suspends
 * @event: the event, or NULL
 *
 * The kernel does not carry its events through a suspend by itself. An event
 * that is not active on this CPU is left alone.
 *
 * Context: interrupts off.
 */
void pmc_perf_pause(struct perf_event *event)
{
	if (!event || !pmc_event_is_active_here(event))
		return;
	pmc_event_disable_pmu(event);
	pmc_event_stop(event);
	pmc_event_enable_pmu(event);
}

/**
 * pmc_perf_unpause() - undo pmc_perf_pause() after the machine has resumed
 * @event: the event, or NULL
 *
 * Context: interrupts off.
 */
void pmc_perf_unpause(struct perf_event *event)
{
	/* A throttled event is left for the next tick to restart. */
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
 * A precise event may need perf's hooks in the scheduler, and enabling those
 * takes the hotplug lock. A CPU counter that is opened while its CPU comes
 * online would wait for that lock for ever. The hooks stay enabled while any
 * task has an event, so a precise PMC keeps a dummy event for as long as it
 * exists.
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

/**
 * pmc_perf_setup() - make a PMC count through the perf backend
 * @pmc: a new PMC, or a stopped one that has lost its backend
 * @request: the allocation request, which receives the reason for a refusal
 * @event: the hardware event
 *
 * Context: process, under the owner's lock; sleeps.
 * Return: 0 or a negative errno.
 */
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
		/*
		 * PEBS then interrupts for each record, so the stack matches
		 * it.
		 */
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
	/*
	 * A PMC that has lost its backend already has thread counters, so the
	 * probes of forks and exits can follow this pointer at once. The
	 * release publishes class_data to them. Their side is the plain load of
	 * pmc->ops, as in pmc_thread_check_counted().
	 */
	smp_store_release(&pmc->ops, &pmc_perf_ops);
	return 0;
}

/*
 * Undoes pmc_perf_setup(), once the PMC has no events.
 * Context: process, under the owner's lock; sleeps.
 */
void pmc_perf_teardown(struct pmc *pmc)
{
	struct pmc_perf *perf = pmc_perf(pmc);

	lockdep_assert_held(&pmc->owner->lock);
	WARN_ON_ONCE(!list_empty(&perf->parents));
	pmc_perf_unregister(perf);
	pmc_perf_free(perf);
}
