// SPDX-License-Identifier: GPL-2.0
#include <linux/nospec.h>
#include <linux/sched/task_stack.h>
#include <linux/uaccess.h>
#include <asm/cpu_entry_area.h>
#include <asm/unwind.h>

#include "core.h"
#include "arch/arch.h"
#include "arch/stride.h"

/* Below this, two words are the user's. */
static __always_inline unsigned long pmc_user_limit(void)
{
	unsigned long limit = TASK_SIZE_MAX - 2 * sizeof(long);

	/* Or loops would work it out again in each round. */
	OPTIMIZER_HIDE_VAR(limit);
	return limit;
}

/* For asm: a fault at the label goes on at label 3, with operand 0 zero. */
#define PMC_FAULT_ZEROES(label) \
	_ASM_EXTABLE_TYPE_REG(label, 3b, EX_TYPE_ZERO_REG, "%0")
#define PMC_FAULTS_ZERO PMC_FAULT_ZEROES(1b) PMC_FAULT_ZEROES(2b)

/* The address if it is the user's, and otherwise zero, even in speculation. */
static __always_inline unsigned long pmc_user_address(unsigned long address,
						      unsigned long limit)
{
	return address & array_index_mask_nospec(address, limit);
}

static void pmc_unwind_kernel(struct pmc_stack *stack, struct task_struct *task,
			      struct pt_regs *regs)
{
	struct unwind_state state;

	for (unwind_start(&state, task, regs, NULL); !unwind_done(&state);
	     unwind_next_frame(&state)) {
		unsigned long address = unwind_get_return_address(&state);

		if (!address || !pmc_stack_push(stack, address))
			return;
	}
	if (unwind_error(&state))
		stack->flags |= HWPMC_SAMPLE_BROKEN;
}

void pmc_arch_kernel_callers(struct pmc_stack *stack, struct pt_regs *regs)
{
	pmc_unwind_kernel(stack, current, regs);
}

void pmc_arch_waiter_frames(struct pmc_stack *stack, struct task_struct *task)
{
	pmc_unwind_kernel(stack, task, NULL);
}

/*
 * Only this call can tell whose page tables are loaded. Either address may lie in
 * a page that has yet to be touched.
 */
bool pmc_arch_user_memory_loaded(struct pt_regs *regs)
{
	u8 byte;

	return !copy_from_user_nmi(&byte, (void __user *)regs->sp, 1) ||
	       !copy_from_user_nmi(&byte, (void __user *)regs->ip, 1);
}

/*
 * A frame holds the caller's frame pointer, and then the return address. A fault
 * leaves fp alone and caller zero, so that the loop needs no test for it.
 */
#define pmc_read_frame(type, fp, caller)                                   \
	do {                                                               \
		type link_ = (fp), return_;                                \
		asm volatile("1: mov %c[size](%[frame]), %[to]\n"          \
			     "2: mov (%[frame]), %[link]\n"                \
			     "3:\n" PMC_FAULTS_ZERO                        \
			     : [to] "=&r"(return_), [link] "+r"(link_)     \
			     : [frame] "r"(fp), [size] "i"(sizeof(type))); \
		(fp) = link_;                                              \
		(caller) = return_;                                        \
	} while (0)

/* User memory is opened once, since that takes longer than reading a frame. */
static __always_inline void pmc_follow_frames(struct pmc_stack *stack,
					      unsigned long fp,
					      unsigned long sp, bool wide)
{
	u64 *next = stack->frames + stack->count,
	    *end = stack->frames + stack->room;
	const unsigned long limit = pmc_user_limit();
	unsigned long below = sp ? sp - 1 : 0, caller;
	u32 flags = HWPMC_SAMPLE_BROKEN;

	if (!user_read_access_begin((void __user *)NULL, limit))
		goto out;
	for (;;) {
		if (unlikely(fp <= below)) {
			flags = fp ? flags : 0;
			break;
		}
		fp = pmc_user_address(fp, limit);
		if (unlikely(!fp))
			break;
		below = fp;
		if (wide)
			pmc_read_frame(unsigned long, fp, caller);
		else
			pmc_read_frame(u32, fp, caller);
		if (unlikely(!caller)) {
			flags = fp == below ? flags : 0;
			break;
		}
		if (unlikely(next == end)) {
			flags = HWPMC_SAMPLE_TRUNCATED;
			break;
		}
		*next++ = caller;
	}
	user_read_access_end();
out:
	stack->count = next - stack->frames;
	stack->flags |= flags;
}

void pmc_arch_user_callers(struct pmc_stack *stack, struct pt_regs *regs)
{
	if (user_64bit_mode(regs))
		pmc_follow_frames(stack, regs->bp, regs->sp, true);
	else
		pmc_follow_frames(stack, (u32)regs->bp, (u32)regs->sp, false);
}

