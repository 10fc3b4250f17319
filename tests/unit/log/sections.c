// SPDX-License-Identifier: BSD-2-Clause
/* A sample's sections can be listed, survive a log, and are refused if damaged. */
#include "lib/logs.h"

#include <fcntl.h>
#include <unistd.h>

#define FIRST	     sizeof(struct pmclog_record_initialize)
#define COMPACT_TYPE 160

/* Returns an INITIALIZE record and, at the offset FIRST, one sample. */
static struct bytes one_sample(size_t nr_frames)
{
	struct bytes records = random_records(0);
	uint64_t *frames = (void *)(add_sample(&records, 0, nr_frames, 1) + 1);

	/* Frames that are far apart take the most room in the compact form. */
	for (uint64_t i = 0; i < nr_frames; i++)
		frames[i] = i << 63 | i;
	return records;
}

static struct hwpmc_record_sample *sample_of(struct bytes records)
{
	return (void *)(records.data + FIRST);
}

static struct hwpmc_section *first_section(struct bytes records)
{
	return (void *)pmclog_sections_of(sample_of(records));
}

static void sections_are_listed_in_order(UNUSED void **state)
{
	static const uint32_t sizes[] = { 0, 1, 8, 9, 0 };
	struct bytes records = one_sample(3);
	const struct hwpmc_section *section = NULL;
	struct hwpmc_record_sample *sample = sample_of(records);

	assert_null(pmclog_next_section(sample, NULL));
	for (size_t i = 0; i < 5; i++)
		sample = add_section(&records, FIRST, 100 + i, sizes[i]);
	assert_ptr_equal(pmclog_sections_of(sample), (char *)(sample + 1) + 24);
	assert_int_equal(pmclog_sections_bytes(sample), 8 + 16 + 16 + 24 + 8);
	for (size_t i = 0; i < 5; i++) {
		section = pmclog_next_section(sample, section);
		assert_non_null(section);
		assert_int_equal(section->type, 100 + i);
		assert_int_equal(section->data_bytes, sizes[i]);
		assert_ptr_equal(pmclog_data_of(section), (char *)section + 8);
	}
	assert_null(pmclog_next_section(sample, section));

	sample->flags &= ~HWPMC_SAMPLE_SECTIONS;
	assert_int_equal(pmclog_sections_bytes(sample), 0);
	assert_null(pmclog_next_section(sample, NULL));
	free(records.data);
}

static void listing_stays_in_the_record(UNUSED void **state)
{
	static const uint32_t too_long[] = { 9, 0xfffffff8, UINT32_MAX };
	struct bytes records = one_sample(1);
	struct hwpmc_record_sample *sample = add_section(&records, FIRST, 1, 8);

	for (size_t i = 0; i < 3; i++) {
		first_section(records)->data_bytes = too_long[i];
		assert_null(pmclog_next_section(sample, NULL));
	}
	sample->nr_user = 4;
	assert_int_equal(pmclog_sections_bytes(sample), 0);
	free(records.data);
}

static void frames_have_kinds(UNUSED void **state)
{
	struct hwpmc_record_sample sample = { .nr_kernel = 2, .nr_user = 1 };

	assert_int_equal(pmclog_frame_kind(&sample, 1), HWPMC_FRAME_KERNEL);
	assert_int_equal(pmclog_frame_kind(&sample, 2), HWPMC_FRAME_USER);
	sample.nr_kernel = 0;
	assert_int_equal(pmclog_frame_kind(&sample, 0), HWPMC_FRAME_USER);
}

/*
 * A reader that knows nothing of sections ignores what follows the fields of a
 * compact sample. So the log must differ only there, and in the record's length,
 * from one whose sample has the flag and no section.
 */
static void expect_appended(size_t nr_frames, uint32_t data_bytes)
{
	struct bytes records = one_sample(nr_frames), bare, log;
	size_t bytes = HWPMC_SECTION_BYTES(data_bytes);

	sample_of(records)->flags = HWPMC_SAMPLE_SECTIONS;
	bare = write_log(records, PMCLOG_FORMAT_LINUX);
	expect_bytes(read_records(bare), records);
	add_section(&records, FIRST, 7, data_bytes);
	log = write_log(records, PMCLOG_FORMAT_LINUX);
	expect_bytes(read_records(log), records);

	assert_int_equal(log.size, bare.size + bytes);
	assert_int_equal(sample_of(log)->record.header,
			 HWPMC_RECORD_HEADER(COMPACT_TYPE, log.size - FIRST));
	assert_memory_equal(log.data + FIRST + 4, bare.data + FIRST + 4,
			    bare.size - FIRST - 4);
	assert_memory_equal(log.data + bare.size, first_section(records),
			    bytes);
	free(records.data);
	free(bare.data);
	free(log.data);
}

