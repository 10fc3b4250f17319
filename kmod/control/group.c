// SPDX-License-Identifier: GPL-2.0
/*
 * Starting, stopping and reading several PMCs at the same time. A request for
 * one PMC makes a group of one.
 *
 * Creating and releasing perf events sleeps, and can take seconds beside a busy
 * target. So events are created before a start and released after a stop, and
 * what they count meanwhile is subtracted from the PMC's seed. The start or
 * stop itself does not sleep: it changes the state of every member, and then
 * sends one IPI to each CPU concerned. Where perf counts the threads, a start
 * first sends another, to read what their events have counted so far.
 */
#include "base/access.h"
#include "base/owner.h"
#include "control/group.h"
#include "control/target.h"
#include "count/counter.h"
#include "count/cpu.h"

/*
 * Returns the operations on the perf events of a PMC's threads, or NULL if it
 * has none. A PMC with CPU counters follows no thread.
 */
static const struct pmc_thread_ops *pmc_thread_ops(const struct pmc *pmc)
{
	return pmc->nr_cpu_counters ? NULL : pmc->ops->threads;
}

/* Returns whether the PMC's events count before a start and after a stop. */
static bool pmc_is_free_running(const struct pmc *pmc)
{
	return pmc_thread_ops(pmc) || pmc->ops->total;
}

/*
 * Returns the value that a read of the PMC gives now.
 *
 * Context: process, under the owner's lock; may sleep.
 */
u64 pmc_count(struct pmc *pmc)
{
	const struct pmc_thread_ops *threads = pmc_thread_ops(pmc);

	lockdep_assert_held(&pmc->owner->lock);
	if (threads)
		return pmc->seed + threads->total(pmc);
	if (pmc->ops->total)
		return pmc->seed + pmc->ops->total(pmc);
	pmc_cpu_publish(pmc);
	return pmc->seed + pmc_counters_sum(pmc, PMC_TOTAL_EVENTS);
}

/*
 * Adds a PMC to a group. Returns false if it is a member already.
 *
 * Context: process, under the owner's lock; does not sleep.
 */
bool pmc_group_add(struct pmc_group *group, struct pmc *pmc)
{
	lockdep_assert_held(&pmc->owner->lock);
	if (!list_empty(&pmc->group_node))
		return false;
	list_add_tail(&pmc->group_node, &group->pmcs);
	return true;
}

/*
 * Empties a group. This has to be done before the owner's lock is dropped.
 *
 * Context: process, under the owner's lock; does not sleep.
 */
void pmc_group_end(struct pmc_group *group)
{
	while (!list_empty(&group->pmcs))
		list_del_init(group->pmcs.next);
}

/*
 * Keeps the members' child events from coming and going, so that they can be
 * summed without sleeping, and then disables preemption. Returns whether any
 * member's threads are counted by perf events.
 */
static bool pmc_group_lock_children(struct list_head *pmcs)
{
	bool locked = false;
	struct pmc *pmc;

	pmc_for_each_member(pmc, pmcs) {
		if (pmc_thread_ops(pmc)) {
			pmc->ops->threads->lock_children(pmc);
			locked = true;
		}
	}
	preempt_disable();
	return locked;
}

static void pmc_group_unlock_children(struct list_head *pmcs)
{
	struct pmc *pmc;

	preempt_enable();
	pmc_for_each_member(pmc, pmcs)
		if (pmc_thread_ops(pmc))
			pmc->ops->threads->unlock_children(pmc);
}

/*
 * Reads each member into its group_count, and with stop marks it as stopped
 * first. Returns the time of the reading.
 */
static u64 pmc_group_take_counts(struct list_head *pmcs, bool stop)
{
	struct pmc *pmc;
	u64 now_ns;

	pmc_group_lock_children(pmcs);
	if (stop)
		pmc_for_each_member(pmc, pmcs)
			WRITE_ONCE(pmc->state, HWPMC_STATE_STOPPED);
	pmc_cpu_sync_group(pmcs);
	/*
	 * The time is taken last, because a CPU counts until it takes the IPI,
	 * which a hypervisor can delay.
	 */
	now_ns = ktime_get_mono_fast_ns();
	pmc_for_each_member(pmc, pmcs)
		pmc->group_count =
			pmc->seed +
			(pmc_thread_ops(pmc) ?
				 pmc->ops->threads->sum(pmc, false) :
				 pmc_counters_sum(pmc, PMC_TOTAL_EVENTS));
	pmc_group_unlock_children(pmcs);
	/* Reading an uncore counter through its perf driver sleeps. */
	pmc_for_each_member(pmc, pmcs)
		if (pmc->ops->total)
			pmc->group_count = pmc_count(pmc);
	return now_ns;
}

