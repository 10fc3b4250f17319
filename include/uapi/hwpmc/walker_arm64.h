/* SPDX-License-Identifier: ((GPL-2.0 WITH Linux-syscall-note) OR BSD-2-Clause) */
/*
 * The walker's step for arm64. Past the innermost frame it keeps sp and x29.
 *
 * A frame record may lie anywhere in its frame, so following one loses sp.
 * regs[HWPMC_ARM64_SP] then holds a lower bound, and the walk goes on by records
 * for as long as the rules say that there is one.
 */
#ifndef _UAPI_HWPMC_WALKER_ARM64_H
#define _UAPI_HWPMC_WALKER_ARM64_H

#include "walker.h"

/* The rule at the first instruction of a function, and throughout most leaves. */
#define HWPMC_ARM64_RULE_CALLED                                  \
	HWPMC_ARM64_RULE_IN(HWPMC_ARM64_LR, HWPMC_ARM64_FP_SAME, \
			    HWPMC_ARM64_SP, 0)

/* Where an rt_sigframe holds x0; the other registers, sp and pc follow. */
#define HWPMC_ARM64_SIGFRAME_REGS 312
#define HWPMC_ARM64_NR_CLONE	  220

/*
 * Removes a return address's signature. An unsigned address comes out as it went
 * in, so the rules need not say which are signed.
 */
HWPMC_WALKER_INLINE __u64 hwpmc_arm64_strip(__u64 address)
{
#ifdef __aarch64__
	register __u64 lr __asm__("x30") = address;

	/* XPACLRI, which does nothing on CPUs that cannot sign. */
	__asm__("hint #7" : "+r"(lr));
	return lr;
#else
	return address & ((1ULL << 48) - 1);
#endif
}

HWPMC_WALKER_INLINE int hwpmc_arm64_rule_valid(__u32 rule)
{
	if (HWPMC_RULE_KIND(rule) <= HWPMC_ARM64_RULE_SIGNAL)
		return rule == HWPMC_RULE_KIND(rule);
	return HWPMC_RULE_KIND(rule) < HWPMC_ARM64_RULE_KINDS;
}

HWPMC_WALKER_INLINE int
hwpmc_arm64_knows(const struct hwpmc_unwind_state *state, __u32 reg)
{
	return state->known >> reg & 1;
}

HWPMC_WALKER_INLINE int
hwpmc_arm64_step_signal(struct hwpmc_unwind_state *state,
			hwpmc_walk_read_fn read_word, void *context)
{
	__u64 address = state->regs[HWPMC_ARM64_SP] + HWPMC_ARM64_SIGFRAME_REGS;
	unsigned int i;

	if (!hwpmc_arm64_knows(state, HWPMC_ARM64_SP))
		return 0;
	for (i = 0; i < 32; i++, address += 8)
		if (!read_word(context, address, &state->regs[i]))
			return 0;
	state->known = ~0U;
	state->after_call = 0;
	return read_word(context, address, &state->pc);
}

HWPMC_WALKER_INLINE int
hwpmc_arm64_step_record(struct hwpmc_unwind_state *state,
			hwpmc_walk_read_fn read_word, void *context)
{
	__u64 record = state->regs[HWPMC_ARM64_FP];

	if (!hwpmc_arm64_knows(state, HWPMC_ARM64_FP) || record % 8 ||
	    record < state->regs[HWPMC_ARM64_SP] || record + 16 < record)
		return 0;
	state->regs[HWPMC_ARM64_SP] = record + 16;
	state->known = 1U << HWPMC_ARM64_FP;
	return read_word(context, record, &state->regs[HWPMC_ARM64_FP]) &&
	       read_word(context, record + 8, &state->pc);
}

HWPMC_WALKER_INLINE int hwpmc_arm64_step_in(struct hwpmc_unwind_state *state,
					    __u32 rule)
{
	__u32 reg = HWPMC_ARM64_RULE_IN_REG(rule);
	__u32 base = HWPMC_ARM64_RULE_IN_BASE(rule);
	__u64 cfa = state->regs[base] + 8 * HWPMC_ARM64_RULE_IN_OFFSET(rule);

	/* Only an interrupted function has its return address in a register. */
	if (state->known != ~0U || cfa < state->regs[HWPMC_ARM64_SP])
		return 0;
	state->pc = state->regs[reg];
	state->regs[HWPMC_ARM64_SP] = cfa;
	state->known = 1U << HWPMC_ARM64_SP;
	if (HWPMC_ARM64_RULE_FP(rule) == HWPMC_ARM64_FP_SAME)
		state->known |= 1U << HWPMC_ARM64_FP;
	return 1;
}

