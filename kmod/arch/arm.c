// SPDX-License-Identifier: GPL-2.0
/* The functions of arch.h for 32-bit Arm. arm_common.c has the rest. */
#include <linux/sched/task_stack.h>
#include <asm/stacktrace.h>

#include "arch/arm.h"
#include "compat/arm.h"
#include "compat/compat.h"

/* What a system call pushes below the user's registers. */
#define PMC_ARM_ENTRY_BYTES 8

struct pmc_arm_walk {
	struct pmc_stack *stack;
	bool begun;
};

static bool pmc_arm_note_frame(void *data, unsigned long pc)
{
	struct pmc_arm_walk *walk = data;

	/* Skip the interrupted address, which the sample has already. */
	if (!walk->begun) {
		walk->begun = true;
		return true;
	}
	return pc >= TASK_SIZE && pmc_stack_push(walk->stack, pc);
}

/*
 * The kernel's unwinder does not say whether it reached the end or met an
 * error, so the last stack pointer decides.
 */
void pmc_arch_kernel_callers(struct pmc_stack *stack, struct pt_regs *regs)
{
	unsigned long top = (unsigned long)task_pt_regs(current);
	struct pmc_arm_walk walk = { stack };
	struct stackframe frame;

	arm_get_current_stackframe(regs, &frame);
	walk_stackframe(&frame, pmc_arm_note_frame, &walk);
	if (!(stack->flags & HWPMC_SAMPLE_TRUNCATED) &&
	    frame.sp - (top - PMC_ARM_ENTRY_BYTES) >
		    PMC_ARM_ENTRY_BYTES + 2 * sizeof(*regs))
		stack->flags |= HWPMC_SAMPLE_BROKEN;
}

/*
 * The kernel's unwinder is not safe on the stack of a thread that may start to
 * run, so only the innermost frame is given.
 */
void pmc_arch_waiter_frames(struct pmc_stack *stack, struct task_struct *task)
{
	pmc_stack_push(stack, thread_saved_pc(task));
	stack->flags |= HWPMC_SAMPLE_BROKEN;
}

/*
 * There is no NMI. But without ASIDs, a context switch changes the tables only
 * after interrupts are back on, so interrupted kernel code may have the old ones.
 */
bool pmc_arch_user_memory_loaded(struct pt_regs *regs)
{
	struct pt_regs *interrupted = get_irq_regs();

	if (!IS_ENABLED(CONFIG_CPU_HAS_ASID) && interrupted &&
	    !user_mode(interrupted))
		return false;
	return current->active_mm == current->mm;
}

void pmc_arch_user_callers(struct pmc_stack *stack, struct pt_regs *regs)
{
	pmc_arm_a32_callers(stack, regs->ARM_fp, regs->ARM_sp,
			    thumb_mode(regs));
}
