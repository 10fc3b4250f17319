// SPDX-License-Identifier: BSD-2-Clause
/*
 * libpmc tells a user who lacks the module, the device or a privilege what to do,
 * and pmc_attach proves the user's right to debug a target.
 * lab: each-mode
 */
#include "lib/helpers.h"

#include <sched.h>
#include <sys/mount.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <sys/wait.h>

#define NOBODY 65534

static dev_t device;

/* Gives this process an empty /dev of its own. */
static void own_dev(void)
{
	CHECK_OK(unshare(CLONE_NEWNS));
	CHECK_OK(mount(NULL, "/", NULL, MS_REC | MS_PRIVATE, NULL));
	CHECK_OK(mount("none", "/dev", "tmpfs", 0, NULL));
	umask(0);
}

static void become_nobody(mode_t device_mode)
{
	own_dev();
	CHECK_OK(mknod(HWPMC_DEVICE, S_IFCHR | device_mode, device));
	CHECK_OK(setresgid(NOBODY, NOBODY, NOBODY));
	CHECK_OK(setresuid(NOBODY, NOBODY, NOBODY));
	CHECK_OK(prctl(PR_SET_DUMPABLE, 1));
}

static void no_module(void)
{
	pmc_id_t id;

	own_dev();
	PMC_FAILS(pmc_init(), ENOENT, "modprobe hwpmc");
	PMC_FAILS(pmc_allocate("instructions", PMC_MODE_TC, 0, PMC_CPU_ANY,
			       &id),
		  ENOENT, "modprobe hwpmc");
	/* This node is /dev/null under the name of our device. */
	CHECK_OK(mknod(HWPMC_DEVICE, S_IFCHR | 0600, makedev(1, 3)));
	PMC_FAILS(pmc_init(), EPROGMISMATCH, "does not answer");
}

static void no_permission(void)
{
	become_nobody(0600);
	PMC_FAILS(pmc_init(), EACCES, "group pmc");
}

static void refusals(void)
{
	pmc_id_t id;

	become_nobody(0666);
	PMC_FAILS(pmc_allocate("instructions", PMC_MODE_SC, 0, 0, &id), EPERM,
		  "CAP_PERFMON");
	PMC_FAILS(pmc_allocate("instructions,os", PMC_MODE_TC, 0, PMC_CPU_ANY,
			       &id),
		  EPERM, "CAP_PERFMON");
	PMC_FAILS(pmc_disable(0, 0), EPERM, "CAP_SYS_ADMIN");
	id = new_counter(0);
	PMC_FAILS(pmc_attach(id, getppid()), EPERM, "right to debug");
	PMC_FAILS(pmc_attach(id, INT32_MAX), ESRCH, "there is no process");
}

/* Of two children that exist already, one may be debugged. */
static void denied_descendant(void)
{
	struct child open_child, closed_child;
	pmc_id_t id;

	become_nobody(0666);
	open_child = hold_child(spin_a_million);
	CHECK_OK(prctl(PR_SET_DUMPABLE, 0));
	closed_child = hold_child(spin_a_million);
	CHECK_OK(prctl(PR_SET_DUMPABLE, 1));

	id = new_counter(PMC_F_DESCENDANTS);
	PMC_OK(pmc_start(id));
	finish_child(open_child);
	finish_child(closed_child);
	CHECK_BETWEEN(read_count(id), MILLION, MILLION + SLACK);
	CHECK_EQUAL(status_of(id).status, HWPMC_STATUS_DENIED);
}

/* A child that has exited is not a denied one. */
static void zombie_descendant(void)
{
	siginfo_t info;
	pmc_id_t id;
	pid_t zombie;

	become_nobody(0666);
	CHECK_OK(zombie = fork());
	if (!zombie)
		_exit(0);
	CHECK_OK(waitid(P_PID, zombie, &info, WEXITED | WNOWAIT));
	id = new_counter(PMC_F_DESCENDANTS);
	PMC_FAILS(pmc_attach(id, zombie), ESRCH, "exiting");
	PMC_OK(pmc_attach(id, 0));
	CHECK_EQUAL(status_of(id).status, 0);
}

int main(void)
{
	struct stat status;

	CHECK_OK(stat(HWPMC_DEVICE, &status));
	device = status.st_rdev;
	run_in_child(no_module);
	run_in_child(no_permission);
	run_in_child(refusals);
	run_in_child(denied_descendant);
	run_in_child(zombie_descendant);
	return 0;
}
