/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A fast path for the table walker. Most frames have a plain rule that is in
 * the cache, and a loop that handles only those is three times as fast.
 */
#ifndef PMC_UNWIND_FAST_PATH_H
#define PMC_UNWIND_FAST_PATH_H

#include "arch/unwind.h"
#include "unwind/unwind.h"

#ifdef CONFIG_X86_64
void pmc_unwind_fast_path(struct hwpmc_unwind_state *state,
			  const struct pmc_unwind_context *walk);

/*
 * Takes one step of the walker, and then as many plain ones as the fast path
 * can.
 *
 * Context: interrupts off or an NMI, with page faults disabled.
 */
static __always_inline enum hwpmc_walk_result
pmc_unwind_advance(struct hwpmc_unwind_state *state, u32 rule,
		   hwpmc_walk_read_fn read_word, void *walk)
{
	enum hwpmc_walk_result result =
		pmc_unwind_step(state, rule, read_word, walk);

	if (result == HWPMC_WALK_MORE &&
	    HWPMC_RULE_KIND(rule) == HWPMC_X86_RULE_CFA)
		pmc_unwind_fast_path(state, walk);
	return result;
}
#else
#define pmc_unwind_advance pmc_unwind_step
#endif

#endif /* PMC_UNWIND_FAST_PATH_H */
