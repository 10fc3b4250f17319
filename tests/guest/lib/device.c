// SPDX-License-Identifier: BSD-2-Clause
/* Implements the wrappers for /dev/pmc that device.h declares. */
#include "device.h"

#include <fcntl.h>
#include <linux/perf_event.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

int dev_fd = -1;

void dev_open(void)
{
	CHECK_OK(dev_fd = open(HWPMC_DEVICE, O_RDWR));
}

int dev_try(unsigned long request, void *argument, uint32_t size)
{
	memcpy(argument, &size, sizeof(size));
	return ioctl(dev_fd, request, argument);
}

int dev_try_handle(unsigned long request, uint32_t handle)
{
	struct hwpmc_handle argument = { .handle = handle };

	return dev_try(request, &argument, sizeof(argument));
}

struct hwpmc_info dev_info(void)
{
	struct hwpmc_info info = { 0 };

	CHECK_OK(DEV_TRY(INFO, &info));
	return info;
}

struct hwpmc_allocate soft_event(uint32_t id, uint32_t mode, uint32_t flags,
				 uint64_t value)
{
	return (struct hwpmc_allocate){
		.class_id = HWPMC_CLASS_SOFT,
		.config = id,
		.mode = mode,
		.cpu = mode == COUNTING || mode == SAMPLING ? HWPMC_CPU_ANY : 0,
		.flags = flags,
		.value = value,
	};
}

/* Returns the class that counts instructions here, and gives its code for them. */
static uint32_t instructions_class(uint32_t *event)
{
#if defined(__aarch64__)
	*event = 0x08;
	return HWPMC_CLASS_ARMV8;
#elif defined(__arm__)
	*event = 0x08;
	return HWPMC_CLASS_ARMV7;
#elif defined(__powerpc64__)
	*event = PERF_COUNT_HW_INSTRUCTIONS;
	return HWPMC_CLASS_GENERIC;
#else
	const char *machine = getenv("LAB_MACHINE") ?: "";

	*event = 0xc0;
	if (!strcmp(machine, "k7"))
		return HWPMC_CLASS_K7;
	if (!strcmp(machine, "p6"))
		return HWPMC_CLASS_P6;
	if (!strcmp(machine, "p5")) {
		*event = 0x16;
		return HWPMC_CLASS_P5;
	}
	return __builtin_cpu_is("intel") ? HWPMC_CLASS_IAP : HWPMC_CLASS_K8;
#endif
}

struct hwpmc_allocate instructions(uint32_t mode, uint32_t flags,
				   uint64_t value)
{
	uint32_t event, class_id = instructions_class(&event);
	struct hwpmc_allocate request = soft_event(event, mode, flags, value);

	request.class_id = class_id;
	return request;
}

struct hwpmc_allocate on_cpu(uint32_t cpu, struct hwpmc_allocate request)
{
	request.cpu = cpu;
	return request;
}

uint32_t dev_allocate(struct hwpmc_allocate request)
{
	if (DEV_TRY(ALLOCATE, &request))
		FAIL("cannot allocate event %#llx: %m, refusal %u",
		     request.config, request.refusal);
	if (request.class_id != HWPMC_CLASS_SOFT)
		CHECK_EQUAL(request.backend, check_expect_direct() ?
						     HWPMC_BACKEND_DIRECT :
						     HWPMC_BACKEND_SHARED);
	return request.handle;
}

uint32_t dev_counter(uint32_t flags)
{
	return dev_allocate(instructions(COUNTING, HWPMC_F_USER | flags, 0));
}

int dev_try_attach(uint32_t handle, uint32_t kind, pid_t id, int fd)
{
	struct hwpmc_target target = {
		.handle = handle, .kind = kind, .id = id, .fd = fd
	};

	return DEV_TRY(ATTACH, &target);
}

void dev_attach(uint32_t handle, pid_t pid)
{
	CHECK_OK(dev_try_attach(handle, HWPMC_TARGET_PROCESS, pid, -1));
}

void dev_detach(uint32_t handle, pid_t pid)
{
	struct hwpmc_target target = { .handle = handle, .id = pid, .fd = -1 };

	CHECK_OK(DEV_TRY(DETACH, &target));
}

void dev_start(uint32_t handle)
{
	CHECK_OK(dev_try_handle(HWPMC_IOC_START, handle));
}

void dev_stop(uint32_t handle)
{
	CHECK_OK(dev_try_handle(HWPMC_IOC_STOP, handle));
}

void dev_release(uint32_t handle)
{
	CHECK_OK(dev_try_handle(HWPMC_IOC_RELEASE, handle));
}

uint32_t dev_run(struct hwpmc_allocate request)
{
	uint32_t handle = dev_allocate(request);

	dev_start(handle);
	return handle;
}

uint32_t dev_run_on_cgroup(struct hwpmc_allocate request, const char *folder)
{
	uint32_t handle = dev_allocate(request);
	int fd = open(folder, O_RDONLY);

	CHECK_OK(dev_try_attach(handle, HWPMC_TARGET_CGROUP, 0, fd));
	close(fd);
	dev_start(handle);
	return handle;
}

long long dev_read(uint32_t handle)
{
	struct hwpmc_value value = { .handle = handle };

	CHECK_OK(DEV_TRY(READ, &value));
	return value.value;
}

struct hwpmc_status dev_status(uint32_t handle)
{
	struct hwpmc_status status = { .handle = handle };

	CHECK_OK(DEV_TRY(STATUS, &status));
	return status;
}

int dev_busy_rows(void)
{
	int busy = 0;

	for (uint32_t row = dev_info().nr_rows; row--;) {
		struct hwpmc_row_info info = { .row = row };

		CHECK_OK(DEV_TRY(ROW_INFO, &info));
		busy += info.disposition != HWPMC_DISP_FREE;
	}
	return busy;
}
