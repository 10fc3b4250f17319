// SPDX-License-Identifier: GPL-2.0
/*
 * Implements the IAP and IAF classes: the programmable and the fixed counters
 * of Intel's architectural PMU.
 */
#include "base/access.h"
#include "pmu/probe.h"
#include "pmu/x86/intel_rules.h"
#include "pmu/x86/x86.h"

#define PMC_INTEL_LEAF		   0xa
#define PMC_INTEL_NO_ANYTHREAD	   BIT(15) /* in the leaf's EDX */
#define PMC_INTEL_FULL_WIDTH	   BIT(13) /* in IA32_PERF_CAPABILITIES */
#define PMC_INTEL_FIXED_GLOBAL_BIT 32

#define PMC_INTEL_TYPE_LEAF 0x1a
#define PMC_INTEL_ATOM	    0x20 /* in the top byte of the leaf's EAX */
#define PMC_INTEL_CRESTMONT 0x20000002 /* the whole of the leaf's EAX */
#define PMC_ARROW_LAKE_H    0xc5 /* the one model with three types */

#define PMC_INTEL_HAS_EXTENDED	BIT(8) /* in EAX of leaf 7, subleaf 1 */
#define PMC_INTEL_EXTENDED_LEAF 0x23
#define PMC_INTEL_HAS_MASKS	BIT(1) /* in its EAX: subleaf 1 is valid */

/* Version 6 adds a second unit mask, and a comparison for equality. */
#define PMC_INTEL_WIDE_BITS (GENMASK_ULL(47, 40) | BIT_ULL(36))

/*
 * The counters of each type of core. Only a hybrid machine has several types.
 */
static struct pmc_intel_core {
	u32 counters;
	u32 fixed;
	const struct pmc_intel_rule *rules;
} pmc_intel_cores[PMC_X86_CORE_TYPES];

/* The kernel's driver knows the fixed counters by these event codes. */
static const u16 pmc_intel_fixed_events[PMC_X86_MAX_FIXED] = {
	0x00c0, /* instructions */
	0x003c, /* core cycles */
	0x0300, /* reference cycles */
	0x0400, /* top-down slots */
};

static const struct pmc_direct *pmc_intel_direct;
static bool pmc_intel_has_anythread;
static u64 pmc_intel_select_bits = PMC_X86_SELECT_BITS;

/* ANYTHREAD counts the sibling's work too, whoever that belongs to. */
static int pmc_intel_check_bits(struct pmc *pmc, struct hwpmc_allocate *request,
				u64 config, u64 allowed)
{
	if (pmc_intel_has_anythread)
		allowed |= HWPMC_X86_ANYTHREAD;
	if (config & ~allowed)
		return pmc_refuse(request, HWPMC_REFUSAL_BAD_EVENT);
	if (config & HWPMC_X86_ANYTHREAD && !pmc->privileged)
		return pmc_refuse(request, HWPMC_REFUSAL_PRIVILEGE);
	return 0;
}

static int pmc_iap_check(struct pmc *pmc, struct hwpmc_allocate *request)
{
	unsigned int type;
	int err;

	pmc_for_each_core_type(type, pmc->core_types) {
		const struct pmc_intel_core *core = &pmc_intel_cores[type];
		u64 config = pmc->encodings[type].config;
		u32 counters = pmc_intel_counters_for(core->rules, config);

		/* Event zero is the kernel's way to name a fixed counter. */
		if (!(config & HWPMC_X86_EVENT(0xff)))
			return pmc_refuse(request, HWPMC_REFUSAL_BAD_EVENT);
		err = pmc_intel_check_bits(pmc, request, config,
					   pmc_intel_select_bits);
		if (err)
			return err;
		request->counter_mask &= core->counters;
		if (counters != PMC_INTEL_KERNEL_ONLY && counters != U8_MAX)
			request->counter_mask &= counters;
	}
	return 0;
}