/*
 * Reads every member into its group_count, and sets the group's time_ns. The
 * group must not be empty.
 *
 * Context: process, under the owner's lock; may sleep.
 */
void pmc_group_read(struct pmc_group *group)
{
	group->time_ns = pmc_group_take_counts(&group->pmcs, false);
}

/*
 * Undoes pmc_prepare() for a PMC that is not running. The seed is corrected so
 * that a read gives group_count, whatever the events have counted since.
 */
static void pmc_unprepare(struct pmc *pmc)
{
	if (pmc->nr_cpu_counters)
		pmc_cpu_counters_stop(pmc);
	else if (pmc->ops->threads)
		pmc->ops->threads->sync(pmc, false);
	if (pmc_is_free_running(pmc))
		pmc->seed += pmc->group_count - pmc_count(pmc);
}

/*
 * Checks that a PMC can start. As on FreeBSD, a process PMC that has never had
 * a target is attached to its owner.
 */
static int pmc_check_start(struct pmc *pmc)
{
	int err;

	if (pmc_makes_records(pmc) && !rcu_access_pointer(pmc->owner->rings))
		return -ENOBUFS;
	if (pmc_access_locked_down(pmc))
		return -EPERM;
	err = READ_ONCE(pmc->needs_backend) ? pmc_backend_ops->rebind(pmc) : 0;
	if (err)
		return err;
	if (pmc->nr_cpu_counters)
		return pmc_is_system(pmc) || pmc->cgroup ? 0 : -ESRCH;
	err = pmc->attached ? 0 : pmc_attach_owner(pmc);
	return err ?: READ_ONCE(pmc->nr_threads) ? 0 : -ESRCH;
}

/* Does the part of a start that can fail: opens the counters or events. */
static int pmc_prepare(struct pmc *pmc)
{
	int err = pmc_check_start(pmc);

	if (err)
		return err;
	pmc->group_count = pmc_is_free_running(pmc) ? pmc_count(pmc) : 0;
	if (pmc->nr_cpu_counters)
		err = pmc_cpu_counters_start(pmc);
	else if (pmc->ops->threads)
		err = pmc->ops->threads->sync(pmc, true);
	if (err)
		pmc_unprepare(pmc);
	return err;
}

/* Starts prepared PMCs, which cannot fail. Returns the time of the start. */
static u64 pmc_group_enable(struct list_head *pmcs, u64 limit_ns)
{
	struct pmc *pmc;
	u64 now_ns;

	/* What the events have counted since pmc_prepare() is left out. */
	pmc_for_each_member(pmc, pmcs)
		if (pmc->ops->total)
			pmc->seed += pmc->group_count - pmc_count(pmc);
	if (pmc_group_lock_children(pmcs))
		pmc_cpu_sync_group(pmcs);
	now_ns = ktime_get_mono_fast_ns();
	pmc_for_each_member(pmc, pmcs) {
		if (pmc_thread_ops(pmc))
			pmc->seed = pmc->group_count -
				    pmc->ops->threads->sum(pmc, true);
		pmc->started_ns = now_ns;
		pmc->deadline_ns = limit_ns ? now_ns + limit_ns : 0;
	}
	/*
	 * Orders started_ns and deadline_ns before the state. Their reader,
	 * pmc_wait_weigh(), has no barrier of its own: it runs either under the
	 * owner's lock, or after the IPI or context switch that loaded the
	 * counter.
	 */
	smp_wmb();
	pmc_for_each_member(pmc, pmcs)
		WRITE_ONCE(pmc->state, HWPMC_STATE_RUNNING);
	pmc_cpu_sync_group(pmcs);
	pmc_group_unlock_children(pmcs);
	return now_ns;
}

/**
 * pmc_group_start() - start all the members that are not running, or none
 * @group: the group, whose time_ns is set on success and failed on failure
 *
 * Context: process, under the owner's lock; may sleep.
 * Return: 0 or a negative errno; -EBUSY if a member is still being stopped.
 */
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
		group->time_ns = pmc_group_enable(&prepared, group->limit_ns);
	/*
	 * Direct mode may be ending under a provisional PMC. This barrier
	 * orders the state before the read of needs_backend, and pairs with the
	 * one in pmc_provisional_unbind_all(). Either that function sees the
	 * PMC running or this one sees it unbound, so one of them reports the
	 * gap.
	 */
	smp_mb();
	pmc_for_each_member(pmc, &prepared) {
		if (err) {
			pmc_unprepare(pmc);
			continue;
		}
		if (READ_ONCE(pmc->needs_backend))
			pmc_set_status(pmc, HWPMC_STATUS_GAP);
		pmc_owner_poll_lockdown(pmc);
		if (pmc->deadline_ns)
			mod_delayed_work(pmc_workqueue,
					 &pmc->owner->deadline_work, 1);
		/*
		 * Now that the PMC is running, the fork probe asks for the
		 * event of a child that lacks one. Sync again for the threads
		 * that were created since pmc_prepare().
		 */
		if (pmc_thread_ops(pmc))
			pmc->ops->threads->sync(pmc, true);
	}
	list_splice(&prepared, &group->pmcs);
	return err;
}

