// SPDX-License-Identifier: BSD-2-Clause
/*
 * Process ids are those of the owner's pid namespace, and capabilities that are
 * held in a user namespace grant nothing.
 * lab: each-mode
 */
#include <sched.h>

#include "lib/user.h"

static pid_t outsider, expected;
static long long nr_expected, nr_nameless;

static void sort_sample(const struct hwpmc_record_sample *sample)
{
	CHECK_EQUAL(sample->tid, sample->pid);
	nr_expected += sample->pid == expected;
	nr_nameless += !sample->pid;
	CHECK(getpid() != 1 || sample->pid <= expected);
}

/*
 * The work runs without preemption, since each further time slice could gain or
 * lose a sample of a system PMC.
 */
static void work(void)
{
	take_priority();
	spin_a_million();
}

static void sample_child(uint32_t mode, struct child child)
{
	uint32_t handle =
		dev_allocate(instructions(mode, HWPMC_F_USER, 100000));

	expected = child.pid;
	nr_expected = nr_nameless = 0;
	if (mode == SAMPLING)
		dev_attach(handle, child.pid);
	dev_start(handle);
	finish_child(child);
	if (mode == CPU_SAMPLING)
		WAIT_UNTIL((reader_drain(), nr_nameless));
	reader_finish(handle);
	CHECK_BETWEEN(nr_expected, 9, 11);
	reader_forget(handle);
}

static void open_reader(void)
{
	dev_open();
	reader_open(0);
	reader.on_sample = sort_sample;
}

static void inside(void)
{
	CHECK_EQUAL(getpid(), 1);
	open_reader();
	CHECK_ERRNO(dev_try_attach(dev_counter(0), HWPMC_TARGET_PROCESS,
				   outsider, -1),
		    ESRCH);
	sample_child(SAMPLING, hold_child(work));
	sample_child(CPU_SAMPLING, hold_child(work));
}

static void owner_inside(void)
{
	CHECK_OK(unshare(CLONE_NEWPID));
	run_in_child(inside);
}

static void target_inside(void)
{
	open_reader();
	CHECK_OK(unshare(CLONE_NEWPID));
	sample_child(SAMPLING, hold_child(work));
}

static void root_of_nothing(void)
{
	become_user(NOBODY);
	CHECK_OK(unshare(CLONE_NEWUSER));
	dev_open();
	CHECK_REFUSED(instructions(CPU_COUNTING, 0, 0), EPERM, PRIVILEGE);
	CHECK_REFUSED(instructions(COUNTING, HWPMC_F_KERNEL, 0), EPERM,
		      PRIVILEGE);
	CHECK_ERRNO(try_attach_with_proof(dev_counter(0), outsider), EPERM);
}

int main(void)
{
	struct child busy;

	lift_throttles();
	let_users_in();
	pin_to(0);
	busy = hold_child(spin_forever);
	outsider = busy.pid;
	let_go(busy);
	run_in_child(owner_inside);
	run_in_child(target_inside);
	run_in_child(root_of_nothing);
	kill_child(outsider);
	return 0;
}
