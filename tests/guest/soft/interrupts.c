// SPDX-License-Identifier: BSD-2-Clause
/*
 * The INTR events agree with the interrupts that the test module raises, and with
 * /proc/interrupts.
 * lab: each-mode arm64-direct
 */
#include <ctype.h>

#include "lib/ways.h"

#define HANDLERS_MAX 4 /* on one of the guest's shared lines */

static long long nr_ours, nr_others;

static void add_interrupts(int sign)
{
	for (char *line = strtok((char *)read_text("/proc/interrupts"), "\n");
	     line; line = strtok(NULL, "\n")) {
		char *at = strchr(line, ':');
		long long count = 0;

		if (!at || !isdigit(at[-1]))
			continue;
		at++;
		for (int cpu = 0; cpu <= WAYS_CPU; cpu++)
			count = strtoll(at, &at, 10);
		*(strstr(at, "hwpmc_test") ? &nr_ours : &nr_others) +=
			sign * count;
	}
}

static void raise_interrupts(void)
{
	write_text(TEST_MODULE "handled", "70");
	write_text(TEST_MODULE "stray", "40");
	write_text(TEST_MODULE "threaded", "10");
}

static bool in_raiser(const struct hwpmc_record_sample *sample)
{
	return sample_find_kernel(sample, "test_raise") >= 0 && sample->nr_user;
}

static void expect(uint32_t event, int count)
{
	struct ways ways;

	nr_ours = nr_others = 0;
	add_interrupts(-1);
	ways = measure_ways(event, raise_interrupts, in_raiser);
	add_interrupts(1);
	CHECK_EQUAL(nr_ours, 160);
	CHECK_BETWEEN(ways.marked, count, ways.process);
	CHECK_BETWEEN(ways.cpu, count, count + HANDLERS_MAX * nr_others);
}

int main(void)
{
	load_test_module();
	dev_open();
	expect(HWPMC_SOFT_INTR_ALL, 160);
	expect(HWPMC_SOFT_INTR_FILTER, 70);
	expect(HWPMC_SOFT_INTR_STRAY, 40);
	expect(HWPMC_SOFT_INTR_ITHREAD, 50);
	expect(HWPMC_SOFT_INTR_SCHEDULE, 20);
	expect(HWPMC_SOFT_INTR_WAITING, 30);
	return 0;
}