#ifdef CONFIG_X86_64
/* A word of user memory, which is open; zero if it cannot be read. */
static __always_inline u64 pmc_stride_read(u64 address, u64 limit)
{
	u64 word = pmc_user_address(address, limit);

	if (likely(word))
		asm volatile("1: mov (%0), %0\n3:\n" PMC_FAULT_ZEROES(1b)
			     : "+r"(word));
	return word;
}

/* Notes where a frame has saved a register. False unless the slot is plain. */
static __always_inline bool pmc_stride_slot(u32 slot, u64 cfa, u64 *saved_at)
{
	if (slot == HWPMC_X86_SLOT_SAME)
		return true;
	*saved_at = cfa - 8 * slot;
	return slot != HWPMC_X86_SLOT_LOST && slot != HWPMC_X86_SLOT_AT_RBP;
}

static void pmc_stride_restore(struct hwpmc_unwind_state *state, u32 reg,
			       u64 saved_at)
{
	state->known |= BIT(reg);
	if (get_user(state->regs[reg], (u64 __user *)saved_at))
		state->known &= ~BIT(reg);
}

/*
 * A saved register is read only where a rule needs it. A frame that is at all
 * unusual is left to the walker, whose verdict is the one that counts.
 */
void pmc_arch_stride(struct hwpmc_unwind_state *state,
		     const struct pmc_walk *walk)
{
	const u32 on_rsp =
		HWPMC_X86_RULE(HWPMC_X86_RULE_CFA, HWPMC_X86_RSP, 0, 0, 0);
	const u32 on_rbp =
		HWPMC_X86_RULE(HWPMC_X86_RULE_CFA, HWPMC_X86_RBP, 0, 0, 0);
	struct pmc_stack *stack = walk->stack;
	u64 *next = stack->frames + stack->count,
	    *end = stack->frames + stack->room;
	u64 pc = state->pc, sp = state->regs[HWPMC_X86_RSP];
	u64 serial = walk->space->serial, rbp_at = 0, rbx_at = 0;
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
			cfa = pmc_stride_read(rbp_at, limit);
		else if (state->known & BIT(HWPMC_X86_RBP))
			cfa = state->regs[HWPMC_X86_RBP];
		else
			break;
		cfa += 8L * HWPMC_X86_RULE_OFFSET(rule);
		if (cfa <= sp || cfa % 8 ||
		    !pmc_stride_slot(HWPMC_X86_RULE_RBP_SLOT(rule), cfa,
				     &new_rbp_at) ||
		    !pmc_stride_slot(HWPMC_X86_RULE_RBX_SLOT(rule), cfa,
				     &new_rbx_at))
			break;
		caller = pmc_stride_read(cfa - 8, limit);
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
		pmc_stride_restore(state, HWPMC_X86_RBP, rbp_at);
	if (rbx_at)
		pmc_stride_restore(state, HWPMC_X86_RBX, rbx_at);
}
#endif

/*
 * Entry and exit code runs on the user's stack, on the entry stack, or inside
 * the registers that it is saving or restoring.
 */
bool pmc_arch_user_regs_saved(struct pt_regs *regs)
{
	unsigned long saved = (unsigned long)task_pt_regs(current);
	unsigned long sp = regs->sp;

	return sp >= TASK_SIZE_MAX &&
	       sp - CPU_ENTRY_AREA_BASE >= CPU_ENTRY_AREA_MAP_SIZE &&
	       sp - saved - 1 >= sizeof(struct pt_regs);
}

/*
 * At either end of a system call, while the stack pointer is not the kernel's,
 * RCX holds the address at which the program goes on.
 */
unsigned long pmc_arch_user_ip_in_entry(struct pt_regs *regs)
{
	bool known = IS_ENABLED(CONFIG_X86_64) && regs->sp < TASK_SIZE_MAX &&
		     regs->cx < TASK_SIZE_MAX;

	return known ? regs->cx : 0;
}

/* Its vector does not set get_irq_regs(), but the unwinder comes past them. */
struct pt_regs *pmc_arch_irq_work_regs(void)
{
	struct unwind_state state;

	for (unwind_start(&state, current, NULL, NULL); !unwind_done(&state);
	     unwind_next_frame(&state)) {
		bool partial;
		struct pt_regs *regs = unwind_get_entry_regs(&state, &partial);

		if (regs)
			return partial ? NULL : regs;
	}
	return NULL;
}

bool pmc_arch_irqs_were_off(struct pt_regs *regs)
{
	return !(regs->flags & X86_EFLAGS_IF);
}
