// SPDX-License-Identifier: BSD-2-Clause
/*
 * With rdpmc=2 the kernel zeroes the counters that perf has used, at the next
 * change of address space. That must not take anything from our counts.
 * lab: amd-and-intel
 */
#include "device.h"
#include "guest.h"

#define NR_EVENTS 3

static void dirty_counters(void)
{
	int events[NR_EVENTS];

	for (int cpu = 0; cpu < 2; cpu++) {
		for (int i = 0; i < NR_EVENTS; i++)
			CHECK_OK(events[i] = perf_open(-1, cpu, false));
		for (int i = 0; i < NR_EVENTS; i++)
			close(events[i]);
	}
}

static void visit_cpus(void)
{
	for (int i = 0; i < 4; i++) {
		pin_to(i % 2);
		spin_a_million();
		/* Another address space, and back. */
		run_in_child(spin_a_million);
	}
}

int main(void)
{
	uint32_t handles[NR_EVENTS];

	change_setting(RDPMC_POLICY, "2");
	dev_open();
	for (int round = 0; round < 3; round++) {
		dirty_counters();
		for (int i = 0; i < NR_EVENTS; i++)
			handles[i] = dev_run(instructions(
				COUNTING, HWPMC_F_USER | HWPMC_F_DESCENDANTS,
				0));
		visit_cpus();
		for (int i = 0; i < NR_EVENTS; i++) {
			CHECK_COUNTED(handles[i], 8 * MILLION);
			CHECK_EQUAL(dev_status(handles[i]).status, 0);
			dev_release(handles[i]);
		}
	}
	return 0;
}
