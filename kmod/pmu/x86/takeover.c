// SPDX-License-Identifier: GPL-2.0
/*
 * Takes the PMU from the kernel for direct mode on x86, and gives it back. The
 * module reserves every counter in the way that perf and the watchdog do, which
 * locks them both out.
 */
#include <linux/kthread.h>
#include <linux/module.h>
#include <linux/slab.h>
#include <asm/nmi.h>

#include "count/cpu.h"
#include "pmu/x86/x86.h"

static void pmc_x86_poll(struct work_struct *work);
static DECLARE_DELAYED_WORK(pmc_x86_poller, pmc_x86_poll);

/*
 * The poll reads every loaded counter, so that none wraps unseen. No CPU counts
 * 2^39 events in a second, so between two polls a counter moves by at most an
 * eighth of its range. For 48 bits, the polls are about a minute apart.
 */
static void pmc_x86_poll_later(void)
{
	queue_delayed_work(pmc_workqueue, &pmc_x86_poller,
			   ((u64)HZ << min(pmc_x86.width, 48U)) >> 42);
}

static void pmc_x86_poll(struct work_struct *work)
{
	pmc_cpu_publish_all();
	pmc_x86_poll_later();
}

static void pmc_x86_unreserve(unsigned int count)
{
	while (count--) {
		u32 step = count * pmc_x86.msr_step;

		release_evntsel_nmi(pmc_x86.select_msr + step);
		release_perfctr_nmi(pmc_x86.reserved_counter_msr + step);
	}
}

static bool pmc_x86_reserve(void)
{
	unsigned int i;

	for (i = 0; i < pmc_x86.nr_counters; i++) {
		u32 step = i * pmc_x86.msr_step;

		if (!reserve_perfctr_nmi(pmc_x86.reserved_counter_msr + step))
			goto unreserve;
		if (!reserve_evntsel_nmi(pmc_x86.select_msr + step)) {
			release_perfctr_nmi(pmc_x86.reserved_counter_msr +
					    step);
			goto unreserve;
		}
	}
	return true;

unreserve:
	pmc_x86_unreserve(i);
	return false;
}

/* Sets *found if a counter is enabled on this CPU, or cannot be examined. */
static void pmc_x86_find_enabled(void *found)
{
	unsigned int i;
	u64 value;

	for (i = 0; i < pmc_x86.nr_counters; i++) {
		if (pmc_x86_absent_bits() & BIT_ULL(i))
			continue;
		if (rdmsrq_safe(pmc_x86.select_msr + i * pmc_x86.msr_step,
				&value) ||
		    value & pmc_x86_running_bits())
			WRITE_ONCE(*(bool *)found, true);
	}
	/* In the lower half, the low two bits of each four enable a counter. */
	if (pmc_x86.nr_fixed &&
	    (rdmsrq_safe(MSR_CORE_PERF_FIXED_CTR_CTRL, &value) ||
	     value & 0x33333333))
		WRITE_ONCE(*(bool *)found, true);
}

static bool pmc_x86_kvm_loaded(void)
{
	if (!__symbol_get("kvm_get_kvm"))
		return false;
	__symbol_put("kvm_get_kvm");
	return true;
}

struct pmc_mm_switch {
	struct work_struct work;
	struct mm_struct *mm;
};

static void pmc_x86_switch_mm(struct work_struct *work)
{
	struct mm_struct *mm =
		container_of(work, struct pmc_mm_switch, work)->mm;

	local_irq_disable();
	leave_mm();
	local_irq_enable();
	kthread_use_mm(mm);
	kthread_unuse_mm(mm);
}

/*
 * With rdpmc=2, the kernel zeroes the counters that perf has used at each CPU's
 * next change of address space. Force such a change on every CPU, so that the
 * zeroing happens before a PMC has the counters.
 */
static int pmc_x86_flush_dirty(void)
{
	struct pmc_mm_switch *switches =
		kvcalloc(nr_cpu_ids, sizeof(*switches), GFP_KERNEL);
	unsigned int cpu;

	if (!switches)
		return -ENOMEM;
	cpus_read_lock();
	for_each_online_cpu(cpu) {
		switches[cpu].mm = current->mm;
		INIT_WORK(&switches[cpu].work, pmc_x86_switch_mm);
		queue_work_on(cpu, system_highpri_wq, &switches[cpu].work);
	}
	for_each_online_cpu(cpu)
		flush_work(&switches[cpu].work);
	cpus_read_unlock();
	kvfree(switches);
	return 0;
}

/*
 * Returns HWPMC_REASON_PMU_FREE, the reason why direct mode is unsafe, or a
 * negative errno. The counters are reserved, so perf has to refuse a new event.
 */
static int pmc_x86_check_free(bool forced)
{
	int err = pmc_perf_try_kernel();
	bool enabled = false;

	if (err != -EBUSY)
		return err == -ENOMEM ? err : HWPMC_REASON_PERF_NOT_EXCLUDED;
	on_each_cpu(pmc_x86_find_enabled, &enabled, true);
	if (enabled)
		return HWPMC_REASON_FIRMWARE;
	if (!forced && !pmc_x86.errata_handled)
		return HWPMC_REASON_MODEL;
	err = pmc_x86_user_rdpmc() ? pmc_x86_flush_dirty() : 0;
	return err ?: HWPMC_REASON_PMU_FREE;
}

static int pmc_x86_acquire(bool forced)
{
	int reason;

	if (!forced && pmc_x86_kvm_loaded())
		return HWPMC_REASON_KVM;
	if (!pmc_x86_reserve())
		return HWPMC_REASON_PMU_RESERVED;
	reason = pmc_x86_check_free(forced);
	if (reason == HWPMC_REASON_PMU_FREE)
		pmc_x86_poll_later();
	else
		pmc_x86_unreserve(pmc_x86.nr_counters);
	return reason;
}

static void pmc_x86_release(void)
{
	cancel_delayed_work_sync(&pmc_x86_poller);
	on_each_cpu(pmc_x86_cpu_release, NULL, true);
	pmc_x86_unreserve(pmc_x86.nr_counters);
}

/*
 * Tells whether the administrator has set rdpmc=2. The right to use RDPMC does
 * not prove that by itself: an address space also gets it by mapping a perf
 * event, and keeps it for good if it was forked from one that had such a
 * mapping.
 */
static bool pmc_x86_is_open_to_users(void)
{
	return current->mm && pmc_x86_user_rdpmc() &&
	       !pmc_mm_has_perf_rdpmc(current->mm);
}

const struct pmc_direct pmc_x86_direct = {
	.acquire = pmc_x86_acquire,
	.release = pmc_x86_release,
	.setup = pmc_x86_setup,
	.is_open_to_users = pmc_x86_is_open_to_users,
};
