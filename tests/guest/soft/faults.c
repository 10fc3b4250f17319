// SPDX-License-Identifier: BSD-2-Clause
/*
 * The PAGE_FAULT events agree with a known number of faults, and with getrusage.
 * lab: each-mode nopmu arm64-direct
 */
#include <setjmp.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/resource.h>

#include "lib/ways.h"

#define NR_READS  300
#define NR_WRITES 500
#define NR_COPIES 100 /* the kernel writes these pages */
#define NR_PAGES  (NR_READS + NR_WRITES + NR_COPIES)

static long long by_rusage;

static long long nr_faults(void)
{
	struct rusage usage;

	CHECK_OK(getrusage(RUSAGE_SELF, &usage));
	return usage.ru_minflt + usage.ru_majflt;
}

BOUNDED(toucher) static void touch(void)
{
	size_t page = getpagesize();
	long long before = nr_faults();
	volatile char *at = mmap(NULL, NR_PAGES * page, PROT_READ | PROT_WRITE,
				 MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	CHECK(at != MAP_FAILED);
	/* A kernel without huge pages does not know the advice. */
	CHECK(!madvise((void *)at, NR_PAGES * page, MADV_NOHUGEPAGE) ||
	      errno == EINVAL);
	for (int i = 0; i < NR_READS; i++, at += page)
		(void)*at;
	for (int i = 0; i < NR_WRITES; i++, at += page)
		*at = 1;
	for (int i = 0; i < NR_COPIES; i++, at += page)
		CHECK_OK(getrusage(RUSAGE_SELF, (void *)at));
	by_rusage = nr_faults() - before;
}

static bool in_toucher(const struct hwpmc_record_sample *sample)
{
	return INSIDE(toucher, sample_frames(sample)[0]);
}

static void expect(uint32_t event, int in_user, int in_kernel)
{
	struct ways ways = measure_ways(event, touch, in_toucher);
	uint32_t user = dev_run(soft_event(event, COUNTING, HWPMC_F_USER, 0));
	uint32_t kernel =
		dev_run(soft_event(event, COUNTING, HWPMC_F_KERNEL, 0));

	CHECK_EQUAL(by_rusage, NR_PAGES);
	CHECK_EQUAL(ways.process, in_user + in_kernel);
	CHECK_EQUAL(ways.marked, in_user);
	CHECK_BETWEEN(ways.cpu, ways.process, ways.process + 20);
	touch();
	CHECK_BETWEEN(dev_read(user), in_user, in_user + 2);
	CHECK_EQUAL(dev_read(kernel), in_kernel);
	dev_release(user);
	dev_release(kernel);
}

static sigjmp_buf after_fault;

static void skip_fault(int number)
{
	siglongjmp(after_fault, number);
}

/*
 * These faults look like retries: all are at one address, and getrusage omits
 * them.
 */
static void count_failing_faults(void)
{
	volatile char *at = mmap(NULL, 1, PROT_READ, MAP_SHARED,
				 memfd_create("empty", 0), 0);
	uint32_t handle = dev_run(soft_event(HWPMC_SOFT_PAGE_FAULT_READ,
					     COUNTING, HWPMC_F_USER, 0));

	CHECK(at != MAP_FAILED);
	signal(SIGBUS, skip_fault);
	for (volatile int i = 0; i < NR_READS; i++)
		if (!sigsetjmp(after_fault, 1))
			(void)*at;
	CHECK_BETWEEN(dev_read(handle), NR_READS, NR_READS + 10);
}

int main(void)
{
	dev_open();
	/* The first use of the code and the stack faults too. */
	measure_ways(HWPMC_SOFT_PAGE_FAULT_ALL, touch, in_toucher);
	expect(HWPMC_SOFT_PAGE_FAULT_ALL, NR_READS + NR_WRITES, NR_COPIES);
	expect(HWPMC_SOFT_PAGE_FAULT_READ, NR_READS, 0);
	expect(HWPMC_SOFT_PAGE_FAULT_WRITE, NR_WRITES, NR_COPIES);
	count_failing_faults();
	return 0;
}
