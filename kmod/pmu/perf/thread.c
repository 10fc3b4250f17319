// SPDX-License-Identifier: GPL-2.0
/*
 * Gives the threads that a PMC follows their perf events.
 *
 * Creating an event sleeps, and the probe of a fork cannot. So the module lets
 * perf's inheritance give each new thread a child event. It creates a parent
 * event only for a followed thread that has no event on some PMU. The count of
 * a PMC is the sum over its parent events and their children.
 *
 * A module can neither release nor disable a single child event. So stopping a
 * PMC releases its parent events, and starting it creates new ones. Likewise,
 * when one thread has to lose its event, the whole parent is marked stale, and
 * pmc_perf_sync() replaces it for the threads that remain.
 */
#include <linux/slab.h>

#include "base/budget.h"
#include "base/hook.h"
#include "count/counter.h"
#include "count/thread_counter.h"
#include "pmu/perf/event.h"

#define PMC_PARENT_BYTES (sizeof(struct pmc_parent) + sizeof(struct perf_event))

/*
 * A parent event. This structure is the handler data of the event and of all
 * its children, which is how a child event leads back to its PMC.
 *
 * The owner's lock protects the list. Probes reach the structure with
 * interrupts off, through the events of a thread, so it is freed an RCU grace
 * period after the event has been released.
 */
struct pmc_parent {
	struct pmc *pmc;
	struct perf_event *event;
	struct list_head node;
	unsigned int pmu;
	bool stale; /* pmc_perf_sync() is to replace it */
	struct rcu_head rcu;
};

static void pmc_perf_thread_overflow(struct perf_event *event,
				     struct perf_sample_data *data,
				     struct pt_regs *regs)
{
	struct pmc_parent *parent = pmc_event_handler_data(event);
	struct pmc *pmc = parent->pmc;
	/* The events run from before a start until after a stop. */
	struct pmc_thread_counter *tc =
		pmc_is_running(pmc) ? pmc_thread_counter_find(pmc, current) :
				      NULL;

	pmc_perf_overflow(pmc, this_cpu_ptr(pmc->rates),
			  tc ? &tc->counter : NULL, event, regs);
}

static struct pmc_parent *pmc_parent_of(const struct perf_event *event)
{
	return pmc_event_handler_data(event);
}

/**
 * pmc_perf_event_on() - find the event that counts a thread for a PMC
 * @pmc: the PMC
 * @task: the thread
 * @pmu: the PMU, as a bit number in pmc_perf.pmus
 *
 * Context: interrupts off; the result is valid until they are enabled.
 * Return: a parent event, a child event, or NULL.
 */
struct perf_event *pmc_perf_event_on(const struct pmc *pmc,
				     struct task_struct *task, unsigned int pmu)
{
	struct perf_event_context *context = pmc_task_event_context(task);
	struct perf_event *event;

	if (!context)
		return NULL;
	pmc_for_each_context_event(event, context)
		if (pmc_event_handler(event) == pmc_perf_thread_overflow &&
		    pmc_parent_of(event)->pmc == pmc &&
		    pmc_parent_of(event)->pmu == pmu)
			return event;
	return NULL;
}

/*
 * Does pmc_perf_event_on() for the PMU of this CPU.
 * Context: interrupts off.
 */
struct perf_event *pmc_perf_event_of(const struct pmc *pmc,
				     struct task_struct *task)
{
	return pmc_perf_event_on(pmc, task,
				 pmc_perf(pmc)->pmu_of[pmc_core_type()]);
}

/*
 * Tells whether a thread has no usable event on a PMU. If it has a disabled
 * one, the parent is marked stale.
 */
static bool pmc_perf_lacks(struct pmc *pmc, struct task_struct *task,
			   unsigned int pmu)
{
	struct perf_event *event = pmc_perf_event_on(pmc, task, pmu);

	if (!event)
		return true;
	/*
	 * A child event is disabled if it was inherited from a disabled or
	 * evicted one.
	 */
	if (!pmc_event_is_disabled(event))
		return false;
	WRITE_ONCE(pmc_parent_of(event)->stale, true);
	return true;
}

static bool pmc_perf_missing(struct pmc *pmc, struct task_struct *task)
{
	bool missing = false;
	unsigned int pmu;

	pmc_for_each_core_type(pmu, pmc_perf(pmc)->pmus)
		missing |= pmc_perf_lacks(pmc, task, pmu);
	return missing;
}

