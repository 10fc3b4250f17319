// SPDX-License-Identifier: GPL-2.0
/*
 * Implements sampling in direct mode on x86, and handles the overflow NMI. A
 * hardware counter is armed with minus the events that are left, so a clear top
 * bit means that it has overflowed.
 *
 * The NMI can interrupt a load, a save or a read on its own CPU. It touches
 * only the counters whose bits are in cpu->sampling, and compiler barriers
 * order each change of those bits against the state that the NMI uses.
 */
#include <linux/jiffies.h>
#include <asm/apic.h>
#include <asm/nmi.h>

#include "period/period.h"
#include "pmu/x86/counter.h"
#include "sample/sample.h"

/* An unexplained NMI this soon after an overflow may be that overflow's own. */
#define PMC_LATE_NMI_MS 100
/* Some CPUs miss the overflow of a counter that was loaded with -1. */
#define PMC_MIN_LEFT 2

/* Outside the NMI, a counter this far past zero was written by someone else. */
#define PMC_MAX_SKID BIT(20)

static __always_inline void pmc_x86_arm(struct pmc_counter *counter,
					const struct pmc_x86_event *event)
{
	u64 left = clamp_t(s64, counter->period.left, PMC_MIN_LEFT,
			   pmc_x86_is_p6() ? S32_MAX : event->mask / 2);

	counter->raw = -left & event->mask;
	wrmsrq(event->counter_msr, counter->raw);
}

static void pmc_x86_accumulate(struct pmc_counter *counter,
			       const struct pmc_x86_event *event, u64 raw)
{
	u64 events = (raw - counter->raw) & event->mask;

	local64_add(events, &counter->count);
	counter->period.left -= events;
}

static void pmc_x86_expect_late(struct pmc_x86_cpu *cpu)
{
	cpu->late_jiffies = jiffies + msecs_to_jiffies(PMC_LATE_NMI_MS);
	cpu->expects_late = true;
}

static void pmc_x86_sample_load(struct pmc_counter *counter)
{
	const struct pmc_x86_event *event = pmc_x86_event(counter);
	struct pmc_x86_cpu *cpu = this_cpu_ptr(&pmc_x86_cpus);

	if (unlikely(!cpu->ready))
		pmc_x86_cpu_prepare(cpu);
	pmc_x86_arm(counter, event);
	cpu->stopped_values[event->slot] = 0;
	cpu->counters[event->slot] = counter;
	/* pmc_x86_service_all() must find the counter once it sees the bit. */
	barrier();
	WRITE_ONCE(cpu->sampling, cpu->sampling | BIT(event->slot));
	pmc_x86_enable(cpu, event);
}

static bool pmc_x86_was_zeroed(const struct pmc_x86_event *event, u64 raw)
{
	return raw > PMC_MAX_SKID && !(raw & pmc_x86_top_bit(event));
}

/* An overflow whose NMI has not come yet is sampled after the next load. */
static void pmc_x86_sample_save(struct pmc_counter *counter)
{
	const struct pmc_x86_event *event = pmc_x86_event(counter);
	struct pmc_x86_cpu *cpu = this_cpu_ptr(&pmc_x86_cpus);
	u64 raw;

	pmc_x86_disable(cpu, event);
	/*
	 * The NMI of an overflow may still be on its way. Expect it before the
	 * counter's bit is cleared, or pmc_x86_nmi() would find no cause and
	 * leave the kernel with an unknown NMI. The second barrier keeps the
	 * final reading until the NMI can no longer arm the counter.
	 */
	if (!(native_read_pmc(event->rdpmc_index) & pmc_x86_top_bit(event)))
		pmc_x86_expect_late(cpu);
	barrier();
	WRITE_ONCE(cpu->sampling, cpu->sampling & ~BIT(event->slot));
	barrier();
	raw = native_read_pmc(event->rdpmc_index);
	if (unlikely(pmc_x86_was_zeroed(event, raw)))
		pmc_set_status(counter->pmc, HWPMC_STATUS_DISTURBED);
	pmc_x86_accumulate(counter, event, raw);
}

/*
 * While a sampler is loaded, only the NMI adds to its count, and arms the
 * register again as it does so. The loop repeats if the count shows that
 * pmc_x86_service() has run between the readings, whose order the barriers
 * keep.
 */
static u64 pmc_x86_sample_read(struct pmc_counter *counter)
{
	const struct pmc_x86_event *event = pmc_x86_event(counter);
	u64 count, events;

	/*
	 * A counter that someone has zeroed would never overflow, so arm it
	 * again.
	 */
	if (unlikely(pmc_x86_was_zeroed(event,
					native_read_pmc(event->rdpmc_index)))) {
		pmc_x86_sample_save(counter);
		pmc_x86_sample_load(counter);
	}
	do {
		count = local64_read(&counter->count);
		barrier();
		events = native_read_pmc(event->rdpmc_index) -
			 READ_ONCE(counter->raw);
		barrier();
	} while (count != local64_read(&counter->count));
	return count + (events & event->mask);
}

