// SPDX-License-Identifier: GPL-2.0
/*
 * Keeping the right counters loaded on each CPU.
 *
 * The scheduler hook saves the thread counters of the previous thread and loads
 * those of the next. When a PMC is started, stopped or detached, the threads
 * that are running go through no context switch, so an IPI makes their CPUs run
 * pmc_cpu_sync(), which has the same effect. Reading a loaded counter from
 * another CPU takes an IPI too.
 */
#include <linux/cgroup.h>
#include <linux/smp.h>

#include "base/hook.h"
#include "count/counter.h"
#include "count/cpu.h"
#include "count/record.h"
#include "count/thread_counter.h"

DEFINE_PER_CPU(struct pmc_cpu, pmc_cpus);

/* Returns whether the counter should be loaded while its thread runs. */
static bool pmc_thread_counter_wanted(const struct pmc_thread_counter *tc)
{
	const struct pmc *pmc = tc->counter.pmc;

	return pmc_is_running(pmc) && pmc->follows_switches &&
	       !READ_ONCE(pmc->needs_backend) && !READ_ONCE(tc->dead);
}

static void pmc_thread_counter_save(struct pmc_thread_counter *tc)
{
	pmc_counter_save(&tc->counter);
	if (tc->counter.pmc->flags & HWPMC_F_LOG_SWITCH)
		pmc_record_slice(tc);
}

static __always_inline void pmc_cpu_load_thread(struct pmc_cpu *cpu,
						struct task_struct *task)
{
	struct pmc_thread_counter *tc;

	pmc_for_each_thread_counter(tc, task) {
		if (tc->counter.task != task ||
		    !pmc_thread_counter_wanted(tc) ||
		    pmc_counter_loaded(&tc->counter))
			continue;
		tc->next_loaded = cpu->loaded;
		cpu->loaded = tc;
		pmc_counter_load(&tc->counter);
	}
}

/* Returns whether the counter should be loaded while this task runs. */
static bool pmc_cpu_counter_wanted(const struct pmc_cpu_counter *cc,
				   struct task_struct *task)
{
	const struct pmc *pmc = cc->counter.pmc;

	if (!cc->open || !pmc_is_running(pmc))
		return false;
#ifdef CONFIG_CGROUPS
	if (pmc->cgroup)
		return cgroup_is_descendant(
			rcu_dereference_raw(task->cgroups)->dfl_cgrp,
			pmc->cgroup);
#endif
	return true;
}

static void pmc_cpu_sync_cpu_counters(struct pmc_cpu *cpu,
				      struct task_struct *task)
{
	struct pmc_cpu_counter *cc;

	cpu->has_cgroup_counters = false;
	list_for_each_entry(cc, &cpu->cpu_counters, node) {
		bool wanted = !cpu->asleep && pmc_cpu_counter_wanted(cc, task);

		cpu->has_cgroup_counters |= cc->open && cc->counter.pmc->cgroup;
		if (wanted == pmc_counter_loaded(&cc->counter))
			continue;
		if (wanted)
			pmc_counter_load(&cc->counter);
		else
			pmc_counter_save(&cc->counter);
	}
}

/* The scheduler hook. Interrupts are off, and current is still prev. */
static void pmc_cpu_switch(void *data, bool preempt, struct task_struct *prev,
			   struct task_struct *next, unsigned int prev_state)
{
	struct pmc_cpu *cpu = this_cpu_ptr(&pmc_cpus);
	struct pmc_thread_counter *tc;

	while ((tc = cpu->loaded)) {
		cpu->loaded = tc->next_loaded;
		pmc_thread_counter_save(tc);
	}
	if (cpu->has_cgroup_counters)
		pmc_cpu_sync_cpu_counters(cpu, next);
	pmc_cpu_load_thread(cpu, next);
}

static struct pmc_hook pmc_switch_hook =
	PMC_TRACEPOINT("sched_switch", pmc_cpu_switch);

/*
 * Keeps the scheduler hook attached for a PMC. Returns as pmc_hook_use() does.
 *
 * Context: process, under the owner's lock; may sleep.
 */
int pmc_cpu_use_switch_hook(struct pmc *pmc, struct hwpmc_allocate *request)
{
	return pmc_hook_use(pmc, &pmc_switch_hook, request);
}

