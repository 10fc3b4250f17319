// SPDX-License-Identifier: BSD-2-Clause
/*
 * Owners that sample at the shortest period are killed at every stage of their
 * lives, and leave neither a counter nor memory behind.
 * lab: four-cpus four-cpus-shared
 */
#include "lib/storm.h"

#define RING_BYTES 65536
#define STAGES	   9

static uint32_t mode;
static int round_number, stage, ready[2];

static void reach_stage(void)
{
	if (stage++ == round_number % STAGES)
		CHECK_OK(write(ready[1], "", 1));
}

/* The signal comes somewhat after the stage at which it is asked for. */
static void victim(void)
{
	struct hwpmc_allocate request =
		instructions(mode, HWPMC_F_USER | HWPMC_F_CALLCHAIN, 1);
	int cpu = round_number % NR_CPUS;
	uint32_t handle;

	reader.on_sample = NULL;
	pin_to(cpu);
	dev_open();
	reach_stage();
	reader_open(RING_BYTES);
	reach_stage();
	request.cpu = mode == CPU_SAMPLING ? (uint32_t)cpu : HWPMC_CPU_ANY;
	handle = dev_allocate(request);
	reach_stage();
	dev_start(handle);
	for (int i = 0; i < 4 * STAGES; i++) {
		spin(20000);
		reach_stage();
		if (i % 4 == 0)
			reader_drain();
	}
	pause();
}

static long long available_bytes(void)
{
	const char *line = strstr(read_text("/proc/meminfo"), "MemAvailable:");

	CHECK(line);
	return 1024 * strtoll(strchr(line, ' '), NULL, 10);
}

static void kill_victims(int rounds)
{
	char byte;

	workers_start();
	for (round_number = 0; round_number < rounds; round_number++) {
		struct child child;

		CHECK_OK(pipe(ready));
		child = hold_child(victim);
		close(ready[1]);
		let_go(child);
		CHECK_EQUAL(read(ready[0], &byte, 1), 1);
		kill_child(child.pid);
		close(ready[0]);
		/*
		 * By the time that the victim is reaped, only the workers' PMCs
		 * are left.
		 */
		CHECK_EQUAL(dev_busy_rows(), 2);
		if (round_number % STAGES == 0)
			workers_await_progress();
	}
	workers_finish();
}

int main(int argc, char **argv)
{
	int rounds = storm_begin(argc, argv, 2 * STAGES, 1000);
	long long available = available_bytes();

	lift_kernel_throttle();
	accounting.other_owners = true;
	mode = SAMPLING;
	kill_victims(rounds / 2);
	/* In shared mode, the perf events run a little longer than the PMCs. */
	accounting.stray_overflows = !check_expect_direct();
	mode = CPU_SAMPLING;
	kill_victims(rounds / 2);
	/* No leak detector sees pages. The full storm's rings have 250 MiB. */
	WAIT_UNTIL(available - available_bytes() < 100 << 20);
	return 0;
}
