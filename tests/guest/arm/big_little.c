// SPDX-License-Identifier: BSD-2-Clause
/*
 * A PMC keeps one total while its thread moves between two PMUs, and while idle
 * CPUs power down. A visit to a type of core that lacks the event is reported.
 * lab: big-little-*
 */
#include "lib/arm.h"

#define WORK_UNIT     (2 * MILLION)
#define NR_WORK_UNITS 10
#define PERIOD	      100000

/*
 * QEMU's firmware returns from a power-down as from a failed one. The driver has
 * saved the counters by then, and resets the PMU to restore them.
 */
#define POWER_DOWNS "/sys/devices/system/cpu/cpu1/cpuidle/state1/rejected"

static void wander(void)
{
	for (int i = 0; i < NR_WORK_UNITS; i++) {
		pin_to(i % 2);
		spin(WORK_UNIT);
	}
}

static void test_moving(void)
{
	const struct rated cycles = { CYCLES, 1500 };
	uint32_t counter = dev_run(arm_event(CYCLES, COUNTING, 0));
	uint32_t sampler = dev_run(arm_event(INST_RETIRED, SAMPLING, PERIOD));

	wander();
	CHECK_RATE(dev_read(counter), cycles, NR_WORK_UNITS * WORK_UNIT);
	CHECK_COUNTED(sampler, NR_WORK_UNITS * WORK_UNIT);
	CHECK_EQUAL(dev_status(counter).status | reader_finish(sampler).status,
		    0);
	/* In shared mode each PMU has a period of its own. */
	CHECK_BETWEEN(seen.samples,
		      NR_WORK_UNITS * WORK_UNIT / PERIOD -
			      !check_expect_direct(),
		      NR_WORK_UNITS * WORK_UNIT / PERIOD + 1 +
			      !check_expect_direct());
	dev_release(counter);
	reader_forget(sampler);
}

static struct hwpmc_allocate by_type(uint32_t mode, uint32_t little,
				     uint32_t big)
{
	struct hwpmc_allocate request = arm_event(0, mode, 0);

	request.core_types = 3;
	request.encodings[0].config = little;
	request.encodings[1].config = big;
	return request;
}

static void test_encodings(void)
{
	const struct rated average = { 0, (1500 + 300) / 2 };
	struct hwpmc_allocate request =
		on_cpu(1, by_type(CPU_COUNTING, INST_RETIRED, 0));
	uint32_t both, little;

	pin_to(0);
	both = dev_run(by_type(COUNTING, CYCLES, L1D_CACHE));
	little = dev_run(by_type(COUNTING, INST_RETIRED, LD_RETIRED));
	CHECK_EQUAL(dev_status(little).status, 0);
	wander();
	CHECK_RATE(dev_read(both), average, NR_WORK_UNITS * WORK_UNIT);
	CHECK_EQUAL(dev_status(both).status, 0);
	CHECK_COUNTED(little, NR_WORK_UNITS * WORK_UNIT / 2);
	CHECK_EQUAL(dev_status(little).status, HWPMC_STATUS_UNCOVERED);
	dev_release(both);
	dev_release(little);
	request.core_types = 1;
	CHECK_REFUSED(request, ENODEV, CORE_TYPE);
}

static void sleep_until_powered_down(void)
{
	long before = atol(read_text(POWER_DOWNS));

	for (int tries = 0; atol(read_text(POWER_DOWNS)) == before; tries++) {
		CHECK(tries < 100);
		usleep(20000);
	}
}

static void test_idle(uint32_t mode)
{
	struct hwpmc_allocate request = arm_event(INST_RETIRED, mode, PERIOD);
	uint32_t process, system, sampler;
	long long count;

	pin_to(1);
	sampler = dev_run(mode == SAMPLING ? request : on_cpu(1, request));
	process = dev_run(arm_event(INST_RETIRED, COUNTING, 0));
	system = dev_run(on_cpu(1, arm_event(INST_RETIRED, CPU_COUNTING, 0)));
	for (int i = 0; i < NR_WORK_UNITS; i++) {
		spin(WORK_UNIT);
		sleep_until_powered_down();
	}
	dev_stop(sampler);
	count = dev_read(sampler);
	CHECK_BETWEEN(count, NR_WORK_UNITS * WORK_UNIT,
		      NR_WORK_UNITS * WORK_UNIT * 21 / 20);
	CHECK_BETWEEN(dev_read(process), count - SLACK, count + SLACK);
	CHECK_BETWEEN(dev_read(system), count - SLACK, count + SLACK);
	CHECK_EQUAL(dev_status(process).status | dev_status(system).status |
			    reader_finish(sampler).status,
		    0);
	CHECK_BETWEEN(seen.samples, count / PERIOD - 1,
		      count / PERIOD + 1 + !check_expect_direct());
	dev_release(process);
	dev_release(system);
	reader_forget(sampler);
}

int main(void)
{
	lift_throttles();
	dev_open();
	reader_open(0);
	test_moving();
	test_encodings();
	test_idle(SAMPLING);
	test_idle(CPU_SAMPLING);
	return 0;
}
