// SPDX-License-Identifier: BSD-2-Clause
/* Both libraries refuse the same option structs, before they open anything. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <libpmcstat.h>

#include <cmocka.h>

#define UNUSED __attribute__((unused))

/* Options as a much later release might define them. */
static struct {
	size_t size;
	char fields[8192];
} options;

static void expect_refusal(size_t size, int error)
{
	options.size = size;
	errno = 0;
	assert_null(pmc_rings_open((void *)&options));
	assert_int_equal(errno, error);
	errno = 0;
	assert_null(pmcstat_profile_open((void *)&options));
	assert_int_equal(errno, error);
	errno = 0;
	assert_null(pmcstat_recorder_open((void *)&options));
	assert_int_equal(errno, error);
}

static void impossible_sizes(UNUSED void **state)
{
	expect_refusal(0, EINVAL);
	expect_refusal(sizeof(size_t) - 1, EINVAL);
	expect_refusal(4097, EINVAL);
	expect_refusal(SIZE_MAX, EINVAL);
}

static void newer_fields_must_be_zero(UNUSED void **state)
{
	struct pmcstat_profile *profile;

	options.fields[4000] = 1;
	expect_refusal(4096, E2BIG);
	options.fields[4000] = 0;
	profile = pmcstat_profile_open((void *)&options);
	assert_non_null(profile);
	pmcstat_profile_close(profile);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(impossible_sizes),
		cmocka_unit_test(newer_fields_must_be_zero),
	};

	return !!cmocka_run_group_tests(tests, NULL, NULL);
}
