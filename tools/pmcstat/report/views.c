// SPDX-License-Identifier: BSD-2-Clause
/*
 * Draws the rows of pmcstat -T. Both views group the stacks by sorting them:
 * the stacks that have the same function at one level become a span of the
 * array, and that span is sorted again by the next level.
 */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "views.h"

#define IMAGE_WIDTH    10
#define FUNCTION_WIDTH 30

struct view_stack {
	uint64_t cost; /* the weight, of which shares are taken */
	uint64_t address; /* of the leaf */
	size_t depth;
	const struct pmcstat_function *functions[]; /* the leaf first */
};

struct span {
	struct view_stack **stacks;
	size_t count;
	uint64_t cost;
};

struct spans {
	struct span *list;
	size_t count;
};

/* Says which frame stacks are grouped by, counted from the leaf or the root. */
struct key {
	size_t level;
	bool from_root;
	bool by_address;
};

void view_add_stack(struct view *view, const struct pmcstat_stack *stack)
{
	size_t depth = MIN(stack->nr_frames, view->depth);
	struct view_stack *copy =
		must(malloc(sizeof(*copy) + depth * sizeof(void *)));

	/* Samples without a weight count equally. */
	copy->cost = stack->weight ?: stack->samples;
	copy->address = stack->frames[0]->address;
	copy->depth = depth;
	for (size_t i = 0; i < depth; i++)
		copy->functions[i] = stack->frames[i]->function;
	*APPEND(view->stacks, view->count) = copy;
	view->cost += copy->cost;
}

void view_clear(struct view *view)
{
	for (size_t i = 0; i < view->count; i++)
		free(view->stacks[i]);
	free(view->stacks);
	view->stacks = NULL;
	view->count = view->cost = 0;
}

static const struct pmcstat_function *
function_at(const struct view_stack *stack, const struct key *key)
{
	if (key->level >= stack->depth)
		return NULL;
	return stack->functions[key->from_root ? stack->depth - 1 - key->level :
						 key->level];
}

static int by_key(const void *left, const void *right, void *context)
{
	const struct view_stack *a = *(struct view_stack *const *)left;
	const struct view_stack *b = *(struct view_stack *const *)right;
	const struct key *key = context;
	const struct pmcstat_function *x = function_at(a, key);
	const struct pmcstat_function *y = function_at(b, key);

	if (x != y)
		return !x ? -1 : !y ? 1 : ORDER(x->index, y->index);
	return key->by_address ? ORDER(a->address, b->address) : 0;
}

static int by_cost(const void *left, const void *right)
{
	const struct span *a = left, *b = right;

	return ORDER(b->cost, a->cost) ?: ORDER(a->stacks, b->stacks);
}

static double share(const struct view *view, uint64_t cost)
{
	return view->cost ? 100.0 * (double)cost / (double)view->cost : 0;
}

static bool is_shown(const struct view *view, uint64_t cost)
{
	return cost && share(view, cost) >= view->threshold;
}

/*
 * Groups the stacks of whole by key. Returns the groups that reach the
 * threshold, the most costly first.
 */
static struct spans split(const struct view *view, const struct span *whole,
			  struct key key)
{
	struct view_stack **at = whole->stacks, **end = at + whole->count;
	struct spans parts = { 0 };

	qsort_r(at, whole->count, sizeof(void *), by_key, &key);
	while (at < end) {
		struct span part = { .stacks = at };

		for (; at < end && !by_key(part.stacks, at, &key); at++) {
			part.count++;
			part.cost += (*at)->cost;
		}
		if (function_at(*part.stacks, &key) &&
		    is_shown(view, part.cost))
			*APPEND(parts.list, parts.count) = part;
	}
	if (parts.count)
		qsort(parts.list, parts.count, sizeof(*parts.list), by_cost);
	return parts;
}

static void name_leaf(const struct view *view, const struct view_stack *stack,
		      char name[FUNCTION_WIDTH + 1])
{
	const struct pmcstat_function *function = stack->functions[0];
	char offset[24] = "";

	if (view->offsets && function->flags & PMCSTAT_FUNCTION_NAMED &&
	    !(function->flags & PMCSTAT_FUNCTION_INLINED)) {
		snprintf(offset, sizeof(offset), "+0x%" PRIx64,
			 stack->address - function->start);
	} else if (view->addresses || view->offsets) {
		snprintf(name, FUNCTION_WIDTH + 1, "0x%" PRIx64,
			 stack->address);
		return;
	}
	pmcstat_safe_text(name, FUNCTION_WIDTH + 1 - strlen(offset),
			  function->name);
	memcpy(name + strlen(name), offset, strlen(offset) + 1);
}

