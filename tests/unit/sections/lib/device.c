// SPDX-License-Identifier: BSD-2-Clause
/*
 * A mock of /dev/pmc. The linker sends the libraries' calls of open and ioctl
 * here. The device is a memfd, so libpmc maps the ring with the real mmap.
 */
#include "device.h"

#include <assert.h>
#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdint.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* This is enough for any test, so the ring never wraps. */
#define DATA_BYTES (1 << 20)

int __real_open64(const char *path, int flags, ...);
int __wrap_open64(const char *path, int flags, ...);
int __real_ioctl(int fd, unsigned long request, ...);
int __wrap_ioctl(int fd, unsigned long request, void *argument);

static int device = -1;
static struct hwpmc_ring_page *ring;

int __wrap_open64(const char *path, int flags, ...)
{
	va_list arguments;
	mode_t mode = 0;

	if (!strcmp(path, HWPMC_DEVICE))
		return device = memfd_create("pmc", MFD_CLOEXEC);
	va_start(arguments, flags);
	if (flags & O_CREAT || (flags & O_TMPFILE) == O_TMPFILE)
		mode = va_arg(arguments, mode_t);
	va_end(arguments);
	return __real_open64(path, flags, mode);
}

static int create_ring(struct hwpmc_rings *request)
{
	off_t offset = HWPMC_PAGE_RING(0) * (off_t)getpagesize();

	request->data_bytes = DATA_BYTES;
	request->map_bytes = getpagesize() + DATA_BYTES;
	request->depth = HWPMC_DEPTH_MAX;
	if (ftruncate(device, offset + request->map_bytes))
		return -1;
	ring = mmap(NULL, request->map_bytes, PROT_READ | PROT_WRITE,
		    MAP_SHARED, device, offset);
	if (ring == MAP_FAILED)
		return -1;
	*ring = (struct hwpmc_ring_page){ .data_offset = getpagesize(),
					  .data_bytes = DATA_BYTES };
	return 0;
}

int __wrap_ioctl(int fd, unsigned long request, void *argument)
{
	struct hwpmc_info *info = argument;

	if (fd != device)
		return __real_ioctl(fd, request, argument);
	switch (request) {
	case HWPMC_IOC_INFO:
		info->abi_version = HWPMC_ABI_VERSION;
		info->nr_cpus = 1;
		return 0;
	case HWPMC_IOC_RINGS_CREATE:
		return create_ring(argument);
	case HWPMC_IOC_RINGS_DESTROY:
		return munmap(ring, getpagesize() + DATA_BYTES);
	case HWPMC_IOC_RINGS_FLUSH:
	case HWPMC_IOC_EXCLUDE_THREAD:
	case HWPMC_IOC_UNWIND_PROCESS:
		return 0;
	case HWPMC_IOC_KERNEL_SYMBOL:
		errno = ENOENT;
		return -1;
	default:
		errno = ENOTTY;
		return -1;
	}
}

void device_write(const struct hwpmc_record *record)
{
	uint32_t length = HWPMC_RECORD_LENGTH(record->header);

	assert(ring->head + length <= DATA_BYTES);
	memcpy((char *)ring + ring->data_offset + ring->head, record, length);
	/* Pairs with the acquire by which libpmc's thread loads the head. */
	__atomic_store_n(&ring->head, ring->head + length, __ATOMIC_RELEASE);
}
