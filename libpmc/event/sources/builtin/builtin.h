/* SPDX-License-Identifier: BSD-2-Clause */
/* Tables of the names that FreeBSD gives to each class's events. */
#ifndef PMC_EVENT_BUILTIN_H
#define PMC_EVENT_BUILTIN_H

#include "event/sources/sources.h"

struct pmc_builtin {
	const char *name;
	uint64_t config; /* with the default unit mask */
	uint64_t cores; /* where the number has this meaning */
	const char *description;
	const char *masks; /* see struct pmc_event_def */
};

/* An event's code is first_code plus its position, so rows are only appended. */
struct pmc_builtin_class {
	enum pmc_class class_id;
	uint64_t cores;
	uint32_t first_code;
	size_t nr_events;
	const struct pmc_builtin *events;
};

#define PMC_BUILTIN_CLASS(name, cores, events)            \
	{                                                 \
		PMC_CLASS_##name, cores, PMC_CODE_##name, \
			PMC_ARRAY_SIZE(events), events    \
	}

/*
 * For a class whose FreeBSD codes are not kept. Its codes are a block of 256
 * that is chosen by the class's number.
 */
#define PMC_NUMBERED_CLASS(name, cores, events)                      \
	{                                                            \
		PMC_CLASS_##name, cores,                             \
			PMC_CODE_NUMBERED + (PMC_CLASS_##name << 8), \
			PMC_ARRAY_SIZE(events), events               \
	}

extern const struct pmc_builtin_class pmc_builtin_p4, pmc_builtin_xscale,
	pmc_builtin_mips24k, pmc_builtin_mips74k, pmc_builtin_octeon,
	pmc_builtin_ppc7450, pmc_builtin_ppc970, pmc_builtin_e500;
extern const struct pmc_builtin_class pmc_builtin_k7, pmc_builtin_k8,
	pmc_builtin_p5, pmc_builtin_p6, pmc_builtin_iaf, pmc_builtin_iap;

extern const struct pmc_builtin_class pmc_builtin_ucf, pmc_builtin_ucp;

/* Returns a class's table, or NULL if it has no names of its own. */
const struct pmc_builtin_class *pmc_builtin_of(enum pmc_class class_id);

#endif /* PMC_EVENT_BUILTIN_H */
