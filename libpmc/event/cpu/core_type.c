// SPDX-License-Identifier: BSD-2-Clause
/* Tells the types of core in Intel's hybrid CPUs apart. */
#include "event/cpu/cpu.h"

static const char *const type_words[] = {
	[PMC_CORE_PERFORMANCE] = "performance",
	[PMC_CORE_EFFICIENCY] = "efficiency",
	[PMC_CORE_LOW_POWER] = "low-power",
};

bool pmc_is_hybrid(const struct pmc_cpu *cpu)
{
	return (cpu->core & CORES_HYBRID) && !cpu->only_type;
}

struct pmc_cpu pmc_cpu_of_type(const struct pmc_cpu *cpu,
			       enum pmc_core_type type)
{
	struct pmc_cpu core = *cpu;

	if (!type || !pmc_is_hybrid(cpu))
		return core;
	core.only_type = type;
	if (core.core == CORE_ALDERLAKE)
		core.core = type == PMC_CORE_PERFORMANCE ? CORE_GOLDENCOVE :
							   CORE_GRACEMONT;
	return core;
}

const char *pmc_core_type_word(enum pmc_core_type type)
{
	return type < PMC_ARRAY_SIZE(type_words) ? type_words[type] : NULL;
}