/* Marks the parents of a thread's events stale. Returns whether it had any. */
static bool pmc_perf_drop(struct pmc *pmc, struct task_struct *task)
{
	bool found = false;
	unsigned int pmu;

	pmc_for_each_core_type(pmu, pmc_perf(pmc)->pmus) {
		struct perf_event *event = pmc_perf_event_on(pmc, task, pmu);

		if (event) {
			WRITE_ONCE(pmc_parent_of(event)->stale, true);
			found = true;
		}
	}
	return found;
}

static void pmc_perf_check_eviction(struct pmc *pmc,
				    const struct perf_event *event)
{
	if (pmc_event_is_evicted(event))
		pmc_set_status(pmc, HWPMC_STATUS_EVICTED);
}

/* Notices an eviction before the thread's child events are freed. */
static void pmc_perf_leave(struct pmc *pmc)
{
	unsigned int pmu;

	pmc_for_each_core_type(pmu, pmc_perf(pmc)->pmus) {
		struct perf_event *event = pmc_perf_event_on(pmc, current, pmu);

		if (event)
			pmc_perf_check_eviction(pmc, event);
	}
}

/*
 * The current thread is about to lose its events, so this is the last chance to
 * read them. The tracepoint of an exit would not do: many kernels trace it only
 * afterwards, and a set-uid exec ends the events too.
 */
static int pmc_perf_events_exiting(struct kprobe *probe, struct pt_regs *regs)
{
	struct pmc_thread_counter *tc;
	unsigned long flags;

	local_irq_save(flags);
	pmc_for_each_thread_counter(tc, current) {
		struct pmc *pmc = tc->counter.pmc;

		if (tc->counter.task != current ||
		    pmc->ops->threads != &pmc_perf_thread_ops)
			continue;
		pmc_perf_leave(pmc);
		if (pmc_counter_loaded(&tc->counter))
			pmc_counter_publish(&tc->counter);
	}
	local_irq_restore(flags);
	return 0;
}

static struct pmc_hook pmc_events_exit_hook =
	PMC_KPROBE(PMC_SYMBOL_EVENTS_EXIT, pmc_perf_events_exiting);

/**
 * pmc_perf_use_thread_hook() - attach the kprobe that sees a thread's events
 * end
 * @pmc: a process PMC
 * @request: the allocation request, which receives the reason for a refusal
 *
 * A PMC that logs counts cannot do without the kprobe. This also decides
 * whether the backend needs the PMC's thread counters loaded at context
 * switches.
 *
 * Context: process, under the owner's lock; sleeps.
 * Return: 0 or a negative errno.
 */
int pmc_perf_use_thread_hook(struct pmc *pmc, struct hwpmc_allocate *request)
{
	int err = pmc_hook_use(pmc, &pmc_events_exit_hook,
			       pmc->flags & PMC_F_LOG ? request : NULL);

	pmc->follows_switches = pmc->flags & PMC_F_LOG;
	if (err != -EOPNOTSUPP || pmc->follows_switches)
		return err;
	/* Without the kprobe, each context switch looks for an eviction. */
	pmc->follows_switches = true;
	return 0;
}

/*
 * Reads a parent event without a lock, which is possible if it is active on
 * this CPU and has no live children. Returns whether that was so.
 */
static bool pmc_parent_read_local(struct perf_event *event, u64 *value)
{
	bool local;

	local_irq_disable();
	local = pmc_event_is_active_here(event) &&
		!pmc_event_has_children(event);
	if (local) {
		pmc_event_update_count(event);
		/*
		 * Read the empty list before the total of the exited children.
		 * perf_child_detach() in the kernel adds a child's count to
		 * that total before it removes the child. It has no write
		 * barrier between the two, so on a weakly ordered CPU one read
		 * can still miss a child that is exiting at that instant.
		 */
		smp_rmb();
		*value = pmc_event_count(event) +
			 pmc_event_exited_children_count(event);
	}
	local_irq_enable();
	return local;
}

static u64 pmc_parent_read(struct pmc_parent *parent)
{
	struct perf_event *event = parent->event, *child;
	u64 enabled_ns, running_ns, value;

	if (pmc_parent_read_local(event, &value))
		return value;
	value = perf_event_read_value(event, &enabled_ns, &running_ns);
	pmc_perf_check_eviction(parent->pmc, event);
	mutex_lock(pmc_event_child_mutex(event));
	pmc_for_each_child_event(child, event)
		pmc_perf_check_eviction(parent->pmc, child);
	mutex_unlock(pmc_event_child_mutex(event));
	return value;
}

