// SPDX-License-Identifier: BSD-2-Clause
/*
 * In shared mode, a counter that has passed its overflow without an interrupt is
 * restarted, and its weights catch up with its count.
 * lab: icount-shared-amd
 */
#include "guest.h"
#include "reader.h"

#define PERIOD	    100003
#define NR_COUNTERS 6
#define SELECT(n)   (0xc0010200 + 2 * (n))
#define INTERRUPT   (1ULL << 20)

/*
 * Makes the sampler overflow with its interrupt disabled, and enables that again.
 */
static void stall(void)
{
	int msr = open("/dev/cpu/0/msr", O_RDWR);

	for (int i = 0; i < NR_COUNTERS; i++) {
		uint64_t select, silent;

		CHECK_EQUAL(pread(msr, &select, 8, SELECT(i)), 8);
		if ((select & 0xff) != 0xc0)
			continue;
		silent = select & ~INTERRUPT;
		CHECK_EQUAL(pwrite(msr, &silent, 8, SELECT(i)), 8);
		spin_a_million();
		CHECK_EQUAL(pwrite(msr, &select, 8, SELECT(i)), 8);
	}
	close(msr);
}

int main(void)
{
	long long before, count;
	uint32_t handle;

	shell("modprobe msr");
	dev_open();
	reader_open(0);
	pin_to(0);
	handle = dev_run(instructions(CPU_SAMPLING, HWPMC_F_USER, PERIOD));
	spin(10 * MILLION);
	stall();
	before = dev_status(handle).overflows;
	spin_a_million();
	CHECK_EQUAL(dev_status(handle).overflows, before);

	/* The watchdog's NMI would mend it too, but only after seconds. */
	usleep(600000);
	spin(10 * MILLION);
	reader_finish(handle);
	count = dev_read(handle);
	CHECK(seen.samples > before + 40);
	CHECK_BETWEEN(seen.weight, count - 3 * PERIOD, count + PERIOD);
	return 0;
}
