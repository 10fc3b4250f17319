// SPDX-License-Identifier: BSD-2-Clause
/*
 * An ordinary user's program without frame pointers samples itself through
 * pmcstat_reader, and gets the same stacks that backtrace() gives.
 * lab: each-mode
 */
#include <execinfo.h>

#include <libpmcstat.h>

#include "guest.h"

#define DEPTH  200
#define PERIOD 1000003

static void *callers[HWPMC_DEPTH_MAX];
static int nr_callers;

extern const char __start_lowest[], __stop_lowest[];

static __attribute__((noinline, section("lowest"))) void bottom(void)
{
	nr_callers = backtrace(callers, HWPMC_DEPTH_MAX);
	spin(4 * (uint64_t)PERIOD);
}

static __attribute__((noinline)) void descend(int depth)
{
	char room[1024];

	if (depth > 1)
		descend(depth - 1);
	else
		bottom();
	__asm__ volatile("" : : "r"(room) : "memory");
}

/*
 * Returns whether the sample is in bottom(), where it must agree with
 * backtrace().
 */
static bool check_sample(const struct hwpmc_record_sample *sample, int depth)
{
	const char *const *frames =
		(const void *)((const char *)sample + sample->frames_offset);
	int count = nr_callers < depth ? nr_callers : depth;

	CHECK(!sample->capture);
	if (frames[0] < __start_lowest || frames[0] >= __stop_lowest)
		return false;
	CHECK(nr_callers > DEPTH);
	CHECK_EQUAL(sample->flags & ~HWPMC_SAMPLE_USER,
		    count < nr_callers ? HWPMC_SAMPLE_TRUNCATED : 0);
	CHECK_EQUAL(sample->nr_user, count);
	CHECK(!memcmp(frames + 1, callers + 1, (count - 1) * sizeof(*frames)));
	return true;
}

static void no_limit(void *context, const struct pmcstat_limit *limit)
{
	(void)context;
	FAIL("%s", limit->problem);
}

static void sample_self(int depth)
{
	struct pmc_rings_options options = { .size = sizeof(options),
					     .depth = depth };
	struct pmcstat_reader *reader = pmcstat_reader_open(&options);
	const struct hwpmc_record *record;
	int nr_checked = 0;
	pmc_id_t id;

	CHECK(reader);
	CHECK_OK(pmc_allocate("instructions,usr", PMC_MODE_TS, PMC_F_CALLCHAIN,
			      PMC_CPU_ANY, &id, PERIOD));
	for (int round = 0; round < 25; round++) {
		CHECK_OK(pmc_start(id));
		descend(DEPTH);
		CHECK_OK(pmc_stop(id));
		while ((record = pmcstat_reader_next(reader))) {
			unsigned int type = HWPMC_RECORD_TYPE(record->header);

			CHECK(type != HWPMC_RECORD_STACK &&
			      type != HWPMC_RECORD_REGISTERS);
			if (type == HWPMC_RECORD_SAMPLE)
				nr_checked += check_sample((const void *)record,
							   depth);
		}
	}
	CHECK_BETWEEN(nr_checked, 85, 115);
	pmcstat_reader_limits(reader, no_limit, NULL);
	CHECK_OK(pmc_release(id));
	pmcstat_reader_close(reader);
}

int main(void)
{
	lift_throttles();
	let_users_in();
	become_user(NOBODY);
	CHECK_OK(pmc_init());
	sample_self(HWPMC_DEPTH_MAX);
	sample_self(50);
	return 0;
}
