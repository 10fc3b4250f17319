// SPDX-License-Identifier: GPL-2.0
/*
 * Allocating and releasing PMCs.
 *
 * An allocation checks the whole request first, and acquires nothing until that
 * has passed. It then takes a row, the class's resources and the hooks, and
 * gives the PMC a handle last. The PMC holds a reference to its owner. It has
 * no reference count of its own: an ioctl can use it for as long as it holds
 * the owner's lock.
 *
 * A release, by ioctl or at the owner's end, stops the PMC and detaches it, so
 * that no CPU has it loaded and no thread counter leads to it. The row is free
 * on return. A probe or an overflow handler that found the PMC just before may
 * still be reading it, so the memory is freed after a grace period.
 */
#include <linux/cred.h>
#include <linux/nospec.h>
#include <linux/random.h>
#include <linux/slab.h>

#include "base/access.h"
#include "base/budget.h"
#include "base/class.h"
#include "base/hook.h"
#include "base/owner.h"
#include "control/group.h"
#include "control/target.h"
#include "control/task.h"
#include "count/core_type.h"
#include "count/cpu.h"
#include "count/row.h"
#include "ioctl/ioctl.h"
#include "period/rate.h"
#include "sample/sideband.h"

#define PMC_F_ALL ((HWPMC_F_SIGIO << 1) - 1)
#define PMC_F_SAMPLING_ONLY                                            \
	(HWPMC_F_USERCALLCHAIN | HWPMC_F_FREQUENCY | HWPMC_F_PRECISE | \
	 HWPMC_F_IRQOFF)

static int pmc_check_mode_and_flags(struct pmc *pmc)
{
	u32 flags = pmc->flags;

	if (pmc->mode > HWPMC_MODE_PROCESS_COUNTING || flags & ~PMC_F_ALL)
		return -EINVAL;
	if (!pmc_is_sampling(pmc) && flags & PMC_F_SAMPLING_ONLY)
		return -EINVAL;
	if (flags & HWPMC_F_USERCALLCHAIN && !(flags & HWPMC_F_CALLCHAIN))
		return -EINVAL;
	/*
	 * As on FreeBSD, a sampler accepts the flags that log counts, and
	 * ignores them.
	 */
	if (pmc_is_sampling(pmc))
		pmc->flags &= ~PMC_F_LOG;
	if (!pmc_is_system(pmc))
		return pmc->cpu == HWPMC_CPU_ANY ? 0 : -EINVAL;
	if (flags & PMC_F_LOG || pmc->cpu >= nr_cpu_ids)
		return -EINVAL;
	pmc->cpu = array_index_nospec(pmc->cpu, nr_cpu_ids);
	return cpu_online(pmc->cpu) ? 0 : -ENXIO;
}

/* Decides whether the PMC counts in user mode, in the kernel, or in both. */
static int pmc_choose_levels(struct pmc *pmc, struct hwpmc_allocate *request)
{
	u32 asked = pmc->flags & PMC_F_LEVELS;

	if (!(pmc->class->info.caps & HWPMC_CAP_USER)) {
		if (asked && asked != PMC_F_LEVELS)
			return pmc_refuse(request, HWPMC_REFUSAL_NO_FILTER);
		pmc->flags |= PMC_F_LEVELS;
		return 0;
	}
	/* User mode never has interrupts off. */
	if (pmc->flags & HWPMC_F_IRQOFF) {
		if (asked == HWPMC_F_USER)
			return -EINVAL;
		asked = asked ?: PMC_F_LEVELS;
	}
	if (!asked)
		asked = pmc_access_kernel(pmc->owner) ? PMC_F_LEVELS :
							HWPMC_F_USER;
	pmc->flags |= asked;
	return asked & HWPMC_F_KERNEL ? pmc_access_need_kernel(pmc, request) :
					0;
}

/* Validates a request, and fills in the PMC's class, event and period. */
static int pmc_check(struct pmc *pmc, struct hwpmc_allocate *request)
{
	const struct pmc_class *class = pmc_class_by_id(request->class_id);
	u32 all_counters;
	int err;

	err = pmc_check_mode_and_flags(pmc);
	if (err)
		return err;
	if (pmc_is_system(pmc) && !pmc->privileged)
		return pmc_refuse(request, HWPMC_REFUSAL_PRIVILEGE);
	if (!class)
		return pmc_refuse(request, HWPMC_REFUSAL_NO_CLASS);
	pmc->class = class;
	if (pmc_is_sampling(pmc) && !(class->info.caps & HWPMC_CAP_INTERRUPT))
		return pmc_refuse(request, HWPMC_REFUSAL_NO_SAMPLING);
	/* A precise sample does not tell whether interrupts were off. */
	if (pmc->flags & HWPMC_F_PRECISE &&
	    (!(class->info.caps & HWPMC_CAP_PRECISE) ||
	     pmc->flags & HWPMC_F_IRQOFF))
		return pmc_refuse(request, HWPMC_REFUSAL_NO_PRECISE);
	err = pmc_choose_levels(pmc, request);
	if (err)
		return err;

	all_counters = GENMASK(class->info.nr_rows - 1, 0);
	request->counter_mask = (request->counter_mask ?: ~0U) & all_counters;
	err = pmc_core_types_choose(pmc, request) ?: class->check(pmc, request);
	if (err)
		return err;
	if (!pmc->core_types)
		return pmc_refuse(request, HWPMC_REFUSAL_CORE_TYPE);
	if (!request->counter_mask)
		return pmc_refuse(request, HWPMC_REFUSAL_BAD_EVENT);

	if (!pmc_is_sampling(pmc))
		pmc->seed = request->value;
	else if (pmc_rate_set(pmc, &request->value))
		return pmc->flags & HWPMC_F_FREQUENCY ?
			       pmc_refuse(request, HWPMC_REFUSAL_FREQUENCY) :
			       -EINVAL;
	return 0;
}

