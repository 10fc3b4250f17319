// SPDX-License-Identifier: BSD-2-Clause
/*
 * Keeps the distinct stacks with their counts, and hands them to callbacks in
 * their public form.
 */
#include "profile.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#define CANNOT_NAME "cannot name a stack"

/* Adds the process to profile->processes, unless it is there already. */
static int list_process(struct pmcstat_profile *profile,
			struct stat_process *process)
{
	struct stat_vector *processes = &profile->processes;

	if (stat_vector_pointer(processes, process->public.index) == process)
		return 0;
	if (stat_vector_add_pointer(processes, process))
		return -1;
	process->public.index = processes->count - 1;
	process->references++;
	return 0;
}

struct stat_stack *stat_stack_get(struct pmcstat_profile *profile,
				  struct stat_stack_key key)
{
	key.callers = stat_set_get(&profile->callers, 0, key.callers,
				   key.nr_callers * sizeof(void *));
	if (!key.callers || list_process(profile, key.process))
		return NULL;
	return STAT_SET_GET(&profile->stacks, struct stat_stack, &key);
}

struct stat_stack *
stat_stack_of_trace(struct pmcstat_profile *profile,
		    const struct stat_sample_context *context,
		    const struct stat_trace *trace)
{
	struct stat_stack_key key = {
		.event = stat_event_get(profile, trace->handle),
		.process = context->user->process,
		.thread_name = context->thread_name,
		.nr_callers = trace->nr_pcs - 1,
		.nr_kernel = trace->nr_kernel,
		.flags = trace->flags,
	};
	struct stat_location **locations;

	profile->scratch.count = 0;
	locations = stat_vector_grow(&profile->scratch, 1,
				     trace->nr_pcs * sizeof(void *));
	if (!locations || !key.event)
		return NULL;
	for (uint32_t i = 0; i < trace->nr_pcs; i++) {
		locations[i] = stat_location_get(
			profile, context, trace->pcs[i],
			i < trace->nr_kernel ? HWPMC_FRAME_KERNEL :
					       HWPMC_FRAME_USER,
			stat_frame_is_return(i, trace->nr_kernel));
		if (!locations[i])
			return NULL;
	}
	key.leaf = locations[0];
	key.callers = locations + 1;
	return stat_stack_get(profile, key);
}

void stat_stack_add_counts(struct pmcstat_profile *profile,
			   struct stat_stack *stack, struct stat_counts counts)
{
	const struct stat_stack_key *key = &stack->key;

	stat_counts_add(&stack->counts, counts);
	key->event->public.samples += counts.samples;
	key->event->public.weight += counts.weight;
	if (key->flags & HWPMC_SAMPLE_OFF_CPU)
		key->event->public.flags |= PMCSTAT_EVENT_OFF_CPU;
	key->process->public.samples += counts.samples;
	profile->totals.samples += counts.samples;
	if (key->flags & HWPMC_SAMPLE_TRUNCATED)
		profile->totals.truncated += counts.samples;
	if (key->flags & HWPMC_SAMPLE_BROKEN)
		profile->totals.broken += counts.samples;
}

void stat_stack_count(struct pmcstat_profile *profile, struct stat_stack *stack,
		      uint64_t weight)
{
	stat_stack_add_counts(profile, stack, stat_counts_of_sample(weight));
	stat_event_note_weight(stack->key.event, weight);
}

/*
 * Replaces the contents of frames by pointers to the stack's frames. If trace is
 * not NULL, each frame's run-time address is appended to pcs.
 */
static int list_frames(const struct stat_stack_key *key, uint32_t flags,
		       struct stat_vector *frames,
		       const struct stat_trace *trace, struct stat_vector *pcs)
{
	size_t nr_locations = key->nr_callers + 1;

	if ((flags & PMCSTAT_F_AS_ASKED) && key->nr_kernel &&
	    key->event->hides_user_frames &&
	    !(key->flags & HWPMC_SAMPLE_OFF_CPU))
		nr_locations = key->nr_kernel;
	frames->count = 0;
	for (size_t i = 0; i < nr_locations; i++) {
		if (stat_location_frames(i ? key->callers[i - 1] : key->leaf,
					 flags, frames))
			return -1;
		while (trace && pcs->count < frames->count) {
			uint64_t *pc = stat_vector_grow(pcs, sizeof(*pc), 1);

			if (!pc)
				return -1;
			*pc = trace->pcs[i];
		}
	}
	return 0;
}

static struct pmcstat_stack public_form(const struct stat_stack_key *key,
					struct stat_counts counts,
					const struct stat_vector *frames)
{
	return (struct pmcstat_stack){
		.event = &key->event->public,
		.process = &key->process->public,
		.thread_name = key->thread_name,
		.samples = counts.samples,
		.weight = counts.weight,
		.weight_squares = counts.weight_squares,
		.flags = key->flags,
		.nr_frames = frames->count,
		.frames = frames->items,
	};
}

