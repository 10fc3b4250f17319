// SPDX-License-Identifier: BSD-2-Clause
/*
 * An ordinary user cannot keep perf, the watchdog or root from the counters,
 * unless the administrator has asked for direct mode.
 * lab: amd-6.12-direct intel-6.12-direct hybrid arm64-direct debug
 */
#include <sys/mman.h>

#include "lib/user.h"

#define PERIOD 100000

#ifdef __x86_64__
#define HAS_LEASES false
#else
#define HAS_LEASES true
#endif

static struct {
	volatile int step;
	volatile enum hwpmc_backend expected;
} * shared;

static void await_step(int step)
{
	WAIT_UNTIL(shared->step == step);
}

static void check_perf_counts(void)
{
	uint64_t count;
	int perf;

	CHECK_OK(perf = perf_open(-1, 0, true));
	spin_a_million();
	CHECK_EQUAL(read(perf, &count, sizeof(count)), sizeof(count));
	CHECK(count >= MILLION);
	close(perf);
}

/*
 * Allocates PMCs until it is refused, and holds them until the parent has
 * finished.
 */
static void greedy_user(void)
{
	struct hwpmc_allocate request = instructions(COUNTING, 0, 0);
	int count = 0;

	become_user(NOBODY);
	dev_open();
	for (; !DEV_TRY(ALLOCATE, &request); count++) {
		CHECK_EQUAL(request.backend, shared->expected);
		request = instructions(COUNTING, 0, 0);
	}
	CHECK_EQUAL(errno, ENOSPC);
	CHECK_EQUAL(request.refusal, HWPMC_REFUSAL_LAST_COUNTER);
	CHECK(count >= 3);
	shared->step = 1;
	await_step(2);
}

static uint32_t allocate_anyhow(struct hwpmc_allocate request)
{
	CHECK_OK(DEV_TRY(ALLOCATE, &request));
	return request.handle;
}

static uint32_t run_anyhow(struct hwpmc_allocate request)
{
	uint32_t handle = allocate_anyhow(request);

	dev_start(handle);
	return handle;
}

/* The child of a process that maps a perf event keeps the right to use RDPMC. */
static struct child hold_child_with_rdpmc(void (*body)(void))
{
	struct child child;
	void *page;
	int perf;

	CHECK_OK(perf = perf_open(0, -1, false));
	page = mmap(NULL, getpagesize(), PROT_READ, MAP_SHARED, perf, 0);
	CHECK(page != MAP_FAILED);
	close(perf);
	child = hold_child(body);
	CHECK_OK(munmap(page, getpagesize()));
	return child;
}

/* Root counts on CPU 1, which on a hybrid is of the other type than CPU 0. */
static void beside(struct child user, enum hwpmc_backend expected,
		   int nr_for_root)
{
	uint32_t handles[HWPMC_ROWS_MAX];

	shared->expected = expected;
	shared->step = 0;
	let_go(user);
	await_step(1);
	if (expected == HWPMC_BACKEND_SHARED || HAS_LEASES)
		check_perf_counts();
	for (int i = 0; i < nr_for_root; i++) {
		handles[i] = allocate_anyhow(
			on_cpu(1, instructions(CPU_COUNTING, HWPMC_F_USER, 0)));
		dev_start(handles[i]);
	}
	pin_to(1);
	spin_a_million();
	pin_to(0);
	for (int i = 0; i < nr_for_root; i++) {
		CHECK(dev_read(handles[i]) >= MILLION);
		dev_release(handles[i]);
	}
	shared->step = 2;
	reap(user.pid);
}

