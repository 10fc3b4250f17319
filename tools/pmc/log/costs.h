/* SPDX-License-Identifier: BSD-2-Clause */
/* What each function cost in two logs, matched by name. */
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

/* Adds one event's samples: to their leaves, or to all that is on the stack. */
void costs_add(struct costs *costs, enum side side,
	       struct pmcstat_profile *profile, uint32_t group, bool inclusive);
/* Leaves one entry for each function. */
void costs_match(struct costs *costs);

#endif /* PMC_COSTS_H */
