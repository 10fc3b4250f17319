// SPDX-License-Identifier: BSD-2-Clause
/*
 * Encodes events for the event-select register of AMD's and Intel's CPUs, and
 * finds the counters that can count them.
 */
#include "event/encode/encode.h"

#include <inttypes.h>
#include <string.h>

#define UMASK_BITS  HWPMC_X86_UMASK(0xff)
#define FILTER_BITS (HWPMC_X86_EDGE | HWPMC_X86_INVERT | HWPMC_X86_CMASK(0xff))

#define CORES_OFFCORE	(CORES_FIXED & ~CORE_MEROM)
#define CORES_ANYTHREAD (CORES(NEHALEM, SKYLAKE) | CORE_SILVERMONT)

/*
 * Event numbers that only some counters count, for events that no table covers.
 * The first row that fits applies. Where the rule depends on the unit mask, the
 * row has the counters that serve for all.
 */
static const struct constraint {
	uint64_t cores;
	uint16_t first, last;
	uint32_t counters;
} constraints[] = {
	{ CORES_P6 | CORE_YONAH, 0xc1, 0xc1, 0x1 },
	{ CORES_P6 | CORES(YONAH, MEROM), 0x11, 0x13, 0x2 },
	{ CORES_P6 | CORES(YONAH, MEROM), 0x10, 0x14, 0x1 },
	{ CORES(YONAH, MEROM), 0x19, 0x19, 0x2 },
	{ CORE_MEROM, 0x18, 0x18, 0x1 },
	{ CORE_MEROM, 0xa1, 0xa1, 0x1 },
	{ CORE_MEROM, 0xc9, 0xc9, 0x1 },
	{ CORE_MEROM, 0xcb, 0xcb, 0x1 },
	{ CORE_NEHALEM, 0x40, 0x4e, 0x3 },
	{ CORES(NEHALEM, WESTMERE), 0x51, 0x51, 0x3 },
	{ CORES(NEHALEM, WESTMERE), 0x63, 0x63, 0x3 },
	{ CORE_WESTMERE, 0x60, 0x60, 0x1 },
	{ CORE_WESTMERE, 0xb3, 0xb3, 0x1 },
	{ CORES(SANDYBRIDGE, HASWELL), 0x48, 0x48, 0x4 },
	{ CORES(SANDYBRIDGE, HASWELL), 0xa3, 0xa3, 0x4 },
	{ CORES(SANDYBRIDGE, HASWELL), 0xcd, 0xcd, 0x8 },
	{ CORES_COVE, 0x2e, 0x2e, 0 },
	{ CORES_COVE, 0x3c, 0x3c, 0 },
	{ CORES_COVE, 0x01, 0x8f, 0xf },
	{ CORES_COVE, 0xa3, 0xa3, 0xf },
	{ CORE_ICELAKE, 0xa8, 0xbd, 0xf },
	{ CORES(SANDYBRIDGE, SKYLAKE) | CORES_COVE, 0xd0, 0xe6, 0xf },
	{ CORE_ICELAKE, 0xef, 0xf4, 0xf },
	{ CORE_BULLDOZER, 0x000, 0x01f, 0x08 },
	{ CORE_BULLDOZER, 0x02d, 0x02e, 0x08 },
	{ CORE_BULLDOZER, 0x08f, 0x08f, 0x01 },
	{ CORE_BULLDOZER, 0x187, 0x188, 0x01 },
	{ CORE_BULLDOZER, 0x1c0, 0x1c0, 0x38 },
	{ CORE_BULLDOZER, 0x0c0, 0x0cf, 0 },
	{ CORE_BULLDOZER, 0x020, 0x1df, 0x07 },
	/* Counts of over 15 a cycle need the odd counter above as well. */
	{ CORES_ZEN, 0x003, 0x003, 0x15 },
};

/* Intel's architectural events, by their bits in CPUID leaf 0xA. */
static const uint16_t architectural[] = { 0x003c, 0x00c0, 0x013c, 0x4f2e,
					  0x412e, 0x00c4, 0x00c5 };

/*
 * The programmable event that counts the same as each fixed counter. Counter 2
 * has none.
 */
static const uint16_t equivalents[] = { 0x00c0, 0x003c, 0, 0x01a4 };

