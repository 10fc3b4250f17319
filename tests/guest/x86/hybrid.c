// SPDX-License-Identifier: BSD-2-Clause
/*
 * An event with an encoding for each type of core has one total, and one that a
 * type lacks is reported. CPU 0 is a performance core, CPU 1 an efficient one.
 * lab: hybrid*
 */
#include <pmc_linux.h>

#include "lib/x86.h"

#define BIG   HWPMC_X86_CORE_PERFORMANCE
#define SMALL HWPMC_X86_CORE_EFFICIENCY

#define CONDITIONALS 150 /* in 1,000 instructions */
#define SLOTS	     9000
#define TOUR	     (10 * MILLION)

/* The shares are uneven, so that counting one type twice would show. */
static void tour(void)
{
	spin_on(0, MILLION);
	spin_on(1, 2 * MILLION);
	spin_on(0, 3 * MILLION);
	spin_on(1, 4 * MILLION);
}

/* Each type's code counts nothing on the other. */
static struct hwpmc_allocate conditionals(uint32_t mode, uint32_t types)
{
	struct hwpmc_allocate request = raw_event(HWPMC_CLASS_IAP, 0, 0, mode);

	request.core_types = types;
	if (types & 1 << BIG)
		request.encodings[BIG].config = 0x11c4;
	if (types & 1 << SMALL)
		request.encodings[SMALL].config = 0x7ec4;
	return request;
}

#define BOTH (1 << BIG | 1 << SMALL)

static void names(void)
{
	static const struct {
		const char *spec;
		int rate;
	} events[] = {
		/* This event comes first, because it needs shared mode. */
		{ "ocr.demand_data_rd.l3_miss,usr", 3 },
		{ "instructions,usr", 1000 },
		{ "ic-misses,usr", 8 },
		{ "br_inst_retired.cond,usr", CONDITIONALS },
		{ "UOPS_ISSUED.ANY,usr", 1100 },
		{ "dtlb_load_misses.walk_completed,usr", 2 },
	};
	pmc_id_t ids[ARRAY_SIZE(events)];
	pmc_value_t count;

	for (size_t first = 0; first < 2; first++) {
		for (size_t i = first; i < ARRAY_SIZE(events); i++) {
			if (pmc_allocate(events[i].spec, PMC_MODE_TC, 0,
					 PMC_CPU_ANY, &ids[i], 0))
				FAIL("%s", pmc_last_error());
		}
		for (size_t i = first; i < ARRAY_SIZE(events); i++)
			CHECK_OK(pmc_start(ids[i]));
		tour();
		for (size_t i = first; i < ARRAY_SIZE(events); i++) {
			CHECK_OK(pmc_read(ids[i], &count));
			CHECK_RATE(count, events[i].rate, TOUR);
		}
		for (size_t i = first; i < ARRAY_SIZE(events); i++)
			CHECK_OK(pmc_release(ids[i]));
	}
}

static void descendants(void)
{
	struct hwpmc_allocate request = conditionals(COUNTING, BOTH);
	uint32_t handle;

	request.flags |= HWPMC_F_DESCENDANTS;
	handle = dev_run(request);
	run_in_child(tour);
	tour();
	dev_stop(handle);
	CHECK_RATE(dev_read(handle), CONDITIONALS, 2 * TOUR);
	CHECK_EQUAL(dev_status(handle).status, 0);
	dev_release(handle);
}

/* In shared mode each type has its own period, and may end in the middle of it. */
static void sampling(void)
{
	struct hwpmc_allocate request = conditionals(SAMPLING, BOTH);
	struct hwpmc_rings rings = { 0 };
	struct hwpmc_status status;
	uint32_t handle;

	CHECK_OK(DEV_TRY(RINGS_CREATE, &rings));
	request.value = 14000;
	handle = dev_allocate(request);
	for (int runs = 1; runs <= 3; runs++) {
		long long due;

		dev_start(handle);
		tour();
		dev_stop(handle);
		CHECK_RATE(dev_read(handle), CONDITIONALS, runs * TOUR);
		due = dev_read(handle) / 14000;
		status = dev_status(handle);
		CHECK_BETWEEN(status.overflows, due - !check_expect_direct(),
			      due + 1 + !check_expect_direct());
		CHECK_EQUAL(status.status | status.lost, 0);
	}
	dev_release(handle);
}

