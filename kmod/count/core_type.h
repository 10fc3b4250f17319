/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PMC_COUNT_CORE_TYPE_H
#define PMC_COUNT_CORE_TYPE_H

#include "base/core.h"

#define pmc_for_each_core_type(type, mask)                         \
	for (u32 rest = (mask); rest && ((type) = __ffs(rest), 1); \
	     rest &= rest - 1)

/* BIT(type), or zero where no class has told the CPU's type. */
DECLARE_PER_CPU(u8, pmc_core_type_bit);

/* For the reset_cpu of a class that has core types. */
static inline void pmc_core_type_set(unsigned int type)
{
	__this_cpu_write(pmc_core_type_bit, BIT(type));
}

static inline unsigned int pmc_core_type_of(unsigned int cpu)
{
	u8 bit = per_cpu(pmc_core_type_bit, cpu);

	return bit ? __ffs(bit) : 0;
}

static inline unsigned int pmc_core_type(void)
{
	return pmc_core_type_of(smp_processor_id());
}

int pmc_core_type_cpu(unsigned int type);
int pmc_core_types_choose(struct pmc *pmc, struct hwpmc_allocate *request);
int pmc_core_types_confine(struct pmc *pmc);
void pmc_core_types_free(struct pmc *pmc);

#endif /* PMC_COUNT_CORE_TYPE_H */
