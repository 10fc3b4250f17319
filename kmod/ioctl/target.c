// SPDX-License-Identifier: GPL-2.0
/* The ioctls that attach PMCs to targets, and detach them. */
#include <linux/sched/task.h>

#include "base/owner.h"
#include "control/target.h"
#include "ioctl/ioctl.h"

/*
 * Returns a reference to the task that a request names, or NULL. If the target
 * is a process and that thread is exiting, another of its threads stands in.
 */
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

static int pmc_check_target(const struct pmc *pmc,
			    const struct hwpmc_target *target)
{
	if (target->reserved || target->kind > HWPMC_TARGET_COMMAND)
		return -EINVAL;
	if (target->kind == HWPMC_TARGET_CGROUP)
		return 0;
	return pmc->nr_cpu_counters || target->id < 0 ? -EINVAL : 0;
}

/*
 * Handles HWPMC_IOC_ATTACH.
 *
 * Context: process, under the owner's lock; may sleep.
 */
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

/*
 * Handles HWPMC_IOC_DETACH.
 *
 * Context: process, under the owner's lock; may sleep.
 */
int pmc_detach_ioctl(struct pmc *pmc, void *argument)
{
	const struct hwpmc_target *target = argument;
	int err = pmc_check_target(pmc, target);
	struct task_struct *task;

	if (err)
		return err;
	if (target->kind == HWPMC_TARGET_CGROUP)
		return pmc_detach_cgroup(pmc);

	task = pmc_find_task(target);
	if (!task)
		return -ESRCH;
	err = pmc_detach_task(pmc, task, target->kind);
	put_task_struct(task);
	/*
	 * As on FreeBSD, a SIGIO for the last target is sent before the return.
	 */
	pmc_owner_signal(pmc->owner);
	return err;
}

/*
 * Handles HWPMC_IOC_EXCLUDE_THREAD. The owner's PMCs stop following the calling
 * thread, and a later attach to its process passes it over.
 *
 * Context: process, under the owner's lock; may sleep.
 */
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
		pmc_detach_current(pmc);
	return 0;
}
