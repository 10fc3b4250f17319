// SPDX-License-Identifier: BSD-2-Clause
/*
 * The module's periods, on the host: weights add up to the count, short threads get
 * their share, a frequency is met, and the throttle tightens and eases.
 */
#include "lib/kernel.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

#include "period/period.h"

#define LOOP_EVENTS 1000

static struct task_struct thread;
static struct pmc pmc;
static struct pmc_counter counter;

static struct outcome {
	u64 events;
	u64 samples;
	u64 weight;
	u64 skipped;
	u64 weight_in_loop[10]; /* by tenths of a loop of LOOP_EVENTS events */
} seen;

static void allocate(u32 flags, u64 value)
{
	pmc_rates_free(&pmc);
	pmc = (struct pmc){ .mode = HWPMC_MODE_PROCESS_SAMPLING,
			    .flags = flags,
			    .min_period = 128 };
	assert_int_equal(pmc_rate_set(&pmc, &value), 0);
	assert_int_equal(pmc_rates_alloc(&pmc), 0);
	seen = (struct outcome){};
}

static void new_thread(void)
{
	counter = (struct pmc_counter){ .pmc = &pmc, .task = &thread };
	pmc_period_init(&counter);
}

/* Plays a class, whose interrupts come up to most_skid events late. */
static void run(u64 events, u64 event_ns, u64 most_skid)
{
	pmc_period_load(&counter);
	while (events) {
		u64 skid = kernel_random(most_skid + 1), skipped, weight;
		u64 step = min(events, counter.period.left + skid);

		events -= step;
		seen.events += step;
		kernel_now_ns += step * event_ns;
		counter.period.left -= (s64)step;
		if (counter.period.left > 0)
			continue;
		weight = pmc_period_advance(&counter, kernel_now_ns, &skipped);
		assert_true(counter.period.left > 0);
		pmc_period_throttle(&counter, kernel_now_ns, 0);
		seen.samples++;
		seen.weight += weight;
		seen.skipped += skipped;
		seen.weight_in_loop[seen.events % LOOP_EVENTS * 10 /
				    LOOP_EVENTS] += weight;
	}
	pmc_period_save(&counter);
}

static void assert_near(u64 value, u64 expected, u64 margin)
{
	assert_in_range(value, expected - margin, expected + margin);
}

static void late_samples_keep_the_count(void **state)
{
	(void)state;
	for (u64 skid = 0; skid <= 1000000; skid = 10 * skid + 1) {
		allocate(0, 20000);
		new_thread();
		run(100000000, 1, skid);
		assert_int_equal(seen.weight, 100000000);
		assert_int_equal(seen.samples + seen.skipped, 5000);
		assert_int_equal(seen.skipped > 0, skid > 20000);
		assert_int_equal(pmc.status, 0);
	}
}

static void check_short_threads(u64 period, u64 thread_events, u64 samples)
{
	allocate(0, period);
	new_thread();
	run(10000000, 1, 0);
	seen = (struct outcome){};
	while (seen.samples < samples) {
		new_thread();
		run(thread_events, 1, 0);
	}
	assert_near(seen.weight, seen.events, seen.events / 100);
}

/* The default's period is 250,000 here too. */
static void short_threads_get_their_share(void **state)
{
	(void)state;
	for (u64 events = 5000; events <= 200000; events += 15000) {
		check_short_threads(250000, events, 500);
		check_short_threads(0, events, 200000);
	}
}

static void the_default_meets_its_frequency(void **state)
{
	(void)state;
	for (u64 event_ns = 1; event_ns <= 100; event_ns *= 10) {
		allocate(0, 0);
		new_thread();
		run(5 * NSEC_PER_SEC / event_ns, event_ns, 0);
		assert_near(seen.samples, 5 * 4000UL, 200);
		assert_near(seen.weight, seen.events, 500000 / event_ns);
	}
}

/* The mean period is a multiple of the loop, where a fixed one would lock onto it. */
static void the_default_keeps_out_of_step(void **state)
{
	(void)state;
	allocate(0, 0);
	new_thread();
	run(20 * NSEC_PER_SEC, 1, 0);
	for (int i = 0; i < 10; i++)
		assert_near(seen.weight_in_loop[i], seen.weight / 10,
			    seen.weight / 200);
}

static void the_throttle_tightens_and_eases(void **state)
{
	(void)state;
	allocate(0, 1000);
	new_thread();
	run(NSEC_PER_SEC, 1, 0);
	assert_int_equal(pmc.status, HWPMC_STATUS_THROTTLED);
	assert_in_range(seen.samples, 50000, pmc_params.max_sample_rate);
	assert_near(seen.weight, seen.events, 16000);
	assert_int_equal((seen.samples + seen.skipped) * 1000, seen.weight);

	run(10000000, 100, 0);
	seen = (struct outcome){};
	run(1000000, 100, 0);
	assert_int_equal(seen.samples, 1000);
	assert_int_equal(seen.skipped, 0);
}

static void periods_are_rounded_or_refused(void **state)
{
	u64 value = 1;

	(void)state;
	allocate(0, 1000);
	assert_int_equal(pmc_rate_set(&pmc, &value), 0);
	assert_int_equal(value, pmc.min_period);
	pmc.period_shift = 6;
	value = 1001;
	assert_int_equal(pmc_rate_set(&pmc, &value), 0);
	assert_int_equal(value, 1024);
	value = PMC_PERIOD_MAX + 1;
	assert_int_equal(pmc_rate_set(&pmc, &value), -EINVAL);

	allocate(HWPMC_F_FREQUENCY, 100);
	value = 0;
	assert_int_equal(pmc_rate_set(&pmc, &value), -EINVAL);
	value = pmc_params.max_sample_rate + 1;
	assert_int_equal(pmc_rate_set(&pmc, &value), -EINVAL);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(late_samples_keep_the_count),
		cmocka_unit_test(short_threads_get_their_share),
		cmocka_unit_test(the_default_meets_its_frequency),
		cmocka_unit_test(the_default_keeps_out_of_step),
		cmocka_unit_test(the_throttle_tightens_and_eases),
		cmocka_unit_test(periods_are_rounded_or_refused),
	};

	return !!cmocka_run_group_tests(tests, NULL, NULL);
}
