// SPDX-License-Identifier: BSD-2-Clause
/* Builds requests and opens perf events for the Arm tests. */
#include "arm.h"

#include <linux/perf_event.h>
#include <sys/syscall.h>

struct hwpmc_allocate arm_event(uint32_t event, uint32_t mode, uint64_t value)
{
	struct hwpmc_allocate request = instructions(mode, HWPMC_F_USER, value);

	request.config = event;
	return request;
}

int perf_pin(uint32_t event, int cpu)
{
	struct perf_event_attr attr = {
		.size = sizeof(attr),
		.type = PERF_TYPE_RAW,
		.config = event,
		.exclude_kernel = 1,
		.exclude_hv = 1,
		.pinned = 1,
	};
	int fd = (int)syscall(SYS_perf_event_open, &attr, -1, cpu, -1, 0);

	CHECK_OK(fd);
	return fd;
}

long long perf_value(int fd)
{
	long long value;

	return read(fd, &value, sizeof(value)) == sizeof(value) ? value : -1;
}
