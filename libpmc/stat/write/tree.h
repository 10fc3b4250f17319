/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * A call tree merges the stacks that begin alike. It is a stat_set of nodes,
 * and can have several roots. Each writer chooses what its nodes stand for.
 */
#ifndef STAT_TREE_H
#define STAT_TREE_H

#include <libpmcstat.h>

#include "../base/set.h"

struct stat_node {
	/* The samples of all the stacks that pass through the node. */
	uint64_t samples;
	/* Their weight for a weighted event, and otherwise their samples. */
	uint64_t size;
	struct stat_node *child;
	struct stat_node *sibling;
	/* Siblings differ in subject or in detail, which the writer defines. */
	struct stat_node_key {
		uint64_t detail;
		struct stat_node *parent; /* NULL for a root */
		const void *subject;
	} key;
};

/*
 * Finds or creates the child of parent with this subject and detail, and adds
 * the stack's counts to it. Returns NULL if memory ran out.
 */
struct stat_node *stat_tree_add(struct stat_set *tree, struct stat_node *parent,
				const void *subject, uint64_t detail,
				const struct pmcstat_stack *stack);
/*
 * Sorts each node's children, the largest first. No stack may be added
 * afterwards, because stat_tree_add() relies on the first child staying first.
 */
void stat_tree_sort(struct stat_set *tree);
/*
 * Returns the node after this one in preorder, or NULL at the end of the
 * subtree of root. *depth goes up and down with the walk.
 */
const struct stat_node *stat_tree_next(const struct stat_node *node,
				       const struct stat_node *root,
				       size_t *depth);

#endif /* STAT_TREE_H */
