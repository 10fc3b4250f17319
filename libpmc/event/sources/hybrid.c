// SPDX-License-Identifier: BSD-2-Clause
/* Defines an event once for each type of core in Intel's hybrid CPUs. */
#include "event/sources/sources.h"

#include <string.h>

void pmc_hybrid_define(const struct pmc_cpu *cpu,
		       void (*define)(const struct pmc_cpu *core, int key,
				      struct pmc_event_def *def),
		       int key, struct pmc_event_def *def)
{
	enum pmc_core_type last = cpu->core == CORE_ALDERLAKE ?
					  PMC_CORE_EFFICIENCY :
					  PMC_CORE_LOW_POWER;
	struct pmc_variant variants[PMC_VARIANTS_MAX] = { 0 };
	unsigned int count = 0, alike = 0;

	for (enum pmc_core_type type = last; type; type--) {
		struct pmc_cpu core = pmc_cpu_of_type(cpu, type);

		*def = (struct pmc_event_def){ 0 };
		define(&core, key, def);
		if (!def->nr_variants)
			continue;
		memmove(variants + 1, variants, count++ * sizeof(*variants));
		variants[0] = def->variants[0];
		variants[0].core_type = type;
	}
	for (unsigned int i = 0; i < count; i++)
		alike += variants[i].config == variants[0].config &&
			 !variants[i].config1 && !variants[i].counter_mask;
	if (alike == last) {
		variants[0].core_type = PMC_CORE_ANY;
		count = 1;
	}
	def->nr_variants = count;
	memset(def->variants, 0, sizeof(def->variants));
	memcpy(def->variants, variants, count * sizeof(*variants));
}
