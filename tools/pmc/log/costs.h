/* SPDX-License-Identifier: BSD-2-Clause */
/* A table of what each function cost in the two logs that pmc diff compares. */
#ifndef PMC_COSTS_H
#define PMC_COSTS_H

#include "common/profile.h"

enum side {
	BEFORE,
	AFTER,
	NR_SIDES
};

struct cost {
	const char *function, *image;
	uint64_t samples[NR_SIDES], weight[NR_SIDES];
	double weight_squares[NR_SIDES];
};

struct costs {
	struct cost *list;
	size_t count;
	struct cost total;
};

/*
 * Adds the samples of one group of events. A sample is charged to its leaf or,
 * if inclusive, to every named function on its stack as well.
 */
void costs_add(struct costs *costs, enum side side,
	       struct pmcstat_profile *profile, uint32_t group, bool inclusive);
/* Merges the entries that the two logs have for the same function. */
void costs_match(struct costs *costs);

#endif /* PMC_COSTS_H */
