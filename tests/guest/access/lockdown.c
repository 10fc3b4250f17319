// SPDX-License-Identifier: BSD-2-Clause
/*
 * Confidentiality lockdown stops even root's PMCs that watch the kernel, and new
 * ones are refused.
 * lab: lockdown
 */
#include "lib/user.h"

#define LOCKDOWN "/sys/kernel/security/lockdown"

int main(void)
{
	struct hwpmc_kernel_symbol symbol = { .address = 0xffffffff81000000 };
	struct hwpmc_allocate unqualified = instructions(COUNTING, 0, 0);
	uint32_t early, running[2], harmless;

	shell("mount -t securityfs none /sys/kernel/security");
	dev_open();
	reader_open(0);
	write_text(LOCKDOWN, "integrity");
	CHECK(dev_info().flags & HWPMC_INFO_KERNEL);
	early = dev_allocate(instructions(SAMPLING, HWPMC_F_CALLCHAIN, 100000));
	running[0] = dev_run(instructions(COUNTING, 0, 0));
	running[1] = dev_run(instructions(CPU_SAMPLING, 0, 10 * MILLION));
	harmless = dev_run(instructions(COUNTING, HWPMC_F_USER, 0));
	/*
	 * The module must notice a lockdown that comes after its first periodic
	 * check.
	 */
	sleep(2);

	write_text(LOCKDOWN, "confidentiality");
	for (int i = 0; i < 2; i++) {
		WAIT_UNTIL(dev_status(running[i]).state == HWPMC_STATE_STOPPED);
		CHECK_EQUAL(dev_status(running[i]).status,
			    HWPMC_STATUS_LOCKDOWN);
	}
	CHECK_EQUAL(dev_status(harmless).state, HWPMC_STATE_RUNNING);
	CHECK_EQUAL(dev_info().flags, HWPMC_INFO_PRIVILEGED);
	CHECK_REFUSED(instructions(COUNTING, HWPMC_F_KERNEL, 0), EPERM,
		      LOCKDOWN);
	CHECK_REFUSED(soft_event(HWPMC_SOFT_LOCK_FAILED, COUNTING, 0, 0), EPERM,
		      LOCKDOWN);
	/*
	 * Even sampling in user mode is refused, since it records mappings by a
	 * kprobe.
	 */
	CHECK_REFUSED(instructions(SAMPLING, HWPMC_F_USER, 0), EPERM, LOCKDOWN);
	CHECK_ERRNO(DEV_TRY(KERNEL_SYMBOL, &symbol), EPERM);
	CHECK_ERRNO(dev_try_handle(HWPMC_IOC_START, early), EPERM);

	CHECK_OK(DEV_TRY(ALLOCATE, &unqualified));
	CHECK_EQUAL(unqualified.flags, HWPMC_F_USER);
	dev_start(unqualified.handle);
	spin_a_million();
	CHECK_COUNTED(unqualified.handle, MILLION);
	return 0;
}
