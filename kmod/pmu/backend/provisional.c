// SPDX-License-Identifier: GPL-2.0
/*
 * Keeps track of provisional PMCs. Those are the unprivileged PMCs that are
 * allocated while another owner keeps direct mode in force. perf has no counter
 * to give them then, so they use the registers too, but they do not keep direct
 * mode in force.
 *
 * When direct mode ends, each provisional PMC is unbound: it gets
 * needs_backend, is saved on every CPU, and is not loaded again. That does not
 * take its owner's lock, which a user can hold for ever. The owner's work later
 * stops the PMC and starts it again, and the start rebinds it to whichever
 * backend is in force then.
 */
#include "base/owner.h"
#include "count/core_type.h"
#include "count/counter.h"
#include "count/cpu.h"
#include "pmu/backend/backend.h"

/* pmc_backend_lock guards this list. */
static HLIST_HEAD(pmc_provisional_pmcs);

/*
 * Makes a PMC provisional.
 * Context: process, under pmc_backend_lock.
 */
void pmc_provisional_add(struct pmc *pmc)
{
	hlist_add_head(&pmc->provisional_node, &pmc_provisional_pmcs);
}

/*
 * Forgets a PMC. Returns whether it was provisional, bound or not.
 * Context: process, under pmc_backend_lock.
 */
bool pmc_provisional_remove(struct pmc *pmc)
{
	bool was_provisional = pmc->needs_backend ||
			       !hlist_unhashed(&pmc->provisional_node);

	hlist_del_init(&pmc->provisional_node);
	return was_provisional;
}

/**
 * pmc_provisional_unbind_all() - take the registers from every provisional PMC
 *
 * On return none of them is loaded on any CPU.
 *
 * Context: process, under pmc_backend_lock, with interrupts on.
 */
void pmc_provisional_unbind_all(void)
{
	struct hlist_node *next;
	struct pmc *pmc;

	if (hlist_empty(&pmc_provisional_pmcs))
		return;
	hlist_for_each_entry_safe(pmc, next, &pmc_provisional_pmcs,
				  provisional_node) {
		hlist_del_init(&pmc->provisional_node);
		/*
		 * The owner may be starting the PMC right now. Either this sees
		 * the PMC running, or the start sees needs_backend, so one of
		 * the two reports the gap. Pairs with the smp_mb() in
		 * pmc_group_start().
		 */
		smp_store_mb(pmc->needs_backend, true);
		if (pmc_is_running(pmc))
			pmc_set_status(pmc, HWPMC_STATUS_GAP);
		pmc_owner_kick(pmc->owner);
	}
	on_each_cpu(pmc_cpu_sync, NULL, true);
}

/*
 * The new backend has replaced pmc->ops. If the PMC covers only some types of
 * core, puts the operations of count/core_type.c in front of the backend's
 * again. @wrapper is the PMC's earlier copy of those, or NULL.
 */
static void pmc_provisional_wrap_ops(struct pmc *pmc, struct pmc_ops *wrapper)
{
	if (!wrapper) {
		if (pmc_core_types_wrap_ops(pmc))
			pmc_set_status(pmc, HWPMC_STATUS_UNCOVERED);
		return;
	}
	WRITE_ONCE(wrapper->threads, pmc->ops->threads);
	pmc->class_ops = pmc->ops;
	WRITE_ONCE(pmc->ops, wrapper);
	pmc->follows_switches = true;
}

/**
 * pmc_provisional_rebind() - give an unbound PMC a backend again
 * @pmc: the PMC, which is stopped
 *
 * The PMC keeps its row, its targets and its count.
 *
 * Context: process, under the owner's lock; sleeps.
 * Return: 0, -ENOMEM or -ENOSPC. After an error the PMC is still unbound.
 */
int pmc_provisional_rebind(struct pmc *pmc)
{
	struct pmc_ops *wrapper = pmc->class_ops ? (struct pmc_ops *)pmc->ops :
						   NULL;
	u64 events = pmc_counters_sum(pmc, PMC_TOTAL_EVENTS);
	struct hwpmc_allocate request = {};
	int err;

	lockdep_assert_held(&pmc->owner->lock);
	err = pmc->class->setup(pmc, &request);
	if (err)
		return err == -ENOMEM ? err : -ENOSPC;
	pmc_provisional_wrap_ops(pmc, wrapper);
	/*
	 * The perf backend sums only its events, so the seed takes the old
	 * count.
	 */
	if (pmc->ops->threads)
		pmc->seed += events;
	pmc->follows_switches |= !pmc->ops->threads || pmc_is_sampling(pmc);
	return 0;
}
