/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PMC_CPU_H
#define PMC_CPU_H

#include "core.h"

struct pmc_cpu {
	/* This CPU's own, with interrupts off. */
	struct pmc_link *loaded; /* the links of the current thread */
	bool gated; /* some seat follows a cgroup */
	bool asleep;

	struct mutex lock; /* holds off hotplug; changes to the two below */
	bool online;
	struct list_head seats; /* while online, changed on this CPU only */
};

DECLARE_PER_CPU(struct pmc_cpu, pmc_cpus);

/* cpu.c: what is loaded. These run on the CPU with interrupts off. */
void pmc_cpu_sync(void *unused);

/* With interrupts on. */
void pmc_cpu_sync_group(struct list_head *pmcs);

/* These sleep. */
int pmc_cpu_use_switch_hook(struct pmc *pmc, struct hwpmc_allocate *request);
int pmc_cpu_use_cgroup_hooks(struct pmc *pmc);
void pmc_cpu_sync_links(struct pmc *pmc);
void pmc_cpu_publish(struct pmc *pmc);
void pmc_cpu_publish_all(void);

/* hotplug.c */
int pmc_cpus_init(void);
void pmc_cpus_exit(void);

/* seat.c: counters that stay on a CPU. The first two are under pmc_cpu.lock. */
int pmc_seat_open(struct pmc_seat *seat);
void pmc_seat_close(struct pmc_seat *seat);
int pmc_seats_alloc(struct pmc *pmc);
void pmc_seats_free(struct pmc *pmc);
int pmc_seats_start(struct pmc *pmc);
void pmc_seats_stop(struct pmc *pmc);

#endif /* PMC_CPU_H */