/*
 * Saves the counters that should not be loaded on this CPU, and loads those
 * that should. The argument lets it serve as the function of an IPI.
 *
 * Context: interrupts off; not the NMI or the scheduler hook.
 */
void pmc_cpu_sync(void *unused)
{
	struct pmc_cpu *cpu = this_cpu_ptr(&pmc_cpus);
	struct pmc_thread_counter **place = &cpu->loaded, *tc;

	lockdep_assert_irqs_disabled();
	while ((tc = *place)) {
		if (!cpu->asleep && pmc_thread_counter_wanted(tc)) {
			place = &tc->next_loaded;
		} else {
			*place = tc->next_loaded;
			pmc_thread_counter_save(tc);
		}
	}
	if (cpu->online)
		pmc_cpu_sync_cpu_counters(cpu, current);
	if (!cpu->asleep)
		pmc_cpu_load_thread(cpu, current);
}

static void pmc_cpu_sync_everywhere(struct work_struct *work)
{
	on_each_cpu(pmc_cpu_sync, NULL, true);
}

static DECLARE_WORK(pmc_cgroup_work, pmc_cpu_sync_everywhere);

/*
 * A task that changes cgroup while it runs goes through no context switch. This
 * CPU is brought up to date at once. The probe cannot wait for an IPI, so a
 * worker sees to the other CPUs.
 */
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

/*
 * Keeps attached the hooks that tell when a cgroup's tasks come onto a CPU and
 * leave it. Returns 0, -ENOMEM or -EOPNOTSUPP.
 *
 * Context: process, under the owner's lock; may sleep.
 */
int pmc_cpu_use_cgroup_hooks(struct pmc *pmc)
{
	return pmc_cpu_use_switch_hook(pmc, NULL) ?:
		       pmc_hook_use(pmc, &pmc_cgroup_hook, NULL);
}

/* Adds to a mask the CPU, if any, that cpu_of() gives for each counter. */
static void pmc_cpu_collect(struct cpumask *mask, struct pmc *pmc,
			    int (*cpu_of)(const struct pmc_counter *counter))
{
	struct pmc_thread_counter *tc;
	unsigned int i;
	int cpu;

	lockdep_assert_held(&pmc->owner->lock);
	raw_spin_lock_irq(&pmc->lock);
	list_for_each_entry(tc, &pmc->thread_counters, node) {
		cpu = cpu_of(&tc->counter);
		if (cpu >= 0)
			__cpumask_set_cpu(cpu, mask);
	}
	raw_spin_unlock_irq(&pmc->lock);
	for (i = 0; i < pmc->nr_cpu_counters; i++) {
		cpu = cpu_of(&pmc->cpu_counters[i].counter);
		if (cpu >= 0)
			__cpumask_set_cpu(cpu, mask);
	}
}

/* Calls fn on each CPU that cpu_of() gives for a PMC's counters, and waits. */
static void pmc_cpu_call(struct pmc *pmc,
			 int (*cpu_of)(const struct pmc_counter *counter),
			 smp_call_func_t fn)
{
	cpumask_clear(pmc->owner->cpus);
	pmc_cpu_collect(pmc->owner->cpus, pmc, cpu_of);
	on_each_cpu_mask(pmc->owner->cpus, fn, pmc, true);
}

/* Returns the CPU on which a counter is loaded, or would be loaded next. */
static int pmc_counter_assigned_cpu(const struct pmc_counter *counter)
{
	if (counter->task)
		return task_cpu(counter->task);
	return pmc_cpu_counter_of(counter)->cpu;
}

/**
 * pmc_cpu_sync_threads() - make a change to a PMC's thread counters take effect
 * @pmc: the PMC
 *
 * The IPI goes to the CPU of each thread, and the scheduler may be moving a
 * thread meanwhile. A thread that is being switched in has its CPU already, and
 * takes the IPI after the switch. A thread that moves later does so under the
 * scheduler's locks, and its scheduler hook then sees the change. On return, no
 * counter is loaded that should not be.
 *
 * Context: process, under the owner's lock, with interrupts on; does not sleep.
 */
