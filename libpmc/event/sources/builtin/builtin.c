// SPDX-License-Identifier: BSD-2-Clause
/*
 * Lists the classes whose event names are compiled into libpmc, and walks them.
 */
#include "event/sources/builtin/builtin.h"

static const struct pmc_builtin_class *const classes[] = {
	&pmc_builtin_k7,      &pmc_builtin_k8,	   &pmc_builtin_p5,
	&pmc_builtin_p6,      &pmc_builtin_iaf,	   &pmc_builtin_iap,
	&pmc_builtin_p4,      &pmc_builtin_xscale, &pmc_builtin_mips24k,
	&pmc_builtin_mips74k, &pmc_builtin_octeon, &pmc_builtin_ppc7450,
	&pmc_builtin_ppc970,  &pmc_builtin_e500,   &pmc_builtin_ucf,
	&pmc_builtin_ucp,
};

static bool is_uncore(const struct pmc_builtin_class *class)
{
	return class == &pmc_builtin_ucf || class == &pmc_builtin_ucp;
}

static int visit_event(struct pmc_event_walk *walk,
		       const struct pmc_builtin_class *class, size_t index)
{
	const struct pmc_builtin *event = &class->events[index];
	struct pmc_event_def def = {
		.description = event->description,
		.topic = pmc_name_of_class(class->class_id),
		.masks = event->masks,
		.code = class->first_code + index,
		.class_id = is_uncore(class) ? class->class_id :
					       walk->cpu->class_id,
		.source = PMC_EVENT_SOURCE_BUILTIN,
		.nr_variants = !!(event->cores & walk->cpu->core),
		.variants[0].config = event->config,
	};

	snprintf(def.name, sizeof(def.name), "%s", event->name);
	return walk->visit(walk, &def);
}

int pmc_builtin_walk(struct pmc_event_walk *walk)
{
	int result = 0;

	for (size_t i = 0; i < PMC_ARRAY_SIZE(classes); i++) {
		const struct pmc_builtin_class *class = classes[i];

		if (!(class->cores & walk->cpu->core) ||
		    (is_uncore(class) && !pmc_has_intel_uncore(walk->cpu)))
			continue;
		for (size_t j = 0; j < class->nr_events && !result; j++)
			if (pmc_event_walk_wants(walk, class->events[j].name))
				result = visit_event(walk, class, j);
	}
	return result;
}

const char *pmc_builtin_name(uint32_t code)
{
	for (size_t i = 0; i < PMC_ARRAY_SIZE(classes); i++) {
		uint32_t index = code - classes[i]->first_code;

		if (index < classes[i]->nr_events)
			return classes[i]->events[index].name;
	}
	return NULL;
}

const struct pmc_builtin_class *pmc_builtin_of(enum pmc_class class_id)
{
	for (size_t i = 0; i < PMC_ARRAY_SIZE(classes); i++)
		if (classes[i]->class_id == class_id)
			return classes[i];
	return NULL;
}
