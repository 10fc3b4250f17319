// SPDX-License-Identifier: GPL-2.0
/*
 * Lodgers: the PMCs of ordinary users that are made while another owner has the
 * PMU in direct mode. The kernel has no counter to give them then, so they use
 * the registers too, but they do not keep direct mode in force.
 *
 * When direct mode ends, each is parked: it is saved on every CPU and not loaded
 * again. That takes no lock of its owner's, which a user can hold for ever. The
 * owner's work then stops it and starts it, and the start sets it up anew.
 */
#include "base/owner.h"
#include "count/core_type.h"
#include "count/counter.h"
#include "count/cpu.h"
#include "pmu/backend/backend.h"

/* These three calls are made under the backend's lock, which guards the list. */
static HLIST_HEAD(pmc_provisional_pmcs);

void pmc_provisional_add(struct pmc *pmc)
{
	hlist_add_head(&pmc->provisional_node, &pmc_provisional_pmcs);
}

/* Returns whether the PMC was a lodger, parked or not. */
bool pmc_provisional_remove(struct pmc *pmc)
{
	bool was_provisional = pmc->needs_backend ||
			       !hlist_unhashed(&pmc->provisional_node);

	hlist_del_init(&pmc->provisional_node);
	return was_provisional;
}

/* On return no lodger has a register. */
void pmc_provisional_unbind_all(void)
{
	struct hlist_node *next;
	struct pmc *pmc;

	if (hlist_empty(&pmc_provisional_pmcs))
		return;
	hlist_for_each_entry_safe(pmc, next, &pmc_provisional_pmcs,
				  provisional_node) {
		hlist_del_init(&pmc->provisional_node);
		/* Pairs with the barrier in pmc_group_start(). */
		smp_store_mb(pmc->needs_backend, true);
		if (pmc_is_running(pmc))
			pmc_set_status(pmc, HWPMC_STATUS_GAP);
		pmc_owner_kick(pmc->owner);
	}
	on_each_cpu(pmc_cpu_sync, NULL, true);
}

/* The PMC has just been given the operations of another backend. */
static void pmc_provisional_confine(struct pmc *pmc, struct pmc_ops *confined)
{
	if (!confined) {
		if (pmc_core_types_confine(pmc))
			pmc_set_status(pmc, HWPMC_STATUS_UNCOVERED);
		return;
	}
	WRITE_ONCE(confined->threads, pmc->ops->threads);
	pmc->covered_ops = pmc->ops;
	WRITE_ONCE(pmc->ops, confined);
	pmc->follows_switches = true;
}

/**
 * pmc_provisional_rebind() - give a parked PMC a backend again
 * @pmc: the PMC, which is stopped
 *
 * It keeps its row, its targets and its count.
 *
 * Context: sleeps, under the owner's lock.
 * Return: 0, -ENOMEM or -ENOSPC. After an error the PMC is still parked.
 */
int pmc_provisional_rebind(struct pmc *pmc)
{
	struct pmc_ops *confined =
		pmc->covered_ops ? (struct pmc_ops *)pmc->ops : NULL;
	u64 events = pmc_counters_sum(pmc, PMC_TOTAL_EVENTS);
	struct hwpmc_allocate request = {};
	int err;

	lockdep_assert_held(&pmc->owner->lock);
	err = pmc->class->setup(pmc, &request);
	if (err)
		return err == -ENOMEM ? err : -ENOSPC;
	pmc_provisional_confine(pmc, confined);
	/* Shared mode takes its total from the kernel's counters alone. */
	if (pmc->ops->threads)
		pmc->seed += events;
	pmc->follows_switches |= !pmc->ops->threads || pmc_is_sampling(pmc);
	return 0;
}
