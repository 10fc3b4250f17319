// SPDX-License-Identifier: BSD-2-Clause
/*
 * CPUs that are numbered above an offline one are measured, and so is that one
 * once it comes online.
 * lab: four-cpus four-cpus-shared
 */
#include "lib/across.h"

static void close_gap(void)
{
	set_online(2, true);
}

static void flicker(void)
{
	close_gap();
	set_online(2, false);
}

int main(void)
{
	uint32_t sampler;

	lift_throttles();
	change_setting("/sys/devices/system/cpu/cpu2/online", "0");
	dev_open();
	reader_open(0);
	CHECK_EQUAL(dev_info().nr_cpus, 4);
	CHECK_REFUSED(on_cpu(2, instructions(CPU_COUNTING, 0, 0)), ENXIO, NONE);
	measure_across(3, flicker);
	shell("pmcstat -s instructions -o counts true && grep s/03/ counts && ! grep s/02/ counts");

	sampler = dev_run(instructions(SAMPLING, HWPMC_F_USER, MILLION));
	close_gap();
	pin_to(2);
	spin(10 * MILLION);
	CHECK_COUNTED(sampler, 10 * MILLION);
	reader_finish(sampler);
	CHECK_SAMPLED(seen.samples, dev_read(sampler), MILLION);
	return 0;
}
