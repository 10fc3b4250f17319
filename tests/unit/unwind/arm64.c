// SPDX-License-Identifier: BSD-2-Clause
/*
 * Tests arm64's rules and its walker, on written and on random code and stacks.
 */
#include "lib/unit.h"

#include "libpmc/stat/cfi/arm64.h"

#define FP     HWPMC_ARM64_FP
#define LR     HWPMC_ARM64_LR
#define SP     HWPMC_ARM64_SP
#define CALLED HWPMC_ARM64_RULE_CALLED

#define BASE	  0x7000
#define AT(index) (BASE + 8 * (index))
#define RETURN	  0x1234

#define RULE(...) stat_arm64_rule(&(struct stat_arm64_frame){ __VA_ARGS__ })

#define PUSH_FRAME 0xa9be7bfd /* stp x29, x30, [sp, -32]! */
#define POP_FRAME  0xa8c27bfd /* ldp x29, x30, [sp], 32 */
#define SET_FP	   0x910003fd
#define CALL	   0x94000100
#define JUMP_OUT   0x14000100
#define RET	   0xd65f03c0
#define NOP	   0xd503201f

static __u64 stack[512];
static uint32_t rules[STAT_GAP_BYTES_MAX];
static unsigned int nr_reads;

static int read_word(void *context, __u64 address, __u64 *word)
{
	(void)context;
	nr_reads++;
	if (address % 8 || address - BASE >= sizeof(stack))
		return 0;
	*word = stack[(address - BASE) / 8];
	return 1;
}

static struct hwpmc_unwind_state interrupted(void)
{
	return (struct hwpmc_unwind_state){
		.known = ~0U,
		.regs = { [FP] = AT(8), [LR] = RETURN + 4, [SP] = AT(0) },
	};
}

static bool step(struct hwpmc_unwind_state *state, uint32_t rule)
{
	return hwpmc_arm64_step(state, rule, read_word, NULL) ==
	       HWPMC_WALK_MORE;
}

/*
 * The frame record is at stack word number record, and the CFA is words above
 * base.
 */
static void expect_frame(uint64_t base, size_t record, size_t words)
{
	struct hwpmc_unwind_state state = interrupted();
	uint64_t cfa = state.regs[base] + 8 * words, below = cfa - AT(record);

	memset(stack, 0, sizeof(stack));
	stack[record] = 0xf00;
	stack[record + 1] = 0x005aULL << 48 | RETURN;
	assert_true(step(&state, RULE(.base = base, .offset = 8 * words,
				      .return_at = below - 8, .fp_at = below)));
	assert_int_equal(state.pc, RETURN);
	assert_int_equal(state.regs[SP], cfa);
	assert_int_equal(state.regs[FP], 0xf00);
}

static void records_are_found_anywhere_in_a_frame(void **unused)
{
	(void)unused;
	expect_frame(SP, 0, 2);
	expect_frame(SP, 4, 400000);
	expect_frame(SP, 398, 400);
	expect_frame(FP, 8, 300);
	assert_int_equal(RULE(.base = SP, .offset = 4096, .return_at = 2048),
			 HWPMC_RULE_UNKNOWN);
	assert_int_equal(RULE(.base = SP, .offset = 8 << 20, .return_at = 8),
			 HWPMC_RULE_UNKNOWN);
}

static void only_the_innermost_frame_has_the_link_register(void **unused)
{
	struct hwpmc_unwind_state state = interrupted();

	(void)unused;
	assert_true(step(&state, CALLED));
	assert_int_equal(state.pc, RETURN + 4);
	assert_false(step(&state, CALLED));
}

static void a_new_thread_has_no_caller(void **unused)
{
	struct hwpmc_unwind_state state = interrupted(), child;

	(void)unused;
	state.regs[8] = HWPMC_ARM64_NR_CLONE;
	state.regs[1] = state.regs[SP];
	child = state;
	child.after_call = 1;
	assert_int_equal(hwpmc_arm64_step(&child, CALLED, read_word, NULL),
			 HWPMC_WALK_COMPLETE);
	/* vfork leaves the same registers behind in the parent. */
	assert_true(step(&state, CALLED));
}

static void a_record_loses_the_stack_pointer(void **unused)
{
	struct hwpmc_unwind_state state = interrupted(), copy;

	(void)unused;
	stack[8] = AT(20);
	stack[9] = stack[11] = RETURN;
	stack[21] = RETURN + 8;
	assert_true(step(&state, HWPMC_RULE_FRAME_POINTER));
	copy = state;
	assert_false(
		step(&copy, RULE(.base = SP, .offset = 16, .return_at = 8)));
	assert_true(step(&state, RULE(.base = SP, .offset = 16, .return_at = 8,
				      .fp_at = 16)));
	assert_int_equal(state.pc, RETURN + 8);
}

