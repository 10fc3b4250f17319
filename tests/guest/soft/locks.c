// SPDX-License-Identifier: BSD-2-Clause
/*
 * LOCK.FAILED comes once each time that the test module finds its mutex taken.
 * lab: each-mode arm64-direct
 */
#include "lib/ways.h"

static void contend(void)
{
	write_text(TEST_MODULE "contend", "50");
}

/* The scheduler's locks, which are contended too, are further down. */
static bool on_the_mutex(const struct hwpmc_record_sample *sample)
{
	/* A kernel that is built for size does not inline the tracepoint. */
	int top = sample_find_kernel(sample, "trace_contention_begin") + 1;

	/* PREEMPT_RT has rt_mutex functions in place of __mutex_lock. */
	return (sample_find_kernel(sample, "__mutex_lock") == top ||
		sample_find_kernel(sample, "__rt_mutex_slowlock") == top ||
		sample_find_kernel(sample, "rt_mutex_slowlock") == top) &&
	       sample_find_kernel(sample, "test_contend") > 0;
}

int main(void)
{
	load_test_module();
	dev_open();
	CHECK_EQUAL(measure_ways(HWPMC_SOFT_LOCK_FAILED, contend, on_the_mutex)
			    .marked,
		    50);
	return 0;
}
