// SPDX-License-Identifier: BSD-2-Clause
/*
 * A user without CAP_PERFMON measures only user mode, and sees neither a kernel
 * address nor other users' PMCs.
 * lab: each-mode late-nmi
 */
#include <sys/syscall.h>

#include "lib/user.h"

/*
 * This counts the samples that were taken where the kernel knows no user address.
 */
static long long nr_nowhere;

static void refusals(void)
{
	struct hwpmc_kernel_symbol symbol = { .address = 0xffffffff81000000 };
	struct hwpmc_row_admin admin = { .row_flags = HWPMC_ROW_DISABLED };
	uint32_t handle = dev_counter(0);

	CHECK_EQUAL(dev_info().flags, 0);
	CHECK_REFUSED(instructions(CPU_COUNTING, HWPMC_F_USER, 0), EPERM,
		      PRIVILEGE);
	CHECK_REFUSED(instructions(COUNTING, HWPMC_F_KERNEL, 0), EPERM,
		      PRIVILEGE);
	CHECK_REFUSED(instructions(SAMPLING, HWPMC_F_IRQOFF, 0), EPERM,
		      PRIVILEGE);
	CHECK_REFUSED(soft_event(HWPMC_SOFT_INTR_ALL, COUNTING, 0, 0), EPERM,
		      PRIVILEGE);
	CHECK_REFUSED(soft_event(HWPMC_SOFT_LOCK_FAILED, COUNTING, 0, 0), EPERM,
		      PRIVILEGE);
	CHECK_ERRNO(DEV_TRY(KERNEL_SYMBOL, &symbol), EPERM);
	CHECK_ERRNO(DEV_TRY(ROW_ADMIN, &admin), EPERM);
	CHECK_ERRNO(dev_try_attach(handle, HWPMC_TARGET_CGROUP, 0,
				   open("/sys/fs/cgroup", O_RDONLY)),
		    EPERM);
	dev_release(handle);
}

/* Root has a PMC during this check, and its details must stay hidden. */
static void sees_no_other_user(void)
{
	CHECK_EQUAL(dev_busy_rows(), 1);
	for (uint32_t row = dev_info().nr_rows; row--;) {
		struct hwpmc_row_info info = { .row = row };

		CHECK_OK(DEV_TRY(ROW_INFO, &info));
		CHECK(!info.row_flags && !info.owner && !info.config);
	}
}

static void check_sample(const struct hwpmc_record_sample *sample)
{
	CHECK_EQUAL(sample->nr_kernel, 0);
	CHECK_EQUAL(sample->pid, getpid());
	nr_nowhere += !sample_frames(sample)[0];
}

/*
 * Late NMIs and context switches are seen in the kernel, yet must give user
 * frames.
 */
static void samples_in_user_mode(struct hwpmc_allocate request)
{
	uint32_t handle;

	request.flags = HWPMC_F_CALLCHAIN | HWPMC_F_USERCALLCHAIN;
	handle = dev_run(request);
	for (int i = 0; i < 20000; i++) {
		/*
		 * Without this loop, late NMIs would all land on the same few
		 * instructions.
		 */
		spin(300);
		syscall(SYS_getppid);
		if (i % 1000 == 0)
			run_in_child(spin_a_million);
	}
	reader_finish(handle);
	CHECK(seen.samples > 0);
	CHECK_BETWEEN(nr_nowhere, 0, seen.samples / 10);
	nr_nowhere = 0;
	reader_forget(handle);
}

static void as_user(void)
{
	struct hwpmc_allocate unqualified = instructions(COUNTING, 0, 0);

	become_user(NOBODY);
	dev_open();
	refusals();
	sees_no_other_user();

	CHECK_OK(DEV_TRY(ALLOCATE, &unqualified));
	CHECK_EQUAL(unqualified.flags, HWPMC_F_USER);
	dev_start(unqualified.handle);
	spin_a_million();
	for (int i = 0; i < 500; i++)
		syscall(SYS_getppid);
	CHECK_COUNTED(unqualified.handle, MILLION);

	reader_open(0);
	reader.on_sample = check_sample;
	samples_in_user_mode(instructions(SAMPLING, 0, 5003));
	samples_in_user_mode(
		soft_event(HWPMC_SOFT_SCHED_SWITCH, SAMPLING, 0, 1));
	samples_in_user_mode(
		soft_event(HWPMC_SOFT_PAGE_FAULT_ALL, SAMPLING, 0, 1));
	samples_in_user_mode(soft_event(HWPMC_SOFT_CLOCK_PROF, SAMPLING, 0, 2));
}

int main(void)
{
	lift_throttles();
	let_users_in();
	dev_open();
	dev_run(instructions(CPU_COUNTING, 0, 0));
	run_in_child(as_user);
	return 0;
}
