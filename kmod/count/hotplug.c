// SPDX-License-Identifier: GPL-2.0
/* Keeping the counts while CPUs go offline and online, and over a suspend. */
#include <linux/cpuhotplug.h>

#include "count/counter.h"
#include "count/cpu.h"
#include "count/thread_counter.h"

static int pmc_hotplug_state;

static void pmc_cpu_reset_classes(void)
{
	unsigned int i;

	for (i = 0; i < pmc_nr_classes; i++)
		if (pmc_classes[i]->reset_cpu)
			pmc_classes[i]->reset_cpu();
}

/* Opens and loads a CPU's counters. The hotplug thread of that CPU calls it. */
static int pmc_cpu_online(unsigned int number)
{
	struct pmc_cpu *cpu = per_cpu_ptr(&pmc_cpus, number);
	struct pmc_cpu_counter *cc;
	unsigned int i;

	mutex_lock(&cpu->lock);
	/* This comes first, because the classes learn the core type here. */
	local_irq_disable();
	pmc_cpu_reset_classes();
	local_irq_enable();
	for (i = 0; i < pmc_nr_classes; i++)
		if (pmc_classes[i]->cpu_online)
			pmc_classes[i]->cpu_online();
	list_for_each_entry(cc, &cpu->cpu_counters, node)
		if (pmc_cpu_counter_open(cc))
			pmc_set_status(cc->counter.pmc, HWPMC_STATUS_EVICTED);
	local_irq_disable();
	cpu->online = true;
	pmc_cpu_sync(NULL);
	local_irq_enable();
	mutex_unlock(&cpu->lock);
	return 0;
}

/*
 * Saves and closes a CPU's counters. The hotplug thread of that CPU calls it.
 */
static int pmc_cpu_offline(unsigned int number)
{
	struct pmc_cpu *cpu = per_cpu_ptr(&pmc_cpus, number);
	struct pmc_cpu_counter *cc;

	mutex_lock(&cpu->lock);
	local_irq_disable();
	cpu->online = false;
	cpu->has_cgroup_counters = false;
	list_for_each_entry(cc, &cpu->cpu_counters, node)
		if (pmc_counter_loaded(&cc->counter))
			pmc_counter_save(&cc->counter);
	local_irq_enable();
	list_for_each_entry(cc, &cpu->cpu_counters, node)
		pmc_cpu_counter_close(cc);
	mutex_unlock(&cpu->lock);
	return 0;
}

static void pmc_counter_notify_sleep(struct pmc_counter *counter, bool waking)
{
	const struct pmc_ops *ops = counter->pmc->ops;

	if (waking && ops->resume)
		ops->resume(counter);
	else if (!waking && ops->suspend)
		ops->suspend(counter);
}

/* Calls suspend or resume for each counter that this CPU could have loaded. */
static void pmc_cpu_notify_sleep(struct pmc_cpu *cpu, bool waking)
{
	struct pmc_thread_counter *tc;
	struct pmc_cpu_counter *cc;

	list_for_each_entry(cc, &cpu->cpu_counters, node)
		if (cc->open)
			pmc_counter_notify_sleep(&cc->counter, waking);
	pmc_for_each_thread_counter(tc, current)
		if (tc->counter.task == current)
			pmc_counter_notify_sleep(&tc->counter, waking);
}

/* This syscore callback runs with the other CPUs offline and interrupts off. */
static int pmc_cpu_suspend(PMC_SYSCORE_ARGS)
{
	struct pmc_cpu *cpu = this_cpu_ptr(&pmc_cpus);

	cpu->asleep = true;
	pmc_cpu_sync(NULL);
	pmc_cpu_notify_sleep(cpu, false);
	return 0;
}

static void pmc_cpu_resume(PMC_SYSCORE_ARGS)
{
	struct pmc_cpu *cpu = this_cpu_ptr(&pmc_cpus);

	pmc_cpu_reset_classes();
	pmc_cpu_notify_sleep(cpu, true);
	cpu->asleep = false;
	pmc_cpu_sync(NULL);
}

PMC_DEFINE_SYSCORE(pmc_syscore, pmc_cpu_suspend, pmc_cpu_resume);

/*
 * Initializes each CPU's state, and registers for hotplug and suspend. The
 * classes must have been added, since this calls them for each online CPU.
 * Returns 0 or a negative errno.
 *
 * Context: process, while the module loads; may sleep.
 */
int pmc_cpus_init(void)
{
	unsigned int number;

	for_each_possible_cpu(number) {
		struct pmc_cpu *cpu = per_cpu_ptr(&pmc_cpus, number);

		mutex_init(&cpu->lock);
		INIT_LIST_HEAD(&cpu->cpu_counters);
	}
	pmc_hotplug_state = cpuhp_setup_state(CPUHP_AP_ONLINE_DYN,
					      "hwpmc:online", pmc_cpu_online,
					      pmc_cpu_offline);
	if (pmc_hotplug_state < 0)
		return pmc_hotplug_state;
	register_syscore(&pmc_syscore);
	return 0;
}

/*
 * Undoes pmc_cpus_init(). No counter is left, so the CPUs are not called.
 *
 * Context: process, at an unload or a failed load; may sleep.
 */
void pmc_cpus_exit(void)
{
	unregister_syscore(&pmc_syscore);
	cpuhp_remove_state_nocalls(pmc_hotplug_state);
}
