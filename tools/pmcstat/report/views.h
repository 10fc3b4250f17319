/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * The two views of pmcstat -T: functions with their callers, and the call tree.
 */
#ifndef PMCSTAT_VIEWS_H
#define PMCSTAT_VIEWS_H

#include <libpmcstat.h>

#include "screen.h"

struct view {
	struct screen *screen;
	double threshold; /* the least share that is shown, in percent */
	size_t depth; /* the frames of each stack that are used */
	bool addresses, offsets, skip_links;

	/* The stacks of the page that is being drawn, and their total cost. */
	struct view_stack **stacks;
	size_t count;
	uint64_t cost;
};

void view_add_stack(struct view *view, const struct pmcstat_stack *stack);
void view_clear(struct view *view);

/* Each of these draws a heading, and as many rows as fit on the screen. */
void view_callers(const struct view *view);
void view_calltree(const struct view *view);

#endif /* PMCSTAT_VIEWS_H */
