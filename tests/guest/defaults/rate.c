// SPDX-License-Identifier: BSD-2-Clause
/*
 * With no period given, an event takes about 4,000 samples a second, or fewer if
 * the kernel's limit is lower, and its samples do not lock step with a loop. A
 * period that is given is kept exactly.
 * lab: icount icount-shared icount-shared-amd
 */
#include <pthread.h>
#include <sys/mman.h>
#include <time.h>

#include "guest.h"
#include "reader.h"

#define KERNEL_LIMIT "/proc/sys/kernel/perf_event_max_sample_rate"
#define NR_THREADS   1500
#define NR_FAULTS    20000
#define PERIOD	     100003

static pthread_barrier_t gate;
static long long quarters[4], clock_step_ns;

static void work(void)
{
	spin(100 * MILLION);
}

static void *work_briefly(void *unused)
{
	pthread_barrier_wait(&gate);
	spin(MILLION / 5);
	return unused;
}

/*
 * All the threads exist before any of them has shown the module the event's rate.
 */
static void work_in_a_crowd(void)
{
	pthread_t threads[NR_THREADS];

	pthread_barrier_init(&gate, NULL, NR_THREADS);
	for (int i = 0; i < NR_THREADS; i++)
		CHECK(!pthread_create(&threads[i], NULL, work_briefly, NULL));
	for (int i = 0; i < NR_THREADS; i++)
		CHECK(!pthread_join(threads[i], NULL));
}

static void fault(void)
{
	char *page =
		mmap(NULL, 1, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	for (int i = 0; i < NR_FAULTS; i++) {
		*page = 1;
		CHECK_OK(madvise(page, 1, MADV_DONTNEED));
	}
}

/*
 * Returns the samples a second, without those taken before the period is
 * adjusted.
 */
static long long rate_of(struct hwpmc_allocate request, void (*run)(void),
			 long long nr_initial)
{
	uint32_t handle = dev_run(request);
	long long ns = -clock_ns(CLOCK_PROCESS_CPUTIME_ID), count, rate;

	run();
	ns += clock_ns(CLOCK_PROCESS_CPUTIME_ID);
	CHECK_EQUAL(reader_finish(handle).status, 0);
	count = dev_read(handle);
	CHECK_BETWEEN(seen.weight, count * 95 / 100, count * 105 / 100);
	rate = (seen.samples - nr_initial) * 1000 * MILLISECOND / ns;
	printf("%lld samples a second\n", rate);
	reader_forget(handle);
	return rate;
}

static void note_phase(const struct hwpmc_record_sample *sample)
{
	quarters[sample->record.time_ns % clock_step_ns * 4 / clock_step_ns]++;
}

/* The clock's samples fall in every part of a loop, whatever the loop's length. */
static void clock_keeps_no_step(void)
{
	clock_step_ns = 2 * (1000 * MILLISECOND / 8128);
	reader.on_sample = note_phase;
	CHECK_BETWEEN(rate_of(soft_event(HWPMC_SOFT_CLOCK_PROF, SAMPLING, 0, 0),
			      work, 0),
		      3800, 4300);
	for (int i = 0; i < 4; i++)
		CHECK_BETWEEN(quarters[i], 40, 180);
	reader.on_sample = NULL;
}

static void period_replaces_default(void)
{
	uint32_t handle = dev_allocate(instructions(SAMPLING, HWPMC_F_USER, 0));
	struct hwpmc_value set = { .handle = handle, .value = PERIOD };

	CHECK(dev_status(handle).flags & HWPMC_F_FREQUENCY);
	CHECK_OK(DEV_TRY(SET, &set));
	CHECK(!(dev_status(handle).flags & HWPMC_F_FREQUENCY));
	dev_start(handle);
	spin(20 * MILLION);
	reader_finish(handle);
	CHECK_BETWEEN(seen.samples, 199, 201);
	CHECK_EQUAL(seen.weight, seen.samples * PERIOD);
	set.value = 0;
	CHECK_OK(DEV_TRY(SET, &set));
	CHECK_EQUAL(set.value, 4000);
	CHECK(dev_status(handle).flags & HWPMC_F_FREQUENCY);
	reader_forget(handle);
}

int main(void)
{
	struct hwpmc_allocate user = instructions(SAMPLING, HWPMC_F_USER, 0);
	bool direct = check_expect_direct();

	change_setting(KERNEL_LIMIT, "100000");
	dev_open();
	reader_open(0);
	pin_to(0);
	CHECK_BETWEEN(rate_of(user, work, 0), 3600, 4400);
	CHECK_BETWEEN(rate_of(instructions(CPU_SAMPLING, 0, 0), work, 0), 3600,
		      4400);
	CHECK_BETWEEN(rate_of(user, work_in_a_crowd, 0), 2000, 4800);
	period_replaces_default();
	if (direct) {
		CHECK_BETWEEN(rate_of(soft_event(HWPMC_SOFT_PAGE_FAULT_ALL,
						 SAMPLING, 0, 0),
				      fault, 1000),
			      3000, 4400);
		clock_keeps_no_step();
		return 0;
	}
	write_text(KERNEL_LIMIT, "2000");
	CHECK_BETWEEN(rate_of(user, work, 0), 1400, 2000);
	return 0;
}
