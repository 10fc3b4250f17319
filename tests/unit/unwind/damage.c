// SPDX-License-Identifier: BSD-2-Clause
/*
 * Tests unwinding with damaged images, cache files and captures, and odd code.
 */
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "lib/unit.h"

#define FILE_BYTES_MAX (1 << 20)
#define MAPPED	       0x100000

static uint8_t original[FILE_BYTES_MAX], damaged[FILE_BYTES_MAX];

static size_t read_original(const char *path)
{
	int fd = open(path, O_RDONLY);
	ssize_t bytes = read(fd, original, sizeof(original));

	assert_in_range(bytes, 1, sizeof(original) - 1);
	close(fd);
	return bytes;
}

static void write_file(const char *path, const void *data, size_t bytes)
{
	int fd = open(path, O_WRONLY | O_CREAT, 0600);

	assert_int_equal(write(fd, data, bytes), bytes);
	assert_int_equal(ftruncate(fd, bytes), 0);
	close(fd);
}

static void a_damaged_cache_file_is_refused_and_rebuilt(void **state)
{
	struct stat_rules *rules = open_rules(fixture("shapes"));
	struct stat_table table = compile_table(rules), loaded = { 0 };
	size_t rows_bytes = 8 * table.rows.count;
	char path[PATH_MAX];
	size_t bytes;

	(void)state;
	assert_int_equal(stat_table_path(path, rules), 0);
	assert_int_equal(stat_table_save(&table, rules), 0);
	bytes = read_original(path);
	assert_int_equal(bytes,
			 16 + stat_rules_inputs(rules)->bytes + rows_bytes);
	for (size_t at = 0; at < bytes; at++) {
		write_file(path, original, at);
		assert_int_equal(stat_table_load(&loaded, rules), -1);
		memcpy(damaged, original, bytes);
		damaged[at] ^= 1 << next_random() % 8;
		write_file(path, damaged, bytes);
		assert_int_equal(stat_table_load(&loaded, rules), -1);
		assert_int_equal(errno, EBADMSG);
	}
	assert_int_equal(stat_table_save(&table, rules), 0);
	assert_int_equal(stat_table_load(&loaded, rules), 0);
	assert_int_equal(loaded.rows.count, table.rows.count);
	assert_memory_equal(loaded.rows.items, table.rows.items, rows_bytes);
	stat_vector_free(&loaded.rows);
	stat_vector_free(&table.rows);
	stat_rules_close(rules);
}

static void a_debug_file_that_comes_later_is_used(void **state)
{
	struct stat_rules *alone, *with_debug;
	struct stat_table table, loaded = { 0 };

	(void)state;
	write_file("alone", original, read_original(fixture("shapes-split")));
	alone = open_rules("alone");
	table = compile_table(alone);
	assert_int_equal(stat_table_save(&table, alone), 0);
	with_debug = open_rules(fixture("shapes-split"));
	assert_int_equal(stat_table_load(&loaded, with_debug), -1);
	stat_vector_free(&table.rows);
	stat_rules_close(with_debug);
	stat_rules_close(alone);
}

/* Half of the damage goes to the CFI. */
static void compile_damaged(const char *name, const char *section)
{
	size_t bytes = read_original(fixture(name)), nr_compiled = 0;
	struct stat_elf file;
	GElf_Shdr cfi;

	assert_int_equal(stat_elf_open(&file, "%s", fixture(name)), 0);
	assert_non_null(stat_elf_section(file.elf, section, &cfi));
	stat_elf_close(&file);
	for (int round = 0; round < 500; round++) {
		struct stat_rules *rules;
		struct stat_table table;

		memcpy(damaged, original, bytes);
		for (int i = 0; i <= round % 40; i++)
			damaged[round % 2 ?
					next_random() % bytes :
					cfi.sh_offset +
						next_random() % cfi.sh_size] =
				next_random();
		write_file("damaged", damaged, bytes);
		if (stat_elf_open(&file, "damaged") ||
		    !(rules = stat_rules_open(&file, "damaged")))
			continue;
		table = compile_table(rules);
		nr_compiled++;
		stat_vector_free(&table.rows);
		stat_rules_close(rules);
	}
	assert_true(nr_compiled > 400);
}

static void damaged_images_give_valid_tables(void **state)
{
	(void)state;
	compile_damaged("shapes", ".eh_frame");
	compile_damaged("shapes-lld", ".eh_frame_hdr");
	compile_damaged("shapes-debug-frame", ".debug_frame");
}

static size_t sure_bytes(const char *code, size_t bytes)
{
	uint32_t rules[STAT_GAP_BYTES_MAX];

	return stat_x86_gap_reader.read_functions(
		&(struct stat_gap_code){ (const uint8_t *)code, bytes, rules });
}

#define SURE_BYTES(code) sure_bytes(code, sizeof(code) - 1)