static void samples_stay_compact(UNUSED void **state)
{
	for (int seed = 1; seed <= 200; seed++) {
		seed_random(seed);
		expect_appended(1 + random_below(40), random_below(100));
	}
	expect_appended(HWPMC_DEPTH_MAX, HWPMC_SECTIONS_BYTES_MAX - 8);
}

static void freebsd_sees_no_sections(UNUSED void **state)
{
	struct bytes records = one_sample(3), log;
	struct bytes theirs = write_log(records, PMCLOG_FORMAT_FREEBSD);
	struct bytes bare = write_log(records, PMCLOG_FORMAT_LINUX);
	char *events = dump_log(bare);

	add_section(&records, FIRST, 7, 30);
	log = write_log(records, PMCLOG_FORMAT_LINUX);
	expect_text(dump_log(log), events);
	expect_bytes(write_log(records, PMCLOG_FORMAT_FREEBSD), theirs);
	free(records.data);
	free(theirs.data);
	free(bare.data);
	free(log.data);
	free(events);
}

static void expect_unreadable(struct bytes log, const char *words)
{
	void *parser = open_log(log);
	struct bytes records = { 0 };

	assert_int_equal(take_records(parser, &records), PMCLOG_ERROR);
	assert_int_equal(records.size, FIRST);
	if (!strstr(pmclog_error(parser), words))
		fail_msg("\"%s\" lacks \"%s\"", pmclog_error(parser), words);
	pmclog_close(parser);
	free(records.data);
}

/* Records laid end to end are a log too, whose samples are in the full form. */
static void expect_refused(struct bytes records)
{
	int fd = open("/dev/null", O_WRONLY);
	struct pmclog_writer *writer =
		pmclog_writer_open(fd, PMCLOG_FORMAT_LINUX);

	assert_int_equal(pmclog_writer_add(writer, &sample_of(records)->record),
			 -1);
	assert_int_equal(errno, EINVAL);
	assert_int_equal(pmclog_writer_close(writer), 0);
	close(fd);
	expect_unreadable(records, "at byte 112 has sections that do not fit");
}

static void wrong_lengths_are_refused(UNUSED void **state)
{
	/* With 8, the last word of data is taken for a section's header. */
	static const uint32_t wrong[] = { 8, 17, 0xfffffff8, UINT32_MAX };
	struct bytes records = one_sample(2), log;
	struct hwpmc_section *logged;

	add_section(&records, FIRST, 7, 16);
	memset(first_section(records) + 1, 1, 16);
	log = write_log(records, PMCLOG_FORMAT_LINUX);
	logged = (void *)(log.data + log.size - HWPMC_SECTION_BYTES(16));
	for (size_t i = 0; i < 4; i++) {
		first_section(records)->data_bytes = wrong[i];
		expect_refused(records);
		logged->data_bytes = wrong[i];
		expect_unreadable(log, "at byte 112 is not a valid sample");
	}
	free(records.data);
	free(log.data);
}

static void too_many_bytes_are_refused(UNUSED void **state)
{
	struct bytes records = one_sample(1), log;

	add_section(&records, FIRST, 7, HWPMC_SECTIONS_BYTES_MAX - 8);
	log = write_log(records, PMCLOG_FORMAT_LINUX);
	add_section(&records, FIRST, 7, 0);
	expect_refused(records);

	extend(&log, HWPMC_SECTION_BYTES(0));
	sample_of(log)->record.header += HWPMC_SECTION_BYTES(0);
	expect_unreadable(log, "at byte 112 is not a valid sample");
	free(records.data);
	free(log.data);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(sections_are_listed_in_order),
		cmocka_unit_test(listing_stays_in_the_record),
		cmocka_unit_test(frames_have_kinds),
		cmocka_unit_test(samples_stay_compact),
		cmocka_unit_test(freebsd_sees_no_sections),
		cmocka_unit_test(wrong_lengths_are_refused),
		cmocka_unit_test(too_many_bytes_are_refused),
	};

	return !!cmocka_run_group_tests(tests, NULL, NULL);
}
