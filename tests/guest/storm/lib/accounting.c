// SPDX-License-Identifier: BSD-2-Clause
/* Accounts for every overflow of a storm, as delivered or as lost. */
#include "storm.h"

#include <sys/mman.h>

/* The rings are small enough that some samples are lost. */
#define RING_BYTES 16384
#define PMCS_MAX   64

struct accounting accounting;

/* The samples that were delivered, indexed by handle. */
static long long delivered[PMCS_MAX + 1];
static uint32_t last_handle;
static long long tally_before, interrupts_before;

static long long model_tally(void)
{
	return strtoll(read_text(STORM_MODULE "overflows"), NULL, 10);
}

struct hwpmc_stats module_stats(void)
{
	struct hwpmc_stats stats = { 0 };

	CHECK_OK(DEV_TRY(STATS, &stats));
	return stats;
}

static void count_sample(const struct hwpmc_record_sample *sample)
{
	CHECK_BETWEEN(sample->handle, 1, last_handle);
	delivered[sample->handle]++;
}

void accounting_open(void)
{
	memset(delivered, 0, sizeof(delivered));
	memset(&seen, 0, sizeof(seen));
	last_handle = 0;
	dev_open();
	reader.on_sample = count_sample;
	reader_open(RING_BYTES);
	tally_before = model_tally();
	interrupts_before = module_stats().interrupts;
}

uint32_t accounting_try_allocate(struct hwpmc_allocate request)
{
	if (DEV_TRY(ALLOCATE, &request)) {
		CHECK_EQUAL(errno, ENOSPC);
		return 0;
	}
	accounting.backend = request.backend;
	if (!accounting.any_backend)
		CHECK_EQUAL(accounting.backend == HWPMC_BACKEND_DIRECT,
			    check_expect_direct());
	CHECK_BETWEEN(request.handle, 1, PMCS_MAX);
	return last_handle = request.handle;
}

uint32_t accounting_allocate(struct hwpmc_allocate request)
{
	CHECK(accounting_try_allocate(request));
	return last_handle;
}

void accounting_check(void)
{
	long long overflows = 0, lost = 0, interrupts, tally;

	for (uint32_t handle = 1; handle <= last_handle; handle++)
		dev_stop(handle);
	reader_drain();
	CHECK_OK(DEV_TRY(RINGS_FLUSH, &(struct hwpmc_plain){ 0 }));
	reader_drain();
	for (uint32_t handle = 1; handle <= last_handle; handle++) {
		struct hwpmc_status status = dev_status(handle);

		CHECK_EQUAL(delivered[handle] + status.lost, status.overflows);
		overflows += status.overflows;
		lost += status.lost;
	}
	interrupts = module_stats().interrupts - interrupts_before;
	tally = model_tally() - tally_before;
	printf("%lld delivered + %lld lost; %lld overflows of all owners; the model has %lld\n",
	       seen.samples, lost, interrupts, tally);

	CHECK(overflows > 0);
	CHECK_EQUAL(seen.lost_samples, lost);
	if (!accounting.other_owners)
		CHECK_EQUAL(overflows, interrupts);
	CHECK(interrupts <= tally);
	if (accounting.stray_overflows)
		return;
	/* The watchdog's counter overflows once in billions of instructions. */
	CHECK(tally - interrupts <=
	      (accounting.backend == HWPMC_BACKEND_SHARED ? NR_CPUS : 0));
}

void accounting_close(void)
{
	reader_close();
	close(dev_fd);
	check_counters_free();
}
