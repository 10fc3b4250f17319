// SPDX-License-Identifier: GPL-2.0
/*
 * For architectures without a file of their own. A sample has the interrupted
 * address, in the kernel and in user mode, and says that its callers are missing.
 */
#include <asm/irq_regs.h>

#include "arch/arch.h"
#include "compat/compat.h"

void pmc_arch_kernel_callers(struct pmc_stack *stack, struct pt_regs *regs)
{
	stack->flags |= HWPMC_SAMPLE_BROKEN;
}

void pmc_arch_waiter_frames(struct pmc_stack *stack, struct task_struct *task)
{
	stack->flags |= HWPMC_SAMPLE_BROKEN;
}

bool pmc_arch_user_memory_loaded(struct pt_regs *regs)
{
	return false;
}

void pmc_arch_user_callers(struct pmc_stack *stack, struct pt_regs *regs)
{
	stack->flags |= HWPMC_SAMPLE_BROKEN;
}

/* Entry and exit code runs with interrupts off. */
bool pmc_arch_user_regs_saved(struct pt_regs *regs)
{
	return !pmc_arch_irqs_were_off(regs);
}

unsigned long pmc_arch_user_ip_in_entry(struct pt_regs *regs)
{
	return 0;
}

struct pt_regs *pmc_arch_irq_work_regs(void)
{
	return get_irq_regs();
}

bool pmc_arch_irqs_were_off(struct pt_regs *regs)
{
#if defined(CONFIG_PPC64)
	/* It masks interrupts in software, and lets an overflow through. */
	return regs->softe & IRQS_DISABLED;
#elif defined(CONFIG_PPC)
	return !(regs->msr & MSR_EE);
#else
	return false;
#endif
}
