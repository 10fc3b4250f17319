// SPDX-License-Identifier: BSD-2-Clause
/*
 * An owner's exec ends the threads that were its PMC's last targets. The module
 * sends no SIGIO for that, because the new program has no handler and would die.
 * Nor does the new program inherit an earlier SIGIO that was blocked.
 * lab: each-mode
 */
#include <pthread.h>

#include "device.h"
#include "guest.h"

static volatile pid_t target;

static void ignore(int signal_number)
{
	(void)signal_number;
}

static void *be_target(void *unused)
{
	target = gettid();
	pause();
	return unused;
}

static void own_and_exec(void)
{
	pthread_t thread;

	signal(SIGIO, ignore);
	dev_open();
	CHECK(!pthread_create(&thread, NULL, be_target, NULL));
	WAIT_UNTIL(target);
	CHECK_OK(dev_try_attach(dev_counter(HWPMC_F_SIGIO), HWPMC_TARGET_THREAD,
				target, -1));
	execl("/bin/true", "true", NULL);
	FAIL("exec: %m");
}

static bool sigio_is_pending(void)
{
	sigset_t pending;

	CHECK_OK(sigpending(&pending));
	return sigismember(&pending, SIGIO);
}

static void block_and_exec(void)
{
	struct child child = hold_child(spin_a_million);
	sigset_t sigio;

	signal(SIGIO, ignore);
	sigemptyset(&sigio);
	sigaddset(&sigio, SIGIO);
	CHECK_OK(sigprocmask(SIG_BLOCK, &sigio, NULL));
	dev_open();
	/* hwpmc(4) asks an owner that execs to set this flag. */
	CHECK_OK(fcntl(dev_fd, F_SETFD, FD_CLOEXEC));
	dev_attach(dev_counter(HWPMC_F_SIGIO), child.pid);
	finish_child(child);
	WAIT_UNTIL(sigio_is_pending());
	execl("/proc/self/exe", "exec_sigio", "again", NULL);
	FAIL("exec: %m");
}

int main(int argc, char **argv)
{
	(void)argv;
	if (argc > 1) {
		CHECK(!sigio_is_pending());
		return 0;
	}
	run_in_child(block_and_exec);
	for (int i = 0; i < 10; i++)
		run_in_child(own_and_exec);
	return 0;
}
