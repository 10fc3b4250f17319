// SPDX-License-Identifier: BSD-2-Clause
/*
 * Turns a definition and its qualifiers into encodings, and writes a definition
 * as a raw spec. What is particular to a family of CPUs is in the other files
 * here.
 */
#include "event/encode/encode.h"

#include <inttypes.h>
#include <string.h>

#define FIXED_COUNTERS 7

static bool is_evtsel(const struct pmc_cpu *cpu,
		      const struct pmc_event_def *def)
{
	return def->class_id == cpu->class_id && (cpu->core & CORES_EVTSEL);
}

static uint64_t largest_event(const struct pmc_cpu *cpu, int class_id)
{
	switch (class_id) {
	case PMC_CLASS_TSC:
	case PMC_CLASS_UCF:
		return 0;
	case PMC_CLASS_IAF:
		return FIXED_COUNTERS - 1;
	case PMC_CLASS_P5:
	case PMC_CLASS_OCTEON:
		return 0x7f;
	case PMC_CLASS_K8:
		return cpu->core == CORE_K8 ? 0xff : 0xfff;
	case PMC_CLASS_ARMV8:
	case PMC_CLASS_SOFT:
		return 0xffff;
	case PMC_CLASS_P4:
	case PMC_CLASS_PPC7450:
	case PMC_CLASS_PPC970:
	case PMC_CLASS_E500:
	case PMC_CLASS_GENERIC:
		return UINT64_MAX;
	default:
		return 0xff;
	}
}

int pmc_event_define_raw(const struct pmc_cpu *cpu, const struct pmc_spec *spec,
			 struct pmc_event_def *def)
{
	int class_id = spec->class_id < 0 ? (int)cpu->class_id : spec->class_id;
	bool whole = spec->given[PMC_FIELD_CONFIG];
	uint64_t number =
		spec->values[whole ? PMC_FIELD_CONFIG : PMC_FIELD_EVENT];
	uint64_t largest = largest_event(cpu, class_id);
	struct pmc_variant *variant = &def->variants[0];

	*def = (struct pmc_event_def){
		.code = PMC_CODE_RAW,
		.class_id = class_id == PMC_CLASS_IAF ? PMC_CLASS_IAP :
							class_id,
		.nr_variants = 1,
	};
	whole = whole && class_id != PMC_CLASS_IAF &&
		(is_evtsel(cpu, def) || class_id == PMC_CLASS_UCP);
	if (!whole && number > largest)
		return pmc_fail(
			EINVAL,
			"event 0x%" PRIx64
			" is too large for class %s; the most is 0x%" PRIx64,
			number, pmc_name_of_class(class_id), largest);
	if (class_id == PMC_CLASS_IAF)
		variant->config = PMC_FIXED(number);
	else if (class_id == PMC_CLASS_SOFT)
		pmc_soft_define(cpu, number, def);
	else if (is_evtsel(cpu, def) && !whole)
		variant->config = HWPMC_X86_EVENT(number);
	else
		variant->config = number;
	if (class_id == PMC_CLASS_GENERIC)
		variant->config1 = HWPMC_GENERIC_RAW;
	if (class_id == PMC_CLASS_K8)
		variant->config1 = spec->values[PMC_FIELD_UNIT];
	return 0;
}

static void format_evtsel(const struct pmc_variant *variant, char *text,
			  size_t size)
{
	uint64_t config = variant->config;
	char cmask[16] = "", extra[64] = "";

	if (config & HWPMC_X86_CMASK(0xff))
		snprintf(cmask, sizeof(cmask), ",cmask=%u",
			 (unsigned int)(config >> 24 & 0xff));
	if (variant->config1)
		snprintf(extra, sizeof(extra), ",config1=0x%" PRIx64,
			 variant->config1);
	if (pmc_core_type_word(variant->core_type))
		snprintf(extra + strlen(extra), sizeof(extra) - strlen(extra),
			 ",core=%s", pmc_core_type_word(variant->core_type));
	if (config >> 36)
		snprintf(text, size, "config=0x%" PRIx64 "%s", config, extra);
	else
		snprintf(text, size, "event=0x%x,umask=0x%x%s%s%s%s%s",
			 pmc_x86_event(config),
			 (unsigned int)(config >> 8 & 0xff), cmask,
			 config & HWPMC_X86_EDGE ? ",edge" : "",
			 config & HWPMC_X86_INVERT ? ",inv" : "",
			 config & HWPMC_X86_ANYTHREAD ? ",anythread" : "",
			 extra);
}

