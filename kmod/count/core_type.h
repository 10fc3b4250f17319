/* SPDX-License-Identifier: GPL-2.0 */
/* The core type of each CPU, on machines that have several. */
#ifndef PMC_COUNT_CORE_TYPE_H
#define PMC_COUNT_CORE_TYPE_H

#include "base/core.h"

#define pmc_for_each_core_type(type, mask)                         \
	for (u32 rest = (mask); rest && ((type) = __ffs(rest), 1); \
	     rest &= rest - 1)

/* Holds BIT(type), or zero if no class has set the CPU's type. */
DECLARE_PER_CPU(u8, pmc_core_type_bit);

/*
 * Notes this CPU's core type.
 *
 * Context: a class's reset_cpu, with interrupts off.
 */
static inline void pmc_core_type_set(unsigned int type)
{
	__this_cpu_write(pmc_core_type_bit, BIT(type));
}

/*
 * Returns a CPU's core type, which is 0 if no class has set one.
 *
 * Context: any, the NMI included.
 */
static inline unsigned int pmc_core_type_of(unsigned int cpu)
{
	u8 bit = per_cpu(pmc_core_type_bit, cpu);

	return bit ? __ffs(bit) : 0;
}

/*
 * Returns this CPU's core type.
 *
 * Context: any, the NMI included, with preemption off.
 */
static inline unsigned int pmc_core_type(void)
{
	return pmc_core_type_of(smp_processor_id());
}

int pmc_core_type_cpu(unsigned int type);
int pmc_core_types_choose(struct pmc *pmc, struct hwpmc_allocate *request);
int pmc_core_types_wrap_ops(struct pmc *pmc);
void pmc_core_types_free(struct pmc *pmc);

#endif /* PMC_COUNT_CORE_TYPE_H */