static void a_piece_of_a_function_gets_no_rule(void **state)
{
	(void)state;
	assert_int_equal(SURE_BYTES("\x53\x5b\xc3"), 3); /* push; pop; ret */
	assert_int_equal(SURE_BYTES("\x5b\xc3"), 0); /* pop; ret */
	assert_int_equal(SURE_BYTES("\x53\xc3"), 0); /* push; ret */
	assert_int_equal(SURE_BYTES("\x74\x01\x53\xc3"),
			 0); /* je over a push */
	assert_int_equal(SURE_BYTES("\x48\x89\xc4\xc3"), 0); /* mov to rsp */
	assert_int_equal(SURE_BYTES("\xe8\0\0\0\0"),
			 0); /* a call, and no more */
}

static void any_bytes_can_be_read_as_code(void **state)
{
	size_t bytes = read_original(fixture("shapes-static"));

	(void)state;
	for (int round = 0; round < 20000; round++) {
		size_t length =
			1 + next_random() % stat_x86_gap_reader.max_bytes;
		uint8_t *code = malloc(length);
		struct stat_gap_code stub = {
			code, length, calloc(length, sizeof(uint32_t))
		};

		memcpy(code, original + next_random() % (bytes - length),
		       length);
		assert_true(stat_x86_gap_reader.read_plt(&stub) <= length);
		assert_true(stat_x86_gap_reader.read_entry(&stub) <= length);
		assert_true(stat_x86_gap_reader.read_functions(&stub) <=
			    length);
		free(stub.rules);
		free(code);
	}
}

static void garbage_stacks_stay_within_code(void **state)
{
	struct stat_pipeline *unwinder = open_unwinder(8);
	size_t nr_deep = 0;

	(void)state;
	push_map(unwinder, MAPPED, 2 * MAPPED, 0, SYSTEM_LIBS "libc.so.6");
	for (int round = 0; round < 3000; round++) {
		struct hwpmc_unwind_state regs = { .known = 0xffff };
		const struct hwpmc_record_sample *sample;
		uint64_t stack[600];

		for (size_t i = 0; i < STAT_COUNT(stack); i++)
			stack[i] = MAPPED * 3 / 4 +
				   next_random() % (MAPPED * 3 / 2);
		for (size_t i = 0; i < 16; i++)
			regs.regs[i] = next_random() % sizeof(stack) & -8;
		regs.pc = stack[0];
		sample = push_capture(unwinder, &regs, 0, stack,
				      next_random() % sizeof(stack));
		assert_in_range(sample->nr_user, 1, 8);
		for (size_t i = 1; i < sample->nr_user; i++)
			assert_in_range(pmclog_frames_of(sample)[i], MAPPED + 1,
					2 * MAPPED);
		nr_deep += sample->nr_user > 2;
		stat_pipeline_work(unwinder);
	}
	assert_true(nr_deep > 10);
	close_unwinder(unwinder);
}

static void count_limit(void *context, const struct pmcstat_limit *limit)
{
	assert_non_null(strstr(limit->problem, "/gone"));
	++*(int *)context;
}

/*
 * Following rbp from a missing image could skip frames, so the walk must end
 * there.
 */
static void a_missing_image_ends_the_stack(void **state)
{
	struct stat_pipeline *unwinder = open_unwinder(8);
	struct hwpmc_unwind_state regs = { .pc = MAPPED, .known = 0xffff };
	const uint64_t stack[] = { 0, MAPPED + 1 };
	const struct hwpmc_record_sample *sample;
	int nr_limits = 0;

	(void)state;
	push_map(unwinder, MAPPED, 2 * MAPPED, 0, "");
	sample = push_capture(unwinder, &regs, 0, stack, sizeof(stack));
	assert_int_equal(sample->nr_user, 2);
	push_map(unwinder, MAPPED, 2 * MAPPED, 0, "/gone");
	sample = push_capture(unwinder, &regs, 0, stack, sizeof(stack));
	assert_int_equal(sample->nr_user, 1);
	assert_true(sample->flags & HWPMC_SAMPLE_BROKEN);
	stat_pipeline_warn(unwinder, &(struct stat_warning_sink){ count_limit,
								  &nr_limits });
	assert_int_equal(nr_limits, 1);
	close_unwinder(unwinder);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_damaged_cache_file_is_refused_and_rebuilt),
		cmocka_unit_test(a_debug_file_that_comes_later_is_used),
		cmocka_unit_test(damaged_images_give_valid_tables),
		cmocka_unit_test(a_piece_of_a_function_gets_no_rule),
		cmocka_unit_test(any_bytes_can_be_read_as_code),
		cmocka_unit_test(garbage_stacks_stay_within_code),
		cmocka_unit_test(a_missing_image_ends_the_stack),
	};

	use_own_cache();
	return !!cmocka_run_group_tests(tests, NULL, NULL);
}
