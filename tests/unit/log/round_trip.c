// SPDX-License-Identifier: BSD-2-Clause
/* What goes into a Linux log comes out of it, however it is read. */
#include "lib/logs.h"

#include <fcntl.h>
#include <unistd.h>

/* Frees the records, and returns the size of their log. */
static size_t expect_round_trip(struct bytes records)
{
	struct bytes log = write_log(records, PMCLOG_FORMAT_LINUX);

	expect_bytes(read_records(log), records);
	free(log.data);
	free(records.data);
	return log.size;
}

static void any_records(UNUSED void **state)
{
	for (int seed = 1; seed <= 100; seed++) {
		seed_random(seed);
		expect_round_trip(random_records(500));
	}
}

static void joined_logs(UNUSED void **state)
{
	struct bytes records = random_records(200),
		     second = random_records(200);

	memcpy(extend(&records, second.size), second.data, second.size);
	free(second.data);
	expect_round_trip(records);
}

/* Writes three times as many stacks as the table holds. Old ones come back. */
static void more_stacks_than_fit(UNUSED void **state)
{
	struct bytes records = random_records(0);

	for (uint64_t i = 0; i < 16000; i++) {
		struct hwpmc_record_sample *sample =
			add_sample(&records, 0, 512, i);
		uint64_t *frames = (void *)(sample + 1);

		sample->record.cpu = i % 3;
		frames[1 + i % 4 * 100] = i % 4 ? i : i % 64;
	}
	expect_round_trip(records);
}

static size_t bytes_per_sample(uint64_t jitter)
{
	struct bytes records = random_records(0);
	const size_t count = 20000;

	for (uint64_t i = 0; i < count; i++) {
		struct hwpmc_record_sample *sample =
			add_sample(&records, 0, 60, i * 250000);
		uint64_t *frames = (void *)(sample + 1),
			 path = random_below(500);

		sample->record.cpu = i % 4;
		sample->pid = sample->tid = 4000 + i % 4;
		sample->weight = 1000003 + random_below(jitter);
		frames[0] = 0x555555550000 + random_below(1 << 16);
		for (int depth = 1; depth < 60; depth++)
			frames[depth] = 0x555555550000 + 977 * (path / depth);
	}
	return expect_round_trip(records) / count;
}

static void repeated_stacks_are_small(UNUSED void **state)
{
	assert_in_range(bytes_per_sample(1), 8, 20);
}

/* A weight of its own takes three bytes, which padding can make eight. */
static void differing_weights_are_small(UNUSED void **state)
{
	assert_in_range(bytes_per_sample(500000), 8, bytes_per_sample(1) + 8);
}

static void sync_keeps_its_promise(UNUSED void **state)
{
	static const uint64_t written[] = { 100, 50, 60, 70, 150 };
	static const uint64_t read[] = { 100, 100, 100, 70, 150 };
	struct bytes records[2], log;

	for (int i = 0; i < 2; i++) {
		const uint64_t *times = i ? read : written;
		struct pmclog_record_symbol *symbol;

		records[i] = random_records(0);
		add_record(&records[i], PMCLOG_RECORD_SYNC, 16, times[0]);
		add_sample(&records[i], 1, 1, times[1]);
		add_record(&records[i], HWPMC_RECORD_LOST, 32, times[2]);
		symbol = add_record(&records[i], PMCLOG_RECORD_SYMBOL, 48,
				    times[3]);
		symbol->name_offset = symbol->module_offset = 40;
		add_sample(&records[i], 1, 1, times[4]);
	}
	log = write_log(records[0], PMCLOG_FORMAT_LINUX);
	expect_bytes(read_records(log), records[1]);
	free(records[0].data);
	free(records[1].data);
	free(log.data);
}

static void fed_in_pieces(UNUSED void **state)
{
	struct bytes records = random_records(2000), got = { 0 };
	struct bytes log = write_log(records, PMCLOG_FORMAT_LINUX);
	void *parser = pmclog_open(PMCLOG_FD_NONE);
	enum pmclog_state end;

	assert_int_equal(pmclog_feed(parser, log.data, -1), -1);
	for (size_t at = 0, size; at < log.size; at += size) {
		size = 1 + random_below(random_below(2) ? 5 : 300);
		size = size < log.size - at ? size : log.size - at;
		assert_int_equal(pmclog_feed(parser, log.data + at, size), 0);
		assert_int_equal(pmclog_feed(parser, log.data, 1), -1);
		end = take_records(parser, &got);
		assert_int_equal(end, PMCLOG_REQUIRE_DATA);
	}
	expect_bytes(got, records);
	pmclog_close(parser);
	free(records.data);
	free(log.data);
}

static void from_a_pipe(UNUSED void **state)
{
	struct bytes log = random_records(0);
	struct pmclog_ev event;
	void *parser;
	int ends[2];

	assert_int_equal(pipe2(ends, O_NONBLOCK), 0);
	parser = pmclog_open(ends[0]);
	assert_int_equal(pmclog_feed(parser, log.data, 1), -1);
	assert_int_equal(write(ends[1], log.data, 50), 50);
	assert_int_equal(pmclog_read(parser, &event), -1);
	assert_int_equal(event.pl_state, PMCLOG_REQUIRE_DATA);

	assert_int_equal(write(ends[1], log.data + 50, 62), 62);
	assert_int_equal(pmclog_read(parser, &event), 0);
	assert_int_equal(event.pl_u.pl_i.pl_version, PMCLOG_VERSION_LINUX);
	assert_int_equal(event.pl_offset, 112);
	assert_int_equal(event.pl_count, 1);
	assert_int_equal(event.pl_len, 112);
	assert_memory_equal(event.pl_data, log.data, 112);
	close(ends[1]);
	assert_int_equal(pmclog_read(parser, &event), -1);
	assert_int_equal(event.pl_state, PMCLOG_EOF);
	pmclog_close(parser);
	assert_int_equal(close(ends[0]), 0);
	free(log.data);
}

static void failed_writes(UNUSED void **state)
{
	struct hwpmc_record bad = { .header = HWPMC_RECORD_HEADER(
					    HWPMC_RECORD_MAP, 16) };
	struct pmclog_writer *writer;
	int ends[2];

	assert_int_equal(pipe(ends), 0);
	assert_null(pmclog_writer_open(ends[0], PMCLOG_FORMAT_LINUX));
	assert_int_equal(errno, EBADF);
	assert_null(pmclog_writer_open(ends[1], 2));
	assert_int_equal(errno, EINVAL);
	writer = pmclog_writer_open(ends[1], PMCLOG_FORMAT_LINUX);
	assert_int_equal(pmclog_writer_add(writer, &bad), -1);
	assert_int_equal(errno, EINVAL);
	close(ends[0]);
	assert_int_equal(pmclog_writer_close(writer), -1);
	assert_int_equal(errno, EPIPE);

	writer = pmclog_writer_open(open("/dev/full", O_WRONLY),
				    PMCLOG_FORMAT_FREEBSD);
	assert_int_equal(pmclog_writer_close(writer), -1);
	assert_int_equal(errno, ENOSPC);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(any_records),
		cmocka_unit_test(joined_logs),
		cmocka_unit_test(more_stacks_than_fit),
		cmocka_unit_test(repeated_stacks_are_small),
		cmocka_unit_test(differing_weights_are_small),
		cmocka_unit_test(sync_keeps_its_promise),
		cmocka_unit_test(fed_in_pieces),
		cmocka_unit_test(from_a_pipe),
		cmocka_unit_test(failed_writes),
	};

	return !!cmocka_run_group_tests(tests, NULL, NULL);
}