void pmc_event_format(const struct pmc_cpu *cpu,
		      const struct pmc_event_def *def, char *text, size_t size)
{
	const struct pmc_variant *variant = &def->variants[0];

	if (pmc_is_uncore(def))
		pmc_uncore_format(def, text, size);
	else if (is_evtsel(cpu, def))
		format_evtsel(variant, text, size);
	else if (def->class_id == PMC_CLASS_GENERIC && !variant->config1)
		snprintf(text, size, "%s", def->name);
	else if (def->class_id == PMC_CLASS_P5 &&
		 variant->config & HWPMC_P5_CLOCKS)
		snprintf(text, size, "event=0x%x,duration",
			 (uint8_t)variant->config);
	else if (def->class_id == cpu->class_id)
		snprintf(text, size, "event=0x%" PRIx64, variant->config);
	else
		snprintf(text, size, "%s-event=0x%" PRIx64,
			 pmc_name_of_class(def->class_id), variant->config);
}

static bool takes_field(const struct pmc_cpu *cpu,
			const struct pmc_event_def *def, int field)
{
	if (field == PMC_FIELD_DURATION)
		return def->class_id == PMC_CLASS_P5;
	if (def->class_id == PMC_CLASS_P4)
		return field >= PMC_FIELD_UMASK && field <= PMC_FIELD_INV;
	return is_evtsel(cpu, def);
}

static int check_qualifiers(const struct pmc_cpu *cpu,
			    const struct pmc_spec *spec,
			    const struct pmc_event_def *def)
{
	for (int field = PMC_FIELD_CONFIG1; field < PMC_NR_FIELDS; field++)
		if (spec->given[field] && spec->values[field] &&
		    !takes_field(cpu, def, field))
			return pmc_fail(
				EINVAL,
				"%s does not apply to %s, of class %s; leave it out",
				spec->given[field], spec->label,
				pmc_name_of_class(def->class_id));
	if (def->class_id == PMC_CLASS_TSC && spec->flags)
		return pmc_fail(
			EINVAL,
			"the time stamp counter takes no qualifiers; use cycles instead");
	return 0;
}

/*
 * Returns whether one encoding would miss or miscount some of an Arm host's
 * cores.
 */
static bool depends_on_core(const struct pmc_cpu *cpu,
			    const struct pmc_event_def *def)
{
	if (!cpu->is_host || def->class_id != cpu->class_id)
		return false;
	return def->source >= PMC_EVENT_SOURCE_TABLE && pmc_arm_is_mixed(cpu) &&
	       !pmc_arm_all_have(cpu, def->name);
}

static int check_countable(const struct pmc_cpu *cpu,
			   const struct pmc_spec *spec,
			   const struct pmc_event_def *def)
{
	if (def->unit)
		return pmc_fail(
			EOPNOTSUPP,
			"%s is an event of the uncore unit %s, which hwpmc does not count; use perf stat -a for it",
			spec->label, def->unit);
	if (!def->nr_variants)
		return pmc_fail(EINVAL,
				"this CPU (%s) has no known event for %s; %s",
				cpu->id, spec->label,
				pmc_names_problem(cpu) ?:
					"pmcstat -L lists those it has");
	if (depends_on_core(cpu, def))
		return pmc_fail(
			EOPNOTSUPP,
			"%s is not the same event on all of this CPU's types of core, so a total would be wrong; use one that is, such as instructions or cycles",
			spec->label);
	return 0;
}

/* Writes up to two encodings, and returns how many, or -1. */
static int encode_variant(const struct pmc_cpu *cpu,
			  const struct pmc_spec *spec,
			  const struct pmc_event_def *def,
			  struct pmc_variant variant,
			  struct pmc_event_encoding encodings[2])
{
	if (pmc_is_uncore(def))
		return pmc_uncore_encode(cpu, spec, def, encodings);
	if (check_qualifiers(cpu, spec, def))
		return -1;
	variant.flags |= spec->flags;
	if (spec->values[PMC_FIELD_DURATION])
		variant.config |= HWPMC_P5_CLOCKS;
	if (def->class_id == PMC_CLASS_P4 &&
	    pmc_p4_qualify(spec, def, &variant.config))
		return -1;
	if (is_evtsel(cpu, def)) {
		struct pmc_cpu core = pmc_cpu_of_type(cpu, variant.core_type);

		if (pmc_x86_qualify(&core, spec, def, &variant))
			return -1;
		return pmc_x86_encode(&core, spec->label, &variant, encodings);
	}
	encodings[0] = (struct pmc_event_encoding){
		.class_id = def->class_id,
		.flags = variant.flags,
		.counter_mask = variant.counter_mask,
		.config = variant.config,
		.config1 = variant.config1,
	};
	return 1;
}

