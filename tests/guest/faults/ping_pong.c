// SPDX-License-Identifier: BSD-2-Clause
/*
 * Overflows that race with context switches never stop the sampling.
 * lab: amd-and-intel k8 zen4 late-nmi
 */
#include "guest.h"
#include "reader.h"

#define NR_ROUNDS 4000
#define NR_LAPS	  10
#define PERIOD	  40009LL /* well above the cost of entering a late NMI */

static int ping[2], pong[2];

static void answer(void)
{
	char byte;

	close(ping[1]);
	while (read(ping[0], &byte, 1) == 1)
		CHECK_OK(write(pong[1], &byte, 1));
}

static void play_lap(void)
{
	long long before = seen.samples;
	char byte = 0;

	for (int i = 0; i < NR_ROUNDS / NR_LAPS; i++) {
		CHECK_OK(write(ping[1], &byte, 1));
		CHECK_OK(read(pong[0], &byte, 1));
	}
	reader_drain();
	CHECK(seen.samples > before);
}

int main(void)
{
	struct hwpmc_status status;
	struct child partner;
	uint32_t handle;
	long long count;

	lift_throttles();
	dev_open();
	reader_open(0);
	pin_to(0);
	CHECK_OK(pipe(ping));
	CHECK_OK(pipe(pong));
	partner = hold_child(answer);
	handle = dev_allocate(instructions(SAMPLING, 0, PERIOD));
	dev_attach(handle, 0);
	dev_attach(handle, partner.pid);
	dev_start(handle);
	let_go(partner);
	for (int lap = 0; lap < NR_LAPS; lap++)
		play_lap();

	status = reader_finish(handle);
	count = dev_read(handle);
	CHECK_EQUAL(status.lost, 0);
	/* Each process starts and ends within a period, perhaps with an NMI to come. */
	CHECK_BETWEEN((seen.samples + status.skipped) * PERIOD,
		      count - 4 * PERIOD, count + 2 * PERIOD);
	CHECK_EQUAL(seen.weight, (seen.samples + status.skipped) * PERIOD);
	close(ping[1]);
	reap(partner.pid);
	return 0;
}
