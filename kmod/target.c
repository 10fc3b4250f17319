// SPDX-License-Identifier: GPL-2.0
/* Attaching PMCs to processes, threads and cgroups, and detaching them. */
#include <linux/cgroup.h>
#include <linux/sched/task.h>
#include <linux/slab.h>

#include "access.h"
#include "class/class.h"
#include "cpu.h"
#include "device.h"
#include "group.h"
#include "link.h"
#include "owner.h"
#include "row.h"
#include "track.h"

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
static unsigned int pmc_kill_links(struct pmc *pmc, pmc_selector selects,
				   struct task_struct *target,
				   struct list_head *killed, bool *sync)
{
	const struct pmc_thread_ops *threads = pmc->ops->threads;
	unsigned int left = READ_ONCE(pmc->nr_links), count = 0;

	for (; left; left--) {
		struct pmc_link *link;

		rcu_read_lock();
		link = pmc_links_rotate(pmc);
		if (link && selects(link->counter.task, target)) {
			raw_spin_lock_irq(&pmc_links_lock);
			if (!link->dead) {
				pmc_link_kill(link);
				list_add_tail(&link->batch, killed);
				if (threads)
					*sync |= threads->drop(
						pmc, link->counter.task);
				count++;
			}
			raw_spin_unlock_irq(&pmc_links_lock);
		}
		rcu_read_unlock();
		cond_resched();
	}
	return count;
}

/* Returns whether it detached any thread. */
static bool pmc_unlink(struct pmc *pmc, pmc_selector selects,
		       struct task_struct *target)
{
	struct pmc_link *link, *next;
	bool sync = false;
	LIST_HEAD(killed);

	/* Those not yet killed may have passed their link on meanwhile. */
	while (pmc_kill_links(pmc, selects, target, &killed, &sync))
		;
	if (list_empty(&killed))
		return false;
	if (pmc_is_running(pmc))
		pmc_cpu_sync_links(pmc);
	if (sync)
		pmc->ops->threads->sync(pmc, pmc_is_running(pmc));

	list_for_each_entry_safe(link, next, &killed, batch) {
		raw_spin_lock_irq(&pmc_links_lock);
		pmc_link_bury(link);
		raw_spin_unlock_irq(&pmc_links_lock);
		cond_resched();
	}
	return true;
}

static bool pmc_needs_link(const struct pmc *pmc, struct task_struct *thread)
{
	return !(thread->flags & PF_EXITING) &&
	       task_pid(thread) != pmc->owner->excluded &&
	       !pmc_link_find(pmc, thread);
}

/* Links the threads that one look at the process finds; returns how many. */
static int pmc_link_threads(struct pmc *pmc, struct task_struct *process)
{
	unsigned int room = get_nr_threads(process) + 1, count = 0, i;
	struct task_struct **threads, *thread;
	int err = 0;

	threads = kvmalloc_array(room, sizeof(*threads), GFP_KERNEL);
	if (!threads)
		return -ENOMEM;
	rcu_read_lock();
	for_each_thread(process, thread)
		if (count < room && pmc_needs_link(pmc, thread))
			threads[count++] = get_task_struct(thread);
	rcu_read_unlock();

	for (i = 0; i < count && !err; i++) {
		err = pmc_link_add(pmc, threads[i], false);
		if (err == -EEXIST || err == -ESRCH)
			err = 0;
	}
	pmc_tasks_put(threads, count);
	return err ?: count;
}

/* Whether any PMC, or with pmc that one, follows a thread of the process. */
static bool pmc_follows_process(const struct pmc *pmc,
				struct task_struct *process)
{
	struct task_struct *thread;
	struct pmc_link *link;
	bool found = false;

	rcu_read_lock();
	for_each_thread(process, thread)
		pmc_for_each_link(link, thread)
			found |= link->counter.task == thread &&
				 (!pmc || link->counter.pmc == pmc);
	rcu_read_unlock();
	return found;
}

/* A linked thread passes the link on, so the unlinked ones run out. */
static int pmc_link_process(struct pmc *pmc, struct task_struct *process)
{
	int found;

	if (pmc_follows_process(pmc, process))
		return -EEXIST;
	do {
		found = pmc_link_threads(pmc, process);
		if (found > 0 && fatal_signal_pending(current))
			found = -EINTR;
	} while (found > 0);

	if (found < 0) {
		pmc_unlink(pmc, pmc_select_process, process);
		return found;
	}
	return pmc_follows_process(pmc, process) ? 0 : -ESRCH;
}

/* The caller holds the task's exec_update_lock, so its exec is yet to come. */
static void pmc_await_exec(struct pmc *pmc, struct task_struct *task)
{
	struct pmc_link *link;

	rcu_read_lock();
	link = pmc_link_find(pmc, task);
	if (link)
		link->awaits_exec = true;
	rcu_read_unlock();
}

static int pmc_attach_task(struct pmc *pmc, struct task_struct *task,
			   enum hwpmc_target_kind kind, int proof_fd)
{
	bool thread_only = kind == HWPMC_TARGET_THREAD;
	bool is_owner = same_thread_group(task, current);
	int err;

	if (pmc->self_raw && !is_owner)
		return -EPERM;
	/* The target cannot change its credentials by exec meanwhile. */
	err = down_read_killable(&task->signal->exec_update_lock);
	if (err)
		return err;
	err = pmc_access_attach(pmc, task, proof_fd);
	if (!err)
		err = thread_only ? pmc_link_add(pmc, task, true) :
				    pmc_link_process(pmc, task);
	if (!err && kind == HWPMC_TARGET_COMMAND)
		pmc_await_exec(pmc, task);
	up_read(&task->signal->exec_update_lock);
	if (err)
		return err;

