// SPDX-License-Identifier: BSD-2-Clause
/*
 * In shared mode, a count includes the child events of exited and of live
 * descendants. A child that inherits from an evicted event gets a new one.
 * lab: amd-and-intel-shared
 */
#include "device.h"
#include "guest.h"

#define NR_RIVALS 8

static int spun[2], may_exit[2];

static void pass_byte(int pipe_ends[2])
{
	CHECK_EQUAL(write(pipe_ends[1], "", 1), 1);
}

static void await_byte(int pipe_ends[2])
{
	char byte;

	CHECK_EQUAL(read(pipe_ends[0], &byte, 1), 1);
}

static void grandchild(void)
{
	spin(10 * MILLION);
	pass_byte(spun);
	await_byte(may_exit);
}

static void child_with_child(void)
{
	spin(10 * MILLION);
	run_in_child(grandchild);
}

static uint32_t count_descendants(void)
{
	return dev_run(
		instructions(COUNTING, HWPMC_F_USER | HWPMC_F_DESCENDANTS, 0));
}

/* A read and a stop sum the child events by different routes. */
static void test_sums(void)
{
	uint32_t handle = count_descendants();
	struct child child;

	run_in_child(spin_a_million);
	CHECK_COUNTED(handle, MILLION);

	child = hold_child(child_with_child);
	let_go(child);
	await_byte(spun);
	CHECK_COUNTED(handle, 21 * MILLION);
	dev_stop(handle);
	CHECK_COUNTED(handle, 21 * MILLION);
	CHECK_EQUAL(dev_status(handle).status, 0);
	pass_byte(may_exit);
	reap(child.pid);
	dev_release(handle);
}

/* A CPU's pinned events come before a thread's, so they evict this thread's. */
static void evict_own_event(void)
{
	int rivals[NR_RIVALS];

	for (int i = 0; i < NR_RIVALS; i++)
		CHECK_OK(rivals[i] = perf_open(-1, 1, true));
	pin_to(1);
	pin_to(0);
	for (int i = 0; i < NR_RIVALS; i++)
		close(rivals[i]);
}

static void test_evicted_parent(void)
{
	uint32_t handle = count_descendants();
	struct child child;

	evict_own_event();
	child = hold_child(spin_forever);
	let_go(child);
	/* This is far more than the polling itself can add. */
	WAIT_UNTIL(dev_read(handle) > 50 * MILLION);
	CHECK_EQUAL(dev_status(handle).status,
		    HWPMC_STATUS_EVICTED | HWPMC_STATUS_GAP);
	kill_child(child.pid);
	dev_release(handle);
}

int main(void)
{
	CHECK_OK(pipe(spun));
	CHECK_OK(pipe(may_exit));
	dev_open();
	pin_to(0);
	test_sums();
	test_evicted_parent();
	return 0;
}
