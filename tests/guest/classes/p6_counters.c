// SPDX-License-Identifier: BSD-2-Clause
/*
 * A P6's counters share an enable bit and take only 32 bits of a value.
 * lab: p6-direct
 */
#include "guest.h"
#include "reader.h"

#define FLOPS	   0xc1
#define FLOPS_EACH 32 /* for an instruction, in the lab */

static struct hwpmc_allocate on_counter(unsigned int counter)
{
	struct hwpmc_allocate request = instructions(COUNTING, HWPMC_F_USER, 0);

	request.counter_mask = 1U << counter;
	return request;
}

static void either_runs_alone(void)
{
	uint32_t pmcs[] = { dev_run(on_counter(0)), dev_run(on_counter(1)) };

	for (int stopped = 0; stopped < 2; stopped++) {
		long long before[2];

		dev_stop(pmcs[stopped]);
		before[0] = dev_read(pmcs[0]);
		before[1] = dev_read(pmcs[1]);
		spin_a_million();
		CHECK_EQUAL(dev_read(pmcs[stopped]), before[stopped]);
		CHECK_COUNTED(pmcs[!stopped], before[!stopped] + MILLION);
		dev_start(pmcs[stopped]);
	}
	dev_release(pmcs[0]);
	dev_release(pmcs[1]);
}

static struct hwpmc_allocate flops(uint32_t mode, uint64_t value)
{
	struct hwpmc_allocate request = instructions(mode, HWPMC_F_USER, value);

	request.config = FLOPS;
	return request;
}

static void counts_past_32_bits(void)
{
	uint32_t pmc = dev_run(flops(COUNTING, 0));

	spin(300 * MILLION);
	CHECK_BETWEEN(dev_read(pmc) / FLOPS_EACH, 300 * MILLION,
		      300 * MILLION + SLACK);
	CHECK_EQUAL(dev_status(pmc).status, 0);
	dev_release(pmc);
}

static void samples_past_32_bits(void)
{
	uint32_t pmc;

	reader_open(0);
	pmc = dev_run(flops(SAMPLING, FLOPS_EACH * 140 * MILLION));
	spin(300 * MILLION);
	dev_stop(pmc);
	CHECK_SAMPLED(dev_status(pmc).overflows, 300, 140);
	CHECK_EQUAL(dev_status(pmc).status, 0);
}

int main(void)
{
	dev_open();
	either_runs_alone();
	counts_past_32_bits();
	samples_past_32_bits();
	return 0;
}
