/* SPDX-License-Identifier: GPL-2.0 */
/* Reading user memory on x86 in a loop, without a test for each fault. */
#ifndef PMC_ARCH_X86_USER_H
#define PMC_ARCH_X86_USER_H

#include <linux/nospec.h>
#include <linux/uaccess.h>

/*
 * Returns the address below which two words lie wholly in user space.
 *
 * Context: any.
 */
static __always_inline unsigned long pmc_user_limit(void)
{
	unsigned long limit = TASK_SIZE_MAX - 2 * sizeof(long);

	/*
	 * Without this, the compiler would work the limit out again for each
	 * frame.
	 */
	OPTIMIZER_HIDE_VAR(limit);
	return limit;
}

/*
 * For inline assembly: a fault at @label zeroes operand 0 and resumes at label
 * 3.
 */
#define PMC_FAULT_ZEROES(label) \
	_ASM_EXTABLE_TYPE_REG(label, 3b, EX_TYPE_ZERO_REG, "%0")
#define PMC_FAULTS_ZERO PMC_FAULT_ZEROES(1b) PMC_FAULT_ZEROES(2b)

/*
 * Returns @address if it is below @limit, and otherwise zero, even in
 * speculation.
 *
 * Context: any.
 */
static __always_inline unsigned long pmc_user_address(unsigned long address,
						      unsigned long limit)
{
	return address & array_index_mask_nospec(address, limit);
}

#endif /* PMC_ARCH_X86_USER_H */