/* Samples and arms a counter if it has overflowed. Returns whether it had. */
static __always_inline bool pmc_x86_service(struct pmc_counter *counter,
					    struct pt_regs *regs, u64 now_ns)
{
	const struct pmc_x86_event *event = pmc_x86_event(counter);
	struct pmc_sample_data sd = { .regs = regs };
	u64 raw = native_read_pmc(event->rdpmc_index);

	if (raw & pmc_x86_top_bit(event))
		return false;
	pmc_x86_accumulate(counter, event, raw);
	if (likely(counter->period.left <= 0))
		pmc_sample_overflow(counter, &sd, now_ns);
	if (unlikely(counter->pmc->weighs_handler)) {
		counter->raw = raw;
		pmc_x86_accumulate(counter, event,
				   native_read_pmc(event->rdpmc_index));
	}
	/*
	 * Arm last, so that taking this sample does not use up the next period.
	 */
	pmc_x86_arm(counter, event);
	this_cpu_inc(pmc_stats.interrupts);
	pmc_period_throttle(counter, now_ns, raw);
	return true;
}

/*
 * Tells whether an NMI is certainly someone else's.
 *
 * Intel's APIC masks its entry as it delivers an overflow, however late that
 * is. So an NMI that finds no overflow and the entry unmasked is not from a
 * counter. Some hypervisors never mask the entry, so it is believed only once
 * this CPU has been seen to mask it.
 *
 * An overflow during someone else's NMI is serviced at once, and its own NMI
 * then finds the entry unmasked. If no handler claimed the first NMI, the
 * second stands in for it. If one did, the kernel expects an NMI without a
 * cause, and drops it.
 */
static bool pmc_x86_is_foreign(struct pmc_x86_cpu *cpu, bool overflowed)
{
	bool masked;

	if (likely(overflowed && cpu->apic_masks) ||
	    pmc_x86.unmask != PMC_X86_UNMASK_LAST)
		return false;
	masked = apic->read(APIC_LVTPC) & APIC_LVT_MASKED;
	cpu->apic_masks |= overflowed && masked;
	return !overflowed && cpu->apic_masks && !masked;
}

static __always_inline bool pmc_x86_service_all(struct pmc_x86_cpu *cpu,
						struct pt_regs *regs)
{
	unsigned long slots = READ_ONCE(cpu->sampling);
	u64 now_ns = ktime_get_mono_fast_ns();
	bool handled = false;

	for (; slots; slots &= slots - 1)
		handled |= pmc_x86_service(cpu->counters[__ffs(slots)], regs,
					   now_ns);
	return handled;
}

/* This copy is out of line, so that the usual NMI does not pay for it. */
static noinline bool pmc_x86_service_again(struct pmc_x86_cpu *cpu,
					   struct pt_regs *regs)
{
	return pmc_x86_service_all(cpu, regs);
}

static int pmc_x86_nmi(unsigned int type, struct pt_regs *regs)
{
	struct pmc_x86_cpu *cpu = this_cpu_ptr(&pmc_x86_cpus);
	enum pmc_x86_unmask unmask = PMC_X86_UNMASK_NEVER;
	bool handled;

	if (likely(cpu->ready)) {
		pmc_x86_clear_status();
		unmask = pmc_x86.unmask;
	}
	if (unmask == PMC_X86_UNMASK_FIRST)
		apic->write(APIC_LVTPC, APIC_DM_NMI);
	handled = pmc_x86_service_all(cpu, regs);
	if (unmask == PMC_X86_UNMASK_LAST) {
		if (unlikely(pmc_x86_is_foreign(cpu, handled)))
			goto ignore;
		apic->write(APIC_LVTPC, APIC_DM_NMI);
		/*
		 * A counter that overflowed while the entry was masked raised
		 * no NMI.
		 */
		if (unlikely(pmc_x86_clear_status()))
			handled |= pmc_x86_service_again(cpu, regs);
	}

	if (likely(handled)) {
		pmc_x86_expect_late(cpu);
		return NMI_HANDLED;
	}
	if (!cpu->ready && pmc_x86_is_foreign(cpu, false))
		goto ignore;
	if (cpu->expects_late && time_before_eq(jiffies, cpu->late_jiffies))
		return NMI_HANDLED;
	cpu->expects_late = false;
ignore:
	this_cpu_inc(pmc_stats.interrupts_ignored);
	return NMI_DONE;
}

/*
 * This handler has to come before the kernel's, which stays active for Intel PT
 * and would take the overflows.
 */
static int pmc_x86_attach_nmi(struct pmc_hook *hook)
{
	return register_nmi_handler(NMI_LOCAL, pmc_x86_nmi, NMI_FLAG_FIRST,
				    KBUILD_MODNAME);
}

static void pmc_x86_detach_nmi(struct pmc_hook *hook)
{
	unregister_nmi_handler(NMI_LOCAL, KBUILD_MODNAME);
}

struct pmc_hook pmc_x86_nmi_hook = {
	.name = "NMI",
	.attach = pmc_x86_attach_nmi,
	.detach = pmc_x86_detach_nmi,
};

const struct pmc_ops pmc_x86_sample_ops = {
	.load = pmc_x86_sample_load,
	.save = pmc_x86_sample_save,
	.read = pmc_x86_sample_read,
};
