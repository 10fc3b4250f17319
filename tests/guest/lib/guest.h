/* SPDX-License-Identifier: BSD-2-Clause */
/* Processes, and the state of the guest. */
#ifndef TESTS_GUEST_H
#define TESTS_GUEST_H

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "check.h"

#define NOBODY	     65534
#define MILLISECOND  1000000LL /* in nanoseconds */
#define PARAMETERS   "/sys/module/hwpmc/parameters/"
#define TEST_MODULE  "/sys/module/hwpmc_test/parameters/"
#define RDPMC_POLICY "/sys/bus/event_source/devices/cpu/rdpmc"

/* Tries for a minute. */
#define WAIT_UNTIL(condition)                             \
	for (int tries_ = 0; !(condition); usleep(10000)) \
		if (++tries_ == 6000)                     \
	FAIL("timed out waiting for %s", #condition)

/* A child that waits to be let go, calls a function and exits. */
struct child {
	pid_t pid;
	int gate;
};

struct child hold_child(void (*body)(void));
void let_go(struct child child);
/* Waits for a child, which must succeed. */
void reap(pid_t pid);
void finish_child(struct child child);
void run_in_child(void (*body)(void));
void kill_child(pid_t pid);
void spin_a_million(void);
void spin_forever(void);

/* The P6 has only two. */
static inline bool has_third_counter(void)
{
	return strcmp(getenv("LAB_MACHINE") ?: "", "p6");
}

void pin_to(int cpu);
/* No ordinary task then takes the CPU from this one. */
void take_priority(void);
void become_user(uid_t id);
long long clock_ns(clockid_t clock);
/* Memory that children share. */
void *shared_memory(size_t bytes);
void shell(const char *command);
void write_text(const char *path, const char *text);
/* The result lasts until the next call. */
const char *read_text(const char *path);

/*
 * These undo their change however the test ends. For that the test goes on in a
 * child, so they come before it opens the device or starts anything.
 */
void shell_at_end(const char *command);
void change_setting(const char *path, const char *value);
void load_test_module(void);
/* They get the mode that root gets in this guest. */
void let_users_in(void);
/* The kernel throttles shared mode's interrupts when emulation makes them slow. */
void lift_kernel_throttle(void);
/* For exact numbers of samples: its limit for a tick too, and the module's. */
void lift_throttles(void);

/* A running kernel counter of instructions in user mode, or -1. */
int perf_open(pid_t pid, int cpu, bool pinned);

#endif /* TESTS_GUEST_H */
