// SPDX-License-Identifier: GPL-2.0
/*
 * Implements the rows of the K8 class that count in Zen's L3 caches and in its
 * data fabric. They follow the rows of the core's own counters.
 */
#include "pmu/x86/uncore/uncore.h"

#define PMC_L3_COUNTERS	    6
#define PMC_DF_COUNTERS	    4
#define PMC_DF_COUNTERS_MAX 16

#define PMC_AMD_CACHE_LEAF 0x8000001d
#define PMC_AMD_L3_SUBLEAF 3
#define PMC_AMD_NODE_LEAF  0x8000001e

#define PMC_L3_EVENT_BITS GENMASK_ULL(15, 0)
/* Family 17h has masks of slices and of threads. */
#define PMC_L3_SLICES  GENMASK_ULL(51, 48)
#define PMC_L3_THREADS GENMASK_ULL(63, 56)
/*
 * Later families take one core or all, one slice or all, and a core's threads.
 */
#define PMC_L3_CORE	    GENMASK_ULL(44, 42)
#define PMC_L3_ALL	    GENMASK_ULL(47, 46)
#define PMC_L3_SLICE	    GENMASK_ULL(50, 48)
#define PMC_L3_CORE_THREADS GENMASK_ULL(57, 56)

/* Before PerfMonV2 the event also has bits 59 and 60, which the kernel drops. */
#define PMC_DF_BITS    (GENMASK_ULL(15, 0) | GENMASK_ULL(35, 32))
#define PMC_DF_V2_BITS (PMC_DF_BITS | GENMASK_ULL(27, 24) | GENMASK_ULL(37, 36))

static struct pmc_amd_unit {
	const char *driver;
	u32 select_msr;
	u32 rows; /* as a mask of the class's counters */
} pmc_amd_units[] = {
	[HWPMC_UNIT_L3] = { "amd_l3", MSR_F16H_L2I_PERF_CTL },
	[HWPMC_UNIT_DF] = { "amd_df", MSR_F15H_NB_PERF_CTL },
};

static DEFINE_PER_CPU(u32, pmc_amd_instances[ARRAY_SIZE(pmc_amd_units)]);

/*
 * Fills in the masks of slices and threads as the kernel's driver does. Returns
 * false if the driver could not count the event as it was given.
 */
static bool pmc_l3_complete(u64 *config)
{
	u64 where = *config & ~PMC_L3_EVENT_BITS;

	if (boot_cpu_data.x86 < 0x19) {
		if (!(where & PMC_L3_SLICES))
			*config |= PMC_L3_SLICES;
		if (!(where & PMC_L3_THREADS))
			*config |= PMC_L3_THREADS;
		return !(where & ~(PMC_L3_SLICES | PMC_L3_THREADS));
	}
	if (where & PMC_L3_CORE_THREADS)
		return !(where & ~(PMC_L3_CORE_THREADS | PMC_L3_ALL |
				   PMC_L3_CORE | PMC_L3_SLICE));
	*config |= PMC_L3_CORE_THREADS | PMC_L3_ALL;
	return !(where & ~PMC_L3_ALL);
}

static bool pmc_amd_uncore_encode(const struct pmc *pmc, u64 *select)
{
	*select = pmc->config;
	if (pmc->config1 == HWPMC_UNIT_L3)
		return pmc_l3_complete(select);
	return pmc->config1 == HWPMC_UNIT_DF &&
	       !(*select &
		 ~(boot_cpu_has(X86_FEATURE_PERFMON_V2) ? PMC_DF_V2_BITS :
							  PMC_DF_BITS));
}

static const struct pmc_amd_unit *pmc_amd_unit(const struct pmc *pmc)
{
	return pmc->config1 == HWPMC_UNIT_L3 ? &pmc_amd_units[HWPMC_UNIT_L3] :
					       &pmc_amd_units[HWPMC_UNIT_DF];
}

/*
 * Checks a unit's event, and limits it to the unit's rows.
 * Context: process, under the owner's lock.
 */
int pmc_amd_uncore_check(struct pmc *pmc, struct hwpmc_allocate *request)
{
	u64 select;

	if (!pmc_amd_uncore_encode(pmc, &select))
		return pmc_refuse(request, HWPMC_REFUSAL_BAD_EVENT);
	if (!pmc_amd_unit(pmc)->rows)
		return pmc_refuse(request, HWPMC_REFUSAL_NO_CLASS);
	request->counter_mask &= pmc_amd_unit(pmc)->rows;
	return pmc_uncore_check(pmc, request);
}

