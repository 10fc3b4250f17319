// SPDX-License-Identifier: BSD-2-Clause
/*
 * Whatever is wrong with an image, every sample is counted and every format is
 * written. The argument is the number of damaged copies of each program.
 */
#include <limits.h>

#include "lib/unit.h"

#define MAX_BYTES  (1 << 16)
#define TEXT_START 0x1000
#define NR_SAMPLES 64

static long nr_copies = 150;

static void write_damaged(const unsigned char *bytes, size_t size)
{
	static unsigned char copy[MAX_BYTES];
	FILE *file = fopen("image", "w");

	memcpy(copy, bytes, size);
	/* Zeros are mostly padding, where damage would do nothing. */
	for (int left = 1 + random() % 24; left;) {
		size_t at = random() % size;

		if (!copy[at] && random() % 8)
			continue;
		copy[at] = random() % 2 ? random() : UCHAR_MAX;
		left--;
	}
	assert_non_null(file);
	fwrite(copy, 1, random() % 16 ? size : random() % size, file);
	assert_int_equal(fclose(file), 0);
}

/* Returns whether any sample had a name. */
static bool analyse(FILE *out)
{
	struct pmcstat_statistics statistics = { .size = sizeof(statistics) };
	struct pmcstat_profile *profile = pmcstat_profile_open(NULL);

	feed(profile, make_map(0, 1, 0, MAX_BYTES, "image"));
	for (uint64_t i = 0; i < NR_SAMPLES; i++) {
		uint64_t pcs[] = { TEXT_START + 7 * i, TEXT_START + 5 * i };

		feed(profile, make_sample(1, 1, 1, pcs, 2));
	}
	assert_int_equal(pmcstat_profile_flush(profile), 0);
	assert_int_equal(pmcstat_write_callgraph(profile, out), 0);
	assert_int_equal(pmcstat_write_callgrind(profile, out), 0);
	assert_int_equal(pmcstat_write_folded(profile, out), 0);
	assert_int_equal(pmcstat_write_pprof(profile, out), 0);
	assert_int_equal(pmcstat_write_flamegraph(profile, out), 0);
	assert_int_equal(pmcstat_write_gmon(profile, "."), 0);
	assert_int_equal(pmcstat_profile_statistics(profile, &statistics), 0);
	assert_int_equal(statistics.samples_total, NR_SAMPLES);
	pmcstat_profile_close(profile);
	return statistics.samples_unknown_object +
		       statistics.samples_unknown_function <
	       NR_SAMPLES;
}

static void damage(void **name)
{
	static unsigned char bytes[MAX_BYTES];
	FILE *file, *out = fopen("/dev/null", "w");
	char path[PATH_MAX];
	long nr_named = 0;
	size_t size;

	snprintf(path, sizeof(path), "%s/tests/names/%s", getenv("HWPMC_BUILD"),
		 (char *)*name);
	file = fopen(path, "r");
	assert_non_null(file);
	size = fread(bytes, 1, sizeof(bytes), file);
	fclose(file);
	srandom(1);
	for (long i = 0; size && i < nr_copies; i++) {
		write_damaged(bytes, size);
		nr_named += analyse(out);
	}
	fclose(out);
	/*
	 * Most copies must give names, or the damage is too crude to get past
	 * the headers.
	 */
	assert_true(nr_named > nr_copies / 2);
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test_prestate(damage, "inlined-gcc"),
		cmocka_unit_test_prestate(damage, "inlined-clang"),
		cmocka_unit_test_prestate(damage, "hot-ibt"),
	};

	unsetenv("DEBUGINFOD_URLS");
	if (argc > 1)
		nr_copies = strtol(argv[1], NULL, 10);
	return !!cmocka_run_group_tests(tests, NULL, NULL);
}