static void joining_user(void)
{
	uint32_t counter, sampler, gap = HAS_LEASES ? 0 : HWPMC_STATUS_GAP;
	struct hwpmc_allocate partial = instructions(COUNTING, 0, 0);
	uint32_t stopped;

	become_user(NOBODY);
	dev_open();
	reader_open(0);
	/*
	 * A PMC that leaves out a type of core goes through other code in the
	 * module.
	 */
	if (!strcmp(getenv("LAB_MACHINE") ?: "", "hybrid")) {
		partial.core_types = 1;
		partial.encodings[0].config = partial.config;
		partial.config = 0;
	}
	stopped = run_anyhow(partial);
	spin_a_million();
	dev_stop(stopped);
	sampler = run_anyhow(instructions(SAMPLING, 0, PERIOD));
	counter = run_anyhow(instructions(COUNTING, 0, 0));
	spin_a_million();
	/* The process waits without running, so that its count stays known. */
	raise(SIGSTOP);

	WAIT_UNTIL(dev_status(counter).backend == HWPMC_BACKEND_SHARED);
	spin_a_million();
	CHECK_COUNTED(counter, 2 * MILLION);
	CHECK_EQUAL(dev_status(counter).status, gap);
	CHECK_EQUAL(reader_finish(sampler).status & HWPMC_STATUS_WRONG_COUNT,
		    0);
	CHECK_BETWEEN(seen.samples, 2 * MILLION / PERIOD - 1,
		      2 * MILLION / PERIOD + 2);
	dev_start(stopped);
	spin_a_million();
	CHECK_COUNTED(stopped, 2 * MILLION);
	CHECK_EQUAL(dev_status(stopped).status, 0);
}

/* Direct mode ends with root's last PMC, and the user's count goes on. */
static void user_joins_root(void)
{
	uint32_t handle = dev_counter(0);
	struct child user = hold_child(joining_user);

	let_go(user);
	await_stop(user.pid);
	dev_release(handle);
	check_perf_counts();
	CHECK_OK(kill(user.pid, SIGCONT));
	reap(user.pid);
}

static void busy_user(void)
{
	long long count = 0;
	uint32_t handle;

	become_user(NOBODY);
	pin_to(1);
	dev_open();
	reader_open(0);
	run_anyhow(instructions(SAMPLING, HWPMC_F_DESCENDANTS, PERIOD));
	handle = run_anyhow(instructions(
		COUNTING, HWPMC_F_DESCENDANTS | HWPMC_F_LOG_EXIT, 0));
	shared->step = 1;
	while (dev_status(handle).backend != HWPMC_BACKEND_SHARED) {
		run_in_child(spin_a_million);
		CHECK(dev_read(handle) >= count);
		count = dev_read(handle);
	}
	count = dev_read(handle);
	run_in_child(spin_a_million);
	CHECK_COUNTED(handle, count + MILLION);
	CHECK_EQUAL(dev_status(handle).status & ~HWPMC_STATUS_GAP, 0);
}

/* Direct mode ends while the user forks, samples and reads on another CPU. */
static void busy_user_joins_root(int delay_us)
{
	uint32_t handle = dev_counter(0);
	struct child user = hold_child(busy_user);

	shared->step = 0;
	let_go(user);
	await_step(1);
	usleep(delay_us);
	dev_release(handle);
	reap(user.pid);
}

int main(void)
{
	lift_throttles();
	let_users_in();
	change_setting(PARAMETERS "mode", "auto");
	/* A hybrid has this setting for each type of core. */
	if (!access(RDPMC_POLICY, F_OK))
		change_setting(RDPMC_POLICY, "1");
	shared = shared_memory(sizeof(*shared));
	pin_to(0);
	dev_open();

	beside(hold_child(greedy_user), HWPMC_BACKEND_SHARED, 4);
	beside(hold_child_with_rdpmc(greedy_user), HWPMC_BACKEND_SHARED, 4);
	user_joins_root();
	for (int i = 0; i < 8; i++)
		busy_user_joins_root(i * 1300);
	write_text(PARAMETERS "mode", "direct");
	beside(hold_child(greedy_user), HWPMC_BACKEND_DIRECT, 1);
	write_text(PARAMETERS "mode", "auto");
	if (!access(RDPMC_POLICY, F_OK)) {
		write_text(RDPMC_POLICY, "2");
		beside(hold_child(greedy_user), HWPMC_BACKEND_DIRECT, 1);
	}
	return 0;
}
