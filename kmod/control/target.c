// SPDX-License-Identifier: GPL-2.0
/* Attaching PMCs to processes, threads and cgroups, and detaching them. */
#include <linux/cgroup.h>
#include <linux/sched/task.h>
#include <linux/slab.h>

#include "base/access.h"
#include "base/class.h"
#include "base/owner.h"
#include "control/group.h"
#include "control/target.h"
#include "count/cpu.h"
#include "count/row.h"
#include "count/thread_counter.h"
#include "sample/sideband.h"

/*
 * Returns whether a detach from the target applies to a task. Runs under RCU.
 */
typedef bool (*pmc_selector)(struct task_struct *task,
			     struct task_struct *target);

static bool pmc_select_all(struct task_struct *task, struct task_struct *target)
{
	return true;
}

static bool pmc_select_thread(struct task_struct *task,
			      struct task_struct *target)
{
	return task == target;
}

static bool pmc_select_process(struct task_struct *task,
			       struct task_struct *target)
{
	return same_thread_group(task, target);
}

static bool pmc_select_descendants(struct task_struct *task,
				   struct task_struct *target)
{
	/* A reaped task's real_parent may already have been freed. */
	while (!same_thread_group(task, target)) {
		if (!task->pid || !pid_alive(task))
			return false;
		task = rcu_dereference(task->real_parent);
	}
	return true;
}

/*
 * Makes one pass over a PMC's thread counters, unhashes the selected ones, and
 * adds them to a list. Returns their number, and sets *sync if the perf events
 * have to be synced.
 *
 * There may be many threads and the selector may be slow, so no spinlock is
 * held from one counter to the next. The pass rotates the PMC's list instead of
 * keeping a place in it.
 */
static unsigned int pmc_unhash_selected(struct pmc *pmc, pmc_selector selects,
					struct task_struct *target,
					struct list_head *unhashed, bool *sync)
{
	const struct pmc_thread_ops *threads = pmc->ops->threads;
	unsigned int left = READ_ONCE(pmc->nr_threads), count = 0;

	for (; left; left--) {
		struct pmc_thread_counter *tc;

		rcu_read_lock();
		tc = pmc_thread_counters_rotate(pmc);
		if (tc && selects(tc->counter.task, target)) {
			raw_spin_lock_irq(&pmc_threads_lock);
			if (!tc->dead) {
				pmc_thread_counter_unhash(tc);
				list_add_tail(&tc->batch, unhashed);
				if (threads)
					*sync |= threads->drop(
						pmc, tc->counter.task);
				count++;
			}
			raw_spin_unlock_irq(&pmc_threads_lock);
		}
		rcu_read_unlock();
		cond_resched();
	}
	return count;
}

/* Detaches the selected threads, and returns whether there were any. */
static bool pmc_detach_selected(struct pmc *pmc, pmc_selector selects,
				struct task_struct *target)
{
	struct pmc_thread_counter *tc, *next;
	bool sync = false;
	LIST_HEAD(unhashed);

	/*
	 * A thread can fork before a pass reaches it, and its child then has a
	 * counter too. Repeat until a pass finds nothing.
	 */
	while (pmc_unhash_selected(pmc, selects, target, &unhashed, &sync))
		;
	if (list_empty(&unhashed))
		return false;
	if (pmc_is_running(pmc))
		pmc_cpu_sync_threads(pmc);
	if (sync)
		pmc->ops->threads->sync(pmc, pmc_is_running(pmc));

	list_for_each_entry_safe(tc, next, &unhashed, batch) {
		raw_spin_lock_irq(&pmc_threads_lock);
		pmc_thread_counter_retire(tc);
		raw_spin_unlock_irq(&pmc_threads_lock);
		cond_resched();
	}
	return true;
}

static bool pmc_needs_thread_counter(const struct pmc *pmc,
				     struct task_struct *thread)
{
	return !(thread->flags & PF_EXITING) &&
	       task_pid(thread) != pmc->owner->excluded &&
	       !pmc_thread_counter_find(pmc, thread);
}

/*
 * Makes one pass over a process, and follows the threads that are not followed
 * yet. Returns how many it found, or a negative errno.
 */
static int pmc_attach_threads(struct pmc *pmc, struct task_struct *process)
{
	unsigned int room = get_nr_threads(process) + 1, count = 0, i;
	struct task_struct **threads, *thread;
	int err = 0;

	threads = kvmalloc_array(room, sizeof(*threads), GFP_KERNEL);
	if (!threads)
		return -ENOMEM;
	rcu_read_lock();
	for_each_thread(process, thread)
		if (count < room && pmc_needs_thread_counter(pmc, thread))
			threads[count++] = get_task_struct(thread);
	rcu_read_unlock();

	for (i = 0; i < count && !err; i++) {
		err = pmc_thread_counter_add(pmc, threads[i], false);
		if (err == -EEXIST || err == -ESRCH)
			err = 0;
	}
	pmc_threads_put(threads, count);
	return err ?: count;
}

