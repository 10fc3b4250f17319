/* SPDX-License-Identifier: BSD-2-Clause */
/* Reads the system's clocks in nanoseconds. */
#ifndef STAT_CLOCK_H
#define STAT_CLOCK_H

#include <stdint.h>
#include <time.h>

#define NS_PER_SECOND UINT64_C(1000000000)

static inline uint64_t stat_clock_ns(clockid_t clock)
{
	struct timespec now;

	clock_gettime(clock, &now);
	return now.tv_sec * NS_PER_SECOND + now.tv_nsec;
}

/* Returns the time by the clock that stamps the module's records. */
static inline uint64_t stat_now_ns(void)
{
	return stat_clock_ns(CLOCK_MONOTONIC);
}

#endif /* STAT_CLOCK_H */