/* Stops running PMCs. On return none is loaded or is taking a sample. */
static void pmc_group_disable(struct list_head *pmcs)
{
	u64 now_ns = pmc_group_take_counts(pmcs, true);
	struct pmc *pmc;

	pmc_for_each_member(pmc, pmcs) {
		if (!pmc->closing)
			pmc->stopped_ns = now_ns;
		WRITE_ONCE(pmc->closing, false);
		pmc_unprepare(pmc);
	}
}

/**
 * pmc_group_stop() - stop the members that are running
 * @group: the group, whose time_ns is set
 *
 * An off-CPU sampler is closed first: it counts no more, but stays loaded until
 * each thread that was waiting at the stop has been sampled.
 *
 * Context: process, under the owner's lock; may sleep.
 * Return: 0, or -EAGAIN if those samples need more room in the rings. The
 * caller then drops the owner's lock, which the reader may need, and calls
 * again.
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
		pmc_group_disable(&running);
	if (!list_empty(&closing)) {
		pmc = list_first_entry(&closing, struct pmc, group_node);
		err = pmc->wait_ops->sample(&closing);
		if (!err)
			pmc_group_disable(&closing);
	}
	/*
	 * The caller may be killed before it calls again, so the deadline work
	 * is set to finish the stop too.
	 */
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

/*
 * Stops one PMC at once, if it is running. It must not be in a group. Unlike
 * pmc_group_stop(), this does not sample the threads that are still waiting.
 *
 * Context: process, under the owner's lock; may sleep.
 */
void pmc_stop(struct pmc *pmc)
{
	struct pmc_group group = PMC_GROUP_INIT(group);

	might_sleep();
	lockdep_assert_held(&pmc->owner->lock);
	if (pmc_is_running(pmc) && pmc_group_add(&group, pmc))
		pmc_group_disable(&group.pmcs);
	pmc_group_end(&group);
}

/*
 * Starts a PMC again after pmc_stop(), and keeps its deadline. Returns as
 * pmc_group_start() does.
 *
 * Context: process, in the same hold of the owner's lock as the stop; may
 * sleep.
 */
int pmc_resume(struct pmc *pmc)
{
	u64 deadline_ns = pmc->deadline_ns;
	struct pmc_group group = PMC_GROUP_INIT(group);
	int err;

	pmc_group_add(&group, pmc);
	err = pmc_group_start(&group);
	pmc_group_end(&group);
	/*
	 * The lock has been held since the stop, so the deadline work has not
	 * seen the PMC stopped, and is still due to run.
	 */
	pmc->deadline_ns = deadline_ns;
	return err;
}

/**
 * pmc_deadline_work() - stop the PMCs whose deadline has passed
 * @work: an owner's deadline_work
 *
 * Beside busy targets the owner may not get to run for seconds, but this worker
 * has a high priority. A long timer can fire an eighth of its delay late, so
 * the work is queued for three quarters of the time left, and then looks again.
 *
 * Context: a worker; takes the owner's lock, and may sleep.
 */
void pmc_deadline_work(struct work_struct *work)
{
	struct pmc_owner *owner = container_of(to_delayed_work(work),
					       struct pmc_owner, deadline_work);
	u64 now_ns = ktime_get_mono_fast_ns(), wait_ns = U64_MAX;
	unsigned long handle;
	struct pmc_group due = PMC_GROUP_INIT(due);
	struct pmc *pmc;

	/*
	 * A user can make an ioctl hold the lock for ever. All owners share the
	 * workers, so this one must not wait for it.
	 */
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
	if (wait_ns != U64_MAX) {
		wait_ns = min_t(u64, wait_ns / 4 * 3, 60ULL * NSEC_PER_SEC);
		queue_delayed_work(pmc_workqueue, &owner->deadline_work,
				   nsecs_to_jiffies(wait_ns) ?: 1);
	}
	mutex_unlock(&owner->lock);
}
