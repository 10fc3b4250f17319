// SPDX-License-Identifier: BSD-2-Clause
/*
 * A sampler's count and weights stay right when its overflows interrupt a start,
 * a read or a stop. Until the throttle acts, samples with kernel callers cost more
 * than these periods, so they interrupt nearly every instruction.
 * lab: icount icount-shared icount-shared-amd
 */
#include "guest.h"
#include "reader.h"

#define KERNEL "/proc/sys/kernel/"
#define WORK   20000

static long long total_count, total_weight;

static void read_in_storm(struct hwpmc_allocate request)
{
	uint32_t handle = dev_run(request);
	long long count = 0;

	for (int i = 0; i < 2; i++) {
		long long before = count;

		spin(WORK);
		count = dev_read(handle);
		CHECK_BETWEEN(count - before, WORK, 100 * MILLION);
	}
	reader_finish(handle);
	count = dev_read(handle);
	CHECK_BETWEEN(seen.weight, 0, count + request.value);
	total_count += count;
	total_weight += seen.weight;
	reader_forget(handle);
}

int main(void)
{
	change_setting(PARAMETERS "max_sample_rate", "10000000");
	change_setting(KERNEL "perf_event_max_sample_rate", "10000000");
	change_setting(KERNEL "perf_cpu_time_max_percent", "0");
	dev_open();
	reader_open(8 << 20);
	pin_to(0);
	for (int period = 1000; period < 1500; period++) {
		read_in_storm(
			instructions(CPU_SAMPLING, HWPMC_F_CALLCHAIN, period));
		read_in_storm(
			instructions(SAMPLING, HWPMC_F_CALLCHAIN, period));
	}
	/*
	 * Only the totals are compared, since a single run is too short for the
	 * module to restart a counter that stalls.
	 */
	CHECK_BETWEEN(total_weight, total_count * 9 / 10,
		      total_count * 101 / 100);
	return 0;
}