static int pmc_iaf_check(struct pmc *pmc, struct hwpmc_allocate *request)
{
	unsigned int number = (u8)pmc->config, type;

	if (number >= pmc->class->info.nr_rows)
		return pmc_refuse(request, HWPMC_REFUSAL_BAD_EVENT);
	request->counter_mask &= BIT(number);
	pmc_for_each_core_type(type, pmc->core_types) {
		if (pmc->encodings[type].config != pmc->config ||
		    pmc->encodings[type].config1)
			return pmc_refuse(request, HWPMC_REFUSAL_BAD_EVENT);
		if (!(pmc_intel_cores[type].fixed & BIT(number)))
			pmc->core_types &= ~BIT(type);
	}
	return pmc_intel_check_bits(pmc, request, pmc->config, number);
}

/*
 * The driver drops the bits that it does not know, and would then count
 * something else. An event with an extra register counts nothing while that
 * register is zero, and the threshold of load latency acts only with PEBS.
 */
static bool pmc_iap_is_fully_encoded(const struct perf_event *event)
{
	const struct perf_event_attr *attr = pmc_event_attr(event);
	unsigned int extra_msr = pmc_event_x86_extra_msr(event);

	if (attr->config & PMC_INTEL_WIDE_BITS & ~pmc_event_x86_select(event))
		return false;
	if (extra_msr == MSR_PEBS_LD_LAT_THRESHOLD && !attr->precise_ip)
		return false;
	return !extra_msr == !attr->config1;
}

static int pmc_iap_setup(struct pmc *pmc, struct hwpmc_allocate *request)
{
	struct pmc_hardware_event event = {
		.direct = pmc_intel_direct,
		.needs_shared = pmc->flags & HWPMC_F_PRECISE,
		.takes_nmi = true,
		.perf_type = PERF_TYPE_RAW,
		.by_core_type = pmc->encodings,
		.is_fully_encoded = pmc_iap_is_fully_encoded,
	};
	unsigned int type;

	pmc_for_each_core_type(type, pmc->core_types) {
		const struct hwpmc_encoding *encoding = &pmc->encodings[type];

		event.needs_shared |=
			encoding->config1 ||
			pmc_intel_counters_for(pmc_intel_cores[type].rules,
					       encoding->config) ==
				PMC_INTEL_KERNEL_ONLY;
	}
	return pmc_backend_setup(pmc, request, &event);
}

static int pmc_iaf_setup(struct pmc *pmc, struct hwpmc_allocate *request)
{
	struct pmc_hardware_event event = {
		.direct = pmc_intel_direct,
		.needs_shared = pmc->flags & HWPMC_F_PRECISE,
		.takes_nmi = true,
		.perf_type = PERF_TYPE_RAW,
		.perf_config = pmc_intel_fixed_events[pmc_class_index(pmc)] |
			       (pmc->config & HWPMC_X86_ANYTHREAD),
	};

	return pmc_backend_setup(pmc, request, &event);
}

/* Returns the type of the CPU that this runs on. */
static unsigned int pmc_intel_core_type(void)
{
	unsigned int id;

	if (!boot_cpu_has(X86_FEATURE_HYBRID_CPU))
		return HWPMC_X86_CORE_PERFORMANCE;
	id = cpuid_eax(PMC_INTEL_TYPE_LEAF);
	if (id == PMC_INTEL_CRESTMONT &&
	    boot_cpu_data.x86_model == PMC_ARROW_LAKE_H)
		return HWPMC_X86_CORE_LOW_POWER;
	return id >> 24 == PMC_INTEL_ATOM ? HWPMC_X86_CORE_EFFICIENCY :
					    HWPMC_X86_CORE_PERFORMANCE;
}

static void pmc_intel_cpu_reset(void)
{
	pmc_core_type_set(pmc_intel_core_type());
	pmc_x86_cpu_reset();
}

static void pmc_iap_locate(unsigned int index, unsigned int cpu,
			   struct pmc_counter_location *location)
{
	location->absent =
		!(pmc_intel_cores[pmc_core_type_of(cpu)].counters & BIT(index));
}

static void pmc_iaf_locate(unsigned int index, unsigned int cpu,
			   struct pmc_counter_location *location)
{
	location->absent =
		!(pmc_intel_cores[pmc_core_type_of(cpu)].fixed & BIT(index));
}

