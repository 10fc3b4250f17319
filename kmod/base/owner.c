// SPDX-License-Identifier: GPL-2.0
/*
 * Allocating and freeing owners, the list of them, and the ways to get an
 * owner's attention. ioctl/lifetime.c describes an owner's life, and has the
 * parts of it that release PMCs.
 */
#include <linux/slab.h>
#include <linux/time_namespace.h>

#include "base/access.h"
#include "base/budget.h"
#include "base/owner.h"

/* An owner's charge also covers its file, its RDPMC page and their tables. */
#define PMC_OWNER_BYTES (2 * PAGE_SIZE)

LIST_HEAD(pmc_owners);

/* Protects changes to pmc_owners; see also pmc_owners_process_ended(). */
static DEFINE_RAW_SPINLOCK(pmc_owners_lock);

static bool pmc_owner_is_execing(struct task_struct *task)
{
	struct task_struct *thread;
	bool execing = false;

	for_each_thread(task, thread)
		execing |= thread->in_execve;
	return execing;
}

static bool pmc_owner_handles_sigio(struct task_struct *task)
{
	struct sighand_struct *sighand = rcu_dereference(task->sighand);

	return sighand &&
	       READ_ONCE(sighand->action[SIGIO - 1].sa.sa_handler) != SIG_DFL;
}

/**
 * pmc_owner_signal() - send the owner's SIGIO, if one is pending
 * @owner: the owner
 *
 * FreeBSD ignores SIGIO by default, but on Linux it kills. The signal is
 * therefore sent only to a process that has changed its disposition.
 *
 * An exec ends the process's other threads, which may be the last targets, and
 * a signal sent then would outlast its handler. So the signal is put off during
 * an exec, and not dropped, since the exec may yet fail. An exec can still
 * begin between that test and the sending. Both are in one RCU section, so that
 * pmc_owner_end() can wait for the signal and then discard it.
 *
 * Context: process, under the owner's lock; does not sleep.
 */
void pmc_owner_signal(struct pmc_owner *owner)
{
	struct task_struct *task;

	lockdep_assert_held(&owner->lock);
	if (!test_and_clear_bit(PMC_OWNER_SIGIO, &owner->pending) ||
	    owner->ended)
		return;
	rcu_read_lock();
	task = pid_task(owner->tgid, PIDTYPE_TGID);
	if (task && pmc_owner_is_execing(task)) {
		set_bit(PMC_OWNER_SIGIO, &owner->pending);
		mod_delayed_work(pmc_workqueue, &owner->work, 1);
	} else if (task && pmc_owner_is(owner, task) &&
		   pmc_owner_handles_sigio(task)) {
		WRITE_ONCE(owner->signalled, true);
		kill_pid(owner->tgid, SIGIO, 1);
	}
	rcu_read_unlock();
}

/*
 * Has the owner's work run within a second, if a lockdown would have to stop
 * this PMC. The kernel has no notifier for a lockdown, so the work polls.
 *
 * Context: process, under the owner's lock; does not sleep.
 */
void pmc_owner_poll_lockdown(struct pmc *pmc)
{
	lockdep_assert_held(&pmc->owner->lock);
	if (pmc->shows_kernel)
		queue_delayed_work(pmc_workqueue, &pmc->owner->work, HZ);
}

/**
 * pmc_owner_kick() - have the owner's work run at once
 * @owner: the owner
 *
 * The work must not be queued after pmc_owner_destroy() has cancelled it. The
 * caller therefore holds either the file, or a lock that ending the owner has
 * to take.
 *
 * Context: any but the NMI and the scheduler hook.
 */
void pmc_owner_kick(struct pmc_owner *owner)
{
	mod_delayed_work(pmc_workqueue, &owner->work, 0);
}

/**
 * pmc_owners_process_ended() - end the owners of the current process
 *
 * The process has exited or made an exec. Closing the descriptor usually ends
 * an owner first, but the descriptor may stay open.
 *
 * An RCU reader can still find an owner that has just been unregistered, and
 * must not queue its work. pmc_owner_unregister() sets PMC_OWNER_END under
 * pmc_owners_lock. So either the bit is found set here, or the work is queued
 * before that function returns, and pmc_owner_destroy() then cancels it.
 *
 * Context: the exec or exit probe, with interrupts off.
 */
void pmc_owners_process_ended(void)
{
	struct pmc_owner *owner;

	list_for_each_entry_rcu(owner, &pmc_owners, node, irqs_disabled()) {
		if (owner->tgid != task_tgid(current))
			continue;
		raw_spin_lock(&pmc_owners_lock);
		if (!test_and_set_bit(PMC_OWNER_END, &owner->pending))
			pmc_owner_kick(owner);
		raw_spin_unlock(&pmc_owners_lock);
	}
}

