/* SPDX-License-Identifier: GPL-2.0 */
/* What the two Arm architectures share. */
#ifndef PMC_ARCH_ARM_H
#define PMC_ARCH_ARM_H

#include "arch/arch.h"

/*
 * Does what pmc_arch_user_callers() does, for 32-bit code.
 *
 * Context: interrupts off or an NMI, with page faults disabled.
 */
void pmc_arm_a32_callers(struct pmc_stack *stack, u32 fp, u32 sp, bool thumb);

#endif /* PMC_ARCH_ARM_H */
