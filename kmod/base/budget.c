// SPDX-License-Identifier: GPL-2.0
/*
 * The limits on each unprivileged user's owners and kernel memory. A user's
 * owners share one budget, which lasts until the last of them is freed. A
 * privileged owner's budget is NULL, and the functions here never refuse it.
 */
#include <linux/cred.h>
#include <linux/sizes.h>
#include <linux/slab.h>
#include <linux/user_namespace.h>

#include "base/budget.h"

struct pmc_budget {
	struct list_head node; /* in pmc_budgets; pmc_budgets_lock */
	kuid_t uid;
	unsigned int refs; /* owners not yet freed; pmc_budgets_lock */
	atomic_t nr_owners; /* owners that have not ended */
	atomic64_t bytes; /* memory charged */
};

static LIST_HEAD(pmc_budgets);
static DEFINE_MUTEX(pmc_budgets_lock);

/* All the ids of a user namespace share the budget of the user who made it. */
static kuid_t pmc_budget_uid(void)
{
	struct user_namespace *ns = current_user_ns();
	kuid_t uid = current_uid();

	for (; ns->parent; ns = ns->parent)
		uid = ns->owner;
	return uid;
}

/*
 * Returns a reference to the calling user's budget, or NULL for lack of memory.
 *
 * Context: process; may sleep.
 */
struct pmc_budget *pmc_budget_get(void)
{
	kuid_t uid = pmc_budget_uid();
	struct pmc_budget *budget;

	mutex_lock(&pmc_budgets_lock);
	list_for_each_entry(budget, &pmc_budgets, node)
		if (uid_eq(budget->uid, uid))
			goto take;
	budget = kzalloc(sizeof(*budget), GFP_KERNEL);
	if (!budget)
		goto unlock;
	budget->uid = uid;
	list_add(&budget->node, &pmc_budgets);
take:
	budget->refs++;
unlock:
	mutex_unlock(&pmc_budgets_lock);
	return budget;
}

/*
 * Drops a reference from pmc_budget_get().
 *
 * Context: process; may sleep.
 */
void pmc_budget_put(struct pmc_budget *budget)
{
	might_sleep();
	if (!budget)
		return;
	mutex_lock(&pmc_budgets_lock);
	if (!--budget->refs) {
		WARN_ON_ONCE(atomic64_read(&budget->bytes));
		list_del(&budget->node);
		kfree(budget);
	}
	mutex_unlock(&pmc_budgets_lock);
}

/*
 * Counts one more owner. Returns 0, or -EUSERS if the user has too many. There
 * is a limit because every exit and exec on the machine searches the owners.
 *
 * Context: any.
 */
int pmc_budget_add_owner(struct pmc_budget *budget)
{
	int limit = READ_ONCE(pmc_params.user_owners) ?:
			    max(256U, 4 * num_present_cpus());
	int live;

	if (!budget)
		return 0;
	live = atomic_read(&budget->nr_owners);
	do {
		if (live >= limit)
			return -EUSERS;
	} while (!atomic_try_cmpxchg(&budget->nr_owners, &live, live + 1));
	return 0;
}

/*
 * Undoes pmc_budget_add_owner(), when an owner ends.
 *
 * Context: any.
 */
void pmc_budget_remove_owner(struct pmc_budget *budget)
{
	if (budget)
		atomic_dec(&budget->nr_owners);
}

static u64 pmc_budget_limit(void)
{
	u64 kb = READ_ONCE(pmc_params.user_memory_kb);

	return kb ? kb * SZ_1K : SZ_32M + (u64)SZ_4M * num_present_cpus();
}

/*
 * Charges memory to the owner's user. Returns 0, or -EDQUOT over the limit.
 *
 * Context: any.
 */
int pmc_budget_charge(struct pmc_owner *owner, size_t bytes)
{
	struct pmc_budget *budget = owner->budget;
	s64 used;

	if (!budget)
		return 0;
	used = atomic64_read(&budget->bytes);
	do {
		if (used + bytes > pmc_budget_limit())
			return -EDQUOT;
	} while (!atomic64_try_cmpxchg(&budget->bytes, &used, used + bytes));
	return 0;
}

/*
 * Gives back what pmc_budget_charge() or pmc_budget_charge_wait() took.
 *
 * Context: any.
 */
void pmc_budget_uncharge(struct pmc_owner *owner, size_t bytes)
{
	if (owner->budget)
		atomic64_sub(bytes, &owner->budget->bytes);
}

/**
 * pmc_budget_charge_wait() - charge memory, waiting for pending frees if needed
 * @owner: the owner
 * @bytes: the amount
 *
 * A recording or an unwind table stays charged until it is freed, a grace
 * period after its owner gave it up. Without the wait, an owner that destroys
 * its rings and makes new ones at once could be refused.
 *
 * Context: process; may sleep. Not from work on pmc_free_workqueue.
 * Return: 0 or -EDQUOT.
 */
int pmc_budget_charge_wait(struct pmc_owner *owner, size_t bytes)
{
	might_sleep();
	if (!pmc_budget_charge(owner, bytes))
		return 0;
	rcu_barrier();
	flush_workqueue(pmc_free_workqueue);
	return pmc_budget_charge(owner, bytes);
}
