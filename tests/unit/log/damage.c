// SPDX-License-Identifier: BSD-2-Clause
/* Reads logs that are cut or corrupt, and files that are not logs. */
#include "lib/logs.h"

static uint32_t header_at(struct bytes log, size_t at)
{
	uint32_t header;

	memcpy(&header, log.data + at, sizeof(header));
	return header;
}

static struct bytes random_log(size_t count, enum pmclog_format format)
{
	struct bytes records = random_records(count);
	struct bytes log = write_log(records, format);

	free(records.data);
	return log;
}

static void expect_cut(struct bytes log, size_t cut, size_t whole_bytes,
		       size_t nr_whole)
{
	void *parser = open_log((struct bytes){ log.data, cut });
	enum pmclog_state state;
	size_t count = 0;

	while (pmclog_next(parser, &state))
		count++;
	assert_int_equal(state, PMCLOG_EOF);
	assert_int_equal(count, nr_whole);
	assert_int_equal(pmclog_unread_bytes(parser), cut - whole_bytes);
	pmclog_close(parser);
}

static size_t count_records(struct bytes log)
{
	struct bytes records = read_records(log);
	size_t count = 0;

	for (size_t at = 0; at < records.size; count++)
		at += HWPMC_RECORD_LENGTH(header_at(records, at));
	free(records.data);
	return count;
}

static void every_cut(UNUSED void **state)
{
	for (int format = 0; format < 2; format++) {
		struct bytes log;
		size_t nr_whole = 0, nr_stored = 0;

		seed_random(3);
		log = random_log(30, format);
		for (size_t at = 0, end; at < log.size; at = end) {
			end = at + HWPMC_RECORD_LENGTH(header_at(log, at));
			for (size_t cut = at + 1; cut < end; cut++)
				expect_cut(log, cut, at, nr_whole);
			/*
			 * One of FreeBSD's records can be converted to several.
			 */
			nr_whole =
				count_records((struct bytes){ log.data, end });
			nr_stored++;
			assert_in_range(nr_whole, nr_stored,
					format ? 3 * nr_stored : nr_stored);
		}
		free(log.data);
	}
}

static void mutate(struct bytes log)
{
	for (int count = 1 + random_below(4); count--;) {
		size_t at = random_below(log.size);

		if (random_below(2))
			log.data[at] ^= 1 << random_below(8);
		else
			log.data[at] = random_below(2) ? 0xff :
							 random_below(256);
	}
}

/*
 * Returns whether a log was read to its end. Writing its records again has the
 * writer check each one.
 */
static bool read_anything(struct bytes log)
{
	struct bytes records = { 0 };
	void *parser = open_log(log);
	enum pmclog_state state;

	state = take_records(parser, &records);
	if (state == PMCLOG_ERROR) {
		assert_non_null(strchr(pmclog_error(parser), ';'));
		assert_null(pmclog_next(parser, &state));
		assert_int_equal(state, PMCLOG_ERROR);
	}
	pmclog_close(parser);
	free(write_log(records, random_below(2)).data);
	free(records.data);
	free(dump_log(log));
	return state == PMCLOG_EOF;
}

static void mutations(UNUSED void **state)
{
	int nr_read = 0,
	    nr_tries = strtol(getenv("MUTATIONS") ?: "1500", NULL, 10);

	for (int seed = 1; seed <= nr_tries; seed++) {
		struct bytes log;

		seed_random(seed);
		log = random_log(20, seed % 3 ? PMCLOG_FORMAT_LINUX :
						PMCLOG_FORMAT_FREEBSD);
		mutate(log);
		nr_read += read_anything(log);
		free(log.data);
	}
	/* Both outcomes are common, or the mutations miss what matters. */
	assert_in_range(nr_read, nr_tries / 10, nr_tries * 9 / 10);
}

static void expect_error(struct bytes input, const char *words)
{
	char *text = dump_log(input);

	if (!strstr(text, "error: ") || !strstr(text, words))
		fail_msg("\"%s\" lacks \"%s\"", text, words);
	free(text);
}

#define LITERAL(text) ((struct bytes){ text, sizeof(text) - 1 })

static void other_files(UNUSED void **state)
{
	expect_error(LITERAL(""), "is empty");
	expect_error(LITERAL("PERFILE2\x68\0\0\0"), "perf.data");
	expect_error(LITERAL("\177ELF\2\1\1"), "an ELF file");
	expect_error(LITERAL("\x1f\x8b\x08\0"), "gzip -d");
	expect_error(LITERAL("\x28\xb5\x2f\xfd"), "zstd -d");
	expect_error(LITERAL("#  p/instructions\r\n"), "is text");
	expect_error(LITERAL("a\n"), "is text");
	expect_error(LITERAL("\0\0\0\0\0\0\0\0"), "not a pmc log");
	expect_error(LITERAL("\x08\0\x77\xee\0\0\0\0"), "not a pmc log");
}

static void unknown_types_and_versions(UNUSED void **state)
{
	struct bytes log = random_records(0);
	struct pmclog_record_userdata *userdata;

	add_record(&log, 99, 24, 0);
	add_record(&log, 176, 16, 0);
	userdata = add_record(&log, PMCLOG_RECORD_USERDATA, 64, 0);
	userdata->value = 5;
	expect_text(dump_log(log), "init 0 0 \nuser 5\n");

	extend(&log, 8);
	expect_error(log, "record at byte 216 has a bad header");
	log.data[19] = 10;
	expect_error(log, "record at byte 112 has an unknown type");
	log.data[19] = 11;
	expect_error(log, "has version 0xb010000");
	free(log.data);

	/* Skipping a newer compact form would lose samples silently. */
	log = random_records(0);
	add_record(&log, 175, 16, 0);
	expect_error(log, "samples in a newer form");
	free(log.data);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_cut),
		cmocka_unit_test(mutations),
		cmocka_unit_test(other_files),
		cmocka_unit_test(unknown_types_and_versions),
	};

	return !!cmocka_run_group_tests(tests, NULL, NULL);
}
