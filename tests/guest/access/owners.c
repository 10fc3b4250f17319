// SPDX-License-Identifier: BSD-2-Clause
/*
 * Each ordinary user may have only so many owners, and one that has ended stops
 * counting against the limit.
 * lab: amd-6.12-direct
 */
#include "lib/user.h"

#define DEFAULT_LIMIT 256

static void another_user(void)
{
	become_user(NOBODY - 1);
	dev_open();
}

static void fill(void)
{
	become_user(NOBODY);
	for (int i = 0; i < DEFAULT_LIMIT; i++)
		dev_open();
	CHECK_ERRNO(open(HWPMC_DEVICE, O_RDWR), EUSERS);
	for (int i = 0; i < 10; i++) {
		close(dev_fd);
		dev_open();
	}
	shell("pmcstat -p instructions true 2>&1 | grep 'too many.*user_owners'");
	raise(SIGSTOP);
}

int main(void)
{
	struct child user;

	let_users_in();
	user = hold_child(fill);
	let_go(user);
	await_stop(user.pid);
	run_in_child(another_user);
	for (int i = 0; i <= DEFAULT_LIMIT; i++)
		dev_open();
	kill_child(user.pid);
	return 0;
}