static u64 pmc_perf_total(struct pmc *pmc)
{
	struct pmc_perf *perf = pmc_perf(pmc);
	u64 total = perf->released_events;
	struct pmc_parent *parent;

	list_for_each_entry(parent, &perf->parents, node)
		total += pmc_parent_read(parent);
	return total;
}

/*
 * Keeps child events from coming and going, so that pmc_perf_sum() can add them
 * up without sleeping. A PMC may have more parent events than lockdep can count
 * locks of one class, so lockdep is shown only the first mutex.
 */
static void pmc_perf_lock_children(struct pmc *pmc)
{
	struct list_head *parents = &pmc_perf(pmc)->parents;
	struct pmc_parent *parent;

	list_for_each_entry(parent, parents, node) {
		mutex_lock_nest_lock(pmc_event_child_mutex(parent->event),
				     &pmc->owner->lock);
		if (list_is_first(&parent->node, parents))
			lockdep_off();
	}
	if (!list_empty(parents))
		lockdep_on();
}

static void pmc_perf_unlock_children(struct pmc *pmc)
{
	struct list_head *parents = &pmc_perf(pmc)->parents;
	struct pmc_parent *parent;

	if (!list_empty(parents))
		lockdep_off();
	list_for_each_entry_reverse(parent, parents, node) {
		if (list_is_first(&parent->node, parents))
			lockdep_on();
		mutex_unlock(pmc_event_child_mutex(parent->event));
	}
}

static void pmc_perf_refresh(struct pmc *pmc)
{
	struct perf_event *event = pmc_perf_event_of(pmc, current);

	if (!event || !pmc_event_is_active_here(event))
		return;
	pmc_event_update_count(event);
	/*
	 * A sampler that is not running is being started or stopped. Its event
	 * has counted since its creation, and the first sample after a start
	 * must not include those periods.
	 *
	 * The event's NMI can interrupt this and advance the accounted count,
	 * which is then overwritten. That is harmless: the handler drops its
	 * sample while the PMC is not running, and the start waits for this IPI
	 * before it changes the state.
	 */
	if (pmc_is_sampling(pmc) && !pmc_is_running(pmc))
		pmc_perf_weigh_from(pmc, event, pmc_event_count(event));
}

static u64 pmc_perf_peek(struct pmc *pmc, struct perf_event *event,
			 bool starting)
{
	u64 value = pmc_event_count(event);

	pmc_perf_check_eviction(pmc, event);
	/*
	 * pmc_perf_read() is to count from here. No thread counter is loaded
	 * yet.
	 */
	if (starting && !pmc_is_sampling(pmc))
		*pmc_event_accounted(event) = value;
	return value;
}

static u64 pmc_perf_sum(struct pmc *pmc, bool starting)
{
	u64 total = pmc_perf(pmc)->released_events;
	struct perf_event *child;
	struct pmc_parent *parent;

	list_for_each_entry(parent, &pmc_perf(pmc)->parents, node) {
		total += pmc_perf_peek(pmc, parent->event, starting) +
			 pmc_event_exited_children_count(parent->event);
		pmc_for_each_child_event(child, parent->event)
			total += pmc_perf_peek(pmc, child, starting);
	}
	return total;
}

static void pmc_parent_release(struct pmc_parent *parent)
{
	struct pmc *pmc = parent->pmc;

	lockdep_assert_held(&pmc->owner->lock);
	/* A stop has already taken the count, and ignores what came later. */
	if (pmc_is_running(pmc))
		pmc_perf(pmc)->released_events += pmc_parent_read(parent);
	perf_event_release_kernel(parent->event);
	list_del(&parent->node);
	pmc_budget_uncharge(pmc->owner, PMC_PARENT_BYTES);
	kfree_rcu(parent, rcu);
}

static bool pmc_parent_has_ended(const struct pmc_parent *parent)
{
	return pmc_event_has_exited(parent->event) &&
	       !pmc_event_has_children(parent->event);
}

