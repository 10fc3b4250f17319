// SPDX-License-Identifier: GPL-2.0
/*
 * Starting, stopping and reading PMCs at one moment.
 *
 * Making and ending the kernel's counters sleeps, and can take seconds beside a
 * busy target. So that is done before a start and after a stop, and what they count
 * meanwhile is taken out of the PMC's seed. The moment itself does not sleep: it
 * changes the state of every PMC, and then sends one IPI to each CPU concerned.
 */
#include "base/access.h"
#include "base/owner.h"
#include "control/group.h"
#include "control/target.h"
#include "count/counter.h"
#include "count/cpu.h"

/* The kernel's part in following threads; a cgroup has seats instead. */
static const struct pmc_thread_ops *pmc_thread_ops(const struct pmc *pmc)
{
	return pmc->nr_cpu_counters ? NULL : pmc->ops->threads;
}

/* Whether the PMC counts from before its start until after its stop. */
static bool pmc_overruns(const struct pmc *pmc)
{
	return pmc_thread_ops(pmc) || pmc->ops->total;
}

u64 pmc_count(struct pmc *pmc)
{
	const struct pmc_thread_ops *threads = pmc_thread_ops(pmc);

	if (threads)
		return pmc->seed + threads->total(pmc);
	if (pmc->ops->total)
		return pmc->seed + pmc->ops->total(pmc);
	pmc_cpu_publish(pmc);
	return pmc->seed + pmc_counters_sum(pmc, PMC_TOTAL_EVENTS);
}

/* Returns false if the PMC is in the group already. */
bool pmc_group_add(struct pmc_group *group, struct pmc *pmc)
{
	lockdep_assert_held(&pmc->owner->lock);
	if (!list_empty(&pmc->group_node))
		return false;
	list_add_tail(&pmc->group_node, &group->pmcs);
	return true;
}

void pmc_group_end(struct pmc_group *group)
{
	while (!list_empty(&group->pmcs))
		list_del_init(group->pmcs.next);
}

/*
 * Keeps the sets of the kernel's counters as they are, so that they can be summed
 * without sleeping, and then keeps the CPU. Returns whether there are any.
 */
static bool pmc_group_hold(struct list_head *pmcs)
{
	bool held = false;
	struct pmc *pmc;

	pmc_for_each_member(pmc, pmcs) {
		if (pmc_thread_ops(pmc)) {
			pmc->ops->threads->hold(pmc);
			held = true;
		}
	}
	preempt_disable();
	return held;
}

static void pmc_group_let_go(struct list_head *pmcs)
{
	struct pmc *pmc;

	preempt_enable();
	pmc_for_each_member(pmc, pmcs)
		if (pmc_thread_ops(pmc))
			pmc->ops->threads->let_go(pmc);
}

/* Reads into pmc->moment_count, after a change of state if there is one. */
static u64 pmc_group_take_counts(struct list_head *pmcs, bool stop)
{
	struct pmc *pmc;
	u64 now_ns;

	pmc_group_hold(pmcs);
	if (stop)
		pmc_for_each_member(pmc, pmcs)
			WRITE_ONCE(pmc->state, HWPMC_STATE_STOPPED);
	pmc_cpu_sync_group(pmcs);
	/* A CPU counts until it takes the IPI, which a hypervisor can delay. */
	now_ns = ktime_get_mono_fast_ns();
	pmc_for_each_member(pmc, pmcs)
		pmc->moment_count =
			pmc->seed +
			(pmc_thread_ops(pmc) ?
				 pmc->ops->threads->sum(pmc, false) :
				 pmc_counters_sum(pmc, PMC_TOTAL_EVENTS));
	pmc_group_let_go(pmcs);
	/* An uncore's driver can only be asked by a call that sleeps. */
	pmc_for_each_member(pmc, pmcs)
		if (pmc->ops->total)
			pmc->moment_count = pmc_count(pmc);
	return now_ns;
}

void pmc_group_read(struct pmc_group *group)
{
	group->time_ns = pmc_group_take_counts(&group->pmcs, false);
}

/* Ends the counters of a PMC that is not running. It keeps its moment_count. */
static void pmc_dismantle(struct pmc *pmc)
{
	if (pmc->nr_cpu_counters)
		pmc_cpu_counters_stop(pmc);
	else if (pmc->ops->threads)
		pmc->ops->threads->sync(pmc, false);
	if (pmc_overruns(pmc))
		pmc->seed += pmc->moment_count - pmc_count(pmc);
}

