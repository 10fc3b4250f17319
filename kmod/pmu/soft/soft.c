// SPDX-License-Identifier: GPL-2.0
/*
 * Implements the SOFT class, whose events are reported by code and counted in
 * memory. Each CPU has a table of the counters that are loaded on it, which
 * pmc_soft_count() searches for each event.
 */
#include "base/access.h"
#include "pmu/probe.h"
#include "pmu/soft/soft.h"

struct pmc_soft_cpu {
	unsigned long loaded;
	bool sampling; /* a sample is being taken */
	struct pmc_counter *counters[PMC_SOFT_ROWS];
};

static DEFINE_PER_CPU(struct pmc_soft_cpu, pmc_soft_cpus);

static void pmc_soft_load(struct pmc_counter *counter)
{
	struct pmc_soft_cpu *cpu = this_cpu_ptr(&pmc_soft_cpus);
	unsigned int index = pmc_class_index(counter->pmc);

	cpu->counters[index] = counter;
	/*
	 * pmc_soft_count() can interrupt this in an NMI. If it sees the row's
	 * bit, it must find the counter.
	 */
	barrier();
	WRITE_ONCE(cpu->loaded, cpu->loaded | BIT(index));
}

/*
 * Once the row's bit is clear, no NMI changes the counter in pmc_soft_count().
 * The barrier keeps the caller from reading the counter before that.
 */
static void pmc_soft_save(struct pmc_counter *counter)
{
	struct pmc_soft_cpu *cpu = this_cpu_ptr(&pmc_soft_cpus);

	WRITE_ONCE(cpu->loaded,
		   cpu->loaded & ~BIT(pmc_class_index(counter->pmc)));
	barrier();
}

static u64 pmc_soft_read(struct pmc_counter *counter)
{
	return local64_read(&counter->count);
}

static const struct pmc_ops pmc_soft_ops = {
	.load = pmc_soft_load,
	.save = pmc_soft_save,
	.read = pmc_soft_read,
};

/*
 * Tells whether a PMC counts the privilege level at which an event happened. A
 * context switch always happens in the kernel, but counts at either level.
 */
static bool pmc_soft_level_matches(const struct pmc *pmc,
				   const struct pmc_sample_data *sd)
{
	if (pmc->config == HWPMC_SOFT_SCHED_SWITCH)
		return true;
	return pmc->flags & (sd->regs && user_mode(sd->regs) ? HWPMC_F_USER :
							       HWPMC_F_KERNEL);
}

/*
 * Counts an event towards a sampler's period, and takes the sample if it is
 * due.
 *
 * Taking a sample can itself fire an event, and so can an NMI meanwhile. The
 * nested call finds cpu->sampling set, and leaves the period alone. The
 * compiler barriers keep all use of the period inside the time when that flag
 * is set.
 */
static void pmc_soft_advance_period(struct pmc_soft_cpu *cpu,
				    struct pmc_counter *counter,
				    const struct pmc_sample_data *where)
{
	struct pmc_sample_data sd = *where;

	if (counter->pmc->wait_ops &&
	    !pmc_wait_should_sample(counter, pmc_switch_last_wait(), &sd))
		return;
	if (cpu->sampling) {
		if (counter->period.interval == 1)
			pmc_sample_lose(counter);
		return;
	}
	WRITE_ONCE(cpu->sampling, true);
	barrier();
	if (--counter->period.left <= 0)
		pmc_sample_overflow(counter, &sd, ktime_get_mono_fast_ns());
	barrier();
	WRITE_ONCE(cpu->sampling, false);
}

/**
 * pmc_soft_count() - report an event that has happened on this CPU
 * @id: the event's number
 * @kinds: PMC_SOFT_COUNTERS to count it, PMC_SOFT_SAMPLERS to sample it, or
 *	both
 * @sd: where it happened
 *
 * Context: any, including NMI and the scheduler hook.
 */
void pmc_soft_count(u32 id, unsigned int kinds,
		    const struct pmc_sample_data *sd)
{
	unsigned long flags, rows;
	struct pmc_soft_cpu *cpu;

	local_irq_save(flags);
	cpu = this_cpu_ptr(&pmc_soft_cpus);
	for (rows = READ_ONCE(cpu->loaded); rows; rows &= rows - 1) {
		struct pmc_counter *counter = cpu->counters[__ffs(rows)];
		const struct pmc *pmc = counter->pmc;

		if (pmc->config != id || !pmc_soft_level_matches(pmc, sd))
			continue;
		if (kinds & PMC_SOFT_COUNTERS && !READ_ONCE(pmc->closing))
			local64_inc(&counter->count);
		if (kinds & PMC_SOFT_SAMPLERS && pmc_is_sampling(pmc))
			pmc_soft_advance_period(cpu, counter, sd);
	}
	local_irq_restore(flags);
}

