/* SPDX-License-Identifier: BSD-2-Clause */
/* The rows that call frame information describes. */
#ifndef STAT_CFI_H
#define STAT_CFI_H

#include "../symbols/ehframe.h"

/* No rule needs a register above these, on either machine. */
#define STAT_CFI_REGISTERS 32
#define STAT_CFI_CFA_OPS   9
#define STAT_CFI_STATES	   16

/* Where the caller's value of a register is. */
struct stat_place {
	enum {
		STAT_PLACE_SAME,
		STAT_PLACE_UNDEFINED,
		STAT_PLACE_IS_CFA,
		STAT_PLACE_NEAR_CFA, /* saved at the CFA plus number */
		STAT_PLACE_IN_REGISTER, /* number */
		STAT_PLACE_AT_REGISTER, /* saved where number points */
		STAT_PLACE_OTHER,
	} kind;
	int64_t number;
};

struct stat_cfi_row {
	bool is_signal;
	unsigned int return_column; /* an index of places */
	/* A register and an offset are one DW_OP_bregx. None: it is unknown. */
	size_t nr_cfa_ops;
	Dwarf_Op cfa[STAT_CFI_CFA_OPS];
	struct stat_place places[STAT_CFI_REGISTERS];
};

/* One function's instructions, as far as they have been run. */
struct stat_cfi_program {
	const struct stat_cfi_section *section;
	struct stat_fde fde;
	uint64_t start; /* row holds from here */
	uint64_t end;
	bool failed;
	struct stat_cfi_row row;
	struct stat_cfi_row initial;
	size_t nr_remembered;
	struct stat_cfi_row remembered[STAT_CFI_STATES];
};

/* stack_pointer is the register that is the CFA unless the CFI says otherwise. */
void stat_cfi_begin(struct stat_cfi_program *program,
		    const struct stat_cfi_section *section,
		    const struct stat_fde *fde, unsigned int stack_pointer);

/*
 * Runs on to an address in the function, which is not below program->start. The
 * row holds up to program->end. NULL: the instructions are not understood.
 */
const struct stat_cfi_row *stat_cfi_run(struct stat_cfi_program *program,
					uint64_t address);

#endif /* STAT_CFI_H */
