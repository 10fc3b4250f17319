// SPDX-License-Identifier: BSD-2-Clause
/* Helpers for the tests in which an ordinary user attaches to a process. */
#include "user.h"

#include <sys/wait.h>

int open_proof(pid_t pid)
{
	char path[32];

	snprintf(path, sizeof(path), "/proc/%d/mem", pid);
	return open(path, O_RDONLY);
}

int try_attach_with_proof(uint32_t handle, pid_t pid)
{
	return dev_try_attach(handle, HWPMC_TARGET_PROCESS, pid,
			      open_proof(pid));
}

void await_stop(pid_t pid)
{
	int status;

	CHECK_OK(waitpid(pid, &status, WUNTRACED));
	CHECK(WIFSTOPPED(status));
}
