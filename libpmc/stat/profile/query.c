// SPDX-License-Identifier: BSD-2-Clause
/*
 * Finds the samples that a query matches. The process and the event belong to a
 * stack, so they are tested once for each stack. The store finds the range of
 * time, and the thread and the CPU are tested for each sample in it.
 */
#include "query.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "../../sized.h"

#define KNOWN_FLAGS (PMCSTAT_QUERY_F_NEW | PMCSTAT_QUERY_F_MERGE_PROCESSES)

static int compare_ids(const void *a, const void *b)
{
	return STAT_ORDER(*(const uint32_t *)a, *(const uint32_t *)b);
}

int stat_id_list_init(struct stat_vector *list, const void *ids, size_t count)
{
	if (!count)
		return 0;
	if (!ids) {
		errno = EINVAL;
		return -1;
	}
	if (!stat_vector_grow(list, sizeof(uint32_t), count))
		return -1;
	memcpy(list->items, ids, count * sizeof(uint32_t));
	stat_vector_sort(list, sizeof(uint32_t), compare_ids);
	return 0;
}

bool stat_id_list_has(const struct stat_vector *list, uint32_t id)
{
	return bsearch(&id, list->items, list->count, sizeof(id), compare_ids);
}

static int match_stacks(struct stat_selection *selection)
{
	const struct stat_vector *stacks = &selection->source->stacks.objects;
	const struct pmcstat_query *query = &selection->query;
	struct stat_vector pids = { 0 }, groups = { 0 };
	bool *matches = calloc(stacks->count + 1, sizeof(*matches));
	const struct stat_stack *stack;
	int result = -1;

	selection->stack_matches = matches;
	if (!matches || stat_id_list_init(&pids, query->pids, query->nr_pids) ||
	    stat_id_list_init(&groups, query->groups, query->nr_groups))
		goto free_lists;
	STAT_FOR_EACH_POINTER(stack, stacks)
		*matches++ =
			stat_id_list_allows(&pids,
					    stack->key.process->public.pid) &&
			stat_id_list_allows(&groups,
					    stack->key.event->public.group);
	result = 0;
free_lists:
	stat_vector_free(&groups);
	stat_vector_free(&pids);
	return result;
}

int stat_selection_init(struct stat_selection *selection,
			struct pmcstat_profile *profile,
			const struct pmcstat_query *given)
{
	struct pmcstat_query *query = &selection->query;

	*selection = (struct stat_selection){
		.source = profile->source ? profile->source : profile,
	};
	if (sized_copy_options(query, sizeof(*query), given))
		return stat_fail(profile, "cannot use a query of this size");
	if (query->flags & ~KNOWN_FLAGS) {
		errno = EINVAL;
		return stat_fail(profile, "a flag of the query is unknown");
	}
	if (stat_id_list_init(&selection->tids, query->tids, query->nr_tids) ||
	    stat_id_list_init(&selection->cpus, query->cpus, query->nr_cpus) ||
	    match_stacks(selection))
		return stat_fail(profile, "cannot use the lists of the query");
	return 0;
}

void stat_selection_exit(struct stat_selection *selection)
{
	stat_store_iter_exit(&selection->iter);
	stat_vector_free(&selection->cpus);
	stat_vector_free(&selection->tids);
	free(selection->stack_matches);
}

int stat_selection_start(struct stat_selection *selection,
			 struct pmcstat_profile *profile)
{
	const struct pmcstat_query *query = &selection->query;

	if (!(selection->source->options.flags & PMCSTAT_F_STORE)) {
		errno = ENODATA;
		return stat_fail(
			profile,
			"the query needs a profile that was opened with PMCSTAT_F_STORE");
	}
	if (stat_store_iter_init(&selection->iter, &selection->source->store,
				 query->start_ns,
				 query->end_ns ? query->end_ns - 1 :
						 UINT64_MAX))
		return stat_fail(profile, "cannot read the stored samples");
	return 0;
}

bool stat_selection_next(struct stat_selection *selection,
			 struct stat_stored_sample *sample)
{
	while (stat_store_iter_next(&selection->iter, sample))
		if (selection->stack_matches[sample->stack] &&
		    stat_id_list_allows(&selection->tids, sample->tid) &&
		    stat_id_list_allows(&selection->cpus, sample->cpu))
			return true;
	return false;
}

static int visit_samples(struct stat_selection *selection, uint32_t flags,
			 pmcstat_stack_fn *visit, void *context)
{
	struct pmcstat_profile *profile = selection->source;
	struct stat_vector frames = { 0 };
	struct stat_stored_sample sample;
	int result = stat_selection_start(selection, profile);

	while (!result && stat_selection_next(selection, &sample)) {
		const struct stat_stack *stack = stat_vector_pointer(
			&profile->stacks.objects, sample.stack);
		struct pmcstat_stack exported;

		result = stat_stack_export(profile, stack,
					   stat_counts_of_sample(sample.weight),
					   flags, &frames, &exported);
		if (result)
			break;
		exported.time_ns = sample.time_ns;
		exported.tid = sample.tid;
		exported.cpu = sample.cpu;
		result = visit(context, &exported);
	}
	stat_vector_free(&frames);
	return result;
}

int pmcstat_profile_samples(struct pmcstat_profile *profile,
			    const struct pmcstat_query *query, uint32_t flags,
			    pmcstat_stack_fn *visit, void *context)
{
	struct stat_selection selection;
	int result;

	if (profile->source) {
		errno = EINVAL;
		return stat_fail(profile,
				 "the result of a query has no single samples");
	}
	if (stat_stack_check_flags(profile, flags))
		return -1;
	result = stat_selection_init(&selection, profile, query);
	if (!result && (selection.query.flags || selection.query.depth)) {
		errno = EINVAL;
		result = stat_fail(
			profile,
			"a query for single samples takes no flags or depth");
	}
	if (!result)
		result = visit_samples(&selection, flags, visit, context);
	stat_selection_exit(&selection);
	return result;
}
