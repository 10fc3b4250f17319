// SPDX-License-Identifier: BSD-2-Clause
/*
 * Decodes x86-64 instructions from a table of forms. Any instruction that is
 * not in the table is reported as unknown.
 */
#include "x86_decode.h"

#include <stdbool.h>
#include <string.h>

#include "../base/set.h"

#define INSTRUCTION_BYTES_MAX 15
#define ESCAPE		      0x0f
#define ENCODED_RSP	      4

enum {
	REX_B = 1,
	REX_R = 4,
	REX_W = 8
};

enum {
	RM = 1 << 0, /* a ModRM byte, whose reg field extends the opcode */
	REG = 1 << 1 | RM, /* a ModRM byte, whose reg field names a register */
	IMM8 = 1 << 2,
	IMM32 = 1 << 3,
};

/*
 * A form covers the opcodes for which (opcode & mask) == match. A two-byte
 * opcode has its escape in the high byte.
 */
static const struct form {
	uint16_t match;
	uint16_t mask;
	uint8_t operands;
	uint8_t effect;
} forms[] = {
	{ 0x00, 0xffc4, REG, STAT_X86_PLAIN }, /* add ... cmp */
	{ 0x04, 0xffc7, IMM8, STAT_X86_PLAIN },
	{ 0x05, 0xffc7, IMM32, STAT_X86_PLAIN },
	{ 0x50, 0xfff8, 0, STAT_X86_PUSH },
	{ 0x58, 0xfff8, 0, STAT_X86_POP },
	{ 0x63, 0xffff, REG, STAT_X86_PLAIN }, /* movsxd */
	{ 0x68, 0xffff, IMM32, STAT_X86_PUSH },
	{ 0x6a, 0xffff, IMM8, STAT_X86_PUSH },
	{ 0x70, 0xfff0, IMM8, STAT_X86_BRANCH },
	{ 0x80, 0xffff, RM | IMM8, STAT_X86_PLAIN }, /* add ... cmp */
	{ 0x81, 0xffff, RM | IMM32, STAT_X86_PLAIN },
	{ 0x83, 0xffff, RM | IMM8, STAT_X86_PLAIN },
	{ 0x84, 0xfffe, REG, STAT_X86_PLAIN }, /* test */
	{ 0x88, 0xfffc, REG, STAT_X86_PLAIN }, /* mov */
	{ 0x8d, 0xffff, REG, STAT_X86_PLAIN }, /* lea */
	{ 0x90, 0xffff, 0, STAT_X86_NOP },
	{ 0xb8, 0xfff8, IMM32, STAT_X86_PLAIN }, /* mov */
	{ 0xc0, 0xfffe, RM | IMM8, STAT_X86_PLAIN }, /* shifts */
	{ 0xc3, 0xffff, 0, STAT_X86_LEAVE },
	{ 0xc6, 0xffff, RM | IMM8, STAT_X86_PLAIN }, /* mov */
	{ 0xc7, 0xffff, RM | IMM32, STAT_X86_PLAIN },
	{ 0xcc, 0xffff, 0, STAT_X86_TRAP },
	{ 0xd0, 0xfffc, RM, STAT_X86_PLAIN }, /* shifts */
	{ 0xe8, 0xffff, IMM32, STAT_X86_CALL },
	{ 0xe9, 0xffff, IMM32, STAT_X86_JUMP },
	{ 0xeb, 0xffff, IMM8, STAT_X86_JUMP },
	{ 0xf4, 0xffff, 0, STAT_X86_TRAP },
	{ 0xff, 0xffff, RM, STAT_X86_PLAIN }, /* inc, dec, call, jmp, push */
	{ 0x0f05, 0xffff, 0, STAT_X86_SYSCALL },
	{ 0x0f0b, 0xffff, 0, STAT_X86_TRAP },
	{ 0x0f1e, 0xffff, RM, STAT_X86_PLAIN }, /* endbr64 */
	{ 0x0f1f, 0xffff, RM, STAT_X86_NOP },
	{ 0x0f80, 0xfff0, IMM32, STAT_X86_BRANCH },
	{ 0x0fb6, 0xfff6, REG, STAT_X86_PLAIN }, /* movzx, movsx */
};

struct fields {
	const uint8_t *next;
	bool is_16_bit;
	uint8_t rex;
	uint16_t opcode;
	uint8_t modrm;
};