/* Returns whether the PMC, or with NULL any PMC, follows a process's thread. */
static bool pmc_follows_process(const struct pmc *pmc,
				struct task_struct *process)
{
	struct task_struct *thread;
	struct pmc_thread_counter *tc;
	bool found = false;

	rcu_read_lock();
	for_each_thread(process, thread)
		pmc_for_each_thread_counter(tc, thread)
			found |= tc->counter.task == thread &&
				 (!pmc || tc->counter.pmc == pmc);
	rcu_read_unlock();
	return found;
}

/*
 * Follows every thread of a process, which may be creating more. The threads
 * that a followed thread creates inherit its counter, so the passes come to an
 * end.
 */
static int pmc_attach_process(struct pmc *pmc, struct task_struct *process)
{
	int found;

	if (pmc_follows_process(pmc, process))
		return -EEXIST;
	do {
		found = pmc_attach_threads(pmc, process);
		if (found > 0 && fatal_signal_pending(current))
			found = -EINTR;
	} while (found > 0);

	if (found < 0) {
		pmc_detach_selected(pmc, pmc_select_process, process);
		return found;
	}
	return pmc_follows_process(pmc, process) ? 0 : -ESRCH;
}

/*
 * Marks a command's thread as not having made its exec. The caller holds the
 * task's exec_update_lock, so the exec cannot slip in before the mark.
 */
static void pmc_await_exec(struct pmc *pmc, struct task_struct *task)
{
	struct pmc_thread_counter *tc;

	rcu_read_lock();
	tc = pmc_thread_counter_find(pmc, task);
	if (tc)
		tc->awaits_exec = true;
	rcu_read_unlock();
}

/**
 * pmc_attach_task() - attach a stopped process PMC to a thread or a process
 * @pmc: the PMC
 * @task: the thread, or any thread of the process
 * @kind: what the target is; not a cgroup
 * @proof_fd: see pmc_access_attach()
 *
 * Context: process, under the owner's lock; may sleep.
 * Return: 0 or a negative errno.
 */
int pmc_attach_task(struct pmc *pmc, struct task_struct *task,
		    enum hwpmc_target_kind kind, int proof_fd)
{
	bool thread_only = kind == HWPMC_TARGET_THREAD;
	bool is_owner = same_thread_group(task, current);
	int err;

	lockdep_assert_held(&pmc->owner->lock);
	if (pmc->rdpmc_raw && !is_owner)
		return -EPERM;
	/* This lock keeps an exec from changing the target's credentials. */
	err = down_read_killable(&task->signal->exec_update_lock);
	if (err)
		return err;
	err = pmc_access_attach(pmc, task, proof_fd);
	if (!err)
		err = thread_only ? pmc_thread_counter_add(pmc, task, true) :
				    pmc_attach_process(pmc, task);
	if (!err && kind == HWPMC_TARGET_COMMAND)
		pmc_await_exec(pmc, task);
	up_read(&task->signal->exec_update_lock);
	if (err)
		return err;

	pmc->attached_owner |= is_owner;
	pmc->attached_other |= !is_owner;
	/*
	 * If the target exited before attached was set, nobody has reported
	 * that yet.
	 */
	raw_spin_lock_irq(&pmc_threads_lock);
	pmc->attached = true;
	pmc_threads_report_if_none(pmc);
	raw_spin_unlock_irq(&pmc_threads_lock);
	return 0;
}

/*
 * Attaches a stopped PMC to the calling process. Returns 0 or a negative errno.
 *
 * Context: process, under the owner's lock; may sleep.
 */
int pmc_attach_owner(struct pmc *pmc)
{
	return pmc_attach_task(pmc, current, HWPMC_TARGET_PROCESS, -1);
}

/**
 * pmc_detach_task() - detach a PMC from a thread or a process
 * @pmc: the PMC, which may be running
 * @task: the thread, or any thread of the process
 * @kind: what the target is; not a cgroup
 *
 * With HWPMC_F_DESCENDANTS, a process's descendants are detached with it.
 *
 * Context: process, under the owner's lock; may sleep.
 * Return: 0. If nothing was detached, -EINVAL if some PMC follows the process,
 * else -ESRCH.
 */
