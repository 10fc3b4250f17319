/* SPDX-License-Identifier: BSD-2-Clause */
/* Events and helpers for the tests of the classes ARMV7 and ARMV8. */
#ifndef TESTS_ARM_H
#define TESTS_ARM_H

#include "guest.h"
#include "reader.h"

/* Common event numbers, from the Arm Architecture Reference Manual. */
enum {
	L1I_CACHE_REFILL = 0x01,
	L1I_TLB_REFILL = 0x02,
	L1D_CACHE_REFILL = 0x03,
	L1D_CACHE = 0x04,
	L1D_TLB_REFILL = 0x05,
	LD_RETIRED = 0x06,
	INST_RETIRED = 0x08,
	BR_MIS_PRED = 0x10,
	CPU_CYCLES = 0x11,
	BR_PRED = 0x12,
	L1I_CACHE = 0x14,
	L2D_CACHE = 0x16,
	L2D_CACHE_REFILL = 0x17,
	INST_SPEC = 0x1b,
	BUS_CYCLES = 0x1d,
	CHAIN = 0x1e,
	SAMPLE_POP = 0x4000,
};

#define IS_ARMV7 (sizeof(long) == 4)
/* Linux puts the event with this code on the cycle counter. */
#define CYCLES (IS_ARMV7 ? 0xff : CPU_CYCLES)

/* An event, and how often it occurs in 1,000 instructions in the lab. */
struct rated {
	uint32_t event;
	long long rate;
};

/* The lab rounds fractions of an event at each interrupt, up or down. */
#define ROUNDING 200
#define CHECK_RATE(count, rated, instructions)                                \
	CHECK_BETWEEN(count, (instructions) * (rated).rate / 1000 - ROUNDING, \
		      ((instructions) + SLACK) * (rated).rate / 1000 +        \
			      ROUNDING)

/* arm_event() and perf_pin() count in user mode only. */
struct hwpmc_allocate arm_event(uint32_t event, uint32_t mode, uint64_t value);
int perf_pin(uint32_t event, int cpu);
/* Returns the perf event's count, or -1 if it has lost its counter. */
long long perf_value(int fd);

#endif /* TESTS_ARM_H */
