// SPDX-License-Identifier: BSD-2-Clause
/* The JSON writer's punctuation, numbers and escapes. */
#include "lib/unit.h"
#include "libpmc/stat/base/json.h"

static char written[256];

static FILE *open_output(void)
{
	FILE *out = fmemopen(written, sizeof(written), "w");

	assert_non_null(out);
	return out;
}

static const char *document(struct stat_json json)
{
	json.out = open_output();
	stat_json_begin_object(&json, NULL);
	stat_json_begin_array(&json, "a");
	stat_json_end_array(&json);
	stat_json_begin_array(&json, "b");
	stat_json_begin_object(&json, NULL);
	stat_json_end_object(&json);
	stat_json_uint(&json, NULL, UINT64_MAX);
	stat_json_int(&json, NULL, INT64_MIN);
	stat_json_int(&json, NULL, 0);
	stat_json_end_array(&json);
	stat_json_bool(&json, "c", false);
	stat_json_null(&json, "d");
	stat_json_format(&json, "e", "%.1f", 0.5);
	stat_json_end_object(&json);
	fclose(json.out);
	return written;
}

static const char *string(struct stat_json json, const char *text)
{
	json.out = open_output();
	stat_json_string(&json, NULL, text);
	fclose(json.out);
	return written;
}

static void values_are_separated(void **state)
{
	(void)state;
	assert_string_equal(
		document((struct stat_json){ 0 }),
		"{\"a\":[],\"b\":[{},18446744073709551615,"
		"-9223372036854775808,0],\"c\":false,\"d\":null,\"e\":0.5}");
	assert_string_equal(
		document((struct stat_json){ .is_spaced = true }),
		"{\"a\": [], \"b\": [{}, 18446744073709551615, "
		"-9223372036854775808, 0], \"c\": false, \"d\": null, "
		"\"e\": 0.5}");
}

static void untrusted_text_is_escaped(void **state)
{
	const struct stat_json plain = { 0 }, html = { .is_in_html = true };

	(void)state;
	assert_string_equal(string(plain, "é関<&>\"\\\n\177"),
			    "\"é関<&>\\\"\\\\\\u000a\\u007f\"");
	assert_string_equal(string(plain, "\xff \xe2\x80\xa8 \xe2"),
			    "\"\\ufffd \\ufffd\\ufffd\\ufffd \\ufffd\"");
	assert_string_equal(string(html, "</script>&\""),
			    "\"\\u003c/script\\u003e\\u0026\\\"\"");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(values_are_separated),
		cmocka_unit_test(untrusted_text_is_escaped),
	};

	return !!cmocka_run_group_tests(tests, NULL, NULL);
}
