/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Helpers for the tests of x86's classes. The events' rates are in
 * docs/lab/README.md.
 */
#ifndef TESTS_X86_H
#define TESTS_X86_H

#include "device.h"
#include "guest.h"

#define ARRAY_SIZE(array) (sizeof(array) / sizeof(*(array)))

/* Checks the count of an event that occurs at this rate in 1,000 instructions. */
#define CHECK_RATE(count, rate, instructions)                    \
	CHECK_BETWEEN(count, (instructions) * (rate) / 1000 - 1, \
		      ((instructions) + SLACK) * (rate) / 1000 + 1)

bool on_machine(const char *name);
/* Builds a request for user mode, in the system modes for CPU 0. */
struct hwpmc_allocate raw_event(uint32_t class_id, uint64_t config,
				uint64_t config1, uint32_t mode);
/* This is like dev_allocate(), for an event that decides its own backend. */
uint32_t allocate_on(enum hwpmc_backend backend, struct hwpmc_allocate request);
/* Moves the caller to that CPU for good, and spins there. */
void spin_on(int cpu, uint64_t instructions);

#endif /* TESTS_X86_H */
