// SPDX-License-Identifier: GPL-2.0
/*
 * Finds out whether perf will have a counter for a new PMC.
 *
 * The rows know nothing of the counters that the watchdog or perf's users have.
 * So a dry run creates an event for the new PMC, and one for each PMC that it
 * will have to run with, and looks whether perf could schedule them all. The
 * events belong to a worker thread, where they cannot evict anyone's pinned
 * event.
 *
 * An unprivileged owner has to leave one counter free, unless it has no PMC
 * yet. Its PMCs never stand in the way of a system PMC, because perf schedules
 * a CPU's events before a thread's.
 */
#include <linux/slab.h>

#include "pmu/perf/event.h"

/* The list holds every PMC that uses the perf backend. The mutex guards it. */
static LIST_HEAD(pmc_perf_pmcs);
static DEFINE_MUTEX(pmc_perf_lock);

/* Each row adds at most one system PMC and one process PMC to a dry run. */
#define PMC_DRY_RUN_MAX (2 * HWPMC_ROWS_MAX)

struct pmc_dry_run {
	struct pmc_perf *members[PMC_DRY_RUN_MAX];
	struct perf_event *events[PMC_DRY_RUN_MAX];
	unsigned int count;
	unsigned int core_type;
	bool needs_spare;
};

/* Fails with -EDQUOT if no counter is left for cycles, which every PMU counts. */
static int pmc_dry_run_check_spare(void)
{
	struct perf_event_attr attr = {
		.size = sizeof(attr),
		.type = PERF_TYPE_HARDWARE,
		.config = PERF_COUNT_HW_CPU_CYCLES,
		.pinned = 1,
	};
	/* Naming the CPU chooses the PMU of its type of core. */
	struct perf_event *event = perf_event_create_kernel_counter(
		&attr, raw_smp_processor_id(), current, NULL, NULL);
	int err = PTR_ERR_OR_ZERO(event);

	if (err)
		return err == -ENOMEM ? err : -EDQUOT;
	if (pmc_event_is_evicted(event))
		err = -EDQUOT;
	perf_event_release_kernel(event);
	return err;
}

static long pmc_dry_run_create_events(void *data)
{
	struct pmc_dry_run *run = data;
	long err = 0, spare_err = 0;
	unsigned int made;

	for (made = 0; made < run->count; made++) {
		struct perf_event_attr attr =
			pmc_perf_attr(run->members[made], run->core_type);
		struct perf_event *event;

		attr.freq = 0;
		attr.sample_period = attr.precise_ip ? 1 << 19 : 0;
		event = perf_event_create_kernel_counter(&attr, -1, current,
							 NULL, NULL);
		if (IS_ERR(event)) {
			err = PTR_ERR(event);
			break;
		}
		run->events[made] = event;
	}
	if (!err && run->needs_spare)
		spare_err = pmc_dry_run_check_spare();
	while (made--) {
		const struct pmc_perf *member = run->members[made];

		if (!err && member->is_fully_encoded &&
		    !member->is_fully_encoded(run->events[made]))
			err = -EINVAL;
		if (!err && pmc_event_is_evicted(run->events[made]))
			err = -ENOSPC;
		perf_event_release_kernel(run->events[made]);
	}
	return err ?: spare_err;
}

/*
 * Returns the privileged owner that has the most process PMCs, or NULL. A new
 * system PMC has to fit beside those.
 */
static const struct pmc_owner *pmc_perf_largest_owner(void)
{
	const struct pmc_owner *largest = NULL;
	struct pmc_perf *perf, *other;
	unsigned int most = 0;

	list_for_each_entry(perf, &pmc_perf_pmcs, node) {
		unsigned int count = 0;

		if (pmc_is_system(perf->pmc) || !perf->pmc->privileged)
			continue;
		list_for_each_entry(other, &pmc_perf_pmcs, node)
			count += other->pmc->owner == perf->pmc->owner &&
				 !pmc_is_system(other->pmc);
		if (count > most) {
			most = count;
			largest = perf->pmc->owner;
		}
	}
	return largest;
}

/*
 * Returns a CPU of a core type, or -1. A CPU that has a system PMC is
 * preferred, because it has fewer counters free.
 */
static int pmc_dry_run_cpu(const struct pmc *pmc, unsigned int type)
{
	unsigned int here = raw_smp_processor_id();
	struct pmc_perf *perf;

	if (pmc_is_system(pmc))
		return pmc->cpu;
	list_for_each_entry(perf, &pmc_perf_pmcs, node)
		if (pmc_is_system(perf->pmc) && cpu_online(perf->pmc->cpu) &&
		    perf->pmc->core_types & BIT(type))
			return perf->pmc->cpu;
	return pmc_core_type_of(here) == type ? here : pmc_core_type_cpu(type);
}

static int pmc_dry_run(struct pmc_perf *candidate, unsigned int type)
{
	const struct pmc *pmc = candidate->pmc;
	const struct pmc_owner *owner =
		pmc_is_system(pmc) ? pmc_perf_largest_owner() : pmc->owner;
	int cpu = pmc_dry_run_cpu(pmc, type), err;
	struct pmc_perf *perf;
	struct pmc_dry_run *run;

	if (cpu < 0)
		return 0;
	run = kzalloc(sizeof(*run), GFP_KERNEL);
	if (!run)
		return -ENOMEM;
	run->core_type = type;
	list_for_each_entry(perf, &pmc_perf_pmcs, node) {
		const struct pmc *peer = perf->pmc;

		if (!(peer->core_types & BIT(type)))
			continue;
		/*
		 * A PMC whose CPU counters are running has its events already.
		 */
		if (READ_ONCE(peer->nr_cpu_counters) && pmc_is_running(peer))
			continue;
		if (pmc_is_system(peer) ? peer->cpu == cpu :
					  peer->owner == owner)
			run->members[run->count++] = perf;
		run->needs_spare |= !pmc->privileged && peer->owner == owner;
	}
	run->members[run->count++] = candidate;
	err = work_on_cpu(cpu, pmc_dry_run_create_events, run);
	kfree(run);
	return err;
}

/**
 * pmc_perf_register() - do a dry run for a new PMC, and list it for later ones
 * @perf: the PMC's state in the perf backend
 *
 * Context: process, under the owner's lock; sleeps.
 * Return: 0, -ENOSPC if no counter is free, -EDQUOT if the PMC may not take the
 * last one, or another errno with which the event was rejected.
 */
int pmc_perf_register(struct pmc_perf *perf)
{
	unsigned int type;
	int err = 0;

	mutex_lock(&pmc_perf_lock);
	pmc_for_each_core_type(type, perf->pmc->core_types)
		err = err ?: pmc_dry_run(perf, type);
	if (!err)
		list_add(&perf->node, &pmc_perf_pmcs);
	mutex_unlock(&pmc_perf_lock);
	return err;
}

/*
 * Undoes pmc_perf_register().
 * Context: process; sleeps.
 */
void pmc_perf_unregister(struct pmc_perf *perf)
{
	mutex_lock(&pmc_perf_lock);
	list_del(&perf->node);
	mutex_unlock(&pmc_perf_lock);
}
