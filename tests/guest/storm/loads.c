// SPDX-License-Identifier: BSD-2-Clause
/*
 * The module is unloaded as soon as its last owner has gone, and loaded again,
 * while others are trying to open it.
 * lab: four-cpus four-cpus-shared
 */
#include "lib/storm.h"

static void knock(void)
{
	for (;; usleep(20000)) {
		dev_fd = open(HWPMC_DEVICE, O_RDWR);
		if (dev_fd < 0) {
			CHECK(errno == ENOENT || errno == ENODEV ||
			      errno == ENXIO);
			continue;
		}
		dev_start(dev_counter(0));
		close(dev_fd);
	}
}

int main(int argc, char **argv)
{
	int rounds = storm_begin(argc, argv, 3, 200);

	lift_kernel_throttle();
	shell_at_end("[ -e /dev/pmc ] || insmod \"$HWPMC_KO\"");
	while (rounds--) {
		struct child knocker;

		workers_start();
		workers_await_progress();
		CHECK_ERRNO(unload_module("hwpmc"), EWOULDBLOCK);
		workers_finish();

		knocker = hold_child(knock);
		let_go(knocker);
		WAIT_UNTIL(!unload_module("hwpmc"));
		CHECK_OK(load_module("HWPMC_KO", ""));
		kill_child(knocker.pid);
	}
	check_counters_free();
	return 0;
}
