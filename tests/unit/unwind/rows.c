// SPDX-License-Identifier: BSD-2-Clause
/*
 * At every address of real images, one step by the table must end where libdw's
 * expressions do, given the same made-up registers and memory.
 */
#include <dwarf.h>

#include "lib/unit.h"

#define RIP 16

struct tally {
	size_t covered;
	size_t unknown;
};

static struct hwpmc_unwind_state before;

/*
 * Makes up a word that is aligned, unique, and above its address, as a saved
 * rbp is.
 */
static int load(void *context, __u64 address, __u64 *word)
{
	(void)context;
	*word = address * 3 + (1ULL << 40);
	return 1;
}

static uint64_t apply(uint8_t atom, uint64_t a, uint64_t b)
{
	switch (atom) {
	case DW_OP_plus:
		return a + b;
	case DW_OP_and:
		return a & b;
	case DW_OP_ge:
		return a >= b;
	default:
		assert_int_equal(atom, DW_OP_shl);
		return a << b % 64;
	}
}

static uint64_t evaluate(const Dwarf_Op *ops, size_t count, uint64_t cfa)
{
	__u64 stack[16] = { 0 }, *top = stack;

	for (const Dwarf_Op *op = ops; op < ops + count; op++) {
		if (op->atom == DW_OP_call_frame_cfa) {
			*++top = cfa;
		} else if (op->atom == DW_OP_bregx) {
			*++top = before.regs[op->number] + op->number2;
		} else if (op->atom >= DW_OP_breg0 &&
			   op->atom <= DW_OP_breg16) {
			*++top = before.regs[op->atom - DW_OP_breg0] +
				 op->number;
		} else if (op->atom >= DW_OP_lit0 && op->atom <= DW_OP_lit31) {
			*++top = op->atom - DW_OP_lit0;
		} else if (op->atom == DW_OP_plus_uconst) {
			*top += op->number;
		} else if (op->atom == DW_OP_deref) {
			load(NULL, *top, top);
		} else {
			assert_true(top > stack + 1);
			top--;
			*top = apply(op->atom, top[0], top[1]);
		}
	}
	return *top;
}

static uint64_t callers_value(Dwarf_Frame *frame, int reg, uint64_t cfa)
{
	Dwarf_Op room[3], *ops;
	size_t count;
	__u64 value;

	assert_int_equal(dwarf_frame_register(frame, reg, room, &ops, &count),
			 0);
	if (!count)
		return before.regs[reg];
	if (ops->atom == DW_OP_regx)
		return before.regs[ops->number];
	load(NULL, evaluate(ops, count, cfa), &value);
	return value;
}

/*
 * GCC's CFI is wrong at the exit of a realigned frame. stepping.c checks those
 * places.
 */
static bool is_realigned_exit(uint32_t rule, uint64_t rbp)
{
	__u64 at_rbp;

	load(NULL, before.regs[HWPMC_X86_RBP], &at_rbp);
	return rbp == at_rbp && HWPMC_RULE_KIND(rule) == HWPMC_X86_RULE_CFA &&
	       HWPMC_X86_RULE_RBP_SLOT(rule) == HWPMC_X86_SLOT_SAME;
}

static void check_step(Dwarf_Frame *frame, uint32_t rule)
{
	struct hwpmc_unwind_state after = before;
	uint64_t cfa, rbp;
	Dwarf_Op *ops;
	size_t count;

	if (rule == HWPMC_RULE_OUTERMOST) {
		assert_int_equal(callers_value(frame, RIP, 0), before.pc);
		return;
	}
	assert_int_equal(dwarf_frame_cfa(frame, &ops, &count), 0);
	cfa = evaluate(ops, count, 0);
	if (hwpmc_x86_step(&after, rule, load, NULL) != HWPMC_WALK_MORE) {
		assert_true(cfa <= before.regs[HWPMC_X86_RSP]);
		return;
	}
	assert_int_equal(after.regs[HWPMC_X86_RSP], cfa);
	assert_int_equal(after.pc, callers_value(frame, RIP, cfa));
	if (after.known & 1U << HWPMC_X86_RBX)
		assert_int_equal(after.regs[HWPMC_X86_RBX],
				 callers_value(frame, HWPMC_X86_RBX, cfa));
	if (!(after.known & 1U << HWPMC_X86_RBP))
		return;
	rbp = callers_value(frame, HWPMC_X86_RBP, cfa);
	if (!is_realigned_exit(rule, rbp))
		assert_int_equal(after.regs[HWPMC_X86_RBP], rbp);
}