static int pmc_check_start(struct pmc *pmc)
{
	int err;

	if (pmc_makes_records(pmc) && !rcu_access_pointer(pmc->owner->rings))
		return -ENOBUFS;
	if (pmc_access_locked_out(pmc))
		return -EPERM;
	err = READ_ONCE(pmc->needs_backend) ? pmc_backend_ops->rebind(pmc) : 0;
	if (err)
		return err;
	if (pmc->nr_cpu_counters)
		return pmc_is_system(pmc) || pmc->cgroup ? 0 : -ESRCH;
	err = pmc->attached ? 0 : pmc_attach_owner(pmc);
	return err ?: READ_ONCE(pmc->nr_threads) ? 0 : -ESRCH;
}

/* Does all that can fail or sleep. */
static int pmc_prepare(struct pmc *pmc)
{
	int err = pmc_check_start(pmc);

	if (err)
		return err;
	pmc->moment_count = pmc_overruns(pmc) ? pmc_count(pmc) : 0;
	if (pmc->nr_cpu_counters)
		err = pmc_cpu_counters_start(pmc);
	else if (pmc->ops->threads)
		err = pmc->ops->threads->sync(pmc, true);
	if (err)
		pmc_dismantle(pmc);
	return err;
}

static u64 pmc_group_go(struct list_head *pmcs, u64 limit_ns)
{
	struct pmc *pmc;
	u64 now_ns;

	pmc_for_each_member(pmc, pmcs)
		if (pmc->ops->total)
			pmc->seed += pmc->moment_count - pmc_count(pmc);
	if (pmc_group_hold(pmcs))
		pmc_cpu_sync_group(pmcs);
	now_ns = ktime_get_mono_fast_ns();
	pmc_for_each_member(pmc, pmcs) {
		if (pmc_thread_ops(pmc))
			pmc->seed = pmc->moment_count -
				    pmc->ops->threads->sum(pmc, true);
		pmc->started_ns = now_ns;
		pmc->deadline_ns = limit_ns ? now_ns + limit_ns : 0;
	}
	/* A CPU that finds a PMC running finds those times too. */
	smp_wmb();
	pmc_for_each_member(pmc, pmcs)
		WRITE_ONCE(pmc->state, HWPMC_STATE_RUNNING);
	pmc_cpu_sync_group(pmcs);
	pmc_group_let_go(pmcs);
	return now_ns;
}

/* Starts all the members that are not running, or none. */
int pmc_group_start(struct pmc_group *group)
{
	struct pmc *pmc, *next;
	LIST_HEAD(prepared);
	int err = 0;

	list_for_each_entry_safe(pmc, next, &group->pmcs, group_node) {
		group->time_ns = max(group->time_ns, pmc->started_ns);
		if (pmc_is_running(pmc) && !pmc->closing)
			continue;
		err = pmc->closing ? -EBUSY : pmc_prepare(pmc);
		if (err) {
			group->failed = pmc;
			break;
		}
		list_move_tail(&pmc->group_node, &prepared);
	}
	if (!err && !list_empty(&prepared))
		group->time_ns = pmc_group_go(&prepared, group->limit_ns);
	/* A lodger that is being parked is seen to run, or is seen to be parked. */
	smp_mb();
	pmc_for_each_member(pmc, &prepared) {
		if (err) {
			pmc_dismantle(pmc);
			continue;
		}
		if (READ_ONCE(pmc->needs_backend))
			pmc_set_status(pmc, HWPMC_STATUS_GAP);
		pmc_owner_watch_lockdown(pmc);
		if (pmc->deadline_ns)
			mod_delayed_work(pmc_workqueue,
					 &pmc->owner->deadline_work, 1);
		/*
		 * From now on the probe of a fork asks for a counter that its child
		 * lacks. This catches the children of the moment before.
		 */
		if (pmc_thread_ops(pmc))
			pmc->ops->threads->sync(pmc, true);
	}
	list_splice(&prepared, &group->pmcs);
	return err;
}

/* On return nothing of these PMCs is loaded, and no sample is being taken. */
static void pmc_group_halt(struct list_head *pmcs)
{
	u64 now_ns = pmc_group_take_counts(pmcs, true);
	struct pmc *pmc;

	pmc_for_each_member(pmc, pmcs) {
		if (!pmc->closing)
			pmc->stopped_ns = now_ns;
		WRITE_ONCE(pmc->closing, false);
		pmc_dismantle(pmc);
	}
}