static void pmc_owner_free(struct work_struct *work)
{
	struct pmc_owner *owner =
		container_of(to_rcu_work(work), struct pmc_owner, free_work);

	free_page((unsigned long)owner->rdpmc_page);
	free_cpumask_var(owner->cpus);
	put_pid(owner->excluded);
	put_pid(owner->tgid);
	put_pid_ns(owner->pid_ns);
	pmc_budget_put(owner->budget);
	kfree(owner);
}

static void pmc_owner_queue_free(struct kref *ref)
{
	struct pmc_owner *owner = container_of(ref, struct pmc_owner, ref);

	queue_rcu_work(pmc_free_workqueue, &owner->free_work);
}

/*
 * Drops a reference. After the last one, the owner is freed in a worker once a
 * grace period has passed.
 *
 * Context: any but the NMI; RCU callbacks included.
 */
void pmc_owner_put(struct pmc_owner *owner)
{
	kref_put(&owner->ref, pmc_owner_queue_free);
}

static s64 pmc_owner_clock_offset_ns(void)
{
	struct timespec64 offset = {};

	timens_add_monotonic(&offset);
	return timespec64_to_ns(&offset);
}

/**
 * pmc_owner_create() - make an owner for the current process, and list it
 * @work: the function of pmc_owner.work
 * @deadline_work: the function of pmc_owner.deadline_work
 *
 * Context: process; may sleep.
 * Return: the owner, with the file's reference, or ERR_PTR() of -ENOMEM,
 * -EUSERS or -EDQUOT.
 */
struct pmc_owner *pmc_owner_create(work_func_t work, work_func_t deadline_work)
{
	struct pmc_owner *owner = kzalloc(sizeof(*owner), GFP_KERNEL_ACCOUNT);
	int err;

	if (!owner)
		return ERR_PTR(-ENOMEM);
	err = -ENOMEM;
	if (!alloc_cpumask_var(&owner->cpus, GFP_KERNEL))
		goto free_owner;
	owner->privileged = pmc_access_capable();
	if (!owner->privileged) {
		owner->budget = pmc_budget_get();
		if (!owner->budget)
			goto free_cpus;
	}
	err = pmc_budget_add_owner(owner->budget);
	if (err)
		goto put_budget;
	err = pmc_budget_charge(owner, PMC_OWNER_BYTES);
	if (err)
		goto remove_from_budget;

	kref_init(&owner->ref);
	owner->tgid = get_pid(task_tgid(current));
	owner->exec_id = current->self_exec_id;
	owner->pid_ns = get_pid_ns(task_active_pid_ns(current));
	owner->clock_offset_ns = pmc_owner_clock_offset_ns();
	INIT_DELAYED_WORK(&owner->work, work);
	INIT_DELAYED_WORK(&owner->deadline_work, deadline_work);
	INIT_RCU_WORK(&owner->free_work, pmc_owner_free);
	INIT_LIST_HEAD(&owner->rdpmc_node);
	init_waitqueue_head(&owner->wait);
	mutex_init(&owner->lock);
	mutex_init(&owner->map_lock);
	xa_init_flags(&owner->pmcs, XA_FLAGS_ACCOUNT);

	raw_spin_lock_irq(&pmc_owners_lock);
	list_add_rcu(&owner->node, &pmc_owners);
	raw_spin_unlock_irq(&pmc_owners_lock);
	return owner;

remove_from_budget:
	pmc_budget_remove_owner(owner->budget);
put_budget:
	pmc_budget_put(owner->budget);
free_cpus:
	free_cpumask_var(owner->cpus);
free_owner:
	kfree(owner);
	return ERR_PTR(err);
}

/*
 * Marks the owner as ended and takes it off the list. A probe that has already
 * found it may go on using it until a grace period has passed.
 *
 * Context: process, under the owner's lock; does not sleep.
 */
void pmc_owner_unregister(struct pmc_owner *owner)
{
	lockdep_assert_held(&owner->lock);
	owner->ended = true;
	raw_spin_lock_irq(&pmc_owners_lock);
	set_bit(PMC_OWNER_END, &owner->pending);
	list_del_rcu(&owner->node);
	raw_spin_unlock_irq(&pmc_owners_lock);
	pmc_budget_remove_owner(owner->budget);
}

/*
 * Cancels the work of an owner that has ended, and drops the file's reference.
 *
 * Context: process, without the owner's lock; sleeps.
 */
void pmc_owner_destroy(struct pmc_owner *owner)
{
	might_sleep();
	cancel_delayed_work_sync(&owner->work);
	cancel_delayed_work_sync(&owner->deadline_work);
	pmc_budget_uncharge(owner, PMC_OWNER_BYTES);
	pmc_owner_put(owner);
}
