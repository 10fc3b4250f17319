// SPDX-License-Identifier: BSD-2-Clause
/*
 * SCHED.SWITCH counts as getrusage does, and shows where and how long we slept.
 * lab: each-mode nopmu arm64-direct
 */
#include <sys/resource.h>
#include <sys/syscall.h>
#include <time.h>

#include "lib/ways.h"

#define NR_NAPS 20
#define NAP_NS	(10 * MILLISECOND)

static long long by_rusage, elapsed_ns, asleep_ns;

static long long nr_switches(bool only_voluntary)
{
	struct rusage usage;

	CHECK_OK(getrusage(RUSAGE_SELF, &usage));
	return usage.ru_nvcsw + (only_voluntary ? 0 : usage.ru_nivcsw);
}

/* The C library has no frame pointers, so the call is made from here. */
BOUNDED(napper) static void nap(void)
{
	struct timespec time = { .tv_nsec = NAP_NS };
#ifdef __aarch64__
	register long number __asm__("x8") = SYS_nanosleep;
	register void *first __asm__("x0") = &time,
			     *second __asm__("x1") = NULL;

	/* Naming x30 gets this leaf a frame. */
	__asm__ volatile("svc 0"
			 : "+r"(first)
			 : "r"(number), "r"(second)
			 : "x30", "memory");
#else
	long result = SYS_nanosleep;

	__asm__ volatile("syscall"
			 : "+a"(result)
			 : "D"(&time), "S"(0L)
			 : "rcx", "r11", "memory");
#endif
}

BOUNDED(caller) static void take_naps(void)
{
	by_rusage = -nr_switches(false);
	elapsed_ns = -clock_ns(CLOCK_MONOTONIC);
	/* A busy host can hold the CPU up until a nap is over before it begins. */
	for (int nr_slept = 0; nr_slept < NR_NAPS;) {
		long long before = nr_switches(true);

		nap();
		nr_slept += nr_switches(true) > before;
	}
	elapsed_ns += clock_ns(CLOCK_MONOTONIC);
	by_rusage += nr_switches(false);
}

static bool is_nap(const struct hwpmc_record_sample *sample)
{
	const uint64_t *user = sample_frames(sample) + sample->nr_kernel;

	CHECK(sample->flags & HWPMC_SAMPLE_OFF_CPU);
	if (sample->flags & HWPMC_SAMPLE_PREEMPTED ||
	    sample_find_kernel(sample, "do_nanosleep") < 0)
		return false;
	CHECK(sample->nr_user > 1 && INSIDE(napper, user[0]) &&
	      INSIDE(caller, user[1]));
	asleep_ns += sample->weight;
	return true;
}

static void count_preemption(const struct hwpmc_record_sample *sample)
{
	if (sample->flags & HWPMC_SAMPLE_PREEMPTED)
		asleep_ns += sample->weight;
}

/* Beside a rival on the same CPU, the time that we do not run is time preempted. */
static void preempted(void)
{
	struct child rival = hold_child(spin_forever);
	long long away_ns;
	uint32_t handle;

	reader_open(0);
	reader.on_sample = count_preemption;
	seen = (struct reader_totals){ 0 };
	asleep_ns = 0;
	handle = dev_run(soft_event(HWPMC_SOFT_SCHED_SWITCH, SAMPLING, 0, 1));
	away_ns = clock_ns(CLOCK_THREAD_CPUTIME_ID) - clock_ns(CLOCK_MONOTONIC);
	let_go(rival);
	spin(100 * MILLION);
	away_ns +=
		clock_ns(CLOCK_MONOTONIC) - clock_ns(CLOCK_THREAD_CPUTIME_ID);
	reader_finish(handle);
	kill_child(rival.pid);
	CHECK_BETWEEN(asleep_ns, away_ns * 3 / 4, away_ns * 5 / 4);
}

int main(void)
{
	struct ways ways;

	dev_open();
	ways = measure_ways(HWPMC_SOFT_SCHED_SWITCH, take_naps, is_nap);
	CHECK_BETWEEN(ways.process, by_rusage, by_rusage + 2);
	CHECK(ways.cpu >= 2 * ways.marked);
	/* A page fault that waits for a file is a voluntary switch too. */
	CHECK_BETWEEN(ways.marked, NR_NAPS - 2, NR_NAPS);
	/* Both samplers have added their weights to asleep_ns. */
	CHECK_BETWEEN(asleep_ns / 2, ways.marked * NAP_NS * 9 / 10, elapsed_ns);
	preempted();
	return 0;
}
