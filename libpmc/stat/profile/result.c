// SPDX-License-Identifier: BSD-2-Clause
/*
 * Builds the result of a query: a second profile, into which the matching samples
 * are counted again. They come one by one from the source's store if it has one,
 * and otherwise as the totals of its stacks.
 */
#include <errno.h>
#include <stdlib.h>
#include <sys/param.h>

#include "query.h"

#define ALL_NAME     "[all]"
#define CANNOT_COUNT "cannot count the samples of the query"

/*
 * A result counts samples in copies of its source's processes. It holds a
 * reference to each original, because a reset of the source could otherwise free
 * one, and a new process at the same address would be taken for it.
 */
struct process_copy {
	struct stat_process
		*copy; /* The result holds a reference to this too. */
	struct stat_process *key; /* The original, or NULL for all processes. */
};

struct pmcstat_profile *pmcstat_result_open(struct pmcstat_profile *source)
{
	struct pmcstat_profile *result;

	if (source->source) {
		errno = EINVAL;
		return NULL;
	}
	result = calloc(1, sizeof(*result));
	if (!result)
		return NULL;
	result->source = source;
	result->options.flags = source->options.flags;
	result->options.depth = source->options.depth;
	return result;
}

void stat_result_reset(struct pmcstat_profile *result)
{
	struct process_copy *process;
	struct stat_event *event;
	struct stat_group *group;

	STAT_FOR_EACH_POINTER(process, &result->process_copies.objects) {
		if (!process->copy)
			continue;
		stat_process_put(&result->tasks, process->copy);
		stat_process_put(&result->source->tasks, process->key);
	}
	stat_set_free(&result->process_copies);
	STAT_FOR_EACH_POINTER(event, &result->events.objects)
		event->public.flags &=
			~(PMCSTAT_EVENT_OFF_CPU | PMCSTAT_EVENT_UNEVEN);
	STAT_FOR_EACH_POINTER(group, &result->groups.objects)
		group->has_samples = false;
	result->totals = (struct stat_totals){ 0 };
}

static struct stat_process *copy_process(struct pmcstat_profile *result,
					 struct stat_process *original)
{
	struct process_copy *process = stat_set_get(
		&result->process_copies, offsetof(struct process_copy, key),
		&original, sizeof(void *));

	if (!process)
		return NULL;
	if (!process->copy) {
		process->copy = calloc(1, sizeof(*process->copy));
		if (!process->copy)
			return NULL;
		process->copy->references = 1;
		if (original)
			original->references++;
	}
	/* The process may have been renamed since an earlier query. */
	process->copy->public.name = original ? original->public.name :
						ALL_NAME;
	process->copy->public.pid = original ? original->public.pid : -1;
	return process->copy;
}

/* Returns the result's stack for one of its source's. */
static struct stat_stack *copy_stack(struct pmcstat_profile *result,
				     const struct pmcstat_query *query,
				     const struct stat_stack *stack)
{
	bool merges = query->flags & PMCSTAT_QUERY_F_MERGE_PROCESSES;
	struct stat_stack_key key = stack->key;

	key.event = stat_vector_pointer(&result->events.objects,
					key.event->public.index);
	key.process = copy_process(result, merges ? NULL : key.process);
	if (!key.process)
		return NULL;
	if (merges)
		key.thread_name = key.process->public.name;
	if (query->depth) {
		key.nr_callers = MIN(key.nr_callers, query->depth - 1);
		key.nr_kernel = MIN(key.nr_kernel, query->depth);
	}
	return stat_stack_get(result, key);
}

static int add_stored_samples(struct pmcstat_profile *result,
			      struct stat_selection *selection)
{
	const struct stat_vector *stacks = &result->source->stacks.objects;
	struct stat_stored_sample sample;
	struct stat_stack **copies; /* indexed like the source's stacks */
	int status = 0;

	if (stat_selection_start(selection, result))
		return -1;
	copies = calloc(stacks->count + 1, sizeof(void *));
	if (!copies)
		return stat_fail(result, CANNOT_COUNT);
	while (!status && stat_selection_next(selection, &sample)) {
		struct stat_stack **copy = &copies[sample.stack];

		if (!*copy)
			*copy = copy_stack(result, &selection->query,
					   stat_vector_pointer(stacks,
							       sample.stack));
		if (*copy)
			stat_stack_count(result, *copy, sample.weight);
		else
			status = stat_fail(result, CANNOT_COUNT);
	}
	free(copies);
	return status;
}

static int add_counts(struct pmcstat_profile *result,
		      const struct pmcstat_query *query,
		      const struct stat_stack *stack, struct stat_counts counts)
{
	const struct stat_event *event = stack->key.event;
	struct stat_stack *copy = copy_stack(result, query, stack);

	if (!copy)
		return stat_fail(result, CANNOT_COUNT);
	stat_stack_add_counts(result, copy, counts);
	/* Totals do not show whether weights differed, so the source decides. */
	stat_event_note_weight(copy->key.event, event->group->first_weight);
	if (event->public.flags & PMCSTAT_EVENT_UNEVEN)
		stat_group_set_uneven(copy->key.event->group);
	return 0;
}

/* Returns what the stack has gained since *seen, and brings that up to date. */
static struct stat_counts take_new(const struct stat_stack *stack,
				   struct stat_counts *seen)
{
	struct stat_counts gained = {
		stack->counts.samples - seen->samples,
		stack->counts.weight - seen->weight,
		stack->counts.weight_squares - seen->weight_squares,
	};

	*seen = stack->counts;
	return gained;
}

static int add_totals(struct pmcstat_profile *result,
		      const struct stat_selection *selection)
{
	const struct stat_vector *stacks = &result->source->stacks.objects;
	struct stat_vector *queried = &result->source->queried_counts;
	struct stat_counts *seen = NULL;

	if (selection->query.flags & PMCSTAT_QUERY_F_NEW) {
		if (!stat_vector_grow(queried, sizeof(*seen),
				      stacks->count - queried->count))
			return stat_fail(result, CANNOT_COUNT);
		seen = queried->items;
	}
	for (size_t i = 0; i < stacks->count; i++) {
		const struct stat_stack *stack = stat_vector_pointer(stacks, i);
		struct stat_counts counts = seen ? take_new(stack, &seen[i]) :
						   stack->counts;

		if (counts.samples && selection->stack_matches[i] &&
		    add_counts(result, &selection->query, stack, counts))
			return -1;
	}
	return 0;
}

static int add_selection(struct pmcstat_profile *result,
			 struct stat_selection *selection)
{
	bool needs_store = stat_query_needs_store(&selection->query);
	bool has_store = result->source->options.flags & PMCSTAT_F_STORE;
	bool only_new = selection->query.flags & PMCSTAT_QUERY_F_NEW;

	if (only_new && needs_store) {
		errno = EINVAL;
		return stat_fail(
			result,
			"a query for new samples takes no time, thread or CPU");
	}
	if (stat_events_copy(result))
		return stat_fail(result, CANNOT_COUNT);
	if (needs_store || (has_store && !only_new))
		return add_stored_samples(result, selection);
	return add_totals(result, selection);
}

int pmcstat_result_query(struct pmcstat_profile *result,
			 const struct pmcstat_query *query)
{
	struct stat_selection selection;
	int status;

	if (!result->source) {
		errno = EINVAL;
		return stat_fail(
			result,
			"a query needs a result from pmcstat_result_open()");
	}
	status = stat_selection_init(&selection, result, query);
	if (!status)
		status = add_selection(result, &selection);
	stat_selection_exit(&selection);
	return status;
}
