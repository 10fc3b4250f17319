// SPDX-License-Identifier: BSD-2-Clause
/* Runs the processes that do a known amount of work during a storm. */
#include "storm.h"

#include <sched.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#define NR_WORKERS 3
#define PERIOD	   20011
/* A worker runs at most this many instructions between two work units. */
#define BETWEEN_WORK_UNITS 300

struct workers workers;

static volatile struct {
	bool stopping;
	long long work_units[NR_WORKERS];
} * progress;
static pid_t pids[NR_WORKERS];
static uint32_t counter, sampler;

static _Noreturn void run_worker(int number)
{
	cpu_set_t cpus;

	CHECK_OK(prctl(PR_SET_PDEATHSIG, SIGKILL));
	raise(SIGSTOP);
	while (!progress->stopping) {
		CPU_ZERO(&cpus);
		CPU_SET((number + progress->work_units[number] / 4) % NR_CPUS,
			&cpus);
		/* The CPU may be offline. */
		sched_setaffinity(0, sizeof(cpus), &cpus);
		if (workers.work_unit)
			workers.work_unit();
		else
			spin(WORK_UNIT);
		progress->work_units[number]++;
		if (!workers.work_unit)
			usleep(10000);
	}
	_exit(0);
}

void workers_start(void)
{
	uint32_t flags = HWPMC_F_USER |
			 (workers.tasks ? HWPMC_F_DESCENDANTS : 0);

	if (!progress)
		progress = shared_memory(sizeof(*progress));
	memset((void *)progress, 0, sizeof(*progress));
	for (int i = 0; i < NR_WORKERS; i++) {
		CHECK_OK(pids[i] = fork());
		if (!pids[i])
			run_worker(i);
	}
	accounting_open();
	counter = accounting_allocate(instructions(COUNTING, flags, 0));
	sampler = accounting_allocate(
		instructions(SAMPLING, flags | HWPMC_F_CALLCHAIN, PERIOD));
	for (int i = 0; i < NR_WORKERS; i++) {
		CHECK_OK(waitpid(pids[i], NULL, WUNTRACED));
		dev_attach(counter, pids[i]);
		dev_attach(sampler, pids[i]);
	}
	if (workers.before)
		workers.before();
	dev_start(counter);
	dev_start(sampler);
	for (int i = 0; i < NR_WORKERS; i++)
		CHECK_OK(kill(pids[i], SIGCONT));
}

void workers_await_progress(void)
{
	long long before[NR_WORKERS], count = dev_read(counter);

	for (int i = 0; i < NR_WORKERS; i++)
		before[i] = progress->work_units[i];
	reader_drain();
	for (int i = 0; i < NR_WORKERS; i++)
		WAIT_UNTIL(progress->work_units[i] > before[i]);
	CHECK(dev_read(counter) >= count);
}

long long workers_finish(void)
{
	long long work_units = 0, count, periods, tasks;
	struct hwpmc_status status;

	progress->stopping = true;
	for (int i = 0; i < NR_WORKERS; i++) {
		reap(pids[i]);
		work_units += progress->work_units[i];
	}
	accounting_check();
	count = dev_read(counter);
	printf("%lld work units, %lld instructions beside them\n", work_units,
	       count - work_units * WORK_UNIT);
	CHECK_BETWEEN(count - work_units * WORK_UNIT, 0,
		      (work_units + NR_WORKERS) *
			      (BETWEEN_WORK_UNITS + workers.overhead));
	CHECK_EQUAL(dev_read(sampler), count);
	CHECK_EQUAL(dev_status(counter).status, HWPMC_STATUS_NO_TARGETS);

	/*
	 * Each task starts and ends partway through a period, which the throttle
	 * lengthens.
	 */
	status = dev_status(sampler);
	CHECK_EQUAL(status.status & ~HWPMC_STATUS_THROTTLED,
		    HWPMC_STATUS_NO_TARGETS);
	periods = status.overflows + status.skipped;
	tasks = NR_WORKERS + work_units * workers.tasks;
	CHECK_BETWEEN(count / PERIOD - periods,
		      -(tasks + (long long)status.skipped),
		      (accounting.stray_overflows ? 2 * tasks : tasks) +
			      status.skipped);
	accounting_close();
	return work_units;
}
