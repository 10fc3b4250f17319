// SPDX-License-Identifier: BSD-2-Clause
/*
 * A period that would starve the machine is throttled, and the rings say by how
 * much. No counter is stopped for that, in shared mode either.
 * lab: icount icount-shared icount-shared-amd
 */
#include <sched.h>
#include <time.h>

#include "guest.h"
#include "reader.h"

#define NR_TURN_TAKERS 16
#define KERNEL	       "/proc/sys/kernel/"
#define ROOT	       "/sys/fs/cgroup"
#define GROUP	       ROOT "/starved"

static bool kernel_stops;

static void check_starved(uint32_t handle, struct hwpmc_allocate request)
{
	struct hwpmc_status status;
	long long count, began = clock_ns(CLOCK_MONOTONIC);

	for (int i = 0; i < 100; i++) {
		spin_a_million();
		reader_drain();
	}
	/* The work takes a tenth of a second; sampling may not double that. */
	CHECK_BETWEEN(clock_ns(CLOCK_MONOTONIC) - began, 100 * MILLISECOND,
		      200 * MILLISECOND);
	status = reader_finish(handle);
	count = dev_read(handle);
	CHECK_EQUAL(status.status, HWPMC_STATUS_THROTTLED);
	CHECK_EQUAL(seen.lost_samples + seen.lost_others, 0);
	CHECK_EQUAL(seen.skipped, status.skipped);
	CHECK_EQUAL(seen.stopped_ns, status.throttled_ns);
	CHECK(seen.skipped > 0);
	CHECK(seen.samples >= 25);
	CHECK_EQUAL(seen.weight, (seen.samples + seen.skipped) * request.value);
	CHECK_BETWEEN(seen.weight, count * 9 / 10, count + request.value);
	if (request.class_id != HWPMC_CLASS_SOFT)
		CHECK(count >= 100 * MILLION);
	CHECK(kernel_stops ? seen.stopped_ns > 0 : !seen.stopped_ns);
	CHECK_BETWEEN(seen.stopped_ns, 0, MILLISECOND);
	reader_forget(handle);
}

static void starve(struct hwpmc_allocate request)
{
	check_starved(dev_run(request), request);
}

/* In shared mode, the perf event is throttled before the cgroup has any task. */
static void starve_latecomer(struct hwpmc_allocate request)
{
	uint32_t handle = dev_run_on_cgroup(request, GROUP);

	spin(20 * MILLION);
	CHECK_EQUAL(dev_status(handle).status,
		    check_expect_direct() ? 0 : HWPMC_STATUS_THROTTLED);
	write_text(GROUP "/cgroup.procs", "0");
	check_starved(handle, request);
	write_text(ROOT "/cgroup.procs", "0");
}

static void take_turns(void)
{
	for (int i = 0; i < 200; i++) {
		spin(20000);
		sched_yield();
	}
}

/* No single process takes samples fast, but together they fill the CPU. */
static void starve_in_turns(void)
{
	uint32_t handle =
		dev_allocate(instructions(SAMPLING, HWPMC_F_USER, 1000));
	struct child children[NR_TURN_TAKERS];

	for (int i = 0; i < NR_TURN_TAKERS; i++) {
		children[i] = hold_child(take_turns);
		dev_attach(handle, children[i].pid);
	}
	dev_start(handle);
	for (int i = 0; i < NR_TURN_TAKERS; i++)
		let_go(children[i]);
	for (int i = 0; i < NR_TURN_TAKERS; i++)
		reap(children[i].pid);
	CHECK(reader_finish(handle).status & HWPMC_STATUS_THROTTLED);
	CHECK(seen.skipped > 2 * seen.samples);
	reader_forget(handle);
}

/* At one sample a tick, the kernel stops the counter after each, for a moment. */
static void stop_at_each_sample(void)
{
	write_text(KERNEL "perf_event_max_sample_rate", "250");
	kernel_stops = true;
	starve(instructions(CPU_SAMPLING, 0, 100000));
	kernel_stops = false;
}

int main(void)
{
	/* So that it does not depend on how fast the host emulates. */
	change_setting(PARAMETERS "max_sample_rate", "1000");
	change_setting(KERNEL "perf_event_max_sample_rate", "1000");
	change_setting(KERNEL "perf_cpu_time_max_percent", "25");
	change_setting(PARAMETERS "mincount", "128");
	shell("mkdir " GROUP);
	shell_at_end("rmdir " GROUP);
	dev_open();
	reader_open(32 << 20);
	pin_to(0);
	starve(soft_event(HWPMC_SOFT_CLOCK_PROF, CPU_SAMPLING, 0, 1));
	/* Shared mode keeps below the kernel's limit as well as our own. */
	if (!check_expect_direct())
		write_text(PARAMETERS "max_sample_rate", "10000000");
	starve(instructions(SAMPLING, HWPMC_F_USER, 1000));
	starve(instructions(CPU_SAMPLING, HWPMC_F_CALLCHAIN, 1000));
	/* The interrupt's own instructions are more than this period. */
	starve_latecomer(instructions(CPU_SAMPLING, 0, 128));
	if (!check_expect_direct())
		stop_at_each_sample();

	/* Without those limits, the cost of the samples sets one. */
	write_text(PARAMETERS "max_sample_rate", "10000000");
	write_text(KERNEL "perf_event_max_sample_rate", "10000000");
	write_text(KERNEL "perf_cpu_time_max_percent", "0");
	starve(instructions(CPU_SAMPLING, HWPMC_F_CALLCHAIN, 1000));
	starve(instructions(CPU_SAMPLING, 0, 1000));
	starve(instructions(SAMPLING, HWPMC_F_USER, 1000));
	starve_in_turns();
	starve(instructions(CPU_SAMPLING, 0, 128));
	return 0;
}
