// SPDX-License-Identifier: GPL-2.0
/*
 * Shared mode: the kernel counters behind a PMC's links.
 *
 * Making a counter sleeps and a fork's probe cannot, so the kernel passes them
 * on by itself. We make a root event for each thread and PMU that lacks one, and
 * the root sums up its heirs. Only a whole family can be ended, and modules
 * cannot disable heirs: stopping a PMC releases its roots, and starting makes new
 * ones.
 */
#include <linux/slab.h>

#include "base/budget.h"
#include "base/hook.h"
#include "count/counter.h"
#include "count/thread_counter.h"
#include "pmu/perf/event.h"

#define PMC_ROOT_BYTES (sizeof(struct pmc_root) + sizeof(struct perf_event))

struct pmc_root {
	struct pmc *pmc;
	struct perf_event *event;
	struct list_head node;
	unsigned int pmu;
	bool stale; /* its family no longer matches the links */
	struct rcu_head rcu;
};

static void pmc_perf_thread_overflow(struct perf_event *event,
				     struct perf_sample_data *data,
				     struct pt_regs *regs)
{
	struct pmc_root *root = event->overflow_handler_context;
	struct pmc *pmc = root->pmc;
	/* The kernel's counters run from before a start until after a stop. */
	struct pmc_thread_counter *tc =
		pmc_is_running(pmc) ? pmc_thread_counter_find(pmc, current) :
				      NULL;

	pmc_perf_overflow(pmc, this_cpu_ptr(pmc->rates),
			  tc ? &tc->counter : NULL, event, regs);
}

static struct pmc_root *pmc_root_of(const struct perf_event *event)
{
	return event->overflow_handler_context;
}

/* The event that counts a thread for a PMC on a PMU, or NULL. Interrupts off. */
struct perf_event *pmc_perf_event_on(const struct pmc *pmc,
				     struct task_struct *task, unsigned int pmu)
{
	struct perf_event_context *context = READ_ONCE(pmc_perf_context(task));
	struct perf_event *event;

	if (!context)
		return NULL;
	list_for_each_entry_rcu(event, &context->event_list, event_entry,
				irqs_disabled())
		if (event->overflow_handler == pmc_perf_thread_overflow &&
		    pmc_root_of(event)->pmc == pmc &&
		    pmc_root_of(event)->pmu == pmu)
			return event;
	return NULL;
}

/* The same, on this CPU's PMU. */
struct perf_event *pmc_perf_event_of(const struct pmc *pmc,
				     struct task_struct *task)
{
	return pmc_perf_event_on(pmc, task,
				 pmc_perf(pmc)->pmu_of[pmc_core_type()]);
}

