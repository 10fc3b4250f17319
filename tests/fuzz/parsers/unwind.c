// SPDX-License-Identifier: BSD-2-Clause
/*
 * Fuzzes the CFI compiler and the walkers. An ELF image is compiled to a table,
 * which the module must accept. Any other input is taken as registers, a stack
 * and rows, such as any user may give the module to walk.
 */
#include <hwpmc/walker_arm64.h>
#include <hwpmc/walker_x86_64.h>

#include "fuzzer.h"
#include "libpmc/stat/cfi/machine.h"

#define ROOM 32

struct walk_input {
	struct hwpmc_unwind_state state;
	uint64_t stack[128]; /* It starts at address 0. */
	struct hwpmc_unwind_row rows[32];
	unsigned int nr_reads;
};

static int read_word(void *context, __u64 address, __u64 *word)
{
	struct walk_input *input = context;

	input->nr_reads++;
	if (address > sizeof(input->stack) - sizeof(*word))
		return 0;
	memcpy(word, (char *)input->stack + address, sizeof(*word));
	return 1;
}

static enum hwpmc_walk_result find_rule(void *context, __u64 address,
					__u32 *rule)
{
	struct walk_input *input = context;

	if (address >> 40)
		return HWPMC_WALK_BROKEN;
	*rule = hwpmc_unwind_find(input->rows, STAT_COUNT(input->rows),
				  address);
	return HWPMC_WALK_MORE;
}

static void walk(const uint8_t *data, size_t size, hwpmc_walk_step_fn step)
{
	struct walk_input input = { 0 };
	__u64 frames[ROOM];
	__u32 count = 0;

	memcpy(&input, data, size < sizeof(input) ? size : sizeof(input));
	input.nr_reads = 0;
	if (hwpmc_walk(&input.state, frames, &count, ROOM, step, find_rule,
		       read_word, &input) == HWPMC_WALK_TRUNCATED)
		assert(count == ROOM);
	/*
	 * A frame costs at most the reads of a signal frame, and lies in code.
	 */
	assert(input.nr_reads <=
	       (count + 1) * (STAT_COUNT(input.state.regs) + 2));
	for (__u32 i = 0; i < count; i++)
		assert(frames[i] - 1 < 1ULL << 40);
}

static struct stat_vector compile_rows(struct stat_rules *rules)
{
	struct stat_table table = { 0 };

	while (!table.is_whole)
		if (stat_table_compile(&table, rules, 100))
			abort();
	return table.rows;
}

static void check_table(struct stat_rules *rules)
{
	struct stat_vector table = compile_rows(rules);
	const struct hwpmc_unwind_row *rows = table.items;

	for (size_t i = 0; i < table.count; i++) {
		/* The recorder uses these rules until the table is ready. */
		uint32_t single = stat_rules_find(rules, rows[i].offset);

		assert(stat_machine_valid(rows[i].rule));
		assert(stat_machine_valid(single));
		assert(!i || rows[i - 1].offset < rows[i].offset);
		assert(single == rows[i].rule);
	}
	stat_vector_free(&table);
}

static void compile(int fd)
{
	struct stat_rules *rules;
	struct stat_elf file;

	if (stat_elf_adopt(&file, fd))
		return;
	rules = stat_rules_open(&file, "/fuzzed");
	if (!rules)
		return;
	check_table(rules);
	stat_rules_close(rules);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	if (size >= SELFMAG && !memcmp(data, ELFMAG, SELFMAG)) {
		int fd = file_of(data, size);

		compile(fd);
		if (!close(fd))
			abort();
	} else {
		walk(data, size, hwpmc_x86_step);
		walk(data, size, hwpmc_arm64_step);
	}
	return 0;
}
