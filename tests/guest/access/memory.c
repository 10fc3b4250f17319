// SPDX-License-Identifier: BSD-2-Clause
/*
 * All of a user's owners share one bound on kernel memory.
 * lab: each-mode
 */
#include <pthread.h>

#include "lib/user.h"

#define KIB 1024

static int try_rings(uint32_t bytes)
{
	struct hwpmc_rings rings = { .data_bytes = bytes };

	return DEV_TRY(RINGS_CREATE, &rings);
}

static void second_owner(void)
{
	dev_open();
	CHECK_ERRNO(try_rings(256 * KIB), EDQUOT);
}

static void rings(void)
{
	become_user(NOBODY);
	dev_open();
	CHECK_ERRNO(try_rings(512 * KIB), EDQUOT);
	reader_open(256 * KIB);
	run_in_child(second_owner);
	reader_close();
	reader_open(256 * KIB);

	/*
	 * A mapping keeps the rings' memory alive, so the user is still charged
	 * for it.
	 */
	CHECK_OK(DEV_TRY(RINGS_DESTROY, &(struct hwpmc_plain){ 0 }));
	CHECK_ERRNO(try_rings(256 * KIB), EDQUOT);
}

static void owners(void)
{
	int count = 0;

	become_user(NOBODY - 1);
	while (open(HWPMC_DEVICE, O_RDWR) >= 0)
		count++;
	CHECK_EQUAL(errno, EDQUOT);
	CHECK_BETWEEN(count, 10, 256);
}

static void *idle(void *result)
{
	pause();
	return result;
}

/* A thread that the PMC cannot follow for lack of memory is reported. */
static void threads(void)
{
	struct hwpmc_status status;
	pthread_t thread;
	uint32_t handle;

	become_user(NOBODY - 2);
	dev_open();
	handle = dev_run(instructions(COUNTING, 0, 0));
	for (int i = 0; i < 100; i++)
		CHECK(!pthread_create(&thread, NULL, idle, NULL));
	status = dev_status(handle);
	CHECK(status.status & HWPMC_STATUS_UNTRACKED);
	CHECK_EQUAL(status.nr_threads + status.untracked, 101);
}

int main(void)
{
	let_users_in();
	change_setting(PARAMETERS "user_memory_kb", "1024");
	run_in_child(rings);
	run_in_child(owners);
	write_text(PARAMETERS "user_memory_kb", "64");
	run_in_child(threads);
	dev_open();
	CHECK_OK(try_rings(4096 * KIB));
	return 0;
}
