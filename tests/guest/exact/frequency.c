// SPDX-License-Identifier: BSD-2-Clause
/*
 * With a frequency, samples come at that rate and their weights add up to the
 * count.
 * lab: icount icount-shared
 */
#include <time.h>

#include "guest.h"
#include "reader.h"

#define FREQUENCY 1000
#define RUN_MS	  300

static void measure(struct hwpmc_allocate request)
{
	uint32_t handle = dev_run(request);
	long long end_ns =
		clock_ns(CLOCK_THREAD_CPUTIME_ID) + RUN_MS * MILLISECOND;
	long long count, expected = FREQUENCY * RUN_MS / 1000;

	while (clock_ns(CLOCK_THREAD_CPUTIME_ID) < end_ns)
		spin_a_million();
	reader_finish(handle);
	count = dev_read(handle);
	CHECK_BETWEEN(seen.samples, expected * 9 / 10, expected * 11 / 10);
	/* The last sample's weight reaches halfway to the next. */
	CHECK_BETWEEN(seen.weight, count * 99 / 100, count * 101 / 100);
	reader_forget(handle);
}

int main(void)
{
	uint32_t flags = HWPMC_F_FREQUENCY | HWPMC_F_USER;

	lift_throttles();
	dev_open();
	reader_open(0);
	pin_to(0);
	measure(instructions(SAMPLING, flags, FREQUENCY));
	measure(instructions(CPU_SAMPLING, flags, FREQUENCY));
	measure(soft_event(HWPMC_SOFT_CLOCK_PROF, SAMPLING, HWPMC_F_FREQUENCY,
			   FREQUENCY));
	return 0;
}
