/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * The stacks on the top screen. They are kept apart from those still arriving,
 * so that a key shows the same samples in another way.
 */
#ifndef PMCSTAT_TALLY_H
#define PMCSTAT_TALLY_H

#include <libpmcstat.h>

struct tally_count {
	uint64_t samples;
	uint64_t cost; /* what shares are taken of: the samples' weight */
};

struct tally_stack {
	struct tally_count shown, arriving;
	const struct pmcstat_event *event;
	uint64_t address; /* of the leaf */
	size_t depth;
	const struct pmcstat_function *functions[]; /* the leaf first */
};

struct tally {
	size_t depth;
	struct tally_stack **stacks;
	size_t count;
	void *index; /* of stacks, for tsearch */
};

void tally_add(struct tally *tally, const struct pmcstat_stack *sample);
/* Shows what has arrived, beside what was shown or in its place. */
void tally_advance(struct tally *tally, bool accumulate);
void tally_free(struct tally *tally);

#endif /* PMCSTAT_TALLY_H */
