// SPDX-License-Identifier: BSD-2-Clause
/*
 * The CLOCK events tick at their rates: on a CPU all the time, and in a process
 * while it runs.
 * lab: icount icount-shared nopmu icount-arm64
 */
#include <time.h>

#include "guest.h"
#include "reader.h"

#define RUN_NS (300 * MILLISECOND)

static void work_and_rest(void)
{
	long long end_ns = clock_ns(CLOCK_THREAD_CPUTIME_ID) + RUN_NS;

	while (clock_ns(CLOCK_THREAD_CPUTIME_ID) < end_ns)
		spin_a_million();
	usleep(RUN_NS / 2000);
}

static void expect(uint32_t id, long long rate_hz, uint32_t mode)
{
	bool samples = mode == SAMPLING || mode == CPU_SAMPLING;
	bool on_a_cpu = mode == CPU_COUNTING || mode == CPU_SAMPLING;
	clockid_t clock = on_a_cpu ? CLOCK_MONOTONIC : CLOCK_THREAD_CPUTIME_ID;
	long long period = rate_hz / 250 + 1, ticks, count;
	uint32_t handle =
		dev_allocate(soft_event(id, mode, 0, samples * period));

	ticks = -clock_ns(clock);
	dev_start(handle);
	work_and_rest();
	dev_stop(handle);
	ticks = (ticks + clock_ns(clock)) * rate_hz / (1000 * MILLISECOND);
	count = dev_read(handle);
	printf("event %u, mode %u: %lld ticks of %lld\n", id, mode, count,
	       ticks);
	CHECK_BETWEEN(count, ticks * 9 / 10, ticks * 21 / 20 + 1);
	if (samples) {
		reader_finish(handle);
		CHECK_BETWEEN(seen.weight, count * 9 / 10, count + period);
		CHECK_EQUAL(seen.weight,
			    (seen.samples + seen.skipped) * period);
		CHECK(seen.samples > count / period / 8);
	}
	reader_forget(handle);
}

int main(void)
{
	struct timespec jiffy;
	long long profhz = strtoll(read_text(PARAMETERS "profhz"), NULL, 10);

	CHECK_OK(clock_getres(CLOCK_MONOTONIC_COARSE, &jiffy));
	dev_open();
	reader_open(0);
	for (uint32_t mode = 0; mode <= COUNTING; mode++) {
		expect(HWPMC_SOFT_CLOCK_HARD,
		       1000 * MILLISECOND / jiffy.tv_nsec, mode);
		expect(HWPMC_SOFT_CLOCK_STAT, 127, mode);
		expect(HWPMC_SOFT_CLOCK_PROF, profhz, mode);
	}
	return 0;
}
