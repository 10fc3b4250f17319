/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What hooks.patch calls.  All of it is harmless on a machine with no PMU. */
#ifndef LAB_HOOKS_H
#define LAB_HOOKS_H

#include "cpu.h"

/* The index into env->pmu_budget. */
enum pmu_ring {
	PMU_KERNEL,
	PMU_USER,
	PMU_RINGS
};

static inline enum pmu_ring pmu_ring_of(uint32_t block_flags)
{
	return block_flags & HF_CPL_MASK ? PMU_USER : PMU_KERNEL;
}

/* An exception left the block with @unexecuted instructions paid for. */
static inline void pmu_block_abandoned(CPUX86State *env, uint32_t block_flags,
				       int unexecuted)
{
	env->pmu_budget[pmu_ring_of(block_flags)] += unexecuted;
}

bool pmu_present(void);
void pmu_cpuid(uint32_t leaf, uint32_t *eax, uint32_t *ebx, uint32_t *ecx,
	       uint32_t *edx);
void pmu_halt(CPUX86State *env);

/* These return false if the MSR is not the PMU's. */
bool pmu_rdmsr(CPUX86State *env, uintptr_t host_pc);
bool pmu_wrmsr(CPUX86State *env, uintptr_t host_pc);

enum traffic_kind {
	TRAFFIC_READ,
	TRAFFIC_WRITE,
	TRAFFIC_ATOMIC
};

extern bool traffic_watched;
bool traffic_rdmsr(CPUX86State *env);
bool traffic_wrmsr(CPUX86State *env);

void apic_deliver_pmi(DeviceState *apic, bool then_mask);
bool lab_drops_startup(int vector);
void lab_pause(void);
void lab_wake_from_s3(void);

#endif
