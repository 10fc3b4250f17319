// SPDX-License-Identifier: BSD-2-Clause
/*
 * A user attaches only where the kernel's ptrace check, with Yama, has passed.
 * lab: each-mode
 */
#include <sys/prctl.h>
#include <sys/wait.h>

#include "lib/user.h"

#define YAMA "/proc/sys/kernel/yama/ptrace_scope"

static pid_t same_user, other_user, undumpable;
static int roots_proof;

static pid_t start_sleeper(uid_t id, bool dumpable)
{
	pid_t pid = fork();

	CHECK_OK(pid);
	if (!pid) {
		become_user(id);
		CHECK_OK(prctl(PR_SET_DUMPABLE, dumpable));
		CHECK_OK(prctl(PR_SET_PDEATHSIG, SIGKILL));
		raise(SIGSTOP);
		_exit(0);
	}
	CHECK_OK(waitpid(pid, NULL, WUNTRACED));
	return pid;
}

static uint32_t log_in(void)
{
	become_user(NOBODY);
	dev_open();
	return dev_counter(0);
}

static void false_proofs(void)
{
	uint32_t handle = log_in();
	int proofs[] = { -1, roots_proof, open_proof(getpid()), dev_fd,
			 open("/proc/self/maps", O_RDONLY) };

	for (size_t i = 0; i < sizeof(proofs) / sizeof(*proofs); i++)
		CHECK_ERRNO(dev_try_attach(handle, HWPMC_TARGET_PROCESS,
					   same_user, proofs[i]),
			    EPERM);
	CHECK_ERRNO(dev_try_attach(handle, HWPMC_TARGET_THREAD, same_user, -1),
		    EPERM);
	CHECK_ERRNO(dev_try_attach(handle, HWPMC_TARGET_PROCESS, same_user,
				   999),
		    EBADF);
	CHECK_ERRNO(try_attach_with_proof(handle, other_user), EPERM);
	CHECK_ERRNO(try_attach_with_proof(handle, undumpable), EPERM);
	CHECK_ERRNO(try_attach_with_proof(handle, 1), EPERM);
	CHECK_ERRNO(try_attach_with_proof(handle, 2), EPERM);
	CHECK_OK(try_attach_with_proof(handle, same_user));
}

static void children_only(void)
{
	uint32_t handle = log_in();
	struct child child = hold_child(spin_a_million);

	CHECK_ERRNO(try_attach_with_proof(handle, same_user), EPERM);
	CHECK_OK(try_attach_with_proof(handle, child.pid));
	dev_start(handle);
	finish_child(child);
	CHECK_COUNTED(handle, MILLION);
}

static void self_only(void)
{
	uint32_t handle = log_in();

	CHECK_ERRNO(try_attach_with_proof(handle,
					  hold_child(spin_a_million).pid),
		    EPERM);
	dev_attach(handle, 0);
}

int main(void)
{
	let_users_in();
	change_setting(YAMA, "0");
	same_user = start_sleeper(NOBODY, true);
	other_user = start_sleeper(NOBODY - 1, true);
	undumpable = start_sleeper(NOBODY, false);
	CHECK_OK(roots_proof = open_proof(same_user));
	run_in_child(false_proofs);
	write_text(YAMA, "1");
	run_in_child(children_only);
	write_text(YAMA, "2");
	run_in_child(self_only);
	return 0;
}
