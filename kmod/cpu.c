// SPDX-License-Identifier: GPL-2.0
/* What is loaded on each CPU: the context switch, and the IPIs that imitate it. */
#include <linux/cgroup.h>
#include <linux/smp.h>

#include "counter.h"
#include "cpu.h"
#include "group.h"
#include "hook.h"
#include "link.h"
#include "track.h"

DEFINE_PER_CPU(struct pmc_cpu, pmc_cpus);

static bool pmc_link_wanted(const struct pmc_link *link)
{
	const struct pmc *pmc = link->counter.pmc;

	return pmc_is_running(pmc) && pmc->follows_switches &&
	       !READ_ONCE(pmc->parked) && !READ_ONCE(link->dead);
}

static void pmc_link_save(struct pmc_link *link)
{
	pmc_counter_save(&link->counter);
	if (link->counter.pmc->flags & HWPMC_F_LOG_SWITCH)
		pmc_track_slice(link);
}

static __always_inline void pmc_cpu_load_links(struct pmc_cpu *cpu,
					       struct task_struct *task)
{
	struct pmc_link *link;

	pmc_for_each_link(link, task) {
		if (link->counter.task != task || !pmc_link_wanted(link) ||
		    pmc_counter_loaded(&link->counter))
			continue;
		link->next_loaded = cpu->loaded;
		cpu->loaded = link;
		pmc_counter_load(&link->counter);
	}
}

static bool pmc_seat_wanted(const struct pmc_seat *seat,
			    struct task_struct *task)
{
	const struct pmc *pmc = seat->counter.pmc;

	if (!seat->open || !pmc_is_running(pmc))
		return false;
#ifdef CONFIG_CGROUPS
	if (pmc->cgroup)
		return cgroup_is_descendant(
			rcu_dereference_raw(task->cgroups)->dfl_cgrp,
			pmc->cgroup);
#endif
	return true;
}

static void pmc_cpu_sync_seats(struct pmc_cpu *cpu, struct task_struct *task)
{
	struct pmc_seat *seat;

	cpu->gated = false;
	list_for_each_entry(seat, &cpu->seats, node) {
		bool wanted = !cpu->asleep && pmc_seat_wanted(seat, task);

		cpu->gated |= seat->open && seat->counter.pmc->cgroup;
		if (wanted == pmc_counter_loaded(&seat->counter))
			continue;
		if (wanted)
			pmc_counter_load(&seat->counter);
		else
			pmc_counter_save(&seat->counter);
	}
}

/* Under the scheduler's lock, with interrupts off; current is still prev. */
static void pmc_cpu_switch(void *data, bool preempt, struct task_struct *prev,
			   struct task_struct *next, unsigned int prev_state)
{
	struct pmc_cpu *cpu = this_cpu_ptr(&pmc_cpus);
	struct pmc_link *link;

	while ((link = cpu->loaded)) {
		cpu->loaded = link->next_loaded;
		pmc_link_save(link);
	}
	if (cpu->gated)
		pmc_cpu_sync_seats(cpu, next);
	pmc_cpu_load_links(cpu, next);
}

static struct pmc_hook pmc_switch_hook =
	PMC_TRACEPOINT("sched_switch", pmc_cpu_switch);

int pmc_cpu_use_switch_hook(struct pmc *pmc, struct hwpmc_allocate *request)
{
	return pmc_hook_use(pmc, &pmc_switch_hook, request);
}

/* Saves what should not be loaded here, and loads what should. */
void pmc_cpu_sync(void *unused)
{
	struct pmc_cpu *cpu = this_cpu_ptr(&pmc_cpus);
	struct pmc_link **place = &cpu->loaded, *link;

	lockdep_assert_irqs_disabled();
	while ((link = *place)) {
		if (!cpu->asleep && pmc_link_wanted(link)) {
			place = &link->next_loaded;
		} else {
			*place = link->next_loaded;
			pmc_link_save(link);
		}
	}
	if (cpu->online)
		pmc_cpu_sync_seats(cpu, current);
	if (!cpu->asleep)
		pmc_cpu_load_links(cpu, current);
}

static void pmc_cpu_sync_everywhere(struct work_struct *work)
{
	on_each_cpu(pmc_cpu_sync, NULL, true);
}

static DECLARE_WORK(pmc_cgroup_work, pmc_cpu_sync_everywhere);

/* A task that changes cgroup while it runs goes through no context switch. */
static void pmc_cpu_cgroup_changed(void *data, struct cgroup *cgroup,
				   const char *path, struct task_struct *task,
				   bool threadgroup)
{
	unsigned long flags;

	local_irq_save(flags);
	pmc_cpu_sync(NULL);
	local_irq_restore(flags);
	queue_work(pmc_workqueue, &pmc_cgroup_work);
}

static struct pmc_hook pmc_cgroup_hook =
	PMC_TRACEPOINT("cgroup_attach_task", pmc_cpu_cgroup_changed);

int pmc_cpu_use_cgroup_hooks(struct pmc *pmc)
{
	return pmc_cpu_use_switch_hook(pmc, NULL) ?:
		       pmc_hook_use(pmc, &pmc_cgroup_hook, NULL);
}

