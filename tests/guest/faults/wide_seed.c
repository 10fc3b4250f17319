// SPDX-License-Identifier: BSD-2-Clause
/*
 * A count seeded just below the register's width ends at seed + events.
 * lab: amd-and-intel
 */
#include "device.h"
#include "guest.h"

#define SEED ((1LL << 48) - (1 << 20))

static void cross(uint32_t handle)
{
	dev_start(handle);
	for (int i = 0; i < 10; i++) {
		spin(MILLION / 2);
		usleep(1000);
	}
	dev_stop(handle);
}

int main(void)
{
	struct hwpmc_rdpmc raw = { .flags = HWPMC_RDPMC_F_RAW };
	uint32_t handle;

	change_setting(RDPMC_POLICY, "2");
	dev_open();
	pin_to(0);
	handle = dev_allocate(instructions(COUNTING, HWPMC_F_USER, SEED));
	cross(handle);
	CHECK_COUNTED(handle, SEED + 5 * MILLION);
	dev_release(handle);

	/* Other processes count here too. */
	handle = dev_allocate(instructions(CPU_COUNTING, HWPMC_F_USER, SEED));
	cross(handle);
	CHECK_BETWEEN(dev_read(handle) - SEED, 5 * MILLION, 6 * MILLION);
	if (!check_expect_direct())
		return 0;

	/* Now the register itself holds the seed, and wraps. */
	raw.handle = dev_allocate(instructions(COUNTING, HWPMC_F_USER, SEED));
	CHECK_OK(DEV_TRY(RDPMC, &raw));
	cross(raw.handle);
	CHECK_COUNTED(raw.handle, SEED + 5 * MILLION);
	CHECK_EQUAL(dev_status(raw.handle).status, 0);
	return 0;
}
