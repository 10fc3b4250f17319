// SPDX-License-Identifier: BSD-2-Clause
/*
 * Tests reports on a program or debug file that changes while it is being read.
 */
#include <limits.h>
#include <sys/stat.h>
#include <unistd.h>

#include "lib/unit.h"

#define TEXT_START 0x1000
#define TEXT_BYTES 0x200

static struct pmcstat_profile *profile;
static char warnings[1024];
static int nr_inner, nr_outer;

static void run(const char *command)
{
	/* NOLINTNEXTLINE(cert-env33-c) */
	assert_int_equal(system(command), 0);
}

static int count_names(void *unused, const struct pmcstat_stack *stack)
{
	(void)unused;
	nr_inner += !strcmp(stack->frames[0]->function->name, "inner");
	nr_outer += !strcmp(stack->frames[0]->function->name, "outer");
	return 0;
}

/*
 * Samples the first bytes of the program's code, and names all samples so far.
 */
static void report(uint64_t bytes, uint32_t flags)
{
	for (uint64_t pc = TEXT_START; pc < TEXT_START + bytes; pc++)
		feed(profile, make_sample(1, 1, 1, &pc, 1));
	assert_int_equal(pmcstat_profile_flush(profile), 0);
	nr_inner = nr_outer = 0;
	assert_int_equal(
		pmcstat_profile_stacks(profile, flags, count_names, NULL), 0);
}

static void keep_limit(void *unused, const struct pmcstat_limit *limit)
{
	(void)unused;
	if (limit->kind == PMCSTAT_LIMIT_IMAGE_REPLACED)
		snprintf(warnings, sizeof(warnings), "%s", limit->problem);
}

static const char *limits(void)
{
	warnings[0] = '\0';
	assert_int_equal(pmcstat_profile_limits(profile, keep_limit, NULL), 0);
	return warnings;
}

static int set_up(void **state)
{
	(void)state;
	run("cp \"$HWPMC_BUILD/tests/names/inlined-gcc\" whole && "
	    "objcopy --only-keep-debug whole program.debug && "
	    "objcopy --strip-all --add-gnu-debuglink=program.debug whole program");
	profile = pmcstat_profile_open(NULL);
	feed(profile, make_map(0, 1, 0, 1 << 16, "program"));
	return 0;
}

static int tear_down(void **state)
{
	(void)state;
	pmcstat_profile_close(profile);
	return 0;
}

static void lines_that_were_read_stay_right(void **state)
{
	(void)state;
	report(1, PMCSTAT_F_INLINE);
	assert_string_equal(limits(), "");
	assert_int_equal(truncate("program.debug", 0), 0);
	report(TEXT_BYTES, PMCSTAT_F_INLINE);
	assert_true(nr_inner);
	assert_non_null(strstr(limits(), "program.debug changed while"));
}

static void lines_that_come_too_late_get_a_warning(void **state)
{
	(void)state;
	report(TEXT_BYTES, 0);
	assert_int_equal(truncate("program.debug", 2000), 0);
	report(TEXT_BYTES, PMCSTAT_F_INLINE);
	assert_true(nr_outer && !nr_inner);
	assert_non_null(strstr(limits(), "program.debug changed while"));
}

/*
 * Without a build id, the log of this test knows the program only by its path.
 */
static void another_programs_lines_are_not_used(void **state)
{
	(void)state;
	run("cp \"$HWPMC_BUILD/tests/names/hot-bfd-pie\" program");
	report(TEXT_BYTES, 0);
	run("cp whole program");
	report(TEXT_BYTES, PMCSTAT_F_INLINE);
	assert_false(nr_inner);
	assert_non_null(strstr(limits(), "program changed while"));
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(lines_that_were_read_stay_right),
		TEST(lines_that_come_too_late_get_a_warning),
		TEST(another_programs_lines_are_not_used),
	};

	unsetenv("DEBUGINFOD_URLS");
	return !!cmocka_run_group_tests(tests, NULL, NULL);
}