static const struct form *read_opcode(struct fields *fields)
{
	static const uint8_t prefixes[] = { 0x66, 0x2e, 0x3e, 0xf2, 0xf3 };
	const uint8_t *limit = fields->next + INSTRUCTION_BYTES_MAX;

	while (fields->next < limit &&
	       memchr(prefixes, *fields->next, sizeof(prefixes)))
		fields->is_16_bit |= *fields->next++ == 0x66;
	if ((*fields->next & 0xf0) == 0x40)
		fields->rex = *fields->next++;
	fields->opcode = *fields->next++;
	if (fields->opcode == ESCAPE)
		fields->opcode = ESCAPE << 8 | *fields->next++;
	for (size_t i = 0; i < STAT_COUNT(forms); i++)
		if ((fields->opcode & forms[i].mask) == forms[i].match)
			return &forms[i];
	return NULL;
}

static void read_modrm(struct fields *fields)
{
	unsigned int mod, base;

	fields->modrm = *fields->next++;
	mod = fields->modrm >> 6;
	base = fields->modrm & 7;
	if (mod == 3)
		return;
	if (base == 4)
		base = *fields->next++ & 7;
	if (mod == 1)
		fields->next++;
	else if (mod == 2 || base == 5)
		fields->next += 4;
}

static int64_t read_immediate(struct fields *fields, const struct form *form)
{
	const uint8_t *at = fields->next;

	if (form->operands & IMM8) {
		fields->next++;
		return (int8_t)at[0];
	}
	if (!(form->operands & IMM32))
		return 0;
	fields->next += form->match == 0xb8 && fields->rex & REX_W ? 8 : 4;
	return (int32_t)(at[0] | at[1] << 8 | at[2] << 16 |
			 (uint32_t)at[3] << 24);
}

static unsigned int reg_field(const struct fields *fields)
{
	return fields->modrm >> 3 & 7;
}

static unsigned int opcode_register(const struct fields *fields)
{
	return (fields->opcode & 7) | (fields->rex & REX_B) << 3;
}

static bool may_write_rsp(const struct fields *fields, const struct form *form)
{
	if (form->match == 0xb8 || form->match == 0x58)
		return opcode_register(fields) == ENCODED_RSP;
	if ((fields->modrm & 0xc7) == (0xc0 | ENCODED_RSP) &&
	    !(fields->rex & REX_B))
		return true;
	/* Opcode 0x89, "mov %rsp, ...", only reads its reg operand. */
	return (form->operands & REG) == REG && fields->opcode != 0x89 &&
	       reg_field(fields) == ENCODED_RSP && !(fields->rex & REX_R);
}

static void find_effect(struct stat_x86_instruction *instruction,
			const struct fields *fields, const struct form *form)
{
	static const uint8_t of_ff[8] = { [0] = STAT_X86_PLAIN,
					  [1] = STAT_X86_PLAIN,
					  [2] = STAT_X86_CALL,
					  [4] = STAT_X86_LEAVE,
					  [6] = STAT_X86_PUSH_MEMORY };
	enum {
		ADD = 0,
		SUB = 5
	};
	unsigned int operation = reg_field(fields);

	instruction->effect = form->effect;
	if (may_write_rsp(fields, form)) {
		bool adds = (fields->opcode | 2) == 0x83 &&
			    fields->rex & REX_W &&
			    (operation == ADD || operation == SUB);

		instruction->effect = adds ? STAT_X86_GROW : STAT_X86_SET_RSP;
		instruction->value *= operation == ADD ? -1 : 1;
	} else if (fields->opcode == 0xff) {
		instruction->effect = of_ff[operation];
	} else if (fields->opcode == 0xb8 && !(fields->rex & REX_B)) {
		instruction->effect = STAT_X86_SET_EAX;
	} else if (form->effect == STAT_X86_PUSH ||
		   form->effect == STAT_X86_POP) {
		instruction->value =
			form->operands ? -1 : (int)opcode_register(fields);
	}
}

struct stat_x86_instruction stat_x86_decode(const uint8_t *code, size_t bytes)
{
	/*
	 * The copy has room for any overrun, so the length is checked only
	 * once.
	 */
	uint8_t copy[3 * INSTRUCTION_BYTES_MAX] = { 0 };
	struct stat_x86_instruction instruction = { 0 };
	struct fields fields = { .next = copy };
	const struct form *form;

	if (bytes > INSTRUCTION_BYTES_MAX)
		bytes = INSTRUCTION_BYTES_MAX;
	memcpy(copy, code, bytes);
	form = read_opcode(&fields);
	if (!form || (fields.is_16_bit && form->effect != STAT_X86_NOP))
		return instruction;
	if (form->operands & RM)
		read_modrm(&fields);
	instruction.value = read_immediate(&fields, form);
	instruction.bytes = fields.next - copy;
	if (instruction.bytes <= bytes)
		find_effect(&instruction, &fields, form);
	return instruction;
}