/*
 * Tells whether a sampler of the event is loaded on this CPU.
 * Context: interrupts off.
 */
bool pmc_soft_is_sampled(u32 id)
{
	struct pmc_soft_cpu *cpu = this_cpu_ptr(&pmc_soft_cpus);
	unsigned long rows;

	for (rows = cpu->loaded; rows; rows &= rows - 1) {
		const struct pmc *pmc = cpu->counters[__ffs(rows)]->pmc;

		if (pmc->config == id && pmc_is_sampling(pmc))
			return true;
	}
	return false;
}

/**
 * pmc_soft_lose() - report an event on this CPU that cannot be sampled
 * @id: the event's number
 *
 * Each sampler for which a sample was due counts that sample as lost.
 *
 * Context: interrupts off.
 */
void pmc_soft_lose(u32 id)
{
	struct pmc_soft_cpu *cpu = this_cpu_ptr(&pmc_soft_cpus);
	unsigned long rows;

	for (rows = cpu->loaded; rows; rows &= rows - 1) {
		struct pmc_counter *counter = cpu->counters[__ffs(rows)];

		if (counter->pmc->config != id ||
		    !pmc_is_sampling(counter->pmc) ||
		    --counter->period.left > 0)
			continue;
		counter->period.left += counter->period.interval;
		pmc_sample_lose(counter);
	}
}

static int pmc_soft_check(struct pmc *pmc, struct hwpmc_allocate *request)
{
	struct pmc_soft_event event;

	if (pmc->config1 || !pmc_soft_event_get(pmc->config, &event))
		return pmc_refuse(request, HWPMC_REFUSAL_BAD_EVENT);
	if (pmc->flags & HWPMC_F_IRQOFF)
		return pmc_refuse(request, HWPMC_REFUSAL_NO_NMI);
	pmc->min_period = 1;
	/*
	 * A clock has a rate of its own, and each wait has a weight of its own,
	 * so those keep their default periods. Any other event with a default
	 * period of one could come too often, and gets the default frequency
	 * instead.
	 */
	if (event.rate_hz || event.default_period > 1 ||
	    pmc->config == HWPMC_SOFT_SCHED_SWITCH)
		pmc->default_period = event.default_period;
	if (event.flags & HWPMC_SOFT_F_USER)
		return 0;
	return pmc_access_need_kernel(pmc, request);
}

static int pmc_soft_setup(struct pmc *pmc, struct hwpmc_allocate *request)
{
	struct pmc_soft_event event;
	int err;

	if (!pmc_soft_event_get(pmc->config, &event))
		return pmc_refuse(request, HWPMC_REFUSAL_BAD_EVENT);
	err = event.use ? event.use(pmc, request) : 0;
	if (err)
		return err;
	pmc->ops = &pmc_soft_ops;
	if (event.rate_hz)
		pmc_clock_setup(pmc, event.rate_hz);
	pmc_soft_event_count_user(pmc->config, 1);
	return 0;
}

static void pmc_soft_teardown(struct pmc *pmc)
{
	pmc_soft_event_count_user(pmc->config, -1);
}

static struct pmc_class pmc_soft_class = {
	.info = {
		.class_id = HWPMC_CLASS_SOFT,
		.caps = HWPMC_CAP_INTERRUPT | HWPMC_CAP_USER | HWPMC_CAP_SYSTEM |
			HWPMC_CAP_READ | HWPMC_CAP_WRITE,
		.width = 64,
		.nr_rows = PMC_SOFT_ROWS,
	},
	.check = pmc_soft_check,
	.setup = pmc_soft_setup,
	.teardown = pmc_soft_teardown,
	.describe_event = pmc_soft_event_describe,
};

/*
 * Adds the SOFT class, which every machine has.
 * Context: process, while the module loads.
 */
void pmc_soft_probe(void)
{
	pmc_clock_init();
	pmc_class_add(&pmc_soft_class);
}
