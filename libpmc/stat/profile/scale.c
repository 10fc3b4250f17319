// SPDX-License-Identifier: BSD-2-Clause
/*
 * Rounds each stack's quota, its exact share of the samples, to a whole count.
 *
 * Rounding up the largest remainders would be biased: a function whose thousand
 * stacks each have a quota of 0.3 would get nothing, and stacks with 0.7 would
 * get its share. So remainders are carried from stack to stack. The running
 * total of the counts stays within 1 of the exact total, which keeps any
 * consecutive stacks accurate and makes the final sum exact. Where that leaves
 * a choice, a stack is rounded so as to reduce the errors that its functions
 * have accumulated.
 */
#include "scale.h"

#include <stdlib.h>
#include <sys/param.h>

/* A group's totals, and how much of each the stacks so far have taken. */
struct stat_scale {
	uint64_t samples;
	uint64_t weight;
	uint64_t samples_given;
	uint64_t weight_seen;
};

/* A function's quotas so far, minus the counts that it was given. */
struct rounding_error {
	double own;
	double inclusive;
	/* The latest stack that had it, so that recursion counts once. */
	uint64_t serial;
};

int stat_scaler_init(struct stat_scaler *scaler,
		     const struct pmcstat_profile *profile)
{
	const struct stat_vector *events = &profile->events.objects;
	const struct pmcstat_event *event;

	*scaler = (struct stat_scaler){
		.scales = calloc(events->count + 1, sizeof(*scaler->scales))
	};
	if (!scaler->scales)
		return -1;
	STAT_FOR_EACH_POINTER(event, events) {
		scaler->scales[event->group].samples += event->samples;
		scaler->scales[event->group].weight += event->weight;
	}
	return 0;
}

void stat_scaler_free(struct stat_scaler *scaler)
{
	free(scaler->scales);
	stat_vector_free(&scaler->errors);
	stat_vector_free(&scaler->path);
}

/* In a damaged log the sum of weights can wrap, so one weight may exceed it. */
static double quota_of(const struct stat_scale *scale, uint64_t weight)
{
	double all = (double)scale->samples;

	if (weight >= scale->weight)
		return weight ? all : 0;
	return MIN((double)weight * all / (double)scale->weight, all);
}

static struct rounding_error *errors_for(struct stat_scaler *scaler,
					 const uint32_t *functions,
					 size_t nr_functions)
{
	size_t needed = 0;

	for (size_t i = 0; i < nr_functions; i++)
		needed = MAX(needed, (size_t)functions[i] + 1);
	if (needed > scaler->errors.count &&
	    !stat_vector_grow(&scaler->errors, sizeof(struct rounding_error),
			      needed - scaler->errors.count))
		return NULL;
	return scaler->errors.items;
}

/*
 * Returns the count nearest to wanted that keeps the running total within 1 of
 * the exact one.
 */
static uint64_t take_count(struct stat_scale *scale, uint64_t weight,
			   uint64_t wanted)
{
	double due = quota_of(scale, scale->weight_seen += weight);
	uint64_t least = (uint64_t)due, most = least + (due > (double)least);
	uint64_t before = scale->samples_given;

	scale->samples_given =
		MAX(MIN(before + wanted, most), MAX(least, before));
	return scale->samples_given - before;
}

int stat_scaler_count(struct stat_scaler *scaler,
		      const struct pmcstat_event *event, uint64_t weight,
		      const uint32_t *functions, size_t nr_functions,
		      uint64_t *count)
{
	struct rounding_error *errors =
		errors_for(scaler, functions, nr_functions);
	struct stat_scale *scale = &scaler->scales[event->group];
	double quota = quota_of(scale, weight), least, most, rest;
	uint64_t whole = (uint64_t)quota;

	if (!errors)
		return -1;
	least = most = errors[functions[0]].own;
	for (size_t i = 0; i < nr_functions; i++) {
		least = MIN(least, errors[functions[i]].inclusive);
		most = MAX(most, errors[functions[i]].inclusive);
	}
	/* Round in the direction that leaves the largest error smaller. */
	rest = quota - (double)whole;
	*count = take_count(scale, weight,
			    whole + (rest > 0 &&
				     rest + (least + most) / 2 > 0.5));

	rest = quota - (double)*count;
	errors[functions[0]].own += rest;
	scaler->serial++;
	for (size_t i = 0; i < nr_functions; i++) {
		struct rounding_error *error = &errors[functions[i]];

		if (error->serial != scaler->serial)
			error->inclusive += rest;
		error->serial = scaler->serial;
	}
	return 0;
}

uint32_t *stat_stack_functions(const struct pmcstat_stack *stack,
			       struct stat_vector *indexes)
{
	uint32_t *first =
		stat_vector_grow(indexes, sizeof(*first), stack->nr_frames);

	for (uint32_t i = 0; first && i < stack->nr_frames; i++)
		first[i] = stack->frames[i]->function->index;
	return first;
}

int stat_scaler_count_stack(struct stat_scaler *scaler,
			    const struct pmcstat_stack *stack, uint64_t *count)
{
	const uint32_t *functions;

	*count = stack->samples;
	if (!stat_event_needs_scaling(stack->event))
		return 0;
	scaler->path.count = 0;
	functions = stat_stack_functions(stack, &scaler->path);
	if (!functions)
		return -1;
	return stat_scaler_count(scaler, stack->event, stack->weight, functions,
				 stack->nr_frames, count);
}