static bool pmc_perf_lacks(struct pmc *pmc, struct task_struct *task,
			   unsigned int pmu)
{
	struct perf_event *event = pmc_perf_event_on(pmc, task, pmu);

	if (!event)
		return true;
	/* The heir of an event that was not counting is born disabled. */
	if (READ_ONCE(event->state) != PERF_EVENT_STATE_OFF)
		return false;
	WRITE_ONCE(pmc_root_of(event)->stale, true);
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

static bool pmc_perf_drop(struct pmc *pmc, struct task_struct *task)
{
	bool found = false;
	unsigned int pmu;

	pmc_for_each_core_type(pmu, pmc_perf(pmc)->pmus) {
		struct perf_event *event = pmc_perf_event_on(pmc, task, pmu);

		if (event) {
			WRITE_ONCE(pmc_root_of(event)->stale, true);
			found = true;
		}
	}
	return found;
}

static void pmc_perf_check_eviction(struct pmc *pmc,
				    const struct perf_event *event)
{
	if (READ_ONCE(event->state) == PERF_EVENT_STATE_ERROR)
		pmc_set_status(pmc, HWPMC_STATUS_EVICTED);
}

/* An heir's state goes away with its thread. */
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
 * perf_event_exit_task(task). Many kernels call it before the exit's tracepoint,
 * and all at a set-uid exec, so this is the last sight of the thread's events.
 */
static int pmc_perf_events_ending(struct kprobe *probe, struct pt_regs *regs)
{
	struct pmc_thread_counter *tc;
	unsigned long flags;

	local_irq_save(flags);
	pmc_for_each_thread_counter(tc, current)
	{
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

static struct pmc_hook pmc_events_ending_hook =
	PMC_KPROBE("perf_event_exit_task", pmc_perf_events_ending);

int pmc_perf_use_thread_hook(struct pmc *pmc, struct hwpmc_allocate *request)
{
	int err = pmc_hook_use(pmc, &pmc_events_ending_hook,
			       pmc->flags & PMC_F_LOG ? request : NULL);

	pmc->follows_switches = pmc->flags & PMC_F_LOG;
	if (err != -EOPNOTSUPP || pmc->follows_switches)
		return err;
	/* Without it, an eviction is looked for at each context switch. */
	pmc->follows_switches = true;
	return 0;
}

/* A thread that reads its own root, with no living heir, needs no lock. */
static bool pmc_root_read_local(struct perf_event *event, u64 *value)
{
	bool local;

	local_irq_disable();
	local = pmc_perf_is_active(event) && list_empty(&event->child_list);
	if (local) {
		event->pmu->read(event);
		/* An heir adds its count before it leaves the list. */
		smp_rmb();
		*value = local64_read(&event->count) +
			 atomic64_read(&event->child_count);
	}
	local_irq_enable();
	return local;
}

static u64 pmc_root_read(struct pmc_root *root)
{
	struct perf_event *event = root->event, *heir;
	u64 enabled_ns, running_ns, value;

	if (pmc_root_read_local(event, &value))
		return value;
	value = perf_event_read_value(event, &enabled_ns, &running_ns);
	pmc_perf_check_eviction(root->pmc, event);
	mutex_lock(&event->child_mutex);
	list_for_each_entry(heir, &event->child_list, child_list)
		pmc_perf_check_eviction(root->pmc, heir);
	mutex_unlock(&event->child_mutex);
	return value;
}

static u64 pmc_perf_total(struct pmc *pmc)
{
	struct pmc_perf *shared = pmc_perf(pmc);
	u64 total = shared->released_events;
	struct pmc_root *root;

	list_for_each_entry(root, &shared->roots, node)
		total += pmc_root_read(root);
	return total;
}

/*
 * An heir joins its root's list, and leaves its count there, under this mutex.
 * Lockdep can count only some thousands of locks of one class, so it is shown the
 * first alone.
 */
static void pmc_perf_hold(struct pmc *pmc)
{
	struct list_head *roots = &pmc_perf(pmc)->roots;
	struct pmc_root *root;

	list_for_each_entry(root, roots, node) {
		mutex_lock_nest_lock(&root->event->child_mutex,
				     &pmc->owner->lock);
		if (list_is_first(&root->node, roots))
			lockdep_off();
	}
	if (!list_empty(roots))
		lockdep_on();
}

static void pmc_perf_let_go(struct pmc *pmc)
{
	struct list_head *roots = &pmc_perf(pmc)->roots;
	struct pmc_root *root;

	if (!list_empty(roots))
		lockdep_off();
	list_for_each_entry_reverse(root, roots, node) {
		if (list_is_first(&root->node, roots))
			lockdep_on();
		mutex_unlock(&root->event->child_mutex);
	}
}

static void pmc_perf_refresh(struct pmc *pmc)
{
	struct perf_event *event = pmc_perf_event_of(pmc, current);

	if (event && pmc_perf_is_active(event))
		event->pmu->read(event);
}

static u64 pmc_perf_peek(struct pmc *pmc, struct perf_event *event,
			 bool starting)
{
	u64 value = local64_read(&event->count);

	pmc_perf_check_eviction(pmc, event);
	/* This is the mark of pmc_perf_read(). No link is loaded yet. */
	if (starting && !pmc_is_sampling(pmc))
		event->hw.freq_count_stamp = value;
	return value;
}

static u64 pmc_perf_sum(struct pmc *pmc, bool starting)
{
	u64 total = pmc_perf(pmc)->released_events;
	struct perf_event *heir;
	struct pmc_root *root;

	list_for_each_entry(root, &pmc_perf(pmc)->roots, node) {
		total += pmc_perf_peek(pmc, root->event, starting) +
			 atomic64_read(&root->event->child_count);
		list_for_each_entry(heir, &root->event->child_list, child_list)
			total += pmc_perf_peek(pmc, heir, starting);
	}
	return total;
}

static void pmc_root_release(struct pmc_root *root)
{
	struct pmc *pmc = root->pmc;

	/* After a stop, the count has been taken already. */
	if (pmc_is_running(pmc))
		pmc_perf(pmc)->released_events += pmc_root_read(root);
	perf_event_release_kernel(root->event);
	list_del(&root->node);
	pmc_budget_uncharge(pmc->owner, PMC_ROOT_BYTES);
	kfree_rcu(root, rcu);
}

static bool pmc_root_extinct(const struct pmc_root *root)
{
	return READ_ONCE(root->event->state) <= PERF_EVENT_STATE_EXIT &&
	       list_empty(&root->event->child_list);
}

static int pmc_root_create(struct pmc *pmc, struct task_struct *task,
			   unsigned int pmu, bool thread_only)
{
	struct perf_event_attr attr = pmc_perf_attr(pmc_perf(pmc), pmu);
	bool descendants = pmc->flags & HWPMC_F_DESCENDANTS;
	struct pmc_root *root;
	int err;

	err = pmc_budget_charge(pmc->owner, PMC_ROOT_BYTES);
	if (err)
		return err;
	root = kzalloc(sizeof(*root), GFP_KERNEL_ACCOUNT);
	if (!root) {
		err = -ENOMEM;
		goto uncharge;
	}
	root->pmc = pmc;
	root->pmu = pmu;
	attr.inherit = descendants || !thread_only;
	attr.inherit_thread = !descendants && !thread_only;
	root->event =
		pmc_perf_create(pmc, &attr, -1, task,
				pmc->rates ? raw_cpu_ptr(pmc->rates) : NULL,
				pmc_perf_thread_overflow, root);
	err = PTR_ERR_OR_ZERO(root->event);
	if (err)
		goto free_root;
	list_add(&root->node, &pmc_perf(pmc)->roots);
	return 0;

free_root:
	kfree(root);
uncharge:
	pmc_budget_uncharge(pmc->owner, PMC_ROOT_BYTES);
	return err == -ENOMEM || err == -ESRCH ? err : -ENOSPC;
}

/* Returns 1 if the thread's counter was missing, 0, or a negative errno. */
static int pmc_perf_equip(struct pmc *pmc, struct task_struct *task,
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
	/* One that is there but stale is replaced in the next round. */
	err = missing && !present ?
		      pmc_root_create(pmc, task, pmu, thread_only) :
		      0;
	if (err)
		return err == -ESRCH ? 0 : err;

	/* An exec may have detached it meanwhile, and found nothing to drop. */
	local_irq_disable();
	if (missing && !pmc_thread_counter_find(pmc, task) &&
	    !(task->flags & PF_EXITING))
		pmc_perf_drop(pmc, task);
	local_irq_enable();
	return missing;
}

/* Returns how many counters the threads lacked, or a negative errno. */
static int pmc_perf_equip_all(struct pmc *pmc)
{
	unsigned int count, i, pmu;
	struct task_struct **tasks = pmc_threads_get(pmc, &count);
	int ret = 0, missing = 0;

	if (!tasks)
		return -ENOMEM;
	pmc_for_each_core_type(pmu, pmc_perf(pmc)->pmus) {
		for (i = 0; i < count && ret >= 0; i++) {
			ret = pmc_perf_equip(pmc, tasks[i], pmu);
			missing += ret;
		}
	}
	pmc_threads_put(tasks, count);
	return ret < 0 ? ret : missing;
}

static int pmc_perf_sync(struct pmc *pmc, bool run)
{
	struct pmc_root *root, *next;
	unsigned int rounds = 0;
	int missing = 0;

	lockdep_assert_held(&pmc->owner->lock);
	/* Whatever forks keep missing, their own probes ask for again. */
	do {
		list_for_each_entry_safe(root, next, &pmc_perf(pmc)->roots,
					 node)
			if (!run || READ_ONCE(root->stale) ||
			    pmc_root_extinct(root))
				pmc_root_release(root);
		if (run)
			missing = pmc_perf_equip_all(pmc);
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
	.hold = pmc_perf_hold,
	.let_go = pmc_perf_let_go,
	.refresh = pmc_perf_refresh,
	.sum = pmc_perf_sum,
	.missing = pmc_perf_missing,
	.drop = pmc_perf_drop,
	.leave = pmc_perf_leave,
};