/*
 * Where Linux drives a PMU whose own class the module lacks, the module offers
 * it as GENERIC, which takes the same number as a raw code.
 */
static bool has_generic_equivalent(enum pmc_class class_id)
{
	switch (class_id) {
	case PMC_CLASS_TSC:
	case PMC_CLASS_SOFT:
	case PMC_CLASS_K8:
	case PMC_CLASS_IAP:
	case PMC_CLASS_UCF:
	case PMC_CLASS_UCP:
	case PMC_CLASS_P5:
	case PMC_CLASS_GENERIC:
		return false;
	default:
		return true;
	}
}

/*
 * Adds the alternatives that the spec's class prefix allows, which include that
 * class's GENERIC equivalent. A type of core gets only its first alternative.
 */
static void add_alternatives(const struct pmc_spec *spec,
			     const struct pmc_event_encoding *alternatives,
			     int count, struct pmc_event_resolution *resolution)
{
	for (int i = 0; i < count; i++) {
		int class_id = alternatives[alternatives[i].class_id ==
							    PMC_CLASS_GENERIC ?
						    0 :
						    i]
				       .class_id;

		if (spec->class_id >= 0 && spec->class_id != class_id &&
		    spec->class_id != (int)alternatives[i].class_id)
			continue;
		resolution->encodings[resolution->nr_encodings++] =
			alternatives[i];
		if (alternatives[i].core_type != PMC_CORE_ANY)
			return;
	}
}

/* Applies the qualifier core, which keeps only that type's variant. */
static int select_core_type(const struct pmc_cpu *cpu,
			    const struct pmc_spec *spec,
			    struct pmc_event_def *def)
{
	enum pmc_core_type type = spec->values[PMC_FIELD_CORE_TYPE];

	if (!spec->given[PMC_FIELD_CORE_TYPE] || def->class_id != PMC_CLASS_IAP)
		return 0;
	if (!pmc_is_hybrid(cpu))
		return pmc_fail(
			EINVAL,
			"this CPU (%s) has one type of core; leave out core",
			cpu->id);
	for (unsigned int i = 0; i < def->nr_variants; i++) {
		struct pmc_variant variant = def->variants[i];

		if (variant.core_type && variant.core_type != type)
			continue;
		variant.core_type = type;
		def->variants[0] = variant;
		def->nr_variants = 1;
		return 0;
	}
	return pmc_fail(EINVAL, "the %s cores lack %s; leave out core",
			pmc_core_type_word(type), spec->label);
}

int pmc_event_encode(const struct pmc_cpu *cpu, const struct pmc_spec *spec,
		     const struct pmc_event_def *def,
		     struct pmc_event_resolution *resolution)
{
	struct pmc_event_def selected = *def;
	struct pmc_event_encoding alternatives[2];

	if (check_countable(cpu, spec, def) ||
	    select_core_type(cpu, spec, &selected))
		return -1;
	def = &selected;
	resolution->nr_encodings = 0;
	for (unsigned int i = 0; i < def->nr_variants; i++) {
		int count = encode_variant(cpu, spec, def, def->variants[i],
					   alternatives);

		if (count < 0)
			return -1;
		if (has_generic_equivalent(def->class_id))
			alternatives[count++] = (struct pmc_event_encoding){
				.class_id = PMC_CLASS_GENERIC,
				.flags = alternatives[0].flags,
				.config = alternatives[0].config,
				.config1 = HWPMC_GENERIC_RAW,
			};
		add_alternatives(spec, alternatives, count, resolution);
	}
	if (!resolution->nr_encodings)
		return pmc_fail(
			EINVAL,
			"%s is not of class %s on this CPU (%s); leave out the prefix",
			spec->name ?: spec->label,
			pmc_name_of_class(spec->class_id), cpu->id);
	return 0;
}
