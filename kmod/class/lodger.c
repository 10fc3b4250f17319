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
#include "class/backend.h"
#include "core_type.h"
#include "counter.h"
#include "cpu.h"
#include "owner.h"

/* These three calls are made under the backend's lock, which guards the list. */
static HLIST_HEAD(pmc_lodgers);

void pmc_lodger_add(struct pmc *pmc)
{
	hlist_add_head(&pmc->lodger_node, &pmc_lodgers);
}

/* Returns whether the PMC was a lodger, parked or not. */
bool pmc_lodger_remove(struct pmc *pmc)
{
	bool was_lodger = pmc->parked || !hlist_unhashed(&pmc->lodger_node);

	hlist_del_init(&pmc->lodger_node);
	return was_lodger;
}

/* On return no lodger has a register. */
void pmc_lodgers_park(void)
{
	struct hlist_node *next;
	struct pmc *pmc;

	if (hlist_empty(&pmc_lodgers))
		return;
	hlist_for_each_entry_safe(pmc, next, &pmc_lodgers, lodger_node) {
		hlist_del_init(&pmc->lodger_node);
		/* Pairs with the barrier in pmc_group_start(). */
		smp_store_mb(pmc->parked, true);
		if (pmc_is_running(pmc))
			pmc_set_status(pmc, HWPMC_STATUS_GAP);
		pmc_owner_kick(pmc->owner);
	}
	on_each_cpu(pmc_cpu_sync, NULL, true);
}

/* The PMC has just been given the operations of another backend. */
static void pmc_lodger_confine(struct pmc *pmc, struct pmc_ops *confined)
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
 * pmc_lodger_unpark() - give a parked PMC a backend again
 * @pmc: the PMC, which is stopped
 *
 * It keeps its row, its targets and its count.
 *
 * Context: sleeps, under the owner's lock.
 * Return: 0, -ENOMEM or -ENOSPC. After an error the PMC is still parked.
 */
int pmc_lodger_unpark(struct pmc *pmc)
{
	struct pmc_ops *confined =
		pmc->covered_ops ? (struct pmc_ops *)pmc->ops : NULL;
	u64 events = pmc_counters_sum(pmc, PMC_TALLY_EVENTS);
	struct hwpmc_allocate request = {};
	int err;

	lockdep_assert_held(&pmc->owner->lock);
	err = pmc->class->setup(pmc, &request);
	if (err)
		return err == -ENOMEM ? err : -ENOSPC;
	pmc_lodger_confine(pmc, confined);
	/* Shared mode takes its total from the kernel's counters alone. */
	if (pmc->ops->threads)
		pmc->seed += events;
	pmc->follows_switches |= !pmc->ops->threads || pmc_is_sampling(pmc);
	return 0;
}
