// SPDX-License-Identifier: BSD-2-Clause
/*
 * A thread as the target excludes its siblings and the threads that it makes.
 * lab: each-mode foreign native
 */
#include <pthread.h>

#include "guest.h"
#include "reader.h"

static pthread_barrier_t barrier;
static pid_t chosen;

static void *sibling(void *result)
{
	spin(20 * MILLION);
	return result;
}

static void run_sibling(void)
{
	pthread_t thread;

	CHECK(!pthread_create(&thread, NULL, sibling, NULL));
	CHECK(!pthread_join(thread, NULL));
}

static void *target(void *result)
{
	chosen = gettid();
	pthread_barrier_wait(&barrier);
	pthread_barrier_wait(&barrier);
	spin(5 * MILLION);
	run_sibling();
	spin(5 * MILLION);
	return result;
}

static void check_sample(const struct hwpmc_record_sample *sample)
{
	CHECK_EQUAL(sample->pid, getpid());
	CHECK_EQUAL(sample->tid, chosen);
}

int main(void)
{
	uint32_t counter, sampler, process = 0;
	pthread_t thread;

	lift_throttles();
	dev_open();
	reader_open(0);
	reader.on_sample = check_sample;
	CHECK(!pthread_barrier_init(&barrier, NULL, 2));
	CHECK(!pthread_create(&thread, NULL, target, NULL));
	pthread_barrier_wait(&barrier);

	counter = dev_counter(0);
	sampler = dev_allocate(instructions(SAMPLING, HWPMC_F_USER, MILLION));
	CHECK_OK(dev_try_attach(counter, HWPMC_TARGET_THREAD, chosen, -1));
	CHECK_OK(dev_try_attach(sampler, HWPMC_TARGET_THREAD, chosen, -1));
	dev_start(counter);
	dev_start(sampler);
	if (has_third_counter())
		process = dev_run(instructions(COUNTING, HWPMC_F_USER, 0));
	pthread_barrier_wait(&barrier);
	run_sibling();
	CHECK(!pthread_join(thread, NULL));

	if (process)
		CHECK_COUNTED(process, 50 * MILLION);
	CHECK_COUNTED(counter, 10 * MILLION);
	WAIT_UNTIL(dev_status(counter).status == HWPMC_STATUS_NO_TARGETS);
	reader_finish(sampler);
	CHECK_SAMPLED(seen.samples, dev_read(counter), MILLION);
	return 0;
}
