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

/* Chooses the threads that a detach applies to. Under RCU. */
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

static bool pmc_select_family(struct task_struct *task,
			      struct task_struct *target)
{
	/* The parent of a reaped task is no longer kept alive for it. */
	while (!same_thread_group(task, target)) {
		if (!task->pid || !pid_alive(task))
			return false;
		task = rcu_dereference(task->real_parent);
	}
	return true;
}

/*
 * Looks at each link once, by turning the list, and kills those selected. The
 * list may be long and the choice slow, so the lock is held for one at a time.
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

/* Returns whether it detached any thread. */
static bool pmc_detach_selected(struct pmc *pmc, pmc_selector selects,
				struct task_struct *target)
{
	struct pmc_thread_counter *tc, *next;
	bool sync = false;
	LIST_HEAD(unhashed);

	/* Those not yet killed may have passed their link on meanwhile. */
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

/* Links the threads that one look at the process finds; returns how many. */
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

/* Whether any PMC, or with pmc that one, follows a thread of the process. */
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

/* A linked thread passes the link on, so the unlinked ones run out. */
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

/* The caller holds the task's exec_update_lock, so its exec is yet to come. */
static void pmc_await_exec(struct pmc *pmc, struct task_struct *task)
{
	struct pmc_thread_counter *tc;

	rcu_read_lock();
	tc = pmc_thread_counter_find(pmc, task);
	if (tc)
		tc->awaits_exec = true;
	rcu_read_unlock();
}

int pmc_attach_task(struct pmc *pmc, struct task_struct *task,
		    enum hwpmc_target_kind kind, int proof_fd)
{
	bool thread_only = kind == HWPMC_TARGET_THREAD;
	bool is_owner = same_thread_group(task, current);
	int err;

	if (pmc->rdpmc_raw && !is_owner)
		return -EPERM;
	/* The target cannot change its credentials by exec meanwhile. */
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
	/* The target may have left already, while that was not yet reported. */
	raw_spin_lock_irq(&pmc_threads_lock);
	pmc->attached = true;
	pmc_threads_report_if_none(pmc);
	raw_spin_unlock_irq(&pmc_threads_lock);
	return 0;
}

int pmc_attach_owner(struct pmc *pmc)
{
	return pmc_attach_task(pmc, current, HWPMC_TARGET_PROCESS, -1);
}

int pmc_detach_task(struct pmc *pmc, struct task_struct *task,
		    enum hwpmc_target_kind kind)
{
	pmc_selector selects = pmc_select_process;

	if (kind == HWPMC_TARGET_THREAD)
		selects = pmc_select_thread;
	else if (pmc->flags & HWPMC_F_DESCENDANTS)
		selects = pmc_select_family;

	if (pmc_follows_process(pmc, task) &&
	    pmc_detach_selected(pmc, selects, task))
		return 0;
	return pmc_follows_process(NULL, task) ? -EINVAL : -ESRCH;
}

void pmc_detach_current(struct pmc *pmc)
{
	pmc_detach_selected(pmc, pmc_select_thread, current);
}

#ifdef CONFIG_CGROUPS
int pmc_attach_cgroup(struct pmc *pmc, int fd)
{
	struct cgroup *cgroup;
	int err;

	if (!pmc->privileged || !pmc_access_capable())
		return -EPERM;
	/* Such a counter sees other CPUs' tasks too. */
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

/* A process PMC keeps its seats, which hold the count. */
int pmc_detach_cgroup(struct pmc *pmc)
{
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
int pmc_attach_cgroup(struct pmc *pmc, int fd)
{
	return -EOPNOTSUPP;
}

int pmc_detach_cgroup(struct pmc *pmc)
{
	return -ESRCH;
}
#endif

/* For the release, which sends no signal. */
void pmc_detach_all(struct pmc *pmc)
{
	pmc_detach_cgroup(pmc);
	raw_spin_lock_irq(&pmc_threads_lock);
	pmc->attached = false;
	pmc->releasing = true;
	raw_spin_unlock_irq(&pmc_threads_lock);
	pmc_detach_selected(pmc, pmc_select_all, NULL);
}