HWPMC_WALKER_INLINE int hwpmc_arm64_step_saved(struct hwpmc_unwind_state *state,
					       __u32 rule,
					       hwpmc_walk_read_fn read_word,
					       void *context)
{
	__u32 reg = rule & 2 ? HWPMC_ARM64_FP : HWPMC_ARM64_SP;
	__u32 fp = HWPMC_ARM64_RULE_FP(rule), known = 1U << HWPMC_ARM64_SP;
	__u64 base = state->regs[reg], slot = 8 * HWPMC_ARM64_RULE_SLOT(rule);
	__u64 cfa = base + 8 * (__u64)HWPMC_ARM64_RULE_OFFSET(rule);
	__u64 at = rule & 1 ? cfa - slot : base + slot;

	if (__builtin_expect(!hwpmc_arm64_knows(state, reg), 0))
		return fp == HWPMC_ARM64_FP_RECORD &&
		       hwpmc_arm64_step_record(state, read_word, context);
	/* Callers lie further up the stack. */
	if (cfa <= state->regs[HWPMC_ARM64_SP] || cfa % 8 ||
	    !read_word(context, at, &state->pc))
		return 0;
	if (fp == HWPMC_ARM64_FP_SAME)
		known |= state->known & 1U << HWPMC_ARM64_FP;
	else if (fp != HWPMC_ARM64_FP_LOST &&
		 read_word(context, at - 8 * fp, &state->regs[HWPMC_ARM64_FP]))
		known |= 1U << HWPMC_ARM64_FP;
	state->regs[HWPMC_ARM64_SP] = cfa;
	state->known = known;
	return 1;
}

/*
 * Returns whether this is a new thread that has not yet left its parent's call
 * to clone. It is on a stack of its own, so it has no caller.
 */
HWPMC_WALKER_INLINE int
hwpmc_arm64_is_newborn(const struct hwpmc_unwind_state *state)
{
	return state->after_call && state->known == ~0U &&
	       state->regs[8] == HWPMC_ARM64_NR_CLONE && !state->regs[0] &&
	       state->regs[1] == state->regs[HWPMC_ARM64_SP];
}

/*
 * Returns whether this is the entry point of a process. It starts with x30
 * zero, one instruction before glibc's rules mark the frame as outermost.
 */
HWPMC_WALKER_INLINE int
hwpmc_arm64_is_uncalled(const struct hwpmc_unwind_state *state, __u32 rule)
{
	return rule == HWPMC_ARM64_RULE_CALLED &&
	       state->known >> HWPMC_ARM64_LR & 1 &&
	       !state->regs[HWPMC_ARM64_LR];
}

HWPMC_WALKER_INLINE enum hwpmc_walk_result
hwpmc_arm64_step(struct hwpmc_unwind_state *state, __u32 rule,
		 hwpmc_walk_read_fn read_word, void *context)
{
	__u32 kind = HWPMC_RULE_KIND(rule);
	int moved = 0;

	if (__builtin_expect((kind & ~3U) == HWPMC_ARM64_RULE_SP_LOW, 1))
		moved = hwpmc_arm64_step_saved(state, rule, read_word, context);
	else if (kind == HWPMC_ARM64_RULE_SIGNAL)
		return hwpmc_arm64_step_signal(state, read_word, context) ?
			       HWPMC_WALK_MORE :
			       HWPMC_WALK_BROKEN;
	else if (kind == HWPMC_RULE_FRAME_POINTER)
		moved = hwpmc_arm64_step_record(state, read_word, context);
	else if (hwpmc_arm64_is_newborn(state) ||
		 hwpmc_arm64_is_uncalled(state, rule))
		return HWPMC_WALK_COMPLETE;
	else if (kind == HWPMC_ARM64_RULE_RETURN_IN)
		moved = hwpmc_arm64_step_in(state, rule);
	state->pc = hwpmc_arm64_strip(state->pc);
	state->after_call = 1;
	return moved && !(state->pc % 4) ? HWPMC_WALK_MORE : HWPMC_WALK_BROKEN;
}

#endif /* _UAPI_HWPMC_WALKER_ARM64_H */
