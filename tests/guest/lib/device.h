/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Wrappers for the ioctls of /dev/pmc, for tests that bypass libpmc. A function
 * without "try" in its name ends the test if it fails.
 */
#ifndef TESTS_DEVICE_H
#define TESTS_DEVICE_H

#include <sys/ioctl.h>
#include <sys/types.h>

#include <hwpmc.h>

#include "check.h"

#define COUNTING     HWPMC_MODE_PROCESS_COUNTING
#define SAMPLING     HWPMC_MODE_PROCESS_SAMPLING
#define CPU_COUNTING HWPMC_MODE_SYSTEM_COUNTING
#define CPU_SAMPLING HWPMC_MODE_SYSTEM_SAMPLING

#define DEV_TRY(name, argument) \
	dev_try(HWPMC_IOC_##name, argument, sizeof(*(argument)))

/* Checks that a PMC has counted a loop of this length and the calls around it. */
#define CHECK_COUNTED(handle, instructions) \
	CHECK_BETWEEN(dev_read(handle), instructions, (instructions) + SLACK)

/*
 * Checks the number of samples. A counter's first period is random, so a partial
 * period may or may not have one.
 */
#define CHECK_SAMPLED(samples, events, period)      \
	CHECK_BETWEEN(samples, (events) / (period), \
		      ((events) + (period)-1) / (period))

extern int dev_fd;

void dev_open(void);
int dev_try(unsigned long request, void *argument, uint32_t size);
int dev_try_handle(unsigned long request, uint32_t handle);
struct hwpmc_info dev_info(void);

/*
 * instructions() and soft_event() build a request, in the system modes for CPU 0.
 */
struct hwpmc_allocate instructions(uint32_t mode, uint32_t flags,
				   uint64_t value);
struct hwpmc_allocate soft_event(uint32_t id, uint32_t mode, uint32_t flags,
				 uint64_t value);
struct hwpmc_allocate on_cpu(uint32_t cpu, struct hwpmc_allocate request);

/* Allocates a PMC, and checks that a hardware PMC has the expected backend. */
uint32_t dev_allocate(struct hwpmc_allocate request);
/* Allocates a process PMC that counts user instructions. */
uint32_t dev_counter(uint32_t flags);
#define CHECK_REFUSED(request, error, why)                          \
	do {                                                        \
		struct hwpmc_allocate request_ = (request);         \
                                                                    \
		CHECK_ERRNO(DEV_TRY(ALLOCATE, &request_), error);   \
		CHECK_EQUAL(request_.refusal, HWPMC_REFUSAL_##why); \
	} while (0)

int dev_try_attach(uint32_t handle, uint32_t kind, pid_t id, int fd);
void dev_attach(uint32_t handle, pid_t pid);
void dev_detach(uint32_t handle, pid_t pid);
void dev_start(uint32_t handle);
void dev_stop(uint32_t handle);
void dev_release(uint32_t handle);
/* Allocates a PMC and starts it. */
uint32_t dev_run(struct hwpmc_allocate request);
uint32_t dev_run_on_cgroup(struct hwpmc_allocate request, const char *folder);
long long dev_read(uint32_t handle);
struct hwpmc_status dev_status(uint32_t handle);
/* Returns how many rows have a PMC or are disabled. */
int dev_busy_rows(void);

#endif /* TESTS_DEVICE_H */
