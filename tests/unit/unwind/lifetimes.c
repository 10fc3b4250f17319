// SPDX-License-Identifier: BSD-2-Clause
/*
 * Tests which tables the unwinder keeps and frees. It stands in for the module.
 */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <malloc.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "lib/unit.h"

#define MAPPED	   0x100000
#define OTHER	   0x200000
#define SPAN	   0x10000
#define NARROW	   24 /* The frame sizes of plugin.S's builds. */
#define WIDE	   56
#define AFTER_CALL 9 /* The offset from plugin.S's entry. */
#define TABLES_MAX 4096

int __wrap_ioctl(int fd, unsigned long request, void *argument);

static struct table {
	struct hwpmc_file_id file;
	uint64_t rows;
} tables[TABLES_MAX];
static size_t nr_tables, room;
static struct stat_pipeline *unwinder;
static char warning[1024];

int __wrap_ioctl(int fd, unsigned long request, void *argument)
{
	const struct hwpmc_unwind_table *given = argument;
	struct table *table = tables;

	(void)fd;
	if (request != HWPMC_IOC_UNWIND_TABLE)
		return 0;
	while (table < tables + nr_tables &&
	       memcmp(&table->file, &given->file, sizeof(given->file)))
		table++;
	if (given->flags & HWPMC_UNWIND_F_DROP) {
		assert_true(table < tables + nr_tables);
		*table = tables[--nr_tables];
		return 0;
	}
	assert_ptr_equal(table, tables + nr_tables);
	errno = EDQUOT;
	if (nr_tables == room)
		return -1;
	tables[nr_tables++] = (struct table){ given->file, given->rows };
	return 0;
}

static void keep_limit(void *context, const struct pmcstat_limit *limit)
{
	(void)context;
	snprintf(warning, sizeof(warning), "%s; %s", limit->problem,
		 limit->remedy);
}

static const char *limits(void)
{
	warning[0] = '\0';
	stat_pipeline_warn(unwinder,
			   &(struct stat_warning_sink){ keep_limit, NULL });
	return warning;
}

static void set_time(const char *path, time_t seconds)
{
	const struct timespec times[2] = { { seconds, 0 }, { seconds, 0 } };

	assert_int_equal(utimensat(AT_FDCWD, path, times, 0), 0);
}

static void map_at(uint64_t start, const char *path)
{
	char whole[PATH_MAX];

	assert_non_null(realpath(path, whole));
	push_map(unwinder, start, start + getpagesize(), 0, whole);
}

/*
 * Returns the size of the frame that the unwinder finds at pc, or 0 for none.
 */
static size_t frame_at(uint64_t pc)
{
	struct hwpmc_unwind_state regs = { .pc = pc, .known = 0xffff };
	uint64_t stack[WIDE / 8 + 1] = { [NARROW / 8] = pc + 1,
					 [WIDE / 8] = pc + 2 };
	const struct hwpmc_record_sample *sample =
		push_capture(unwinder, &regs, 0, stack, sizeof(stack));

	if (sample->nr_user < 2)
		return 0;
	return pmclog_frames_of(sample)[1] == pc + 1 ? NARROW : WIDE;
}

static size_t sample(uint64_t start, const char *path)
{
	return frame_at(start + entry_of(path) + AFTER_CALL);
}

static void finish_work(void)
{
	while (stat_pipeline_work(unwinder))
		;
}

static size_t count_descriptors(void)
{
	DIR *folder = opendir("/proc/self/fd");
	size_t count = 0;

	while (readdir(folder))
		count++;
	closedir(folder);
	return count;
}

static int set_up(void **state)
{
	(void)state;
	nr_tables = 0;
	room = TABLES_MAX;
	unwinder = open_unwinder(2);
	copy_file(fixture("twin-narrow.so"), "narrow");
	copy_file(fixture("twin-wide.so"), "wide");
	return 0;
}

static int tear_down(void **state)
{
	(void)state;
	close_unwinder(unwinder);
	return 0;
}

