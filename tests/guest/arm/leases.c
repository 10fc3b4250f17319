// SPDX-License-Identifier: BSD-2-Clause
/*
 * Leased counters stay exact while the kernel's driver moves and throttles them,
 * and while owners share them.
 * lab: arm64-*direct arm32-direct
 */
#include <sched.h>

#include "lib/arm.h"

#define WORK_UNIT  (5 * MILLION)
#define PERIOD	   100000
#define NR_GENERAL 6
#define NR_OWNERS  12
#define NR_TURNS   20
#define TURN	   200000

static const struct rated cycles = { CYCLES, 1500 }, loads = { L1D_CACHE, 300 };
static const struct rated mixed[] = {
	{ CYCLES, 1500 }, { INST_RETIRED, 1000 }, { L1D_CACHE, 300 },
	{ BR_PRED, 200 }, { INST_SPEC, 1100 },
};

/* Each new pinned event has the driver place all the others again. */
static void test_moves(void)
{
	int first = perf_pin(CPU_CYCLES, 0), second = perf_pin(BR_PRED, 0);
	uint32_t counter = dev_run(arm_event(CYCLES, COUNTING, 0));
	uint32_t sampler = dev_run(arm_event(INST_RETIRED, SAMPLING, PERIOD));

	spin(WORK_UNIT);
	close(first);
	close(second);
	first = perf_pin(L1D_CACHE, 0);
	spin(WORK_UNIT);
	CHECK_RATE(dev_read(counter), cycles, 2 * WORK_UNIT);
	CHECK_COUNTED(sampler, 2 * WORK_UNIT);
	CHECK_RATE(perf_value(first), loads, WORK_UNIT);
	CHECK_EQUAL(dev_status(counter).status | reader_finish(sampler).status,
		    0);
	CHECK_SAMPLED(seen.samples, dev_read(sampler), PERIOD);
	close(first);
	dev_release(counter);
	reader_forget(sampler);
}

static void test_scarcity(void)
{
	uint32_t handles[NR_GENERAL + 1];
	int perf[NR_GENERAL];

	for (int i = 0; i < NR_GENERAL; i++)
		perf[i] = perf_pin(INST_RETIRED, 1);
	CHECK_REFUSED(arm_event(INST_RETIRED, COUNTING, 0), ENOSPC, NO_COUNTER);
	for (int i = 0; i < NR_GENERAL; i++) {
		CHECK(perf_value(perf[i]) >= 0);
		close(perf[i]);
	}

	for (int i = 0; i < NR_GENERAL; i++)
		handles[i] = dev_run(arm_event(INST_RETIRED, COUNTING, 0));
	handles[NR_GENERAL] = dev_run(arm_event(CYCLES, COUNTING, 0));
	perf[0] = perf_pin(INST_RETIRED, 0);
	spin(WORK_UNIT);
	CHECK_EQUAL(perf_value(perf[0]), -1);
	CHECK_RATE(dev_read(handles[NR_GENERAL]), cycles, WORK_UNIT);
	for (int i = 0; i < NR_GENERAL; i++)
		CHECK_COUNTED(handles[i], WORK_UNIT);
	for (int i = 0; i <= NR_GENERAL; i++)
		dev_release(handles[i]);
	close(perf[0]);
}

static struct rated own;
static volatile int *nr_ready;

static void take_turns(void)
{
	uint32_t handle;

	dev_open();
	handle = dev_allocate(arm_event(own.event, COUNTING, 0));
	__sync_fetch_and_add(nr_ready, 1);
	WAIT_UNTIL(*nr_ready == NR_OWNERS);
	dev_start(handle);
	for (int i = 0; i < NR_TURNS; i++) {
		spin(TURN);
		if (i % 4 == 1)
			close(perf_pin(BUS_CYCLES, 0));
		sched_yield();
	}
	CHECK_RATE(dev_read(handle), own, (long long)NR_TURNS * TURN);
	CHECK_EQUAL(dev_status(handle).status, 0);
}

/* Two or three owners share each row, and count different events on it. */
static void test_shared_rows(void)
{
	struct child children[NR_OWNERS];

	nr_ready = shared_memory(sizeof(*nr_ready));
	for (int i = 0; i < NR_OWNERS; i++) {
		own = mixed[i % (sizeof(mixed) / sizeof(*mixed))];
		children[i] = hold_child(take_turns);
		let_go(children[i]);
		WAIT_UNTIL(*nr_ready == i + 1);
	}
	for (int i = 0; i < NR_OWNERS; i++)
		reap(children[i].pid);
}

/* With this limit, the kernel throttles a perf event at each of its interrupts. */
static void test_throttle(void)
{
	uint32_t sampler;

	write_text("/proc/sys/kernel/perf_cpu_time_max_percent", "99");
	write_text("/proc/sys/kernel/perf_event_max_sample_rate", "1");
	sampler = dev_run(arm_event(INST_RETIRED, SAMPLING, PERIOD));
	spin(WORK_UNIT);
	CHECK_COUNTED(sampler, WORK_UNIT);
	CHECK_EQUAL(reader_finish(sampler).status, 0);
	CHECK_SAMPLED(seen.samples, dev_read(sampler), PERIOD);
}

int main(void)
{
	lift_throttles();
	pin_to(0);
	test_shared_rows();
	dev_open();
	reader_open(0);
	test_moves();
	test_scarcity();
	test_throttle();
	return 0;
}
