// SPDX-License-Identifier: BSD-2-Clause
/*
 * Time grows as the log does, and memory does not unless samples are stored.
 * The argument is the size of the larger run; give 10000000 to measure in full.
 */
#include <malloc.h>
#include <sys/param.h>
#include <time.h>

#include "lib/unit.h"

#define DEPTH		    16
#define GREAT_DEPTH	    128
#define NR_STACKS	    2000
#define SYNC_EVERY	    1000
#define GROWTH		    8
#define SLACK_BYTES	    (1 << 20)
#define STORED_SAMPLE_BYTES 10

struct cost {
	double seconds;
	size_t peak_bytes;
};

/* Feeds the records of one step, and returns how many samples they hold. */
typedef int workload_fn(struct pmcstat_profile *profile, uint64_t step,
			uint64_t ns);

static uint64_t nr_steps = 1000000;

static int same_stacks(struct pmcstat_profile *profile, uint64_t step,
		       uint64_t ns)
{
	uint64_t pcs[DEPTH];

	if (!step)
		feed(profile, make_map(ns, 1, 0, 1 << 20, "/nonexistent"));
	for (int i = 0; i < DEPTH; i++)
		pcs[i] = 1 + (step * 7919 % NR_STACKS >> i) * DEPTH + i;
	feed(profile, make_sample(ns, 1, 1, pcs, DEPTH));
	return 1;
}

/* Each process lives for eight steps, and none is sampled. */
static int short_processes(struct pmcstat_profile *profile, uint64_t step,
			   uint64_t ns)
{
	int32_t pid = 2 + step / 8;

	if (step % 8 == 0)
		feed(profile,
		     make_task(HWPMC_RECORD_FORK, ns, pid, pid, 1, "a"));
	else if (step % 8 == 7)
		feed(profile,
		     make_task(HWPMC_RECORD_EXIT, ns, pid, pid, 0, ""));
	else
		feed(profile, make_map(ns, pid, step << 12, 4096, "/library"));
	return 0;
}

/* One address space keeps growing, and is sampled and forked meanwhile. */
static int many_mappings(struct pmcstat_profile *profile, uint64_t step,
			 uint64_t ns)
{
	uint64_t pc = step << 12;

	if (step % 16)
		return 0;
	feed(profile, make_map(ns, 1, pc, 4096, "/nonexistent"));
	feed(profile, make_task(HWPMC_RECORD_FORK, ns, 2, 2, 1, "child"));
	feed(profile, make_sample(ns, 1, 1, &pc, 1));
	return 1;
}

static size_t heap_bytes(void)
{
	struct mallinfo2 heap = mallinfo2();

	return heap.uordblks + heap.hblkhd;
}

static struct cost run(workload_fn *workload, uint64_t steps, bool synced,
		       uint32_t flags)
{
	struct pmcstat_statistics statistics = { .size = sizeof(statistics) };
	struct pmcstat_options options = { .size = sizeof(options),
					   .flags = flags };
	struct pmcstat_profile *profile = pmcstat_profile_open(&options);
	clock_t start = clock();
	struct cost cost = { 0 };
	uint64_t samples = 0;

	for (uint64_t step = 0; step < steps; step++) {
		uint64_t ns = step * 100000;

		samples += workload(profile, step, ns);
		if (synced && step % SYNC_EVERY == 0)
			feed(profile, make_sync(ns));
		if (step % (steps / 16) == 0 || step == steps - 1)
			cost.peak_bytes = MAX(cost.peak_bytes, heap_bytes());
	}
	assert_int_equal(pmcstat_profile_flush(profile), 0);
	assert_int_equal(pmcstat_profile_statistics(profile, &statistics), 0);
	assert_int_equal(statistics.samples_total, samples);
	assert_int_equal(statistics.samples_unclaimed, 0);
	pmcstat_profile_close(profile);
	cost.seconds = (double)(clock() - start) / CLOCKS_PER_SEC;
	print_message("%llu steps: %.2f s, %zu KB\n", (unsigned long long)steps,
		      cost.seconds, cost.peak_bytes >> 10);
	return cost;
}

