/* SPDX-License-Identifier: ((GPL-2.0 WITH Linux-syscall-note) OR BSD-2-Clause) */
/*
 * The walker's step for x86-64. Past the innermost frame it tracks only rsp,
 * rbp and rbx. The dynamic linker's lazy binding needs rbx to find its frame.
 */
#ifndef _UAPI_HWPMC_WALKER_X86_64_H
#define _UAPI_HWPMC_WALKER_X86_64_H

#include "walker.h"

/* Where a ucontext_t's general registers begin. */
#define HWPMC_X86_UCONTEXT_REGS 40

HWPMC_WALKER_INLINE int hwpmc_x86_rule_valid(__u32 rule)
{
	if (HWPMC_RULE_KIND(rule) <= HWPMC_RULE_FRAME_POINTER)
		return rule == HWPMC_RULE_KIND(rule);
	return HWPMC_RULE_KIND(rule) < HWPMC_X86_RULE_KINDS;
}

HWPMC_WALKER_INLINE int hwpmc_x86_step_signal(struct hwpmc_unwind_state *state,
					      hwpmc_walk_read_fn read_word,
					      void *context)
{
	/* DWARF's numbers, in the order of the context; rip follows. */
	static const __u8 order[16] = { 8, 9, 10, 11, 12, 13, 14, 15,
					5, 4, 6,  3,  1,  0,  2,  7 };
	__u64 address = state->regs[HWPMC_X86_RSP] + HWPMC_X86_UCONTEXT_REGS;
	unsigned int i;

	for (i = 0; i < 16; i++, address += 8)
		if (!read_word(context, address, &state->regs[order[i]]))
			return 0;
	state->known = 0xffff;
	state->after_call = 0;
	return read_word(context, address, &state->pc);
}

/*
 * Puts the caller's value of a register in *value. Returns whether it is known.
 */
HWPMC_WALKER_INLINE int hwpmc_x86_restore(
	const struct hwpmc_unwind_state *state, __u32 reg, __u32 slot,
	__u64 cfa, __u64 *value, hwpmc_walk_read_fn read_word, void *context)
{
	*value = state->regs[reg];
	if (slot == HWPMC_X86_SLOT_SAME)
		return state->known >> reg & 1;
	if (slot == HWPMC_X86_SLOT_LOST)
		return 0;
	if (slot != HWPMC_X86_SLOT_AT_RBP)
		return read_word(context, cfa - 8 * slot, value);
	return state->known >> HWPMC_X86_RBP & 1 &&
	       read_word(context, state->regs[HWPMC_X86_RBP], value);
}

HWPMC_WALKER_INLINE int hwpmc_x86_cfa(const struct hwpmc_unwind_state *state,
				      __u32 rule, __u64 *cfa,
				      hwpmc_walk_read_fn read_word,
				      void *context)
{
	__u64 offset = (__u64)(__s64)HWPMC_X86_RULE_OFFSET(rule) * 8;
	__u32 kind = HWPMC_RULE_KIND(rule), reg = HWPMC_X86_RULE_REG(rule);
	__u64 sp = state->regs[HWPMC_X86_RSP];
	int known = state->known >> reg & 1;

	*cfa = state->regs[reg] + offset;
	if (__builtin_expect(kind == HWPMC_X86_RULE_CFA, 1))
		return known;
	if (kind == HWPMC_X86_RULE_CFA_AT || kind == HWPMC_X86_RULE_RETURN_AT) {
		if (!known || !read_word(context, *cfa, cfa))
			return 0;
		*cfa += kind == HWPMC_X86_RULE_RETURN_AT ? 8 : 0;
		return 1;
	}
	if (kind == HWPMC_X86_RULE_CLONE)
		return known && state->known & 1U << HWPMC_X86_RAX;
	if (kind == HWPMC_X86_RULE_CFA_LARGE)
		*cfa = sp + 8 * (__u64)(reg << 16 | rule >> 16);
	else if (kind == HWPMC_X86_RULE_PLT)
		*cfa = sp + (state->pc % 16 >= reg ? 16 : 8);
	else if (kind == HWPMC_X86_RULE_RETURN_IN && known)
		*cfa = sp + offset;
	else
		return 0;
	return 1;
}

HWPMC_WALKER_INLINE int hwpmc_x86_step_call(struct hwpmc_unwind_state *state,
					    __u32 rule,
					    hwpmc_walk_read_fn read_word,
					    void *context)
{
	__u32 known = 1U << HWPMC_X86_RSP;
	__u64 cfa, rbp, rbx;

	if (rule == HWPMC_RULE_FRAME_POINTER)
		rule = HWPMC_X86_RULE(HWPMC_X86_RULE_CFA, HWPMC_X86_RBP, 2, 2,
				      HWPMC_X86_SLOT_LOST);
	if (!hwpmc_x86_cfa(state, rule, &cfa, read_word, context) || cfa % 8)
		return 0;

	/* Callers lie further up the stack. */
	if (HWPMC_RULE_KIND(rule) == HWPMC_X86_RULE_RETURN_IN) {
		if (cfa < state->regs[HWPMC_X86_RSP])
			return 0;
		state->pc = state->regs[HWPMC_X86_RULE_REG(rule)];
	} else if (cfa <= state->regs[HWPMC_X86_RSP] ||
		   !read_word(context, cfa - 8, &state->pc)) {
		return 0;
	}

	if (hwpmc_x86_restore(state, HWPMC_X86_RBP,
			      HWPMC_X86_RULE_RBP_SLOT(rule), cfa, &rbp,
			      read_word, context))
		known |= 1U << HWPMC_X86_RBP;
	if (hwpmc_x86_restore(state, HWPMC_X86_RBX,
			      HWPMC_X86_RULE_RBX_SLOT(rule), cfa, &rbx,
			      read_word, context))
		known |= 1U << HWPMC_X86_RBX;
	state->regs[HWPMC_X86_RSP] = cfa;
	state->regs[HWPMC_X86_RBP] = rbp;
	state->regs[HWPMC_X86_RBX] = rbx;
	state->known = known;
	state->after_call = 1;
	return 1;
}

HWPMC_WALKER_INLINE enum hwpmc_walk_result
hwpmc_x86_step(struct hwpmc_unwind_state *state, __u32 rule,
	       hwpmc_walk_read_fn read_word, void *context)
{
	int moved;

	if (HWPMC_RULE_KIND(rule) == HWPMC_X86_RULE_CLONE &&
	    state->known & 1U << HWPMC_X86_RAX && !state->regs[HWPMC_X86_RAX])
		return HWPMC_WALK_COMPLETE;
	if (HWPMC_RULE_KIND(rule) == HWPMC_X86_RULE_SIGNAL)
		moved = hwpmc_x86_step_signal(state, read_word, context);
	else
		moved = hwpmc_x86_step_call(state, rule, read_word, context);
	return moved ? HWPMC_WALK_MORE : HWPMC_WALK_BROKEN;
}

#endif /* _UAPI_HWPMC_WALKER_X86_64_H */
