// SPDX-License-Identifier: BSD-2-Clause
/*
 * A descriptor of /dev/pmc gives no privilege to a process that inherits or
 * receives it. Nor does it to its owner, if the owner gained or lost privilege
 * after opening it.
 * lab: each-mode
 */
#include <poll.h>
#include <sys/mman.h>
#include <sys/socket.h>

#include "lib/user.h"

static const uint32_t system_pmc = 1, family_pmc = 2;
static int channel[2];

static void gets_nothing(void)
{
	struct pollfd ready = { .fd = dev_fd, .events = POLLIN };
	struct hwpmc_value value = { .handle = system_pmc };

	CHECK_REFUSED(instructions(COUNTING, HWPMC_F_USER, 0), EPERM, NONE);
	CHECK_ERRNO(DEV_TRY(READ, &value), EPERM);
	CHECK_ERRNO(dev_try_handle(HWPMC_IOC_STOP, system_pmc), EPERM);
	CHECK_ERRNO(dev_try_handle(HWPMC_IOC_RELEASE, family_pmc), EPERM);
	CHECK_ERRNO((long)mmap(NULL, 2L * getpagesize(), PROT_READ, MAP_SHARED,
			       dev_fd, getpagesize()),
		    EPERM);
	CHECK_OK(poll(&ready, 1, 0));
	CHECK_EQUAL(ready.revents, POLLERR);
}

static void descendant(void)
{
	/* The child does not inherit the mapping of the ring. */
	CHECK_ERRNO(msync(reader.pages[0], getpagesize(), MS_ASYNC), ENOMEM);
	gets_nothing();
	CHECK(dev_read(family_pmc) > 0);
	become_user(NOBODY);
	gets_nothing();
	CHECK_ERRNO(dev_try_handle(HWPMC_IOC_STOP, family_pmc), EPERM);
}

/* Sends dev_fd, or receives it. */
static void pass_descriptor(bool send)
{
	union {
		struct cmsghdr header;
		char room[CMSG_SPACE(sizeof(int))];
	} control = { .header = { .cmsg_len = CMSG_LEN(sizeof(int)),
				  .cmsg_level = SOL_SOCKET,
				  .cmsg_type = SCM_RIGHTS } };
	struct msghdr message = { .msg_control = &control,
				  .msg_controllen = sizeof(control) };

	memcpy(CMSG_DATA(&control.header), &dev_fd, sizeof(dev_fd));
	CHECK_OK(send ? sendmsg(channel[0], &message, 0) :
			recvmsg(channel[1], &message, 0));
	memcpy(&dev_fd, CMSG_DATA(&control.header), sizeof(dev_fd));
}

static void recipient(void)
{
	pass_descriptor(false);
	gets_nothing();
	CHECK_ERRNO(dev_try_handle(HWPMC_IOC_STOP, family_pmc), EPERM);
}

static void gains_privilege(void)
{
	CHECK_OK(seteuid(NOBODY));
	dev_open();
	CHECK_OK(seteuid(0));
	CHECK_REFUSED(instructions(CPU_COUNTING, 0, 0), EPERM, PRIVILEGE);
}

static void loses_privilege(void)
{
	uint32_t handle;

	dev_open();
	handle = dev_counter(0);
	become_user(NOBODY);
	CHECK_REFUSED(instructions(CPU_COUNTING, 0, 0), EPERM, PRIVILEGE);
	CHECK_ERRNO(try_attach_with_proof(handle, 1), EPERM);
}

int main(void)
{
	struct child stranger;

	let_users_in();
	CHECK_OK(socketpair(AF_UNIX, SOCK_DGRAM, 0, channel));
	stranger = hold_child(recipient);
	dev_open();
	reader_open(getpagesize());
	/*
	 * The stranger was forked before these PMCs existed, so it assumes their
	 * handles.
	 */
	CHECK_EQUAL(dev_run(instructions(CPU_COUNTING, 0, 0)), system_pmc);
	CHECK_EQUAL(dev_run(instructions(COUNTING, HWPMC_F_DESCENDANTS, 0)),
		    family_pmc);
	run_in_child(descendant);
	pass_descriptor(true);
	finish_child(stranger);
	CHECK_EQUAL(dev_status(system_pmc).state, HWPMC_STATE_RUNNING);
	run_in_child(gains_privilege);
	run_in_child(loses_privilege);
	return 0;
}