static struct pmc_class pmc_iap_class = {
	.info = { .class_id = HWPMC_CLASS_IAP, .caps = PMC_X86_SELECT_CAPS },
	.check = pmc_iap_check,
	.setup = pmc_iap_setup,
	.teardown = pmc_backend_teardown,
	.reset_cpu = pmc_intel_cpu_reset,
	.locate = pmc_iap_locate,
};

static struct pmc_class pmc_iaf_class = {
	.info = { .class_id = HWPMC_CLASS_IAF, .caps = PMC_X86_CAPS },
	.special_rows = U32_MAX,
	/*
	 * Programmable counters can count all these events but reference
	 * cycles.
	 */
	.substitutable_rows = BIT(0) | BIT(1) | BIT(3),
	.check = pmc_iaf_check,
	.setup = pmc_iaf_setup,
	.teardown = pmc_backend_teardown,
	.locate = pmc_iaf_locate,
};

/* From Meteor Lake on, each core of a hybrid lists its own counters. */
static void pmc_intel_read_counter_masks(void *unused)
{
	struct pmc_intel_core *core = &pmc_intel_cores[pmc_intel_core_type()];
	unsigned int eax, ebx, ecx, edx;

	cpuid_count(7, 1, &eax, &ebx, &ecx, &edx);
	if (!(eax & PMC_INTEL_HAS_EXTENDED) ||
	    !(cpuid_eax(PMC_INTEL_EXTENDED_LEAF) & PMC_INTEL_HAS_MASKS))
		return;
	cpuid_count(PMC_INTEL_EXTENDED_LEAF, 1, &eax, &ebx, &ecx, &edx);
	WRITE_ONCE(core->counters, eax & GENMASK(PMC_X86_MAX_COUNTERS - 1, 0));
	WRITE_ONCE(core->fixed, ebx & GENMASK(PMC_X86_MAX_FIXED - 1, 0));
}

/*
 * Fills in pmc_intel_cores[], starting from the counters that leaf 0xA reports
 * for all cores. Returns a bit for each type of a hybrid machine, or else zero.
 */
static u32 pmc_intel_find_cores(unsigned int nr_counters, unsigned int nr_fixed)
{
	unsigned int model = boot_cpu_data.x86 == 6 ? boot_cpu_data.x86_model :
						      0;
	struct pmc_intel_core *big = &pmc_intel_cores[0];
	unsigned int type;

	for (type = 0; type < ARRAY_SIZE(pmc_intel_cores); type++)
		pmc_intel_cores[type] = (struct pmc_intel_core){
			.counters = BIT(nr_counters) - 1,
			.fixed = BIT(nr_fixed) - 1,
			.rules = pmc_intel_rules_of(model, type),
		};
	if (!boot_cpu_has(X86_FEATURE_HYBRID_CPU))
		return 0;
	/*
	 * Alder Lake reports the extra counters of its performance cores only
	 * if firmware has turned the efficiency cores off.
	 */
	if (big->rules == pmc_golden_cove_rules && nr_counters == 6 &&
	    nr_fixed == 3) {
		big->counters = GENMASK(7, 0);
		big->fixed = GENMASK(3, 0);
	}
	on_each_cpu(pmc_intel_read_counter_masks, NULL, true);
	return GENMASK(model == PMC_ARROW_LAKE_H ? HWPMC_X86_CORE_LOW_POWER :
						   HWPMC_X86_CORE_EFFICIENCY,
		       0);
}

static bool pmc_intel_writes_full_width(void)
{
	u64 capabilities;

	return boot_cpu_has(X86_FEATURE_PDCM) &&
	       !rdmsrq_safe(MSR_IA32_PERF_CAPABILITIES, &capabilities) &&
	       capabilities & PMC_INTEL_FULL_WIDTH;
}

static u64 pmc_intel_global_bits(const struct pmc_intel_core *core)
{
	return core->counters | (u64)core->fixed << PMC_INTEL_FIXED_GLOBAL_BIT;
}

