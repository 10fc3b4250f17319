// SPDX-License-Identifier: BSD-2-Clause
/*
 * Writes the call graph of pmcstat -G. Each PMC has a section, which lists the
 * sampled functions with their callers indented below them.
 *
 * In the tree, a section is a root whose subject is the event. Below it, the
 * subject is a function. The detail is 0, or the address of a leaf under -A and
 * -I.
 */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "tree.h"
#include "write.h"

#define NAME_COLUMN 19 /* where a name starts when it is not indented */

struct callgraph {
	const struct pmcstat_options *options;
	struct stat_set tree;
	struct stat_node **sections; /* indexed by pmcstat_event.index */
};

static int add_stack(void *context, const struct pmcstat_stack *stack)
{
	struct callgraph *graph = context;
	bool by_address = graph->options->flags &
			  (PMCSTAT_F_ADDRESSES | PMCSTAT_F_OFFSETS);
	struct stat_node *node =
		stat_tree_add(&graph->tree, NULL, stack->event, 0, stack);
	uint32_t frames_left = graph->options->depth;

	graph->sections[stack->event->index] = node;
	for (uint32_t i = 0; node && frames_left && i < stack->nr_frames; i++) {
		const struct pmcstat_frame *frame = stack->frames[i];

		frames_left -=
			!(frame->function->flags & PMCSTAT_FUNCTION_INLINED);
		if (stat_is_unmapped_caller(stack, i))
			continue;
		node = stat_tree_add(&graph->tree, node, frame->function,
				     !i && by_address ? frame->address : 0,
				     stack);
	}
	return node ? 0 : -1;
}

/* Returns the weight of the stacks that end at the node. */
static uint64_t own_size(const struct stat_node *node)
{
	uint64_t size = node->size;

	for (node = node->child; node; node = node->sibling)
		size -= node->size;
	return size;
}

/*
 * Replaces the samples of each node in a section by the sum of the scaled
 * counts of the stacks that pass through it.
 */
static int scale_section(struct stat_scaler *scaler, struct stat_node *section,
			 struct stat_vector *path)
{
	size_t depth = 0;

	for (const struct stat_node *next = section; next;
	     next = stat_tree_next(next, section, &depth)) {
		struct stat_node *node = (struct stat_node *)next;
		uint64_t weight = own_size(node), count;
		const struct pmcstat_function *function = node->key.subject;
		uint32_t *functions;

		/* Descendants are visited later, and add their counts here. */
		node->samples = 0;
		if (!depth)
			continue;
		path->count = depth - 1;
		if (!stat_vector_grow(path, sizeof(*functions), 1))
			return -1;
		functions = path->items;
		functions[depth - 1] = function->index;
		if (!weight)
			continue;
		if (stat_scaler_count(scaler, section->key.subject, weight,
				      functions, depth, &count))
			return -1;
		for (; count && node; node = node->key.parent)
			node->samples += count;
	}
	return 0;
}

/*
 * Scripts add up the counts of all sections, so the sections of one event, one
 * for each CPU, share one scale.
 */
static int scale_sections(const struct pmcstat_profile *profile,
			  struct stat_node **sections)
{
	struct stat_vector path = { 0 };
	struct stat_scaler scaler;
	int result = stat_scaler_init(&scaler, profile);

	for (size_t i = 0; !result && i < profile->events.objects.count; i++)
		if (sections[i] &&
		    stat_event_needs_scaling(sections[i]->key.subject))
			result = scale_section(&scaler, sections[i], &path);
	stat_scaler_free(&scaler);
	stat_vector_free(&path);
	return result;
}

static void put_name(FILE *out, const struct stat_node *node, bool offsets)
{
	const struct pmcstat_function *function = node->key.subject;
	uint64_t address = node->key.detail;

	if (address && !(function->flags & PMCSTAT_FUNCTION_NAMED)) {
		fprintf(out, "0x%" PRIx64, address);
		return;
	}
	stat_put_text(out, function->name);
	if (address && offsets && !(function->flags & PMCSTAT_FUNCTION_INLINED))
		fprintf(out, "+0x%" PRIx64, address - function->start);
}

