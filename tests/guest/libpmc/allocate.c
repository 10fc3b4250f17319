// SPDX-License-Identifier: BSD-2-Clause
/*
 * pmc_allocate works with five arguments and with six, and explains each refusal.
 * lab: amd-and-intel
 */
#include "lib/helpers.h"

#define ANY PMC_CPU_ANY

static void both_forms(void)
{
	struct hwpmc_allocate granted = { .size = sizeof(granted) };
	uint32_t caps, width;
	pmc_id_t five, six;

	PMC_OK(pmc_allocate("instructions", PMC_MODE_TC, 0, ANY, &five));
	PMC_OK(pmc_allocate("branches", PMC_MODE_SC, 0, 1, &six, 12345));
	CHECK_EQUAL(read_count(five), 0);
	CHECK_EQUAL(read_count(six), 12345);
	CHECK_EQUAL(PMC_ID_TO_MODE(five), PMC_MODE_TC);
	CHECK_EQUAL(PMC_ID_TO_CPU(five), 0xfff);
	CHECK_EQUAL(PMC_ID_TO_CPU(six), 1);

	PMC_OK(pmc_get_allocation(six, &granted));
	CHECK_EQUAL(PMC_ID_TO_CLASS(six), granted.class_id);
	CHECK_EQUAL(PMC_ID_TO_ROWINDEX(six), granted.row);
	CHECK_EQUAL(granted.backend, check_expect_direct() ?
					     HWPMC_BACKEND_DIRECT :
					     HWPMC_BACKEND_SHARED);
	PMC_OK(pmc_capabilities(six, &caps));
	CHECK(caps & PMC_CAP_INTERRUPT && caps & PMC_CAP_USER);
	PMC_OK(pmc_width(six, &width));
	CHECK_BETWEEN(width, 40, 64);
	PMC_FAILS(pmc_width(PMC_ID_MAKE_ID(0, 0, PMC_CLASS_E500, 0), &width),
		  EINVAL, "no class");
	PMC_FAILS(pmc_capabilities(PMC_ID_INVALID, &caps), EINVAL, "no class");
	granted.size = 0;
	PMC_FAILS(pmc_get_allocation(six, &granted), EINVAL, "sizeof");

	PMC_OK(pmc_release(five));
	PMC_FAILS(pmc_release(five), EINVAL, "no PMC with id");
	PMC_OK(pmc_release(six));
	PMC_FAILS(pmc_release(six), ESRCH, "owns no PMC");
}

static void bad_requests(void)
{
	const char *spec = "instructions";
	pmc_id_t id;

	PMC_FAILS(pmc_allocate("no-such-event", PMC_MODE_TC, 0, ANY, &id),
		  EINVAL, "no-such-event");
	PMC_FAILS(pmc_allocate(spec, 4, 0, ANY, &id), EINVAL, "no mode");
	PMC_FAILS(pmc_allocate(spec, PMC_MODE_TC, 0, 0, &id), EINVAL,
		  "PMC_CPU_ANY");
	PMC_FAILS(pmc_allocate(spec, PMC_MODE_SC, 0, ANY, &id), EINVAL,
		  "no CPU");
	PMC_FAILS(pmc_allocate(spec, PMC_MODE_SC, 0, pmc_ncpu(), &id), EINVAL,
		  "no CPU");
	PMC_FAILS(pmc_allocate(spec, PMC_MODE_TC, 0x40, ANY, &id), EINVAL,
		  "no flag");
	PMC_FAILS(pmc_allocate(spec, PMC_MODE_SC, PMC_F_LOG_PROCCSW, 0, &id),
		  EINVAL, "system PMC");
	PMC_FAILS(pmc_allocate(spec, PMC_MODE_TS, PMC_F_USERCALLCHAIN, ANY,
			       &id),
		  EINVAL, "PMC_F_CALLCHAIN");
	PMC_FAILS(pmc_allocate(spec, PMC_MODE_TC,
			       PMC_F_CALLCHAIN | PMC_F_USERCALLCHAIN, ANY, &id),
		  EINVAL, "counting");
	PMC_FAILS(pmc_allocate(spec, PMC_MODE_TS, PMC_F_FREQUENCY, ANY, &id,
			       1000 * MILLION),
		  EINVAL, "frequency");
	PMC_FAILS(pmc_allocate("tsc", PMC_MODE_SS, 0, 0, &id), EOPNOTSUPP,
		  "cannot sample");
	PMC_FAILS(pmc_allocate("CLOCK.PROF,irqoff", PMC_MODE_SS, 0, 0, &id),
		  EOPNOTSUPP, "irqoff");
	PMC_FAILS(pmc_allocate("branches,precise", PMC_MODE_SS, 0, 0, &id),
		  EOPNOTSUPP, "precise");
	PMC_FAILS(pmc_allocate(spec, PMC_MODE_TC, 0, ANY, NULL), EFAULT,
		  "NULL");

	/* FreeBSD accepts these flags where they have no effect. */
	PMC_OK(pmc_allocate(spec, PMC_MODE_SC,
			    PMC_F_CALLCHAIN | PMC_F_DESCENDANTS, 0, &id));
	PMC_OK(pmc_release(id));
}

static void periods(void)
{
	struct hwpmc_allocate granted = { .size = sizeof(granted) };
	struct hwpmc_info info = { .size = sizeof(info) };
	pmc_id_t id = new_sampler(0, 0);

	PMC_OK(pmc_get_info(&info));
	PMC_OK(pmc_get_allocation(id, &granted));
	CHECK_EQUAL(granted.value, 4000);
	CHECK(granted.flags & HWPMC_F_FREQUENCY);
	PMC_OK(pmc_set(id, 1));
	PMC_OK(pmc_get_allocation(id, &granted));
	CHECK_EQUAL(granted.value, info.min_period);
	CHECK(!(granted.flags & HWPMC_F_FREQUENCY));
	PMC_FAILS(pmc_set(id, -1), EINVAL, "period");
	PMC_OK(pmc_release(id));
}

static void exhaustion(void)
{
	pmc_id_t ids[HWPMC_ROWS_MAX];
	int count = 0;

	while (!pmc_allocate("branches", PMC_MODE_TC, 0, ANY, &ids[count]))
		CHECK(++count < HWPMC_ROWS_MAX);
	CHECK_BETWEEN(count, 3, 8);
	PMC_FAILS(pmc_allocate("branches", PMC_MODE_TC, 0, ANY, &ids[count]),
		  EINVAL, "no free counter");
	while (count--)
		PMC_OK(pmc_release(ids[count]));
}

int main(void)
{
	PMC_OK(pmc_init());
	PMC_OK(pmc_init());
	both_forms();
	bad_requests();
	periods();
	exhaustion();
	return 0;
}
