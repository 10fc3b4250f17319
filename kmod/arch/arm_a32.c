// SPDX-License-Identifier: GPL-2.0
/*
 * The frame pointers of 32-bit Arm programs, under either kernel. Compilers do
 * not agree on what r11 points at, and most code uses it for other ends, so a
 * frame is believed only if it returns to just after a call.
 */
#include <linux/uaccess.h>

#include "arch/arm.h"
#include "compat/compat.h"

/* In words from r11: the caller's r11 and the return address. */
static const struct pmc_a32_layout {
	s8 fp;
	s8 lr;
} pmc_a32_layouts[] = {
	{ -1, 0 }, /* GCC */
	{ 0, 1 }, /* Clang, and the AAPCS */
	{ -3, -1 }, /* -mapcs-frame */
};

static bool pmc_a32_read(u32 address, u32 *word)
{
	return !get_user(*word, (u32 __user *)(unsigned long)address);
}

/* Instructions are little-endian, whatever the data are. */
static bool pmc_a32_follows_call(u32 address)
{
	__le16 halves[2];
	u32 first, second, word;

	if (address % 4 == 2 ||
	    copy_from_user_nofault(
		    halves, (void __user *)(unsigned long)((address & ~1) - 4),
		    sizeof(halves)))
		return false;
	first = le16_to_cpu(halves[0]);
	second = le16_to_cpu(halves[1]);
	/* Thumb's BLX through a register, and its BL and BLX. */
	if (address & 1)
		return (second & 0xff87) == 0x4780 ||
		       ((first & 0xf800) == 0xf000 && second >= 0xc000);
	word = second << 16 | first;
	return (word & 0x0ffffff0) == 0x012fff30 ||
	       (word & 0x0f000000) == 0x0b000000 ||
	       (word & 0xfe000000) == 0xfa000000;
}

static bool pmc_a32_try(const struct pmc_a32_layout *layout, u32 fp, u32 *next,
			u32 *caller)
{
	return pmc_a32_read(fp + 4 * layout->fp, next) &&
	       pmc_a32_read(fp + 4 * layout->lr, caller) &&
	       pmc_a32_follows_call(*caller);
}

/*
 * Finds the layout that fits the frame at @fp. A neighbouring word may hold a
 * stale return address, so the previous frame's layout is tried first, and any
 * other is believed only if it leads further up the stack.
 */
static const struct pmc_a32_layout *pmc_a32_step(
	const struct pmc_a32_layout *layout, u32 fp, u32 *next, u32 *caller)
{
	unsigned int i;

	if (layout && pmc_a32_try(layout, fp, next, caller))
		return layout;
	for (i = 0; i < ARRAY_SIZE(pmc_a32_layouts); i++)
		if (pmc_a32_try(&pmc_a32_layouts[i], fp, next, caller) &&
		    *next > fp && !(*next % 4))
			return &pmc_a32_layouts[i];
	return NULL;
}

void pmc_arm_a32_callers(struct pmc_stack *stack, u32 fp, u32 sp, bool thumb)
{
	const struct pmc_a32_layout *layout = NULL;
	u32 next, caller;

	/* Thumb code keeps no chain in r11, and none that can be told in r7. */
	while (!thumb && fp >= sp && !(fp % 4)) {
		layout = pmc_a32_step(layout, fp, &next, &caller);
		if (!layout)
			break;
		if (!pmc_stack_push(stack, caller & ~1) || !next)
			return;
		thumb = caller & 1;
		sp = fp + 1;
		fp = next;
	}
	stack->flags |= HWPMC_SAMPLE_BROKEN;
}
