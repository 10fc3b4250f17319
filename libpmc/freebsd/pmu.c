// SPDX-License-Identifier: BSD-2-Clause
/* FreeBSD's calls that name, list and encode events, built on libpmc/event. */
#include "event/sources/builtin/builtin.h"
#include "event/sources/table_format.h"

#include <stdlib.h>
#include <string.h>

const char *pmc_name_of_event(enum pmc_event event)
{
	const char *name = pmc_soft_name(event);

	name = name ?: pmc_portable_name(event);
	name = name ?: pmc_builtin_name(event);
	name = name ?: pmc_table_name(event);
	if ((uint32_t)event == PMC_CODE_RAW)
		name = "RAW";
	if ((uint32_t)event == PMC_CODE_LIBPFM)
		name = "LIBPFM";
	if (!name)
		pmc_fail(EINVAL, "no event has the code 0x%x", event);
	return name;
}

struct collection {
	enum pmc_class class_id;
	FILE *text; /* the names, each with its NUL */
	int count;
};

static void collect(struct collection *collection, const char *name)
{
	fwrite(name, strlen(name) + 1, 1, collection->text);
	collection->count++;
}

static int collect_own(void *context, const struct pmc_event_info *info)
{
	struct collection *collection = context;

	if (info->class_id == collection->class_id)
		collect(collection, info->name);
	return 0;
}

static int collect_soft(struct pmc_event_walk *walk,
			const struct pmc_event_def *def)
{
	struct collection *collection = walk->context;

	if (def->class_id == collection->class_id)
		collect(collection, def->name);
	return 0;
}

static void collect_class(struct collection *collection)
{
	enum pmc_class class_id = collection->class_id;
	const struct pmc_builtin_class *builtin = pmc_builtin_of(class_id);
	struct pmc_cpu cpu;
	struct pmc_event_walk walk = { &cpu, NULL, collect_soft, collection };

	/* As on FreeBSD, IAP's names are left to the pmc_pmu calls. */
	if (class_id == PMC_CLASS_IAP || pmc_cpu_get(NULL, &cpu))
		return;
	if (builtin) {
		for (size_t i = 0; i < builtin->nr_events; i++)
			collect(collection, builtin->events[i].name);
	} else if (class_id == PMC_CLASS_TSC || class_id == PMC_CLASS_SOFT) {
		pmc_soft_walk(&walk);
		pmc_dynamic_walk(&walk);
	} else if (class_id == cpu.class_id) {
		pmc_event_foreach(NULL, NULL, collect_own, collection);
	}
}

int pmc_event_names_of_class(enum pmc_class class_id, const char ***names,
			     int *nr_names)
{
	struct collection collection = { .class_id = class_id };
	const char **array = NULL;
	char *text = NULL, *cursor;
	size_t bytes;

	if (!names || !nr_names)
		return pmc_fail_null();
	collection.text = open_memstream(&text, &bytes);
	if (!collection.text)
		return pmc_fail_memory();
	collect_class(&collection);
	/*
	 * The names go in the array's own block, since the caller frees only
	 * that.
	 */
	if (!(ferror(collection.text) | fclose(collection.text)) &&
	    collection.count)
		array = malloc(collection.count * sizeof(*array) + bytes);
	if (array) {
		cursor = memcpy(array + collection.count, text, bytes);
		for (int i = 0; i < collection.count; i++) {
			array[i] = cursor;
			cursor += strlen(cursor) + 1;
		}
		*names = array;
		*nr_names = collection.count;
	}
	free(text);
	if (array)
		return 0;
	if (collection.count)
		return pmc_fail_memory();
	return pmc_fail(
		EINVAL,
		"class 0x%x has no list of names here; use pmc_event_foreach",
		class_id);
}

int pmc_pmu_enabled(void)
{
	struct pmc_cpu cpu;

	return !pmc_cpu_get(NULL, &cpu) && !pmc_table_problem(&cpu);
}

enum style {
	NAME,
	DESCRIPTION,
	LONG_DESCRIPTION,
	FULL
};

