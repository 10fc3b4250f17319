// SPDX-License-Identifier: BSD-2-Clause
/*
 * In shared mode, a count that perf's events cut short is reported as short, and
 * mode=direct is refused with the reason.
 * lab: amd-6.12-shared intel-6.1-shared
 */
#include "lib/helpers.h"

#include <linux/perf_event.h>
#include <sys/syscall.h>

#define MODE "/sys/module/hwpmc/parameters/mode"

static void no_direct_mode(void)
{
	pmc_id_t id;

	write_text(MODE, "direct");
	PMC_FAILS(pmc_allocate("branches", PMC_MODE_TC, 0, PMC_CPU_ANY, &id),
		  EBUSY, "NMI watchdog");
	write_text(MODE, "auto");
}

/* A CPU's pinned events go before a task's. */
static void take_every_counter(void)
{
	struct perf_event_attr attributes = {
		.size = sizeof(attributes),
		.config = PERF_COUNT_HW_BRANCH_INSTRUCTIONS,
		.pinned = 1,
	};

	for (int cpu = 0; cpu < pmc_ncpu(); cpu++)
		for (int i = 0; i < 8; i++)
			CHECK_OK(syscall(SYS_perf_event_open, &attributes, -1,
					 cpu, -1, 0));
}

static void evicted(void)
{
	pmc_value_t value = 0, old = 0;
	long long before;
	pmc_id_t id, late;

	PMC_OK(pmc_allocate("branches,usr", PMC_MODE_TC, 0, PMC_CPU_ANY, &id));
	PMC_OK(pmc_allocate("branches", PMC_MODE_SC, 0, 0, &late));
	PMC_OK(pmc_start(id));
	spin_a_million();
	before = read_count(id);
	take_every_counter();
	usleep(1000);
	spin_a_million();

	PMC_FAILS(pmc_read(id, &value), EIO, "short");
	CHECK_BETWEEN(value, before, before + SLACK);
	CHECK(status_of(id).status & HWPMC_STATUS_EVICTED);
	PMC_FAILS(pmc_start(late), EBUSY, "no counter");
	PMC_OK(pmc_stop(id));
	PMC_FAILS(pmc_rw(id, 0, &old), EIO, "short");
	CHECK_EQUAL(old, value);
	CHECK_EQUAL(read_count(id), 0);
}

int main(void)
{
	PMC_OK(pmc_init());
	no_direct_mode();
	evicted();
	return 0;
}