static int pmc_use_hooks(struct pmc *pmc, struct hwpmc_allocate *request)
{
	int err = pmc_task_use_hooks(pmc, request);

	/* A sampler's rate is measured over the time that its threads run. */
	pmc->follows_switches |= !pmc->ops->threads || pmc_is_sampling(pmc);
	if (!err && !pmc_is_system(pmc) && pmc->follows_switches)
		err = pmc_cpu_use_switch_hook(pmc, request);
	if (!err && pmc_is_sampling(pmc))
		err = pmc_sideband_use_hooks(pmc, request);
	return err;
}

/*
 * Gives a checked PMC its row, operations, hooks and handle, or none of them.
 */
static int pmc_acquire(struct pmc *pmc, struct hwpmc_allocate *request)
{
	struct pmc_owner *owner = pmc->owner;
	int err;

	err = pmc_row_claim(pmc, request);
	if (err)
		return err;
	err = pmc->class->setup(pmc, request);
	if (err)
		goto release_row;
	err = pmc_core_types_wrap_ops(pmc) ?: pmc_use_hooks(pmc, request);
	if (!err && pmc_is_system(pmc))
		err = pmc_cpu_counters_alloc(pmc);
	if (err)
		goto teardown;

	pmc->handle = owner->last_handle + 1;
	err = pmc->handle ? xa_insert(&owner->pmcs, pmc->handle, pmc,
				      GFP_KERNEL_ACCOUNT) :
			    -EMFILE;
	if (err)
		goto free_cpu_counters;
	owner->last_handle++;
	pmc_sideband_watch_all(pmc, pmc_is_system(pmc));
	return 0;

free_cpu_counters:
	pmc_cpu_counters_free(pmc);
teardown:
	if (pmc->class->teardown)
		pmc->class->teardown(pmc);
release_row:
	pmc_hooks_drop(pmc);
	pmc_row_release(pmc);
	return err;
}

/* Runs as an RCU callback after a release, or directly if allocation fails. */
static void pmc_free(struct rcu_head *rcu)
{
	struct pmc *pmc = container_of(rcu, struct pmc, rcu);

	pmc_core_types_free(pmc);
	pmc_rates_free(pmc);
	put_cred(pmc->cred);
	pmc_budget_uncharge(pmc->owner, sizeof(*pmc));
	pmc_owner_put(pmc->owner);
	kfree(pmc);
}

/*
 * Handles HWPMC_IOC_ALLOCATE.
 *
 * Context: process, under the owner's lock; may sleep.
 */
int pmc_allocate_ioctl(struct pmc_owner *owner, void *argument)
{
	struct hwpmc_allocate *request = argument;
	struct pmc *pmc;
	int err;

	request->handle = 0;
	request->row = 0;
	request->backend = HWPMC_BACKEND_NONE;
	request->backend_reason = HWPMC_REASON_NONE;
	request->refusal = HWPMC_REFUSAL_NONE;
	memset(request->hook, 0, sizeof(request->hook));
	err = pmc_budget_charge(owner, sizeof(*pmc));
	if (err)
		return err;
	pmc = kmalloc(sizeof(*pmc), GFP_KERNEL_ACCOUNT);
	if (!pmc) {
		pmc_budget_uncharge(owner, sizeof(*pmc));
		return -ENOMEM;
	}
	*pmc = (struct pmc){
		.owner = owner,
		.cred = get_current_cred(),
		.privileged = pmc_access_privileged(owner),
		.mode = request->mode,
		.flags = request->flags,
		.cpu = request->cpu,
		.min_period = READ_ONCE(pmc_params.mincount),
		.phase = ATOMIC_INIT(get_random_u32()),
		.state = HWPMC_STATE_ALLOCATED,
	};
	kref_get(&owner->ref);
	raw_spin_lock_init(&pmc->lock);
	INIT_LIST_HEAD(&pmc->thread_counters);
	INIT_LIST_HEAD(&pmc->group_node);

	err = pmc_check(pmc, request) ?: pmc_rates_alloc(pmc);
	if (!err)
		err = pmc_acquire(pmc, request);
	if (err) {
		pmc_free(&pmc->rcu);
		return err;
	}
	request->handle = pmc->handle;
	request->row = pmc->row;
	request->flags = pmc->flags;
	return 0;
}

/*
 * Stops a PMC, gives back all that it has, and frees it after a grace period.
 *
 * Context: process, under the owner's lock; may sleep.
 */
void pmc_release(struct pmc *pmc)
{
	lockdep_assert_held(&pmc->owner->lock);

	pmc_stop(pmc);
	pmc_detach_all(pmc);
	pmc_sideband_watch_all(pmc, false);
	pmc_cpu_counters_free(pmc);
	if (pmc->class->teardown)
		pmc->class->teardown(pmc);
	pmc_hooks_drop(pmc);
	pmc_row_release(pmc);
	xa_erase(&pmc->owner->pmcs, pmc->handle);
	call_rcu(&pmc->rcu, pmc_free);
}

/*
 * Handles HWPMC_IOC_RELEASE.
 *
 * Context: process, under the owner's lock; may sleep.
 */
int pmc_release_ioctl(struct pmc *pmc, void *argument)
{
	pmc_release(pmc);
	return 0;
}
