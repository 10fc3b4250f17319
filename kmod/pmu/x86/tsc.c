// SPDX-License-Identifier: GPL-2.0
/*
 * Implements the TSC class, which counts the ticks of the time stamp counter
 * while a PMC is loaded.
 */
#include <asm/tsc.h>

#include "base/class.h"
#include "pmu/probe.h"

static void pmc_tsc_load(struct pmc_counter *counter)
{
	counter->raw = rdtsc_ordered();
}

static u64 pmc_tsc_read(struct pmc_counter *counter)
{
	return local64_read(&counter->count) + rdtsc_ordered() - counter->raw;
}

static void pmc_tsc_save(struct pmc_counter *counter)
{
	local64_set(&counter->count, pmc_tsc_read(counter));
}

static const struct pmc_ops pmc_tsc_ops = {
	.load = pmc_tsc_load,
	.save = pmc_tsc_save,
	.read = pmc_tsc_read,
};

static int pmc_tsc_check(struct pmc *pmc, struct hwpmc_allocate *request)
{
	if (pmc->config || pmc->config1)
		return pmc_refuse(request, HWPMC_REFUSAL_BAD_EVENT);
	return 0;
}

static int pmc_tsc_setup(struct pmc *pmc, struct hwpmc_allocate *request)
{
	pmc->ops = &pmc_tsc_ops;
	return 0;
}

static struct pmc_class pmc_tsc_class = {
	.info = {
		.class_id = HWPMC_CLASS_TSC,
		.caps = HWPMC_CAP_READ,
		.width = 64,
		.nr_rows = 1,
	},
	.registerless = true,
	.check = pmc_tsc_check,
	.setup = pmc_tsc_setup,
};

/*
 * Adds the TSC class, if the CPU has a time stamp counter.
 * Context: process, while the module loads.
 */
void pmc_tsc_probe(void)
{
	if (boot_cpu_has(X86_FEATURE_TSC))
		pmc_class_add(&pmc_tsc_class);
}