static void put_spaces(FILE *out, size_t count)
{
	static const char spaces[] = "                                ";

	for (size_t part; (part = MIN(count, strlen(spaces))); count -= part)
		fwrite_unlocked(spaces, 1, part, out);
}

/* Writes the digits just before end, and returns the first of them. */
static char *prepend_number(char *end, uint64_t number, int least_digits)
{
	for (; number || least_digits > 0; number /= 10, least_digits--)
		*--end = (char)('0' + number % 10);
	return end;
}

static char *prepend_text(char *end, const char *text)
{
	for (size_t left = strlen(text); left;)
		*--end = text[--left];
	return end;
}

/* Returns hundredths of a percent. As in printf, a tie rounds to even. */
static unsigned int share_of(uint64_t part, uint64_t whole)
{
	/* A part never rounds up to 100.00%, which would not fit the column. */
	double raised = MIN(1e4 * part / whole + 0.5, 9999.5);
	unsigned int share = (unsigned int)raised;

	return share == raised ? share & ~1U : share;
}

/*
 * Writes the start of a line, such as "12.34%  [56]". A large profile has a
 * million lines, for which fprintf() is too slow.
 */
static void put_figures(FILE *out, const struct stat_node *node, size_t depth)
{
	uint64_t whole = node->key.parent->size;
	char figures[48], *end = figures + sizeof(figures), *first;
	size_t used;

	first = prepend_number(prepend_text(end, "]"), node->samples, 1);
	first = prepend_text(first, "%  [");
	if (node->size == whole) {
		first = prepend_text(first, "100.0");
	} else {
		unsigned int share = share_of(node->size, whole);

		first = prepend_number(first, share % 100, 2);
		first = prepend_number(prepend_text(first, "."), share / 100,
				       2);
	}
	used = end - first;
	put_spaces(out, depth);
	fwrite_unlocked(first, 1, used, out);
	put_spaces(out, MAX(used + 1, NAME_COLUMN) - used + depth);
}

static void put_root(FILE *out, const struct stat_node *root, bool offsets)
{
	const struct pmcstat_image *image = NULL;
	size_t depth = 0;

	flockfile(out);
	for (const struct stat_node *node = root; node;
	     node = stat_tree_next(node, root, &depth)) {
		const struct pmcstat_function *function = node->key.subject;

		put_figures(out, node, depth);
		put_name(out, node, offsets);
		if (function->image != image) {
			image = function->image;
			fputs(" @ ", out);
			stat_put_text(out, image->path);
		}
		putc_unlocked('\n', out);
	}
	putc_unlocked('\n', out);
	funlockfile(out);
}

static void put_section(FILE *out, const struct stat_node *section,
			bool offsets)
{
	const struct pmcstat_event *event = section->key.subject;

	fputs("@ ", out);
	stat_put_text(out, event->name);
	fprintf(out, " [%" PRIu64 " samples]\n\n", section->samples);
	for (const struct stat_node *root = section->child;
	     root && !ferror(out); root = root->sibling)
		put_root(out, root, offsets);
}

int pmcstat_write_callgraph(struct pmcstat_profile *profile, FILE *out)
{
	size_t nr_events = profile->events.objects.count;
	uint32_t flags = profile->options.flags;
	struct callgraph graph = {
		.options = &profile->options,
		.sections = calloc(nr_events + 1, sizeof(void *)),
	};
	int result = -1;

	if (graph.sections &&
	    !(flags &
	      (PMCSTAT_F_INLINE | PMCSTAT_F_ADDRESSES | PMCSTAT_F_OFFSETS)))
		result = stat_stacks_by_function(profile, add_stack, &graph);
	else if (graph.sections)
		result = pmcstat_profile_stacks(profile,
						(flags & PMCSTAT_F_INLINE) |
							PMCSTAT_F_AS_ASKED,
						add_stack, &graph);
	stat_tree_sort(&graph.tree);
	if (!result)
		result = scale_sections(profile, graph.sections);
	while (!result && nr_events--)
		if (graph.sections[nr_events])
			put_section(out, graph.sections[nr_events],
				    flags & PMCSTAT_F_OFFSETS);
	stat_set_free(&graph.tree);
	free(graph.sections);
	return stat_write_finish(profile, out, result, "callgraph");
}
