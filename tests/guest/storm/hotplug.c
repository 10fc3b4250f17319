// SPDX-License-Identifier: BSD-2-Clause
/*
 * PMCs on threads and on every CPU stay right while CPUs go offline and online,
 * and while the machine suspends.
 * lab: four-cpus four-cpus-shared
 */
#include "lib/storm.h"

#define ROUNDS_PER_SLEEP 5

static uint32_t samplers[NR_CPUS];

static void sample_each_cpu(void)
{
	struct hwpmc_allocate request =
		instructions(CPU_SAMPLING, HWPMC_F_USER, 50021);

	for (int cpu = 0; cpu < NR_CPUS; cpu++) {
		samplers[cpu] = accounting_allocate(on_cpu(cpu, request));
		dev_start(samplers[cpu]);
	}
}

int main(int argc, char **argv)
{
	int rounds = storm_begin(argc, argv, ROUNDS_PER_SLEEP, 100);

	lift_kernel_throttle();
	shell_at_end("for c in /sys/devices/system/cpu/cpu[1-3]; do "
		     "echo 1 >$c/online; done");
	CHECK(strstr(read_text("/sys/power/mem_sleep"), "[deep]"));
	workers.before = sample_each_cpu;
	workers_start();

	for (int round = 1; round <= rounds; round++) {
		int cpu = 1 + round % (NR_CPUS - 1);
		struct hwpmc_status status;
		long long count;

		set_cpu_online(cpu, false);
		workers_await_progress();
		if (round % ROUNDS_PER_SLEEP == 0)
			write_text("/sys/power/state", "mem");
		set_cpu_online(cpu, true);

		/* Its PMC counts and samples again. */
		count = dev_read(samplers[cpu]);
		status = dev_status(samplers[cpu]);
		pin_to(cpu);
		spin(WORK_UNIT);
		CHECK(dev_read(samplers[cpu]) >= count + WORK_UNIT);
		CHECK(dev_status(samplers[cpu]).overflows > status.overflows);
		CHECK_EQUAL(status.status, 0);
		workers_await_progress();
	}
	workers_finish();
	return 0;
}
