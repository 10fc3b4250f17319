// SPDX-License-Identifier: BSD-2-Clause
/* Checks counts and samples across CPU hotplug or a suspend. */
#include "across.h"

#define PERIOD	  100000
#define WORK_UNIT (10 * MILLION)

void set_online(int cpu, bool online)
{
	char path[64];

	snprintf(path, sizeof(path), "/sys/devices/system/cpu/cpu%d/online",
		 cpu);
	write_text(path, online ? "1" : "0");
}

static void measure(int cpu, void (*disrupt)(void),
		    struct hwpmc_allocate sampling)
{
	uint32_t process = dev_run(instructions(COUNTING, HWPMC_F_USER, 0));
	uint32_t system = dev_run(
		on_cpu(cpu, instructions(CPU_COUNTING, HWPMC_F_USER, 0)));
	uint32_t sampler = dev_run(sampling);

	for (int unit = 0; unit < 2; unit++) {
		if (unit)
			disrupt();
		pin_to(cpu);
		spin(WORK_UNIT);
	}
	CHECK_COUNTED(process, 2 * WORK_UNIT);
	CHECK_COUNTED(system, 2 * WORK_UNIT);
	CHECK_COUNTED(sampler, 2 * WORK_UNIT);
	CHECK_EQUAL(dev_status(process).status | dev_status(system).status |
			    reader_finish(sampler).status,
		    0);
	CHECK_BETWEEN(seen.samples, 2 * WORK_UNIT / PERIOD - 1,
		      2 * WORK_UNIT / PERIOD + 1);
	dev_release(process);
	dev_release(system);
	reader_forget(sampler);
}

void measure_across(int cpu, void (*disrupt)(void))
{
	measure(cpu, disrupt, instructions(SAMPLING, HWPMC_F_USER, PERIOD));
	measure(cpu, disrupt,
		on_cpu(cpu, instructions(CPU_SAMPLING, HWPMC_F_USER, PERIOD)));
}
