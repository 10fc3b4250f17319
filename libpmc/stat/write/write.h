/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Helpers for the writers. A writer is one file in this folder that exports a
 * pmcstat_write_FORMAT() function. It visits the stacks with
 * pmcstat_profile_stacks(), writes them, and returns through
 * stat_write_finish(). It works in the same way on a profile that was fed a log
 * and on the result of a query.
 *
 * A new format also needs its function in libpmcstat.h, libpmcstat.map and
 * libpmcstat(3). pmcstat lists the writers that it offers in
 * tools/pmcstat/report/analysis.c.
 */
#ifndef STAT_WRITE_H
#define STAT_WRITE_H

#include "../profile/scale.h"

/*
 * Whether a format that has one number for each stack gets the event's weights.
 * If not, it gets counts of samples.
 */
static inline bool stat_cost_is_weight(const struct pmcstat_profile *profile,
				       const struct pmcstat_event *event)
{
	return (profile->options.flags & PMCSTAT_F_WEIGHTS) ||
	       (event->flags & PMCSTAT_EVENT_OFF_CPU);
}

/* Whether the frame is a caller in no mapping. FreeBSD's formats skip those. */
static inline bool stat_is_unmapped_caller(const struct pmcstat_stack *stack,
					   size_t index)
{
	return index && (stack->frames[index]->function->image->flags &
			 PMCSTAT_IMAGE_UNMAPPED);
}

/*
 * The groups of events that have samples, in order of allocation. A format with
 * a column for each event has one for each of these.
 */
struct stat_groups {
	/* Points to one sampled PMC of each group. */
	struct stat_vector events;
	/* Maps pmcstat_event.group to the group's index in events. */
	uint32_t *columns;
};

/* Call stat_groups_free() afterwards, even if this fails. */
int stat_groups_init(struct stat_groups *groups,
		     const struct pmcstat_profile *profile);
void stat_groups_free(struct stat_groups *groups);

/*
 * Flushes out. If result is not 0 or a write has failed, sets the profile's
 * error to "cannot write the WHAT" and returns -1.
 */
int stat_write_finish(struct pmcstat_profile *profile, FILE *out, int result,
		      const char *what);

#endif /* STAT_WRITE_H */