static void check(workload_fn *workload, bool synced, bool flat_memory)
{
	struct cost small = run(workload, nr_steps / GROWTH, synced, 0);
	struct cost large = run(workload, nr_steps, synced, 0);

	/*
	 * The bound is halfway, by ratio, between linear and quadratic growth.
	 */
	assert_true(large.seconds < 3 * GROWTH * MAX(small.seconds, 0.02));
	assert_true(large.peak_bytes <
		    small.peak_bytes * (flat_memory ? 1 : 2 * GROWTH) +
			    SLACK_BYTES);
}

static void samples_between_syncs(void **state)
{
	(void)state;
	check(same_stacks, true, true);
}

static void samples_without_sync(void **state)
{
	(void)state;
	check(same_stacks, false, true);
}

static void processes_come_and_go(void **state)
{
	(void)state;
	check(short_processes, true, true);
	check(short_processes, false, false);
}

static void mappings_pile_up(void **state)
{
	(void)state;
	check(many_mappings, false, false);
}

static void stored_samples_are_small(void **state)
{
	struct cost totals = run(same_stacks, nr_steps, true, 0);
	struct cost small =
		run(same_stacks, nr_steps / GROWTH, true, PMCSTAT_F_STORE);
	struct cost large = run(same_stacks, nr_steps, true, PMCSTAT_F_STORE);

	(void)state;
	assert_true(large.seconds < 3 * GROWTH * MAX(small.seconds, 0.02));
	assert_true(large.peak_bytes <
		    totals.peak_bytes + nr_steps * STORED_SAMPLE_BYTES);
	/* A profile that was not asked to store samples has none of this. */
	assert_true(large.peak_bytes > totals.peak_bytes + nr_steps);
}

/*
 * Returns the peak memory of refreshing as pmcstat -T does. The stacks are
 * deep, so that even a short run fills the profile's cache of traces to its
 * bound.
 */
static size_t accumulate(uint64_t nr_processes)
{
	const struct pmcstat_query query = {
		.size = sizeof(query),
		.flags = PMCSTAT_QUERY_F_NEW | PMCSTAT_QUERY_F_MERGE_PROCESSES,
	};
	struct pmcstat_profile *profile = pmcstat_profile_open(NULL);
	struct pmcstat_profile *result = pmcstat_result_open(profile);
	uint64_t pcs[GREAT_DEPTH];
	size_t bytes = 0;

	for (size_t i = 0; i < GREAT_DEPTH; i++)
		pcs[i] = 1 + i;
	feed(profile, make_map(0, 1, 0, 1 << 20, "/nonexistent"));
	for (uint64_t i = 1; i <= nr_processes; i++) {
		uint64_t ns = i * 10000000;
		int32_t pid = 1 + (int32_t)i;

		feed(profile,
		     make_task(HWPMC_RECORD_FORK, ns, pid, pid, 1, "a"));
		pcs[0] = 1 + i % 100;
		feed(profile, make_sample(ns, 1, pid, pcs, GREAT_DEPTH));
		feed(profile,
		     make_task(HWPMC_RECORD_EXIT, ns, pid, pid, 0, ""));
		if (i % SYNC_EVERY && i != nr_processes)
			continue;
		feed(profile, make_sync(ns));
		assert_int_equal(pmcstat_result_query(result, &query), 0);
		bytes = MAX(bytes, heap_bytes());
		pmcstat_profile_reset(profile);
	}
	assert_int_equal(pmcstat_profile_event(result, 0)->samples,
			 nr_processes);
	print_message("%llu processes: %zu KB\n",
		      (unsigned long long)nr_processes, bytes >> 10);
	pmcstat_profile_close(result);
	pmcstat_profile_close(profile);
	return bytes;
}

static void a_display_accumulates_in_flat_memory(void **state)
{
	size_t small = accumulate(nr_steps / 16 / GROWTH);

	(void)state;
	assert_true(accumulate(nr_steps / 16) < small + SLACK_BYTES);
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(samples_between_syncs),
		cmocka_unit_test(samples_without_sync),
		cmocka_unit_test(processes_come_and_go),
		cmocka_unit_test(mappings_pile_up),
		cmocka_unit_test(stored_samples_are_small),
		cmocka_unit_test(a_display_accumulates_in_flat_memory),
	};

	if (argc > 1)
		nr_steps = strtoull(argv[1], NULL, 10);
	return !!cmocka_run_group_tests(tests, NULL, NULL);
}
