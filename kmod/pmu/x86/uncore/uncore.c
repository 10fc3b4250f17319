// SPDX-License-Identifier: GPL-2.0
/*
 * Counts on a unit that several CPUs share.
 *
 * The registers of such a unit cannot be reserved. So each start looks for the
 * kernel's driver of the unit, and counts through a perf event if there is one.
 * The module programs the registers itself only if there is none, and stops
 * doing so as soon as a driver is loaded.
 */
#include <linux/slab.h>

#include "base/access.h"
#include "count/counter.h"
#include "count/cpu.h"
#include "pmu/perf/event.h"
#include "pmu/x86/uncore/uncore.h"

#define PMC_UNCORE_MASK GENMASK_ULL(PMC_UNCORE_WIDTH - 1, 0)
/* A sum of latencies grows by up to 2^40 a second, and AMD's driver never polls. */
#define PMC_UNCORE_POLL_JIFFIES (30 * HZ)

struct pmc_uncore {
	struct pmc_uncore_event event;
	struct pmc *pmc;
	/*
	 * pmc_uncore_lock guards the fields below. While the CPU counter is
	 * open, it has either driver_event or is_direct, until an eviction
	 * clears the latter. The counter's CPU reads is_direct without the
	 * lock, so an eviction clears it there, in an IPI.
	 */
	struct perf_event *driver_event;
	bool is_direct; /* the module programs the registers */
	u64 released_events; /* the count of driver events that are gone */
	struct list_head node;
};

static LIST_HEAD(pmc_uncores_open);
static DEFINE_MUTEX(pmc_uncore_lock);

static void pmc_uncore_poll(struct work_struct *work);
static DECLARE_DELAYED_WORK(pmc_uncore_poller, pmc_uncore_poll);

static struct pmc_uncore *pmc_uncore(const struct pmc *pmc)
{
	return *pmc_class_data(pmc, struct pmc_uncore *);
}

static void pmc_uncore_load(struct pmc_counter *counter)
{
	const struct pmc_uncore *uncore = pmc_uncore(counter->pmc);
	const struct pmc_uncore_event *event = &uncore->event;
	u64 control;

	if (!uncore->is_direct)
		return;
	/*
	 * Every CPU of the unit sets the same bits, so two may do so at once.
	 */
	if (event->global_control_msr) {
		rdmsrq(event->global_control_msr, control);
		wrmsrq(event->global_control_msr, control | event->global_bits);
	}
	rdmsrq(event->counter_msr, counter->raw);
	wrmsrq(event->select_msr, event->select);
}

/* Tools such as Intel's PCM write these registers through /dev/cpu. */
static bool pmc_uncore_still_ours(struct pmc_counter *counter)
{
	const struct pmc_uncore_event *event = &pmc_uncore(counter->pmc)->event;
	u64 select;

	rdmsrq(event->select_msr, select);
	if (select != event->select)
		pmc_set_status(counter->pmc, HWPMC_STATUS_DISTURBED);
	return select == event->select;
}

static u64 pmc_uncore_read(struct pmc_counter *counter)
{
	const struct pmc_uncore *uncore = pmc_uncore(counter->pmc);
	u64 raw;

	if (uncore->is_direct && pmc_uncore_still_ours(counter)) {
		rdmsrq(uncore->event.counter_msr, raw);
		local64_add((raw - counter->raw) & PMC_UNCORE_MASK,
			    &counter->count);
		counter->raw = raw;
	}
	return local64_read(&counter->count);
}

static void pmc_uncore_save(struct pmc_counter *counter)
{
	const struct pmc_uncore *uncore = pmc_uncore(counter->pmc);

	pmc_uncore_read(counter);
	if (uncore->is_direct && pmc_uncore_still_ours(counter))
		wrmsrq(uncore->event.select_msr, 0);
}

/* By now the driver has moved its events to this CPU, the last one online. */
static void pmc_uncore_suspend(struct pmc_counter *counter)
{
	pmc_perf_pause(pmc_uncore(counter->pmc)->driver_event);
}

