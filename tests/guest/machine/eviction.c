// SPDX-License-Identifier: BSD-2-Clause
/*
 * Shared mode reports a counter that the kernel takes away, or cannot give.
 * lab: amd-and-intel-shared
 */
#include "device.h"
#include "guest.h"

#define NR_RIVALS 8

static int rivals[NR_RIVALS];

/* A CPU's pinned events come before a task's. */
static void fill_cpu(int cpu)
{
	for (int i = 0; i < NR_RIVALS; i++)
		CHECK_OK(rivals[i] = perf_open(-1, cpu, true));
}

static void visit_full_cpu(void)
{
	pin_to(1);
	spin_a_million();
	pin_to(0);
}

static void evict(uint32_t flags)
{
	uint32_t handle =
		dev_run(instructions(COUNTING, HWPMC_F_USER | flags, 0));

	spin_a_million();
	CHECK_EQUAL(dev_status(handle).status, 0);
	if (flags)
		run_in_child(visit_full_cpu);
	else
		visit_full_cpu();
	CHECK_EQUAL(dev_status(handle).status, HWPMC_STATUS_EVICTED);
	CHECK_COUNTED(handle, MILLION);
	dev_release(handle);
}

int main(void)
{
	struct hwpmc_allocate on_full =
		on_cpu(1, instructions(CPU_COUNTING, 0, 0));
	uint32_t early;

	dev_open();
	pin_to(0);
	early = dev_allocate(on_full);
	fill_cpu(1);
	CHECK_ERRNO(dev_try_handle(HWPMC_IOC_START, early), ENOSPC);
	dev_release(early);
	CHECK_REFUSED(on_full, ENOSPC, NO_COUNTER);
	evict(0);
	evict(HWPMC_F_DESCENDANTS);
	return 0;
}
