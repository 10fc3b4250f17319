// SPDX-License-Identifier: BSD-2-Clause
/* Checks the interface's numbers and their names. */
#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include <pmc_linux.h>

#include <cmocka.h>

static void ids_keep_their_class(void **state)
{
#define __PMC_CLASS(name, value, text) { #name, value },
	static const struct {
		const char *name;
		enum pmc_class value;
	} classes[] = { __PMC_CLASSES() };
	size_t count = sizeof(classes) / sizeof(*classes);

	(void)state;
	assert_int_equal(count, 21);
	for (size_t i = 0; i < count; i++) {
		pmc_id_t id =
			PMC_ID_MAKE_ID(4094, PMC_MODE_SC, classes[i].value, 63);

		assert_int_equal(PMC_ID_TO_CLASS(id), classes[i].value);
		assert_int_equal(PMC_ID_TO_CPU(id), 4094);
		assert_int_equal(PMC_ID_TO_MODE(id), PMC_MODE_SC);
		assert_int_equal(PMC_ID_TO_ROWINDEX(id), 63);
		assert_string_equal(pmc_name_of_class(classes[i].value),
				    classes[i].name);
	}
}

#define assert_no_name(call)                     \
	do {                                     \
		errno = 0;                       \
		assert_null(call);               \
		assert_int_equal(errno, EINVAL); \
	} while (0)

static void names_are_freebsds(void **state)
{
	(void)state;
	assert_string_equal(pmc_name_of_capability(1 << 13), "DOMWIDE");
	assert_string_equal(pmc_name_of_class(0x106), "IAP");
	assert_string_equal(pmc_name_of_cputype(0x98), "INTEL_SKYLAKE");
	assert_string_equal(pmc_name_of_disposition(2), "THREAD");
	assert_string_equal(pmc_name_of_mode(3), "TC");
	assert_string_equal(pmc_name_of_state(4), "RUNNING");
	assert_string_equal(pmc_name_of_backend(HWPMC_BACKEND_SHARED),
			    "shared");
	assert_no_name(pmc_name_of_capability(3));
	assert_no_name(pmc_name_of_class(7));
	assert_no_name(pmc_name_of_cputype(0x7f));
	assert_no_name(pmc_name_of_disposition(4));
	assert_no_name(pmc_name_of_mode(4));
	assert_no_name(pmc_name_of_state(6));
	assert_no_name(pmc_name_of_backend(3));
}

static void every_condition_has_words(void **state)
{
	(void)state;
	for (uint32_t bit = 1; bit <= HWPMC_STATUS_LOCKDOWN; bit <<= 1)
		assert_null(strstr(pmc_describe_status(bit), "newer"));
	for (int reason = 0; reason <= HWPMC_REASON_EVENT; reason++)
		assert_null(
			strstr(pmc_describe_backend_reason(reason), "newer"));
	assert_non_null(strstr(pmc_describe_status(1U << 31), "newer"));
}

static void errors_are_one_line(void **state)
{
	pmc_id_t id;

	(void)state;
	assert_int_equal(pmc_allocate("two\nlines\033[0m", PMC_MODE_TC, 0,
				      PMC_CPU_ANY, &id),
			 -1);
	assert_null(strpbrk(pmc_last_error(), "\n\033"));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(ids_keep_their_class),
		cmocka_unit_test(names_are_freebsds),
		cmocka_unit_test(every_condition_has_words),
		cmocka_unit_test(errors_are_one_line),
	};

	return !!cmocka_run_group_tests(tests, NULL, NULL);
}
