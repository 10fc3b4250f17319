// SPDX-License-Identifier: GPL-2.0
/* The table walker's fast path on x86-64; see fast_path.h. */
#include <linux/uaccess.h>

#include "arch/x86_user.h"
#include "unwind/fast_path.h"

/*
 * Reads a word of user memory, inside user_read_access_begin(). Returns zero if
 * it cannot be read.
 */
static __always_inline u64 pmc_fast_path_read(u64 address, u64 limit)
{
	u64 word = pmc_user_address(address, limit);

	if (likely(word))
		asm volatile("1: mov (%0), %0\n3:\n" PMC_FAULT_ZEROES(1b)
			     : "+r"(word));
	return word;
}

/* Notes where a frame has saved a register. False unless the slot is plain. */
static __always_inline bool pmc_fast_path_slot(u32 slot, u64 cfa, u64 *saved_at)
{
	if (slot == HWPMC_X86_SLOT_SAME)
		return true;
	*saved_at = cfa - 8 * slot;
	return slot != HWPMC_X86_SLOT_LOST && slot != HWPMC_X86_SLOT_AT_RBP;
}

static void pmc_fast_path_restore(struct hwpmc_unwind_state *state, u32 reg,
				  u64 saved_at)
{
	state->known |= BIT(reg);
	if (get_user(state->regs[reg], (u64 __user *)saved_at))
		state->known &= ~BIT(reg);
}

/*
 * Adds frames and moves @state past them, as the walker would have. A saved
 * register is read only where a rule needs it. The loop stops at any frame that
 * is at all unusual, and the walker alone decides how a walk ends.
 *
 * Context: interrupts off or an NMI, with page faults disabled.
 */
void pmc_unwind_fast_path(struct hwpmc_unwind_state *state,
			  const struct pmc_unwind_context *walk)
{
	const u32 on_rsp =
		HWPMC_X86_RULE(HWPMC_X86_RULE_CFA, HWPMC_X86_RSP, 0, 0, 0);
	const u32 on_rbp =
		HWPMC_X86_RULE(HWPMC_X86_RULE_CFA, HWPMC_X86_RBP, 0, 0, 0);
	struct pmc_stack *stack = walk->stack;
	u64 *next = stack->frames + stack->count,
	    *end = stack->frames + stack->room;
	u64 pc = state->pc, sp = state->regs[HWPMC_X86_RSP];
	u64 serial = walk->maps->serial, rbp_at = 0, rbx_at = 0;
	struct pmc_rule_cache *cache = walk->cache;
	const u64 limit = pmc_user_limit();

	if (!user_read_access_begin((void __user *)NULL, limit))
		return;
	while (next < end) {
		u64 cfa, caller, new_rbp_at = rbp_at, new_rbx_at = rbx_at;
		u32 rule;

		if (!pmc_rule_cache_find(cache, serial, pc - 1, &rule))
			break;
		if (likely((u8)rule == on_rsp))
			cfa = sp;
		else if ((u8)rule != on_rbp)
			break;
		else if (rbp_at)
			cfa = pmc_fast_path_read(rbp_at, limit);
		else if (state->known & BIT(HWPMC_X86_RBP))
			cfa = state->regs[HWPMC_X86_RBP];
		else
			break;
		cfa += 8L * HWPMC_X86_RULE_OFFSET(rule);
		if (cfa <= sp || cfa % 8 ||
		    !pmc_fast_path_slot(HWPMC_X86_RULE_RBP_SLOT(rule), cfa,
					&new_rbp_at) ||
		    !pmc_fast_path_slot(HWPMC_X86_RULE_RBX_SLOT(rule), cfa,
					&new_rbx_at))
			break;
		caller = pmc_fast_path_read(cfa - 8, limit);
		if (!caller)
			break;
		*next++ = pc;
		pc = caller;
		sp = cfa;
		rbp_at = new_rbp_at;
		rbx_at = new_rbx_at;
	}
	user_read_access_end();

	stack->count = next - stack->frames;
	state->pc = pc;
	state->regs[HWPMC_X86_RSP] = sp;
	if (rbp_at)
		pmc_fast_path_restore(state, HWPMC_X86_RBP, rbp_at);
	if (rbx_at)
		pmc_fast_path_restore(state, HWPMC_X86_RBX, rbx_at);
}
