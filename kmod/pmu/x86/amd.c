// SPDX-License-Identifier: GPL-2.0
/*
 * Implements the K8 class, for AMD's CPUs from the K8 to Zen. A nonzero config1
 * names a unit outside the core, and pmu/x86/uncore/amd.c handles those events.
 */
#include "pmu/probe.h"
#include "pmu/x86/uncore/uncore.h"

#define PMC_AMD_WIDTH		48
#define PMC_AMD_LEGACY_COUNTERS 4
#define PMC_AMD_CORE_COUNTERS	6

/* This event counts retired FLOPs, which on Zen takes a pair of counters. */
#define PMC_AMD_PAIRED_EVENT 0x003
/*
 * The odd counter of a pair is set to this event. By itself, it would spoil the
 * count of whoever has the even counter.
 */
#define PMC_AMD_MERGE_EVENT 0xfff

static unsigned int pmc_amd_event(u64 config)
{
	return (config & 0xff) | (config >> 24 & 0xf00);
}

static bool pmc_amd_is_northbridge(unsigned int event)
{
	return boot_cpu_data.x86 < 0x17 && (event & 0xe0) == 0xe0;
}

static bool pmc_amd_can_count(unsigned int event)
{
	/* The northbridge has counters of its own, from family 15h on. */
	if (pmc_amd_is_northbridge(event))
		return boot_cpu_data.x86 < 0x15;
	if (boot_cpu_data.x86 < 0x17)
		return true;
	/* The kernel pairs only the extended counters, which a VM may lack. */
	if (event == PMC_AMD_PAIRED_EVENT)
		return boot_cpu_has(X86_FEATURE_PERFCTR_CORE);
	return event != PMC_AMD_MERGE_EVENT;
}

static int pmc_amd_check(struct pmc *pmc, struct hwpmc_allocate *request)
{
	u64 allowed = PMC_X86_SELECT_BITS;

	if (pmc->config1)
		return pmc_amd_uncore_check(pmc, request);
	request->counter_mask &= BIT(pmc_x86.nr_counters) - 1;
	/* IBS takes only periods that are multiples of 16. */
	if (pmc->flags & HWPMC_F_PRECISE)
		pmc->period_shift = 4;
	if (boot_cpu_data.x86 >= 0x10)
		allowed |= HWPMC_X86_EVENT(0xf00);
	if (pmc->config & ~allowed ||
	    !pmc_amd_can_count(pmc_amd_event(pmc->config)))
		return pmc_refuse(request, HWPMC_REFUSAL_BAD_EVENT);
	if (pmc_is_system(pmc) &&
	    pmc_amd_is_northbridge(pmc_amd_event(pmc->config)))
		pmc->same_count_cpus = topology_die_cpumask(pmc->cpu);
	return 0;
}

static bool pmc_amd_needs_shared(const struct pmc *pmc)
{
	unsigned int event = pmc_amd_event(pmc->config);

	if (pmc->flags & HWPMC_F_PRECISE)
		return true;
	if (boot_cpu_data.x86 >= 0x17)
		return event == PMC_AMD_PAIRED_EVENT;
	/* A northbridge event needs a counter that no other core has taken. */
	return pmc_amd_is_northbridge(event);
}

static int pmc_amd_setup(struct pmc *pmc, struct hwpmc_allocate *request)
{
	struct pmc_hardware_event event = {
		/* Family 15h ties most events to some of the counters. */
		.direct = boot_cpu_data.x86 != 0x15 ? &pmc_x86_direct : NULL,
		.needs_shared = pmc_amd_needs_shared(pmc),
		.takes_nmi = true,
		.perf_type = PERF_TYPE_RAW,
		.perf_config = pmc->config,
	};

	if (pmc->config1)
		return pmc_amd_uncore_setup(pmc, request);
	return pmc_backend_setup(pmc, request, &event);
}

static void pmc_amd_teardown(struct pmc *pmc)
{
	if (pmc->config1)
		pmc_uncore_teardown(pmc);
	else
		pmc_backend_teardown(pmc);
}

static void pmc_amd_cpu_reset(void)
{
	pmc_x86_cpu_reset();
	pmc_amd_uncore_cpu_reset();
}

static struct pmc_class pmc_amd_class = {
	.info = {
		.class_id = HWPMC_CLASS_K8,
		.caps = PMC_X86_SELECT_CAPS,
		.width = PMC_AMD_WIDTH,
	},
	.check = pmc_amd_check,
	.setup = pmc_amd_setup,
	.teardown = pmc_amd_teardown,
	.reset_cpu = pmc_amd_cpu_reset,
	.locate = pmc_amd_uncore_locate,
};

/*
 * Adds the K8 class, if the CPU is one of AMD's or Hygon's with a working PMU.
 * Context: process, while the module loads; sleeps.
 */
void pmc_amd_probe(void)
{
	const struct cpuinfo_x86 *cpu = &boot_cpu_data;

	if ((cpu->x86_vendor != X86_VENDOR_AMD &&
	     cpu->x86_vendor != X86_VENDOR_HYGON) ||
	    cpu->x86 < 0xf || !pmc_kernel_has_pmu())
		return;

	pmc_x86 = (struct pmc_x86_pmu){
		.nr_counters = PMC_AMD_LEGACY_COUNTERS,
		.select_msr = MSR_K7_EVNTSEL0,
		.counter_msr = MSR_K7_PERFCTR0,
		.msr_step = 1,
		.width = PMC_AMD_WIDTH,
		.errata_handled = cpu->x86 <= 0x1a,
	};
	if (boot_cpu_has(X86_FEATURE_PERFCTR_CORE)) {
		pmc_x86.nr_counters = PMC_AMD_CORE_COUNTERS;
		pmc_x86.select_msr = MSR_F15H_PERF_CTL;
		pmc_x86.counter_msr = MSR_F15H_PERF_CTR;
		pmc_x86.msr_step = 2;
	}
	if (boot_cpu_has(X86_FEATURE_PERFCTR_CORE) &&
	    boot_cpu_has(X86_FEATURE_PERFMON_V2)) {
		pmc_x86.nr_counters = cpuid_ebx(PMC_AMD_PERFMON_LEAF) & 0xf;
		pmc_x86.global_control_msr = MSR_AMD64_PERF_CNTR_GLOBAL_CTL;
		pmc_x86.global_status_msr = MSR_AMD64_PERF_CNTR_GLOBAL_STATUS;
		pmc_x86.global_clear_msr =
			MSR_AMD64_PERF_CNTR_GLOBAL_STATUS_CLR;
		pmc_x86.global_bits = BIT_ULL(pmc_x86.nr_counters) - 1;
	}
	/*
	 * An overflow does not mask the APIC's entry, except under KVM before
	 * 6.9.
	 */
	if (boot_cpu_has(X86_FEATURE_HYPERVISOR))
		pmc_x86.unmask = PMC_X86_UNMASK_FIRST;
	pmc_x86.reserved_counter_msr = pmc_x86.counter_msr;
	pmc_amd_class.info.nr_rows = pmc_amd_uncore_probe(pmc_x86.nr_counters);
	pmc_amd_class.special_rows = U32_MAX << pmc_x86.nr_counters;
	if (!boot_cpu_has(X86_FEATURE_IBS))
		pmc_amd_class.info.caps &= ~HWPMC_CAP_PRECISE;
	if (pmc_x86.nr_counters)
		pmc_class_add(&pmc_amd_class);
}
