// SPDX-License-Identifier: GPL-2.0
/* The bounds on the owners and the kernel memory of each unprivileged user. */
#include <linux/cred.h>
#include <linux/sizes.h>
#include <linux/slab.h>
#include <linux/user_namespace.h>

#include "base/budget.h"

struct pmc_budget {
	struct list_head node;
	kuid_t uid;
	unsigned int owners; /* pmc_budgets_lock */
	atomic_t live_owners; /* those of them that have not ended */
	atomic64_t bytes;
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
	budget->owners++;
unlock:
	mutex_unlock(&pmc_budgets_lock);
	return budget;
}

void pmc_budget_put(struct pmc_budget *budget)
{
	if (!budget)
		return;
	mutex_lock(&pmc_budgets_lock);
	if (!--budget->owners) {
		WARN_ON_ONCE(atomic64_read(&budget->bytes));
		list_del(&budget->node);
		kfree(budget);
	}
	mutex_unlock(&pmc_budgets_lock);
}

/* Every exit and exec on the machine searches the owners that have not ended. */
int pmc_budget_enter(struct pmc_budget *budget)
{
	int limit = READ_ONCE(pmc_params.user_owners) ?:
			    max(256U, 4 * num_present_cpus());
	int live;

	if (!budget)
		return 0;
	live = atomic_read(&budget->live_owners);
	do {
		if (live >= limit)
			return -EUSERS;
	} while (!atomic_try_cmpxchg(&budget->live_owners, &live, live + 1));
	return 0;
}

void pmc_budget_leave(struct pmc_budget *budget)
{
	if (budget)
		atomic_dec(&budget->live_owners);
}

static u64 pmc_budget_limit(void)
{
	u64 kb = READ_ONCE(pmc_params.user_memory_kb);

	return kb ? kb * SZ_1K : SZ_32M + (u64)SZ_4M * num_present_cpus();
}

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

void pmc_budget_uncharge(struct pmc_owner *owner, size_t bytes)
{
	if (owner->budget)
		atomic64_sub(bytes, &owner->budget->bytes);
}

/* Memory that was let go comes back only after a grace period. */
int pmc_budget_charge_wait(struct pmc_owner *owner, size_t bytes)
{
	if (!pmc_budget_charge(owner, bytes))
		return 0;
	rcu_barrier();
	flush_workqueue(pmc_free_workqueue);
	return pmc_budget_charge(owner, bytes);
}
