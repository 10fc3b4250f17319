// SPDX-License-Identifier: BSD-2-Clause
/*
 * Sampling sees code that masks interrupts, and "irqoff" keeps only that.
 * lab: each-mode ppc64-shared
 */
#include "guest.h"
#include "reader.h"

#define PERIOD 100000

static long long nr_masked, nr_unmasked, nr_flagged;

static void sort_sample(const struct hwpmc_record_sample *sample)
{
	nr_masked += sample_find_kernel(sample, "test_masked") == 0;
	nr_unmasked += sample_find_kernel(sample, "test_unmasked") == 0;
	nr_flagged += !!(sample->flags & HWPMC_SAMPLE_IRQOFF);
}

static void measure(uint32_t mode, uint32_t flags)
{
	uint32_t handle = dev_run(instructions(mode, flags, PERIOD));

	nr_masked = nr_unmasked = nr_flagged = 0;
	write_text(TEST_MODULE "masked", "10");
	write_text(TEST_MODULE "unmasked", "20");
	reader_finish(handle);
	printf("%lld masked, %lld unmasked\n", nr_masked, nr_unmasked);
	/* The handler's own instructions count, in shared mode. */
	CHECK_BETWEEN(nr_masked, 90, 120);
	if (flags) {
		CHECK_EQUAL(nr_unmasked, 0);
		CHECK_EQUAL(nr_flagged, seen.samples);
	} else {
		CHECK_BETWEEN(nr_unmasked, 180, 240);
		CHECK_BETWEEN(nr_flagged, nr_masked,
			      seen.samples - nr_unmasked);
	}
	reader_forget(handle);
}

int main(void)
{
	lift_throttles();
	load_test_module();
	dev_open();
	reader_open(0);
	reader.on_sample = sort_sample;
	pin_to(0);
	measure(SAMPLING, 0);
	measure(SAMPLING, HWPMC_F_IRQOFF);
	measure(CPU_SAMPLING, HWPMC_F_IRQOFF);
	return 0;
}
