// SPDX-License-Identifier: BSD-2-Clause
/*
 * PMCs that follow descendants miss no event of processes that fork and exec.
 * lab: four-cpus four-cpus-shared
 */
#include "lib/storm.h"

/* The grandchild does the work, and outlives its parent. */
static void fork_twice_and_exec(void)
{
	int done[2];
	pid_t pid;
	char byte;

	CHECK_OK(pipe(done));
	CHECK_OK(pid = fork());
	if (!pid) {
		/* NOLINTBEGIN(*vfork,*Vfork): it is what the storm is about. */
		CHECK_OK(pid = vfork());
		if (!pid)
			exec_work_unit();
		/* NOLINTEND(*vfork,*Vfork) */
		_exit(0);
	}
	close(done[1]);
	CHECK_EQUAL(read(done[0], &byte, 1), 0);
	close(done[0]);
	reap(pid);
}

int main(int argc, char **argv)
{
	int rounds = storm_begin(argc, argv, 10, 1000);
	long long work_units;

	lift_kernel_throttle();
	workers = (struct workers){ .work_unit = fork_twice_and_exec,
				    .overhead = 1500,
				    .tasks = 2 };
	workers_start();
	while (rounds--)
		workers_await_progress();
	work_units = workers_finish();
	CHECK_BETWEEN(seen.records[HWPMC_RECORD_EXEC],
		      work_units - seen.lost_others, work_units);
	CHECK_BETWEEN(seen.records[HWPMC_RECORD_FORK],
		      2 * work_units - seen.lost_others, 2 * work_units);
	return 0;
}
