// SPDX-License-Identifier: BSD-2-Clause
/* Encodes the events of Nehalem's uncore, and of Zen's L3 and data fabric. */
#include "event/encode/encode.h"

#include <inttypes.h>

#define SELECT_BITS 0xffffULL /* an event and a unit mask of eight bits */
#define UCP_FIXED   0xff /* Linux's number for the fixed counter */

#define L3_BITS(masks) (SELECT_BITS | (masks))
#define L3_ZEN1_MASKS  0xff0f000000000000ULL
#define L3_ZEN3_MASKS  0x0307dc0000000000ULL
#define DF_ZEN1_BITS   (SELECT_BITS | HWPMC_X86_EVENT(0xf00))
#define DF_ZEN4_BITS   0x3f0f00ffffULL

static bool is_intel(const struct pmc_event_def *def)
{
	return def->class_id == PMC_CLASS_UCP || def->class_id == PMC_CLASS_UCF;
}

bool pmc_is_uncore(const struct pmc_event_def *def)
{
	return is_intel(def) ||
	       (def->class_id == PMC_CLASS_K8 && def->variants[0].config1);
}

/* Returns the bits of the unit's register that the module accepts. */
static uint64_t valid_bits(const struct pmc_cpu *cpu,
			   const struct pmc_event_def *def)
{
	if (def->class_id == PMC_CLASS_UCF)
		return 0;
	if (def->class_id == PMC_CLASS_UCP)
		return SELECT_BITS | HWPMC_X86_EDGE | HWPMC_X86_INVERT |
		       HWPMC_X86_CMASK(0xff);
	if (def->variants[0].config1 == HWPMC_UNIT_L3)
		return L3_BITS(cpu->core & CORES(ZEN1, ZEN2) ? L3_ZEN1_MASKS :
							       L3_ZEN3_MASKS);
	return cpu->core & CORES(ZEN1, ZEN3) ? DF_ZEN1_BITS : DF_ZEN4_BITS;
}

static bool applies(const struct pmc_event_def *def, enum pmc_field field)
{
	switch (field) {
	case PMC_FIELD_EVENT:
	case PMC_FIELD_CONFIG:
		return true;
	case PMC_FIELD_UMASK:
		return def->class_id != PMC_CLASS_UCF;
	case PMC_FIELD_CMASK:
	case PMC_FIELD_EDGE:
	case PMC_FIELD_INV:
		return def->class_id == PMC_CLASS_UCP;
	case PMC_FIELD_UNIT:
		return !def->name[0] && !is_intel(def);
	default:
		return false;
	}
}

static int check_qualifiers(const struct pmc_spec *spec,
			    const struct pmc_event_def *def)
{
	if (spec->flags && spec->flags != (HWPMC_F_USER | HWPMC_F_KERNEL))
		return pmc_fail(
			EINVAL,
			"%s is counted outside the cores, whatever they are running; leave out usr, os, precise and irqoff",
			spec->label);
	for (int field = 0; field < PMC_NR_FIELDS; field++)
		if (spec->given[field] && !applies(def, field))
			return pmc_fail(
				EINVAL,
				"%s does not apply to %s, which is counted outside the cores; leave it out",
				spec->given[field], spec->label);
	return 0;
}

int pmc_uncore_encode(const struct pmc_cpu *cpu, const struct pmc_spec *spec,
		      const struct pmc_event_def *def,
		      struct pmc_event_encoding *encoding)
{
	uint64_t config = def->variants[0].config, stray;

	if (!is_intel(def) && !(cpu->core & CORES_ZEN))
		return pmc_fail(
			EINVAL,
			"this CPU (%s) has no L3 or fabric counters that hwpmc counts; leave out unit",
			cpu->id);
	if (check_qualifiers(spec, def) ||
	    pmc_x86_put_fields(spec, def, &config))
		return -1;
	stray = config & ~valid_bits(cpu, def);
	if (stray)
		return pmc_fail(
			EINVAL,
			"%s sets the bits 0x%" PRIx64
			", which its unit does not take on this CPU (%s); see pmc.events(7)",
			spec->label, stray, cpu->id);
	if (def->class_id == PMC_CLASS_UCP && (uint8_t)config == UCP_FIXED)
		return pmc_fail(
			EINVAL,
			"event 0xff stands for the uncore's fixed counter; write ucf-uclock");
	*encoding = (struct pmc_event_encoding){
		.class_id = def->class_id,
		.config = config,
		.config1 = def->variants[0].config1,
	};
	return 1;
}

void pmc_uncore_format(const struct pmc_event_def *def, char *text, size_t size)
{
	const struct pmc_variant *variant = &def->variants[0];
	const char *prefix = def->class_id == PMC_CLASS_UCP ? "ucp-" : "";
	const char *unit = is_intel(def)		     ? "" :
			   variant->config1 == HWPMC_UNIT_L3 ? ",unit=l3" :
							       ",unit=df";

	if (def->class_id == PMC_CLASS_UCF)
		snprintf(text, size, "ucf-event=0x0");
	else if (variant->config & ~DF_ZEN1_BITS)
		snprintf(text, size, "%sconfig=0x%" PRIx64 "%s", prefix,
			 variant->config, unit);
	else
		snprintf(text, size, "%sevent=0x%x,umask=0x%x%s", prefix,
			 pmc_x86_event(variant->config),
			 (unsigned int)(variant->config >> 8 & 0xff), unit);
}