static void any_rule_does_bounded_work_and_goes_up(void **unused)
{
	(void)unused;
	for (int round = 0; round < 100000; round++) {
		struct hwpmc_unwind_state state = interrupted();
		uint32_t rule = next_random() >> (32 + round % 20);

		stack[round % STAT_COUNT(stack)] = AT(next_random() % 600);
		nr_reads = 0;
		if (step(&state, rule) &&
		    HWPMC_RULE_KIND(rule) != HWPMC_ARM64_RULE_SIGNAL)
			assert_true(state.regs[SP] >= AT(0) &&
				    state.known != ~0U);
		assert_true(nr_reads <= 33);
	}
}

#define STUB(...)                                             \
	(&(struct stat_gap_code){                             \
		(const uint8_t *)(uint32_t[]){ __VA_ARGS__ }, \
		sizeof((uint32_t[]){ __VA_ARGS__ }), rules })
#define SURE(...) (stat_arm64_gap_reader.read_functions(STUB(__VA_ARGS__)) / 4)

static void functions_are_read_and_pieces_are_not(void **unused)
{
	(void)unused;
	assert_int_equal(SURE(PUSH_FRAME, SET_FP, CALL, POP_FRAME, RET), 5);
	assert_int_equal(rules[0], CALLED);
	assert_int_equal(rules[8], RULE(.base = SP, .offset = 32,
					.return_at = 24, .fp_at = 32));
	assert_int_equal(rules[16], CALLED);
	assert_int_equal(SURE(POP_FRAME, RET), 0);
	assert_int_equal(SURE(PUSH_FRAME, RET), 0);
	assert_int_equal(SURE(CALL, RET), 0);
	assert_int_equal(SURE(SET_FP, RET), 0);
	assert_int_equal(SURE(0x9100001f, RET), 0); /* mov sp, x0 */
	/* This is a load that a linker has moved out of a function. */
	assert_int_equal(SURE(0xf9400000, JUMP_OUT), 0);
	/* A signal trampoline is recognised even after code that is not. */
	assert_int_equal(SURE(CALL, NOP, 0xd2801168, 0xd4000001), 4);
	assert_int_equal(rules[0], HWPMC_RULE_UNKNOWN);
	assert_int_equal(rules[4], HWPMC_ARM64_RULE_SIGNAL);
}

static void the_plt_header_pushes(void **unused)
{
	(void)unused;
	/* stp x16, x30, [sp, -16]!; adrp x16; br x17; adrp x16 */
	assert_int_equal(
		stat_arm64_gap_reader.read_plt(
			STUB(0xa9bf7bf0, 0x90000010, 0xd61f0220, 0x90000010)),
		16);
	assert_int_equal(rules[8],
			 RULE(.base = SP, .offset = 16, .return_at = 8));
	assert_int_equal(rules[12], CALLED);
}

static void any_words_can_be_read_as_code(void **unused)
{
	static const uint32_t common[] = { PUSH_FRAME, POP_FRAME,  RET,
					   NOP,	       0x54000060, 0x17fffffe };
	uint32_t code[64];

	(void)unused;
	for (int round = 0; round < 20000; round++) {
		struct stat_gap_code stub = { (const uint8_t *)code,
					      next_random() % sizeof(code),
					      rules };
		size_t sure;

		for (size_t i = 0; i < STAT_COUNT(code); i++)
			code[i] = next_random() % 4 ?
					  common[next_random() % 6] :
					  (uint32_t)next_random();
		assert_true(stat_arm64_gap_reader.read_plt(&stub) <=
			    stub.bytes);
		assert_true(stat_arm64_gap_reader.read_entry(&stub) <=
			    stub.bytes);
		sure = stat_arm64_gap_reader.read_functions(&stub);
		assert_true(sure <= stub.bytes);
		while (sure--)
			assert_true(rules[sure] == STAT_RULE_PADDING ||
				    hwpmc_arm64_rule_valid(rules[sure]));
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(records_are_found_anywhere_in_a_frame),
		cmocka_unit_test(
			only_the_innermost_frame_has_the_link_register),
		cmocka_unit_test(a_new_thread_has_no_caller),
		cmocka_unit_test(a_record_loses_the_stack_pointer),
		cmocka_unit_test(any_rule_does_bounded_work_and_goes_up),
		cmocka_unit_test(functions_are_read_and_pieces_are_not),
		cmocka_unit_test(the_plt_header_pushes),
		cmocka_unit_test(any_words_can_be_read_as_code),
	};

	return !!cmocka_run_group_tests(tests, NULL, NULL);
}
