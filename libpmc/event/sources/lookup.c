// SPDX-License-Identifier: BSD-2-Clause
/*
 * Finds a name among the sources, and suggests similar ones if it is in none.
 */
#include "event/sources/sources.h"

#include <string.h>

#define NR_NEAREST 3
#define UNLIKE	   UINT32_MAX

/* The sources, in order of precedence. The cheap ones come first. */
static int (*const sources[])(struct pmc_event_walk *) = {
	pmc_portable_walk, pmc_soft_walk,    pmc_table_walk, pmc_builtin_walk,
	pmc_arm_walk,	   pmc_dynamic_walk, pmc_pfm_walk,
};

struct search {
	struct pmc_event_def *def;
	unsigned int nr_found;
	char rival[PMC_EVENT_NAME_MAX]; /* another event that fits as well */
};

static int visit_match(struct pmc_event_walk *walk,
		       const struct pmc_event_def *def)
{
	struct search *search = walk->context;
	bool exact = !strcasecmp(def->name, walk->name);

	if (exact || !search->nr_found++) {
		*search->def = *def;
		search->nr_found = 1;
		search->rival[0] = '\0';
	} else if (memcmp(def->variants, search->def->variants,
			  sizeof(def->variants))) {
		memcpy(search->rival, def->name, sizeof(search->rival));
	}
	return exact;
}

static bool is_lacking(const struct pmc_event_def *def)
{
	return !def->nr_variants && !def->unit;
}

/* Searches the first nr_sources sources. */
static bool search_sources(const struct pmc_cpu *cpu, const char *name,
			   size_t nr_sources, struct search *search)
{
	struct pmc_event_walk walk = { cpu, name, visit_match, search };
	bool known = false;

	for (size_t i = 0; i < nr_sources; i++) {
		search->nr_found = 0;
		sources[i](&walk);
		if (!search->nr_found)
			continue;
		/* A later model may have an event of its own by an old name. */
		if (sources[i] != pmc_builtin_walk || !is_lacking(search->def))
			return true;
		known = true;
	}
	return known;
}

struct shadow {
	struct pmc_event_walk *outer;
	size_t source;
};

static int visit_unshadowed(struct pmc_event_walk *walk,
			    const struct pmc_event_def *def)
{
	struct shadow *shadow = walk->context;
	struct pmc_event_def earlier;
	struct search search = { .def = &earlier };

	if (!def->nr_variants ||
	    (search_sources(walk->cpu, def->name, shadow->source, &search) &&
	     (!is_lacking(&earlier) ||
	      earlier.source == PMC_EVENT_SOURCE_PORTABLE)))
		return 0;
	return shadow->outer->visit(shadow->outer, def);
}

int pmc_event_walk_all(struct pmc_event_walk *walk)
{
	struct shadow shadow = { .outer = walk };
	struct pmc_event_walk inner = { walk->cpu, NULL, visit_unshadowed,
					&shadow };
	int result = 0;

	for (; shadow.source < PMC_ARRAY_SIZE(sources) && !result;
	     shadow.source++)
		result = sources[shadow.source](&inner);
	return result;
}

struct nearest {
	const char *typed;
	unsigned int distances[NR_NEAREST];
	char names[NR_NEAREST][PMC_EVENT_NAME_MAX];
};

/*
 * Scores how unlike the typed text a name is. Misspellings score lowest, and
 * then longer names that contain the text or start like it.
 */
static unsigned int unlikeness(const char *typed, const char *name)
{
	size_t length = strlen(name), limit = 1 + strlen(typed) / 4;
	char stem[PMC_EVENT_NAME_MAX];

	if (length <= strlen(typed) + limit) {
		unsigned int distance = pmc_name_distance(typed, name);

		if (distance <= limit)
			return distance;
	}
	snprintf(stem, sizeof(stem), "%.*s", (int)strcspn(name, "."), name);
	if (strlen(typed) > 2 && (pmc_name_contains(name, typed) ||
				  (strlen(stem) <= strlen(typed) + 1 &&
				   pmc_name_distance(typed, stem) <= 1)))
		return limit + length;
	return UNLIKE;
}

static int visit_near(struct pmc_event_walk *walk,
		      const struct pmc_event_def *def)
{
	struct nearest *nearest = walk->context;
	unsigned int distance = unlikeness(nearest->typed, def->name);
	size_t slot = NR_NEAREST;

	if (distance == UNLIKE)
		return 0;
	while (slot && (!nearest->names[slot - 1][0] ||
			distance < nearest->distances[slot - 1]))
		slot--;
	if (slot == NR_NEAREST)
		return 0;
	for (size_t i = NR_NEAREST - 1; i > slot; i--) {
		nearest->distances[i] = nearest->distances[i - 1];
		memcpy(nearest->names[i], nearest->names[i - 1],
		       PMC_EVENT_NAME_MAX);
	}
	nearest->distances[slot] = distance;
	memcpy(nearest->names[slot], def->name, PMC_EVENT_NAME_MAX);
	return 0;
}

static int fail_unknown(const struct pmc_cpu *cpu, const char *name)
{
	struct nearest nearest = { .typed = name };
	struct pmc_event_walk walk = { cpu, NULL, visit_near, &nearest };
	const char *problem = pmc_names_problem(cpu);
	char(*names)[PMC_EVENT_NAME_MAX] = nearest.names;

	if (strlen(name) < PMC_EVENT_NAME_MAX)
		pmc_event_walk_all(&walk);
	if (names[0][0])
		return pmc_fail(
			EINVAL,
			"unknown event \"%.127s\"; did you mean %s%s%s%s%s? (%s)",
			name, names[0], names[1][0] ? " or " : "", names[1],
			names[2][0] ? " or " : "", names[2],
			problem ?: "pmcstat -L lists all");
	return pmc_fail(EINVAL, "unknown event \"%.127s\"; %s", name,
			problem ?: "pmcstat -L lists those of this CPU");
}

int pmc_event_lookup(const struct pmc_cpu *cpu, const char *name,
		     struct pmc_event_def *def)
{
	struct search search = { .def = def };

	if (!search_sources(cpu, name, PMC_ARRAY_SIZE(sources), &search))
		return fail_unknown(cpu, name);
	if (search.rival[0])
		return pmc_fail(
			EINVAL,
			"\"%s\" could be %s or %s; spell one of them exactly",
			name, def->name, search.rival);
	return 0;
}

const char *pmc_names_problem(const struct pmc_cpu *cpu)
{
	const uint64_t older = CORES(K7, JAGUAR) | CORES(YONAH, MEROM) |
			       CORES(P5, CORTEX_A9) | CORES(MIPS24K, E500MC);

	return cpu->core & older ? NULL : pmc_table_problem(cpu);
}
