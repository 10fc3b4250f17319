// SPDX-License-Identifier: GPL-2.0
/* The functions of arch.h for x86, both 32-bit and 64-bit. */
#include <linux/sched/task_stack.h>
#include <linux/uaccess.h>
#include <asm/cpu_entry_area.h>
#include <asm/unwind.h>

#include "arch/arch.h"
#include "arch/x86_user.h"
#include "compat/compat.h"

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
 * nmi_uaccess_okay() is not exported, but copy_from_user_nmi() fails when it
 * does. Two addresses are tried, since either may lie in a page that is not yet
 * in memory.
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

/*
 * User access is enabled once for the whole walk, since enabling it takes
 * longer than reading a frame.
 */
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

/*
 * The irq_work vector does not set get_irq_regs(), but the kernel's unwinder
 * finds the registers in the interrupt's frame.
 */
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
