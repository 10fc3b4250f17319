// SPDX-License-Identifier: BSD-2-Clause
/*
 * Writes callgrind's format for pmcstat -F, with a cost column for each PMC.
 * The outermost frame of every stack is called by a made-up function, "root".
 */
#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>

#include "write.h"

#define UNKNOWN_FILE "???"

/*
 * A routine is what the file lists under "fn=": a function, or one inlined copy
 * of a function. The root is the routine whose function is NULL.
 */
struct routine {
	/* Readers identify a function by its file as well as by its name. */
	const char *file;
	uint64_t start;
	uint32_t line;
	uint32_t depth; /* its shortest distance from the root */
	struct routine_key {
		const struct pmcstat_function *function;
		const struct pmcstat_function *host; /* that it is inlined in */
	} key;
};

/*
 * One event's cost at one position in a routine. With a callee it is the
 * inclusive cost of that call, and without one the routine's own cost.
 */
struct cost {
	uint64_t cost;
	uint64_t samples;
	uint64_t last_stack;
	struct cost_key {
		uint64_t address;
		const struct routine *routine;
		const struct routine *callee;
		uint32_t line;
		uint32_t event;
	} key;
};

struct callgrind {
	const struct pmcstat_profile *profile;
	struct stat_set routines;
	struct stat_set costs;
	struct stat_scaler scaler;
	uint64_t *totals; /* indexed by pmcstat_event.index */
	uint64_t nr_stacks;
	uint64_t stack_cost; /* the cost of the stack that is being added */
	FILE *out;
};

static struct routine *get_routine(struct callgrind *writer,
				   const struct pmcstat_frame *frame,
				   const struct pmcstat_function *host,
				   uint32_t depth)
{
	struct routine_key key = { frame->function, host };
	struct routine *routine =
		STAT_SET_GET(&writer->routines, struct routine, &key);

	if (!routine)
		return NULL;
	if (!routine->depth || depth < routine->depth)
		routine->depth = depth;
	if (!routine->start)
		routine->start = host ? frame->address : frame->function->start;
	if (!routine->file)
		routine->file = frame->file;
	if (frame->file == routine->file &&
	    (!routine->line || frame->line < routine->line))
		routine->line = frame->line;
	return routine;
}

static int add_cost(struct callgrind *writer, const struct cost_key *key,
		    const struct pmcstat_stack *stack)
{
	struct cost *cost = STAT_SET_GET(&writer->costs, struct cost, key);

	if (!cost)
		return -1;
	/* A recursive call is charged once for each sample. */
	if (cost->last_stack == writer->nr_stacks)
		return 0;
	cost->last_stack = writer->nr_stacks;
	cost->cost += writer->stack_cost;
	cost->samples += stack->samples;
	return 0;
}

static int add_stack(void *context, const struct pmcstat_stack *stack)
{
	static const struct routine root;
	struct cost_key key = { .routine = &root,
				.event = stack->event->index };
	const struct pmcstat_function *host = NULL;
	struct callgrind *writer = context;
	uint32_t depth = 0;

	if (stat_cost_is_weight(writer->profile, stack->event))
		writer->stack_cost = stack->weight;
	else if (stat_scaler_count_stack(&writer->scaler, stack,
					 &writer->stack_cost))
		return -1;
	writer->totals[key.event] += writer->stack_cost;
	writer->nr_stacks++;
	for (uint32_t i = stack->nr_frames; i--;) {
		const struct pmcstat_frame *frame = stack->frames[i];
		bool inlined = frame->function->flags &
			       PMCSTAT_FUNCTION_INLINED;

		if (stat_is_unmapped_caller(stack, i))
			continue;
		key.callee = get_routine(writer, frame, inlined ? host : NULL,
					 ++depth);
		if (!key.callee || add_cost(writer, &key, stack))
			return -1;
		if (!inlined)
			host = frame->function;
		key.routine = key.callee;
		key.address = frame->address;
		/*
		 * A line of another source file would be shown in the file of
		 * the routine.
		 */
		key.line = frame->file == key.routine->file ? frame->line : 0;
	}
	key.callee = NULL;
	return add_cost(writer, &key, stack);
}

/* Routines are written breadth first, starting from the root. */
static uint64_t rank_of(const struct routine *routine)
{
	if (!routine || !routine->depth)
		return 0;
	return (uint64_t)routine->depth << 32 | stat_set_index(routine);
}

static int compare_positions(const struct cost_key *a, const struct cost_key *b)
{
	if (a->routine != b->routine)
		return STAT_ORDER(rank_of(a->routine), rank_of(b->routine));
	if (a->callee != b->callee)
		return STAT_ORDER(rank_of(a->callee), rank_of(b->callee));
	if (a->address != b->address)
		return STAT_ORDER(a->address, b->address);
	return STAT_ORDER(a->line, b->line);
}

static int compare_costs(const void *left, const void *right)
{
	const struct cost *a = stat_deref(left), *b = stat_deref(right);
	int order = compare_positions(&a->key, &b->key);

	return order ? order : STAT_ORDER(a->key.event, b->key.event);
}