int stat_stack_export(struct pmcstat_profile *profile,
		      const struct stat_stack *stack, struct stat_counts counts,
		      uint32_t flags, struct stat_vector *frames,
		      struct pmcstat_stack *exported)
{
	if (list_frames(&stack->key, flags, frames, NULL, NULL))
		return stat_fail(profile, CANNOT_NAME);
	*exported = public_form(&stack->key, counts, frames);
	return 0;
}

int stat_stack_visit_sample(struct pmcstat_profile *profile,
			    const struct stat_stack *stack,
			    const struct stat_trace *trace,
			    const struct stat_waiting_sample *sample)
{
	const struct pmcstat_options *options = &profile->options;
	struct pmcstat_stack exported;

	profile->pcs.count = 0;
	if (list_frames(&stack->key, options->flags, &profile->frames, trace,
			&profile->pcs))
		return stat_fail(profile, CANNOT_NAME);
	exported = public_form(&stack->key,
			       stat_counts_of_sample(sample->weight),
			       &profile->frames);
	exported.pcs = profile->pcs.items;
	exported.time_ns = sample->at.ns;
	exported.tid = trace->tid;
	exported.cpu = sample->cpu;
	return options->sample(options->context, &exported);
}

/*
 * If merged is not NULL, it has an entry for each stack, which is used in place of
 * the stack's own counts. Stacks without samples are skipped.
 */
static int visit_stacks(struct pmcstat_profile *profile, uint32_t flags,
			const struct stat_counts *merged,
			pmcstat_stack_fn *visit, void *context)
{
	struct stat_vector frames = { 0 };
	const struct stat_stack *stack;
	int result = 0;

	STAT_FOR_EACH_POINTER(stack, &profile->stacks.objects) {
		struct stat_counts counts = merged ? *merged++ : stack->counts;
		struct pmcstat_stack exported;

		if (!counts.samples)
			continue;
		result = stat_stack_export(profile, stack, counts, flags,
					   &frames, &exported);
		if (!result)
			result = visit(context, &exported);
		if (result)
			break;
	}
	stat_vector_free(&frames);
	return result;
}

int stat_stack_check_flags(struct pmcstat_profile *profile, uint32_t flags)
{
	if (!(flags &
	      ~(PMCSTAT_F_LINES | PMCSTAT_F_INLINE | PMCSTAT_F_AS_ASKED)))
		return 0;
	errno = EINVAL;
	return stat_fail(profile, "a flag is unknown");
}

int pmcstat_profile_stacks(struct pmcstat_profile *profile, uint32_t flags,
			   pmcstat_stack_fn *visit, void *context)
{
	if (stat_stack_check_flags(profile, flags))
		return -1;
	return visit_stacks(profile, flags, NULL, visit, context);
}

static bool differ_only_in_offset(const struct stat_stack_key *one,
				  struct stat_stack_key other)
{
	if (one->leaf->frame.function != other.leaf->frame.function)
		return false;
	other.leaf = one->leaf;
	return !memcmp(one, &other, sizeof(other));
}

/*
 * Merges each stack into the first one that has the same callers, if the two
 * differ only in the leaf's address. One array of callers nearly always leads
 * to one function, so comparing with the first stack finds most merges. firsts
 * has a zeroed entry for each array of callers.
 */
static int merge_by_function(struct pmcstat_profile *profile,
			     struct stat_counts *merged,
			     const struct stat_stack **firsts)
{
	const struct stat_stack *stack;

	STAT_FOR_EACH_POINTER(stack, &profile->stacks.objects) {
		const struct stat_stack **first =
			&firsts[stat_set_index(stack->key.callers)];
		struct stat_counts *sum = &merged[stat_set_index(stack)];

		if (stat_location_name(stack->key.leaf))
			return -1;
		if (!*first)
			*first = stack;
		else if (differ_only_in_offset(&(*first)->key, stack->key))
			sum = &merged[stat_set_index(*first)];
		stat_counts_add(sum, stack->counts);
	}
	return 0;
}

int stat_stacks_by_function(struct pmcstat_profile *profile,
			    pmcstat_stack_fn *visit, void *context)
{
	struct stat_counts *merged =
		calloc(profile->stacks.objects.count + 1, sizeof(*merged));
	const struct stat_stack **firsts =
		calloc(profile->callers.objects.count + 1, sizeof(void *));
	int result =
		!merged || !firsts ||
				merge_by_function(profile, merged, firsts) ?
			stat_fail(profile, CANNOT_NAME) :
			visit_stacks(profile, PMCSTAT_F_AS_ASKED, merged, visit,
				     context);

	free(firsts);
	free(merged);
	return result;
}

const struct pmcstat_process *
pmcstat_profile_process(const struct pmcstat_profile *profile, size_t index)
{
	return stat_vector_pointer(&profile->processes, index);
}
