/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A strict x86 performance monitoring unit for QEMU's emulated CPUs.
 *
 * All that really happens is that instructions retire, in the kernel or in user
 * mode; every event is a fixed multiple of that.  A struct pmu belongs to its
 * CPU's thread, so there is no locking, but for the uncore's view of it.
 */
#ifndef LAB_PMU_H
#define LAB_PMU_H

#include "qemu/bitops.h"
#include "qemu/seqlock.h"
#include "hooks.h"

#define PMU_WIDTH      48
#define PMU_VALUE_MASK MAKE_64BIT_MASK(0, PMU_WIDTH)

/* Event select fields that the vendors have in common. */
#define EVTSEL_USR BIT_ULL(16)
#define EVTSEL_OS  BIT_ULL(17)
#define EVTSEL_INT BIT_ULL(20)
#define EVTSEL_EN  BIT_ULL(22)
/* Event, unit mask, edge, invert, counter mask, and AMD's high event bits. */
#define EVTSEL_ENCODING 0xfff84ffffULL

/* Events for each PMU_RATE_UNIT instructions.  See docs/lab/README.md. */
#define PMU_RATE_UNIT 1000
enum pmu_rate {
	RATE_FLOPS = 32000,
	RATE_FLOPS_UNPAIRED = 22500, /* 15 a cycle, the most for one counter */
	RATE_SLOTS = 9000,
	RATE_CYCLES = 1500,
	RATE_REF_CYCLES = 1250,
	RATE_UOPS = 1100,
	RATE_INSTRUCTIONS = 1000,
	RATE_UNCORE_CLOCKS = 900,
	RATE_WASTED_SLOTS = 600,
	RATE_DC_ACCESSES = 300,
	RATE_IC_ACCESSES = 250,
	RATE_BRANCHES = 200,
	RATE_CONDITIONALS = 150,
	RATE_STORES = 100,
	RATE_BUS_CYCLES = 50,
	RATE_CACHE_REFERENCES = 40,
	RATE_L3_HITS = 36,
	RATE_OFFCORE_READS = 30,
	RATE_DC_MISSES = 20,
	RATE_BRANCH_MISSES = 10,
	RATE_IC_MISSES = 8,
	RATE_DSB_MISSES = 6,
	RATE_FABRIC = 5,
	RATE_CACHE_MISSES = 4,
	RATE_MEMORY_READS = 3,
	RATE_DTLB_MISSES = 2,
	RATE_ITLB_MISSES = 1,
};

/* Intel's registers that qualify an event. */
enum pmu_extra {
	EXTRA_NONE,
	EXTRA_OFFCORE_0,
	EXTRA_OFFCORE_1,
	EXTRA_LATENCY,
	EXTRA_FRONTEND,
	PMU_EXTRAS
};

/* A table of these ends with a rate of zero. */
struct pmu_event {
	uint64_t encoding;
	enum pmu_rate rate;
	uint32_t counters; /* those that count it, or zero for all */
	enum pmu_extra extra; /* it counts only while this register ... */
	uint64_t extra_value; /* ... holds this */
};

struct pmu_counter {
	uint64_t value;
	uint64_t evtsel;

	/* What the control registers come to; the vendor's decode() sets it. */
	unsigned int rate[PMU_RINGS];
	bool interrupts;

	/* The instruction total at which a late interrupt arrives, or zero. */
	uint64_t interrupt_due;
};

/* Tallies that the guest can read, at PMU_MSR_TALLY and up. */
#define PMU_MSR_TALLY 0x4c414200
enum pmu_tally {
	TALLY_RDMSR,
	TALLY_WRMSR,
	TALLY_RDPMC,
	TALLY_OVERFLOWS,
	PMU_TALLIES
};

/* Counters go by their bit in the global registers. */
#define PMU_FIXED_BASE 32
#define PMU_SLOTS      64

struct pmu {
	CPUX86State *env;
	const struct pmu_model *model;

	struct pmu_counter counter[PMU_SLOTS];
	uint64_t global_ctrl;
	uint64_t global_status;
	uint64_t fixed_ctrl;
	uint64_t extra[PMU_EXTRAS];
	bool svm_enabled;

	/* Instructions retired = granted - env->pmu_budget. */
	uint64_t granted[PMU_RINGS];
	QemuSeqLock granting; /* for other CPUs that work that out */
	/* Of those, the ones that the counters' values include. */
	uint64_t counted[PMU_RINGS];