/* libc.so.6 can be run, so the function at its entry is taken as outermost. */
static void check_segment(Dwarf_CFI *cfi, const GElf_Phdr *segment,
			  uint64_t entry, const struct stat_table *table,
			  struct tally *tally)
{
	Dwarf_Frame *frame = NULL;
	Dwarf_Addr row_end = 0;

	for (uint64_t at = 0; at < segment->p_filesz; at++) {
		uint32_t rule = hwpmc_unwind_find(table->rows.items,
						  table->rows.count,
						  segment->p_offset + at);

		before.pc = before.regs[RIP] = segment->p_vaddr + at;
		if (before.pc >= row_end) {
			free(frame);
			frame = NULL;
			if (dwarf_cfi_addrframe(cfi, before.pc, &frame))
				continue;
			dwarf_frame_info(frame, NULL, &row_end, NULL);
		}
		tally->covered++;
		if (rule == HWPMC_RULE_UNKNOWN)
			tally->unknown++;
		else if (rule != HWPMC_RULE_OUTERMOST || before.pc - entry > 64)
			check_step(frame, rule);
	}
	free(frame);
}

static void check_image(void **state)
{
	const char *path = *state;
	struct stat_rules *rules = open_rules(path);
	struct stat_table table = compile_table(rules);
	struct tally tally = { 0 };
	struct stat_elf file;
	GElf_Phdr segment;
	GElf_Ehdr header;
	Dwarf_CFI *cfi;

	if (stat_elf_open(&file, "%s", path))
		assert_int_equal(stat_elf_open_vdso(&file), 0);
	assert_non_null(gelf_getehdr(file.elf, &header));
	assert_non_null((cfi = dwarf_getcfi_elf(file.elf)));
	for (int i = 0; gelf_getphdr(file.elf, i, &segment); i++)
		if (segment.p_type == PT_LOAD && segment.p_flags & PF_X)
			check_segment(cfi, &segment, header.e_entry, &table,
				      &tally);
	print_message("%zu rows; %zu addresses with CFI, %zu without a rule\n",
		      table.rows.count, tally.covered, tally.unknown);
	assert_true(tally.covered > 100);
	assert_true(tally.unknown <= tally.covered / 1000);
	dwarf_cfi_end(cfi);
	stat_elf_close(&file);
	stat_vector_free(&table.rows);
	stat_rules_close(rules);
}

/* Padding is compared too, since __memcpy_chk runs through it into memcpy. */
static void single_rules_are_the_tables(void **state)
{
	struct stat_rules *rules = open_rules(SYSTEM_LIBS "libc.so.6");
	struct stat_table table = compile_table(rules);

	(void)state;
	for (uint64_t offset = 0; offset < 2 << 20; offset += 13)
		assert_int_equal(stat_rules_find(rules, offset),
				 hwpmc_unwind_find(table.rows.items,
						   table.rows.count, offset));
	stat_vector_free(&table.rows);
	stat_rules_close(rules);
}

static void a_row_has_eight_bytes(void **state)
{
	(void)state;
	assert_int_equal(sizeof(struct hwpmc_unwind_row), 8);
}

#define IMAGE(path)                                 \
	{                                           \
		path, check_image, NULL, NULL, path \
	}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_row_has_eight_bytes),
		cmocka_unit_test(single_rules_are_the_tables),
		IMAGE(STAT_VDSO_PATH),
		IMAGE(SYSTEM_LIBS "ld-linux-x86-64.so.2"),
		IMAGE(SYSTEM_LIBS "libc.so.6"),
		IMAGE(SYSTEM_LIBS "libmvec.so.1"),
		IMAGE(SYSTEM_LIBS "libstdc++.so.6"),
		IMAGE("/usr/bin/python3"),
	};

	before.known = 0xffff;
	for (int i = 0; i < RIP; i++)
		before.regs[i] = (i == HWPMC_X86_RSP ? 1ULL : i + 2ULL) << 32;
	return !!cmocka_run_group_tests(tests, NULL, NULL);
}