/*
 * Does pmc_uncore_setup() with the registers of the PMC's row.
 * Context: process, under the owner's lock; sleeps.
 */
int pmc_amd_uncore_setup(struct pmc *pmc, struct hwpmc_allocate *request)
{
	const struct pmc_amd_unit *unit = pmc_amd_unit(pmc);
	unsigned int number = pmc_class_index(pmc) - __ffs(unit->rows);
	struct pmc_uncore_event event = {
		.unit = pmc->config1,
		.driver = unit->driver,
		.select_msr = unit->select_msr + 2 * number,
		.counter_msr = unit->select_msr + 2 * number + 1,
		.enable_bit = ARCH_PERFMON_EVENTSEL_ENABLE,
	};

	pmc_amd_uncore_encode(pmc, &event.perf_config);
	event.select = event.perf_config | event.enable_bit;
	return pmc_uncore_setup(pmc, request, &event);
}

/*
 * Notes which L3 cache and which data fabric this CPU belongs to.
 * Context: on that CPU, with interrupts off.
 */
void pmc_amd_uncore_cpu_reset(void)
{
	unsigned int apic_id, node, eax, ebx, ecx, edx, shift;

	if (!pmc_amd_units[HWPMC_UNIT_L3].rows &&
	    !pmc_amd_units[HWPMC_UNIT_DF].rows)
		return;
	cpuid(PMC_AMD_NODE_LEAF, &apic_id, &ebx, &node, &edx);
	cpuid_count(PMC_AMD_CACHE_LEAF, PMC_AMD_L3_SUBLEAF, &eax, &ebx, &ecx,
		    &edx);
	shift = get_count_order((eax >> 14 & 0xfff) + 1);
	/*
	 * The first Zen has eight APIC ids for each L3, however many are used.
	 */
	if (boot_cpu_data.x86 == 0x18 ||
	    (boot_cpu_data.x86 == 0x17 && boot_cpu_data.x86_model < 0x20))
		shift = 3;
	__this_cpu_write(pmc_amd_instances[HWPMC_UNIT_L3], apic_id >> shift);
	__this_cpu_write(pmc_amd_instances[HWPMC_UNIT_DF], node & 0xff);
}

/*
 * Says which unit holds a row's counter for a CPU, unless the core does.
 * Context: any.
 */
void pmc_amd_uncore_locate(unsigned int index, unsigned int cpu,
			   struct pmc_counter_location *location)
{
	enum hwpmc_unit unit;

	for (unit = HWPMC_UNIT_L3; unit < ARRAY_SIZE(pmc_amd_units); unit++) {
		if (pmc_amd_units[unit].rows & BIT(index)) {
			location->unit = unit;
			location->instance =
				per_cpu(pmc_amd_instances[unit], cpu);
		}
	}
}

/**
 * pmc_amd_uncore_probe() - give rows of the K8 class to the units
 * @index: the first free row, counted within the class
 *
 * Context: process, while the module loads.
 * Return: the number of rows that the class then has.
 */
unsigned int pmc_amd_uncore_probe(unsigned int index)
{
	unsigned int count = PMC_DF_COUNTERS;

	if (boot_cpu_data.x86 < 0x17 || !boot_cpu_has(X86_FEATURE_TOPOEXT))
		return index;
	if (boot_cpu_has(X86_FEATURE_PERFCTR_LLC)) {
		pmc_amd_units[HWPMC_UNIT_L3].rows = (BIT(PMC_L3_COUNTERS) - 1)
						    << index;
		index += PMC_L3_COUNTERS;
	}
	if (!boot_cpu_has(X86_FEATURE_PERFCTR_NB))
		return index;
	if (boot_cpu_has(X86_FEATURE_PERFMON_V2))
		count = cpuid_ebx(PMC_AMD_PERFMON_LEAF) >> 10 & 0x3f;
	/* A class has at most 32 rows. */
	count = min3(count, (unsigned int)PMC_DF_COUNTERS_MAX, 32 - index);
	pmc_amd_units[HWPMC_UNIT_DF].rows = (BIT(count) - 1) << index;
	return index + count;
}
