// SPDX-License-Identifier: BSD-2-Clause
#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "common/profile.h"
#include "tally.h"

static int compare(const void *left, const void *right)
{
	const struct tally_stack *a = left, *b = right;

	return ORDER(a->address, b->address)		       ?:
		       ORDER(a->event->index, b->event->index) ?:
		       ORDER(a->depth, b->depth)	       ?:
		       memcmp(a->functions, b->functions,
			      a->depth * sizeof(void *));
}

void tally_add(struct tally *tally, const struct pmcstat_stack *sample)
{
	size_t depth = sample->nr_frames < tally->depth ? sample->nr_frames :
							  tally->depth;
	struct tally_stack *key, *stack;

	key = must(calloc(1, sizeof(*key) + depth * sizeof(void *)));
	key->event = sample->event;
	key->address = sample->frames[0]->address;
	key->depth = depth;
	for (size_t i = 0; i < depth; i++)
		key->functions[i] = sample->frames[i]->function;

	stack = *(struct tally_stack **)must(
		tsearch(key, &tally->index, compare));
	stack->arriving.samples += sample->samples;
	stack->arriving.cost += sample->weight ?: 1;
	if (stack == key)
		*APPEND(tally->stacks, tally->count) = stack;
	else
		free(key);
}

void tally_advance(struct tally *tally, bool accumulate)
{
	size_t kept = 0;

	for (size_t i = 0; i < tally->count; i++) {
		struct tally_stack *stack = tally->stacks[i];

		if (!accumulate)
			stack->shown = (struct tally_count){ 0 };
		stack->shown.samples += stack->arriving.samples;
		stack->shown.cost += stack->arriving.cost;
		stack->arriving = (struct tally_count){ 0 };
		if (stack->shown.samples) {
			tally->stacks[kept++] = stack;
		} else {
			tdelete(stack, &tally->index, compare);
			free(stack);
		}
	}
	tally->count = kept;
}

void tally_free(struct tally *tally)
{
	tdestroy(tally->index, free);
	free(tally->stacks);
}