void pmc_cpu_sync_threads(struct pmc *pmc)
{
	/*
	 * Orders the caller's change before the reads of task_cpu(). Pairs with
	 * the barrier in __schedule(), which orders a thread's move before the
	 * scheduler hook's reads.
	 */
	smp_mb();
	pmc_cpu_call(pmc, pmc_counter_assigned_cpu, pmc_cpu_sync);
}

/* Returns the CPU on which a counter is loaded, or -1. */
static int pmc_counter_loaded_cpu(const struct pmc_counter *counter)
{
	/* Pairs with pmc_counter_save(): a saved counter's total is final. */
	return smp_load_acquire(&counter->cpu);
}

/* Publishes one PMC's loaded counters on this CPU, or with NULL all of them. */
static void pmc_cpu_publish_here(void *pmc)
{
	struct pmc_cpu *cpu = this_cpu_ptr(&pmc_cpus);
	struct pmc_thread_counter *tc;
	struct pmc_cpu_counter *cc;

	for (tc = cpu->loaded; tc; tc = tc->next_loaded)
		if (!pmc || tc->counter.pmc == pmc)
			pmc_counter_publish(&tc->counter);
	if (!cpu->online)
		return;
	list_for_each_entry(cc, &cpu->cpu_counters, node)
		if ((!pmc || cc->counter.pmc == pmc) &&
		    pmc_counter_loaded(&cc->counter))
			pmc_counter_publish(&cc->counter);
}

/*
 * Brings PMC_TOTAL_EVENTS up to date in each of a PMC's loaded counters.
 *
 * Context: process, under the owner's lock, with interrupts on; does not sleep.
 */
void pmc_cpu_publish(struct pmc *pmc)
{
	if (pmc_is_running(pmc))
		pmc_cpu_call(pmc, pmc_counter_loaded_cpu, pmc_cpu_publish_here);
}

/*
 * Does pmc_cpu_sync(), and then brings up to date this CPU's counts of the PMCs
 * in the owner's group. The sender of the IPI holds the owner's lock, so the
 * group does not change.
 */
static void pmc_cpu_sync_members(void *owner)
{
	struct pmc_cpu *cpu = this_cpu_ptr(&pmc_cpus);
	struct pmc_thread_counter *tc;
	struct pmc_cpu_counter *cc;

	pmc_cpu_sync(NULL);
	pmc_for_each_thread_counter(tc, current) {
		struct pmc *pmc = tc->counter.pmc;

		if (tc->counter.task != current || pmc->owner != owner ||
		    list_empty(&pmc->group_node))
			continue;
		if (pmc->ops->threads)
			pmc->ops->threads->refresh(pmc);
		else if (pmc_counter_loaded(&tc->counter))
			pmc_counter_publish(&tc->counter);
	}
	if (!cpu->online)
		return;
	list_for_each_entry(cc, &cpu->cpu_counters, node)
		if (cc->counter.pmc->owner == owner &&
		    pmc_counter_loaded(&cc->counter))
			pmc_counter_publish(&cc->counter);
}

/**
 * pmc_cpu_sync_group() - sync and publish several PMCs with one IPI to each CPU
 * @pmcs: one or more PMCs of the same owner, listed by group_node
 *
 * This does for each PMC what pmc_cpu_sync_threads() and pmc_cpu_publish() do,
 * and also refreshes the perf events of the threads that are running.
 *
 * Context: process, under the owner's lock, with interrupts on; does not sleep.
 */
void pmc_cpu_sync_group(struct list_head *pmcs)
{
	struct pmc_owner *owner =
		list_first_entry(pmcs, struct pmc, group_node)->owner;
	struct pmc *pmc;

	/*
	 * Pairs with __schedule(), as the barrier in pmc_cpu_sync_threads()
	 * does.
	 */
	smp_mb();
	cpumask_clear(owner->cpus);
	pmc_for_each_member(pmc, pmcs)
		pmc_cpu_collect(owner->cpus, pmc, pmc_counter_assigned_cpu);
	on_each_cpu_mask(owner->cpus, pmc_cpu_sync_members, owner, true);
}

/*
 * Reads every loaded counter on the machine. A class with narrow registers
 * calls this often enough that none can wrap unseen.
 *
 * Context: process, with interrupts on; does not sleep.
 */
void pmc_cpu_publish_all(void)
{
	on_each_cpu(pmc_cpu_publish_here, NULL, true);
}
