/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Turns weights into counts, for formats that count samples. A scaler divides
 * each group's samples among its stacks in proportion to weight, so that the
 * counts add up to the number of samples.
 */
#ifndef STAT_SCALE_H
#define STAT_SCALE_H

#include "profile.h"

struct stat_scaler {
	struct stat_scale *scales; /* indexed by pmcstat_event.group */
	struct stat_vector errors; /* indexed by pmcstat_function.index */
	struct stat_vector path; /* a buffer for the functions of one stack */
	uint64_t serial; /* the number of stacks scaled so far */
};

/* Whether the event's scaled counts can differ from its samples. */
static inline bool stat_event_needs_scaling(const struct pmcstat_event *event)
{
	return event->flags & PMCSTAT_EVENT_UNEVEN;
}

int stat_scaler_init(struct stat_scaler *scaler,
		     const struct pmcstat_profile *profile);
void stat_scaler_free(struct stat_scaler *scaler);

/*
 * Gives the count of one stack of an event that needs scaling. Call it once for
 * each stack of the group, with stacks that belong together in a row. functions
 * has the indexes of the stack's functions, the leaf first, and at least one.
 */
int stat_scaler_count(struct stat_scaler *scaler,
		      const struct pmcstat_event *event, uint64_t weight,
		      const uint32_t *functions, size_t nr_functions,
		      uint64_t *count);
/* Does the same for a stack of any event, which may need no scaling. */
int stat_scaler_count_stack(struct stat_scaler *scaler,
			    const struct pmcstat_stack *stack, uint64_t *count);
/*
 * Appends the indexes of the stack's functions. Returns a pointer to the first,
 * or NULL if memory ran out.
 */
uint32_t *stat_stack_functions(const struct pmcstat_stack *stack,
			       struct stat_vector *indexes);

#endif /* STAT_SCALE_H */
