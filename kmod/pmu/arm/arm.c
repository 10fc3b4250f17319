// SPDX-License-Identifier: GPL-2.0
/*
 * Implements the ARMV8 and ARMV7 classes: finds the PMUs that the kernel
 * drives, and checks that an event exists on them. Each PMU is one type of
 * core.
 */
#include "base/access.h"
#include "count/core_type.h"
#include "pmu/arm/arm.h"
#include "pmu/probe.h"

#define PMC_ARM_COMMON_EVENTS 0x40
#define PMC_ARM_EXTENDED_BASE 0x4000
#define PMC_ARM_CPU_CYCLES    0x11
#define PMC_ARM_CHAIN	      0x1e
#define PMC_ARMV7_CYCLES      0xff
#define PMC_ARM_PMUV3P1	      4

/* The cycle counter has the first row, so that it is the first to be tried. */
#define PMC_ARM_CYCLE_ROW BIT(0)

struct pmc_arm_pmu pmc_arm_pmus[HWPMC_CORE_TYPES_MAX] __read_mostly;
unsigned long pmc_arm_filters[PMC_F_LEVELS + 1] __read_mostly;
static unsigned int pmc_arm_nr_pmus;
static bool pmc_arm_takes_nmi = true;

/*
 * The common events of each 32-bit core. Only some have a register that lists
 * them.
 */
static const struct {
	const char *name;
	u32 common;
} pmc_armv7_cores[] = {
	{ "armv7_cortex_a5", 0x003fffff },  { "armv7_cortex_a7", 0x23ffffff },
	{ "armv7_cortex_a8", 0x0007ffff },  { "armv7_cortex_a9", 0x0007beff },
	{ "armv7_cortex_a12", 0x3bff0f3f }, { "armv7_cortex_a15", 0x3fff0f3f },
	{ "armv7_cortex_a17", 0x3bff0f3f },
};

/* Qualcomm's events name further registers, which only the driver can program. */
static bool pmc_arm_allows_direct(const struct pmc_arm_pmu *pmu)
{
	return pmu->is_v3 || pmu->last_event == PMC_ARMV7_CYCLES;
}

static bool pmc_arm_has_event(const struct pmc_arm_pmu *pmu, u64 event)
{
	if (event == pmu->cycles)
		return true;
	if (event < PMC_ARM_COMMON_EVENTS)
		return pmu->common >> event & 1;
	if (event - PMC_ARM_EXTENDED_BASE < PMC_ARM_COMMON_EVENTS && pmu->is_v3)
		return pmu->extended >> (event - PMC_ARM_EXTENDED_BASE) & 1;
	return event <= pmu->last_event;
}

static u32 pmc_arm_rows_for(const struct pmc_arm_pmu *pmu, u64 event)
{
	if (event != pmu->cycles)
		return ~(u32)PMC_ARM_CYCLE_ROW;
	return pmu->is_v3 ? U32_MAX : PMC_ARM_CYCLE_ROW;
}

static int pmc_arm_check(struct pmc *pmc, struct hwpmc_allocate *request)
{
	bool somewhere = false;
	unsigned int type;

	pmc_for_each_core_type(type, pmc->core_types) {
		const struct hwpmc_encoding *event = &pmc->encodings[type];
		const struct pmc_arm_pmu *pmu = &pmc_arm_pmus[type];

		if (event->config1)
			return pmc_refuse(request, HWPMC_REFUSAL_BAD_EVENT);
		if (pmc_arm_has_event(pmu, event->config))
			request->counter_mask &=
				pmc_arm_rows_for(pmu, event->config);
		else
			pmc->core_types &= ~BIT(type);
	}
	for (type = 0; type < pmc_arm_nr_pmus; type++)
		somewhere |=
			pmc_arm_has_event(&pmc_arm_pmus[type], pmc->config);
	if (!pmc->core_types && !somewhere)
		return pmc_refuse(request, HWPMC_REFUSAL_BAD_EVENT);
	/* The earliest PMUs have no filter, and always count the kernel too. */
	if (!(pmc->class->info.caps & HWPMC_CAP_USER))
		return pmc_access_need_kernel(pmc, request);
	return 0;
}

static int pmc_arm_setup(struct pmc *pmc, struct hwpmc_allocate *request)
{
	struct pmc_hardware_event event = {
		.direct = &pmc_arm_direct,
		.takes_nmi = pmc_arm_takes_nmi,
		.perf_type = PERF_TYPE_RAW,
		.by_core_type = pmc->encodings,
	};
	unsigned int type;

	for (type = 0; type < pmc_arm_nr_pmus; type++)
		if (!pmc_arm_allows_direct(&pmc_arm_pmus[type]))
			event.direct = NULL;
	return pmc_backend_setup(pmc, request, &event);
}

/*
 * Sets this CPU's type. A CPU whose PMU was not seen when the module was loaded
 * gets no type, and PMCs report it as uncovered.
 */
static void pmc_arm_cpu_reset(void)
{
	unsigned int type;

	for (type = 0; type < pmc_arm_nr_pmus; type++)
		if (cpumask_test_cpu(
			    smp_processor_id(),
			    pmc_armpmu_cpus(pmc_arm_pmus[type].driver)))
			pmc_core_type_set(type);
}