/**
 * pmc_group_stop() - stop the members that are running
 * @group: the group
 *
 * An off-CPU sampler closes first: it counts no more, but stays loaded until each
 * thread that was waiting at the stop has had its sample.
 *
 * Return: 0, or -EAGAIN if those samples wait for room in the rings. The caller
 * then lets the reader have the owner's lock, and calls again.
 */
int pmc_group_stop(struct pmc_group *group)
{
	struct pmc *pmc, *next;
	LIST_HEAD(running);
	LIST_HEAD(closing);
	int err = 0;

	list_for_each_entry_safe(pmc, next, &group->pmcs, group_node) {
		if (!pmc_is_running(pmc))
			continue;
		if (pmc->wait_ops)
			pmc->wait_ops->close(pmc);
		list_move_tail(&pmc->group_node,
			       pmc->closing ? &closing : &running);
	}
	if (!list_empty(&running))
		pmc_group_halt(&running);
	if (!list_empty(&closing)) {
		pmc = list_first_entry(&closing, struct pmc, group_node);
		err = pmc->wait_ops->sample(&closing);
		if (!err)
			pmc_group_halt(&closing);
	}
	/* The caller may be killed before it comes back, and must not be needed. */
	if (err) {
		pmc_for_each_member(pmc, &closing)
			pmc->deadline_ns =
				min_not_zero(pmc->deadline_ns, pmc->stopped_ns);
		pmc = list_first_entry(&closing, struct pmc, group_node);
		mod_delayed_work(pmc_workqueue, &pmc->owner->deadline_work, 1);
	}
	list_splice(&running, &group->pmcs);
	list_splice(&closing, &group->pmcs);
	pmc_for_each_member(pmc, &group->pmcs)
		group->time_ns = max(group->time_ns, pmc->stopped_ns);
	return err;
}

void pmc_stop(struct pmc *pmc)
{
	struct pmc_group group = PMC_GROUP_INIT(group);

	if (pmc_is_running(pmc) && pmc_group_add(&group, pmc))
		pmc_group_halt(&group.pmcs);
	pmc_group_end(&group);
}

int pmc_resume(struct pmc *pmc)
{
	u64 deadline_ns = pmc->deadline_ns;
	struct pmc_group group = PMC_GROUP_INIT(group);
	int err;

	pmc_group_add(&group, pmc);
	err = pmc_group_start(&group);
	pmc_group_end(&group);
	/* The lock has been held since the stop, so its work is still queued. */
	pmc->deadline_ns = deadline_ns;
	return err;
}

/*
 * Stops the PMCs whose time is up. Beside busy targets, their owner may not run
 * until seconds later, but this worker has a high priority. A long timer can be an
 * eighth late, so the work comes early and asks again.
 */
void pmc_deadlines_review(struct work_struct *work)
{
	struct pmc_owner *owner = container_of(to_delayed_work(work),
					       struct pmc_owner, deadline_work);
	u64 now_ns = ktime_get_mono_fast_ns(), wait_ns = U64_MAX;
	unsigned long handle;
	struct pmc_group due = PMC_GROUP_INIT(due);
	struct pmc *pmc;

	/* A user can make an ioctl last for ever, and the workers are shared. */
	if (!mutex_trylock(&owner->lock)) {
		queue_delayed_work(pmc_workqueue, &owner->deadline_work, 1);
		return;
	}
	xa_for_each(&owner->pmcs, handle, pmc) {
		if (!pmc_is_running(pmc) || !pmc->deadline_ns)
			continue;
		if (pmc->deadline_ns <= now_ns)
			pmc_group_add(&due, pmc);
		else
			wait_ns = min(wait_ns, pmc->deadline_ns - now_ns);
	}
	if (pmc_group_stop(&due))
		wait_ns = 0;
	pmc_group_end(&due);
	if (wait_ns != U64_MAX)
		queue_delayed_work(
			pmc_workqueue, &owner->deadline_work,
			nsecs_to_jiffies(min_t(u64, wait_ns / 4 * 3, 60ULL * NSEC_PER_SEC)) ?:
				1);
	mutex_unlock(&owner->lock);
}
