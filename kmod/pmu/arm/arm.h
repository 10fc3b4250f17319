/* SPDX-License-Identifier: GPL-2.0 */
/* What the files of ARMV7 and ARMV8 share. */
#ifndef PMC_PMU_ARM_H
#define PMC_PMU_ARM_H

#include <linux/irq_work.h>

#include "compat/arm_pmu.h"
#include "pmu/backend/backend.h"

#define PMC_ARM_ROWS_MAX 32

/* So far off that the driver never calls back. */
#define PMC_ARM_NO_PERIOD (1ULL << 62)

/* The PMU of one type of core. */
struct pmc_arm_pmu {
	struct arm_pmu *driver;
	u64 common; /* a bit for each of the events from 0 that it has */
	u64 extended; /* ... and from 0x4000 */
	u32 last_event;
	u32 cycles; /* the event that the driver gives to the cycle counter */
	bool is_v3;
};

extern struct pmc_arm_pmu pmc_arm_pmus[HWPMC_CORE_TYPES_MAX];

/* The driver's bits for HWPMC_F_USER, HWPMC_F_KERNEL and both. */
extern unsigned long pmc_arm_filters[PMC_F_LEVELS + 1];

/*
 * Whenever the driver places an event anew, it may give these two a counter that
 * can count nothing else. So a lease serves only one kind of event.
 */
enum pmc_lease_kind {
	PMC_LEASE_GENERAL,
	PMC_LEASE_CYCLES,
	PMC_LEASE_INSTRUCTIONS,
	PMC_LEASE_KINDS
};

/* A counter of one CPU, held through a pinned event of the kernel's. */
struct pmc_lease {
	/* This CPU's own, with interrupts off. */
	struct pmc_counter *counter;
	struct irq_work restart;

	/* Changed under pmc_leases_lock, while no counter is loaded. */
	struct perf_event *event;
	u32 users[HWPMC_CORE_TYPES_MAX]; /* if its CPU is of that type */
	u16 configs[HWPMC_CORE_TYPES_MAX]; /* an event of its kind */
};

struct pmc_leases {
	struct pmc_lease rows[PMC_ARM_ROWS_MAX][PMC_LEASE_KINDS];
};

/* In pmc->class_data: for each type of core, what to count and with what. */
struct pmc_arm_event {
	u32 selects[HWPMC_CORE_TYPES_MAX];
	struct pmc_lease __percpu *leases[HWPMC_CORE_TYPES_MAX];
};

/* pmu/arm/lease.c */
extern const struct pmc_direct pmc_arm_direct;
void pmc_arm_cpu_online(void);

/* pmu/arm/counter.c */
extern const struct pmc_ops pmc_arm_ops;
void pmc_arm_overflow(struct perf_event *event, struct perf_sample_data *data,
		      struct pt_regs *regs);
void pmc_arm_restart(struct irq_work *work);

#endif /* PMC_PMU_ARM_H */
