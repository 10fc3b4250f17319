/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Describes the PMU of an x86 CPU for direct mode. The probe of a class fills
 * in pmc_x86, and the code that the vendors share works from that.
 */
#ifndef PMC_PMU_X86_H
#define PMC_PMU_X86_H

#include <asm/msr.h>
#include <asm/perf_event.h>
#include <asm/special_insns.h>

#include "count/core_type.h"
#include "pmu/backend/backend.h"

#define PMC_X86_MAX_COUNTERS 16
#define PMC_X86_MAX_FIXED    4
#define PMC_X86_CORE_TYPES   (HWPMC_X86_CORE_LOW_POWER + 1)
#define PMC_AMD_PERFMON_LEAF 0x80000022

#define PMC_X86_CAPS                                               \
	(HWPMC_CAP_INTERRUPT | HWPMC_CAP_USER | HWPMC_CAP_SYSTEM | \
	 HWPMC_CAP_READ | HWPMC_CAP_WRITE | HWPMC_CAP_PRECISE)
#define PMC_X86_SELECT_CAPS                                    \
	(PMC_X86_CAPS | HWPMC_CAP_EDGE | HWPMC_CAP_THRESHOLD | \
	 HWPMC_CAP_INVERT | HWPMC_CAP_QUALIFIER)

/* The bits of an event-select register that are the same for both vendors. */
#define PMC_X86_SELECT_BITS                                               \
	(HWPMC_X86_EVENT(0xff) | HWPMC_X86_UMASK(0xff) | HWPMC_X86_EDGE | \
	 HWPMC_X86_INVERT | HWPMC_X86_CMASK(0xff))

/*
 * When the NMI handler unmasks the APIC's entry, on CPUs where overflows mask
 * it.
 */
enum pmc_x86_unmask {
	PMC_X86_UNMASK_NEVER,
	PMC_X86_UNMASK_FIRST,
	PMC_X86_UNMASK_LAST, /* after arming; needs the global status */
};

struct pmc_x86_pmu {
	unsigned int nr_counters;
	unsigned int nr_fixed;
	u32 select_msr; /* the first counter's event select */
	u32 counter_msr; /* the first counter, for writes of its full width */
	u32 reserved_counter_msr; /* the same, as the kernel reserves it */
	u32 msr_step;
	u32 global_control_msr; /* zero without the global registers */
	u32 global_status_msr;
	u32 global_clear_msr;
	u64 global_bits; /* the counters' bits in the global registers */
	u64 absent_bits[PMC_X86_CORE_TYPES]; /* global_bits that a type lacks */
	unsigned int width; /* of the narrowest counter */
	enum pmc_x86_unmask unmask;
	/*
	 * We handle every erratum that the kernel does for this model. If not,
	 * direct mode is used only when the mode parameter asks for it.
	 */
	bool errata_handled;
	bool p6; /* see pmc_x86_is_p6() */
};

extern struct pmc_x86_pmu pmc_x86;

/**
 * pmc_x86_is_p6() - whether the PMU has the quirks of a P6
 *
 * A P6 takes only 32 bits of a counter's value, and extends their sign. Its one
 * enable bit is in the first event select, which makes that register its global
 * control. A counter is stopped by clearing the rest of its event select.
 *
 * Context: any.
 */
static inline bool pmc_x86_is_p6(void)
{
	return IS_ENABLED(CONFIG_X86_32) && pmc_x86.p6;
}

/*
 * Returns a mask: a counter is running if its event select has any of the bits.
 * Context: any.
 */
static inline u64 pmc_x86_running_bits(void)
{
	return pmc_x86_is_p6() ?
		       ARCH_PERFMON_EVENTSEL_USR | ARCH_PERFMON_EVENTSEL_OS :
		       ARCH_PERFMON_EVENTSEL_ENABLE;
}

/*
 * Returns the event select that stops a counter and leaves the others running.
 * Context: any.
 */
static inline u64 pmc_x86_stopped(u64 select)
{
	return select & (pmc_x86_is_p6() ? ARCH_PERFMON_EVENTSEL_ENABLE :
					   ~ARCH_PERFMON_EVENTSEL_ENABLE);
}

/**
 * pmc_x86_absent_bits() - the global bits of the counters that this CPU lacks
 *
 * A CPU whose type is not known yet is taken for an efficiency core.
 *
 * Context: with preemption off.
 */
static inline u64 pmc_x86_absent_bits(void)
{
	u8 bit = __this_cpu_read(pmc_core_type_bit);

	return pmc_x86
		.absent_bits[bit ? __ffs(bit) : HWPMC_X86_CORE_EFFICIENCY];
}

/* pmu/x86/uncore/intel.c */
void pmc_intel_uncore_probe(void);

/* pmu/x86/takeover.c */
extern const struct pmc_direct pmc_x86_direct;

/*
 * Tells whether the current thread may use RDPMC in user mode.
 * Context: process.
 */
static inline bool pmc_x86_user_rdpmc(void)
{
	return __read_cr4() & X86_CR4_PCE;
}

/* pmu/x86/setup.c */
int pmc_x86_setup(struct pmc *pmc, struct hwpmc_allocate *request);
void pmc_x86_cpu_reset(void);
void pmc_x86_cpu_release(void *unused);

#endif /* PMC_PMU_X86_H */