static void put_field(FILE *out, const char *field, const char *text)
{
	fprintf(out, "%s=", field);
	/* Readers would take "(1)" as a reference to an earlier name. */
	if (text[0] == '(' && isdigit((unsigned char)text[1]))
		fputc('_', out);
	stat_put_text(out, text);
}

static void put_routine(FILE *out, const struct routine *routine, bool callee)
{
	const struct pmcstat_function *function = routine->key.function;

	if (!function) {
		fputs("fl=" UNKNOWN_FILE "\nfn=root\n", out);
		return;
	}
	put_field(out, callee ? "cob" : "\nob", function->image->path);
	put_field(out, callee ? "\ncfi" : "\nfl",
		  routine->file ? routine->file : UNKNOWN_FILE);
	put_field(out, callee ? "\ncfn" : "\nfn", function->name);
	if (routine->key.host) {
		fputc('@', out);
		stat_put_text(out, routine->key.host->name);
	}
	fputc('\n', out);
}

/* Writes the costs at one position, and returns the index after them. */
static size_t put_position(const struct callgrind *writer, size_t first)
{
	struct cost *const *costs = writer->costs.objects.items;
	const struct cost_key *key = &costs[first]->key;
	const struct pmcstat_event *event;
	size_t end = first;
	uint64_t calls = 0;

	for (; end < writer->costs.objects.count &&
	       !compare_positions(key, &costs[end]->key);
	     end++)
		calls += costs[end]->samples;
	if (key->callee) {
		put_routine(writer->out, key->callee, true);
		fprintf(writer->out, "calls=%" PRIu64 " 0x%" PRIx64 " %u\n",
			calls, key->callee->start, key->callee->line);
	}
	fprintf(writer->out, "0x%" PRIx64 " %u", key->address, key->line);
	STAT_FOR_EACH_POINTER(event, &writer->profile->events.objects) {
		bool has = first < end &&
			   costs[first]->key.event == event->index;

		if (event->samples)
			fprintf(writer->out, " %" PRIu64,
				has ? costs[first++]->cost : 0);
	}
	fputc('\n', writer->out);
	return end;
}

static void put_zero_cost(const struct callgrind *writer,
			  const struct routine *routine)
{
	const struct pmcstat_event *event;

	fprintf(writer->out, "0x%" PRIx64 " %u", routine->start, routine->line);
	STAT_FOR_EACH_POINTER(event, &writer->profile->events.objects)
		if (event->samples)
			fputs(" 0", writer->out);
	fputc('\n', writer->out);
}

static void put_header(const struct callgrind *writer, FILE *out)
{
	const struct pmcstat_profile *profile = writer->profile;
	const struct pmcstat_event *event;
	bool any = false;

	fputs("version: 1\ncreator: pmcstat\npositions: instr line\nevents:",
	      out);
	STAT_FOR_EACH_POINTER(event, &profile->events.objects) {
		if (!event->samples)
			continue;
		fputc(' ', out);
		for (const char *c = event->name; *c; c++)
			fputc(isascii(*c) && isalnum(*c) ? *c : '_', out);
		fprintf(out, "_%u", event->index);
		any = true;
	}
	/* Readers refuse a file without a column. */
	fputs(any ? "\nsummary:" : " samples\nsummary: 0", out);
	STAT_FOR_EACH_POINTER(event, &profile->events.objects)
		if (event->samples)
			fprintf(out, " %" PRIu64, writer->totals[event->index]);
	fputc('\n', out);
}

static void put_costs(struct callgrind *writer)
{
	struct stat_vector *costs = &writer->costs.objects;
	const struct routine *routine = NULL;

	stat_vector_sort(costs, sizeof(void *), compare_costs);
	for (size_t i = 0; i < costs->count && !ferror(writer->out);
	     i = put_position(writer, i)) {
		const struct cost *cost = stat_vector_pointer(costs, i);

		if (cost->key.routine == routine)
			continue;
		routine = cost->key.routine;
		put_routine(writer->out, routine, false);
		if (cost->key.callee)
			put_zero_cost(writer, routine);
	}
}

int pmcstat_write_callgrind(struct pmcstat_profile *profile, FILE *out)
{
	struct callgrind writer = { .profile = profile, .out = out };
	int result = -1;

	writer.totals = calloc(profile->events.objects.count + 1,
			       sizeof(*writer.totals));
	if (writer.totals && !stat_scaler_init(&writer.scaler, profile))
		result = pmcstat_profile_stacks(
			profile, PMCSTAT_F_INLINE | PMCSTAT_F_AS_ASKED,
			add_stack, &writer);
	if (!result) {
		put_header(&writer, out);
		put_costs(&writer);
	}
	free(writer.totals);
	stat_scaler_free(&writer.scaler);
	stat_set_free(&writer.costs);
	stat_set_free(&writer.routines);
	return stat_write_finish(profile, out, result, "calltree");
}
