// SPDX-License-Identifier: BSD-2-Clause
/*
 * perf and the NMI watchdog come and go: before us, after us, and in a race with
 * us. Whoever is given a counter is given the right count.
 * lab: four-cpus
 */
#include "lib/storm.h"

#define WATCHDOG "/proc/sys/kernel/nmi_watchdog"

static int *perf_outcomes; /* refused, counted */

static void use_perf(void)
{
	for (int i = 0; i < 4; i++) {
		int perf = perf_open(0, -1, true);
		uint64_t count;

		perf_outcomes[perf >= 0]++;
		if (perf < 0) {
			CHECK_EQUAL(errno, EBUSY);
			continue;
		}
		spin(WORK_UNIT);
		CHECK_EQUAL(read(perf, &count, sizeof(count)), sizeof(count));
		CHECK_BETWEEN(count, WORK_UNIT, WORK_UNIT + 200);
		close(perf);
	}
}

static void flick_watchdog(void)
{
	write_text(WATCHDOG, "0");
	write_text(WATCHDOG, "1");
	write_text(WATCHDOG, "0");
}

enum order {
	WATCHDOG_FIRST,
	WE_FIRST,
	RACE,
	ORDERS
};

static void meet(enum order order)
{
	struct child perf = hold_child(use_perf);
	struct child watchdog = hold_child(flick_watchdog);

	if (order == WATCHDOG_FIRST)
		write_text(WATCHDOG, "1");
	if (order != RACE)
		workers_start();
	let_go(perf);
	let_go(watchdog);
	if (order == RACE)
		workers_start();
	else
		CHECK_EQUAL(accounting.backend, order == WE_FIRST ?
							HWPMC_BACKEND_DIRECT :
							HWPMC_BACKEND_SHARED);
	workers_await_progress();
	reap(perf.pid);
	reap(watchdog.pid);
	workers_await_progress();
	workers_finish();
}

int main(int argc, char **argv)
{
	int rounds = storm_begin(argc, argv, 2 * ORDERS, 50 * ORDERS);

	lift_kernel_throttle();
	change_setting(WATCHDOG, "0");
	perf_outcomes = shared_memory(2 * sizeof(*perf_outcomes));
	accounting.any_backend = true;
	for (int round = 0; round < rounds; round++)
		meet(round % ORDERS);
	printf("perf was refused %d times and counted %d times\n",
	       perf_outcomes[0], perf_outcomes[1]);
	CHECK(perf_outcomes[0] && perf_outcomes[1]);
	accounting.any_backend = false;
	check_counters_free();
	return 0;
}
