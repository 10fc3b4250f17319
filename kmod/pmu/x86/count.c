// SPDX-License-Identifier: GPL-2.0
/*
 * Implements counting in direct mode on x86. The hardware counter never
 * interrupts. It starts near the middle of its range, so that a read can tell
 * if someone else has zeroed it.
 */
#include "count/rdpmc_page.h"
#include "pmu/x86/counter.h"

static void pmc_x86_count_load(struct pmc_counter *counter)
{
	const struct pmc_x86_event *event = pmc_x86_event(counter);
	struct pmc_x86_cpu *cpu = this_cpu_ptr(&pmc_x86_cpus);
	const struct pmc *pmc = counter->pmc;
	u64 top = pmc_x86_top_bit(event);

	if (unlikely(!cpu->ready))
		pmc_x86_cpu_prepare(cpu);
	/* Going on from where the register stopped saves a slow write. */
	counter->raw = cpu->stopped_values[event->slot];
	if (unlikely(pmc->rdpmc_raw || counter->raw - top >= top / 4)) {
		counter->raw = top;
		if (pmc->rdpmc_raw)
			counter->raw =
				event->mask &
				(pmc->seed + local64_read(&counter->count));
		wrmsrq(event->counter_msr, counter->raw);
		if (pmc_x86_is_p6())
			counter->raw = native_read_pmc(event->rdpmc_index);
	}
	pmc_x86_enable(cpu, event);
}

static u64 pmc_x86_count_read(struct pmc_counter *counter)
{
	const struct pmc_x86_event *event = pmc_x86_event(counter);
	u64 raw = native_read_pmc(event->rdpmc_index);
	u64 events = (raw - counter->raw) & event->mask;

	/*
	 * The poll in pmu/x86/takeover.c reads each counter before it can move
	 * this far, so someone else has written the register.
	 */
	if (unlikely(events > event->mask / 4)) {
		pmc_set_status(counter->pmc, HWPMC_STATUS_DISTURBED);
		events = raw <= event->mask / 4 ? raw : 0;
	}
	counter->raw = raw;
	events += local64_read(&counter->count);
	local64_set(&counter->count, events);
	return events;
}

static void pmc_x86_count_save(struct pmc_counter *counter)
{
	const struct pmc_x86_event *event = pmc_x86_event(counter);
	struct pmc_x86_cpu *cpu = this_cpu_ptr(&pmc_x86_cpus);

	pmc_x86_disable(cpu, event);
	pmc_x86_count_read(counter);
	cpu->stopped_values[event->slot] = counter->raw;
}

static int pmc_x86_rdpmc_changing(struct kprobe *probe, struct pt_regs *regs)
{
	pmc_rdpmc_page_revoke_all();
	return 0;
}

static struct pmc_hook pmc_x86_rdpmc_hook =
	PMC_KPROBE(PMC_SYMBOL_RDPMC_SETTING, pmc_x86_rdpmc_changing);

static int pmc_x86_rdpmc(struct pmc *pmc, u32 *index)
{
	bool watched;

	/* A P6's register cannot be loaded with the whole count. */
	if (pmc_x86_is_p6())
		return -EOPNOTSUPP;
	if (!pmc_x86_user_rdpmc())
		return -EACCES;
	watched = !pmc_hook_use(pmc, &pmc_x86_rdpmc_hook, NULL);
	/*
	 * Check again: the setting may have changed before the kprobe was
	 * there.
	 */
	if (!pmc_x86_user_rdpmc())
		return -EACCES;
	*index = pmc_class_data(pmc, struct pmc_x86_event)->rdpmc_index;
	return watched;
}

const struct pmc_ops pmc_x86_count_ops = {
	.load = pmc_x86_count_load,
	.save = pmc_x86_count_save,
	.read = pmc_x86_count_read,
	.user_read = pmc_x86_rdpmc,
};
