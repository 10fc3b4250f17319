/* SPDX-License-Identifier: GPL-2.0 */
/* The counters that each CPU has loaded, and those that stay on a CPU. */
#ifndef PMC_COUNT_CPU_H
#define PMC_COUNT_CPU_H

#include "base/core.h"

/**
 * struct pmc_cpu - the module's state on one CPU
 * @loaded: the loaded thread counters, which are the current thread's
 * @has_cgroup_counters: an open CPU counter has a cgroup as its target, so each
 *	context switch has to look at @cpu_counters
 * @asleep: the machine is going to sleep, and nothing may be loaded
 * @lock: taken by this CPU's hotplug callbacks, and to change @cpu_counters
 * @online: CPU counters may be loaded; changed on this CPU, under @lock and
 *	with interrupts off
 * @cpu_counters: the CPU counters of running PMCs. While @online, only this CPU
 *	changes the list, with interrupts off, and so it reads the list without
 *	@lock. Otherwise any CPU may change it, under @lock.
 */
struct pmc_cpu {
	/* Only this CPU uses these fields, with interrupts off. */
	struct pmc_thread_counter *loaded;
	bool has_cgroup_counters;
	bool asleep;

	struct mutex lock; /* protects online and cpu_counters */
	bool online;
	struct list_head cpu_counters;
};

DECLARE_PER_CPU(struct pmc_cpu, pmc_cpus);

/* count/cpu.c */
void pmc_cpu_sync(void *unused);
void pmc_cpu_sync_group(struct list_head *pmcs);
int pmc_cpu_use_switch_hook(struct pmc *pmc, struct hwpmc_allocate *request);
int pmc_cpu_use_cgroup_hooks(struct pmc *pmc);
void pmc_cpu_sync_threads(struct pmc *pmc);
void pmc_cpu_publish(struct pmc *pmc);
void pmc_cpu_publish_all(void);

/* count/hotplug.c */
int pmc_cpus_init(void);
void pmc_cpus_exit(void);

/* count/cpu_counter.c */
int pmc_cpu_counter_open(struct pmc_cpu_counter *cc);
void pmc_cpu_counter_close(struct pmc_cpu_counter *cc);
int pmc_cpu_counters_alloc(struct pmc *pmc);
void pmc_cpu_counters_free(struct pmc *pmc);
int pmc_cpu_counters_start(struct pmc *pmc);
void pmc_cpu_counters_stop(struct pmc *pmc);

#endif /* PMC_COUNT_CPU_H */
