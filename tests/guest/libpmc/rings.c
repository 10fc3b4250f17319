// SPDX-License-Identifier: BSD-2-Clause
/*
 * libpmc's ring reader orders records across CPUs, describes existing processes
 * once, wakes its caller, and reports every loss.
 * lab: each-mode
 */
#include "lib/helpers.h"

#include <poll.h>
#include <sched.h>

#define PERIOD 100000

static struct pmc_rings *rings;

struct seen {
	long long samples, lost, existing, moves;
};

static void drain(struct seen *seen)
{
	const struct hwpmc_record *record;
	uint64_t last_ns = 0;
	uint32_t last_cpu = 0;

	while ((record = pmc_rings_next(rings))) {
		const struct hwpmc_record_task *task = (const void *)record;

		if (type_of(record) == HWPMC_RECORD_SAMPLE) {
			CHECK(record->time_ns >= last_ns);
			seen->moves += record->cpu != last_cpu;
			seen->samples++;
			last_ns = record->time_ns;
			last_cpu = record->cpu;
		} else if (type_of(record) == HWPMC_RECORD_LOST) {
			seen->lost += ((const struct hwpmc_record_lost *)record)
					      ->samples;
		} else if (type_of(record) == HWPMC_RECORD_EXEC &&
			   task->flags & HWPMC_TASK_EXISTING &&
			   task->pid == getpid()) {
			CHECK_EQUAL(seen->samples, 0);
			seen->existing++;
		}
	}
}

static void move_to(int cpu)
{
	cpu_set_t set;

	CPU_ZERO(&set);
	CPU_SET(cpu, &set);
	CHECK_OK(sched_setaffinity(0, sizeof(set), &set));
}

static void see_nothing(void)
{
	CHECK(!pmc_rings_next(rings));
	pmc_rings_close(rings);
}

static void merges_cpus(void)
{
	pmc_id_t id = new_sampler(PMC_F_CALLCHAIN, PERIOD);
	struct seen seen = { 0 };

	CHECK((rings = pmc_rings_open(NULL)));
	CHECK(!pmc_rings_open(NULL) && errno == EBUSY);
	CHECK(!pmc_rings_next(rings));
	for (int i = 1; i <= 10; i++) {
		move_to(i % 2);
		measure_spin(id, 10 * PERIOD);
	}
	run_in_child(see_nothing);
	drain(&seen);
	CHECK_EQUAL(seen.existing, 1);
	CHECK_EQUAL(seen.moves, 10);
	CHECK_EQUAL(seen.samples, status_of(id).overflows);
	pmc_rings_close(rings);
	PMC_FAILS(pmc_start(id), EDOOFUS, "pmc_rings_open");
	PMC_OK(pmc_release(id));
}

static void counts_losses(void)
{
	struct pmc_rings_options tiny = { .size = sizeof(tiny),
					  .ring_bytes = 4096,
					  .wakeup_bytes = 1024,
					  .depth = 4 };
	pmc_id_t id = new_sampler(PMC_F_CALLCHAIN, PERIOD);
	struct pollfd ready = { .events = POLLIN };
	struct seen seen = { 0 };

	CHECK((rings = pmc_rings_open(&tiny)));
	ready.fd = pmc_rings_fd(rings);
	CHECK_EQUAL(poll(&ready, 1, 0), 0);
	/* Each round overfills the ring, and the rounds make it wrap. */
	for (int i = 0; i < 4; i++) {
		measure_spin(id, 100 * PERIOD);
		CHECK_EQUAL(poll(&ready, 1, 10000), 1);
		drain(&seen);
		CHECK_EQUAL(seen.samples + seen.lost, status_of(id).overflows);
	}
	CHECK(seen.lost > 0 && seen.samples > 100);
	CHECK_EQUAL(seen.lost, status_of(id).lost);
	pmc_rings_close(rings);
	PMC_OK(pmc_release(id));
}

static void describes_system_once(void)
{
	struct seen seen = { 0 };
	pmc_id_t ids[2];

	for (int cpu = 0; cpu < 2; cpu++)
		PMC_OK(pmc_allocate("instructions", PMC_MODE_SS, 0, cpu,
				    &ids[cpu], 1000 * MILLION));
	CHECK((rings = pmc_rings_open(NULL)));
	for (int cpu = 0; cpu < 2; cpu++)
		measure_spin(ids[cpu], 2);
	drain(&seen);
	CHECK_EQUAL(seen.existing, 1);
	pmc_rings_close(rings);
}

static void bad_options(void)
{
	struct {
		struct pmc_rings_options known;
		uint64_t newer;
	} options = { { .size = sizeof(options) }, 1 };

	CHECK(!pmc_rings_open(&options.known) && errno == E2BIG);
	options.newer = 0;
	options.known.depth = HWPMC_DEPTH_MAX + 1;
	CHECK(!pmc_rings_open(&options.known) && errno == EINVAL);
}

int main(void)
{
	lift_throttles();
	bad_options();
	merges_cpus();
	counts_losses();
	describes_system_once();
	return 0;
}
