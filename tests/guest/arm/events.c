// SPDX-License-Identifier: BSD-2-Clause
/*
 * The manual's event numbers count what perf counts with them, and those that the
 * PMU lacks are refused.
 * lab: arm64-* arm32-*
 */
#include "lib/arm.h"

#define WORK_UNIT (10 * MILLION)

static const struct rated events[] = {
	{ L1I_CACHE_REFILL, 8 },  { L1I_TLB_REFILL, 1 },
	{ L1D_CACHE_REFILL, 20 }, { L1D_CACHE, 300 },
	{ L1D_TLB_REFILL, 2 },	  { INST_RETIRED, 1000 },
	{ BR_MIS_PRED, 10 },	  { CPU_CYCLES, 1500 },
	{ CYCLES, 1500 },	  { BR_PRED, 200 },
	{ L1I_CACHE, 250 },	  { L2D_CACHE, 40 },
	{ L2D_CACHE_REFILL, 4 },  { INST_SPEC, 1100 },
	{ BUS_CYCLES, 50 },
};

static void count(struct rated rated)
{
	uint32_t process = dev_run(arm_event(rated.event, COUNTING, 0));
	/* ARMv7 has no second counter for 0xff. */
	int perf =
		perf_pin(rated.event == CYCLES ? CPU_CYCLES : rated.event, 0);
	long long by_perf;

	spin(WORK_UNIT);
	by_perf = perf_value(perf);
	CHECK_RATE(dev_read(process), rated, WORK_UNIT);
	CHECK_RATE(by_perf, rated, WORK_UNIT);
	dev_release(process);
	close(perf);
}

int main(void)
{
	/* These codes are absent, half of a chained pair, reserved, or too wide. */
	static const uint64_t refused[] = { LD_RETIRED, CHAIN,	 0x3b,
					    SAMPLE_POP, 0x10008, 0x100000008 };
	struct hwpmc_allocate request = arm_event(INST_RETIRED, COUNTING, 0);

	dev_open();
	pin_to(0);
	for (size_t i = 0; i < sizeof(events) / sizeof(*events); i++)
		count(events[i]);

	request.config1 = 1;
	CHECK_REFUSED(request, EINVAL, BAD_EVENT);
	request.config1 = 0;
	for (size_t i = 0; i < sizeof(refused) / sizeof(*refused); i++) {
		request.config = refused[i];
		CHECK_REFUSED(request, EINVAL, BAD_EVENT);
	}
	CHECK_REFUSED(instructions(SAMPLING, HWPMC_F_IRQOFF, 0), EOPNOTSUPP,
		      NO_NMI);
	CHECK_EQUAL(dev_busy_rows(), 0);
	return 0;
}
