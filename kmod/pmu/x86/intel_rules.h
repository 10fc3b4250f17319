/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Lists which of Intel's counters can count each event, on the models that get
 * direct mode. This file needs nothing of the kernel but its types, so that a
 * test on the host can compare it with the vendor's event lists.
 */
#ifndef PMC_PMU_X86_INTEL_RULES_H
#define PMC_PMU_X86_INTEL_RULES_H

#include <linux/types.h>

#include <hwpmc/class.h>

/*
 * An event with this set of counters needs an extra register or a fixed
 * counter, and is left to the kernel's driver.
 */
#define PMC_INTEL_KERNEL_ONLY 0
#define PMC_INTEL_WITH_CMASK  0x100
#define PMC_INTEL_ANY_UMASK   (-1)

/* Events from first to last, with this unit mask, may use only some counters. */
struct pmc_intel_rule {
	__u8 first;
	__u8 last;
	__s16 umask;
	__u8 counters;
};

/* clang-format off */
#define PMC_EVENTS(first, last, counters) { first, last, PMC_INTEL_ANY_UMASK, counters }
#define PMC_EVENT(event, counters)	  PMC_EVENTS(event, event, counters)
#define PMC_UMASK(event, umask, counters) { event, event, umask, counters }

/* The first rule that matches applies, and the last matches every event. */
static const struct pmc_intel_rule pmc_goldmont_rules[] = {
	PMC_EVENT(0xb7, PMC_INTEL_KERNEL_ONLY),
	PMC_EVENTS(0x00, 0xff, 0xff),
};

static const struct pmc_intel_rule pmc_gracemont_rules[] = {
	PMC_EVENT(0xb7, PMC_INTEL_KERNEL_ONLY),
	PMC_UMASK(0xd0, 0x05, PMC_INTEL_KERNEL_ONLY),
	PMC_EVENTS(0x00, 0xff, 0xff),
};

static const struct pmc_intel_rule pmc_skylake_rules[] = {
	PMC_EVENT(0xb7, PMC_INTEL_KERNEL_ONLY),
	PMC_EVENT(0xbb, PMC_INTEL_KERNEL_ONLY),
	PMC_EVENT(0xc6, PMC_INTEL_KERNEL_ONLY),
	PMC_EVENT(0xcd, PMC_INTEL_KERNEL_ONLY),
	PMC_UMASK(0xc0, 0x01 | PMC_INTEL_WITH_CMASK, 0xd),
	PMC_UMASK(0xc0, 0x01, 0x2),
	PMC_UMASK(0xa3, 0x14, 0xf),
	PMC_UMASK(0xc4, 0x04, 0xf),
	PMC_UMASK(0xc5, 0x04, 0xf),
	PMC_EVENTS(0xd0, 0xd4, 0xf),
	PMC_EVENTS(0x00, 0xff, 0xff),
};

static const struct pmc_intel_rule pmc_icelake_rules[] = {
	PMC_EVENT(0xb7, PMC_INTEL_KERNEL_ONLY),
	PMC_EVENT(0xbb, PMC_INTEL_KERNEL_ONLY),
	PMC_EVENT(0xc6, PMC_INTEL_KERNEL_ONLY),
	PMC_EVENT(0xcd, PMC_INTEL_KERNEL_ONLY),
	PMC_UMASK(0xc0, 0x01, PMC_INTEL_KERNEL_ONLY),
	PMC_EVENTS(0x03, 0x0a, 0xf),
	PMC_EVENTS(0x1f, 0x28, 0xf),
	PMC_EVENT(0x32, 0xf),
	PMC_EVENTS(0x48, 0x56, 0xf),
	PMC_EVENTS(0x60, 0x8b, 0xf),
	PMC_UMASK(0xa3, 0x04, 0xff),
	PMC_UMASK(0xa3, 0x10, 0xff),
	PMC_UMASK(0xa3, 0x14, 0xff),
	PMC_EVENT(0xa3, 0xf),
	PMC_EVENTS(0xa8, 0xb0, 0xf),
	PMC_EVENTS(0xb8, 0xbd, 0xf),
	PMC_EVENTS(0xd0, 0xe6, 0xf),
	PMC_EVENTS(0xef, 0xf4, 0xf),
	PMC_EVENTS(0x00, 0xff, 0xff),
};

