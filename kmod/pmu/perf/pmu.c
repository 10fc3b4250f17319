// SPDX-License-Identifier: GPL-2.0
/*
 * Finds the kernel's PMU for each type of core, and encodes a PMC's event for
 * each.
 */
#include "pmu/perf/event.h"

/* Returns perf's number for the PMU of a CPU, or the kernel's errno. */
static int pmc_perf_cpu_pmu_number(unsigned int cpu)
{
	/* An event of a CPU is much cheaper to create than one of a task. */
	struct perf_event *event = pmc_cpu_event_probe(cpu);
	int number;

	if (IS_ERR(event))
		return PTR_ERR(event);
	number = pmc_pmu_type(pmc_event_pmu(event));
	perf_event_release_kernel(event);
	return number;
}

/**
 * pmc_perf_dummy() - create a disabled software event on the current thread
 *
 * Context: process; sleeps.
 * Return: the event or an error pointer.
 */
struct perf_event *pmc_perf_dummy(void)
{
	struct perf_event_attr attr = {
		.size = sizeof(attr),
		.type = PERF_TYPE_SOFTWARE,
		.config = PERF_COUNT_SW_DUMMY,
		.disabled = 1,
	};

	might_sleep();
	return perf_event_create_kernel_counter(&attr, -1, current, NULL, NULL);
}

/**
 * pmc_perf_try_kernel() - ask whether perf would accept a hardware event
 *
 * Context: process; sleeps.
 * Return: 0 or the kernel's errno, which is -EBUSY if the counters are
 * reserved.
 */
int pmc_perf_try_kernel(void)
{
	int ret;

	migrate_disable();
	ret = pmc_perf_cpu_pmu_number(smp_processor_id());
	migrate_enable();
	return min(ret, 0);
}

/*
 * Returns perf's number for the PMU of a core type, or a negative errno. That
 * is -ENODEV if no CPU of the type has been online during any call so far.
 */
static int pmc_perf_pmu_number(unsigned int type)
{
	static int known[HWPMC_CORE_TYPES_MAX];
	int cpu, number = READ_ONCE(known[type]);

	if (number)
		return number;
	cpu = pmc_core_type_cpu(type);
	number = cpu < 0 ? -ENODEV : pmc_perf_cpu_pmu_number(cpu);
	if (number > 0)
		WRITE_ONCE(known[type], number);
	return number;
}

static struct pmc_perf_code pmc_perf_code(
	const struct pmc_hardware_event *event, unsigned int type, int number)
{
	struct pmc_perf_code code = { event->perf_type, event->perf_config };

	if (event->by_core_type) {
		code.config = event->by_core_type[type].config;
		code.config1 = event->by_core_type[type].config1;
	}
	if (number && code.type == PERF_TYPE_RAW)
		code.type = number;
	else
		code.config |= (u64)number << PERF_PMU_TYPE_SHIFT;
	return code;
}

/*
 * A kernel that is older than the CPU drives all its cores as one PMU. A thread
 * then has a single event, which must be right wherever the thread goes. So the
 * PMC has to cover both core types with the same encoding, or neither.
 */
static int pmc_perf_merge(struct pmc_perf *perf, unsigned int first,
			  unsigned int type)
{
	const struct pmc_perf_code *codes = perf->codes;
	u32 both = BIT(first) | BIT(type);

	if (!(perf->pmc->core_types & both))
		return 0;
	if (~perf->pmc->core_types & both ||
	    codes[first].config != codes[type].config ||
	    codes[first].config1 != codes[type].config1)
		return -EINVAL;
	perf->pmu_of[type] = perf->pmu_of[first];
	perf->pmus &= ~BIT(type);
	return 0;
}

/**
 * pmc_perf_encode() - find the PMUs that a PMC needs, and its event's code on
 * each
 * @perf: the PMC's state in the perf backend
 * @event: the hardware event
 *
 * A core type whose PMU cannot be found, because all its CPUs are offline, is
 * removed from the types that the PMC covers.
 *
 * Context: process; sleeps.
 * Return: 0 or a negative errno.
 */
int pmc_perf_encode(struct pmc_perf *perf,
		    const struct pmc_hardware_event *event)
{
	int numbers[HWPMC_CORE_TYPES_MAX] = {}, err = 0;
	struct pmc *pmc = perf->pmc;
	unsigned int type, other;

	pmc_for_each_core_type(type, pmc->class->info.core_types) {
		numbers[type] = pmc_perf_pmu_number(type);
		if (numbers[type] == -ENODEV)
			pmc->core_types &= ~BIT(type);
		else if (numbers[type] < 0)
			return numbers[type];
	}
	pmc_for_each_core_type(type, pmc->core_types) {
		perf->codes[type] = pmc_perf_code(event, type, numbers[type]);
		perf->pmu_of[type] = type;
	}
	perf->pmus = pmc->core_types;
	if (!perf->pmus)
		return -ENODEV;

	for (type = 0; type < ARRAY_SIZE(numbers) && !pmc_is_system(pmc);
	     type++)
		for (other = 0; other < type; other++)
			if (numbers[type] > 0 &&
			    numbers[type] == numbers[other])
				err = err ?: pmc_perf_merge(perf, other, type);
	return err;
}

/*
 * Returns the attributes of a PMC's events on one type of core.
 * Context: any.
 */
struct perf_event_attr pmc_perf_attr(const struct pmc_perf *perf,
				     unsigned int core_type)
{
	struct perf_event_attr attr = perf->attr;

	attr.type = perf->codes[core_type].type;
	attr.config = perf->codes[core_type].config;
	attr.config1 = perf->codes[core_type].config1;
	return attr;
}
