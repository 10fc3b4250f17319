/* SPDX-License-Identifier: BSD-2-Clause */
/* A selection is a query made ready to be matched against one profile. */
#ifndef STAT_QUERY_H
#define STAT_QUERY_H

#include "profile.h"

/*
 * An id list is a sorted vector of pids, tids, CPUs or groups, as 32-bit values.
 * An empty list allows every id. stat_id_list_init() fails with EINVAL if ids is
 * NULL and count is not 0.
 */
int stat_id_list_init(struct stat_vector *list, const void *ids, size_t count);
bool stat_id_list_has(const struct stat_vector *list, uint32_t id);

static inline bool stat_id_list_allows(const struct stat_vector *list,
				       uint32_t id)
{
	return !list->count || stat_id_list_has(list, id);
}

struct stat_selection {
	struct pmcstat_query query;
	struct pmcstat_profile *source;
	/* Whether each stack's process and event match, by the stack's index. */
	bool *stack_matches;
	struct stat_vector tids;
	struct stat_vector cpus;
	struct stat_store_iter iter;
};

/*
 * Checks the query, and prepares it for the profile or, if that is a result, for
 * its source. This sets the profile's error. Call stat_selection_exit() afterwards
 * even if it fails. The source must not change until then.
 */
int stat_selection_init(struct stat_selection *selection,
			struct pmcstat_profile *profile,
			const struct pmcstat_query *given);
void stat_selection_exit(struct stat_selection *selection);

/* Whether the query has a time, a thread or a CPU, which stacks do not keep. */
static inline bool stat_query_needs_store(const struct pmcstat_query *query)
{
	return query->start_ns || query->end_ns || query->nr_tids ||
	       query->nr_cpus;
}

/*
 * Starts to read the source's store. It fails with ENODATA if there is none, and
 * sets the error of the profile that is given.
 */
int stat_selection_start(struct stat_selection *selection,
			 struct pmcstat_profile *profile);
/* Gives the next sample that matches, in order of time; false at the end. */
bool stat_selection_next(struct stat_selection *selection,
			 struct stat_stored_sample *sample);

#endif /* STAT_QUERY_H */
