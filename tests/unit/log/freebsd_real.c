// SPDX-License-Identifier: BSD-2-Clause
/*
 * Logs that FreeBSD wrote parse to their known totals. They are not ours to include,
 * so they are read from the folder that HWPMC_RECORDINGS names.
 */
#include "lib/logs.h"

#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

static int folder;

/* Checks the totals, and that a filter keeps every line. Returns the lines. */
static char *load(const char *name, const size_t totals[21])
{
	int fd = openat(folder, name, O_RDONLY);
	size_t counts[21] = { 0 };
	struct bytes log = { 0 };
	struct pmclog_ev event;
	void *parser;
	char *text;

	assert_true(fd >= 0);
	extend(&log, lseek(fd, 0, SEEK_END));
	assert_int_equal(pread(fd, log.data, log.size, 0), log.size);
	close(fd);
	parser = open_log(log);
	while (!pmclog_read(parser, &event))
		counts[event.pl_type]++;
	assert_int_equal(event.pl_state, PMCLOG_EOF);
	assert_int_equal(event.pl_offset, log.size);
	assert_memory_equal(counts, totals, sizeof(counts));
	pmclog_close(parser);

	text = dump_log(log);
	expect_text(dump_filtered(log, PMCLOG_FORMAT_LINUX), text);
	if (totals[PMCLOG_TYPE_THR_CREATE])
		expect_text(dump_filtered(log, PMCLOG_FORMAT_FREEBSD), text);
	free(log.data);
	return text;
}

static size_t count_samples(const char *text, int cpu, int class_and_row)
{
	size_t count = 0;
	char start[32];
	int length = snprintf(start, sizeof(start), "chain %#x ",
			      cpu << 20 | class_and_row);

	for (; *text; text = strchrnul(text, '\n') + 1)
		count += !strncmp(text, start, length);
	return count;
}

static void version_10(UNUSED void **state)
{
	char *text = load("v10-forwarding.pmclog", (size_t[21]){ [3] = 1,
								 [5] = 8,
								 [20] = 39,
								 [18] = 157,
								 [14] = 189,
								 [16] = 5118 });
	size_t nr_found = 0;

	assert_non_null(strstr(text, "allocate 0x711 IAP#106 "));
	for (int cpu = 0; cpu < 8; cpu++) {
		size_t count = count_samples(text, cpu, 0x711);

		nr_found += count == 2550 || count == 2568;
	}
	assert_int_equal(nr_found, 2);
	free(text);
}

static void version_3(UNUSED void **state)
{
	static const size_t samples[] = { 4367, 4314, 4343, 4338 };
	char *text =
		load("v3-forwarding.pmclog",
		     (size_t[21]){ [3] = 1, [5] = 4, [14] = 81, [16] = 17362 });

	for (int cpu = 0; cpu < 4; cpu++)
		assert_int_equal(count_samples(text, cpu, 0x614), samples[cpu]);
	free(text);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(version_10),
		cmocka_unit_test(version_3),
	};
	const char *recordings = getenv("HWPMC_RECORDINGS");

	if (!recordings || !*recordings) {
		puts("HWPMC_RECORDINGS names no folder of recordings");
		return 77;
	}
	folder = openat(open(recordings, O_RDONLY), "freebsd-logs", O_RDONLY);
	if (folder < 0) {
		printf("FAILED: there is no %s/freebsd-logs\n", recordings);
		return 1;
	}
	return !!cmocka_run_group_tests(tests, NULL, NULL);
}