static void put_leaf(const struct view *view, const struct span *leaf)
{
	const struct view_stack *stack = leaf->stacks[0];
	char image[IMAGE_WIDTH + 1], name[FUNCTION_WIDTH + 1];
	struct spans callers = split(view, leaf, (struct key){ .level = 1 });
	struct screen *screen = view->screen;

	pmcstat_safe_text(image, sizeof(image),
			  stack->functions[0]->image->name);
	name_leaf(view, stack, name);
	screen_add_share(screen, share(view, leaf->cost));
	screen_add(screen, "%-*s %-*s", IMAGE_WIDTH, image, FUNCTION_WIDTH,
		   name);
	for (size_t i = 0; i < callers.count; i++) {
		const struct span *caller = &callers.list[i];
		char suffix[16] = "";

		if (callers.count > 1)
			snprintf(suffix, sizeof(suffix), ":%.1f",
				 share(view, caller->cost));
		if (!screen_add(screen, " %s%s",
				caller->stacks[0]->functions[1]->name, suffix))
			break;
	}
	screen_put_row(screen, share(view, leaf->cost));
	free(callers.list);
}

void view_callers(const struct view *view)
{
	const struct span all = { view->stacks, view->count, view->cost };
	struct spans leaves = { 0 };

	screen_add(view->screen, "%%SAMP %-*s %-*s CALLERS", IMAGE_WIDTH,
		   "IMAGE", FUNCTION_WIDTH, "FUNCTION");
	screen_put_heading(view->screen);
	if (view->count)
		leaves = split(view, &all,
			       (struct key){ .by_address = view->addresses ||
							   view->offsets });
	for (size_t i = 0; i < leaves.count && !screen_is_full(view->screen);
	     i++)
		put_leaf(view, &leaves.list[i]);
	free(leaves.list);
}

/*
 * A node of the call tree. self is the cost of the stacks that end at it. rest
 * is what its row shows: the cost that is not already shown in a deeper row.
 */
struct node {
	const struct pmcstat_function *function;
	size_t parent, depth;
	uint64_t self, rest;
	struct span span;
};

struct tree {
	struct node *nodes; /* breadth first, from a root with no function */
	size_t count;
};

static void add_children(const struct view *view, struct tree *tree,
			 size_t parent)
{
	struct node node = tree->nodes[parent];
	const struct key key = { .level = node.depth, .from_root = true };
	struct spans children = split(view, &node.span, key);

	node.rest = node.span.cost;
	for (size_t i = 0; i < node.span.count; i++)
		if (node.span.stacks[i]->depth == node.depth)
			node.self += node.span.stacks[i]->cost;
	for (size_t i = 0; i < children.count; i++) {
		const struct span *child = &children.list[i];

		node.rest -= child->cost;
		*APPEND(tree->nodes, tree->count) = (struct node){
			.function = function_at(child->stacks[0], &key),
			.parent = parent,
			.depth = node.depth + 1,
			.span = *child,
		};
	}
	tree->nodes[parent] = node;
	free(children.list);
}

/*
 * Appends one function of a path, and returns false if the line is full. *image
 * is the image named last, which is not repeated.
 */
static bool add_node(const struct view *view, const struct node *node,
		     bool last, const struct pmcstat_image **image)
{
	const struct pmcstat_image *before = *image;
	char self[16] = "";

	if (is_shown(view, node->self))
		snprintf(self, sizeof(self), "(%.1f%%)",
			 share(view, node->self));
	else if (view->skip_links && !last)
		return screen_add(view->screen, ". ");
	*image = node->function->image;
	return screen_add(view->screen, "%s%s%s%s ", node->function->name,
			  before == *image ? "" : "@",
			  before == *image ? "" : (*image)->name, self);
}

/* A path that is too long loses its outermost callers, which matter least. */
static void put_path(const struct view *view, const struct tree *tree,
		     size_t index)
{
	const struct node *path[HWPMC_DEPTH_MAX];
	double percent = share(view, tree->nodes[index].rest);
	size_t depth = 0;
	bool fits = false;

	for (; index; index = tree->nodes[index].parent)
		path[depth++] = &tree->nodes[index];
	for (size_t kept = depth; kept && !fits; kept--) {
		const struct pmcstat_image *image = NULL;

		screen_restart_line(view->screen);
		screen_add_share(view->screen, percent);
		fits = kept == depth || screen_add(view->screen, "... ");
		for (size_t i = kept; fits && i--;)
			fits = add_node(view, path[i], !i, &image);
	}
	screen_put_row(view->screen, percent);
}

static int by_rest(const void *left, const void *right, void *context)
{
	const struct node *nodes = context;
	size_t a = *(const size_t *)left, b = *(const size_t *)right;

	return ORDER(nodes[b].rest, nodes[a].rest) ?: ORDER(a, b);
}

void view_calltree(const struct view *view)
{
	struct tree tree = { 0 };
	size_t *rows = NULL, nr_rows = 0;

	screen_add(view->screen, "%%SAMP CALLTREE");
	screen_put_heading(view->screen);
	if (!view->count)
		return;
	APPEND(tree.nodes, tree.count)->span =
		(struct span){ view->stacks, view->count, view->cost };
	for (size_t i = 0; i < tree.count; i++) {
		add_children(view, &tree, i);
		if (i && is_shown(view, tree.nodes[i].rest))
			*APPEND(rows, nr_rows) = i;
	}
	if (rows)
		qsort_r(rows, nr_rows, sizeof(*rows), by_rest, tree.nodes);
	for (size_t i = 0; i < nr_rows && !screen_is_full(view->screen); i++)
		put_path(view, &tree, rows[i]);
	free(rows);
	free(tree.nodes);
}
