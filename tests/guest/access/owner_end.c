// SPDX-License-Identifier: BSD-2-Clause
/*
 * The owner's exit, exec or close releases everything, although a child still
 * holds the descriptor.
 * lab: each-mode
 */
#include <sys/prctl.h>
#include <sys/wait.h>

#include "lib/user.h"

static int lifeline[2];

static void set_up(void)
{
	char byte;

	dev_open();
	reader_open(0);
	dev_run(instructions(CPU_SAMPLING, 0, MILLION));
	dev_run(instructions(COUNTING, HWPMC_F_DESCENDANTS, 0));
	if (!fork()) {
		close(lifeline[1]);
		_exit(read(lifeline[0], &byte, 1));
	}
	/* Closing one of two descriptors does not end the owner. */
	close(dup(dev_fd));
	CHECK_EQUAL(dev_busy_rows(), 2);
}

static void by_close(void)
{
	set_up();
	close(dev_fd);
	/* The mapping stays readable. */
	CHECK(reader.pages[0]->data_bytes);
	raise(SIGSTOP);
}

static void by_exec(void)
{
	set_up();
	CHECK_OK(dup2(dev_fd, STDIN_FILENO));
	CHECK_OK(execl("/proc/self/exe", "again", "stop", NULL));
}

static void expect_released(void (*owner)(void))
{
	struct child child = hold_child(owner);
	int status;

	let_go(child);
	CHECK_OK(waitpid(child.pid, &status, WUNTRACED));
	CHECK(!status || WIFSTOPPED(status));
	/* The module releases in the background only after an exec. */
	if (owner == by_exec)
		WAIT_UNTIL(!dev_busy_rows());
	CHECK_EQUAL(dev_busy_rows(), 0);
	if (status)
		kill_child(child.pid);
}

int main(int argc, char **argv)
{
	if (argc > 1 && !strcmp(argv[1], "stop")) {
		dev_fd = STDIN_FILENO;
		CHECK_REFUSED(instructions(COUNTING, 0, 0), EPERM, NONE);
		return raise(SIGSTOP);
	}
	CHECK_OK(prctl(PR_SET_CHILD_SUBREAPER, 1));
	CHECK_OK(pipe(lifeline));
	dev_open();
	expect_released(set_up);
	expect_released(by_close);
	expect_released(by_exec);
	close(lifeline[1]);
	for (int i = 0; i < 3; i++)
		reap(-1);
	return 0;
}
