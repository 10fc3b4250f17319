// SPDX-License-Identifier: BSD-2-Clause
/*
 * Tests files made to exhaust the recorder's memory or spoil another file's
 * table.
 */
#include <errno.h>
#include <fcntl.h>
#include <sys/resource.h>
#include <unistd.h>

#include "lib/unit.h"

#define GROWTH_KB_MAX (32 << 10)
#define ALIGNMENT     16 /* The functions of crafted.S have this. */

static long peak_kb(void)
{
	struct rusage usage;

	assert_int_equal(getrusage(RUSAGE_SELF, &usage), 0);
	return usage.ru_maxrss;
}

static void cfi_takes_no_memory_by_its_operands(void **state)
{
	long before_kb = peak_kb();
	struct stat_rules *rules = open_rules(fixture("crafted.so"));
	struct stat_table table = compile_table(rules);
	uint64_t at = entry_of(fixture("crafted.so"));

	(void)state;
	assert_in_range(peak_kb() - before_kb, 0, GROWTH_KB_MAX);
	assert_int_equal(stat_rules_find(rules, at), STAT_X86_RULE_CALLED);
	at += ALIGNMENT;
	assert_int_equal(stat_rules_find(rules, at), STAT_X86_RULE_CALLED);
	assert_int_equal(stat_rules_find(rules, at + 1), HWPMC_RULE_UNKNOWN);
	at += ALIGNMENT;
	assert_int_equal(stat_rules_find(rules, at), STAT_X86_RULE_CALLED);
	stat_vector_free(&table.rows);
	stat_rules_close(rules);
}

static void a_debug_frame_is_unpacked_only_in_proportion(void **state)
{
	long before_kb = peak_kb();
	struct stat_rules *rules = open_rules(fixture("inflating.so"));
	struct stat_table table = compile_table(rules);

	(void)state;
	assert_in_range(peak_kb() - before_kb, 0, GROWTH_KB_MAX);
	assert_true(stat_rules_failed(rules));
	stat_vector_free(&table.rows);
	stat_rules_close(rules);
}

static void one_note_under_many_headers_is_refused(void **state)
{
	static struct {
		Elf64_Ehdr header;
		Elf64_Shdr sections[4000];
		char note[1 << 18];
	} image;
	int fd = open(fixture("crafted.so"), O_RDONLY);
	struct stat_elf file;

	(void)state;
	assert_int_equal(read(fd, &image, sizeof(image.header)),
			 sizeof(image.header));
	close(fd);
	image.header.e_phnum = image.header.e_shstrndx = 0;
	image.header.e_shoff = sizeof(image.header);
	image.header.e_shnum = STAT_COUNT(image.sections);
	for (size_t i = 1; i < STAT_COUNT(image.sections); i++)
		image.sections[i] = (Elf64_Shdr){
			.sh_type = SHT_NOTE,
			.sh_offset = sizeof(image) - sizeof(image.note),
			.sh_size = sizeof(image.note),
		};
	fd = open("notes", O_RDWR | O_CREAT, 0600);
	assert_int_equal(write(fd, &image, sizeof(image)), sizeof(image));
	assert_int_equal(stat_elf_adopt(&file, fd), -1);
	assert_int_equal(errno, ENOEXEC);
}

/*
 * The two files have the same build id and layout, but differ in a frame's
 * size.
 */
static void a_build_id_does_not_lead_to_another_files_table(void **state)
{
	struct stat_rules *forged = open_rules(fixture("twin-wide.so"));
	struct stat_rules *real = open_rules(fixture("twin-narrow.so"));
	struct stat_table table = compile_table(forged), loaded = { 0 };

	(void)state;
	assert_memory_equal(&stat_rules_inputs(forged)->identity,
			    &stat_rules_inputs(real)->identity,
			    sizeof(struct stat_identity));
	assert_int_equal(stat_table_save(&table, forged), 0);
	assert_int_equal(stat_table_load(&loaded, real), -1);
	assert_int_equal(stat_table_load(&loaded, forged), 0);
	stat_vector_free(&loaded.rows);
	stat_vector_free(&table.rows);
	stat_rules_close(real);
	stat_rules_close(forged);
}

static void cfi_is_found_without_section_headers(void **state)
{
	struct stat_rules *whole = open_rules(fixture("twin-wide.so")), *bare;
	uint64_t entry = entry_of(fixture("twin-wide.so"));
	const Elf64_Half none[2] = { 0 };
	int fd;

	(void)state;
	copy_file(fixture("twin-wide.so"), "bare");
	fd = open("bare", O_WRONLY);
	assert_int_equal(pwrite(fd, none, sizeof(none),
				offsetof(Elf64_Ehdr, e_shnum)),
			 sizeof(none));
	close(fd);
	bare = open_rules("bare");
	for (uint64_t at = entry; at < entry + 100; at++)
		assert_int_equal(stat_rules_find(bare, at),
				 stat_rules_find(whole, at));
	stat_rules_close(bare);
	stat_rules_close(whole);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(cfi_takes_no_memory_by_its_operands),
		cmocka_unit_test(a_debug_frame_is_unpacked_only_in_proportion),
		cmocka_unit_test(one_note_under_many_headers_is_refused),
		cmocka_unit_test(
			a_build_id_does_not_lead_to_another_files_table),
		cmocka_unit_test(cfi_is_found_without_section_headers),
	};

	use_own_cache();
	return !!cmocka_run_group_tests(tests, NULL, NULL);
}