static int print(void *context, const struct pmc_event_info *info)
{
	switch (*(enum style *)context) {
	case NAME:
		printf("\t%s\n", info->name);
		break;
	case DESCRIPTION:
		printf("%s:\t%s\n", info->name, info->description);
		break;
	case LONG_DESCRIPTION:
		printf("%s:\n%s\n", info->name, info->long_description);
		break;
	case FULL:
		printf("name: %s\ndesc: %s\nlong_desc: %s\nevent: %s\ntopic: %s\n",
		       info->name, info->description, info->long_description,
		       info->encoding, info->topic);
		break;
	}
	return 0;
}

static void print_all(const char *text, enum style style)
{
	pmc_event_foreach(NULL, text, print, &style);
}

void pmc_pmu_print_counters(const char *text)
{
	print_all(text, NAME);
}

void pmc_pmu_print_counter_desc(const char *text)
{
	print_all(text, DESCRIPTION);
}

void pmc_pmu_print_counter_desc_long(const char *text)
{
	print_all(text, LONG_DESCRIPTION);
}

void pmc_pmu_print_counter_full(const char *text)
{
	print_all(text, FULL);
}

uint64_t pmc_pmu_sample_rate_get(const char *spec)
{
	struct pmc_event_resolution resolution = { .size = sizeof(resolution) };

	return pmc_event_resolve(spec, NULL, &resolution) ?
		       PMC_DEFAULT_PERIOD :
		       resolution.default_period;
}

int pmc_pmu_pmcallocate(const char *spec, struct pmc_op_pmcallocate *request)
{
	struct pmc_event_resolution resolution = { .size = sizeof(resolution) };
	const struct pmc_event_encoding *encoding = resolution.encodings;
	uint32_t levels;

	if (pmc_event_resolve(spec, NULL, &resolution))
		return errno;
	/*
	 * Callers expect an event-select value, so prefer the programmable
	 * counter's.
	 */
	if (encoding->class_id == PMC_CLASS_IAF &&
	    resolution.nr_encodings > 1 && !encoding->core_type)
		encoding++;
	levels = encoding->flags & (HWPMC_F_USER | HWPMC_F_KERNEL);
	request->pm_class = encoding->class_id;
	request->pm_ev = resolution.event;
	request->pm_md.pm_config[0] = encoding->config;
	request->pm_md.pm_config[1] = encoding->config1;
	request->pm_caps |= PMC_CAP_READ | PMC_CAP_WRITE;
	if (levels != HWPMC_F_KERNEL)
		request->pm_caps |= PMC_CAP_USER;
	if (levels != HWPMC_F_USER)
		request->pm_caps |= PMC_CAP_SYSTEM;
	if (encoding->flags & HWPMC_F_PRECISE)
		request->pm_caps |= PMC_CAP_PRECISE;
	return 0;
}

const char *pmc_pmu_event_get_by_idx(const char *cpuid, int index)
{
	struct pmc_cpu cpu;
	uint32_t first = pmc_cpu_get(cpuid, &cpu) ? 0 : pmc_table_first(&cpu);

	if (!first || index < 0 || index >= PMC_TABLE_ENTRIES_MAX)
		return NULL;
	return pmc_table_name(first + index);
}

static int visit_alike(struct pmc_event_walk *walk,
		       const struct pmc_event_def *def)
{
	const struct pmc_event_def *wanted = walk->context;

	return def->nr_variants &&
			       def->variants[0].config ==
				       wanted->variants[0].config &&
			       def->variants[0].config1 ==
				       wanted->variants[0].config1 ?
		       def->code :
		       0;
}

int pmc_pmu_idx_get_by_event(const char *cpuid, const char *name)
{
	struct pmc_event_def def;
	struct pmc_cpu cpu;
	struct pmc_event_walk walk = { &cpu, NULL, visit_alike, &def };
	uint32_t code = 0;

	if (!name || pmc_cpu_get(cpuid, &cpu) ||
	    pmc_event_lookup(&cpu, name, &def))
		return -1;
	if (def.source == PMC_EVENT_SOURCE_TABLE)
		code = def.code;
	else if (def.nr_variants && def.class_id == cpu.class_id)
		code = pmc_table_walk(&walk); /* find it by its encoding */
	return code ? (int)(code - pmc_table_first(&cpu)) : -1;
}
