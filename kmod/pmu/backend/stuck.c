// SPDX-License-Identifier: GPL-2.0
/*
 * Telling a PMU that counts nothing. Some hypervisors offer the registers of one,
 * well enough for the kernel's driver, and never advance a counter.
 *
 * A PMC's own count proves nothing, since its event may not have occurred. So the
 * kernel's driver counts cycles and instructions over some work of ours. Only if
 * both had a counter throughout, and both stayed at zero, is the PMU stuck: a
 * hypervisor may withhold single events.
 */
#include <linux/delay.h>

#include "count/core_type.h"
#include "pmu/backend/backend.h"

#define PMC_STUCK_WORK_US 20

enum pmc_verdict {
	PMC_VERDICT_ZERO,
	PMC_VERDICT_UNKNOWN,
	PMC_VERDICT_COUNTS,
};

static void pmc_stuck_work(void *unused)
{
	udelay(PMC_STUCK_WORK_US);
}

/* The event is not pinned, so it takes nobody's counter away. */
static enum pmc_verdict pmc_stuck_try(unsigned int cpu, u64 config)
{
	struct perf_event_attr attr = {
		.size = sizeof(attr),
		.type = PERF_TYPE_HARDWARE,
		.config = config,
	};
	struct perf_event *event = pmc_cpu_event_create(&attr, cpu, NULL, NULL);
	enum pmc_verdict verdict = PMC_VERDICT_UNKNOWN;
	u64 enabled_ns, running_ns;
	int err;

	if (IS_ERR(event))
		return verdict;
	err = smp_call_function_single(cpu, pmc_stuck_work, NULL, true);
	if (perf_event_read_value(event, &enabled_ns, &running_ns))
		verdict = PMC_VERDICT_COUNTS;
	else if (!err && running_ns == enabled_ns &&
		 READ_ONCE(event->state) == PERF_EVENT_STATE_ACTIVE)
		verdict = PMC_VERDICT_ZERO;
	perf_event_release_kernel(event);
	return verdict;
}

static enum pmc_verdict pmc_stuck_judge(unsigned int cpu)
{
	enum pmc_verdict cycles = pmc_stuck_try(cpu, PERF_COUNT_HW_CPU_CYCLES);
	enum pmc_verdict instructions;

	if (cycles == PMC_VERDICT_COUNTS)
		return cycles;
	instructions = pmc_stuck_try(cpu, PERF_COUNT_HW_INSTRUCTIONS);
	return max(cycles, instructions);
}

/**
 * pmc_is_stuck() - whether the PMU is seen to count nothing
 * @pmc: a PMC that is about to use it
 *
 * Once the PMU has counted on all its types of core, it is not tried again. One
 * that has not is tried each time, because the cause may pass.
 *
 * Context: sleeps, under the backend's lock, while the PMU is the kernel's.
 */
bool pmc_is_stuck(const struct pmc *pmc)
{
	static u32 proven_types;
	unsigned int type;

	pmc_for_each_core_type(type, pmc->core_types & ~proven_types) {
		int cpu = pmc->class->info.core_types ?
				  pmc_core_type_cpu(type) :
				  raw_smp_processor_id();
		enum pmc_verdict verdict = cpu < 0 ? PMC_VERDICT_UNKNOWN :
						     pmc_stuck_judge(cpu);

		if (verdict == PMC_VERDICT_COUNTS)
			proven_types |= BIT(type);
		if (verdict == PMC_VERDICT_ZERO) {
			pr_warn_once("the PMU counts nothing on CPU %d\n", cpu);
			return true;
		}
	}
	return false;
}
