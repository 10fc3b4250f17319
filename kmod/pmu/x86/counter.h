/* SPDX-License-Identifier: GPL-2.0 */
/* Declares what counting and sampling share, in direct mode on x86. */
#ifndef PMC_PMU_X86_COUNTER_H
#define PMC_PMU_X86_COUNTER_H

#include "base/hook.h"
#include "pmu/x86/x86.h"

#define PMC_X86_SLOTS	(PMC_X86_MAX_COUNTERS + PMC_X86_MAX_FIXED)
#define PMC_RDPMC_FIXED BIT(30)

/*
 * A PMC's class_data: the registers that it uses, and what it writes to them.
 */
struct pmc_x86_event {
	/*
	 * The event select for each type of core. A fixed counter has only
	 * select[0], which holds its bits of the common control register.
	 */
	u64 select[PMC_X86_CORE_TYPES];
	u64 mask; /* of the counter's width */
	u32 select_msr; /* zero for a fixed counter */
	u32 counter_msr;
	u32 rdpmc_index;
	u32 slot;
};

/* Only the CPU itself uses this state, with interrupts off or in the NMI. */
struct pmc_x86_cpu {
	bool ready; /* the global control and the APIC are set */
	bool expects_late;
	bool apic_masks; /* see pmc_x86_is_foreign() */
	u8 core_type;
	unsigned long late_jiffies;
	unsigned long sampling; /* the slots that the NMI looks at */
	u64 fixed_control;
	u64 kernel_global_control;
	struct pmc_counter *counters[PMC_X86_SLOTS];
	u64 stopped_values[PMC_X86_SLOTS]; /* or zero, if not known */
};

DECLARE_PER_CPU(struct pmc_x86_cpu, pmc_x86_cpus);

/* pmu/x86/setup.c */
void pmc_x86_cpu_prepare(struct pmc_x86_cpu *cpu);

/* pmu/x86/count.c */
extern const struct pmc_ops pmc_x86_count_ops;

/* pmu/x86/sample.c */
extern const struct pmc_ops pmc_x86_sample_ops;
extern struct pmc_hook pmc_x86_nmi_hook;

/*
 * Returns the registers of a counter's PMC.
 * Context: any.
 */
static inline const struct pmc_x86_event *
pmc_x86_event(struct pmc_counter *counter)
{
	return pmc_class_data(counter->pmc, struct pmc_x86_event);
}

/*
 * Returns the highest bit of the hardware counter.
 * Context: any.
 */
static inline u64 pmc_x86_top_bit(const struct pmc_x86_event *event)
{
	return event->mask / 2 + 1;
}

/*
 * Clears the global overflow bits of the counters. Returns whether any was set.
 * Context: interrupts off, or NMI.
 */
static __always_inline bool pmc_x86_clear_status(void)
{
	u64 status;

	if (!pmc_x86.global_status_msr)
		return false;
	/* The other bits belong to Intel PT and similar features. */
	rdmsrq(pmc_x86.global_status_msr, status);
	status &= pmc_x86.global_bits;
	if (status)
		wrmsrq(pmc_x86.global_clear_msr, status);
	return status;
}

/*
 * Starts a hardware counter of this CPU.
 * Context: interrupts off.
 */
static __always_inline void pmc_x86_enable(struct pmc_x86_cpu *cpu,
					   const struct pmc_x86_event *event)
{
	if (event->select_msr) {
		wrmsrq(event->select_msr, event->select[cpu->core_type]);
	} else {
		cpu->fixed_control |= event->select[0];
		wrmsrq(MSR_CORE_PERF_FIXED_CTR_CTRL, cpu->fixed_control);
	}
}

/*
 * Stops a hardware counter of this CPU.
 * Context: interrupts off.
 */
static __always_inline void pmc_x86_disable(struct pmc_x86_cpu *cpu,
					    const struct pmc_x86_event *event)
{
	if (event->select_msr) {
		wrmsrq(event->select_msr,
		       pmc_x86_stopped(event->select[cpu->core_type]));
	} else {
		cpu->fixed_control &= ~event->select[0];
		wrmsrq(MSR_CORE_PERF_FIXED_CTR_CTRL, cpu->fixed_control);
	}
}

#endif /* PMC_PMU_X86_COUNTER_H */