static void put_field(const struct pmc_spec *spec, enum pmc_field field,
		      uint64_t bits, uint64_t *config)
{
	if (spec->given[field])
		*config = (*config & ~bits) | spec->values[field]
						      << __builtin_ctzll(bits);
}

int pmc_x86_put_fields(const struct pmc_spec *spec,
		       const struct pmc_event_def *def, uint64_t *config)
{
	put_field(spec, PMC_FIELD_UMASK, UMASK_BITS, config);
	put_field(spec, PMC_FIELD_CMASK, HWPMC_X86_CMASK(0xff), config);
	put_field(spec, PMC_FIELD_EDGE, HWPMC_X86_EDGE, config);
	put_field(spec, PMC_FIELD_INV, HWPMC_X86_INVERT, config);
	put_field(spec, PMC_FIELD_ANYTHREAD, HWPMC_X86_ANYTHREAD, config);
	if (spec->mask_words) {
		int mask = pmc_mask_value(spec, def->masks);

		if (mask < 0)
			return -1;
		*config = (*config & ~UMASK_BITS) | HWPMC_X86_UMASK(mask);
	}
	return 0;
}

int pmc_x86_qualify(const struct pmc_cpu *cpu, const struct pmc_spec *spec,
		    const struct pmc_event_def *def,
		    struct pmc_variant *variant)
{
	uint64_t *config = &variant->config;

	if (spec->given[PMC_FIELD_UMASK] && (cpu->core & CORES_INTEL) &&
	    *config && !(*config & 0xff))
		return pmc_fail(
			EINVAL,
			"%s is a fixed counter, which has no unit mask; leave out %s",
			spec->label, spec->given[PMC_FIELD_UMASK]);
	if (spec->given[PMC_FIELD_UNIT])
		return pmc_fail(
			EINVAL,
			"unit is for raw events of AMD's Zen; leave it out");
	if (spec->given[PMC_FIELD_CORE_TYPE] && !(cpu->core & CORES_INTEL))
		return pmc_fail(EINVAL,
				"core is for Intel's hybrids; leave it out");
	if (pmc_x86_put_fields(spec, def, config))
		return -1;
	put_field(spec, PMC_FIELD_CONFIG1, UINT64_MAX, &variant->config1);

	if (spec->values[PMC_FIELD_ANYTHREAD] && !(cpu->core & CORES_ANYTHREAD))
		return pmc_fail(
			EINVAL,
			"this CPU (%s) cannot count for both threads of a core; leave out %s",
			cpu->id, spec->given[PMC_FIELD_ANYTHREAD]);
	if (variant->config1 && !(cpu->core & CORES_OFFCORE))
		return pmc_fail(
			EINVAL,
			"this CPU (%s) has no extra event registers; leave out %s",
			cpu->id, spec->given[PMC_FIELD_CONFIG1] ?: "config1");
	/* A raw event or another unit mask may need other counters. */
	if ((cpu->core & CORES_INTEL) &&
	    (!spec->name || spec->given[PMC_FIELD_UMASK]))
		variant->counter_mask = pmc_table_counters(cpu, *config);
	return 0;
}

static uint32_t counters_of(const struct pmc_cpu *cpu, unsigned int event)
{
	for (size_t i = 0; i < PMC_ARRAY_SIZE(constraints); i++)
		if ((constraints[i].cores & cpu->core) &&
		    event >= constraints[i].first &&
		    event <= constraints[i].last)
			return constraints[i].counters;
	return 0;
}

static bool is_absent(const struct pmc_cpu *cpu, uint64_t config)
{
	for (size_t i = 0; i < PMC_ARRAY_SIZE(architectural); i++)
		if ((uint16_t)config == architectural[i])
			return cpu->absent >> i & 1;
	return false;
}

static bool is_offcore(const struct pmc_cpu *cpu, uint64_t config)
{
	uint16_t code = config;

	if (cpu->core & CORE_GOLDENCOVE)
		return code == 0x012a || code == 0x012b;
	return (cpu->core & CORES_OFFCORE) && code == 0x01b7;
}

