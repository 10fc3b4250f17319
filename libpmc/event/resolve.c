// SPDX-License-Identifier: BSD-2-Clause
/*
 * Resolves a spec to its encodings, lists a CPU's events, and finds the event
 * that has a given encoding.
 */
#include "event/encode/encode.h"
#include "event/text.h"

#include <string.h>
#include <sys/param.h>

/* The size of the struct in the first release. */
#define RESOLUTION_SIZE_MIN                                 \
	(offsetof(struct pmc_event_resolution, encodings) + \
	 PMC_EVENT_ENCODINGS_MAX * sizeof(struct pmc_event_encoding))

static int check_prefix(const struct pmc_cpu *cpu, const struct pmc_spec *spec)
{
	int class_id = spec->class_id;

	if (class_id < 0 || class_id == (int)cpu->class_id ||
	    class_id == PMC_CLASS_TSC || class_id == PMC_CLASS_SOFT ||
	    class_id == PMC_CLASS_GENERIC ||
	    (class_id == PMC_CLASS_IAF && (cpu->core & CORES_FIXED)))
		return 0;
	if (cpu->class_id == PMC_CLASS_IAP &&
	    (class_id == PMC_CLASS_UCF || class_id == PMC_CLASS_UCP))
		return pmc_has_intel_uncore(cpu) ?
			       0 :
			       pmc_fail(
				       EOPNOTSUPP,
				       "%s is an uncore event, and of Intel's uncores hwpmc counts only Nehalem's and Westmere's; use perf stat -a for it",
				       spec->label);
	return pmc_fail(
		EINVAL,
		"%s is of class %s, but this CPU (%s) has class %s; pmcstat -L lists its events",
		spec->label, pmc_name_of_class(class_id), cpu->id,
		pmc_name_of_class(cpu->class_id));
}

/* Names a raw event by its fields, after the qualifiers have been applied. */
static void name_raw(const struct pmc_cpu *cpu, struct pmc_event_def *def,
		     struct pmc_event_resolution *resolution)
{
	const struct pmc_event_encoding *first = &resolution->encodings[0];

	def->class_id = first->class_id;
	def->variants[0].config = first->config;
	def->variants[0].config1 = first->config1;
	def->variants[0].core_type = first->core_type;
	if (first->class_id == PMC_CLASS_IAF) {
		def->class_id = PMC_CLASS_IAP;
		def->variants[0].config = PMC_FIXED(first->config & 0xff) |
					  (first->config & ~0xffULL);
	}
	pmc_event_format(cpu, def, resolution->name, sizeof(resolution->name));
}

int pmc_event_resolve(const char *spec, const char *cpuid,
		      struct pmc_event_resolution *resolution)
{
	struct pmc_event_resolution result = { 0 };
	struct pmc_event_def def;
	struct pmc_spec parsed;
	struct pmc_cpu cpu;

	if (!resolution || resolution->size < RESOLUTION_SIZE_MIN)
		return pmc_fail(
			EINVAL,
			"pmc_event_resolve: set the size field to the size of the struct");
	if (pmc_cpu_get(cpuid, &cpu) || pmc_spec_parse(spec, &parsed) ||
	    check_prefix(&cpu, &parsed) ||
	    (parsed.name ? pmc_event_lookup(&cpu, parsed.name, &def) :
			   pmc_event_define_raw(&cpu, &parsed, &def)) ||
	    pmc_event_encode(&cpu, &parsed, &def, &result))
		return -1;

	result.size = MIN(resolution->size, sizeof(result));
	result.event = def.code;
	result.rate_hz = def.rate_hz;
	result.default_period = def.period ?: PMC_DEFAULT_PERIOD;
	if (def.name[0])
		memcpy(result.name, def.name, sizeof(result.name));
	else
		name_raw(&cpu, &def, &result);
	memcpy(resolution, &result, result.size);
	return 0;
}

/* Encodes a definition as it stands, with no qualifiers. */
static int encode_plain(const struct pmc_cpu *cpu,
			const struct pmc_event_def *def,
			struct pmc_event_resolution *resolution)
{
	static const struct pmc_spec plain = { .label = "",
					       .name = "",
					       .class_id = -1 };

	return pmc_event_encode(cpu, &plain, def, resolution);
}

struct listing {
	const char *text;
	int (*visit)(void *context, const struct pmc_event_info *info);
	void *context;
};

static int visit_listed(struct pmc_event_walk *walk,
			const struct pmc_event_def *def)
{
	const struct listing *listing = walk->context;
	struct pmc_event_resolution resolution;
	char encoding[PMC_EVENT_NAME_MAX];
	struct pmc_event_info info = {
		.size = sizeof(info),
		.name = def->name,
		.description = def->description ?: "",
		.topic = def->topic ?: "",
		.encoding = encoding,
		.default_period = def->period ?: PMC_DEFAULT_PERIOD,
		.source = def->source,
	};

	if (!pmc_name_contains(def->name, listing->text) ||
	    encode_plain(walk->cpu, def, &resolution))
		return 0;
	info.long_description = def->long_description ?: info.description;
	info.class_id = resolution.encodings[0].class_id;
	pmc_event_format(walk->cpu, def, encoding, sizeof(encoding));
	return listing->visit(listing->context, &info);
}

int pmc_event_foreach(const char *cpuid, const char *text,
		      int (*visit)(void *context,
				   const struct pmc_event_info *info),
		      void *context)
{
	char clean[PMC_EVENT_SPEC_MAX];
	struct listing listing = { clean, visit, context };
	struct pmc_cpu cpu;
	struct pmc_event_walk walk = { &cpu, NULL, visit_listed, &listing };

	if (pmc_cpu_get(cpuid, &cpu) ||
	    pmc_event_clean("event", text ?: "", clean, sizeof(clean)))
		return -1;
	return pmc_event_walk_all(&walk);
}

const char *pmc_event_table_problem(const char *cpuid)
{
	struct pmc_cpu cpu;

	return pmc_cpu_get(cpuid, &cpu) ? pmc_last_error() :
					  pmc_names_problem(&cpu);
}

static int visit_same(struct pmc_event_walk *walk,
		      const struct pmc_event_def *def)
{
	const struct hwpmc_row_info *row = walk->context;
	struct pmc_event_resolution resolution;

	if (encode_plain(walk->cpu, def, &resolution))
		return 0;
	for (uint32_t i = 0; i < resolution.nr_encodings; i++) {
		const struct pmc_event_encoding *encoding =
			&resolution.encodings[i];

		if (encoding->class_id == row->class_id &&
		    encoding->config == row->config &&
		    encoding->config1 == row->config1 &&
		    (!encoding->core_type ||
		     encoding->core_type ==
			     row->core_type + PMC_CORE_PERFORMANCE))
			return def->code;
	}
	return 0;
}

enum pmc_event pmc_event_identify(const struct hwpmc_row_info *row)
{
	struct hwpmc_row_info wanted = *row;
	struct pmc_cpu cpu;
	struct pmc_event_walk walk = { &cpu, NULL, visit_same, &wanted };
	int code;

	if (row->class_id == PMC_CLASS_SOFT)
		return PMC_CODE_SOFT + (uint16_t)row->config;
	if (row->class_id == PMC_CLASS_TSC)
		return PMC_CODE_TSC;
	if (pmc_cpu_get(NULL, &cpu))
		return PMC_CODE_RAW;
	code = pmc_portable_walk(&walk);
	code = code ?: pmc_table_walk(&walk);
	code = code ?: pmc_builtin_walk(&walk);
	return code ?: PMC_CODE_RAW;
}
