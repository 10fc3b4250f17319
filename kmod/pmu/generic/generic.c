// SPDX-License-Identifier: GPL-2.0
/*
 * Implements the classes that have only shared mode: those in pmc_models[], and
 * GENERIC for any other PMU that the kernel drives.
 */
#include <linux/cpu.h>
#ifdef CONFIG_ARM
#include <asm/cputype.h>
#endif
#ifdef CONFIG_MIPS
#include <asm/cpu-type.h>
#endif

#include "base/access.h"
#include "pmu/backend/backend.h"
#include "pmu/probe.h"

struct pmc_model {
	u32 class_id;
	u8 nr_counters;
	u8 width;
	u64 config_bits; /* the driver would silently ignore any others */
	u32 first, last; /* the range of pmc_model_key() that it covers */
};

/* The first entry that covers the CPU applies. */
/* clang-format off */
static const struct pmc_model pmc_models[] = {
#if defined(CONFIG_X86)
	{ HWPMC_CLASS_P4,	18, 40, 0x7ffffff001ff00ff, 15, 15 },
#elif defined(CONFIG_ARM)
	{ HWPMC_CLASS_XSCALE,	3, 32, 0xff,	1, 1 },
	{ HWPMC_CLASS_XSCALE,	5, 32, 0xff,	2, 2 },
#elif defined(CONFIG_MIPS)
	{ HWPMC_CLASS_MIPS24K,	2, 32, 0xff,	CPU_24K, CPU_24K },
	{ HWPMC_CLASS_MIPS74K,	4, 32, 0xff,	CPU_74K, CPU_74K },
	{ HWPMC_CLASS_OCTEON,	2, 64, 0x7f,	CPU_CAVIUM_OCTEON, CPU_CAVIUM_OCTEON3 },
#elif defined(CONFIG_PPC)
	{ HWPMC_CLASS_PPC7450,	6, 32, 0x7f77f,	0x8000, 0x8004 },
	{ HWPMC_CLASS_E500,	4, 32, 0x73f000000ff, 0x8020, 0x8024 },
	{ HWPMC_CLASS_PPC970,	8, 32, 0xffff,	PVR_970, PVR_970 },
	{ HWPMC_CLASS_PPC970,	8, 32, 0xffff,	PVR_970FX, PVR_970FX },
	{ HWPMC_CLASS_PPC970,	8, 32, 0xffff,	PVR_970MP, PVR_970GX },
#endif
	/* This number of counters is a ceiling: perf says when none is left. */
	{ HWPMC_CLASS_GENERIC,	8, 64, U64_MAX,	0, U32_MAX },
};
/* clang-format on */

static u32 pmc_model_key(void)
{
#if defined(CONFIG_X86)
	if (boot_cpu_data.x86_vendor == X86_VENDOR_INTEL)
		return boot_cpu_data.x86;
#elif defined(CONFIG_ARM)
	if (read_cpuid_implementor() == ARM_CPU_IMP_INTEL)
		return xscale_cpu_arch_version() / ARM_CPU_XSCALE_ARCH_V1;
#elif defined(CONFIG_MIPS)
	return boot_cpu_type();
#elif defined(CONFIG_PPC)
	return PVR_VER(mfspr(SPRN_PVR));
#endif
	return 0;
}

static const struct pmc_model *pmc_model;

static bool pmc_model_knows(u64 config, u64 config1)
{
	if (pmc_model->class_id != HWPMC_CLASS_GENERIC)
		return !config1 && !(config & ~pmc_model->config_bits);
	return config1 ? config1 == HWPMC_GENERIC_RAW :
			 config < PERF_COUNT_HW_MAX;
}

static int pmc_model_check(struct pmc *pmc, struct hwpmc_allocate *request)
{
	if (!pmc_model_knows(pmc->config, pmc->config1))
		return pmc_refuse(request, HWPMC_REFUSAL_BAD_EVENT);
	/* A counter without a filter always counts the kernel too. */
	if (!(pmc->class->info.caps & HWPMC_CAP_USER))
		return pmc_access_need_kernel(pmc, request);
	return 0;
}

static int pmc_model_setup(struct pmc *pmc, struct hwpmc_allocate *request)
{
	bool raw = pmc_model->class_id != HWPMC_CLASS_GENERIC || pmc->config1;
	struct pmc_hardware_event event = {
		/* POWER masks interrupts in software, but not overflows. */
		.takes_nmi = IS_ENABLED(CONFIG_X86) ||
			     IS_ENABLED(CONFIG_PPC_BOOK3S_64),
		.perf_type = raw ? PERF_TYPE_RAW : PERF_TYPE_HARDWARE,
		.perf_config = pmc->config,
	};

	return pmc_backend_setup(pmc, request, &event);
}

static struct pmc_class pmc_model_class = {
	.check = pmc_model_check,
	.setup = pmc_model_setup,
	.teardown = pmc_backend_teardown,
};

/*
 * Returns the HWPMC_CAP_* bits of the kernel's driver, or zero if there is no
 * driver. The result is zero too if each type of core has a PMU of its own,
 * since a thread would be counted on only one type.
 */
static u32 pmc_model_caps(void)
{
	u32 caps = HWPMC_CAP_READ | HWPMC_CAP_WRITE;
	const struct pmu *pmu = NULL;
	unsigned int cpu;
	bool can_interrupt = true, can_exclude = true;

	for_each_online_cpu(cpu) {
		struct perf_event *event = pmc_cpu_event_probe(cpu);
		bool differs;

		if (IS_ERR(event)) {
			if (cpu_online(cpu))
				return 0;
			continue;
		}
		differs = pmu && pmu != pmc_event_pmu(event);
		pmu = pmc_event_pmu(event);
		can_interrupt = pmc_pmu_can_interrupt(pmu);
		can_exclude = pmc_pmu_can_exclude(pmu);
		perf_event_release_kernel(event);
		if (differs)
			return 0;
	}
	if (can_interrupt)
		caps |= HWPMC_CAP_INTERRUPT;
	if (can_exclude)
		caps |= HWPMC_CAP_USER | HWPMC_CAP_SYSTEM;
	return caps;
}

/**
 * pmc_generic_probe() - add a class for a PMU that no other class has claimed
 *
 * This has to be the last of the probes.
 *
 * Context: process, while the module loads; sleeps.
 */
void pmc_generic_probe(void)
{
	struct hwpmc_class_info *info = &pmc_model_class.info;
	u32 key = pmc_model_key();
	unsigned int i;

	for (i = 0; i < pmc_nr_classes; i++)
		if (pmc_classes[i]->info.class_id != HWPMC_CLASS_SOFT &&
		    pmc_classes[i]->info.class_id != HWPMC_CLASS_TSC)
			return;

	pmc_model = pmc_models;
	while (key < pmc_model->first || key > pmc_model->last)
		pmc_model++;
	info->class_id = pmc_model->class_id;
	info->nr_rows = pmc_model->nr_counters;
	info->width = pmc_model->width;
	info->caps = pmc_model_caps();
	if (info->caps)
		pmc_class_add(&pmc_model_class);
}
