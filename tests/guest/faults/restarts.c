// SPDX-License-Identifier: BSD-2-Clause
/*
 * A sampler that is stopped takes no sample after its count has ended.
 * lab: amd-and-intel-shared
 */
#include "guest.h"
#include "reader.h"

#define NR_ROUNDS 500
#define PERIOD	  20011LL

int main(void)
{
	struct hwpmc_status status;
	uint32_t handle;

	lift_throttles();
	dev_open();
	reader_open(0);
	/* It counts the kernel, and so the call that stops it. */
	handle = dev_allocate(instructions(SAMPLING, 0, PERIOD));
	dev_attach(handle, 0);
	for (int round = 0; round < NR_ROUNDS; round++) {
		dev_start(handle);
		spin(1000 + 74 * round);
		dev_stop(handle);
		reader_drain();
	}

	status = reader_finish(handle);
	CHECK_EQUAL(status.lost, 0);
	CHECK_BETWEEN(seen.samples + status.skipped, NR_ROUNDS / 2,
		      dev_read(handle) / PERIOD + 1);
	return 0;
}
