/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What sampling needs from an architecture. One file in this folder defines
 * these functions for each architecture.
 */
#ifndef PMC_ARCH_H
#define PMC_ARCH_H

#include <linux/ptrace.h>
#include <linux/types.h>

#include <hwpmc.h>

/* The frames of a sample, while they are being collected. */
struct pmc_stack {
	u64 *frames;
	u32 count;
	u32 room;
	u32 flags; /* HWPMC_SAMPLE_TRUNCATED, HWPMC_SAMPLE_BROKEN */
};

/*
 * Adds a frame. Returns false, and marks the stack as truncated, if it is full.
 *
 * Context: any.
 */
static inline bool pmc_stack_push(struct pmc_stack *stack, u64 address)
{
	if (stack->count == stack->room) {
		stack->flags |= HWPMC_SAMPLE_TRUNCATED;
		return false;
	}
	stack->frames[stack->count++] = address;
	return true;
}

/*
 * Adds the callers of the kernel code that was interrupted.
 *
 * Context: interrupts off, or an NMI.
 */
void pmc_arch_kernel_callers(struct pmc_stack *stack, struct pt_regs *regs);

/*
 * Adds the kernel frames of a thread that is off the CPU, and whose stack the
 * caller keeps alive. If the thread runs meanwhile, they are wrong but do no
 * harm.
 *
 * Context: interrupts off.
 */
void pmc_arch_waiter_frames(struct pmc_stack *stack, struct task_struct *task);

/*
 * Returns whether the page tables in use are the current thread's, so that its
 * memory can be read.
 *
 * Context: interrupts off, or an NMI.
 */
bool pmc_arch_user_memory_loaded(struct pt_regs *regs);

/*
 * Adds the callers of the user code at @regs, by frame pointers.
 *
 * Context: interrupts off or an NMI, with page faults disabled.
 */
void pmc_arch_user_callers(struct pmc_stack *stack, struct pt_regs *regs);

/*
 * Returns whether task_pt_regs(current) is complete while the kernel code at
 * @regs runs. In entry and exit code it is not.
 *
 * Context: interrupts off, or an NMI.
 */
bool pmc_arch_user_regs_saved(struct pt_regs *regs);

/*
 * Returns the user-mode address for entry or exit code, if that much is known,
 * or 0.
 *
 * Context: interrupts off, or an NMI.
 */
unsigned long pmc_arch_user_ip_in_entry(struct pt_regs *regs);

/*
 * Returns the registers of the code that an irq_work has interrupted, or NULL.
 *
 * Context: an irq_work's function.
 */
struct pt_regs *pmc_arch_irq_work_regs(void);

/*
 * Returns whether the code at @regs had interrupts masked.
 *
 * Context: any.
 */
bool pmc_arch_irqs_were_off(struct pt_regs *regs);

#endif /* PMC_ARCH_H */
