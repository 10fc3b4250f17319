// SPDX-License-Identifier: BSD-2-Clause
/* Builds, sorts and walks the call tree that several writers use. */
#include "tree.h"

/*
 * Most nodes have only one child. A node's first child is therefore left out of
 * the hash table, and found through the parent instead.
 */
static struct stat_node *get_node(struct stat_set *tree,
				  const struct stat_node_key *key)
{
	struct stat_node *parent = key->parent, *node;
	size_t before = tree->objects.count;

	if (parent && !parent->child) {
		parent->child = stat_set_add_unlisted(
			tree, offsetof(struct stat_node, key), key,
			sizeof(*key));
		return parent->child;
	}
	if (parent && parent->child->key.subject == key->subject &&
	    parent->child->key.detail == key->detail)
		return parent->child;
	node = STAT_SET_GET(tree, struct stat_node, key);
	if (parent && tree->objects.count != before) {
		node->sibling = parent->child->sibling;
		parent->child->sibling = node;
	}
	return node;
}

struct stat_node *stat_tree_add(struct stat_set *tree, struct stat_node *parent,
				const void *subject, uint64_t detail,
				const struct pmcstat_stack *stack)
{
	struct stat_node_key key = { detail, parent, subject };
	struct stat_node *node = get_node(tree, &key);

	if (!node)
		return NULL;
	node->samples += stack->samples;
	node->size += pmcstat_event_is_weighted(stack->event) ? stack->weight :
								stack->samples;
	return node;
}

static bool precedes(const struct stat_node *a, const struct stat_node *b)
{
	return a->size != b->size ? a->size > b->size :
				    stat_set_index(a) < stat_set_index(b);
}

/* This merge sort allocates no memory, so it cannot fail. */
static struct stat_node *sort_siblings(struct stat_node *list)
{
	struct stat_node *halves[2] = { NULL, NULL }, **end = &list;

	if (!list || !list->sibling)
		return list;
	for (int half = 0; list; half = !half) {
		struct stat_node *node = list;

		list = node->sibling;
		node->sibling = halves[half];
		halves[half] = node;
	}
	halves[0] = sort_siblings(halves[0]);
	halves[1] = sort_siblings(halves[1]);
	while (halves[0] && halves[1]) {
		int half = precedes(halves[1], halves[0]);

		*end = halves[half];
		end = &halves[half]->sibling;
		halves[half] = *end;
	}
	*end = halves[0] ? halves[0] : halves[1];
	return list;
}

void stat_tree_sort(struct stat_set *tree)
{
	struct stat_node *node;

	STAT_FOR_EACH_POINTER(node, &tree->objects)
		node->child = sort_siblings(node->child);
}

const struct stat_node *stat_tree_next(const struct stat_node *node,
				       const struct stat_node *root,
				       size_t *depth)
{
	if (node->child) {
		++*depth;
		return node->child;
	}
	for (; node != root; node = node->key.parent, --*depth)
		if (node->sibling)
			return node->sibling;
	return NULL;
}
