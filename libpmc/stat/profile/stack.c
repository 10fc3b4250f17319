// SPDX-License-Identifier: BSD-2-Clause
/* The distinct stacks, and their counts. */
#include "profile.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#define CANNOT_NAME "cannot name a stack"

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
				  const struct stat_scene *scene,
				  const struct stat_trace *trace)
{
	const size_t pointer_bytes = sizeof(void *);
	struct stat_stack_key key = {
		.event = stat_event_get(profile, trace->handle),
		.process = scene->user->process,
		.thread_name = scene->thread_name,
		.nr_callers = trace->nr_pcs - 1,
		.nr_kernel = trace->nr_kernel,
		.flags = trace->flags,
	};
	struct stat_site **sites;

	profile->scratch.count = 0;
	sites = stat_vector_grow(&profile->scratch, 1,
				 trace->nr_pcs * pointer_bytes);
	if (!sites || !key.event || list_process(profile, key.process))
		return NULL;
	for (uint32_t i = 0; i < trace->nr_pcs; i++) {
		sites[i] = stat_site_get(
			profile, scene, trace->pcs[i], i < trace->nr_kernel,
			stat_frame_is_return(i, trace->nr_kernel));
		if (!sites[i])
			return NULL;
	}
	key.leaf = sites[0];
	key.callers = stat_set_get(&profile->callers, 0, sites + 1,
				   key.nr_callers * pointer_bytes);
	if (!key.callers)
		return NULL;
	return STAT_SET_GET(&profile->stacks, struct stat_stack, &key);
}

void stat_stack_count(struct pmcstat_profile *profile, struct stat_stack *stack,
		      uint64_t weight)
{
	const struct stat_stack_key *key = &stack->key;

	stack->samples++;
	stack->weight += weight;
	stack->weight_squares += (double)weight * (double)weight;
	stat_event_count(key->event, weight);
	if (key->flags & HWPMC_SAMPLE_OFF_CPU)
		key->event->public.flags |= PMCSTAT_EVENT_OFF_CPU;
	key->process->public.samples++;
	key->leaf->samples++;
	profile->totals.samples++;
	profile->totals.truncated += !!(key->flags & HWPMC_SAMPLE_TRUNCATED);
	profile->totals.broken += !!(key->flags & HWPMC_SAMPLE_BROKEN);
}

/* With a trace, also gives each frame its run-time address in pcs. */
static int expand(const struct stat_stack_key *key, uint32_t flags,
		  struct stat_vector *frames, const struct stat_trace *trace,
		  struct stat_vector *pcs)
{
	size_t nr_sites = key->nr_callers + 1;

