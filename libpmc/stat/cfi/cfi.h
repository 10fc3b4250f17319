/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * The interpreter for call frame information (CFI). For each address in a
 * function, the CFI gives a row. A row says how to compute the canonical frame
 * address (CFA), which is the stack pointer before the call, and where the
 * caller's registers are.
 */
#ifndef STAT_CFI_H
#define STAT_CFI_H

#include "../symbols/ehframe.h"

/* No unwind rule needs a register with a higher number, on either machine. */
#define STAT_CFI_REGISTERS 32
#define STAT_CFI_CFA_OPS   9
#define STAT_CFI_STATES	   16

/* Where the caller's value of a register is. */
struct stat_cfi_register {
	enum {
		STAT_CFI_SAME,
		STAT_CFI_UNDEFINED,
		STAT_CFI_IS_CFA,
		STAT_CFI_NEAR_CFA, /* saved at the CFA plus number */
		STAT_CFI_IN_REGISTER, /* in register number */
		STAT_CFI_AT_REGISTER, /* saved where register number points */
		STAT_CFI_OTHER,
	} kind;
	int64_t number;
};

struct stat_cfi_row {
	bool is_signal;
	/* the index of the return address in registers */
	unsigned int return_column;
	/*
	 * The expression for the CFA. A register plus an offset is stored as
	 * one DW_OP_bregx. With no operations, the CFA is unknown.
	 */
	size_t nr_cfa_ops;
	Dwarf_Op cfa[STAT_CFI_CFA_OPS];
	struct stat_cfi_register registers[STAT_CFI_REGISTERS];
};

/* One function's instructions, as far as they have been run. */
struct stat_cfi_program {
	const struct stat_cfi_section *section;
	struct stat_fde fde;
	uint64_t start; /* row holds from start up to end */
	uint64_t end;
	bool failed;
	struct stat_cfi_row row;
	struct stat_cfi_row initial;
	size_t nr_remembered;
	struct stat_cfi_row remembered[STAT_CFI_STATES];
};

/*
 * Prepares to run a function's instructions. The caller's value of the register
 * stack_pointer is the CFA, unless the CFI says otherwise.
 */
void stat_cfi_begin(struct stat_cfi_program *program,
		    const struct stat_cfi_section *section,
		    const struct stat_fde *fde, unsigned int stack_pointer);

/*
 * Runs on to an address in the function, which must not be below
 * program->start, and returns its row. The row holds up to program->end.
 * Returns NULL if the instructions are not understood.
 */
const struct stat_cfi_row *stat_cfi_run(struct stat_cfi_program *program,
					uint64_t address);

#endif /* STAT_CFI_H */
