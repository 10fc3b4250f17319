// SPDX-License-Identifier: BSD-2-Clause
/*
 * Writes folded stacks, one line of "thread;outer;...;leaf count" for each. If
 * several events have samples, each line starts with its event.
 */
#include <inttypes.h>
#include <string.h>

#include "write.h"

struct line {
	uint64_t cost;
	/* The event, if cost is a weight that scale_lines() makes a count. */
	const struct pmcstat_event *scaled;
	/* If scaled, where the line's functions start in folded.functions. */
	size_t functions;
	size_t nr_names;
	/* The names are interned, so equal names are equal pointers. */
	const char *key[];
};

struct folded {
	struct pmcstat_profile *profile;
	bool several_events;
	struct stat_vector names;
	struct stat_vector functions;
	struct stat_set lines;
};

static int add_stack(void *context, const struct pmcstat_stack *stack)
{
	struct folded *folded = context;
	size_t count = folded->several_events + 1 + stack->nr_frames;
	bool raw = stat_cost_is_weight(folded->profile, stack->event);
	bool scaled = !raw && stat_event_needs_scaling(stack->event);
	const char **name;
	struct line *line;

	folded->names.count = 0;
	name = stat_vector_grow(&folded->names, sizeof(*name), count);
	if (!name)
		return -1;
	if (folded->several_events)
		*name++ = stack->event->spec;
	*name++ = stack->thread_name;
	for (uint32_t i = stack->nr_frames; i--;)
		*name++ = stack->frames[i]->function->name;
	line = stat_set_get(&folded->lines, offsetof(struct line, key),
			    folded->names.items, count * sizeof(*name));
	if (!line)
		return -1;
	line->nr_names = count;
	line->cost += raw || scaled ? stack->weight : stack->samples;
	if (!scaled || line->scaled)
		return 0;
	line->scaled = stack->event;
	line->functions = folded->functions.count;
	return stat_stack_functions(stack, &folded->functions) ? 0 : -1;
}

/*
 * Turns weights into scaled counts. The lines must be sorted: then the lines
 * under each box of a flame graph are consecutive, and the scaler keeps the sum
 * of consecutive stacks accurate.
 */
static int scale_lines(struct folded *folded)
{
	const uint32_t *functions = folded->functions.items;
	struct stat_scaler scaler;
	int result = stat_scaler_init(&scaler, folded->profile);
	struct line *line;

	STAT_FOR_EACH_POINTER(line, &folded->lines.objects)
		if (!result && line->scaled)
			result = stat_scaler_count(
				&scaler, line->scaled, line->cost,
				functions + line->functions,
				line->nr_names - 1 - folded->several_events,
				&line->cost);
	stat_scaler_free(&scaler);
	return result;
}

static int compare_lines(const void *left, const void *right)
{
	const struct line *a = stat_deref(left), *b = stat_deref(right);

	for (size_t i = 0; i < a->nr_names && i < b->nr_names; i++)
		if (a->key[i] != b->key[i])
			return strcmp(a->key[i], b->key[i]);
	return STAT_ORDER(a->nr_names, b->nr_names);
}

static void put_line(FILE *out, const struct line *line)
{
	char name[STAT_NAME_BYTES];

	for (size_t i = 0; i < line->nr_names; i++) {
		char *separator =
			pmcstat_safe_text(name, sizeof(name), line->key[i]);

		while ((separator = strchr(separator, ';')))
			*separator = ':';
		fputs(name, out);
		fputc(i + 1 < line->nr_names ? ';' : ' ', out);
	}
	fprintf(out, "%" PRIu64 "\n", line->cost);
}

int pmcstat_write_folded(struct pmcstat_profile *profile, FILE *out)
{
	struct folded folded = { .profile = profile };
	struct stat_groups groups;
	const struct line *line;
	int result = stat_groups_init(&groups, profile);

	folded.several_events = groups.events.count > 1;
	stat_groups_free(&groups);
	if (!result)
		result = pmcstat_profile_stacks(
			profile, profile->options.flags & PMCSTAT_F_INLINE,
			add_stack, &folded);
	stat_vector_sort(&folded.lines.objects, sizeof(void *), compare_lines);
	if (!result)
		result = scale_lines(&folded);
	STAT_FOR_EACH_POINTER(line, &folded.lines.objects)
		if (!result && !ferror(out) && (line->cost || !line->scaled))
			put_line(out, line);
	stat_set_free(&folded.lines);
	stat_vector_free(&folded.names);
	stat_vector_free(&folded.functions);
	return stat_write_finish(profile, out, result, "folded stacks");
}
