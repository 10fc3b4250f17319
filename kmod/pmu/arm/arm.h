/* SPDX-License-Identifier: GPL-2.0 */
/* Declares what the files of the ARMV7 and ARMV8 classes share. */
#ifndef PMC_PMU_ARM_H
#define PMC_PMU_ARM_H

#include <linux/irq_work.h>

#include "compat/arm_pmu.h"
#include "pmu/backend/backend.h"

#define PMC_ARM_ROWS_MAX 32

/* This period is so long that the driver never calls the overflow handler. */
#define PMC_ARM_NO_PERIOD (1ULL << 62)

/* The PMU of one type of core. */
struct pmc_arm_pmu {
	struct arm_pmu *driver;
	u64 common; /* a bit for each of its events from 0 to 0x3f */
	u64 extended; /* a bit for each of its events from 0x4000 to 0x403f */
	u32 last_event;
	u32 cycles; /* the event that the driver gives to the cycle counter */
	bool is_v3;
};

extern struct pmc_arm_pmu pmc_arm_pmus[HWPMC_CORE_TYPES_MAX];

/*
 * The filter bits of the type register, indexed by a PMC's PMC_F_LEVELS bits.
 */
extern unsigned long pmc_arm_filters[PMC_F_LEVELS + 1];

/*
 * Whenever the driver schedules an event anew, it may move cycles or
 * instructions to a counter that can count nothing else. So a lease serves only
 * one kind of event.
 */
enum pmc_lease_kind {
	PMC_LEASE_GENERAL,
	PMC_LEASE_CYCLES,
	PMC_LEASE_INSTRUCTIONS,
	PMC_LEASE_KINDS
};

/*
 * A hardware counter of one CPU, which the module has for as long as it keeps a
 * pinned perf event there.
 */
struct pmc_lease {
	/* Only the lease's CPU uses these fields, with interrupts off. */
	struct pmc_counter *counter;
	struct irq_work restart;

	/* These fields change under pmc_leases_lock. */
	struct perf_event *event;
	u32 users[HWPMC_CORE_TYPES_MAX]; /* PMCs, by the CPU's possible types */
	u16 configs[HWPMC_CORE_TYPES_MAX]; /* an event of the lease's kind */
};

struct pmc_leases {
	struct pmc_lease rows[PMC_ARM_ROWS_MAX][PMC_LEASE_KINDS];
};

/*
 * A PMC's class_data in direct mode: for each type of core, the value of the
 * type register, and the leases that the PMC counts with.
 */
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
