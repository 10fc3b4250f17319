// SPDX-License-Identifier: BSD-2-Clause
/*
 * NMIs come after their counters were switched out, stopped or released, and an
 * unknown one would panic the kernel. Once they cannot be due any more, an NMI
 * from elsewhere is passed on.
 * lab: four-cpus-late
 */
#include <time.h>

#include "lib/storm.h"

#define WINDOW_NS (100 * MILLISECOND)

/* With the model's delay, an NMI is always on its way when the sampler stops. */
static void sample_briefly(void)
{
	reader.on_sample = NULL;
	dev_open();
	reader_open(4096);
	for (int i = 0; i < 2 * NR_CPUS; i++) {
		uint32_t handle;

		pin_to(i % NR_CPUS);
		handle = dev_run(instructions(SAMPLING, 0, 1));
		spin(WORK_UNIT / 4 + 2 * i * 331);
		if (i / NR_CPUS)
			dev_stop(handle);
		dev_release(handle);
	}
}

static void send_foreign_nmis(void)
{
	long long ignored, since;

	/* This sampler keeps our NMI handler registered, and never overflows. */
	dev_open();
	reader_open(4096);
	dev_run(instructions(SAMPLING, HWPMC_F_USER, 1LL << 40));
	for (int cpu = 0; cpu < NR_CPUS; cpu++) {
		pin_to(cpu);
		spin(WORK_UNIT);
	}
	/* This clock moves with jiffies. */
	since = clock_ns(CLOCK_MONOTONIC_COARSE);
	WAIT_UNTIL(clock_ns(CLOCK_MONOTONIC_COARSE) - since > 2 * WINDOW_NS);

	ignored = module_stats().interrupts_ignored;
	for (int cpu = 0; cpu < NR_CPUS; cpu++) {
		write_text(STORM_MODULE "nmi", (char[]){ '0' + cpu, 0 });
		WAIT_UNTIL(!strcmp(read_text(STORM_MODULE "awaited"), "-1\n"));
	}
	CHECK_EQUAL(module_stats().interrupts_ignored - ignored, NR_CPUS);
}

int main(int argc, char **argv)
{
	int rounds = storm_begin(argc, argv, 2, 25);

	CHECK(!strcmp(read_text("/proc/sys/kernel/unknown_nmi_panic"), "1\n"));
	accounting.other_owners = true;
	/* A counter that is switched out overflows again when it is back. */
	accounting.stray_overflows = true;
	while (rounds--) {
		workers_start();
		for (int i = 0; i < 4; i++) {
			run_in_child(sample_briefly);
			workers_await_progress();
		}
		workers_finish();
		run_in_child(send_foreign_nmis);
	}
	return 0;
}
