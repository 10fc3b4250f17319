// SPDX-License-Identifier: BSD-2-Clause
/*
 * Tests the recorder, with this process as its target and a profile as its log.
 */
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "lib/unit.h"
#include "libpmc/stat/base/clock.h"
#include "libpmc/stat/base/vector.h"
#include "libpmc/stat/symbols/cache.h"

#define CODE 0x10000

int __wrap_pmc_log_write(struct pmc_log *log,
			 const struct hwpmc_record *record);
int __wrap_pmc_log_open_image(struct pmc_log *log,
			      const struct hwpmc_record_map *map);

static struct pmcstat_recorder *recorder;
static struct pmcstat_profile *profile;
static char map_path[32], names[256], problems[512], program[PATH_MAX];
static int nr_symbols;

int __wrap_pmc_log_write(struct pmc_log *log, const struct hwpmc_record *record)
{
	(void)log;
	nr_symbols += HWPMC_RECORD_TYPE(record->header) == PMCLOG_RECORD_SYMBOL;
	return pmcstat_profile_add(profile, record);
}

int __wrap_pmc_log_open_image(struct pmc_log *log,
			      const struct hwpmc_record_map *map)
{
	(void)log;
	(void)map;
	return open(program, O_RDONLY);
}

static void pass(const void *record)
{
	const struct pmc_log_filter *filter = pmcstat_recorder_filter(recorder);

	filter->record(filter->context, (struct pmc_log *)filter, record);
}

static void sample_at(uint64_t pc, uint64_t ns)
{
	pass(make_sample(ns, 1, getpid(), &pc, 1));
}

static void sample(uint64_t pc)
{
	sample_at(pc, stat_now_ns());
}

static void write_map(const char *mode, const char *text)
{
	FILE *map = fopen(map_path, mode);

	assert_non_null(map);
	fputs(text, map);
	assert_int_equal(fclose(map), 0);
}

static int list_leaf(void *unused, const struct pmcstat_stack *stack)
{
	size_t used = strlen(names);

	(void)unused;
	snprintf(names + used, sizeof(names) - used, "%s,",
		 stack->frames[0]->function->name);
	return 0;
}

static void keep_problem(void *unused, const struct pmcstat_limit *limit)
{
	(void)unused;
	snprintf(problems, sizeof(problems), "%s", limit->problem);
}

static void finish(const char *expected_names, const char *expected_problem)
{
	pass(make_task(HWPMC_RECORD_EXIT, stat_now_ns(), getpid(), getpid(), 0,
		       ""));
	assert_int_equal(pmcstat_profile_flush(profile), 0);
	pmcstat_profile_stacks(profile, 0, list_leaf, NULL);
	pmcstat_recorder_limits(recorder, keep_problem, NULL);
	assert_string_equal(names, expected_names);
	if (!expected_problem[0] || !strstr(problems, expected_problem))
		assert_string_equal(problems, expected_problem);
}

static int set_up(void **state)
{
	(void)state;
	names[0] = problems[0] = '\0';
	nr_symbols = 0;
	unlink(map_path);
	recorder = pmcstat_recorder_open(&(struct pmcstat_recorder_options){
		.size = sizeof(struct pmcstat_recorder_options),
		.flags = PMCSTAT_RECORDER_F_FRAME_POINTERS });
	profile = pmcstat_profile_open(NULL);
	pass(make_map(1, getpid(), CODE, 0x1000, ""));
	return 0;
}

static int tear_down(void **state)
{
	(void)state;
	unlink(map_path);
	pmcstat_recorder_close(recorder);
	pmcstat_profile_close(profile);
	return 0;
}

static void only_sampled_names_are_logged(void **state)
{
	(void)state;
	write_map("w",
		  "\nrubbish\n10000 10 first name \r\n0x10010\t0x10\tsecond\n"
		  "10020 10 untouched\n10030 10 half wri");
	sample(CODE);
	sample(CODE);
	sample(CODE + 0x1f);
	sample(CODE + 0x30);
	sample(CODE + 0x40);
	assert_int_equal(pmcstat_profile_flush(profile), 0);
	write_map("a", "tten");
	finish("first name,second,half written,0x10040,", "");
	assert_int_equal(nr_symbols, 3);
}

