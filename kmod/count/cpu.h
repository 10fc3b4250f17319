/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PMC_COUNT_CPU_H
#define PMC_COUNT_CPU_H

#include "base/core.h"

struct pmc_cpu {
	/* This CPU's own, with interrupts off. */
	struct pmc_thread_counter *loaded; /* the links of the current thread */
	bool has_cgroup_counters; /* some seat follows a cgroup */
	bool asleep;

	struct mutex lock; /* holds off hotplug; changes to the two below */
	bool online;
	struct list_head
		cpu_counters; /* while online, changed on this CPU only */
};

DECLARE_PER_CPU(struct pmc_cpu, pmc_cpus);

/* count/cpu.c: what is loaded. These run on the CPU with interrupts off. */
void pmc_cpu_sync(void *unused);

/* With interrupts on. */
void pmc_cpu_sync_group(struct list_head *pmcs);

/* These sleep. */
int pmc_cpu_use_switch_hook(struct pmc *pmc, struct hwpmc_allocate *request);
int pmc_cpu_use_cgroup_hooks(struct pmc *pmc);
void pmc_cpu_sync_threads(struct pmc *pmc);
void pmc_cpu_publish(struct pmc *pmc);
void pmc_cpu_publish_all(void);

/* count/hotplug.c */
int pmc_cpus_init(void);
void pmc_cpus_exit(void);

/* count/cpu_counter.c: counters that stay on a CPU. The first two are under pmc_cpu.lock. */
int pmc_cpu_counter_open(struct pmc_cpu_counter *cc);
void pmc_cpu_counter_close(struct pmc_cpu_counter *cc);
int pmc_cpu_counters_alloc(struct pmc *pmc);
void pmc_cpu_counters_free(struct pmc *pmc);
int pmc_cpu_counters_start(struct pmc *pmc);
void pmc_cpu_counters_stop(struct pmc *pmc);

#endif /* PMC_COUNT_CPU_H */
