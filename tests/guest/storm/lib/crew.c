// SPDX-License-Identifier: BSD-2-Clause
#include "storm.h"

#include <sched.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#define MEMBERS 3
#define PERIOD	20011
/* Instructions for moving and sleeping between stints, and for leaving. */
#define BETWEEN_STINTS 300

struct crew crew;

static volatile struct {
	bool dismissed;
	long long stints[MEMBERS];
} * progress;
static pid_t members[MEMBERS];
static uint32_t counter, sampler;

static _Noreturn void be_member(int number)
{
	cpu_set_t cpus;

	CHECK_OK(prctl(PR_SET_PDEATHSIG, SIGKILL));
	raise(SIGSTOP);
	while (!progress->dismissed) {
		CPU_ZERO(&cpus);
		CPU_SET((number + progress->stints[number] / 4) % NR_CPUS,
			&cpus);
		/* The CPU may be offline. */
		sched_setaffinity(0, sizeof(cpus), &cpus);
		if (crew.stint)
			crew.stint();
		else
			spin(STINT);
		progress->stints[number]++;
		if (!crew.stint)
			usleep(10000);
	}
	_exit(0);
}

void crew_start(void)
{
	uint32_t flags = HWPMC_F_USER | (crew.tasks ? HWPMC_F_DESCENDANTS : 0);

	if (!progress)
		progress = shared_memory(sizeof(*progress));
	memset((void *)progress, 0, sizeof(*progress));
	for (int i = 0; i < MEMBERS; i++) {
		CHECK_OK(members[i] = fork());
		if (!members[i])
			be_member(i);
	}
	books_open();
	counter = books_allocate(instructions(COUNTING, flags, 0));
	sampler = books_allocate(
		instructions(SAMPLING, flags | HWPMC_F_CALLCHAIN, PERIOD));
	for (int i = 0; i < MEMBERS; i++) {
		CHECK_OK(waitpid(members[i], NULL, WUNTRACED));
		dev_attach(counter, members[i]);
		dev_attach(sampler, members[i]);
	}
	if (crew.before)
		crew.before();
	dev_start(counter);
	dev_start(sampler);
	for (int i = 0; i < MEMBERS; i++)
		CHECK_OK(kill(members[i], SIGCONT));
}

void crew_keep_up(void)
{
	long long before[MEMBERS], count = dev_read(counter);

	for (int i = 0; i < MEMBERS; i++)
		before[i] = progress->stints[i];
	reader_drain();
	for (int i = 0; i < MEMBERS; i++)
		WAIT_UNTIL(progress->stints[i] > before[i]);
	CHECK(dev_read(counter) >= count);
}

long long crew_finish(void)
{
	long long stints = 0, count, periods, tasks;
	struct hwpmc_status status;

	progress->dismissed = true;
	for (int i = 0; i < MEMBERS; i++) {
		reap(members[i]);
		stints += progress->stints[i];
	}
	books_balance();
	count = dev_read(counter);
	printf("%lld stints, %lld instructions beside them\n", stints,
	       count - stints * STINT);
	CHECK_BETWEEN(count - stints * STINT, 0,
		      (stints + MEMBERS) * (BETWEEN_STINTS + crew.overhead));
	CHECK_EQUAL(dev_read(sampler), count);
	CHECK_EQUAL(dev_status(counter).status, HWPMC_STATUS_NO_TARGETS);

	/* Each task starts and ends partway through a period, or a stretch of them. */
	status = dev_status(sampler);
	CHECK_EQUAL(status.status & ~HWPMC_STATUS_THROTTLED,
		    HWPMC_STATUS_NO_TARGETS);
	periods = status.overflows + status.skipped;
	tasks = MEMBERS + stints * crew.tasks;
	CHECK_BETWEEN(count / PERIOD - periods,
		      -(tasks + (long long)status.skipped),
		      (books.strays ? 2 * tasks : tasks) + status.skipped);
	books_close();
	return stints;
}
