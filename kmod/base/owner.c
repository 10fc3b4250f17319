// SPDX-License-Identifier: GPL-2.0
/* The life of an owner, and the work that is done on its behalf. */
#include <linux/slab.h>
#include <linux/time_namespace.h>

#include "base/access.h"
#include "base/budget.h"
#include "base/owner.h"

/* With the file, the self page, and the tables that point to them. */
#define PMC_OWNER_BYTES (2 * PAGE_SIZE)

LIST_HEAD(pmc_owners);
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

/*
 * Sends the SIGIO that is pending, under the owner's lock. It is ignored by
 * default on FreeBSD, but kills on Linux.
 */
void pmc_owner_signal(struct pmc_owner *owner)
{
	struct task_struct *task;

	if (!test_and_clear_bit(PMC_OWNER_SIGIO, &owner->pending) ||
	    owner->ended)
		return;
	/* One section, which pmc_owner_end() can wait for. */
	rcu_read_lock();
	task = pid_task(owner->tgid, PIDTYPE_TGID);
	/*
	 * An exec ends the other threads, which may be the targets, and the
	 * signal would outlast its handler. Wait, since the exec may yet fail.
	 */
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

/* The kernel does not announce a lockdown, so the owner's work keeps asking. */
void pmc_owner_watch_lockdown(struct pmc *pmc)
{
	lockdep_assert_held(&pmc->owner->lock);
	if (pmc->shows_kernel)
		queue_delayed_work(pmc_workqueue, &pmc->owner->work, HZ);
}

/**
 * pmc_owner_kick() - have the owner's work look at what is pending
 * @owner: the owner
 *
 * Context: any but the NMI and the context switch. The caller holds the file, or
 * a lock that the owner's end has to take, so the work is not queued too late.
 */
void pmc_owner_kick(struct pmc_owner *owner)
{
	mod_delayed_work(pmc_workqueue, &owner->work, 0);
}

/**
 * pmc_owners_process_ended() - the current process has exited or exec'd
 *
 * Closing the descriptor usually does this first, but need not happen.
 *
 * Context: interrupts off.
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

static void pmc_owner_unused(struct kref *ref)
{
	struct pmc_owner *owner = container_of(ref, struct pmc_owner, ref);

	queue_rcu_work(pmc_free_workqueue, &owner->free_work);
}

void pmc_owner_put(struct pmc_owner *owner)
{
	kref_put(&owner->ref, pmc_owner_unused);
}

static s64 pmc_owner_clock_offset_ns(void)
{
	struct timespec64 offset = {};

	timens_add_monotonic(&offset);
	return timespec64_to_ns(&offset);
}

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
	err = pmc_budget_enter(owner->budget);
	if (err)
		goto put_budget;
	err = pmc_budget_charge(owner, PMC_OWNER_BYTES);
	if (err)
		goto leave_budget;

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

leave_budget:
	pmc_budget_leave(owner->budget);
put_budget:
	pmc_budget_put(owner->budget);
free_cpus:
	free_cpumask_var(owner->cpus);
free_owner:
	kfree(owner);
	return ERR_PTR(err);
}

/* Marks the owner as ended, and hides it from the probes. */
void pmc_owner_unregister(struct pmc_owner *owner)
{
	lockdep_assert_held(&owner->lock);
	owner->ended = true;
	raw_spin_lock_irq(&pmc_owners_lock);
	set_bit(PMC_OWNER_END, &owner->pending);
	list_del_rcu(&owner->node);
	raw_spin_unlock_irq(&pmc_owners_lock);
	pmc_budget_leave(owner->budget);
}

/* Undoes pmc_owner_create(), once the owner has ended. */
void pmc_owner_destroy(struct pmc_owner *owner)
{
	cancel_delayed_work_sync(&owner->work);
	cancel_delayed_work_sync(&owner->deadline_work);
	pmc_budget_uncharge(owner, PMC_OWNER_BYTES);
	pmc_owner_put(owner);
}
