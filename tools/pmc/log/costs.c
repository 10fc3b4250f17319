// SPDX-License-Identifier: BSD-2-Clause
/*
 * Adds up each function's samples in a profile, and pairs the functions of two
 * profiles by name.
 */
#include <stdlib.h>
#include <string.h>

#include "costs.h"

#define UNNAMED "[unnamed]"

/* Where one of the profile's functions is counted. */
struct slot {
	size_t entry; /* its index in the list plus 1, or 0 if it has none */
	/*
	 * The number of the latest stack charged to it. A recursive function is
	 * charged once for each stack.
	 */
	uint64_t stack;
};

struct walk {
	struct costs *costs;
	enum side side;
	uint32_t group;
	bool inclusive;
	uint64_t stacks;
	struct slot *slots; /* indexed by pmcstat_function.index */
	size_t nr_slots;
};

static void charge(struct cost *cost, enum side side,
		   const struct pmcstat_stack *stack)
{
	cost->samples[side] += stack->samples;
	cost->weight[side] += stack->weight;
	cost->weight_squares[side] += stack->weight_squares;
}

static struct slot *slot_of(struct walk *walk,
			    const struct pmcstat_function *function)
{
	struct costs *costs = walk->costs;
	struct slot *slot;

	while (walk->nr_slots <= function->index)
		(void)APPEND(walk->slots, walk->nr_slots);
	slot = &walk->slots[function->index];
	if (!slot->entry) {
		bool named = function->flags & PMCSTAT_FUNCTION_NAMED;

		/*
		 * Addresses differ between builds, so all unnamed code of an
		 * image shares one name.
		 */
		*APPEND(costs->list, costs->count) = (struct cost){
			.function = named ? function->name : UNNAMED,
			.image = function->image->name,
		};
		slot->entry = costs->count;
	}
	return slot;
}

static int add_stack(void *context, const struct pmcstat_stack *stack)
{
	struct walk *walk = context;

	if (stack->event->group != walk->group)
		return 0;
	walk->stacks++;
	charge(&walk->costs->total, walk->side, stack);
	for (uint32_t i = 0; i < (walk->inclusive ? stack->nr_frames : 1);
	     i++) {
		const struct pmcstat_function *function =
			stack->frames[i]->function;
		struct slot *slot;

		if (i && !(function->flags & PMCSTAT_FUNCTION_NAMED))
			continue;
		slot = slot_of(walk, function);
		if (slot->stack != walk->stacks)
			charge(&walk->costs->list[slot->entry - 1], walk->side,
			       stack);
		slot->stack = walk->stacks;
	}
	return 0;
}

void costs_add(struct costs *costs, enum side side,
	       struct pmcstat_profile *profile, uint32_t group, bool inclusive)
{
	struct walk walk = {
		.costs = costs,
		.side = side,
		.group = group,
		.inclusive = inclusive,
	};

	profile_check(profile,
		      pmcstat_profile_stacks(profile, 0, add_stack, &walk));
	free(walk.slots);
}

static int by_name(const void *left, const void *right)
{
	const struct cost *a = left, *b = right;

	return strcmp(a->function, b->function) ?: strcmp(a->image, b->image);
}

static bool is_same(const struct cost *a, const struct cost *b)
{
	return !by_name(a, b);
}

/*
 * Two builds of a program often have different file names. So a function that
 * one log has only in one image, and the other log only in another, is taken to
 * be the same function.
 */
static bool is_renamed(const struct cost *a, const struct cost *b)
{
	return !strcmp(a->function, b->function) &&
	       strcmp(a->function, UNNAMED) &&
	       ((!a->samples[BEFORE] && !b->samples[AFTER]) ||
		(!a->samples[AFTER] && !b->samples[BEFORE]));
}

static void merge(struct costs *costs,
		  bool (*belong)(const struct cost *, const struct cost *))
{
	struct cost *last = costs->list;

	for (size_t i = 1; i < costs->count; i++) {
		const struct cost *next = &costs->list[i];

		if (!belong(last, next)) {
			*++last = *next;
			continue;
		}
		if (next->samples[AFTER])
			last->image = next->image;
		for (enum side side = 0; side < NR_SIDES; side++) {
			last->samples[side] += next->samples[side];
			last->weight[side] += next->weight[side];
			last->weight_squares[side] +=
				next->weight_squares[side];
		}
	}
	costs->count = last - costs->list + 1;
}

void costs_match(struct costs *costs)
{
	if (!costs->count)
		return;
	qsort(costs->list, costs->count, sizeof(*costs->list), by_name);
	merge(costs, is_same);
	merge(costs, is_renamed);
}
