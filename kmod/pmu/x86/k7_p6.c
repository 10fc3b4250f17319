// SPDX-License-Identifier: GPL-2.0
/*
 * Implements the K7 and P6 classes: the counters of the Athlon, and those of
 * the Pentium Pro, II, III and M. These were the first CPUs with the
 * event-select register that later ones kept.
 */
#include "pmu/probe.h"
#include "pmu/x86/x86.h"

static const struct pmc_x86_pmu pmc_k7_pmu = {
	.nr_counters = 4,
	.select_msr = MSR_K7_EVNTSEL0,
	.counter_msr = MSR_K7_PERFCTR0,
	.reserved_counter_msr = MSR_K7_PERFCTR0,
	.msr_step = 1,
	.width = 48,
	.errata_handled = true,
};

static const struct pmc_x86_pmu pmc_p6_pmu = {
	.nr_counters = 2,
	.select_msr = MSR_P6_EVNTSEL0,
	.counter_msr = MSR_P6_PERFCTR0,
	.reserved_counter_msr = MSR_P6_PERFCTR0,
	.msr_step = 1,
	.global_control_msr = MSR_P6_EVNTSEL0,
	.global_bits = ARCH_PERFMON_EVENTSEL_ENABLE,
	.width = 40,
	.unmask = PMC_X86_UNMASK_FIRST, /* the Pentium M needs this */
	.errata_handled = true,
	.p6 = true,
};

/* The arithmetic units are wired to one counter each. */
static u32 pmc_p6_counters(u8 event)
{
	switch (event) {
	case 0x10: /* FP_COMP_OPS_EXE */
	case 0x14: /* CYCLES_DIV_BUSY */
	case 0xc1: /* FLOPS */
		return BIT(0);
	case 0x11 ... 0x13: /* FP_ASSIST, MUL, DIV */
		return BIT(1);
	default:
		return U32_MAX;
	}
}

static int pmc_k7_p6_check(struct pmc *pmc, struct hwpmc_allocate *request)
{
	if (pmc->config & ~PMC_X86_SELECT_BITS || pmc->config1)
		return pmc_refuse(request, HWPMC_REFUSAL_BAD_EVENT);
	if (pmc_x86_is_p6())
		request->counter_mask &= pmc_p6_counters(pmc->config);
	return 0;
}

static int pmc_k7_p6_setup(struct pmc *pmc, struct hwpmc_allocate *request)
{
	struct pmc_hardware_event event = {
		.direct = &pmc_x86_direct,
		.takes_nmi = true,
		.perf_type = PERF_TYPE_RAW,
		.perf_config = pmc->config,
	};

	return pmc_backend_setup(pmc, request, &event);
}

static struct pmc_class pmc_k7_p6_class = {
	.info.caps = PMC_X86_SELECT_CAPS & ~HWPMC_CAP_PRECISE,
	.check = pmc_k7_p6_check,
	.setup = pmc_k7_p6_setup,
	.teardown = pmc_backend_teardown,
	.reset_cpu = pmc_x86_cpu_reset,
};

/*
 * Adds the K7 or the P6 class, if the CPU is one of those.
 * Context: process, while the module loads; sleeps.
 */
void pmc_k7_p6_probe(void)
{
	struct hwpmc_class_info *info = &pmc_k7_p6_class.info;
	const struct cpuinfo_x86 *cpu = &boot_cpu_data;

	if (cpu->x86 != 6 || boot_cpu_has(X86_FEATURE_ARCH_PERFMON) ||
	    !pmc_kernel_has_pmu())
		return;
	if (cpu->x86_vendor == X86_VENDOR_AMD) {
		info->class_id = HWPMC_CLASS_K7;
		pmc_x86 = pmc_k7_pmu;
	} else if (cpu->x86_vendor == X86_VENDOR_INTEL) {
		info->class_id = HWPMC_CLASS_P6;
		pmc_x86 = pmc_p6_pmu;
	} else {
		return;
	}
	info->nr_rows = pmc_x86.nr_counters;
	info->width = pmc_x86.width;
	/* The firmware of these machines often leaves the APIC off. */
	if (!boot_cpu_has(X86_FEATURE_APIC))
		info->caps &= ~HWPMC_CAP_INTERRUPT;
	pmc_class_add(&pmc_k7_p6_class);
}