static void lacking(struct hwpmc_allocate request, int has, int rate)
{
	uint32_t handle;

	pin_to(has);
	handle = dev_run(request);
	spin(MILLION);
	CHECK_RATE(dev_read(handle), rate, MILLION);
	CHECK_EQUAL(dev_status(handle).status, 0);
	spin_on(!has, 5 * MILLION);
	CHECK_RATE(dev_read(handle), rate, MILLION);
	CHECK_EQUAL(dev_status(handle).status, HWPMC_STATUS_UNCOVERED);
	spin_on(has, MILLION);
	CHECK_RATE(dev_read(handle), rate, 2 * MILLION);
	dev_release(handle);

	request.mode = CPU_COUNTING;
	CHECK_REFUSED(on_cpu(!has, request), ENODEV, CORE_TYPE);
	dev_release(dev_allocate(on_cpu(has, request)));
}

static void short_count_fails(void)
{
	pmc_value_t count;
	pmc_id_t id;

	CHECK_OK(pmc_allocate("dc-misses,usr", PMC_MODE_TC, 0, PMC_CPU_ANY, &id,
			      0));
	CHECK_OK(pmc_start(id));
	tour();
	CHECK_ERRNO(pmc_read(id, &count), EIO);
	CHECK(strstr(pmc_last_error(), "type of core"));
	CHECK_RATE(count, 20, 4 * MILLION);
	CHECK_OK(pmc_release(id));
}

/* A PMC needs a counter that all of its cores have. */
static void fill(struct hwpmc_allocate request, int cpu, int count)
{
	uint32_t handles[HWPMC_ROWS_MAX];

	pin_to(cpu);
	for (int i = 0; i < count; i++)
		handles[i] = dev_allocate(request);
	CHECK_REFUSED(request, ENOSPC, NO_COUNTER);
	for (int i = 0; i < count; i++)
		dev_start(handles[i]);
	spin(MILLION);
	for (int i = 0; i < count; i++) {
		CHECK_RATE(dev_read(handles[i]), CONDITIONALS, MILLION);
		dev_release(handles[i]);
	}
}

static void rows(void)
{
	struct hwpmc_info info = dev_info();
	int absent[2] = { 0 };

	for (uint32_t cpu = 0; cpu < 2; cpu++) {
		for (uint32_t row = 0; row < info.nr_rows; row++) {
			struct hwpmc_row_info about = { .cpu = cpu,
							.row = row };

			CHECK_OK(DEV_TRY(ROW_INFO, &about));
			CHECK_EQUAL(about.core_type, cpu ? SMALL : BIG);
			absent[cpu] += !!(about.row_flags & HWPMC_ROW_ABSENT);
		}
	}
	CHECK_EQUAL(absent[0], 0);
	CHECK_EQUAL(absent[1], 3);
	fill(on_cpu(0, conditionals(CPU_COUNTING, BOTH)), 0, 8);
	fill(on_cpu(1, conditionals(CPU_COUNTING, BOTH)), 1, 6);
	fill(conditionals(COUNTING, BOTH), 0, 6);
	fill(conditionals(COUNTING, 1 << BIG), 0, 8);
}

static void malformed(void)
{
	struct hwpmc_allocate request = conditionals(COUNTING, BOTH);

	request.config = 0xc4;
	CHECK_REFUSED(request, EINVAL, NONE);
	request = conditionals(COUNTING, BOTH);
	request.core_types = 1 << BIG;
	CHECK_REFUSED(request, EINVAL, NONE);
	request.core_types = BOTH | 1 << HWPMC_CORE_TYPES_MAX;
	CHECK_REFUSED(request, EINVAL, NONE);
	request = conditionals(COUNTING, BOTH);
	request.encodings[SMALL].config |= 1 << 20;
	CHECK_REFUSED(request, EINVAL, BAD_EVENT);
	request = conditionals(COUNTING, BOTH);
	request.encodings[BIG].counter_mask = 0xc0;
	CHECK_REFUSED(request, EINVAL, BAD_EVENT);
	request = conditionals(COUNTING, 1 << HWPMC_X86_CORE_LOW_POWER);
	CHECK_REFUSED(request, ENODEV, CORE_TYPE);
	request.class_id = HWPMC_CLASS_SOFT;
	CHECK_REFUSED(request, EINVAL, BAD_EVENT);
}

int main(void)
{
	lift_throttles();
	dev_open();
	descendants();
	sampling();
	lacking(conditionals(COUNTING, 1 << BIG), 0, CONDITIONALS);
	lacking(conditionals(COUNTING, 1 << SMALL), 1, CONDITIONALS);
	lacking(raw_event(HWPMC_CLASS_IAF, 3, 0, COUNTING), 0, SLOTS);
	rows();
	malformed();

	CHECK_OK(pmc_init());
	short_count_fails();
	if (!pmc_pmu_enabled())
		FAIL("libpmc was built without the event tables");
	names();
	return 0;
}
