// SPDX-License-Identifier: BSD-2-Clause
/*
 * Unknown flags, reserved fields, and requests that make no sense are refused.
 * lab: each-mode
 */
#include <sys/mman.h>

#include "guest.h"
#include "reader.h"

#define FAILS(name, type, error, ...)                                       \
	CHECK_ERRNO(DEV_TRY(name, (&(struct hwpmc_##type){ __VA_ARGS__ })), \
		    error)
#define UNKNOWN (1U << 31)

static void allocations(void)
{
	struct hwpmc_allocate request = instructions(COUNTING, 0, 0);

	CHECK_REFUSED(instructions(COUNTING, UNKNOWN, 0), EINVAL, NONE);
	CHECK_REFUSED(instructions(4, 0, 0), EINVAL, NONE);
	CHECK_REFUSED(on_cpu(0, request), EINVAL, NONE);
	CHECK_REFUSED(on_cpu(1000, instructions(CPU_COUNTING, 0, 0)), EINVAL,
		      NONE);
	CHECK_REFUSED(instructions(COUNTING, HWPMC_F_FREQUENCY, 1), EINVAL,
		      NONE);
	CHECK_REFUSED(instructions(SAMPLING, 0, -1), EINVAL, NONE);
	CHECK_REFUSED(instructions(SAMPLING, HWPMC_F_FREQUENCY, 0), EINVAL,
		      FREQUENCY);
	CHECK_REFUSED(instructions(SAMPLING, HWPMC_F_FREQUENCY, 1LL << 32),
		      EINVAL, FREQUENCY);
	CHECK_REFUSED(soft_event(63, COUNTING, 0, 0), EINVAL, BAD_EVENT);

	/* The model has neither PEBS nor IBS, and soft events have no NMI. */
	CHECK_REFUSED(instructions(SAMPLING, HWPMC_F_PRECISE, 0), EOPNOTSUPP,
		      NO_PRECISE);
	CHECK_REFUSED(soft_event(0, SAMPLING, HWPMC_F_PRECISE, 0), EOPNOTSUPP,
		      NO_PRECISE);
	CHECK_REFUSED(soft_event(0, SAMPLING, HWPMC_F_IRQOFF, 0), EOPNOTSUPP,
		      NO_NMI);

	/* The privilege, interrupt and enable bits are the module's. */
	for (int bit = 0; bit < 64; bit++) {
		if (bit != 16 && bit != 17 && bit != 20 && bit != 22 &&
		    bit < 36)
			continue;
		request.config ^= 1ULL << bit;
		CHECK_REFUSED(request, EINVAL, BAD_EVENT);
		request.config ^= 1ULL << bit;
	}
	request.class_id = HWPMC_CLASS_P4;
	CHECK_REFUSED(request, ENODEV, NO_CLASS);
	CHECK_EQUAL(dev_busy_rows(), 0);
}

static void on_a_pmc(uint32_t handle)
{
	FAILS(READ, value, ENOENT, .handle = 0);
	FAILS(READ, value, ENOENT, .handle = handle + 1);
	FAILS(READ, value, EINVAL, .handle = handle, .reserved = 1);
	FAILS(SET, value, EINVAL, .handle = handle, .reserved = 1);
	FAILS(ATTACH, target, EINVAL, .handle = handle, .reserved = 1);
	FAILS(ATTACH, target, EINVAL, .handle = handle, .kind = 4);
	FAILS(ATTACH, target, EINVAL, .handle = handle, .id = -1);
	FAILS(ATTACH, target, ESRCH, .handle = handle, .id = INT32_MAX);
	FAILS(ATTACH, target, EBADF, .handle = handle,
	      .kind = HWPMC_TARGET_CGROUP, .fd = dev_fd);
	FAILS(RDPMC, rdpmc, EINVAL, .handle = handle, .flags = UNKNOWN);
	FAILS(START, handle, ENOBUFS, .handle = handle);
	dev_attach(handle, 0);
	FAILS(SNAPSHOT, snapshot, EFAULT, .handle = handle,
	      .buffer_bytes = 65536);
	FAILS(SNAPSHOT, snapshot, EMSGSIZE, .handle = handle,
	      .buffer_bytes = 8);
	FAILS(SNAPSHOT, snapshot, EINVAL, .handle = handle, .buffer_bytes = -1);
}

static void on_the_owner(void)
{
	FAILS(RINGS_CREATE, rings, EINVAL, .flags = UNKNOWN);
	FAILS(RINGS_CREATE, rings, EINVAL, .data_bytes = -1);
	FAILS(RINGS_CREATE, rings, EINVAL, .depth = HWPMC_DEPTH_MAX + 1);
	FAILS(RINGS_CREATE, rings, ENOMEM, .data_bytes = 1 << 30);
	FAILS(RINGS_FLUSH, plain, ENOBUFS, 0);
	reader_open(getpagesize());
	FAILS(RINGS_CREATE, rings, EBUSY, 0);
	FAILS(RINGS_FLUSH, plain, EINVAL, .reserved = 1);
	FAILS(RINGS_DESTROY, plain, EINVAL, .reserved = 1);
	FAILS(EXCLUDE_THREAD, plain, EINVAL, .reserved = 1);
	FAILS(IMAGE, image, EINVAL, .flags = UNKNOWN);
	FAILS(IMAGE, image, ENOENT, .image = -2);
	FAILS(STATS, stats, EINVAL, .reserved = 1);
	FAILS(ROW_INFO, row_info, EINVAL, .row = HWPMC_ROWS_MAX);
	FAILS(ROW_INFO, row_info, EINVAL, .cpu = -1);
	FAILS(ROW_INFO, row_info, EINVAL, .reserved = 1);
	FAILS(ROW_ADMIN, row_admin, EINVAL, .row_flags = UNKNOWN);
	FAILS(KERNEL_SYMBOL, kernel_symbol, ENOENT, .address = 1);
}

static long try_map(long nr_pages, int protection, int flags, long page)
{
	return (long)mmap(NULL, nr_pages * getpagesize(), protection, flags,
			  dev_fd, page * getpagesize());
}

static void mappings(void)
{
	CHECK_ERRNO(try_map(3, PROT_READ, MAP_SHARED, HWPMC_PAGE_RING(0)),
		    EINVAL);
	CHECK_ERRNO(try_map(2, PROT_READ, MAP_PRIVATE, HWPMC_PAGE_RING(0)),
		    EINVAL);
	CHECK_ERRNO(try_map(2, PROT_READ, MAP_SHARED,
			    HWPMC_PAGE_RING(1L << 32)),
		    ENXIO);
	CHECK_ERRNO(try_map(1, PROT_WRITE, MAP_SHARED, HWPMC_PAGE_SELF),
		    EINVAL);
}

int main(void)
{
	dev_open();
	allocations();
	on_a_pmc(dev_allocate(instructions(SAMPLING, 0, 0)));
	on_the_owner();
	mappings();
	return 0;
}
