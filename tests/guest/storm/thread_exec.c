// SPDX-License-Identifier: BSD-2-Clause
/*
 * A thread that is not the leader execs, and so takes over the id of its
 * process: in targets, in their descendants, and in owners.
 * lab: four-cpus four-cpus-shared
 */
#include <pthread.h>
#include <sys/syscall.h>

#include "lib/storm.h"

#define OVERHEAD 10000 /* instructions, for making two threads */

static void *sleep_on(void *unused)
{
	pause();
	return unused;
}

static void *exec_on(void *unused)
{
	exec_work_unit();
	return unused;
}

/* Half of the leaders have exited by then. */
static void exec_from_a_thread(void)
{
	pthread_t thread;

	CHECK(!pthread_create(&thread, NULL, sleep_on, NULL));
	CHECK(!pthread_create(&thread, NULL, exec_on, NULL));
	if (getpid() % 2)
		syscall(SYS_exit, 0);
	pause();
}

static void work_unit(void)
{
	pid_t pid = fork();

	CHECK_OK(pid);
	if (!pid)
		exec_from_a_thread();
	reap(pid);
}

static void own_and_exec(void)
{
	dev_open();
	dev_start(dev_counter(0));
	exec_from_a_thread();
}

static void follow_a_target(void)
{
	struct child target;
	uint32_t handle;

	dev_open();
	target = hold_child(exec_from_a_thread);
	handle = dev_counter(0);
	dev_attach(handle, target.pid);
	dev_start(handle);
	finish_child(target);
	CHECK_BETWEEN(dev_read(handle), WORK_UNIT, WORK_UNIT + OVERHEAD);
	CHECK_EQUAL(dev_status(handle).nr_threads, 0);
}

int main(int argc, char **argv)
{
	int rounds = storm_begin(argc, argv, 4, 200);

	lift_kernel_throttle();
	workers = (struct workers){ .work_unit = work_unit,
				    .overhead = OVERHEAD,
				    .tasks = 3 };
	workers_start();
	while (rounds--) {
		run_in_child(own_and_exec);
		run_in_child(follow_a_target);
		workers_await_progress();
	}
	workers_finish();
	return 0;
}
