/* SPDX-License-Identifier: ((GPL-2.0 WITH Linux-syscall-note) OR BSD-2-Clause) */
/* Unwind tables: how to get from any instruction of an image to its caller. */
#ifndef _UAPI_HWPMC_UNWIND_H
#define _UAPI_HWPMC_UNWIND_H

#include <linux/types.h>

#define HWPMC_UNWIND_ROWS_MAX (1U << 24)

/*
 * A rule holds from its offset in the file to the next row's. Offsets ascend
 * strictly. Before the first row the rule is HWPMC_RULE_UNKNOWN.
 */
struct hwpmc_unwind_row {
	__u32 offset;
	__u32 rule;
};

/*
 * A rule's kind is its low four bits. Each machine defines the other bits, and
 * the kinds from 3 on.
 */
#define HWPMC_RULE_KIND(rule)	 ((rule)&0xfU)
#define HWPMC_RULE_UNKNOWN	 0U /* the stack cannot be followed from here */
#define HWPMC_RULE_OUTERMOST	 1U /* the stack ends here */
#define HWPMC_RULE_FRAME_POINTER 2U /* there is a frame record */

/*
 * x86-64. The kind says how to find the CFA, which is the caller's stack
 * pointer; the return address is just below it. Registers have DWARF's numbers,
 * and offsets are in words of 8 bytes.
 */
#define HWPMC_X86_RULE_CFA	 3U /* reg + offset */
#define HWPMC_X86_RULE_CFA_LARGE 4U /* rsp + (reg << 16 | unsigned offset) */
#define HWPMC_X86_RULE_CFA_AT	 5U /* *(reg + offset) */
#define HWPMC_X86_RULE_RETURN_AT 6U /* *(reg + offset) + 8 */
#define HWPMC_X86_RULE_PLT	 7U /* rsp + 8, or 16 where pc % 16 >= reg */
#define HWPMC_X86_RULE_RETURN_IN 8U /* rsp + offset; reg holds the return */
#define HWPMC_X86_RULE_SIGNAL	 9U /* a ucontext_t lies at rsp */
#define HWPMC_X86_RULE_CLONE	 10U /* as CFA; but outermost if rax is zero */
#define HWPMC_X86_RULE_KINDS	 11U

/*
 * A slot says where the caller's rbp or rbx is. A value from 2 to 14 means that
 * many words below the CFA.
 */
#define HWPMC_X86_SLOT_SAME   0U
#define HWPMC_X86_SLOT_LOST   1U
#define HWPMC_X86_SLOT_AT_RBP 15U

#define HWPMC_X86_RULE(kind, reg, offset, rbp_slot, rbx_slot)       \
	((kind) | (reg) << 4 | (rbp_slot) << 8 | (rbx_slot) << 12 | \
	 (__u32)(__u16)(offset) << 16)
#define HWPMC_X86_RULE_REG(rule)      ((rule) >> 4 & 0xfU)
#define HWPMC_X86_RULE_RBP_SLOT(rule) ((rule) >> 8 & 0xfU)
#define HWPMC_X86_RULE_RBX_SLOT(rule) ((rule) >> 12 & 0xfU)
#define HWPMC_X86_RULE_OFFSET(rule)   ((__s16)((rule) >> 16))

#define HWPMC_X86_RAX 0
#define HWPMC_X86_RBX 3
#define HWPMC_X86_RBP 6
#define HWPMC_X86_RSP 7

/* arm64. Registers have DWARF's numbers. */
#define HWPMC_ARM64_FP 29
#define HWPMC_ARM64_LR 30
#define HWPMC_ARM64_SP 31

/*
 * The CFA, which is the caller's sp, is a base register plus an offset. In four
 * kinds the base is sp or x29, and the return address is on the stack: `slot`
 * words above the base (LOW) or below the CFA (HIGH). Offsets are in words.
 */
#define HWPMC_ARM64_RULE_SIGNAL	   3U /* an rt_sigframe lies at sp */
#define HWPMC_ARM64_RULE_SP_LOW	   4U
#define HWPMC_ARM64_RULE_SP_HIGH   5U
#define HWPMC_ARM64_RULE_FP_LOW	   6U
#define HWPMC_ARM64_RULE_FP_HIGH   7U
#define HWPMC_ARM64_RULE_RETURN_IN 8U /* a register holds the return address */
#define HWPMC_ARM64_RULE_KINDS	   9U

/*
 * These say where the caller's x29 is. The values 1 and 2 mean that many words
 * below the return address.
 */
#define HWPMC_ARM64_FP_SAME   0U
#define HWPMC_ARM64_FP_RECORD 1U
#define HWPMC_ARM64_FP_LOST   3U

#define HWPMC_ARM64_SLOT_MAX	  0x7fU
#define HWPMC_ARM64_OFFSET_MAX	  0x7ffffU
#define HWPMC_ARM64_IN_OFFSET_MAX 0xffffU

#define HWPMC_ARM64_RULE(kind, fp, slot, offset) \
	((kind) | (fp) << 4 | (slot) << 6 | (__u32)(offset) << 13)
#define HWPMC_ARM64_RULE_IN(reg, fp, base, offset)                            \
	(HWPMC_ARM64_RULE_RETURN_IN | (fp) << 4 | (reg) << 6 | (base) << 11 | \
	 (__u32)(offset) << 16)
#define HWPMC_ARM64_RULE_FP(rule)	 ((rule) >> 4 & 3U)
#define HWPMC_ARM64_RULE_SLOT(rule)	 ((rule) >> 6 & HWPMC_ARM64_SLOT_MAX)
#define HWPMC_ARM64_RULE_OFFSET(rule)	 ((rule) >> 13)
#define HWPMC_ARM64_RULE_IN_REG(rule)	 ((rule) >> 6 & 31U)
#define HWPMC_ARM64_RULE_IN_BASE(rule)	 ((rule) >> 11 & 31U)
#define HWPMC_ARM64_RULE_IN_OFFSET(rule) ((rule) >> 16)

/* The registers of the frame that a walk has reached. */
struct hwpmc_unwind_state {
	__aligned_u64 pc;
	__u32 known; /* a bit for each of regs that is valid */
	__u32 after_call; /* pc follows a call: its rule is that of pc - 1 */
	__aligned_u64 regs[32];
};

#endif /* _UAPI_HWPMC_UNWIND_H */
