// SPDX-License-Identifier: BSD-2-Clause
/* Tests the x86-64 walker, on written and on random stacks. */
#include "lib/unit.h"

#define WORDS	   64
#define BASE	   0x7000
#define AT(index)  (BASE + 8 * (index))
#define CODE	   0x1000
#define CODE_BYTES 0x1000

#define RULE(kind, reg, words) \
	HWPMC_X86_RULE(HWPMC_X86_RULE_##kind, reg, words, 0, 0)

/*
 * These return addresses lead into code that has the rules of the table below.
 */
enum {
	LEAF = CODE + 0x10,
	START = CODE + 0x110,
	FRAMED = CODE + 0x210,
	RESTORER = CODE + 0x310,
	CLONE = CODE + 0x410,
	VFORK = CODE + 0x510,
	UNKNOWN = CODE + 0x610,
};

static struct hwpmc_unwind_row rows[] = {
	{ 0x000, STAT_RULE_CALLED },
	{ 0x100, HWPMC_RULE_OUTERMOST },
	{ 0x200, HWPMC_RULE_FRAME_POINTER },
	{ 0x300, HWPMC_X86_RULE_SIGNAL },
	{ 0x400, RULE(CLONE, HWPMC_X86_RSP, 1) },
	{ 0x500, RULE(RETURN_IN, 5, 0) },
	{ 0x600, HWPMC_RULE_UNKNOWN },
};

static __u64 stack[WORDS], frames[16];
static struct hwpmc_unwind_state now;
static __u32 count, nr_reads;

static int read_word(void *context, __u64 address, __u64 *word)
{
	(void)context;
	nr_reads++;
	if (address % 8 || address - BASE >= sizeof(stack))
		return 0;
	*word = stack[(address - BASE) / 8];
	return 1;
}

static enum hwpmc_walk_result find_rule(void *context, __u64 address,
					__u32 *rule)
{
	(void)context;
	*rule = hwpmc_unwind_find(rows, STAT_COUNT(rows), address - CODE);
	return address - CODE < CODE_BYTES ? HWPMC_WALK_MORE :
					     HWPMC_WALK_BROKEN;
}

static enum hwpmc_walk_result walk_from(__u64 pc)
{
	struct hwpmc_unwind_state state = now;

	state.pc = pc;
	count = nr_reads = 0;
	return hwpmc_walk(&state, frames, &count, STAT_COUNT(frames),
			  hwpmc_x86_step, find_rule, read_word, NULL);
}

#define EXPECT(pc, result, ...)                                             \
	do {                                                                \
		const __u64 wanted[] = { 0, __VA_ARGS__ };                  \
                                                                            \
		assert_int_equal(walk_from(pc), HWPMC_WALK_##result);       \
		assert_int_equal(count, STAT_COUNT(wanted) - 1);            \
		assert_int_equal(memcmp(frames, wanted + 1, 8 * count), 0); \
	} while (0)

static int reset(void **state)
{
	(void)state;
	memset(stack, 0, sizeof(stack));
	now = (struct hwpmc_unwind_state){ .known = 0xffff,
					   .regs[HWPMC_X86_RSP] = BASE };
	return 0;
}

static void tables_and_frame_pointers_mix(void **state)
{
	(void)state;
	stack[0] = FRAMED;
	now.regs[HWPMC_X86_RBP] = AT(4);
	stack[5] = LEAF;
	stack[6] = START;
	EXPECT(LEAF, COMPLETE, FRAMED, LEAF, START);
}

static void a_call_may_end_its_function(void **state)
{
	(void)state;
	stack[0] = CODE + 0x200;
	EXPECT(LEAF, COMPLETE, CODE + 0x200);
}

static void a_signal_may_come_before_any_instruction(void **state)
{
	enum {
		REGS = 1 + HWPMC_X86_UCONTEXT_REGS / 8
	};

	(void)state;
	stack[0] = RESTORER;
	stack[REGS + 10] = AT(40); /* rbp */
	stack[REGS + 15] = AT(32); /* rsp */
	stack[REGS + 16] = CODE + 0x200;
	stack[41] = START;
	EXPECT(LEAF, COMPLETE, RESTORER, CODE + 0x201, START);
}

static void only_the_parent_returns_from_clone(void **state)
{
	(void)state;
	stack[0] = START;
	EXPECT(CLONE, COMPLETE);
	now.regs[HWPMC_X86_RAX] = 1234;
	EXPECT(CLONE, COMPLETE, START);
}

static void only_a_leaf_has_all_registers(void **state)
{
	(void)state;
	now.regs[5] = START;
	EXPECT(VFORK, COMPLETE, START);
	stack[0] = VFORK;
	EXPECT(LEAF, BROKEN, VFORK);
}

static void no_frame_is_invented(void **state)
{
	(void)state;
	stack[1] = START;
	stack[0] = AT(9);
	EXPECT(LEAF, BROKEN);
	stack[0] = UNKNOWN;
	EXPECT(LEAF, BROKEN, UNKNOWN);
	now.regs[HWPMC_X86_RSP] = 0;
	EXPECT(LEAF, BROKEN);
}

static void a_cycle_ends(void **state)
{
	(void)state;
	now.regs[HWPMC_X86_RBP] = stack[2] = AT(2);
	stack[3] = FRAMED;
	EXPECT(FRAMED, BROKEN, FRAMED);
}

static void a_stack_that_just_fits_is_whole(void **state)
{
	(void)state;
	for (size_t i = 0; i < WORDS; i++)
		stack[i] = LEAF;
	stack[STAT_COUNT(frames)] = START;
	assert_int_equal(walk_from(LEAF), HWPMC_WALK_TRUNCATED);
	stack[STAT_COUNT(frames) - 1] = START;
	assert_int_equal(walk_from(LEAF), HWPMC_WALK_COMPLETE);
	assert_int_equal(count, STAT_COUNT(frames));
}

static __u64 random_word(void)
{
	__u64 word = next_random(), other = word >> 8;

	if (word % 8 < 4)
		return CODE + other % 0x700;
	return word % 8 < 7 ? AT(other % WORDS) : word;
}

static void any_rules_and_stack_take_bounded_work(void **state)
{
	size_t nr_deep = 0;

	(void)state;
	for (int round = 0; round < 100000; round++) {
		for (size_t i = 0; i < STAT_COUNT(rows); i++)
			rows[i].rule = next_random() &
				       (round % 2 ? UINT32_MAX : 0x3ffff);
		rows[round % STAT_COUNT(rows)].rule = STAT_RULE_CALLED;
		stack[round % WORDS] = random_word();
		now.regs[round % 16] = random_word();
		walk_from(random_word());
		assert_true(nr_reads <= 17 * (count + 1));
		for (size_t i = 0; i < count; i++)
			assert_in_range(frames[i] - 1, CODE,
					CODE + CODE_BYTES - 1);
		nr_deep += count > 1;
	}
	assert_true(nr_deep > 100);
}

#define TEST(name) cmocka_unit_test_setup(name, reset)

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(tables_and_frame_pointers_mix),
		TEST(a_call_may_end_its_function),
		TEST(a_signal_may_come_before_any_instruction),
		TEST(only_the_parent_returns_from_clone),
		TEST(only_a_leaf_has_all_registers),
		TEST(no_frame_is_invented),
		TEST(a_cycle_ends),
		TEST(a_stack_that_just_fits_is_whole),
		TEST(any_rules_and_stack_take_bounded_work),
	};

	return !!cmocka_run_group_tests(tests, NULL, NULL);
}
