// SPDX-License-Identifier: GPL-2.0
/*
 * Implements the UCP and UCF classes: the uncore counters of Nehalem and
 * Westmere, of which each package has one set.
 */
#include <linux/topology.h>

#include "pmu/x86/uncore/uncore.h"

#define PMC_UCP_COUNTERS 8

#define MSR_UNCORE_PERF_GLOBAL_CTRL 0x391
#define MSR_UNCORE_FIXED_CTR0	    0x394
#define MSR_UNCORE_FIXED_CTR_CTRL   0x395
#define MSR_UNCORE_PMC0		    0x3b0
#define MSR_UNCORE_PERFEVTSEL0	    0x3c0

#define PMC_UCF_ENABLE BIT_ULL(0)
/* The kernel's driver knows the fixed counter by this event code. */
#define PMC_UCF_EVENT 0xff

static const struct pmc_uncore_event pmc_intel_uncore = {
	.unit = HWPMC_UNIT_PACKAGE,
	.driver = "uncore",
	.global_control_msr = MSR_UNCORE_PERF_GLOBAL_CTRL,
	.global_bits = GENMASK_ULL(PMC_UCP_COUNTERS - 1, 0) | BIT_ULL(32),
};

static int pmc_ucp_check(struct pmc *pmc, struct hwpmc_allocate *request)
{
	if (pmc->config & ~PMC_X86_SELECT_BITS || pmc->config1 ||
	    (u8)pmc->config == PMC_UCF_EVENT)
		return pmc_refuse(request, HWPMC_REFUSAL_BAD_EVENT);
	return pmc_uncore_check(pmc, request);
}

static int pmc_ucf_check(struct pmc *pmc, struct hwpmc_allocate *request)
{
	if (pmc->config || pmc->config1)
		return pmc_refuse(request, HWPMC_REFUSAL_BAD_EVENT);
	return pmc_uncore_check(pmc, request);
}

static int pmc_ucp_setup(struct pmc *pmc, struct hwpmc_allocate *request)
{
	struct pmc_uncore_event event = pmc_intel_uncore;

	event.perf_config = pmc->config;
	event.select_msr = MSR_UNCORE_PERFEVTSEL0 + pmc_class_index(pmc);
	event.counter_msr = MSR_UNCORE_PMC0 + pmc_class_index(pmc);
	event.enable_bit = ARCH_PERFMON_EVENTSEL_ENABLE;
	event.select = pmc->config | event.enable_bit;
	return pmc_uncore_setup(pmc, request, &event);
}

static int pmc_ucf_setup(struct pmc *pmc, struct hwpmc_allocate *request)
{
	struct pmc_uncore_event event = pmc_intel_uncore;

	event.perf_config = PMC_UCF_EVENT;
	event.select_msr = MSR_UNCORE_FIXED_CTR_CTRL;
	event.counter_msr = MSR_UNCORE_FIXED_CTR0;
	event.enable_bit = PMC_UCF_ENABLE;
	event.select = event.enable_bit;
	return pmc_uncore_setup(pmc, request, &event);
}

static void pmc_intel_uncore_locate(unsigned int index, unsigned int cpu,
				    struct pmc_counter_location *location)
{
	location->unit = HWPMC_UNIT_PACKAGE;
	location->instance = topology_physical_package_id(cpu);
}

static struct pmc_class pmc_ucp_class = {
	.info = {
		.class_id = HWPMC_CLASS_UCP,
		.caps = HWPMC_CAP_READ | HWPMC_CAP_WRITE | HWPMC_CAP_EDGE |
			HWPMC_CAP_THRESHOLD | HWPMC_CAP_INVERT |
			HWPMC_CAP_QUALIFIER,
		.width = PMC_UNCORE_WIDTH,
		.nr_rows = PMC_UCP_COUNTERS,
	},
	.check = pmc_ucp_check,
	.setup = pmc_ucp_setup,
	.teardown = pmc_uncore_teardown,
	.locate = pmc_intel_uncore_locate,
};

static struct pmc_class pmc_ucf_class = {
	.info = {
		.class_id = HWPMC_CLASS_UCF,
		.caps = HWPMC_CAP_READ | HWPMC_CAP_WRITE,
		.width = PMC_UNCORE_WIDTH,
		.nr_rows = 1,
	},
	.check = pmc_ucf_check,
	.setup = pmc_ucf_setup,
	.teardown = pmc_uncore_teardown,
	.locate = pmc_intel_uncore_locate,
};

/**
 * pmc_intel_uncore_probe() - add UCP and UCF, on the models that have them
 *
 * CPUID does not list the uncore, and no hypervisor passes it on.
 *
 * Context: process, while the module loads.
 */
void pmc_intel_uncore_probe(void)
{
	if (boot_cpu_data.x86 != 6 || boot_cpu_has(X86_FEATURE_HYPERVISOR))
		return;
	switch (boot_cpu_data.x86_model) {
	case 0x1a: /* Nehalem */
	case 0x1e:
	case 0x1f:
	case 0x25: /* Westmere */
	case 0x2c:
		pmc_class_add(&pmc_ucp_class);
		pmc_class_add(&pmc_ucf_class);
	}
}