	pmc->attached_owner |= is_owner;
	pmc->attached_other |= !is_owner;
	/* The target may have left already, while that was not yet reported. */
	raw_spin_lock_irq(&pmc_links_lock);
	pmc->attached = true;
	pmc_link_report_if_none(pmc);
	raw_spin_unlock_irq(&pmc_links_lock);
	return 0;
}

int pmc_attach_owner(struct pmc *pmc)
{
	return pmc_attach_task(pmc, current, HWPMC_TARGET_PROCESS, -1);
}

/* A process whose first thread has exited is reached through another. */
static struct task_struct *pmc_find_task(const struct hwpmc_target *target)
{
	struct task_struct *task = current, *thread;

	rcu_read_lock();
	if (target->id)
		task = pid_task(find_vpid(target->id), PIDTYPE_PID);
	if (task && target->kind != HWPMC_TARGET_THREAD) {
		for_each_thread(task, thread) {
			if (!(task->flags & PF_EXITING))
				break;
			task = thread;
		}
	}
	if (task)
		get_task_struct(task);
	rcu_read_unlock();
	return task;
}

#ifdef CONFIG_CGROUPS
static int pmc_attach_cgroup(struct pmc *pmc, int fd)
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
	if (pmc->attached || pmc->self_read || pmc->flags & PMC_F_LOG)
		return -EINVAL;
	cgroup = cgroup_get_from_fd(fd);
	if (IS_ERR(cgroup))
		return -EBADF;

	err = pmc_cpu_use_cgroup_hooks(pmc);
	if (!err && !pmc_is_system(pmc)) {
		err = pmc_row_set_exclusive(pmc, true);
		if (!err && !pmc->nr_seats && pmc_seats_alloc(pmc)) {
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
	pmc_track_watch_all(pmc, true);
	return 0;
}

/* A process PMC keeps its seats, which hold the count. */
static int pmc_detach_cgroup(struct pmc *pmc)
{
	if (!pmc->cgroup)
		return -ESRCH;
	pmc_stop(pmc);
	cgroup_put(pmc->cgroup);
	pmc->cgroup = NULL;
	if (!pmc_is_system(pmc)) {
		pmc_set_status(pmc, HWPMC_STATUS_NO_TARGETS);
		pmc_row_set_exclusive(pmc, false);
		pmc_track_watch_all(pmc, false);
	}
	return 0;
}
#else
static int pmc_attach_cgroup(struct pmc *pmc, int fd)
{
	return -EOPNOTSUPP;
}

static int pmc_detach_cgroup(struct pmc *pmc)
{
	return -ESRCH;
}
#endif

static int pmc_check_target(const struct pmc *pmc,
			    const struct hwpmc_target *target)
{
	if (target->reserved || target->kind > HWPMC_TARGET_COMMAND)
		return -EINVAL;
	if (target->kind == HWPMC_TARGET_CGROUP)
		return 0;
	return pmc->nr_seats || target->id < 0 ? -EINVAL : 0;
}

int pmc_attach_ioctl(struct pmc *pmc, void *argument)
{
	const struct hwpmc_target *target = argument;
	int err = pmc_check_target(pmc, target);
	struct task_struct *task;

	if (err)
		return err;
	if (pmc_is_running(pmc))
		return -EBUSY;
	if (target->kind == HWPMC_TARGET_CGROUP)
		return pmc_attach_cgroup(pmc, target->fd);

	task = pmc_find_task(target);
	if (!task)
		return -ESRCH;
	err = pmc_attach_task(pmc, task, target->kind, target->fd);
	put_task_struct(task);
	return err;
}

int pmc_detach_ioctl(struct pmc *pmc, void *argument)
{
	const struct hwpmc_target *target = argument;
	pmc_selector selects = pmc_select_process;
	int err = pmc_check_target(pmc, target);
	struct task_struct *task;

	if (err)
		return err;
	if (target->kind == HWPMC_TARGET_CGROUP)
		return pmc_detach_cgroup(pmc);

	task = pmc_find_task(target);
	if (!task)
		return -ESRCH;
	if (target->kind == HWPMC_TARGET_THREAD)
		selects = pmc_select_thread;
	else if (pmc->flags & HWPMC_F_DESCENDANTS)
		selects = pmc_select_family;

	if (!pmc_follows_process(pmc, task) || !pmc_unlink(pmc, selects, task))
		err = pmc_follows_process(NULL, task) ? -EINVAL : -ESRCH;
	put_task_struct(task);
	/* Before the call returns, as on FreeBSD. */
	pmc_owner_signal(pmc->owner);
	return err;
}

/* For the release, which sends no signal. */
void pmc_detach_all(struct pmc *pmc)
{
	pmc_detach_cgroup(pmc);
	raw_spin_lock_irq(&pmc_links_lock);
	pmc->attached = false;
	pmc->releasing = true;
	raw_spin_unlock_irq(&pmc_links_lock);
	pmc_unlink(pmc, pmc_select_all, NULL);
}

int pmc_exclude_thread_ioctl(struct pmc_owner *owner, void *argument)
{
	const struct hwpmc_plain *plain = argument;
	unsigned long handle;
	struct pmc *pmc;

	if (plain->reserved)
		return -EINVAL;
	put_pid(owner->excluded);
	owner->excluded = get_pid(task_pid(current));
	xa_for_each(&owner->pmcs, handle, pmc)
		pmc_unlink(pmc, pmc_select_thread, current);
	return 0;
}