static const struct pmc_intel_rule pmc_golden_cove_rules[] = {
	PMC_EVENTS(0x2a, 0x2b, PMC_INTEL_KERNEL_ONLY),
	PMC_EVENT(0xc6, PMC_INTEL_KERNEL_ONLY),
	PMC_EVENT(0xcd, PMC_INTEL_KERNEL_ONLY),
	PMC_UMASK(0xad, 0x40, PMC_INTEL_KERNEL_ONLY),
	PMC_UMASK(0xc2, 0x04, PMC_INTEL_KERNEL_ONLY),
	PMC_EVENT(0x2e, 0xff),
	PMC_EVENT(0x3c, 0xff),
	PMC_EVENTS(0x01, 0x8f, 0xf),
	PMC_UMASK(0xa3, 0x04, 0xff),
	PMC_UMASK(0xa3, 0x10, 0xff),
	PMC_EVENT(0xa3, 0xf),
	PMC_UMASK(0xa4, 0x04, 0x1),
	PMC_UMASK(0xa4, 0x08, 0x1),
	PMC_EVENT(0xce, 0x1),
	PMC_EVENTS(0xd0, 0xdf, 0xf),
	PMC_EVENTS(0x00, 0xff, 0xff),
};

/*
 * If mode=direct is forced on another model, only architectural events are
 * safe.
 */
static const struct pmc_intel_rule pmc_unknown_rules[] = {
	PMC_UMASK(0x3c, 0x00, 0xff),
	PMC_UMASK(0x3c, 0x01, 0xff),
	PMC_UMASK(0xc0, 0x00, 0xff),
	PMC_UMASK(0xc4, 0x00, 0xff),
	PMC_UMASK(0xc5, 0x00, 0xff),
	PMC_UMASK(0x2e, 0x41, 0xff),
	PMC_UMASK(0x2e, 0x4f, 0xff),
	PMC_EVENTS(0x00, 0xff, PMC_INTEL_KERNEL_ONLY),
};

/* clang-format on */

/**
 * pmc_intel_rules_of() - the rules for one type of core
 * @model: the model of a CPU of family 6
 * @core_type: an enum hwpmc_x86_core_type
 *
 * Context: any.
 */
static inline const struct pmc_intel_rule *
pmc_intel_rules_of(unsigned int model, unsigned int core_type)
{
	switch (model) {
	case 0x5c: /* Goldmont */
	case 0x5f:
	case 0x7a:
	case 0x86: /* Tremont */
	case 0x96:
	case 0x9c:
		return pmc_goldmont_rules;
	case 0x4e: /* Skylake */
	case 0x55:
	case 0x5e:
	case 0x8e: /* Kaby Lake */
	case 0x9e:
	case 0xa5: /* Comet Lake */
	case 0xa6:
		return pmc_skylake_rules;
	case 0x6a: /* Ice Lake */
	case 0x6c:
	case 0x7d:
	case 0x7e:
	case 0x8c: /* Tiger Lake */
	case 0x8d:
	case 0xa7: /* Rocket Lake */
		return pmc_icelake_rules;
	case 0x8f: /* Sapphire Rapids */
	case 0xcf: /* Emerald Rapids */
		return pmc_golden_cove_rules;
	case 0xbe: /* Alder Lake-N */
		return pmc_gracemont_rules;
	case 0x97: /* Alder Lake */
	case 0x9a:
	case 0xb7: /* Raptor Lake */
	case 0xba:
	case 0xbf:
		return core_type == HWPMC_X86_CORE_PERFORMANCE ?
			       pmc_golden_cove_rules :
			       pmc_gracemont_rules;
	default:
		return pmc_unknown_rules;
	}
}

/**
 * pmc_intel_counters_for() - a bit for each counter that can count an event
 * @rule: the first of a core's rules
 * @config: the event select
 *
 * Context: any.
 */
static inline unsigned int
pmc_intel_counters_for(const struct pmc_intel_rule *rule, __u64 config)
{
	__u8 event = config, umask = config >> 8;
	int cmask = config & HWPMC_X86_CMASK(0xff) ? PMC_INTEL_WITH_CMASK : 0;

	for (;; rule++)
		if (event >= rule->first && event <= rule->last &&
		    (rule->umask == PMC_INTEL_ANY_UMASK ||
		     rule->umask == umask || rule->umask == (umask | cmask)))
			return rule->counters;
}

#endif /* PMC_PMU_X86_INTEL_RULES_H */
