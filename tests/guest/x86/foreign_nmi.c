// SPDX-License-Identifier: BSD-2-Clause
/*
 * On Intel, an NMI from elsewhere is passed on right after a sample, and our own
 * are all claimed however late they come: an unknown one fails the guest.
 * lab: late-nmi-intel hybrid
 */
#include "guest.h"
#include "reader.h"

#define STORM_MODULE "/sys/module/hwpmc_storm/parameters/"
#define NR_NMIS	     20

static void passes_others_on(void)
{
	uint32_t handle =
		dev_run(instructions(SAMPLING, HWPMC_F_USER, MILLION));

	for (int i = 0; i < NR_NMIS; i++) {
		/* Two NMIs that come together are one, so keep them apart. */
		for (long long before = seen.samples; seen.samples == before;
		     reader_drain())
			spin(MILLION / 20);
		write_text(STORM_MODULE "nmi", "0");
		WAIT_UNTIL(!strcmp(read_text(STORM_MODULE "awaited"), "-1\n"));
	}
	reader_finish(handle);
	reader_forget(handle);
}

/* One NMI serves both samplers, and others find them switched out or gone. */
static void claims_its_own(void)
{
	for (int i = 0; i < 20; i++) {
		uint32_t first = dev_run(instructions(SAMPLING, 0, 20011));
		uint32_t second = dev_run(instructions(SAMPLING, 0, 21001));

		for (int turn = 0; turn < 10; turn++) {
			spin(30000 + 997 * i);
			usleep(1);
		}
		CHECK(dev_status(first).overflows &&
		      dev_status(second).overflows);
		dev_release(first);
		dev_release(second);
		reader_drain();
	}
}

int main(void)
{
	shell("insmod \"$HWPMC_TEST_KMODS/hwpmc_storm.ko\"");
	shell_at_end("rmmod hwpmc_storm");
	pin_to(0);
	dev_open();
	reader_open(0);
	passes_others_on();
	claims_its_own();
	return 0;
}
