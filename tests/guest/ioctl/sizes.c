// SPDX-License-Identifier: BSD-2-Clause
/*
 * Every ioctl checks its argument's size and address, from 32-bit callers too.
 * lab: each-mode
 */
#include <stddef.h>
#include <sys/mman.h>

#include "device.h"
#include "guest.h"

#define I386_IOCTL 54

#define CALL(name, type)                                         \
	{                                                        \
		HWPMC_IOC_##name, sizeof(struct hwpmc_##type), 0 \
	}

static const struct call {
	unsigned long request;
	uint32_t size;
	uint32_t added; /* bytes since the first release */
} calls[] = {
	CALL(INFO, info),
	CALL(ALLOCATE, allocate),
	CALL(RELEASE, handle),
	CALL(ATTACH, target),
	CALL(DETACH, target),
	CALL(START, handle),
	CALL(STOP, handle),
	CALL(READ, value),
	CALL(SET, value),
	{ HWPMC_IOC_STATUS, sizeof(struct hwpmc_status),
	  sizeof(struct hwpmc_status) -
		  offsetof(struct hwpmc_status, unmeasured) },
	CALL(RINGS_CREATE, rings),
	CALL(RINGS_FLUSH, plain),
	CALL(RINGS_DESTROY, plain),
	CALL(SNAPSHOT, snapshot),
	CALL(IMAGE, image),
	CALL(KERNEL_SYMBOL, kernel_symbol),
	CALL(SOFT_EVENT, soft_event),
	CALL(ROW_INFO, row_info),
	CALL(ROW_ADMIN, row_admin),
	CALL(STATS, stats),
	CALL(RDPMC, rdpmc),
	CALL(EXCLUDE_THREAD, plain),
	{ HWPMC_IOC_UNWIND_TABLE, sizeof(struct hwpmc_unwind_table),
	  sizeof(struct hwpmc_unwind_table) -
		  offsetof(struct hwpmc_unwind_table, file) },
	CALL(UNWIND_PROCESS, unwind_process),
	CALL(GROUP, group),
};

#define NR_CALLS (sizeof(calls) / sizeof(*calls))

static char *page; /* below 4 GiB, and followed by one that faults */
static size_t page_bytes;

static void check_call(const struct call *call)
{
	memset(page, 0, page_bytes);
	CHECK_ERRNO(ioctl(dev_fd, call->request, NULL), EFAULT);
	CHECK_ERRNO(ioctl(dev_fd, call->request, -page_bytes), EFAULT);
	CHECK_ERRNO(dev_try(call->request, page + page_bytes - 4, call->size),
		    EFAULT);
	CHECK_ERRNO(dev_try(call->request, page, 0), EINVAL);
	CHECK_ERRNO(dev_try(call->request, page, call->size - call->added - 1),
		    EINVAL);
	CHECK_ERRNO(dev_try(call->request, page, UINT32_MAX), E2BIG);
	page[call->size + 7] = 1;
	CHECK_ERRNO(dev_try(call->request, page, call->size + 8), E2BIG);
}

static void longer_argument(void)
{
	struct hwpmc_info *info = (void *)page;

	memset(page, 0xaa, page_bytes);
	memset(page, 0, sizeof(*info) + 8);
	CHECK_OK(dev_try(HWPMC_IOC_INFO, info, sizeof(*info) + 8));
	CHECK_EQUAL(info->size, sizeof(*info));
	CHECK_EQUAL(info->abi_version, HWPMC_ABI_VERSION);
	CHECK_EQUAL((unsigned char)page[sizeof(*info) + 8], 0xaa);
}

static int ioctl32(unsigned long request, void *argument)
{
	long result = I386_IOCTL;

	__asm__ volatile("int $0x80"
			 : "+a"(result)
			 : "b"(dev_fd), "c"(request), "d"(argument)
			 : "r8", "r9", "r10", "r11", "memory");
	return result;
}

static void narrow_caller(void)
{
	struct hwpmc_allocate *request = (void *)page;
	struct hwpmc_value *value = (void *)(request + 1);

	*request = instructions(COUNTING, HWPMC_F_USER, 1LL << 40);
	request->size = sizeof(*request);
	CHECK_EQUAL(ioctl32(HWPMC_IOC_ALLOCATE, request), 0);
	*value = (struct hwpmc_value){ .size = sizeof(*value),
				       .handle = request->handle };
	dev_start(request->handle);
	spin_a_million();
	CHECK_EQUAL(ioctl32(HWPMC_IOC_READ, value), 0);
	CHECK_BETWEEN(value->value - (1LL << 40), MILLION, MILLION + SLACK);
	dev_release(request->handle);
}

/*
 * If the result cannot be written, the caller has no handle, so no PMC may
 * remain.
 */
static void unwritable_argument(void)
{
	struct hwpmc_allocate *request = (void *)page;

	*request = instructions(COUNTING, 0, 0);
	request->size = sizeof(*request);
	CHECK_OK(mprotect(page, page_bytes, PROT_READ));
	CHECK_ERRNO(ioctl(dev_fd, HWPMC_IOC_ALLOCATE, request), EFAULT);
	CHECK_EQUAL(dev_busy_rows(), 0);
}

int main(void)
{
	page_bytes = getpagesize();
	page = mmap(NULL, 2 * page_bytes, PROT_NONE,
		    MAP_PRIVATE | MAP_ANONYMOUS | MAP_32BIT, -1, 0);
	CHECK_OK(mprotect(page, page_bytes, PROT_READ | PROT_WRITE));
	dev_open();
	for (size_t i = 0; i < NR_CALLS; i++)
		check_call(&calls[i]);
	CHECK_ERRNO(ioctl(dev_fd, HWPMC_IOC(NR_CALLS), page), ENOTTY);
	CHECK_ERRNO(ioctl(dev_fd, _IO(HWPMC_IOC_TYPE, 0), page), ENOTTY);
	longer_argument();
	narrow_caller();
	unwritable_argument();
	return 0;
}
