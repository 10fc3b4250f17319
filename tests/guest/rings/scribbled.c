// SPDX-License-Identifier: BSD-2-Clause
/*
 * Whatever the owner writes to its rings, the module's own positions and totals
 * stay right.
 * lab: each-mode
 */
#include <poll.h>

#include "guest.h"
#include "reader.h"

#define PERIOD 100000

int main(void)
{
	struct pollfd ready = { .events = POLLIN };
	struct hwpmc_ring_page *page, sound;
	uint32_t handle;

	lift_throttles();
	dev_open();
	ready.fd = dev_fd;
	reader_open(getpagesize());
	pin_to(0);
	page = reader.pages[0];
	sound = *page;
	handle = dev_run(instructions(
		SAMPLING, HWPMC_F_USER | HWPMC_F_CALLCHAIN, PERIOD));
	srandom(1);
	for (int round = 0; round < 200; round++) {
		uint32_t head = page->head;

		memset(page, round, sound.data_offset + sound.data_bytes);
		page->tail = round % 2 ? random() :
					 head + random() % 8192 - 6000;
		spin(2 * PERIOD);
		CHECK_OK(poll(&ready, 1, 0));
		CHECK_OK(DEV_TRY(RINGS_FLUSH, &(struct hwpmc_plain){ 0 }));
	}
	dev_stop(handle);
	CHECK_BETWEEN(dev_status(handle).overflows, 400,
		      dev_read(handle) / PERIOD + 1);
	CHECK(dev_status(handle).lost >= 200);

	/* The next attempt to write puts the head right, and reading can go on. */
	*page = sound;
	dev_start(handle);
	spin(2 * PERIOD);
	dev_release(handle);
	page->tail = page->head;
	CHECK_OK(DEV_TRY(RINGS_FLUSH, &(struct hwpmc_plain){ 0 }));
	page->tail = page->head;
	handle = dev_run(instructions(SAMPLING, HWPMC_F_USER, PERIOD));
	spin(10 * PERIOD);
	reader_finish(handle);
	CHECK_SAMPLED(seen.samples, dev_read(handle), PERIOD);
	return 0;
}