/* Adds to a mask the CPUs that `where` gives for a PMC's counters. */
static void pmc_cpu_collect(struct cpumask *mask, struct pmc *pmc,
			    int (*where)(const struct pmc_counter *counter))
{
	struct pmc_link *link;
	unsigned int i;
	int cpu;

	lockdep_assert_held(&pmc->owner->lock);
	raw_spin_lock_irq(&pmc->lock);
	list_for_each_entry(link, &pmc->links, node) {
		cpu = where(&link->counter);
		if (cpu >= 0)
			__cpumask_set_cpu(cpu, mask);
	}
	raw_spin_unlock_irq(&pmc->lock);
	for (i = 0; i < pmc->nr_seats; i++) {
		cpu = where(&pmc->seats[i].counter);
		if (cpu >= 0)
			__cpumask_set_cpu(cpu, mask);
	}
}

/* Calls fn on those CPUs, and waits. */
static void pmc_cpu_call(struct pmc *pmc,
			 int (*where)(const struct pmc_counter *counter),
			 smp_call_func_t fn)
{
	cpumask_clear(pmc->owner->cpus);
	pmc_cpu_collect(pmc->owner->cpus, pmc, where);
	on_each_cpu_mask(pmc->owner->cpus, fn, pmc, true);
}

static int pmc_counter_home(const struct pmc_counter *counter)
{
	if (counter->task)
		return task_cpu(counter->task);
	return pmc_seat_of(counter)->cpu;
}

/**
 * pmc_cpu_sync_links() - make a change to a PMC's state or links take effect
 * @pmc: the PMC
 *
 * A thread that is being switched in has its CPU already, and takes the IPI
 * afterwards. One that moves later does so under the scheduler's locks, and
 * sees the change.
 */
void pmc_cpu_sync_links(struct pmc *pmc)
{
	/* The change, then task_cpu(). Pairs with the barrier in __schedule(). */
	smp_mb();
	pmc_cpu_call(pmc, pmc_counter_home, pmc_cpu_sync);
}

static int pmc_counter_whereabouts(const struct pmc_counter *counter)
{
	/* Pairs with pmc_counter_save(). */
	return smp_load_acquire(&counter->cpu);
}

/* Publishes this CPU's counters of one PMC, or with NULL of all. */
static void pmc_cpu_publish_here(void *pmc)
{
	struct pmc_cpu *cpu = this_cpu_ptr(&pmc_cpus);
	struct pmc_link *link;
	struct pmc_seat *seat;

	for (link = cpu->loaded; link; link = link->next_loaded)
		if (!pmc || link->counter.pmc == pmc)
			pmc_counter_publish(&link->counter);
	if (!cpu->online)
		return;
	list_for_each_entry(seat, &cpu->seats, node)
		if ((!pmc || seat->counter.pmc == pmc) &&
		    pmc_counter_loaded(&seat->counter))
			pmc_counter_publish(&seat->counter);
}

/* Brings a PMC's tallies of events up to date. */
void pmc_cpu_publish(struct pmc *pmc)
{
	if (pmc_is_running(pmc))
		pmc_cpu_call(pmc, pmc_counter_whereabouts,
			     pmc_cpu_publish_here);
}

/* Also brings the counts of the PMCs that are in the owner's request up to date. */
static void pmc_cpu_sync_members(void *owner)
{
	struct pmc_cpu *cpu = this_cpu_ptr(&pmc_cpus);
	struct pmc_link *link;
	struct pmc_seat *seat;

	pmc_cpu_sync(NULL);
	pmc_for_each_link(link, current) {
		struct pmc *pmc = link->counter.pmc;

		if (link->counter.task != current || pmc->owner != owner ||
		    list_empty(&pmc->group_node))
			continue;
		if (pmc->ops->threads)
			pmc->ops->threads->refresh(pmc);
		else if (pmc_counter_loaded(&link->counter))
			pmc_counter_publish(&link->counter);
	}
	if (!cpu->online)
		return;
	list_for_each_entry(seat, &cpu->seats, node)
		if (seat->counter.pmc->owner == owner &&
		    pmc_counter_loaded(&seat->counter))
			pmc_counter_publish(&seat->counter);
}

/**
 * pmc_cpu_sync_group() - pmc_cpu_sync_links() and a read, for several PMCs at once
 * @pmcs: at least one PMC of an owner, by group_node
 *
 * Context: under the owner's lock, with interrupts on. It does not sleep.
 */
void pmc_cpu_sync_group(struct list_head *pmcs)
{
	struct pmc_owner *owner =
		list_first_entry(pmcs, struct pmc, group_node)->owner;
	struct pmc *pmc;

	/* As in pmc_cpu_sync_links(). */
	smp_mb();
	cpumask_clear(owner->cpus);
	pmc_for_each_member(pmc, pmcs)
		pmc_cpu_collect(owner->cpus, pmc, pmc_counter_home);
	on_each_cpu_mask(owner->cpus, pmc_cpu_sync_members, owner, true);
}

/* Reads every loaded counter, so that none can wrap unseen. */
void pmc_cpu_publish_all(void)
{
	on_each_cpu(pmc_cpu_publish_here, NULL, true);
}
