// SPDX-License-Identifier: GPL-2.0
/*
 * Detects a PMU that counts nothing. Some hypervisors offer the registers of
 * one, well enough for the kernel's driver, and never advance a counter.
 *
 * A PMC's own count proves nothing, since its event may not have occurred. So
 * perf counts cycles, and then instructions, over a short busy loop. A
 * hypervisor may withhold single events, so the PMU is stuck only if both had a
 * counter throughout and both stayed at zero.
 */
#include <linux/delay.h>

#include "count/core_type.h"
#include "pmu/backend/backend.h"

#define PMC_STUCK_WORK_US 20

/* What a test has seen. Of two results, the greater one holds. */
enum pmc_progress {
	PMC_PROGRESS_NONE,
	PMC_PROGRESS_UNKNOWN,
	PMC_PROGRESS_SEEN,
};

static void pmc_stuck_work(void *unused)
{
	udelay(PMC_STUCK_WORK_US);
}

/* The event is not pinned, so it takes nobody's counter away. */
static enum pmc_progress pmc_stuck_test_event(unsigned int cpu, u64 config)
{
	struct perf_event_attr attr = {
		.size = sizeof(attr),
		.type = PERF_TYPE_HARDWARE,
		.config = config,
	};
	struct perf_event *event = pmc_cpu_event_create(&attr, cpu, NULL, NULL);
	enum pmc_progress progress = PMC_PROGRESS_UNKNOWN;
	u64 enabled_ns, running_ns;
	int err;

	if (IS_ERR(event))
		return progress;
	err = smp_call_function_single(cpu, pmc_stuck_work, NULL, true);
	if (perf_event_read_value(event, &enabled_ns, &running_ns))
		progress = PMC_PROGRESS_SEEN;
	else if (!err && running_ns == enabled_ns && pmc_event_is_active(event))
		progress = PMC_PROGRESS_NONE;
	perf_event_release_kernel(event);
	return progress;
}

static enum pmc_progress pmc_stuck_test_cpu(unsigned int cpu)
{
	enum pmc_progress cycles =
		pmc_stuck_test_event(cpu, PERF_COUNT_HW_CPU_CYCLES);
	enum pmc_progress instructions;

	if (cycles == PMC_PROGRESS_SEEN)
		return cycles;
	instructions = pmc_stuck_test_event(cpu, PERF_COUNT_HW_INSTRUCTIONS);
	return max(cycles, instructions);
}

/**
 * pmc_is_stuck() - whether the PMU is seen to count nothing
 * @pmc: a PMC that is about to use the PMU
 *
 * A type of core that has counted once is not tested again. One that has not is
 * tested each time, because the cause may pass.
 *
 * Context: process, under pmc_backend_lock, while the kernel has the PMU;
 * sleeps.
 */
bool pmc_is_stuck(const struct pmc *pmc)
{
	static u32 proven_types;
	unsigned int type;

	might_sleep();
	pmc_for_each_core_type(type, pmc->core_types & ~proven_types) {
		int cpu = pmc->class->info.core_types ?
				  pmc_core_type_cpu(type) :
				  raw_smp_processor_id();
		enum pmc_progress progress = cpu < 0 ? PMC_PROGRESS_UNKNOWN :
						       pmc_stuck_test_cpu(cpu);

		if (progress == PMC_PROGRESS_SEEN)
			proven_types |= BIT(type);
		if (progress == PMC_PROGRESS_NONE) {
			pr_warn_once("the PMU counts nothing on CPU %d\n", cpu);
			return true;
		}
	}
	return false;
}