static void a_touched_file_keeps_its_one_table(void **state)
{
	(void)state;
	for (int run = 1; run <= 20; run++) {
		map_at(MAPPED, "narrow");
		assert_int_equal(sample(MAPPED, "narrow"), NARROW);
		set_time("narrow", run);
		finish_work();
		assert_int_equal(nr_tables, run);
		assert_int_equal(tables[run - 1].rows, tables[0].rows);
	}
	assert_string_equal(limits(), "");
}

/*
 * Maps and samples images at ever new addresses, faster than they are compiled.
 */
static void map_many(int from, int to)
{
	for (int i = from; i < to; i++) {
		const char *path = i % 2 ? "wide" : "narrow";
		uint64_t start = (1ULL << 32) + (uint64_t)i * SPAN;

		set_time(path, i);
		map_at(start, path);
		assert_int_equal(sample(start, path), i % 2 ? WIDE : NARROW);
	}
}

static void many_images_take_no_more_than_few(void **state)
{
	size_t nr_descriptors = count_descriptors(), bytes;
	char *still_mapped =
		mmap(NULL, 1, PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	(void)state;
	copy_file(fixture("plugin-wide.so"), "oldest");
	copy_file(fixture("plugin-narrow.so"), "narrow");
	copy_file(fixture("plugin-wide.so"), "wide");
	map_at((uintptr_t)still_mapped, "oldest");
	map_many(1, 3000);
	bytes = mallinfo2().uordblks;
	map_many(3000, 15000);
	assert_in_range(mallinfo2().uordblks, 0, bytes + (1 << 20));
	assert_in_range(nr_tables, 1, 1500);
	assert_in_range(count_descriptors(), 0, nr_descriptors + 64);
	assert_int_equal(sample((uintptr_t)still_mapped, "oldest"), WIDE);
	assert_string_equal(limits(), "");
}

static void unmapped_tables_make_room(void **state)
{
	struct stat status;

	(void)state;
	room = 1;
	map_at(MAPPED, "narrow");
	sample(MAPPED, "narrow");
	finish_work();
	map_at(MAPPED, "wide");
	assert_int_equal(sample(MAPPED, "wide"), WIDE);
	finish_work();
	assert_int_equal(stat("wide", &status), 0);
	assert_int_equal(tables[0].file.inode, status.st_ino);
	assert_string_equal(limits(), "");
}

static void a_spent_budget_is_reported(void **state)
{
	(void)state;
	room = 1;
	map_at(MAPPED, "narrow");
	map_at(OTHER, "wide");
	sample(MAPPED, "narrow");
	finish_work();
	sample(OTHER, "wide");
	finish_work();
	assert_int_equal(sample(OTHER, "wide"), WIDE);
	assert_non_null(strstr(limits(), "no room for the unwind table of"));
	assert_non_null(strstr(warning, "/wide"));
	assert_non_null(strstr(warning, "user_memory_kb"));
}

static void a_file_cut_short_while_compiling_is_reported(void **state)
{
	uint64_t pc;

	(void)state;
	copy_file(fixture("plugin-narrow.so"), "narrow");
	pc = MAPPED + entry_of("narrow") + AFTER_CALL;
	map_at(MAPPED, "narrow");
	assert_int_equal(frame_at(pc), NARROW);
	assert_int_equal(truncate("narrow", 100), 0);
	finish_work();
	assert_int_equal(frame_at(pc), 0);
	assert_non_null(strstr(limits(), "it was replaced"));
}

static void a_file_rewritten_before_its_first_sample_is_reported(void **state)
{
	(void)state;
	map_at(MAPPED, "narrow");
	copy_file(fixture("plugin-wide.so"), "narrow");
	assert_int_equal(sample(MAPPED, "narrow"), 0);
	assert_non_null(strstr(limits(), "it was replaced"));
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(a_touched_file_keeps_its_one_table),
		TEST(many_images_take_no_more_than_few),
		TEST(unmapped_tables_make_room),
		TEST(a_spent_budget_is_reported),
		TEST(a_file_cut_short_while_compiling_is_reported),
		TEST(a_file_rewritten_before_its_first_sample_is_reported),
	};

	use_own_cache();
	return !!cmocka_run_group_tests(tests, NULL, NULL);
}
