// SPDX-License-Identifier: BSD-2-Clause
/*
 * An event that needs a certain counter, an extra register or a pair of counters
 * is counted rightly or refused, although the request does not mention that need.
 * The model miscounts an event whose needs are not met.
 * lab: intel-6.12-direct intel-6.1-shared amd-6.12-direct amd-6.12-shared
 * lab: zen4 hybrid hybrid-shared nehalem
 */
#include "lib/x86.h"

#define SPIN (2 * MILLION)

#define LOAD_LATENCY 0x01cd
#define FRONTEND     0x01c6

static struct hwpmc_allocate event(uint64_t config, uint64_t config1)
{
	return raw_event(instructions(COUNTING, 0, 0).class_id, config, config1,
			 CPU_COUNTING);
}

static enum hwpmc_backend usual(void)
{
	return check_expect_direct() ? HWPMC_BACKEND_DIRECT :
				       HWPMC_BACKEND_SHARED;
}

/* Checks that exactly so many PMCs fit, and that each counts at this rate. */
static void fits(struct hwpmc_allocate request, enum hwpmc_backend backend,
		 int count, int rate)
{
	uint32_t handles[HWPMC_ROWS_MAX];

	for (int i = 0; i < count; i++)
		handles[i] = allocate_on(backend, request);
	CHECK_REFUSED(request, ENOSPC, NO_COUNTER);
	for (int i = 0; i < count; i++)
		dev_start(handles[i]);
	spin(SPIN);
	for (int i = 0; i < count; i++) {
		CHECK_RATE(dev_read(handles[i]), rate, SPIN);
		dev_release(handles[i]);
	}
}

static void refused_beside_direct(struct hwpmc_allocate request)
{
	uint32_t handle;

	if (!check_expect_direct())
		return;
	handle = dev_allocate(instructions(CPU_COUNTING, 0, 0));
	CHECK_REFUSED(request, EBUSY, NEEDS_SHARED);
	dev_release(handle);
}

/* Demand reads with any response, and those that went to memory. */
static void offcore(uint64_t config, uint64_t any, uint64_t missed,
		    int nr_registers)
{
	uint32_t first = allocate_on(HWPMC_BACKEND_SHARED, event(config, any));
	uint32_t second = 0;

	if (nr_registers > 1) {
		second = allocate_on(HWPMC_BACKEND_SHARED,
				     event(config, missed));
		dev_start(second);
	}
	CHECK_REFUSED(event(config, any + 1), ENOSPC, NO_COUNTER);
	dev_start(first);
	spin(SPIN);
	CHECK_RATE(dev_read(first), 30, SPIN);
	dev_release(first);
	if (second) {
		CHECK_RATE(dev_read(second), 3, SPIN);
		dev_release(second);
	}
	CHECK_REFUSED(event(config, 0), EINVAL, BAD_EVENT);
	CHECK_REFUSED(event(config, 1ULL << 50), EINVAL, BAD_EVENT);
	refused_beside_direct(event(config, any));
}

static void frontend(void)
{
	uint32_t handle =
		allocate_on(HWPMC_BACKEND_SHARED, event(FRONTEND, 0x11));

	CHECK_REFUSED(event(FRONTEND, 0x12), ENOSPC, NO_COUNTER);
	dev_start(handle);
	spin(SPIN);
	CHECK_RATE(dev_read(handle), 6, SPIN);
	dev_release(handle);
	CHECK_REFUSED(event(FRONTEND, 0), EINVAL, BAD_EVENT);
}

static void any_intel(uint64_t load_latency)
{
	/* Reference cycles have their fixed counter, and no event number. */
	fits(raw_event(HWPMC_CLASS_IAF, 2, 0, CPU_COUNTING), usual(), 1, 1250);
	CHECK_REFUSED(event(0x0300, 0), EINVAL, BAD_EVENT);
	CHECK_REFUSED(raw_event(HWPMC_CLASS_IAF, 4, 0, CPU_COUNTING), EINVAL,
		      BAD_EVENT);
	CHECK_REFUSED(raw_event(HWPMC_CLASS_IAF, HWPMC_X86_CMASK(1), 0,
				CPU_COUNTING),
		      EINVAL, BAD_EVENT);
	/* The kernel would count these, without the filter that was asked for. */
	CHECK_REFUSED(event(0xc4, 0x10001), EINVAL, BAD_EVENT);
	CHECK_REFUSED(event(0xc4 | 1ULL << 40, 0), EINVAL, BAD_EVENT);
	CHECK_REFUSED(event(load_latency, 32), EINVAL, BAD_EVENT);
}

static void tied(uint64_t config, uint32_t counters, int rate)
{
	struct hwpmc_allocate request = event(config, 0);

	fits(request, usual(), __builtin_popcount(counters), rate);
	request.counter_mask = ~counters;
	if (check_expect_direct())
		CHECK_REFUSED(request, EINVAL, BAD_EVENT);
}

/* The watchdog's counter breaks up one of the three pairs. */
static void zen(uint64_t flops)
{
	fits(event(flops, 0), HWPMC_BACKEND_SHARED,
	     check_expect_direct() ? 3 : 2, 32000);
	refused_beside_direct(event(flops, 0));
	CHECK_REFUSED(event(HWPMC_X86_EVENT(0xfff), 0), EINVAL, BAD_EVENT);
}

int main(void)
{
	dev_open();
	pin_to(0);
	if (on_machine("intel")) {
		any_intel(LOAD_LATENCY);
		tied(0x01c0, 0x2, 1000);
		offcore(0x01b7, 0x10001, 0x3fbc000001, 2);
		frontend();
	} else if (on_machine("hybrid")) {
		any_intel(LOAD_LATENCY);
		tied(0x0151, 0xf, 20);
		tied(0x04a4, 0x1, 600);
		offcore(0x012a, 0x10001, 0x3fbfc00001, 2);
		frontend();
		CHECK_REFUSED(on_cpu(1, event(0x012a, 0x10001)), EINVAL,
			      BAD_EVENT);
		CHECK_REFUSED(on_cpu(1, event(0x05d0, 32)), EINVAL, BAD_EVENT);
	} else if (on_machine("nehalem")) {
		any_intel(0x100b);
		tied(0x0151, 0x3, 20);
		offcore(0x01b7, 0xff01, 0xf801, 1);
	} else {
		zen(on_machine("zen4") ? 0x1f03 : 0xff03);
	}
	return 0;
}
