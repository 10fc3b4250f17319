/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * The sources of event names. Each has a function that walks its definitions for
 * a CPU, and lookup.c lists those functions in order of precedence.
 */
#ifndef PMC_EVENT_SOURCES_H
#define PMC_EVENT_SOURCES_H

#include "event/event.h"

/* A request to visit the definitions that a source has for a CPU. */
struct pmc_event_walk {
	const struct pmc_cpu *cpu;
	const char *name; /* only events of this name; NULL: all */
	int (*visit)(struct pmc_event_walk *walk,
		     const struct pmc_event_def *def);
	void *context;
};

static inline bool pmc_event_walk_wants(const struct pmc_event_walk *walk,
					const char *name)
{
	return !walk->name || pmc_name_equal(walk->name, name);
}

/* Each source's walk returns the first nonzero result of visit, or 0. */
int pmc_portable_walk(struct pmc_event_walk *walk);
int pmc_soft_walk(struct pmc_event_walk *walk);
int pmc_table_walk(struct pmc_event_walk *walk);
int pmc_builtin_walk(struct pmc_event_walk *walk);
int pmc_arm_walk(struct pmc_event_walk *walk);
int pmc_dynamic_walk(struct pmc_event_walk *walk);
int pmc_pfm_walk(struct pmc_event_walk *walk);

/* Each returns the name of a code that belongs to its source, or NULL. */
const char *pmc_portable_name(uint32_t code);
const char *pmc_soft_name(uint32_t code);
const char *pmc_table_name(uint32_t code);
const char *pmc_builtin_name(uint32_t code);

/* Defines the SOFT event with that id, asking the module where it must. */
void pmc_soft_define(const struct pmc_cpu *cpu, uint32_t id,
		     struct pmc_event_def *def);

/* Returns whether an Arm host has several types of core. */
bool pmc_arm_is_mixed(const struct pmc_cpu *cpu);
/* Returns whether every type of core in an Arm host has an event. */
bool pmc_arm_all_have(const struct pmc_cpu *cpu, const char *event);

/* Returns NULL if the CPU has a table, or else why not and the remedy. */
const char *pmc_table_problem(const struct pmc_cpu *cpu);
/* Returns pmc_table_problem, or NULL for a CPU that predates Linux's tables. */
const char *pmc_names_problem(const struct pmc_cpu *cpu);
bool pmc_table_find(const struct pmc_cpu *cpu, const char *name,
		    struct pmc_event_def *def);
/* Returns the code of the first event in the CPU's table, or 0. */
uint32_t pmc_table_first(const struct pmc_cpu *cpu);
/*
 * Returns the mask of counters that the table allows for a config. If no entry
 * has just that config, the entries with its event and unit mask decide. Zero
 * means any counter.
 */
uint32_t pmc_table_counters(const struct pmc_cpu *cpu, uint64_t config);

/* Finds a name in the first source that has it, or fails with suggestions. */
int pmc_event_lookup(const struct pmc_cpu *cpu, const char *name,
		     struct pmc_event_def *def);
/* Visits each countable event, unless an earlier source has taken its name. */
int pmc_event_walk_all(struct pmc_event_walk *walk);

/*
 * Calls define for each type of core of a hybrid CPU, and gives the definition a
 * variant for each type that has the event. The key is passed on to define.
 */
void pmc_hybrid_define(const struct pmc_cpu *cpu,
		       void (*define)(const struct pmc_cpu *core, int key,
				      struct pmc_event_def *def),
		       int key, struct pmc_event_def *def);

#endif /* PMC_EVENT_SOURCES_H */
