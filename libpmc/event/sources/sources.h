/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * The sources of event names. Each has a function that walks its definitions for
 * a CPU, and lookup.c lists those functions in order of precedence.
 */
#ifndef PMC_EVENT_SOURCES_H
#define PMC_EVENT_SOURCES_H

#include "event/event.h"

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

/* The sources. Each returns the first nonzero result of visit, or 0. */
int pmc_portable_walk(struct pmc_event_walk *walk);
int pmc_soft_walk(struct pmc_event_walk *walk);
int pmc_table_walk(struct pmc_event_walk *walk);
int pmc_builtin_walk(struct pmc_event_walk *walk);
int pmc_arm_walk(struct pmc_event_walk *walk);
int pmc_dynamic_walk(struct pmc_event_walk *walk);
int pmc_pfm_walk(struct pmc_event_walk *walk);

/* The name of a code in the source's blocks, or NULL. */
const char *pmc_portable_name(uint32_t code);
const char *pmc_soft_name(uint32_t code);
const char *pmc_table_name(uint32_t code);
const char *pmc_builtin_name(uint32_t code);

void pmc_soft_define(const struct pmc_cpu *cpu, uint32_t id,
		     struct pmc_event_def *def);

/* Whether an Arm host has several kinds of core, and all have an event. */
bool pmc_arm_is_mixed(const struct pmc_cpu *cpu);
bool pmc_arm_all_have(const struct pmc_cpu *cpu, const char *event);

/* NULL if the CPU has a table; else why not, and the remedy. */
const char *pmc_table_problem(const struct pmc_cpu *cpu);
/* The same, but NULL too for a CPU that is older than Linux's tables. */
const char *pmc_names_problem(const struct pmc_cpu *cpu);
bool pmc_table_find(const struct pmc_cpu *cpu, const char *name,
		    struct pmc_event_def *def);
/* The code of the first event of the CPU's table, or 0. */
uint32_t pmc_table_first(const struct pmc_cpu *cpu);
/* The counters for the table's event with this config, or for all like it. */
uint32_t pmc_table_counters(const struct pmc_cpu *cpu, uint64_t config);

/* lookup.c. The second visits each name that leads to its own definition. */
int pmc_event_lookup(const struct pmc_cpu *cpu, const char *name,
		     struct pmc_event_def *def);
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
