// SPDX-License-Identifier: BSD-2-Clause
/*
 * The recorder spends only so many instructions and bytes on a sample. Another
 * owner counts the instructions.
 * lab: amd-6.12-direct
 */
#include "lib/helpers.h"

#include <stdio.h>
#include <sys/stat.h>

#define PERIOD 50000
#define DEPTH  16

static long long nr_periods;

static __attribute__((noinline)) void descend(int depth)
{
	if (depth)
		descend(depth - 1);
	else
		spin(nr_periods * PERIOD + 2);
	__asm__ volatile(""); /* not a tail call */
}

static void sample_self(void)
{
	start_log("log", NULL);
	PMC_OK(pmc_start(new_sampler(PMC_F_CALLCHAIN, PERIOD)));
	descend(DEPTH);
}

/* Returns the recorder's user instructions, from its start to its exit. */
static long long record(long long periods)
{
	struct child child;
	long long count;
	pmc_id_t id;

	nr_periods = periods;
	child = hold_child(sample_self);
	id = new_counter(0);
	PMC_OK(pmc_attach(id, child.pid));
	PMC_OK(pmc_start(id));
	finish_child(child);
	count = read_count(id);
	PMC_OK(pmc_release(id));
	return count - periods * PERIOD;
}

int main(void)
{
	long long fixed, total, nr_samples;
	struct stat status;

	lift_throttles();
	fixed = record(0);
	total = record(2000);
	nr_samples = read_log_file("log", NULL).records[HWPMC_RECORD_SAMPLE];
	CHECK_BETWEEN(nr_samples, 500, 2002);
	CHECK_OK(stat("log", &status));
	printf("%lld instructions, then %lld and %lld bytes a sample\n", fixed,
	       (total - fixed) / nr_samples, status.st_size / nr_samples);
	CHECK_BETWEEN(fixed, 1, MILLION);
	CHECK_BETWEEN((total - fixed) / nr_samples, 100, 700);
	CHECK_BETWEEN(status.st_size / nr_samples, 8, 24);
	return 0;
}
