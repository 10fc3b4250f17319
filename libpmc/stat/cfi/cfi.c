// SPDX-License-Identifier: BSD-2-Clause
/*
 * Runs DWARF's call frame instructions, in a fixed amount of memory.
 *
 * libdw can run them too, but it allocates by register number and for each
 * remembered state, and exits when that fails. Any user's program could then
 * end a recording.
 */
#include "cfi.h"

#include <dwarf.h>
#include <string.h>
#include <sys/param.h>

/*
 * Looking up one rule runs a function's instructions from their start, so their
 * length is limited.
 */
#define PROGRAM_BYTES_MAX (1 << 20)

#define OPERAND_MASK 0x3f

static void set_register(struct stat_cfi_program *program, uint64_t reg,
			 int kind, uint64_t number)
{
	if (reg < STAT_CFI_REGISTERS)
		program->row.registers[reg] =
			(struct stat_cfi_register){ kind, (int64_t)number };
}

static void restore_register(struct stat_cfi_program *program, uint64_t reg)
{
	if (reg < STAT_CFI_REGISTERS)
		program->row.registers[reg] = program->initial.registers[reg];
}

/* Reads a DWARF operation. Any that no unwind rule can express is a failure. */
static Dwarf_Op read_op(struct pmc_cursor *in)
{
	Dwarf_Op op = { .atom = pmc_cursor_fixed(in, 1) };

	switch (op.atom) {
	case DW_OP_breg0 ... DW_OP_breg31:
		op.number = pmc_cursor_sleb(in);
		break;
	case DW_OP_bregx:
		op.number = pmc_cursor_uleb(in);
		op.number2 = pmc_cursor_sleb(in);
		break;
	case DW_OP_plus_uconst:
		op.number = pmc_cursor_uleb(in);
		break;
	case DW_OP_lit0 ... DW_OP_lit31:
	case DW_OP_and:
	case DW_OP_deref:
	case DW_OP_ge:
	case DW_OP_plus:
	case DW_OP_shl:
		break;
	default:
		in->failed = true;
	}
	return op;
}

static struct pmc_cursor take_block(struct pmc_cursor *in)
{
	return pmc_cursor_take(in, pmc_cursor_uleb(in));
}

static void set_cfa_expression(struct stat_cfi_row *row, struct pmc_cursor in)
{
	row->nr_cfa_ops = 0;
	while (in.at < in.end && row->nr_cfa_ops < STAT_CFI_CFA_OPS)
		row->cfa[row->nr_cfa_ops++] = read_op(&in);
	if (in.failed || in.at < in.end)
		row->nr_cfa_ops = 0;
}

static void set_register_expression(struct stat_cfi_program *program,
				    uint64_t reg, struct pmc_cursor in)
{
	Dwarf_Op op = read_op(&in);
	bool is_single = !in.failed && in.at == in.end;
	unsigned int base = op.atom - DW_OP_breg0;

	if (is_single && op.atom == DW_OP_plus_uconst)
		set_register(program, reg, STAT_CFI_NEAR_CFA, op.number);
	else if (is_single && base < STAT_CFI_REGISTERS && !op.number)
		set_register(program, reg, STAT_CFI_AT_REGISTER, base);
	else
		set_register(program, reg, STAT_CFI_OTHER, 0);
}

/* Runs an instruction whose first operand is the register that it describes. */
static bool run_register(struct stat_cfi_program *program, uint8_t code,
			 struct pmc_cursor *in)
{
	uint64_t factor = program->fde.cie.data_alignment_factor;
	uint64_t reg = pmc_cursor_uleb(in), number;

	switch (code) {
	case DW_CFA_offset_extended:
	case DW_CFA_offset_extended_sf:
		number = pmc_cursor_leb(in, code == DW_CFA_offset_extended_sf);
		set_register(program, reg, STAT_CFI_NEAR_CFA, number * factor);
		return true;
	case DW_CFA_GNU_negative_offset_extended:
		set_register(program, reg, STAT_CFI_NEAR_CFA,
			     -pmc_cursor_uleb(in) * factor);
		return true;
	case DW_CFA_val_offset:
	case DW_CFA_val_offset_sf:
		number = pmc_cursor_leb(in, code == DW_CFA_val_offset_sf);
		set_register(program, reg,
			     number ? STAT_CFI_OTHER : STAT_CFI_IS_CFA, 0);
		return true;
	case DW_CFA_register:
		number = pmc_cursor_uleb(in);
		set_register(program, reg,
			     number < STAT_CFI_REGISTERS ?
				     STAT_CFI_IN_REGISTER :
				     STAT_CFI_OTHER,
			     number);
		return true;
	case DW_CFA_expression:
		set_register_expression(program, reg, take_block(in));
		return true;
	case DW_CFA_val_expression:
		take_block(in);
		set_register(program, reg, STAT_CFI_OTHER, 0);
		return true;
	case DW_CFA_undefined:
		set_register(program, reg, STAT_CFI_UNDEFINED, 0);
		return true;
	case DW_CFA_same_value:
		set_register(program, reg, STAT_CFI_SAME, 0);
		return true;
	case DW_CFA_restore_extended:
		restore_register(program, reg);
		return true;
	default:
		return false;
	}
}

