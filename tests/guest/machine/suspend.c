// SPDX-License-Identifier: BSD-2-Clause
/*
 * Suspending to memory, which clears the registers, loses no count.
 * lab: each-mode amd-6.12-shared intel-6.12-direct amd-6.1-shared
 */
#include "lib/across.h"

static void suspend(void)
{
	write_text("/sys/power/state", "mem");
}

int main(void)
{
	lift_throttles();
	CHECK(strstr(read_text("/sys/power/mem_sleep"), "[deep]"));
	dev_open();
	reader_open(0);
	/* The other CPUs go offline for it, as in hotplug.c. */
	measure_across(0, suspend);
	return 0;
}
