// SPDX-License-Identifier: BSD-2-Clause
/*
 * A process can attach a PMC to itself, and start, detach and release it,
 * thousands of times while its other threads spin.
 * lab-ci: each-mode
 */
#include <pthread.h>
#include <time.h>

#include "device.h"
#include "guest.h"

#define NR_THREADS 2

/*
 * On a busy host each interrupt to a spinning CPU waits for the host's scheduler,
 * so after this time the threads spin on the caller's own CPU.
 */
#define APART_NS (15000 * MILLISECOND)

static long long apart_until_ns;

/* Linux's nice value is per thread. At the default, each call waits a slice. */
static void *spinner(void *unused)
{
	CHECK_EQUAL(nice(19), 19);
	pin_to(1);
	while (clock_ns(CLOCK_MONOTONIC) < apart_until_ns)
		spin_a_million();
	pin_to(0);
	spin_forever();
	return unused;
}

int main(void)
{
	/* PREEMPT_RT waits for RCU each time that it frees a counter of its own. */
	bool slow = !check_expect_direct() &&
		    !strcmp(getenv("LAB_KERNEL") ?: "", "rt");
	int nr_rounds = slow ? 300 : 10000, nr_apart = 0;
	pthread_t thread;

	dev_open();
	pin_to(0);
	apart_until_ns = clock_ns(CLOCK_MONOTONIC) + APART_NS;
	for (int i = 0; i < NR_THREADS; i++)
		CHECK(!pthread_create(&thread, NULL, spinner, NULL));
	for (int round = 0; round < nr_rounds; round++) {
		uint32_t handle = dev_counter(0);

		dev_attach(handle, getpid());
		dev_start(handle);
		dev_detach(handle, getpid());
		CHECK(dev_read(handle) > 0);
		dev_release(handle);
		nr_apart += clock_ns(CLOCK_MONOTONIC) < apart_until_ns;
	}
	printf("%d rounds with the threads on another CPU\n", nr_apart);
	CHECK_EQUAL(dev_busy_rows(), 0);
	return 0;
}
