/* SPDX-License-Identifier: BSD-2-Clause */
/* An event spec, as a user types it, split into its name and its qualifiers. */
#ifndef PMC_EVENT_SPEC_H
#define PMC_EVENT_SPEC_H

#include "event/event.h"

enum pmc_field {
	PMC_FIELD_EVENT,
	PMC_FIELD_CONFIG,
	PMC_FIELD_CONFIG1,
	PMC_FIELD_UMASK,
	PMC_FIELD_CMASK,
	PMC_FIELD_EDGE,
	PMC_FIELD_INV,
	PMC_FIELD_ANYTHREAD,
	PMC_FIELD_DURATION,
	PMC_FIELD_UNIT, /* enum hwpmc_unit */
	PMC_FIELD_CORE_TYPE,
	PMC_NR_FIELDS,
};

struct pmc_spec {
	char text[PMC_EVENT_SPEC_MAX]; /* holds the strings below */
	const char *label; /* the first field as typed, for messages */
	const char *name; /* without its class prefix; NULL if raw */
	const char *mask_words; /* the "a+b" of mask=a+b */
	int class_id; /* the class that the prefix names, or -1 */
	uint32_t flags; /* HWPMC_F_* */
	const char *given[PMC_NR_FIELDS]; /* the qualifier that set each */
	uint64_t values[PMC_NR_FIELDS];
};

int pmc_spec_parse(const char *text, struct pmc_spec *spec);

/* Returns the bits that mask=a+b names among an event's masks, or -1. */
int pmc_mask_value(const struct pmc_spec *spec, const char *masks);

#endif /* PMC_EVENT_SPEC_H */