static void pmc_uncore_resume(struct pmc_counter *counter)
{
	pmc_perf_unpause(pmc_uncore(counter->pmc)->driver_event);
}

static u64 pmc_uncore_read_driver(const struct pmc_uncore *uncore)
{
	struct perf_event *event = uncore->driver_event;
	u64 enabled_ns, running_ns, value;

	lockdep_assert_held(&pmc_uncore_lock);
	if (!event)
		return uncore->released_events;
	value = perf_event_read_value(event, &enabled_ns, &running_ns);
	if (pmc_event_is_evicted(event))
		pmc_set_status(uncore->pmc, HWPMC_STATUS_EVICTED);
	return uncore->released_events + value;
}

static u64 pmc_uncore_total(struct pmc *pmc)
{
	u64 total;

	mutex_lock(&pmc_uncore_lock);
	total = pmc_uncore_read_driver(pmc_uncore(pmc));
	mutex_unlock(&pmc_uncore_lock);
	pmc_cpu_publish(pmc);
	return total + pmc_counters_sum(pmc, PMC_TOTAL_EVENTS);
}

static void pmc_uncore_poll(struct work_struct *work)
{
	struct pmc_uncore *uncore;

	pmc_cpu_publish_all();
	mutex_lock(&pmc_uncore_lock);
	list_for_each_entry(uncore, &pmc_uncores_open, node)
		pmc_uncore_read_driver(uncore);
	if (!list_empty(&pmc_uncores_open))
		queue_delayed_work(pmc_workqueue, &pmc_uncore_poller,
				   PMC_UNCORE_POLL_JIFFIES);
	mutex_unlock(&pmc_uncore_lock);
}

static int pmc_uncore_claim(struct pmc_uncore *uncore, unsigned int cpu)
{
	const struct pmc_uncore_event *event = &uncore->event;
	struct perf_event *driver_event =
		pmc_uncore_create_event(event->driver, event->perf_config, cpu);
	u64 select;

	if (IS_ERR(driver_event))
		return PTR_ERR(driver_event);
	/* Firmware, or a tool, may be using the register. */
	if (!driver_event &&
	    (rdmsrq_safe_on_cpu(cpu, event->select_msr, &select) ||
	     select & event->enable_bit))
		return -ENOSPC;
	uncore->driver_event = driver_event;
	uncore->is_direct = !driver_event;
	return 0;
}

static int pmc_uncore_open(struct pmc_cpu_counter *cc)
{
	struct pmc_uncore *uncore = pmc_uncore(cc->counter.pmc);
	int err;

	mutex_lock(&pmc_uncore_lock);
	err = pmc_uncore_claim(uncore, cc->cpu);
	if (!err) {
		list_add(&uncore->node, &pmc_uncores_open);
		queue_delayed_work(pmc_workqueue, &pmc_uncore_poller,
				   PMC_UNCORE_POLL_JIFFIES);
	}
	mutex_unlock(&pmc_uncore_lock);
	return err;
}

static void pmc_uncore_close(struct pmc_cpu_counter *cc)
{
	struct pmc_uncore *uncore = pmc_uncore(cc->counter.pmc);

	if (pmc_is_running(uncore->pmc))
		pmc_set_status(uncore->pmc, HWPMC_STATUS_OFFLINE);
	mutex_lock(&pmc_uncore_lock);
	uncore->released_events = pmc_uncore_read_driver(uncore);
	if (uncore->driver_event)
		perf_event_release_kernel(uncore->driver_event);
	uncore->driver_event = NULL;
	uncore->is_direct = false;
	list_del(&uncore->node);
	mutex_unlock(&pmc_uncore_lock);
}

static const struct pmc_ops pmc_uncore_ops = {
	.load = pmc_uncore_load,
	.save = pmc_uncore_save,
	.read = pmc_uncore_read,
	.suspend = pmc_uncore_suspend,
	.resume = pmc_uncore_resume,
	.open = pmc_uncore_open,
	.close = pmc_uncore_close,
	.total = pmc_uncore_total,
};

