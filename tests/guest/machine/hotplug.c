// SPDX-License-Identifier: BSD-2-Clause
/*
 * A CPU that goes offline and comes back loses no count.
 * lab: amd-and-intel zen4 big-little-*
 */
#include "lib/across.h"

static void replug(void)
{
	set_online(1, false);
	set_online(1, true);
}

int main(void)
{
	uint32_t stopped, running, clock;
	long long ticks;

	lift_throttles();
	change_setting("/sys/devices/system/cpu/cpu1/online", "1");
	dev_open();
	reader_open(0);
	measure_across(1, replug);

	stopped = dev_allocate(on_cpu(1, instructions(CPU_COUNTING, 0, 0)));
	running =
		dev_run(on_cpu(1, instructions(CPU_COUNTING, HWPMC_F_USER, 0)));
	clock = dev_run(on_cpu(1, soft_event(HWPMC_SOFT_CLOCK_HARD,
					     CPU_SAMPLING, 0, 1)));
	spin_a_million();
	set_online(1, false);
	CHECK_COUNTED(running, MILLION);
	CHECK_ERRNO(dev_try_handle(HWPMC_IOC_START, stopped), ENXIO);
	dev_release(running);
	ticks = dev_status(clock).overflows;
	set_online(1, true);
	WAIT_UNTIL((long long)dev_status(clock).overflows > ticks + 2);
	return 0;
}
