/* SPDX-License-Identifier: BSD-2-Clause */
/* What the writers share. */
#ifndef STAT_WRITE_H
#define STAT_WRITE_H

#include "../profile/scale.h"

/* A tree of stacks with their common beginnings merged. */
struct stat_node {
	uint64_t samples; /* of all the stacks that pass through it */
	uint64_t size; /* what it is sorted by */
	struct stat_node *child;
	struct stat_node *sibling;
	struct stat_node_key {
		uint64_t detail;
		struct stat_node *parent; /* NULL for a root */
		const void *subject;
	} key;
};

/* Finds or makes the node, and counts the stack in it. */
struct stat_node *stat_tree_enter(struct stat_set *tree,
				  struct stat_node *parent, const void *subject,
				  uint64_t detail,
				  const struct pmcstat_stack *stack);
/* Sorts each node's children, the largest first. Nothing may be entered after. */
void stat_tree_sort(struct stat_set *tree);
/* The next in preorder, staying under root. It keeps *depth in step. */
const struct stat_node *stat_tree_next(const struct stat_node *node,
				       const struct stat_node *root,
				       size_t *depth);

/* For formats with room for one number: whether it is the weight. */
static inline bool stat_cost_is_weight(const struct pmcstat_profile *profile,
				       const struct pmcstat_event *event)
{
	return (profile->options.flags & PMCSTAT_F_WEIGHTS) ||
	       (event->flags & PMCSTAT_EVENT_OFF_CPU);
}

/* A caller in no mapping, which FreeBSD's formats skip. */
static inline bool stat_frame_is_stray(const struct pmcstat_stack *stack,
				       size_t index)
{
	return index && (stack->frames[index]->function->image->flags &
			 PMCSTAT_IMAGE_UNMAPPED);
}

/* The events with samples, one for each group, in order of allocation. */
struct stat_groups {
	struct stat_vector events; /* pointers to a sampled PMC of each */
	uint32_t *columns; /* by an event's group: its place in events */
};

int stat_groups_init(struct stat_groups *groups,
		     const struct pmcstat_profile *profile);
void stat_groups_free(struct stat_groups *groups);

/* Flushes, and turns result or a failed write into the profile's error. */
int stat_write_finish(struct pmcstat_profile *profile, FILE *out, int result,
		      const char *what);

#endif /* STAT_WRITE_H */