	if ((flags & PMCSTAT_F_AS_ASKED) && key->nr_kernel &&
	    key->event->hides_user_frames &&
	    !(key->flags & HWPMC_SAMPLE_OFF_CPU))
		nr_sites = key->nr_kernel;
	frames->count = 0;
	for (size_t i = 0; i < nr_sites; i++) {
		if (stat_site_frames(i ? key->callers[i - 1] : key->leaf, flags,
				     frames))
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

static void present(struct pmcstat_stack *shown,
		    const struct stat_stack_key *key,
		    const struct stat_vector *frames)
{
	shown->event = &key->event->public;
	shown->process = &key->process->public;
	shown->thread_name = key->thread_name;
	shown->flags = key->flags;
	shown->nr_frames = frames->count;
	shown->frames = frames->items;
}

int stat_stack_report(struct pmcstat_profile *profile,
		      const struct stat_stack *stack,
		      const struct stat_trace *trace, struct pmcstat_stack one)
{
	const struct pmcstat_options *options = &profile->options;

	profile->pcs.count = 0;
	if (expand(&stack->key, options->flags, &profile->frames, trace,
		   &profile->pcs))
		return stat_fail(profile, CANNOT_NAME);
	present(&one, &stack->key, &profile->frames);
	one.samples = 1;
	one.weight_squares = (double)one.weight * (double)one.weight;
	one.pcs = profile->pcs.items;
	one.tid = trace->tid;
	return options->sample(options->context, &one);
}

struct sum {
	uint64_t samples;
	uint64_t weight;
	double weight_squares;
};

/* With sums, those replace the stacks' own counts, and empty ones are left out. */
static int visit_stacks(struct pmcstat_profile *profile, uint32_t flags,
			const struct sum *sums, pmcstat_stack_fn *visit,
			void *context)
{
	struct stat_vector frames = { 0 };
	const struct stat_stack *stack;
	int result = 0;

	STAT_FOR_EACH_POINTER(stack, &profile->stacks.objects) {
		struct sum sum = sums ? *sums++ :
					(struct sum){ stack->samples,
						      stack->weight,
						      stack->weight_squares };
		struct pmcstat_stack shown = {
			.samples = sum.samples,
			.weight = sum.weight,
			.weight_squares = sum.weight_squares,
		};

		if (!sum.samples)
			continue;
		if (expand(&stack->key, flags, &frames, NULL, NULL)) {
			result = stat_fail(profile, CANNOT_NAME);
			break;
		}
		present(&shown, &stack->key, &frames);
		result = visit(context, &shown);
		if (result)
			break;
	}
	stat_vector_free(&frames);
	return result;
}

int pmcstat_profile_stacks(struct pmcstat_profile *profile, uint32_t flags,
			   pmcstat_stack_fn *visit, void *context)
{
	if (flags &
	    ~(PMCSTAT_F_LINES | PMCSTAT_F_INLINE | PMCSTAT_F_AS_ASKED)) {
		errno = EINVAL;
		return stat_fail(profile, "a flag is unknown");
	}
	return visit_stacks(profile, flags, NULL, visit, context);
}

static bool differ_only_in_place(const struct stat_stack_key *one,
				 struct stat_stack_key other)
{
	if (one->leaf->frame.function != other.leaf->frame.function)
		return false;
	other.leaf = one->leaf;
	return !memcmp(one, &other, sizeof(other));
}

/* Callers nearly always lead to one function, so the first stack with them will do. */
static int add_up(struct pmcstat_profile *profile, struct sum *sums,
		  const struct stat_stack **firsts)
{
	const struct stat_stack *stack;

	STAT_FOR_EACH_POINTER(stack, &profile->stacks.objects) {
		const struct stat_stack **first =
			&firsts[stat_set_index(stack->key.callers)];
		struct sum *sum = &sums[stat_set_index(stack)];

		if (stat_site_name(stack->key.leaf))
			return -1;
		if (!*first)
			*first = stack;
		else if (differ_only_in_place(&(*first)->key, stack->key))
			sum = &sums[stat_set_index(*first)];
		sum->samples += stack->samples;
		sum->weight += stack->weight;
		sum->weight_squares += stack->weight_squares;
	}
	return 0;
}

int stat_stacks_by_function(struct pmcstat_profile *profile,
			    pmcstat_stack_fn *visit, void *context)
{
	struct sum *sums =
		calloc(profile->stacks.objects.count + 1, sizeof(*sums));
	const struct stat_stack **firsts =
		calloc(profile->callers.objects.count + 1, sizeof(void *));
	int result = !sums || !firsts || add_up(profile, sums, firsts) ?
			     stat_fail(profile, CANNOT_NAME) :
			     visit_stacks(profile, PMCSTAT_F_AS_ASKED, sums,
					  visit, context);

	free(firsts);
	free(sums);
	return result;
}

const struct pmcstat_process *
pmcstat_profile_process(const struct pmcstat_profile *profile, size_t index)
{
	return stat_vector_pointer(&profile->processes, index);
}

void pmcstat_profile_reset(struct pmcstat_profile *profile)
{
	struct stat_process *process;
	struct stat_event *event;

	STAT_FOR_EACH_POINTER(process, &profile->processes) {
		process->public.samples = 0;
		stat_process_put(&profile->tasks, process);
	}
	STAT_FOR_EACH_POINTER(event, &profile->events.objects)
		event->public.samples = event->public.weight = 0;
	stat_vector_free(&profile->processes);
	stat_set_free(&profile->stacks);
	stat_set_free(&profile->callers);
	profile->resets++;
}
