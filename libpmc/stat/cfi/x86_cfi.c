// SPDX-License-Identifier: BSD-2-Clause
/* Translates a row of x86-64 CFI into a one-word unwind rule, where it can. */
#include <dwarf.h>

#include "machine.h"

#define WORD		8
#define NR_REGS		16
#define LARGE_WORDS_MAX ((1 << 20) - 1)
#define SLOT_MAX	14
#define RBP_SLOT_MASK	HWPMC_X86_RULE(0, 0, 0, 0xfU, 0)

/* Where a ucontext_t holds rsp. */
#define UCONTEXT_RSP (HWPMC_X86_UCONTEXT_REGS + 15 * WORD)

static uint32_t slot_of(const struct stat_cfi_row *row, int reg)
{
	struct stat_cfi_register saved = row->registers[reg];

	if (saved.kind == STAT_CFI_SAME)
		return HWPMC_X86_SLOT_SAME;
	if (saved.kind == STAT_CFI_AT_REGISTER && saved.number == HWPMC_X86_RBP)
		return HWPMC_X86_SLOT_AT_RBP;
	if (saved.kind == STAT_CFI_NEAR_CFA && !(saved.number % WORD) &&
	    saved.number <= -2 * WORD && saved.number >= -SLOT_MAX * WORD)
		return -saved.number / WORD;
	return HWPMC_X86_SLOT_LOST;
}

static uint32_t make_rule(uint32_t kind, uint64_t reg, int64_t bytes)
{
	int64_t words = bytes / WORD;

	if (reg >= NR_REGS || bytes % WORD)
		return HWPMC_RULE_UNKNOWN;
	if (words >= INT16_MIN && words <= INT16_MAX)
		return HWPMC_X86_RULE(kind, reg, words, 0, 0);
	if (kind == HWPMC_X86_RULE_CFA && reg == HWPMC_X86_RSP && words > 0 &&
	    words <= LARGE_WORDS_MAX)
		return HWPMC_X86_RULE(HWPMC_X86_RULE_CFA_LARGE, words >> 16,
				      words, 0, 0);
	return HWPMC_RULE_UNKNOWN;
}

/* Matches GNU ld's CFA for a PLT: rsp + 8 + (((rip & 15) >= limit) << 3). */
static uint32_t plt_rule(const Dwarf_Op *ops, size_t count)
{
	static const uint8_t atoms[] = {
		DW_OP_breg7, DW_OP_breg16, DW_OP_lit15, DW_OP_and, 0,
		DW_OP_ge,    DW_OP_lit3,   DW_OP_shl,	DW_OP_plus
	};
	const size_t limit_at = 4;

	if (count != sizeof(atoms) || ops[0].number != WORD || ops[1].number)
		return HWPMC_RULE_UNKNOWN;
	for (size_t i = 0; i < count; i++)
		if (i != limit_at && ops[i].atom != atoms[i])
			return HWPMC_RULE_UNKNOWN;
	return make_rule(HWPMC_X86_RULE_PLT,
			 (uint64_t)ops[limit_at].atom - DW_OP_lit0, 0);
}

static uint32_t cfa_rule(const struct stat_cfi_row *row)
{
	const Dwarf_Op *ops = row->cfa;
	size_t count = row->nr_cfa_ops;
	uint64_t reg;

	if (!count)
		return HWPMC_RULE_UNKNOWN;
	if (count == 1 && ops[0].atom == DW_OP_bregx)
		return make_rule(HWPMC_X86_RULE_CFA, ops[0].number,
				 ops[0].number2);
	reg = (uint64_t)ops[0].atom - DW_OP_breg0;
	if (count == 1)
		return make_rule(HWPMC_X86_RULE_CFA, reg, ops[0].number);
	if (ops[1].atom != DW_OP_deref)
		return plt_rule(ops, count);
	if (count == 2)
		return make_rule(HWPMC_X86_RULE_CFA_AT, reg, ops[0].number);
	if (count == 3 && ops[2].atom == DW_OP_plus_uconst &&
	    ops[2].number == WORD)
		return make_rule(HWPMC_X86_RULE_RETURN_AT, reg, ops[0].number);
	return HWPMC_RULE_UNKNOWN;
}

static bool is_from_rsp(uint32_t rule)
{
	return HWPMC_RULE_KIND(rule) == HWPMC_X86_RULE_CFA &&
	       HWPMC_X86_RULE_REG(rule) == HWPMC_X86_RSP;
}

static uint32_t slots_of(const struct stat_cfi_row *row, uint32_t rule)
{
	uint32_t rbp = slot_of(row, HWPMC_X86_RBP);

	/* GCC does not say that a realigned frame's rbp has been popped. */
	if (rbp == HWPMC_X86_SLOT_AT_RBP && is_from_rsp(rule))
		rbp = HWPMC_X86_SLOT_SAME;
	return HWPMC_X86_RULE(0, 0, 0, rbp, slot_of(row, HWPMC_X86_RBX));
}

static uint32_t translate(const struct stat_cfi_row *row)
{
	struct stat_cfi_register back = row->registers[row->return_column];
	uint32_t rule = cfa_rule(row);

	if (row->is_signal)
		return rule == make_rule(HWPMC_X86_RULE_CFA_AT, HWPMC_X86_RSP,
					 UCONTEXT_RSP) ?
			       HWPMC_X86_RULE_SIGNAL :
			       HWPMC_RULE_UNKNOWN;
	if (back.kind == STAT_CFI_UNDEFINED)
		return HWPMC_RULE_OUTERMOST;
	/* longjmp's caller has a stack pointer that is not the CFA. */
	if (rule == HWPMC_RULE_UNKNOWN ||
	    row->registers[HWPMC_X86_RSP].kind != STAT_CFI_IS_CFA)
		return HWPMC_RULE_UNKNOWN;
	if (back.kind == STAT_CFI_IN_REGISTER && back.number < NR_REGS &&
	    is_from_rsp(rule))
		rule = HWPMC_X86_RULE(HWPMC_X86_RULE_RETURN_IN, back.number,
				      HWPMC_X86_RULE_OFFSET(rule), 0, 0);
	else if (back.kind != STAT_CFI_NEAR_CFA || back.number != -WORD)
		return HWPMC_RULE_UNKNOWN;
	return rule | slots_of(row, rule);
}

static bool may_lag(uint32_t rule)
{
	return HWPMC_RULE_KIND(rule) == HWPMC_X86_RULE_CFA &&
	       HWPMC_X86_RULE_RBP_SLOT(rule) == HWPMC_X86_SLOT_AT_RBP;
}

/*
 * A realigned frame ends with "pop %rbp; lea -8(%r10), %rsp". At the lea, the
 * CFI still says that rbp is saved.
 */
static uint32_t catch_up(uint32_t rule, const uint8_t last[STAT_LAG_BYTES])
{
	bool loads_rsp = (last[0] & 0xfe) == 0x48 && last[1] == 0x8d &&
			 (last[2] & 0xf8) == 0x60;

	return loads_rsp ? rule & ~RBP_SLOT_MASK : rule;
}

const struct stat_machine stat_x86_machine = {
	.id = EM_X86_64,
	.stack_pointer = HWPMC_X86_RSP,
	.called = STAT_X86_RULE_CALLED,
	.gap_reader = &stat_x86_gap_reader,
	.translate = translate,
	.may_lag = may_lag,
	.catch_up = catch_up,
};
