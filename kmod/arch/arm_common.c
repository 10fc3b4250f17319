// SPDX-License-Identifier: GPL-2.0
/* The functions of arch.h that are the same for both Arm architectures. */
#include <asm/irq_regs.h>

#include "arch/arm.h"
#include "compat/compat.h"

/* Entry and exit code masks NMIs too, so no sample can be taken there. */
bool pmc_arch_user_regs_saved(struct pt_regs *regs)
{
	return true;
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
	return !interrupts_enabled(regs);
}
