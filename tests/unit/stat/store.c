// SPDX-License-Identifier: BSD-2-Clause
/*
 * The store returns what was added, in order of time, for any range and however
 * the samples were shuffled. A sorted array gives the expected answer.
 */
#include "lib/unit.h"
#include "libpmc/stat/profile/store.h"

#define NR_SAMPLES 20000

static uint64_t random_bits(void)
{
	uint64_t bits = (uint64_t)random() << 42 ^ (uint64_t)random() << 21 ^
			(uint64_t)random();

	return random() % 16 ? bits >> random() % 64 : UINT64_MAX;
}

/* The stack of each sample is its place in the order of arrival. */
static int by_time(const void *left, const void *right)
{
	const struct stat_stored_sample *a = left, *b = right;

	if (a->time_ns != b->time_ns)
		return STAT_ORDER(a->time_ns, b->time_ns);
	return STAT_ORDER(a->stack, b->stack);
}

static void check_range(struct stat_store *store,
			const struct stat_stored_sample *sorted, size_t count,
			uint64_t first_ns, uint64_t last_ns)
{
	struct stat_stored_sample got;
	struct stat_store_iter iter;

	assert_int_equal(stat_store_iter_init(&iter, store, first_ns, last_ns),
			 0);
	for (size_t i = 0; i < count; i++) {
		if (sorted[i].time_ns < first_ns || sorted[i].time_ns > last_ns)
			continue;
		assert_true(stat_store_iter_next(&iter, &got));
		assert_int_equal(got.stack, sorted[i].stack);
		assert_int_equal(got.time_ns, sorted[i].time_ns);
		assert_int_equal(got.weight, sorted[i].weight);
		assert_int_equal(got.tid, sorted[i].tid);
		assert_int_equal(got.cpu, sorted[i].cpu);
	}
	assert_false(stat_store_iter_next(&iter, &got));
	stat_store_iter_exit(&iter);
}

static void check_ranges(struct stat_store *store,
			 struct stat_stored_sample *samples, size_t count)
{
	qsort(samples, count, sizeof(*samples), by_time);
	check_range(store, samples, count, 0, UINT64_MAX);
	for (int i = 0; i < 4; i++)
		check_range(store, samples, count,
			    samples[random() % count].time_ns,
			    samples[random() % count].time_ns);
}

/* Each time is up to spread_ns ahead of order. If that is 0, times are random. */
static void fill_and_read(unsigned int seed, uint64_t spread_ns)
{
	static struct stat_stored_sample samples[NR_SAMPLES];
	struct stat_store store = { 0 };

	srandom(seed);
	check_range(&store, samples, 0, 0, UINT64_MAX);
	for (uint32_t i = 0; i < NR_SAMPLES; i++) {
		samples[i] = (struct stat_stored_sample){
			.time_ns = spread_ns ? i / 4 + random() % spread_ns :
					       random_bits(),
			.weight = random_bits(),
			.stack = i,
			.tid = (int32_t)random_bits(),
			.cpu = (uint32_t)random_bits(),
		};
		assert_int_equal(stat_store_add(&store, &samples[i]), 0);
		/* Reading ends a block early, so blocks get different sizes. */
		if (random() % 4000 == 0)
			check_ranges(&store, samples, i + 1);
	}
	check_ranges(&store, samples, NR_SAMPLES);
	stat_store_free(&store);
}

static void samples_in_order(void **state)
{
	(void)state;
	fill_and_read(1, 1);
}

static void blocks_that_overlap(void **state)
{
	(void)state;
	for (unsigned int seed = 1; seed <= 7; seed++)
		fill_and_read(seed, 1 << 2 * seed);
}

static void any_times(void **state)
{
	(void)state;
	for (unsigned int seed = 1; seed <= 3; seed++)
		fill_and_read(seed, 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(samples_in_order),
		cmocka_unit_test(blocks_that_overlap),
		cmocka_unit_test(any_times),
	};

	return !!cmocka_run_group_tests(tests, NULL, NULL);
}