static int pmc_parent_create(struct pmc *pmc, struct task_struct *task,
			     unsigned int pmu, bool thread_only)
{
	struct perf_event_attr attr = pmc_perf_attr(pmc_perf(pmc), pmu);
	bool descendants = pmc->flags & HWPMC_F_DESCENDANTS;
	struct pmc_parent *parent;
	int err;

	lockdep_assert_held(&pmc->owner->lock);
	err = pmc_budget_charge(pmc->owner, PMC_PARENT_BYTES);
	if (err)
		return err;
	parent = kzalloc(sizeof(*parent), GFP_KERNEL_ACCOUNT);
	if (!parent) {
		err = -ENOMEM;
		goto uncharge;
	}
	parent->pmc = pmc;
	parent->pmu = pmu;
	attr.inherit = descendants || !thread_only;
	attr.inherit_thread = !descendants && !thread_only;
	parent->event =
		pmc_perf_create(pmc, &attr, -1, task,
				pmc->rates ? raw_cpu_ptr(pmc->rates) : NULL,
				pmc_perf_thread_overflow, parent);
	err = PTR_ERR_OR_ZERO(parent->event);
	if (err)
		goto free_root;
	list_add(&parent->node, &pmc_perf(pmc)->parents);
	return 0;

free_root:
	kfree(parent);
uncharge:
	pmc_budget_uncharge(pmc->owner, PMC_PARENT_BYTES);
	return err == -ENOMEM || err == -ESRCH ? err : -ENOSPC;
}

/*
 * Creates a parent event for a followed thread that has no event on a PMU.
 * Returns 1 if the thread had no usable event, 0 if it had one, or a negative
 * errno.
 */
static int pmc_perf_create_missing(struct pmc *pmc, struct task_struct *task,
				   unsigned int pmu)
{
	bool missing = false, present = false, thread_only = false;
	struct pmc_thread_counter *tc;
	int err;

	local_irq_disable();
	tc = pmc_thread_counter_find(pmc, task);
	if (tc) {
		missing = pmc_perf_lacks(pmc, task, pmu);
		present = pmc_perf_event_on(pmc, task, pmu);
		thread_only = tc->thread_only;
	}
	local_irq_enable();
	/*
	 * A disabled event is replaced in the next round, once it is released.
	 */
	err = missing && !present ?
		      pmc_parent_create(pmc, task, pmu, thread_only) :
		      0;
	if (err)
		return err == -ESRCH ? 0 : err;

	/*
	 * An exec may have detached the thread before the new event existed,
	 * and so found no parent to mark stale. Mark it here instead.
	 */
	local_irq_disable();
	if (missing && !pmc_thread_counter_find(pmc, task) &&
	    !(task->flags & PF_EXITING))
		pmc_perf_drop(pmc, task);
	local_irq_enable();
	return missing;
}

/* Returns how many events the followed threads lacked, or a negative errno. */
static int pmc_perf_create_all_missing(struct pmc *pmc)
{
	unsigned int count, i, pmu;
	struct task_struct **tasks = pmc_threads_get(pmc, &count);
	int ret = 0, missing = 0;

	if (!tasks)
		return -ENOMEM;
	pmc_for_each_core_type(pmu, pmc_perf(pmc)->pmus) {
		for (i = 0; i < count && ret >= 0; i++) {
			ret = pmc_perf_create_missing(pmc, tasks[i], pmu);
			missing += ret;
		}
	}
	pmc_threads_put(tasks, count);
	return ret < 0 ? ret : missing;
}

static int pmc_perf_sync(struct pmc *pmc, bool run)
{
	struct pmc_parent *parent, *next;
	unsigned int rounds = 0;
	int missing = 0;

	lockdep_assert_held(&pmc->owner->lock);
	/*
	 * A fork can race with this loop, and leave a new thread without an
	 * event. The loop gives up after eight rounds, because the probe of a
	 * fork asks for another sync whenever it finds such a thread.
	 */
	do {
		list_for_each_entry_safe(parent, next, &pmc_perf(pmc)->parents,
					 node)
			if (!run || READ_ONCE(parent->stale) ||
			    pmc_parent_has_ended(parent))
				pmc_parent_release(parent);
		if (run)
			missing = pmc_perf_create_all_missing(pmc);
		if (missing && pmc_is_running(pmc))
			pmc_set_status(pmc, missing < 0 ?
						    HWPMC_STATUS_UNTRACKED :
						    HWPMC_STATUS_GAP);
	} while (missing > 0 && ++rounds < 8);
	return min(missing, 0);
}

const struct pmc_thread_ops pmc_perf_thread_ops = {
	.sync = pmc_perf_sync,
	.total = pmc_perf_total,
	.lock_children = pmc_perf_lock_children,
	.unlock_children = pmc_perf_unlock_children,
	.refresh = pmc_perf_refresh,
	.sum = pmc_perf_sum,
	.missing = pmc_perf_missing,
	.drop = pmc_perf_drop,
	.leave = pmc_perf_leave,
};
