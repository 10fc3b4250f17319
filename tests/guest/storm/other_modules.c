// SPDX-License-Identifier: BSD-2-Clause
/*
 * Another module comes and goes while stacks are walked through it, and while
 * its soft event is being counted.
 * lab: four-cpus four-cpus-shared
 */
#include "lib/storm.h"

#define FIRINGS 50

static int loads, unloads;

static void count_module(const struct hwpmc_record *record)
{
	const struct hwpmc_record_module *module = (const void *)record;

	if (HWPMC_RECORD_TYPE(record->header) != HWPMC_RECORD_MODULE)
		return;
	CHECK(!strcmp(module->name, "hwpmc_test"));
	++*(module->loaded ? &loads : &unloads);
}

static void come_and_go(void)
{
	struct hwpmc_soft_event event = { .id = HWPMC_SOFT_FIRST_DYNAMIC };
	uint32_t handle;

	dev_open();
	CHECK_OK(load_module("HWPMC_TEST_KMODS", "/hwpmc_test.ko"));
	CHECK_OK(DEV_TRY(SOFT_EVENT, &event));
	handle = dev_run(soft_event(event.id, COUNTING, 0, 0));
	for (int i = 0; i < FIRINGS / 10; i++)
		write_text(TEST_MODULE "fire", "10");
	write_text(TEST_MODULE "unmasked", "1");
	CHECK_OK(unload_module("hwpmc_test"));

	/* The next load's event is another, though its name is the same. */
	CHECK_OK(load_module("HWPMC_TEST_KMODS", "/hwpmc_test.ko"));
	write_text(TEST_MODULE "fire", "10");
	CHECK_OK(unload_module("hwpmc_test"));
	CHECK_EQUAL(dev_read(handle), FIRINGS);
}

static void sample_the_kernel(void)
{
	struct hwpmc_allocate request =
		instructions(CPU_SAMPLING, HWPMC_F_CALLCHAIN, 200003);

	for (int cpu = 0; cpu < NR_CPUS; cpu++)
		dev_start(accounting_allocate(on_cpu(cpu, request)));
}

int main(int argc, char **argv)
{
	int rounds = storm_begin(argc, argv, 2, 50);

	lift_kernel_throttle();
	shell_at_end("[ ! -e " TEST_MODULE " ] || rmmod hwpmc_test");
	reader.on_record = count_module;
	/* In shared mode, the perf events run a little longer than the PMCs. */
	accounting.stray_overflows = !check_expect_direct();
	workers.before = sample_the_kernel;
	workers_start();
	for (int round = 0; round < rounds; round++) {
		run_in_child(come_and_go);
		workers_await_progress();
	}
	workers_finish();
	CHECK(loads);
	CHECK_BETWEEN(loads + unloads, 4 * rounds - seen.lost_others,
		      4 * rounds);
	return 0;
}
