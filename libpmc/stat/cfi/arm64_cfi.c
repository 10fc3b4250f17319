// SPDX-License-Identifier: BSD-2-Clause
/* Translates a row of arm64 CFI into a one-word unwind rule, where it can. */
#include <dwarf.h>

#include "arm64.h"

#define WORD	  8
#define NR_REGS	  32
#define PLT_BYTES 16

static uint32_t fp_slot(const struct stat_arm64_frame *frame)
{
	if (frame->is_fp_lost)
		return HWPMC_ARM64_FP_LOST;
	if (!frame->fp_at)
		return HWPMC_ARM64_FP_SAME;
	for (uint32_t words = 1; words < HWPMC_ARM64_FP_LOST; words++)
		if (frame->return_at &&
		    frame->fp_at == frame->return_at + words * WORD)
			return words;
	return HWPMC_ARM64_FP_LOST;
}

uint32_t stat_arm64_rule(const struct stat_arm64_frame *frame)
{
	uint64_t words = frame->offset / WORD, slot = frame->return_at / WORD;
	uint32_t fp = fp_slot(frame), base = frame->base;
	bool from_sp = base == HWPMC_ARM64_SP;

	if (frame->base >= NR_REGS || frame->offset % WORD ||
	    frame->return_at % WORD)
		return HWPMC_RULE_UNKNOWN;
	if (!slot)
		return words <= HWPMC_ARM64_IN_OFFSET_MAX ?
			       HWPMC_ARM64_RULE_IN((uint32_t)frame->return_in,
						   fp, base, words) :
			       HWPMC_RULE_UNKNOWN;
	if ((!from_sp && base != HWPMC_ARM64_FP) ||
	    words > HWPMC_ARM64_OFFSET_MAX)
		return HWPMC_RULE_UNKNOWN;
	/* Clang saves registers at the top of a frame, GCC near its bottom. */
	if (slot <= HWPMC_ARM64_SLOT_MAX)
		return HWPMC_ARM64_RULE(from_sp ? HWPMC_ARM64_RULE_SP_HIGH :
						  HWPMC_ARM64_RULE_FP_HIGH,
					fp, (uint32_t)slot, words);
	if (words - slot <= HWPMC_ARM64_SLOT_MAX)
		return HWPMC_ARM64_RULE(from_sp ? HWPMC_ARM64_RULE_SP_LOW :
						  HWPMC_ARM64_RULE_FP_LOW,
					fp, (uint32_t)(words - slot), words);
	return HWPMC_RULE_UNKNOWN;
}

static bool is_saved(struct stat_cfi_register reg)
{
	return reg.kind == STAT_CFI_NEAR_CFA && reg.number < 0;
}

static uint32_t translate(const struct stat_cfi_row *row)
{
	unsigned int column = row->return_column;
	struct stat_arm64_frame frame = { .return_in = column };
	struct stat_cfi_register back = row->registers[column];
	struct stat_cfi_register fp = row->registers[HWPMC_ARM64_FP];

	/*
	 * Some kernels' vDSO has CFI for the signal return. It leads only to a
	 * frame record and not to the saved registers, so it is ignored.
	 */
	if (row->is_signal)
		return HWPMC_ARM64_RULE_SIGNAL;
	if (back.kind == STAT_CFI_UNDEFINED && column == HWPMC_ARM64_LR)
		return HWPMC_RULE_OUTERMOST;
	/* longjmp's caller has a stack pointer that is not the CFA. */
	if (row->registers[HWPMC_ARM64_SP].kind > STAT_CFI_IS_CFA ||
	    row->nr_cfa_ops != 1 || row->cfa[0].atom != DW_OP_bregx)
		return HWPMC_RULE_UNKNOWN;
	frame.base = row->cfa[0].number;
	frame.offset = row->cfa[0].number2;

	/* glibc 2.36's CFI for lazy binding omits the two words the PLT pushed. */
	if (back.kind == STAT_CFI_NEAR_CFA && back.number == WORD) {
		frame.offset += PLT_BYTES;
		frame.return_at = frame.offset ? WORD : 0;
	} else if (is_saved(back)) {
		frame.return_at = -(uint64_t)back.number;
	} else if (back.kind == STAT_CFI_IN_REGISTER) {
		frame.return_in = back.number;
	} else if (back.kind > STAT_CFI_UNDEFINED) {
		return HWPMC_RULE_UNKNOWN;
	}
	if (is_saved(fp))
		frame.fp_at = -(uint64_t)fp.number;
	else
		frame.is_fp_lost = fp.kind != STAT_CFI_SAME;
	return stat_arm64_rule(&frame);
}

const struct stat_machine stat_arm64_machine = {
	.id = EM_AARCH64,
	.stack_pointer = HWPMC_ARM64_SP,
	.called = HWPMC_ARM64_RULE_CALLED,
	.gap_reader = &stat_arm64_gap_reader,
	.translate = translate,
};