static struct pmc_class pmc_arm_class = {
	.info = {
		.class_id = IS_ENABLED(CONFIG_ARM64) ? HWPMC_CLASS_ARMV8 :
						       HWPMC_CLASS_ARMV7,
		.caps = HWPMC_CAP_INTERRUPT | HWPMC_CAP_USER | HWPMC_CAP_SYSTEM |
			HWPMC_CAP_READ | HWPMC_CAP_WRITE,
		.width = 32,
		.nr_rows = PMC_ARM_ROWS_MAX,
	},
	.special_rows = PMC_ARM_CYCLE_ROW,
	.check = pmc_arm_check,
	.setup = pmc_arm_setup,
	.teardown = pmc_backend_teardown,
	.reset_cpu = pmc_arm_cpu_reset,
	.cpu_online = pmc_arm_cpu_online,
};

/*
 * Has the driver encode cycles at some privilege levels into *@select. Returns
 * the CPU's PMU, or NULL if it refuses or is not one of Arm's.
 */
static struct arm_pmu *pmc_arm_encode_cycles(unsigned int cpu, u32 levels,
					     unsigned long *select)
{
	struct perf_event_attr attr = {
		.size = sizeof(attr),
		.type = PERF_TYPE_HARDWARE,
		.config = PERF_COUNT_HW_CPU_CYCLES,
		.disabled = 1,
		.exclude_user = !(levels & HWPMC_F_USER),
		.exclude_kernel = !(levels & HWPMC_F_KERNEL),
		.exclude_hv = !(levels & HWPMC_F_KERNEL),
	};
	/*
	 * A PMU without filters refuses single levels, which needs no warning.
	 */
	struct perf_event *event =
		levels == PMC_F_LEVELS ?
			pmc_cpu_event_probe(cpu) :
			pmc_cpu_event_create(&attr, cpu, NULL, NULL);
	struct pmu *pmu;

	if (IS_ERR(event))
		return NULL;
	pmu = pmc_event_pmu(event);
	*select = pmc_armpmu_select(event);
	perf_event_release_kernel(event);
	return pmc_armpmu_of(pmu);
}

static void pmc_arm_describe(struct pmc_arm_pmu *pmu, struct arm_pmu *driver)
{
	unsigned int i;

	pmu->driver = driver;
	pmu->is_v3 = !str_has_prefix(pmc_armpmu_name(driver), "armv7");
	if (pmu->is_v3) {
		pmc_armpmu_common_events(driver, &pmu->common, &pmu->extended);
		pmu->common &= ~BIT_ULL(PMC_ARM_CHAIN);
		/* Higher bits would be dropped, and another event counted. */
		pmu->last_event =
			pmc_armpmu_version(driver) >= PMC_ARM_PMUV3P1 ? 0xffff :
									0x3ff;
		pmu->cycles = PMC_ARM_CPU_CYCLES;
		return;
	}
	pmu->common = U64_MAX;
	pmu->last_event = 0xfffff;
	pmu->cycles = PMC_ARMV7_CYCLES;
	for (i = 0; i < ARRAY_SIZE(pmc_armv7_cores); i++) {
		if (strcmp(pmc_armpmu_name(driver), pmc_armv7_cores[i].name))
			continue;
		pmu->common = pmc_armv7_cores[i].common;
		pmu->last_event = PMC_ARMV7_CYCLES;
	}
}

static void pmc_arm_add_pmu(struct arm_pmu *driver, unsigned int cpu)
{
	struct hwpmc_class_info *info = &pmc_arm_class.info;
	struct pmc_arm_pmu *pmu = &pmc_arm_pmus[pmc_arm_nr_pmus];
	u32 levels;

	pmc_arm_describe(pmu, driver);
	info->core_types |= BIT(pmc_arm_nr_pmus++);
	info->nr_rows = min_t(u32, info->nr_rows,
			      hweight32((u32)pmc_armpmu_counters(driver)));
	pmc_arm_takes_nmi &= pmc_armpmu_takes_nmi(driver, cpu);

	/*
	 * The filter bits depend on the exception level that the kernel runs
	 * at.
	 */
	for (levels = 1; levels <= PMC_F_LEVELS; levels++) {
		unsigned long select;

		if (pmc_arm_encode_cycles(cpu, levels, &select))
			pmc_arm_filters[levels] = select & ~0xffffUL;
		else
			info->caps &= ~(HWPMC_CAP_USER | HWPMC_CAP_SYSTEM);
	}
}

static bool pmc_arm_knows(const struct arm_pmu *driver)
{
	unsigned int type;

	for (type = 0; type < pmc_arm_nr_pmus; type++)
		if (pmc_arm_pmus[type].driver == driver)
			return true;
	return false;
}

/*
 * Adds the class, if the kernel drives an Arm PMU.
 * Context: process, while the module loads; sleeps, and takes the hotplug lock.
 */
void pmc_arm_probe(void)
{
	unsigned long select;
	unsigned int cpu;

	cpus_read_lock();
	for_each_online_cpu(cpu) {
		struct arm_pmu *driver =
			pmc_arm_encode_cycles(cpu, PMC_F_LEVELS, &select);

		if (driver && !pmc_arm_knows(driver) &&
		    pmc_arm_nr_pmus < HWPMC_CORE_TYPES_MAX)
			pmc_arm_add_pmu(driver, cpu);
	}
	cpus_read_unlock();
	if (pmc_arm_nr_pmus)
		pmc_class_add(&pmc_arm_class);
}
