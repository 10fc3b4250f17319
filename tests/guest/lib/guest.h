/* SPDX-License-Identifier: BSD-2-Clause */
/* Helpers with which guest tests run child processes and change system settings. */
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

/* Polls the condition, and fails the test if it is still false after a minute. */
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

/* The P6 has only two counters; every other machine of the lab has more. */
static inline bool has_third_counter(void)
{
	return strcmp(getenv("LAB_MACHINE") ?: "", "p6");
}

void pin_to(int cpu);
/* Makes the caller a real-time task, so that no ordinary task preempts it. */
void take_priority(void);
void become_user(uid_t id);
long long clock_ns(clockid_t clock);
/* Returns zeroed memory that the caller shares with its later children. */
void *shared_memory(size_t bytes);
void shell(const char *command);
void write_text(const char *path, const char *text);
/* The result lasts until the next call. */
const char *read_text(const char *path);

/*
 * Each function from here to lift_throttles() undoes its change however the test
 * ends. To do so it forks, and the test goes on in the child. So call them before
 * the test opens the device or starts anything.
 */
void shell_at_end(const char *command);
void change_setting(const char *path, const char *value);
void load_test_module(void);
/* Opens /dev/pmc to all users, and gives them the mode that root gets here. */
void let_users_in(void);
/*
 * Stops the kernel from throttling shared mode's interrupts because emulation
 * makes them slow.
 */
void lift_kernel_throttle(void);
/*
 * Does the same, and also raises the kernel's limit on samples in a tick and the
 * module's limit on their cost. A test that expects an exact number of samples
 * needs this. On a real PMU it does nothing.
 */
void lift_throttles(void);

/* Opens a running perf event that counts user instructions, or returns -1. */
int perf_open(pid_t pid, int cpu, bool pinned);

#endif /* TESTS_GUEST_H */
