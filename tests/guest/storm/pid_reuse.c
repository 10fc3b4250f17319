// SPDX-License-Identifier: BSD-2-Clause
/*
 * A process that is given the pid of a dead target is not counted, and one that
 * is given the pid of a dead owner gets nothing from its descriptor.
 * lab: four-cpus four-cpus-shared
 */
#include <linux/sched.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include "lib/storm.h"

#define OWNERS_FD 100

/*
 * Starts a child with this pid, or any if it is zero. The child stops itself
 * first.
 */
static pid_t spawn_as(pid_t pid, uint64_t flags, void (*body)(void))
{
	struct clone_args args = {
		.flags = flags,
		.exit_signal = SIGCHLD,
		.set_tid = pid ? (uintptr_t)&pid : 0,
		.set_tid_size = pid != 0,
	};
	pid_t child = syscall(SYS_clone3, &args, sizeof(args));

	CHECK_OK(child);
	if (!child) {
		kill(getpid(), SIGSTOP);
		body();
		_exit(0);
	}
	CHECK_OK(waitpid(child, NULL, WUNTRACED));
	return child;
}

static void finish(pid_t pid)
{
	CHECK_OK(kill(pid, SIGCONT));
	reap(pid);
}

static void work_unit(void)
{
	spin(WORK_UNIT);
}

static void reuse_a_target(void)
{
	pid_t pid = spawn_as(0, 0, work_unit);
	struct hwpmc_target target = { .id = pid, .fd = -1 };
	long long count;

	dev_open();
	target.handle = dev_counter(0);
	dev_attach(target.handle, pid);
	dev_start(target.handle);
	finish(pid);
	count = dev_read(target.handle);
	CHECK_BETWEEN(count, WORK_UNIT, WORK_UNIT + 100);

	spawn_as(pid, 0, work_unit);
	CHECK_ERRNO(DEV_TRY(DETACH, &target), ESRCH);
	finish(pid);
	CHECK_EQUAL(dev_read(target.handle), count);
	CHECK_EQUAL(dev_status(target.handle).status, HWPMC_STATUS_NO_TARGETS);

	dev_stop(target.handle);
	dev_attach(target.handle, spawn_as(pid, 0, work_unit));
	dev_start(target.handle);
	finish(pid);
	CHECK_EQUAL(dev_read(target.handle), 2 * count);
}

/* Its table of descriptors is its parent's, so its exit closes nothing. */
static void own(void)
{
	dev_open();
	CHECK_OK(dup2(dev_fd, OWNERS_FD));
	close(dev_fd);
	dev_fd = OWNERS_FD;
	dev_start(dev_counter(0));
}

static void pose_as_owner(void)
{
	dev_fd = OWNERS_FD;
	CHECK_ERRNO(DEV_TRY(INFO, &(struct hwpmc_info){ 0 }), EPERM);
	CHECK_ERRNO(DEV_TRY(READ, &(struct hwpmc_value){ .handle = 1 }), EPERM);
}

static void reuse_an_owner(void)
{
	pid_t pid = spawn_as(0, CLONE_FILES, own);

	finish(pid);
	finish(spawn_as(pid, 0, pose_as_owner));
	WAIT_UNTIL(dev_busy_rows() == 2);
	close(OWNERS_FD);
}

int main(int argc, char **argv)
{
	int rounds = storm_begin(argc, argv, 4, 200);

	lift_kernel_throttle();
	workers_start();
	while (rounds--) {
		run_in_child(reuse_a_target);
		reuse_an_owner();
		workers_await_progress();
	}
	workers_finish();
	return 0;
}
