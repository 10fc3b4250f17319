// SPDX-License-Identifier: BSD-2-Clause
/*
 * Every counter of every CPU samples at the shortest period that the module can
 * be set to allow, and the machine goes on working.
 * lab: four-cpus four-cpus-shared
 */
#include "lib/storm.h"

#define SHORTEST 128

static int work_units;

/*
 * Allocates a sampler on every counter, and returns how many there are. The first
 * one counts instructions.
 */
static int fill(uint32_t mode, uint32_t levels, int cpu)
{
	struct hwpmc_allocate request =
		instructions(mode, levels | HWPMC_F_CALLCHAIN, 1);
	int count = 0;

	if (mode == CPU_SAMPLING)
		request.cpu = cpu;
	while (accounting_try_allocate(request))
		count++;
	if (request.class_id != HWPMC_CLASS_IAP)
		return count;
	request.class_id = HWPMC_CLASS_IAF;
	for (request.config = 0; request.config < 3; request.config++)
		count += accounting_try_allocate(request) != 0;
	return count;
}

static void sample_everywhere(uint32_t mode, uint32_t levels)
{
	int cpus = mode == CPU_SAMPLING ? NR_CPUS : 1, count = 0, each = 0;

	accounting_open();
	for (int cpu = 0; cpu < cpus; cpu++)
		count += each = fill(mode, levels, cpu);
	/* The watchdog keeps one. */
	CHECK_EQUAL(count, cpus * ((__builtin_cpu_is("intel") ? 7 : 6) -
				   !check_expect_direct()));
	for (int handle = 1; handle <= count; handle++)
		dev_start(handle);
	for (int i = 0; i < work_units; i++) {
		pin_to(i % NR_CPUS);
		spin(WORK_UNIT);
		reader_drain();
	}

	/* The perf events start before the PMCs, and overrun a throttle. */
	accounting.stray_overflows = !check_expect_direct();
	accounting_check();
	for (int handle = 1; handle <= count; handle += each) {
		struct hwpmc_status status = dev_status(handle);
		long long events = dev_read(handle);

		CHECK_BETWEEN(status.overflows + status.skipped, 0,
			      events / SHORTEST + 1);
		/* Our own throttling stops no counter. */
		if (!status.throttled_ns)
			CHECK(events >= work_units / cpus * WORK_UNIT);
	}
	accounting_close();
}

int main(int argc, char **argv)
{
	work_units = storm_begin(argc, argv, NR_CPUS, 50 * NR_CPUS);
	change_setting(PARAMETERS "mincount", "128");
	/* The kernel lowers it when its handlers are slow. */
	change_setting("/proc/sys/kernel/perf_event_max_sample_rate", "10000");
	for (int kernel = 0; kernel < 2; kernel++) {
		uint32_t levels = HWPMC_F_USER | (kernel ? HWPMC_F_KERNEL : 0);

		sample_everywhere(SAMPLING, levels);
		sample_everywhere(CPU_SAMPLING, levels);
	}
	return 0;
}
