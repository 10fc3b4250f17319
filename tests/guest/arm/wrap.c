// SPDX-License-Identifier: BSD-2-Clause
/*
 * A count and a period can be wider than the 32-bit register.
 * lab-full: big-little-direct arm32-direct
 */
#include "lib/arm.h"

#define WORK_UNIT (3000 * MILLION)
#define PERIOD	  (4400 * MILLION)

int main(void)
{
	const struct rated cycles = { CYCLES, 1500 };
	uint32_t counter, sampler;

	dev_open();
	reader_open(0);
	pin_to(0);
	counter = dev_run(arm_event(CYCLES, COUNTING, 0));
	sampler = dev_run(arm_event(CPU_CYCLES, SAMPLING, PERIOD));
	spin(WORK_UNIT);
	CHECK_RATE(dev_read(counter), cycles, WORK_UNIT);
	CHECK_RATE(dev_read(sampler), cycles, WORK_UNIT);
	reader_finish(sampler);
	CHECK_SAMPLED(seen.samples, dev_read(sampler), PERIOD);
	CHECK_EQUAL(seen.weight, seen.samples * PERIOD);
	return 0;
}
