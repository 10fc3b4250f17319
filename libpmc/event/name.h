/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Compares event names without regard to case or separators: any run of space,
 * '-', '_', '.' or ':' equals any other. The locale plays no part.
 */
#ifndef PMC_EVENT_NAME_H
#define PMC_EVENT_NAME_H

#include <stdbool.h>

int pmc_name_compare(const char *a, const char *b);
bool pmc_name_contains(const char *name, const char *text);
/* Returns what follows prefix and a separator in name, or NULL. */
const char *pmc_name_after(const char *name, const char *prefix);
/* Returns the edit distance between two names. A swap counts as one edit. */
unsigned int pmc_name_distance(const char *a, const char *b);

static inline bool pmc_name_equal(const char *a, const char *b)
{
	return pmc_name_compare(a, b) == 0;
}

#endif /* PMC_EVENT_NAME_H */
