/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What sampling needs from an architecture. All of it runs with interrupts off
 * or in an NMI.
 */
#ifndef PMC_ARCH_H
#define PMC_ARCH_H

#include <linux/ptrace.h>
#include <linux/types.h>

#include <hwpmc.h>

struct pmc_stack {
	u64 *frames;
	u32 count;
	u32 room;
	u32 flags; /* HWPMC_SAMPLE_TRUNCATED, HWPMC_SAMPLE_BROKEN */
};

static inline bool pmc_stack_push(struct pmc_stack *stack, u64 address)
{
	if (stack->count == stack->room) {
		stack->flags |= HWPMC_SAMPLE_TRUNCATED;
		return false;
	}
	stack->frames[stack->count++] = address;
	return true;
}

/* Adds the callers of the kernel code that was interrupted. */
void pmc_arch_kernel_callers(struct pmc_stack *stack, struct pt_regs *regs);

/*
 * Adds the kernel frames of a thread that is off the CPU, and whose stack the caller
 * keeps alive. If the thread runs meanwhile, they are wrong but do no harm.
 */
void pmc_arch_waiter_frames(struct pmc_stack *stack, struct task_struct *task);

/* Whether the current thread's memory can be read now. */
bool pmc_arch_user_memory_loaded(struct pt_regs *regs);

/* Adds its user code's callers, by frame pointers. Page faults are disabled. */
void pmc_arch_user_callers(struct pmc_stack *stack, struct pt_regs *regs);

/* Whether task_pt_regs(current) is whole, in the kernel code interrupted. */
bool pmc_arch_user_regs_saved(struct pt_regs *regs);
/* Where they are not: the user-mode address, if that much is known, or 0. */
unsigned long pmc_arch_user_ip_in_entry(struct pt_regs *regs);

/* In an irq_work: the registers of the code that it interrupted, or NULL. */
struct pt_regs *pmc_arch_irq_work_regs(void);

bool pmc_arch_irqs_were_off(struct pt_regs *regs);

#endif /* PMC_ARCH_H */
