// SPDX-License-Identifier: GPL-2.0
/*
 * CPU counters, which stay on one CPU. A system PMC has one. A process PMC
 * whose target is a cgroup has one on every CPU.
 *
 * A start opens each counter and puts it on its CPU's list, and a stop undoes
 * both. A counter stays on the list while its CPU is offline, closed, so that
 * count/hotplug.c can open it again.
 */
#include <linux/slab.h>

#include "count/counter.h"
#include "count/cpu.h"

/*
 * Gives a PMC its CPU counters. Returns 0 or -ENOMEM.
 *
 * Context: process, under the owner's lock; may sleep.
 */
int pmc_cpu_counters_alloc(struct pmc *pmc)
{
	unsigned int count = pmc_is_system(pmc) ? 1 : num_possible_cpus();
	unsigned int cpu, i = 0;

	lockdep_assert_held(&pmc->owner->lock);
	pmc->cpu_counters =
		kvcalloc(count, sizeof(*pmc->cpu_counters), GFP_KERNEL_ACCOUNT);
	if (!pmc->cpu_counters)
		return -ENOMEM;
	for_each_possible_cpu(cpu) {
		if (pmc_is_system(pmc) && cpu != pmc->cpu)
			continue;
		pmc->cpu_counters[i].cpu = cpu;
		INIT_LIST_HEAD(&pmc->cpu_counters[i].node);
		pmc_counter_init(&pmc->cpu_counters[i++].counter, pmc, NULL);
	}
	pmc->nr_cpu_counters = count;
	return 0;
}

/*
 * Retires and frees the CPU counters of a stopped PMC, if it has any.
 *
 * Context: process, under the owner's lock; may sleep.
 */
void pmc_cpu_counters_free(struct pmc *pmc)
{
	lockdep_assert_held(&pmc->owner->lock);
	raw_spin_lock_irq(&pmc->lock);
	while (pmc->nr_cpu_counters)
		pmc_counter_retire(
			&pmc->cpu_counters[--pmc->nr_cpu_counters].counter);
	raw_spin_unlock_irq(&pmc->lock);
	kvfree(pmc->cpu_counters);
	pmc->cpu_counters = NULL;
}

/*
 * Has the class get a counter ready to be loaded. Returns 0 or a negative
 * errno.
 *
 * Context: process, under the pmc_cpu.lock of the counter's CPU; may sleep.
 */
int pmc_cpu_counter_open(struct pmc_cpu_counter *cc)
{
	const struct pmc_ops *ops = cc->counter.pmc->ops;
	int err = ops->open ? ops->open(cc) : 0;

	lockdep_assert_held(&per_cpu_ptr(&pmc_cpus, cc->cpu)->lock);
	cc->open = !err;
	return err;
}

/*
 * Undoes pmc_cpu_counter_open(), if the counter is open. It must not be loaded.
 *
 * Context: process, under the pmc_cpu.lock of the counter's CPU; may sleep.
 */
void pmc_cpu_counter_close(struct pmc_cpu_counter *cc)
{
	const struct pmc_ops *ops = cc->counter.pmc->ops;

	lockdep_assert_held(&per_cpu_ptr(&pmc_cpus, cc->cpu)->lock);
	if (cc->open && ops->close)
		ops->close(cc);
	cc->open = false;
}

static void pmc_cpu_counter_add_here(void *data)
{
	struct pmc_cpu_counter *cc = data;

	list_add_tail(&cc->node, this_cpu_ptr(&pmc_cpus.cpu_counters));
	pmc_cpu_sync(NULL);
}

static void pmc_cpu_counter_remove_here(void *data)
{
	struct pmc_cpu_counter *cc = data;

	list_del_init(&cc->node);
	if (pmc_counter_loaded(&cc->counter))
		pmc_counter_save(&cc->counter);
	pmc_cpu_sync(NULL);
}

static int pmc_cpu_counter_start(struct pmc_cpu_counter *cc)
{
	struct pmc_cpu *cpu = per_cpu_ptr(&pmc_cpus, cc->cpu);
	int err = 0;

	mutex_lock(&cpu->lock);
	if (cpu->online) {
		err = pmc_cpu_counter_open(cc);
		if (!err)
			smp_call_function_single(
				cc->cpu, pmc_cpu_counter_add_here, cc, true);
	} else if (pmc_is_system(cc->counter.pmc)) {
		err = -ENXIO;
	} else {
		list_add_tail(&cc->node, &cpu->cpu_counters);
	}
	mutex_unlock(&cpu->lock);
	return err;
}

static void pmc_cpu_counter_stop(struct pmc_cpu_counter *cc)
{
	struct pmc_cpu *cpu = per_cpu_ptr(&pmc_cpus, cc->cpu);

	mutex_lock(&cpu->lock);
	if (cpu->online && !list_empty(&cc->node))
		smp_call_function_single(cc->cpu, pmc_cpu_counter_remove_here,
					 cc, true);
	else
		list_del_init(&cc->node);
	pmc_cpu_counter_close(cc);
	mutex_unlock(&cpu->lock);
}

/*
 * Saves and closes a PMC's CPU counters, and takes them off their CPUs' lists.
 *
 * Context: process, under the owner's lock; may sleep.
 */
void pmc_cpu_counters_stop(struct pmc *pmc)
{
	unsigned int i;

	lockdep_assert_held(&pmc->owner->lock);
	for (i = 0; i < pmc->nr_cpu_counters; i++)
		pmc_cpu_counter_stop(&pmc->cpu_counters[i]);
}

/**
 * pmc_cpu_counters_start() - open a PMC's CPU counters, and list them on their
 * CPUs
 * @pmc: the PMC
 *
 * The counters are loaded later, once the PMC's state is running. After a
 * failure, the caller has to call pmc_cpu_counters_stop().
 *
 * Context: process, under the owner's lock; may sleep.
 * Return: 0, -ENXIO if a system PMC's CPU is offline, or the class's error.
 */
int pmc_cpu_counters_start(struct pmc *pmc)
{
	unsigned int i;
	int err = 0;

	lockdep_assert_held(&pmc->owner->lock);
	for (i = 0; i < pmc->nr_cpu_counters && !err; i++)
		err = pmc_cpu_counter_start(&pmc->cpu_counters[i]);
	return err;
}
