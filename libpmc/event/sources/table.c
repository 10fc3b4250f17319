// SPDX-License-Identifier: BSD-2-Clause
/* Defines events from the compiled copy of Linux's table for a CPU. */
#include <string.h>

#include "event/sources/table_file.h"

static const char *string_at(const struct pmc_table *table, uint32_t offset)
{
	const char *string = table->strings + le32toh(offset);

	return *string ? string : NULL;
}

static const char *name_at(const struct pmc_table *table, uint32_t index)
{
	return table->strings + le32toh(table->entries[index].name);
}

static uint32_t code_at(const struct pmc_table *table, uint32_t index)
{
	return PMC_CODE_TABLE + table->model * PMC_TABLE_ENTRIES_MAX + index;
}

/* Returns the index of the first entry that does not sort before name. */
static uint32_t lower_bound(const struct pmc_table *table, const char *name)
{
	uint32_t low = 0, high = table->nr_entries;

	while (low < high) {
		uint32_t middle = low + (high - low) / 2;

		if (pmc_name_compare(name_at(table, middle), name) < 0)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

static void add_variant(const struct pmc_cpu *cpu,
			const struct pmc_table_entry *entry,
			struct pmc_event_def *def)
{
	enum pmc_core_type type = le32toh(entry->core_type);

	if (def->nr_variants == PMC_VARIANTS_MAX ||
	    (type && cpu->only_type && type != cpu->only_type))
		return;
	/* An entry that serves every type of core must be the only variant. */
	if (def->nr_variants && (!type || !def->variants[0].core_type))
		return;
	def->variants[def->nr_variants++] = (struct pmc_variant){
		.config = le64toh(entry->config),
		.config1 = cpu->class_id == PMC_CLASS_GENERIC ?
				   HWPMC_GENERIC_RAW :
				   le64toh(entry->config1),
		.counter_mask = le32toh(entry->counter_mask),
		.core_type = cpu->only_type ? PMC_CORE_ANY : type,
	};
}

/*
 * Merges an event's variants into one if every type of core encodes it alike.
 */
static void merge_variants(const struct pmc_table *table,
			   struct pmc_event_def *def)
{
	struct pmc_variant merged = def->variants[0];
	uint32_t types = 0;

	for (unsigned int i = 0; i < def->nr_variants; i++) {
		const struct pmc_variant *variant = &def->variants[i];

		if (variant->config != merged.config ||
		    variant->config1 != merged.config1)
			return;
		merged.counter_mask &= variant->counter_mask;
		types |= 1U << variant->core_type;
	}
	if (def->nr_variants < 2 || types != table->core_types ||
	    (!merged.counter_mask && def->variants[0].counter_mask))
		return;
	merged.core_type = PMC_CORE_ANY;
	memset(def->variants, 0, sizeof(def->variants));
	def->variants[0] = merged;
	def->nr_variants = 1;
}

/* Defines the event that starts at index, and returns where the next does. */
static uint32_t define(const struct pmc_cpu *cpu, const struct pmc_table *table,
		       uint32_t index, struct pmc_event_def *def)
{
	const struct pmc_table_entry *entry = &table->entries[index];
	const char *name = name_at(table, index);

	*def = (struct pmc_event_def){
		.description = string_at(table, entry->description),
		.long_description = string_at(table, entry->long_description),
		.topic = string_at(table, entry->topic),
		.unit = string_at(table, entry->unit),
		.period = le32toh(entry->period),
		.code = code_at(table, index),
		.class_id = cpu->class_id,
		.source = PMC_EVENT_SOURCE_TABLE,
	};
	memcpy(def->name, name, strnlen(name, sizeof(def->name) - 1));
	do {
		if (!def->unit)
			add_variant(cpu, &table->entries[index], def);
	} while (++index < table->nr_entries &&
		 !strcmp(name_at(table, index), name));
	merge_variants(table, def);
	return index;
}

int pmc_table_walk(struct pmc_event_walk *walk)
{
	struct pmc_event_def def;
	struct pmc_table table;
	uint32_t index;
	int result = 0;

	if (pmc_table_of_cpu(walk->cpu, &table))
		return 0;
	index = walk->name ? lower_bound(&table, walk->name) : 0;
	while (!result && index < table.nr_entries &&
	       pmc_event_walk_wants(walk, name_at(&table, index))) {
		index = define(walk->cpu, &table, index, &def);
		result = walk->visit(walk, &def);
	}
	return result;
}

static int visit_first(struct pmc_event_walk *walk,
		       const struct pmc_event_def *def)
{
	*(struct pmc_event_def *)walk->context = *def;
	return 1;
}

bool pmc_table_find(const struct pmc_cpu *cpu, const char *name,
		    struct pmc_event_def *def)
{
	struct pmc_event_walk walk = { cpu, name, visit_first, def };

	return pmc_table_walk(&walk);
}

const char *pmc_table_problem(const struct pmc_cpu *cpu)
{
	struct pmc_table table;

	return pmc_table_of_cpu(cpu, &table);
}

uint32_t pmc_table_first(const struct pmc_cpu *cpu)
{
	struct pmc_table table;

	return pmc_table_of_cpu(cpu, &table) ? 0 : code_at(&table, 0);
}

uint32_t pmc_table_counters(const struct pmc_cpu *cpu, uint64_t config)
{
	struct pmc_table table;
	uint32_t counters = 0;

	if (pmc_table_of_cpu(cpu, &table))
		return 0;
	for (uint32_t i = 0; i < table.nr_entries; i++) {
		const struct pmc_table_entry *entry = &table.entries[i];
		uint32_t mask = le32toh(entry->counter_mask);
		uint64_t difference = le64toh(entry->config) ^ config;

		if (!mask || (uint16_t)difference)
			continue;
		if (!difference && !entry->config1 && !entry->core_type)
			return mask;
		counters = (counters & mask) ?: mask;
	}
	return counters;
}

const char *pmc_table_name(uint32_t code)
{
	uint32_t index = (code - PMC_CODE_TABLE) % PMC_TABLE_ENTRIES_MAX;
	struct pmc_table table;

	if (code < PMC_CODE_TABLE ||
	    pmc_table_of_model((code - PMC_CODE_TABLE) / PMC_TABLE_ENTRIES_MAX,
			       &table) ||
	    index >= table.nr_entries)
		return NULL;
	return name_at(&table, index);
}