static void code_that_is_replaced_has_no_name_while_in_doubt(void **state)
{
	uint64_t before;

	(void)state;
	write_map("w", "10000 10 old\n");
	sample(CODE + 1);
	before = stat_now_ns();
	write_map("a", "10000 10 new\n");
	sample_at(CODE + 2, before);
	sample(CODE + 3);
	write_map("w", "10100 10 from a map written anew\n10200 1 a\n");
	sample(CODE + 0x100);
	finish("old,0x10000,new,from a map written anew,", "");
}

static void an_earlier_process_s_map_is_refused(void **state)
{
	const struct timespec long_ago[2] = { { 1, 0 }, { 1, 0 } };

	(void)state;
	write_map("w", "10000 10 stale\n");
	assert_int_equal(utimensat(AT_FDCWD, map_path, long_ago, 0), 0);
	sample(CODE);
	finish("0x10000,", "older than the process");
}

static void a_fifo_is_no_map(void **state)
{
	(void)state;
	assert_int_equal(mkfifo(map_path, 0600), 0);
	sample(CODE);
	finish("0x10000,", "");
}

static pid_t start_idle_child(void)
{
	pid_t child = fork();

	assert_true(child >= 0);
	if (child)
		return child;
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	for (;;)
		pause();
}

static void many_jits_leave_descriptors_for_others(void **state)
{
	struct rlimit usual, few;
	const uint64_t pc = CODE;
	pid_t children[1100];

	(void)state;
	assert_int_equal(getrlimit(RLIMIT_NOFILE, &usual), 0);
	few = (struct rlimit){ 1024, usual.rlim_max };
	assert_int_equal(setrlimit(RLIMIT_NOFILE, &few), 0);
	for (size_t i = 0; i < STAT_COUNT(children); i++) {
		children[i] = start_idle_child();
		pass(make_map(1, children[i], CODE, 0x1000, ""));
		pass(make_sample(stat_now_ns(), 1, children[i], &pc, 1));
	}
	write_map("w", "10000 10 later\n");
	sample(CODE);
	assert_int_equal(nr_symbols, 1);
	for (size_t i = 0; i < STAT_COUNT(children); i++) {
		kill(children[i], SIGKILL);
		waitpid(children[i], NULL, 0);
	}
	assert_int_equal(setrlimit(RLIMIT_NOFILE, &usual), 0);
}

static bool is_cached(void)
{
	struct stat_identity identity;
	struct stat_elf file;
	bool cached;

	assert_int_equal(stat_elf_open(&file, "%s", program), 0);
	identity = stat_elf_build_id(&file);
	stat_elf_close(&file);
	cached = !stat_cache_open(&file, &identity);
	stat_elf_close(&file);
	return cached;
}

/* The program's first function, _init, is at this offset. */
#define TEXT_OFFSET 0x1000

static void map_unreachable_program(void)
{
	struct hwpmc_record_map *map =
		make_map(2, getpid(), 0x400000, 0x2000, "/nonexistent/program");

	map->flags = HWPMC_TASK_EXISTING;
	pass(map);
}

static void an_unreachable_image_is_saved_once_sampled(void **state)
{
	char cache[PATH_MAX];

	(void)state;
	setenv("XDG_CACHE_HOME", getcwd(cache, sizeof(cache)), 1);
	map_unreachable_program();
	assert_false(is_cached());
	sample(0x400000 + TEXT_OFFSET);
	assert_true(is_cached());
	finish("_init,", "");
}

static void a_failure_to_save_is_reported(void **state)
{
	(void)state;
	setenv("XDG_CACHE_HOME", program, 1);
	map_unreachable_program();
	sample(0x400000 + TEXT_OFFSET);
	finish("0x401000,", "cannot save a copy of /nonexistent/program");
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(only_sampled_names_are_logged),
		TEST(code_that_is_replaced_has_no_name_while_in_doubt),
		TEST(an_earlier_process_s_map_is_refused),
		TEST(a_fifo_is_no_map),
		TEST(many_jits_leave_descriptors_for_others),
		TEST(an_unreachable_image_is_saved_once_sampled),
		TEST(a_failure_to_save_is_reported),
	};

	unsetenv("DEBUGINFOD_URLS");
	snprintf(map_path, sizeof(map_path), "/tmp/perf-%d.map", getpid());
	snprintf(program, sizeof(program), "%s/tests/names/hot-bfd-pie",
		 getenv("HWPMC_BUILD"));
	return !!cmocka_run_group_tests(tests, NULL, NULL);
}
