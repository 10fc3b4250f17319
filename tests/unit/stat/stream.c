// SPDX-License-Identifier: BSD-2-Clause
/*
 * A stream keeps the order of a log, and gives samples the names of their time.
 */
#include <errno.h>

#include "lib/unit.h"

static struct pmcstat_stream *stream;
static char seen[256];
static int result;

/* Notes each record's time, and after a sample's the two names. */
static int note(void *context, const struct hwpmc_record *record,
		const struct pmcstat_task_names *names)
{
	size_t used = strlen(seen);

	assert_ptr_equal(context, seen);
	if (HWPMC_RECORD_TYPE(record->header) == HWPMC_RECORD_SAMPLE) {
		snprintf(seen + used, sizeof(seen) - used, "%d:%s/%s ",
			 (int)record->time_ns, names->process ?: "-",
			 names->thread ?: "-");
	} else {
		assert_true(!names->process && !names->thread);
		snprintf(seen + used, sizeof(seen) - used, "%d ",
			 (int)record->time_ns);
	}
	return result;
}

static void add(const void *record)
{
	assert_int_equal(pmcstat_stream_add(stream, record), 0);
}

static void add_sample(uint64_t ns, int32_t pid, int32_t tid)
{
	const uint64_t pc = 0x1000;
	struct hwpmc_record_sample *sample = make_sample(ns, 1, pid, &pc, 1);

	sample->tid = tid;
	add(sample);
}

static int set_up(void **state)
{
	(void)state;
	seen[0] = '\0';
	result = 0;
	stream = pmcstat_stream_open(note, seen);
	return !stream;
}

static int tear_down(void **state)
{
	(void)state;
	pmcstat_stream_close(stream);
	return 0;
}

static void names_follow_forks_and_execs(void **state)
{
	(void)state;
	add_sample(5, 11, 11);
	add_sample(3, 11, 11);
	add_sample(7, 11, 12);
	add_sample(7, 11, 13);
	add_sample(7, 20, 20);
	add(make_task(HWPMC_RECORD_FORK, 6, 11, 12, 11, "worker"));
	add(make_task(HWPMC_RECORD_EXEC, 4, 11, 11, 0, "cc"));
	add(make_task(HWPMC_RECORD_FORK, 2, 11, 11, 10, ""));
	add(make_task(HWPMC_RECORD_EXEC, 1, 10, 10, 0, "sh"));
	assert_int_equal(pmcstat_stream_flush(stream), 0);
	assert_string_equal(
		seen, "5:cc/cc 3:sh/sh 7:cc/worker 7:cc/cc 7:-/- 6 4 2 1 ");
}

static void a_sample_later_than_the_sync_waits_for_the_next(void **state)
{
	(void)state;
	add(make_task(HWPMC_RECORD_EXEC, 1, 10, 10, 0, "old"));
	add_sample(2, 10, 10);
	add_sample(8, 10, 10);
	add_sample(3, 10, 10);
	add(make_sync(5));
	assert_string_equal(seen, "1 2:old/old ");
	add(make_task(HWPMC_RECORD_NAME, 6, 10, 10, 0, "new"));
	add(make_sync(9));
	assert_string_equal(seen, "1 2:old/old 8:new/new 3:old/old 5 6 9 ");
}

static void the_callback_can_stop_it(void **state)
{
	(void)state;
	add_sample(1, 10, 10);
	add_sample(2, 10, 10);
	result = 7;
	assert_int_equal(pmcstat_stream_flush(stream), 7);
	assert_string_equal(seen, "1:-/- ");
}

static void a_callback_is_required(void **state)
{
	(void)state;
	assert_null(pmcstat_stream_open(NULL, NULL));
	assert_int_equal(errno, EINVAL);
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(names_follow_forks_and_execs),
		TEST(a_sample_later_than_the_sync_waits_for_the_next),
		TEST(the_callback_can_stop_it),
		cmocka_unit_test(a_callback_is_required),
	};

	return !!cmocka_run_group_tests(tests, NULL, NULL);
}
