/* SPDX-License-Identifier: ((GPL-2.0 WITH Linux-syscall-note) OR BSD-2-Clause) */
/*
 * The stack walker, which the module and userspace both compile. It does a
 * bounded amount of work for each frame, whatever the rules and the stack hold.
 * It is no part of the interface, and is not installed.
 */
#ifndef _UAPI_HWPMC_WALKER_H
#define _UAPI_HWPMC_WALKER_H

#include "unwind.h"

#define HWPMC_WALKER_INLINE static __inline__ __attribute__((__always_inline__))

enum hwpmc_walk_result {
	HWPMC_WALK_MORE, /* the walk can go on */
	HWPMC_WALK_COMPLETE, /* the outermost frame was reached */
	HWPMC_WALK_TRUNCATED, /* there was no room for more frames */
	HWPMC_WALK_BROKEN, /* the next frame cannot be found */
	HWPMC_WALK_NO_TABLE, /* the next frame's image has no table yet */
	HWPMC_WALK_NO_MAP, /* the process's mappings are not known yet */
};

/* Reads a word of the stack; returns whether it could. */
typedef int (*hwpmc_walk_read_fn)(void *context, __u64 address, __u64 *word);

/*
 * Gives the rule for an address, and returns HWPMC_WALK_MORE. Otherwise returns
 * HWPMC_WALK_BROKEN if no code is mapped there, HWPMC_WALK_NO_TABLE or
 * HWPMC_WALK_NO_MAP.
 */
typedef enum hwpmc_walk_result (*hwpmc_walk_rule_fn)(void *context,
						     __u64 address,
						     __u32 *rule);

/*
 * Each machine has a step function. It applies a rule to move the state to the
 * caller's frame, and returns HWPMC_WALK_MORE if the walk can go on.
 */
typedef enum hwpmc_walk_result (*hwpmc_walk_step_fn)(
	struct hwpmc_unwind_state *state, __u32 rule,
	hwpmc_walk_read_fn read_word, void *context);

/* Returns the rule for an offset in an image's file. */
HWPMC_WALKER_INLINE __u32 hwpmc_unwind_find(const struct hwpmc_unwind_row *rows,
					    __u32 nr_rows, __u64 offset)
{
	if (!nr_rows)
		return HWPMC_RULE_FRAME_POINTER;
	if (offset < rows->offset || offset >> 32)
		return HWPMC_RULE_UNKNOWN;
	while (nr_rows > 1) {
		__u32 half = nr_rows / 2;

		if (rows[half].offset <= offset)
			rows += half;
		nr_rows -= half;
	}
	return rows->rule;
}

/*
 * Adds the callers of state->pc to frames, while *count is below room. An address
 * is added only once it is known to lie in code. Code that a signal interrupted
 * is given as its address plus one, so that it reads like a return address.
 */
HWPMC_WALKER_INLINE enum hwpmc_walk_result
hwpmc_walk(struct hwpmc_unwind_state *state, __u64 *frames, __u32 *count,
	   __u32 room, hwpmc_walk_step_fn step, hwpmc_walk_rule_fn find_rule,
	   hwpmc_walk_read_fn read_word, void *context)
{
	int first;

	for (first = 1;; first = 0) {
		__u32 rule = HWPMC_RULE_UNKNOWN;
		enum hwpmc_walk_result result = find_rule(
			context, state->pc - !!state->after_call, &rule);

		if (result != HWPMC_WALK_MORE)
			return result;
		if (!first) {
			if (*count >= room)
				return HWPMC_WALK_TRUNCATED;
			frames[(*count)++] = state->pc + !state->after_call;
		}
		if (rule == HWPMC_RULE_OUTERMOST)
			return HWPMC_WALK_COMPLETE;
		result = step(state, rule, read_word, context);
		if (result != HWPMC_WALK_MORE)
			return result;
	}
}

#endif /* _UAPI_HWPMC_WALKER_H */