static bool is_load_latency(const struct pmc_cpu *cpu, uint16_t code)
{
	if (cpu->core & CORES(NEHALEM, WESTMERE))
		return code == 0x100b;
	return code == 0x01cd || code == 0x05d0;
}

static int check_programmable(const struct pmc_cpu *cpu, const char *label,
			      const struct pmc_variant *variant)
{
	if (is_absent(cpu, variant->config))
		return pmc_fail(
			EINVAL,
			"this CPU reports that it cannot count %s; pmcstat -L lists what it can",
			label);
	if (is_offcore(cpu, variant->config) && !variant->config1)
		return pmc_fail(
			EINVAL,
			"%s counts nothing until requests and responses are chosen; add offcore_rsp=N, or use a longer name from pmcstat -L",
			label);
	if ((cpu->core & CORES_ZEN) && pmc_x86_event(variant->config) == 0xfff)
		return pmc_fail(
			EINVAL,
			"event 0xfff only joins two counters, which is done for the events that need it; ask for one of those");
	if ((cpu->core & CORE_ZEN3) && pmc_x86_event(variant->config) == 0x5f)
		return pmc_fail(
			EOPNOTSUPP,
			"%s would count a quarter or less, as it needs a pair of counters that Linux does not give it; count ls_mab_alloc.all_allocations",
			label);
	if ((cpu->core & CORES(BULLDOZER, JAGUAR)) &&
	    (variant->config & 0xe0) == 0xe0)
		return pmc_fail(
			EOPNOTSUPP,
			"%s is an event of the northbridge, which hwpmc does not count; use perf stat -a for it",
			label);
	return 0;
}

static int encode_fixed(const struct pmc_cpu *cpu, const char *label,
			struct pmc_event_encoding encodings[2])
{
	struct pmc_event_encoding given = encodings[0];
	unsigned int number = (given.config >> 8 & 0xff) - 1;
	uint64_t equivalent =
		number < PMC_ARRAY_SIZE(equivalents) ? equivalents[number] : 0;
	unsigned int nr_fixed = cpu->core & CORES_COVE			  ? 4 :
				cpu->core & CORES(LUNARLAKE, INTEL_LATER) ? 7 :
									    3;
	int count = 0;

	if (number >= nr_fixed || given.config1 || given.config >> 32)
		return pmc_fail(
			EINVAL,
			"%s names no fixed counter of this CPU (%s); see pmc.events(7)",
			label, cpu->id);
	given.counter_mask = 0;
	if (!(given.config & FILTER_BITS) && (cpu->core & CORES_FIXED)) {
		encodings[count] = given;
		encodings[count].class_id = PMC_CLASS_IAF;
		encodings[count++].config =
			number | (given.config & HWPMC_X86_ANYTHREAD);
	}
	if (equivalent && !is_absent(cpu, equivalent)) {
		encodings[count] = given;
		encodings[count++].config = (given.config & ~UMASK_BITS) |
					    equivalent;
	}
	return count ?:
		       pmc_fail(
			       EINVAL,
			       "%s needs a fixed counter, which takes no edge, inv or cmask; leave them out",
			       label);
}

int pmc_x86_encode(const struct pmc_cpu *cpu, const char *label,
		   const struct pmc_variant *variant,
		   struct pmc_event_encoding encodings[2])
{
	uint64_t config = variant->config;

	if (config & PMC_X86_MODULE_BITS)
		return pmc_fail(
			EINVAL,
			"config=0x%" PRIx64
			" sets the USR, OS, INT or EN bit; write config=0x%llx, with usr or os",
			config, config & ~PMC_X86_MODULE_BITS);
	encodings[0] = (struct pmc_event_encoding){
		.class_id = cpu->class_id,
		.flags = variant->flags,
		.counter_mask = variant->counter_mask ?:
					counters_of(cpu, pmc_x86_event(config)),
		.core_type = variant->core_type,
		.config = config,
		.config1 = variant->config1,
	};
	if ((cpu->core & CORES_INTEL) && !(config & 0xff))
		return encode_fixed(cpu, label, encodings);
	/* The latency threshold acts only on PEBS. */
	if (is_load_latency(cpu, config) && variant->config1)
		encodings[0].flags |= HWPMC_F_PRECISE;
	return check_programmable(cpu, label, variant) ?: 1;
}