static bool run_cfa(struct stat_cfi_program *program, uint8_t code,
		    struct pmc_cursor *in)
{
	uint64_t factor = program->fde.cie.data_alignment_factor;
	struct stat_cfi_row *row = &program->row;
	Dwarf_Op *cfa = row->cfa;

	if (code == DW_CFA_def_cfa || code == DW_CFA_def_cfa_sf) {
		row->nr_cfa_ops = 1;
		cfa->atom = DW_OP_bregx;
		cfa->number = pmc_cursor_uleb(in);
	}
	if (code == DW_CFA_def_cfa_register)
		cfa->number = pmc_cursor_uleb(in);
	else if (code == DW_CFA_def_cfa || code == DW_CFA_def_cfa_offset)
		cfa->number2 = pmc_cursor_uleb(in);
	else
		cfa->number2 = pmc_cursor_sleb(in) * factor;
	/* An expression has no register or offset to change. */
	return row->nr_cfa_ops == 1 && cfa->atom == DW_OP_bregx;
}

static bool advance(struct stat_cfi_program *program, uint64_t steps)
{
	uint64_t bytes;

	if (__builtin_mul_overflow(
		    steps, program->fde.cie.code_alignment_factor, &bytes))
		return false;
	program->end += MIN(bytes, program->fde.end - program->end);
	return true;
}

static bool move_to(struct stat_cfi_program *program, uint64_t address)
{
	if (address < program->end)
		return false;
	program->end = MIN(address, program->fde.end);
	return true;
}

static bool run_one(struct stat_cfi_program *program, struct pmc_cursor *in)
{
	uint64_t factor = program->fde.cie.data_alignment_factor;
	uint8_t code = pmc_cursor_fixed(in, 1);

	switch (code & ~OPERAND_MASK ?: code) {
	case DW_CFA_advance_loc:
		return advance(program, code & OPERAND_MASK);
	case DW_CFA_advance_loc1:
		return advance(program, pmc_cursor_fixed(in, 1));
	case DW_CFA_advance_loc2:
		return advance(program, pmc_cursor_fixed(in, 2));
	case DW_CFA_advance_loc4:
		return advance(program, pmc_cursor_fixed(in, 4));
	case DW_CFA_set_loc:
		return move_to(program,
			       stat_cfi_address(program->section, in,
						program->fde.encoding));
	case DW_CFA_offset:
		set_register(program, code & OPERAND_MASK, STAT_CFI_NEAR_CFA,
			     pmc_cursor_uleb(in) * factor);
		return true;
	case DW_CFA_restore:
		restore_register(program, code & OPERAND_MASK);
		return true;
	case DW_CFA_def_cfa:
	case DW_CFA_def_cfa_sf:
	case DW_CFA_def_cfa_register:
	case DW_CFA_def_cfa_offset:
	case DW_CFA_def_cfa_offset_sf:
		return run_cfa(program, code, in);
	case DW_CFA_def_cfa_expression:
		set_cfa_expression(&program->row, take_block(in));
		return true;
	case DW_CFA_remember_state:
		if (program->nr_remembered == STAT_CFI_STATES)
			return false;
		program->remembered[program->nr_remembered++] = program->row;
		return true;
	case DW_CFA_restore_state:
		if (!program->nr_remembered)
			return false;
		program->row = program->remembered[--program->nr_remembered];
		return true;
	case DW_CFA_GNU_args_size:
		pmc_cursor_uleb(in);
		return true;
	case DW_CFA_nop:
	/* The walker strips the signature from every return address. */
	case DW_CFA_AARCH64_negate_ra_state:
		return true;
	default:
		return run_register(program, code, in);
	}
}

/* Runs instructions until the row reaches past an address, or they end. */
static void run_until(struct stat_cfi_program *program, struct pmc_cursor *in,
		      uint64_t address)
{
	while (program->end <= address && in->at < in->end) {
		program->start = program->end;
		if (!run_one(program, in) || in->failed) {
			program->failed = true;
			program->end = program->fde.end;
			return;
		}
	}
}

void stat_cfi_begin(struct stat_cfi_program *program,
		    const struct stat_cfi_section *section,
		    const struct stat_fde *fde, unsigned int stack_pointer)
{
	struct pmc_cursor common = { fde->cie.initial_instructions,
				     fde->cie.initial_instructions_end, false };

	program->section = section;
	program->fde = *fde;
	program->start = program->end = fde->start;
	program->nr_remembered = 0;
	program->row = (struct stat_cfi_row){
		.is_signal = strchr(fde->cie.augmentation, 'S'),
		.return_column = fde->cie.return_address_register,
	};
	program->row.registers[stack_pointer].kind = STAT_CFI_IS_CFA;
	program->initial = program->row;
	program->failed = fde->cie.return_address_register >=
				  STAT_CFI_REGISTERS ||
			  fde->instructions.end - fde->instructions.at >
				  PROGRAM_BYTES_MAX;
	run_until(program, &common, fde->start);
	program->initial = program->row;
	/* A CIE's instructions describe no address of their own. */
	program->failed |= program->end != fde->start;
	if (program->failed)
		program->end = fde->end;
}

const struct stat_cfi_row *stat_cfi_run(struct stat_cfi_program *program,
					uint64_t address)
{
	run_until(program, &program->fde.instructions, address);
	if (program->end <= address) {
		program->start = program->end;
		program->end = program->fde.end;
	}
	return program->failed ? NULL : &program->row;
}