static void pmc_intel_describe(unsigned int version)
{
	struct hwpmc_class_info *iap = &pmc_iap_class.info;
	struct hwpmc_class_info *iaf = &pmc_iaf_class.info;
	unsigned int type;
	u64 all = 0;

	for (type = 0; type < ARRAY_SIZE(pmc_intel_cores); type++) {
		all |= pmc_intel_global_bits(&pmc_intel_cores[type]);
		pmc_iap_class.special_rows |= ~pmc_intel_cores[type].counters;
	}
	iap->nr_rows = fls(all);
	iaf->nr_rows = fls(all >> PMC_INTEL_FIXED_GLOBAL_BIT);

	pmc_x86 = (struct pmc_x86_pmu){
		.nr_counters = iap->nr_rows,
		.nr_fixed = iaf->nr_rows,
		.select_msr = MSR_ARCH_PERFMON_EVENTSEL0,
		.counter_msr = MSR_IA32_PMC0,
		.reserved_counter_msr = MSR_ARCH_PERFMON_PERFCTR0,
		.msr_step = 1,
		.global_control_msr = MSR_CORE_PERF_GLOBAL_CTRL,
		.global_status_msr = MSR_CORE_PERF_GLOBAL_STATUS,
		.global_clear_msr = MSR_CORE_PERF_GLOBAL_OVF_CTRL,
		.global_bits = all,
		.width = iaf->nr_rows ? min(iap->width, iaf->width) :
					iap->width,
		.unmask = PMC_X86_UNMASK_LAST,
		/* With this feature, transactions overwrite counter 3. */
		.errata_handled = pmc_intel_cores[0].rules !=
					  pmc_unknown_rules &&
				  version <= 5 &&
				  !boot_cpu_has(X86_FEATURE_TSX_FORCE_ABORT),
	};
	for (type = 0; type < ARRAY_SIZE(pmc_intel_cores); type++)
		pmc_x86.absent_bits[type] =
			all & ~pmc_intel_global_bits(&pmc_intel_cores[type]);
	/* The legacy addresses have room for eight counters. */
	if (version >= 2 && iap->nr_rows <= 8 && pmc_x86.width >= 40 &&
	    pmc_intel_writes_full_width())
		pmc_intel_direct = &pmc_x86_direct;
}

/*
 * Adds IAP, IAF and the uncore's classes, if the CPU is one of Intel's that has
 * them.
 *
 * Context: process, while the module loads; sleeps.
 */
void pmc_intel_probe(void)
{
	struct hwpmc_class_info *iap = &pmc_iap_class.info;
	struct hwpmc_class_info *iaf = &pmc_iaf_class.info;
	unsigned int eax, ebx, ecx, edx, version, nr_counters, nr_fixed = 0;

	if (boot_cpu_data.x86_vendor != X86_VENDOR_INTEL ||
	    !boot_cpu_has(X86_FEATURE_ARCH_PERFMON) || !pmc_kernel_has_pmu())
		return;

	cpuid(PMC_INTEL_LEAF, &eax, &ebx, &ecx, &edx);
	version = eax & 0xff;
	nr_counters = min_t(u32, eax >> 8 & 0xff, PMC_X86_MAX_COUNTERS);
	iap->width = eax >> 16 & 0xff;
	if (version >= 2) {
		nr_fixed = min_t(u32, edx & 0x1f, PMC_X86_MAX_FIXED);
		iaf->width = edx >> 5 & 0xff;
	}
	if (!nr_counters)
		return;
	if (!boot_cpu_has(X86_FEATURE_PEBS)) {
		iap->caps &= ~HWPMC_CAP_PRECISE;
		iaf->caps &= ~HWPMC_CAP_PRECISE;
	}
	pmc_intel_has_anythread = version >= 3 &&
				  !(edx & PMC_INTEL_NO_ANYTHREAD);
	if (version >= 6 || (boot_cpu_data.x86 == 6 &&
			     boot_cpu_data.x86_model == PMC_ARROW_LAKE_H))
		pmc_intel_select_bits |= PMC_INTEL_WIDE_BITS;
	iap->core_types = pmc_intel_find_cores(nr_counters, nr_fixed);
	iaf->core_types = iap->core_types;
	pmc_intel_describe(version);
	/*
	 * Where there are more than four counters, many events need the first
	 * four.
	 */
	pmc_iap_class.prefers_last_rows = iap->nr_rows > 4;

	pmc_class_add(&pmc_iap_class);
	if (iaf->nr_rows)
		pmc_class_add(&pmc_iaf_class);
	pmc_intel_uncore_probe();
}