static void pmc_uncore_yield(void *data)
{
	struct pmc_uncore *uncore = data;
	struct pmc_counter *counter = &uncore->pmc->cpu_counters->counter;

	if (pmc_counter_loaded(counter))
		pmc_uncore_save(counter);
	uncore->is_direct = false;
	pmc_set_status(uncore->pmc, HWPMC_STATUS_EVICTED);
}

/*
 * Takes the registers from the PMCs that program a unit whose driver has just
 * been loaded. The IPI cannot miss: the CPU of an open CPU counter is online,
 * and closing the counter takes pmc_uncore_lock.
 */
static void pmc_uncore_driver_added(const char *name)
{
	struct pmc_uncore *uncore;

	mutex_lock(&pmc_uncore_lock);
	list_for_each_entry(uncore, &pmc_uncores_open, node)
		if (uncore->is_direct && !strcmp(uncore->event.driver, name))
			smp_call_function_single(uncore->pmc->cpu,
						 pmc_uncore_yield, uncore,
						 true);
	mutex_unlock(&pmc_uncore_lock);
}

/**
 * pmc_uncore_check() - refuse what no unit can do
 * @pmc: the PMC
 * @request: the allocation request, which receives the reason for a refusal
 *
 * A unit cannot interrupt here, and cannot tell whose work it sees, nor at
 * which privilege level.
 *
 * Context: process, under the owner's lock.
 * Return: 0 or a negative errno.
 */
int pmc_uncore_check(struct pmc *pmc, struct hwpmc_allocate *request)
{
	if (pmc_is_sampling(pmc))
		return pmc_refuse(request, HWPMC_REFUSAL_NO_SAMPLING);
	if (!pmc_is_system(pmc))
		return pmc_refuse(request, HWPMC_REFUSAL_SYSTEM_ONLY);
	if (request->flags & PMC_F_LEVELS &&
	    (request->flags & PMC_F_LEVELS) != PMC_F_LEVELS)
		return pmc_refuse(request, HWPMC_REFUSAL_NO_FILTER);
	pmc->flags |= PMC_F_LEVELS;
	return pmc_access_need_kernel(pmc, request);
}

/**
 * pmc_uncore_setup() - make a PMC count on a unit
 * @pmc: the PMC
 * @request: receives the backend that a start would use now, and the reason
 * @event: the event
 *
 * Context: process, under the owner's lock; sleeps.
 * Return: 0 or a negative errno.
 */
int pmc_uncore_setup(struct pmc *pmc, struct hwpmc_allocate *request,
		     const struct pmc_uncore_event *event)
{
	int err = pmc_uncore_use_driver_hook(pmc, pmc_uncore_driver_added);
	struct pmc_uncore *uncore;

	if (err)
		return err;
	uncore = kzalloc(sizeof(*uncore), GFP_KERNEL_ACCOUNT);
	if (!uncore)
		return -ENOMEM;
	uncore->event = *event;
	uncore->pmc = pmc;
	*pmc_class_data(pmc, struct pmc_uncore *) = uncore;
	pmc->ops = &pmc_uncore_ops;
	pmc->unit = event->unit;

	if (pmc_uncore_has_driver(event->driver)) {
		pmc->backend = HWPMC_BACKEND_SHARED;
		request->backend_reason = HWPMC_REASON_UNIT_DRIVER;
	} else {
		pmc->backend = HWPMC_BACKEND_DIRECT;
		request->backend_reason = HWPMC_REASON_UNIT_FREE;
	}
	request->backend = pmc->backend;
	return 0;
}

/*
 * Undoes pmc_uncore_setup(), once the PMC's CPU counter is closed.
 * Context: process, under the owner's lock; sleeps.
 */
void pmc_uncore_teardown(struct pmc *pmc)
{
	lockdep_assert_held(&pmc->owner->lock);
	kfree(pmc_uncore(pmc));
	/*
	 * The poll must not outlive the module. Run it now; it queues itself
	 * again only if some counter is still open.
	 */
	flush_delayed_work(&pmc_uncore_poller);
}