int pmc_detach_task(struct pmc *pmc, struct task_struct *task,
		    enum hwpmc_target_kind kind)
{
	pmc_selector selects = pmc_select_process;

	lockdep_assert_held(&pmc->owner->lock);
	if (kind == HWPMC_TARGET_THREAD)
		selects = pmc_select_thread;
	else if (pmc->flags & HWPMC_F_DESCENDANTS)
		selects = pmc_select_descendants;

	if (pmc_follows_process(pmc, task) &&
	    pmc_detach_selected(pmc, selects, task))
		return 0;
	return pmc_follows_process(NULL, task) ? -EINVAL : -ESRCH;
}

/*
 * Detaches a PMC from the calling thread, if it follows that thread.
 *
 * Context: process, under the owner's lock; may sleep.
 */
void pmc_detach_current(struct pmc *pmc)
{
	lockdep_assert_held(&pmc->owner->lock);
	pmc_detach_selected(pmc, pmc_select_thread, current);
}

#ifdef CONFIG_CGROUPS
/**
 * pmc_attach_cgroup() - make a stopped PMC count only while a cgroup's tasks
 * run
 * @pmc: the PMC
 * @fd: a descriptor for the cgroup's directory
 *
 * A system PMC keeps its one CPU. A process PMC gets a counter on every CPU.
 *
 * Context: process, under the owner's lock; may sleep.
 * Return: 0 or a negative errno.
 */
int pmc_attach_cgroup(struct pmc *pmc, int fd)
{
	struct cgroup *cgroup;
	int err;

	lockdep_assert_held(&pmc->owner->lock);
	if (!pmc->privileged || !pmc_access_capable())
		return -EPERM;
	/* A counter that CPUs share sees the tasks of the other CPUs too. */
	if (pmc->unit != HWPMC_UNIT_CORE)
		return -EINVAL;
	if (pmc->cgroup)
		return -EEXIST;
	if (pmc->attached || pmc->uses_rdpmc_page || pmc->flags & PMC_F_LOG)
		return -EINVAL;
	cgroup = cgroup_get_from_fd(fd);
	if (IS_ERR(cgroup))
		return -EBADF;

	err = pmc_cpu_use_cgroup_hooks(pmc);
	if (!err && !pmc_is_system(pmc)) {
		err = pmc_row_set_exclusive(pmc, true);
		if (!err && !pmc->nr_cpu_counters &&
		    pmc_cpu_counters_alloc(pmc)) {
			pmc_row_set_exclusive(pmc, false);
			err = -ENOMEM;
		}
	}
	if (err) {
		cgroup_put(cgroup);
		return err;
	}
	pmc->cgroup = cgroup;
	atomic_andnot(HWPMC_STATUS_NO_TARGETS, &pmc->status);
	pmc_sideband_watch_all(pmc, true);
	return 0;
}

/*
 * Stops a PMC and detaches it from its cgroup. A process PMC keeps its CPU
 * counters, which hold its count. Returns 0, or -ESRCH if it has no cgroup.
 *
 * Context: process, under the owner's lock; may sleep.
 */
int pmc_detach_cgroup(struct pmc *pmc)
{
	lockdep_assert_held(&pmc->owner->lock);
	if (!pmc->cgroup)
		return -ESRCH;
	pmc_stop(pmc);
	cgroup_put(pmc->cgroup);
	pmc->cgroup = NULL;
	if (!pmc_is_system(pmc)) {
		pmc_set_status(pmc, HWPMC_STATUS_NO_TARGETS);
		pmc_row_set_exclusive(pmc, false);
		pmc_sideband_watch_all(pmc, false);
	}
	return 0;
}
#else
/*
 * Fails, since the kernel has no cgroups.
 *
 * Context: any.
 */
int pmc_attach_cgroup(struct pmc *pmc, int fd)
{
	return -EOPNOTSUPP;
}

/*
 * Fails, since no cgroup can have been attached.
 *
 * Context: any.
 */
int pmc_detach_cgroup(struct pmc *pmc)
{
	return -ESRCH;
}
#endif

/*
 * Detaches a PMC that is being released from all its targets. Clearing attached
 * first keeps that from raising a SIGIO, and setting releasing keeps forks from
 * adding thread counters.
 *
 * Context: process, under the owner's lock; may sleep.
 */
void pmc_detach_all(struct pmc *pmc)
{
	pmc_detach_cgroup(pmc);
	raw_spin_lock_irq(&pmc_threads_lock);
	pmc->attached = false;
	pmc->releasing = true;
	raw_spin_unlock_irq(&pmc_threads_lock);
	pmc_detach_selected(pmc, pmc_select_all, NULL);
}
