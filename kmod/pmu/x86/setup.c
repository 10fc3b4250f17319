// SPDX-License-Identifier: GPL-2.0
/*
 * Prepares CPUs and PMCs for direct mode on x86: sets a CPU's global registers,
 * and computes the register values of a PMC.
 */
#include <asm/apic.h>

#include "pmu/x86/counter.h"

struct pmc_x86_pmu pmc_x86 __read_mostly;
DEFINE_PER_CPU(struct pmc_x86_cpu, pmc_x86_cpus);

/**
 * pmc_x86_cpu_prepare() - enable this CPU's counters, and make overflows NMIs
 * @cpu: this CPU's state
 *
 * The first load after direct mode begins, or after a reset, calls this.
 *
 * Context: interrupts off; may be the scheduler hook.
 */
void pmc_x86_cpu_prepare(struct pmc_x86_cpu *cpu)
{
	if (pmc_x86.global_control_msr) {
		rdmsrq(pmc_x86.global_control_msr, cpu->kernel_global_control);
		wrmsrq(pmc_x86.global_control_msr,
		       cpu->kernel_global_control |
			       (pmc_x86.global_bits & ~pmc_x86_absent_bits()));
	}
	pmc_x86_clear_status();
	apic->write(APIC_LVTPC, APIC_DM_NMI);
	cpu->apic_masks = false;
	cpu->core_type = pmc_core_type();
	cpu->ready = true;
}

/*
 * Forgets what this CPU's registers hold, after hotplug or a suspend.
 * Context: interrupts off.
 */
void pmc_x86_cpu_reset(void)
{
	struct pmc_x86_cpu *cpu = this_cpu_ptr(&pmc_x86_cpus);

	cpu->ready = false;
	memset(cpu->stopped_values, 0, sizeof(cpu->stopped_values));
}

/*
 * Leaves this CPU's global control as the kernel had it. No counter is loaded.
 * Context: an IPI, or interrupts off.
 */
void pmc_x86_cpu_release(void *unused)
{
	struct pmc_x86_cpu *cpu = this_cpu_ptr(&pmc_x86_cpus);

	if (cpu->ready && pmc_x86.global_control_msr) {
		pmc_x86_clear_status();
		wrmsrq(pmc_x86.global_control_msr, cpu->kernel_global_control);
	}
	pmc_x86_cpu_reset();
}

static void pmc_x86_encode_fixed(const struct pmc *pmc,
				 struct pmc_x86_event *event)
{
	unsigned int index = pmc_class_index(pmc);
	u64 bits = 0;

	if (pmc->flags & HWPMC_F_KERNEL)
		bits |= BIT(0);
	if (pmc->flags & HWPMC_F_USER)
		bits |= BIT(1);
	if (pmc->config & HWPMC_X86_ANYTHREAD)
		bits |= BIT(2);
	if (pmc_is_sampling(pmc))
		bits |= BIT(3);
	event->select[0] = bits << 4 * index;
	event->counter_msr = MSR_CORE_PERF_FIXED_CTR0 + index;
	event->rdpmc_index = PMC_RDPMC_FIXED | index;
	event->slot = PMC_X86_MAX_COUNTERS + index;
}

static void pmc_x86_encode(const struct pmc *pmc, struct pmc_x86_event *event)
{
	unsigned int index = pmc_class_index(pmc);
	u64 bits = ARCH_PERFMON_EVENTSEL_ENABLE;
	unsigned int type;

	if (index && pmc_x86_is_p6())
		bits = 0;
	if (pmc->flags & HWPMC_F_KERNEL)
		bits |= ARCH_PERFMON_EVENTSEL_OS;
	if (pmc->flags & HWPMC_F_USER)
		bits |= ARCH_PERFMON_EVENTSEL_USR;
	if (pmc_is_sampling(pmc))
		bits |= ARCH_PERFMON_EVENTSEL_INT;
	pmc_for_each_core_type(type, pmc->core_types)
		event->select[type] = pmc->encodings[type].config | bits;
	event->select_msr = pmc_x86.select_msr + index * pmc_x86.msr_step;
	event->counter_msr = pmc_x86.counter_msr + index * pmc_x86.msr_step;
	event->rdpmc_index = index;
	event->slot = index;
}

/**
 * pmc_x86_setup() - make a PMC count in direct mode
 * @pmc: the PMC
 * @request: the allocation request, which receives the reason for a refusal
 *
 * Context: process, under the owner's lock; sleeps.
 * Return: 0 or a negative errno.
 */
int pmc_x86_setup(struct pmc *pmc, struct hwpmc_allocate *request)
{
	struct pmc_x86_event *event = pmc_class_data(pmc, struct pmc_x86_event);

	event->mask = GENMASK_ULL(pmc->class->info.width - 1, 0);
	if (pmc->class->info.class_id == HWPMC_CLASS_IAF)
		pmc_x86_encode_fixed(pmc, event);
	else
		pmc_x86_encode(pmc, event);

	if (!pmc_is_sampling(pmc)) {
		pmc->ops = &pmc_x86_count_ops;
		return 0;
	}
	pmc->ops = &pmc_x86_sample_ops;
	return pmc_hook_use(pmc, &pmc_x86_nmi_hook, NULL);
}
