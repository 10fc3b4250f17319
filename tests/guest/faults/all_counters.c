// SPDX-License-Identifier: BSD-2-Clause
/*
 * As many events as there are free counters all count; one more is refused.
 * lab: amd-and-intel k8 zen4
 */
#include "device.h"
#include "guest.h"

#define X86_BRANCHES (__builtin_cpu_is("intel") ? 0xc4 : 0xc2)

/* On Intel the watchdog has a fixed counter. */
static int nr_free(void)
{
	const char *machine = getenv("LAB_MACHINE");

	CHECK(machine);
	if (!strcmp(machine, "intel") || !strcmp(machine, "k8"))
		return 4;
	return check_expect_direct() ? 6 : 5;
}

static void fill(uint32_t mode)
{
	struct hwpmc_allocate request = instructions(mode, HWPMC_F_USER, 0);
	uint32_t handles[HWPMC_ROWS_MAX];
	int count = nr_free();

	/*
	 * No fixed counter can count branches. In the model, one instruction in
	 * five is one.
	 */
	request.config = X86_BRANCHES;
	for (int i = 0; i < count; i++)
		handles[i] = dev_allocate(request);
	CHECK_REFUSED(request, ENOSPC, NO_COUNTER);
	for (int i = 0; i < count; i++)
		dev_start(handles[i]);
	CHECK_REFUSED(request, ENOSPC, NO_COUNTER);
	spin(10 * MILLION);
	for (int i = 0; i < count; i++) {
		CHECK_BETWEEN(dev_read(handles[i]), 2 * MILLION,
			      2 * MILLION + SLACK);
		CHECK_EQUAL(dev_status(handles[i]).status, 0);
		dev_release(handles[i]);
	}
}

int main(void)
{
	dev_open();
	pin_to(0);
	fill(COUNTING);
	fill(CPU_COUNTING);
	return 0;
}
