// SPDX-License-Identifier: BSD-2-Clause
/*
 * Another module can define a soft event, fire it, and be unloaded while a PMC
 * uses it.
 * lab: each-mode arm64-direct
 */
#include "lib/ways.h"

static void fire(void)
{
	write_text(TEST_MODULE "fire", "1234");
}

static bool where_fired(const struct hwpmc_record_sample *sample)
{
	return sample_find_kernel(sample, "test_fire") == 0 &&
	       sample_find_kernel(sample, "test_command") == 1;
}

int main(void)
{
	struct hwpmc_soft_event event = { .id = HWPMC_SOFT_FIRST_DYNAMIC };
	struct ways ways;
	uint32_t handle;

	load_test_module();
	dev_open();
	CHECK_OK(DEV_TRY(SOFT_EVENT, &event));
	CHECK(!strcmp(event.name, "TEST.FIRED"));
	ways = measure_ways(event.id, fire, where_fired);
	CHECK_EQUAL(ways.process, 1234);
	CHECK_EQUAL(ways.cpu, 1234);
	CHECK_EQUAL(ways.marked, 1234);

	reader_open(0);
	reader.on_sample = NULL;
	seen = (struct reader_totals){ 0 };
	handle = dev_run(soft_event(event.id, SAMPLING, 0, 0));
	fire();
	shell("rmmod hwpmc_test");
	CHECK_REFUSED(soft_event(event.id, COUNTING, 0, 0), EINVAL, BAD_EVENT);
	CHECK_ERRNO(DEV_TRY(SOFT_EVENT, &event), ENOENT);

	/* It comes back as another event. */
	shell("insmod \"$HWPMC_TEST_KMODS/hwpmc_test.ko\"");
	fire();
	reader_finish(handle);
	CHECK_EQUAL(dev_read(handle), 1234);
	CHECK_BETWEEN(seen.samples, 1234 / event.default_period,
		      1234 / event.default_period + 1);
	CHECK_EQUAL(seen.records[HWPMC_RECORD_MODULE], 2);
	return 0;
}
