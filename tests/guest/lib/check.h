/* SPDX-License-Identifier: BSD-2-Clause */
/* Assertions for guest tests. The first one that fails ends the test. */
#ifndef TESTS_CHECK_H
#define TESTS_CHECK_H

#include <errno.h>
#include <stdbool.h>
#include <stdint.h>

#include "spin.h"

#define MILLION 1000000LL
#define SLACK	50000 /* instructions, for the calls around a loop */

_Noreturn void check_fail(const char *file, int line, const char *format, ...)
	__attribute__((format(printf, 3, 4)));

/* Returns whether the module is expected to choose direct mode here. */
bool check_expect_direct(void);

#define FAIL(...) check_fail(__FILE__, __LINE__, __VA_ARGS__)

#define CHECK(condition)                                       \
	do {                                                   \
		if (!(condition))                              \
			FAIL("not true: %s (%m)", #condition); \
	} while (0)

/* Checks that the call does not return -1. */
#define CHECK_OK(call)                         \
	do {                                   \
		if ((call) == -1)              \
			FAIL("%s: %m", #call); \
	} while (0)

/* Checks that the call returns -1 with this errno. */
#define CHECK_ERRNO(call, expected)                                     \
	do {                                                            \
		if ((call) != -1)                                       \
			FAIL("%s succeeded, not %s", #call, #expected); \
		if (errno != (expected))                                \
			FAIL("%s: %m, not %s", #call, #expected);       \
	} while (0)

#define CHECK_BETWEEN(value, low, high)                                   \
	do {                                                              \
		long long value_ = (value), low_ = (low), high_ = (high); \
                                                                          \
		if (value_ < low_ || value_ > high_)                      \
			FAIL("%s is %lld, expected %lld to %lld", #value, \
			     value_, low_, high_);                        \
	} while (0)

#define CHECK_EQUAL(value, expected)                                      \
	do {                                                              \
		long long value_ = (value), expected_ = (expected);       \
                                                                          \
		if (value_ != expected_)                                  \
			FAIL("%s is %lld, expected %lld", #value, value_, \
			     expected_);                                  \
	} while (0)

#endif /* TESTS_CHECK_H */