	uint64_t tally[PMU_TALLIES];
};

struct pmu_vendor {
	/* Whether an interrupt sets the mask bit of the APIC's entry. */
	bool masks_lvt;
	/* Whether the MSR is one of this vendor's, present or not. */
	bool (*claims)(uint32_t msr);
	/* These two return false for #GP. */
	bool (*rdmsr)(struct pmu *pmu, uint32_t msr, uint64_t *value);
	bool (*wrmsr)(struct pmu *pmu, uint32_t msr, uint64_t value);
	/* The counter that RDPMC reads for this ECX, or NULL. */
	struct pmu_counter *(*rdpmc)(struct pmu *pmu, uint32_t ecx);
	void (*decode)(struct pmu *pmu, unsigned int slot);
	void (*cpuid)(const struct pmu_model *model, uint32_t leaf,
		      uint32_t *eax, uint32_t *ebx, uint32_t *ecx,
		      uint32_t *edx);
};

/* So many CPUs share one of Nehalem's packages, or one of Zen's L3 caches. */
#define PMU_CLUSTER_CPUS     2
#define PMU_ZEN4_DF_COUNTERS 16

struct pmu_model {
	const char *name;
	const struct pmu_vendor *vendor;
	const struct pmu_event *events;
	/* Intel's architectural version, or an enum amd_version. */
	unsigned int version;
	unsigned int programmable;
	unsigned int fixed;
	unsigned int width; /* or zero, for PMU_WIDTH */

	/* Intel's. */
	bool narrow_writes; /* it lacks the counters' full-width addresses */
	uint64_t extra_valid[PMU_EXTRAS]; /* zero for an absent register */
	uint32_t core_type; /* of a hybrid: EAX of CPUID leaf 0x1a */
	const struct pmu_model *efficient; /* what its odd CPUs are */

	/* Nehalem's uncore, or Zen's L3 and then its data fabric. */
	const struct pmu_unit *units[2];

	/* No counter ever advances, as under some hypervisors. */
	bool stuck;
	/* Instructions between an overflow and its interrupt. */
	uint32_t interrupt_delay;
};

static inline uint64_t pmu_value_mask(const struct pmu_model *model)
{
	return MAKE_64BIT_MASK(0, model->width ?: PMU_WIDTH);
}

static inline uint64_t pmu_programmable_slots(const struct pmu_model *model)
{
	return BIT_ULL(model->programmable) - 1;
}

static inline uint64_t pmu_slots(const struct pmu_model *model)
{
	uint64_t fixed = BIT_ULL(model->fixed) - 1;

	return pmu_programmable_slots(model) | fixed << PMU_FIXED_BASE;
}

/* pmu-amd.c, pmu-intel.c, pmu-intel-models.c */
extern const struct pmu_vendor pmu_amd, pmu_intel;
extern const struct pmu_model pmu_k8, pmu_zen2, pmu_zen4;
extern const struct pmu_model pmu_nehalem, pmu_skylake, pmu_alderlake;

/* pmu-uncore.c */
enum pmu_access {
	ACCESS_NOT_OURS,
	ACCESS_DONE,
	ACCESS_FAULT
};

extern const struct pmu_unit pmu_nehalem_uncore, pmu_zen2_l3, pmu_zen2_df,
	pmu_zen4_l3, pmu_zen4_df;
enum pmu_access pmu_uncore_access(struct pmu *pmu, uint32_t msr,
				  uint64_t *value, bool write);
bool pmu_uncore_rdpmc(struct pmu *pmu, uint32_t ecx, uint64_t *value);
void pmu_uncore_power_on(void);

/* pmu-topology.c */
void pmu_topology_cpuid(const struct pmu_model *model, uint32_t leaf,
			uint32_t subleaf, uint32_t *eax, uint32_t *ebx,
			uint32_t *ecx, uint32_t *edx);

/* pmu-32bit.c */
extern const struct pmu_model pmu_k7, pmu_p5, pmu_p6;

/* pmu-device.c */
struct pmu *pmu_of(CPUX86State *env);
void pmu_power_on(void);

/* pmu-count.c */
uint64_t pmu_user_instructions(struct pmu *pmu);
void pmu_catch_up(struct pmu *pmu);
void pmu_reprogram(struct pmu *pmu);
void pmu_decode_evtsel(struct pmu *pmu, unsigned int slot, bool allowed);

#endif
