// SPDX-License-Identifier: GPL-2.0
/*
 * Loads, saves and samples a leased counter, for direct mode on Arm.
 *
 * The driver stops, moves and rewrites a counter without notice: around deep
 * idle, and whenever another event arrives. It works from the fields of the
 * perf event. So those fields always describe the PMC that is loaded, and
 * nothing about the hardware counter is kept anywhere else. The driver may
 * restart a lease that has nothing loaded; what it counts then is ignored.
 */
#include "count/core_type.h"
#include "period/period.h"
#include "pmu/arm/arm.h"
#include "sample/sample.h"

/*
 * The driver too uses half the range, to leave room for the interrupt's
 * latency.
 */
#define PMC_ARM_MAX_LEFT (U32_MAX / 2)

#ifdef CONFIG_ARM64
#define pmc_arm_write_cntenset(bits) write_sysreg(bits, pmcntenset_el0)
#define pmc_arm_write_cntenclr(bits) write_sysreg(bits, pmcntenclr_el0)
#else
#define pmc_arm_write_cntenset(bits) \
	asm volatile("mcr p15, 0, %0, c9, c12, 1" : : "r"(bits))
#define pmc_arm_write_cntenclr(bits) \
	asm volatile("mcr p15, 0, %0, c9, c12, 2" : : "r"(bits))
#endif

#ifdef CONFIG_ARM64_PSEUDO_NMI
/*
 * Where the overflow is a pseudo-NMI, having interrupts off does not mask it.
 * Its handler changes the same fields as a load, a save and a read do, so those
 * mask it in DAIF.
 */
static __always_inline unsigned long pmc_arm_mask_nmi(void)
{
	unsigned long daif = read_sysreg(daif);

	asm volatile("msr daifset, #3" : : : "memory");
	return daif;
}

static __always_inline void pmc_arm_restore_nmi(unsigned long daif)
{
	asm volatile("msr daif, %0" : : "r"(daif) : "memory");
}
#else
static unsigned long pmc_arm_mask_nmi(void)
{
	return 0;
}

static void pmc_arm_restore_nmi(unsigned long unused)
{
}
#endif

static __always_inline void pmc_arm_stop(struct perf_event *event)
{
	if (unlikely(pmc_event_is_stopped(event)))
		return;
	pmc_arm_write_cntenclr(BIT(pmc_armpmu_counter_number(event)));
	isb();
	pmc_armpmu_update(event);
	pmc_armpmu_mark_stopped(event);
}

/*
 * Arms the counter to overflow after @left events. The driver then arms it with
 * @period, and calls pmc_arm_overflow().
 */
static void pmc_arm_set_period(struct perf_event *event, s64 left, u64 period)
{
	u32 raw;

	left = max_t(s64, left, 1);
	raw = -min_t(s64, left, PMC_ARM_MAX_LEFT);
	pmc_event_set_next_period(event, period);
	pmc_event_set_period_left(event, left);
	pmc_armpmu_write_counter(event, raw);
	isb();
}

/* Adds to the counter what the event has counted since the last call. */
static __always_inline void pmc_arm_accumulate(struct pmc_counter *counter,
					       const struct perf_event *event)
{
	u64 total = pmc_event_count(event);

	pmc_local64_add_nonatomic(&counter->count, total - counter->raw);
	counter->period.left -= total - counter->raw;
	counter->raw = total;
}

static __always_inline struct pmc_lease *
pmc_arm_lease(const struct pmc_counter *counter, unsigned int type)
{
	return this_cpu_ptr(pmc_class_data(counter->pmc, struct pmc_arm_event)
				    ->leases[type]);
}

/*
 * Tells whether a lease's event has its hardware counter, or reports the
 * eviction.
 */
static __always_inline bool pmc_arm_has_counter(struct pmc_counter *counter,
						const struct perf_event *event)
{
	if (likely(event && pmc_armpmu_is_active(event)))
		return true;
	pmc_set_status(counter->pmc, HWPMC_STATUS_EVICTED);
	return false;
}

static void pmc_arm_load(struct pmc_counter *counter)
{
	unsigned int type = pmc_core_type();
	struct pmc_lease *lease = pmc_arm_lease(counter, type);
	/*
	 * Pairs with the release in pmc_lease_begin(), which may run elsewhere.
	 */
	struct perf_event *event = smp_load_acquire(&lease->event);
	const struct pmc *pmc = counter->pmc;
	u32 select = pmc_class_data(pmc, struct pmc_arm_event)->selects[type];
	unsigned long flags;

	if (!pmc_arm_has_counter(counter, event))
		return;
	flags = pmc_arm_mask_nmi();
	pmc_arm_stop(event);
	lease->counter = counter;
	counter->raw = pmc_event_count(event);
	/* A PMC that only counts goes on from where the register stopped. */
	if (pmc_is_sampling(pmc))
		pmc_arm_set_period(event, counter->period.left,
				   counter->period.interval);
	else if (unlikely(pmc_event_next_period(event) != PMC_ARM_NO_PERIOD))
		pmc_arm_set_period(event, PMC_ARM_NO_PERIOD, PMC_ARM_NO_PERIOD);
	pmc_armpmu_mark_running(event);
	if (likely(pmc_armpmu_select(event) == select)) {
		pmc_arm_write_cntenset(BIT(pmc_armpmu_counter_number(event)));
	} else {
		pmc_armpmu_set_select(event, select);
		pmc_armpmu_enable(event);
	}
	pmc_arm_restore_nmi(flags);
}

/* An overflow whose interrupt has not come yet is sampled after the next load. */
static void pmc_arm_save(struct pmc_counter *counter)
{
	struct pmc_lease *lease = pmc_arm_lease(counter, pmc_core_type());
	unsigned long flags;

	if (unlikely(lease->counter != counter))
		return;
	flags = pmc_arm_mask_nmi();
	if (pmc_arm_has_counter(counter, lease->event))
		pmc_arm_stop(lease->event);
	pmc_arm_accumulate(counter, lease->event);
	lease->counter = NULL;
	pmc_arm_restore_nmi(flags);
}

static u64 pmc_arm_read(struct pmc_counter *counter)
{
	struct pmc_lease *lease = pmc_arm_lease(counter, pmc_core_type());
	unsigned long flags = pmc_arm_mask_nmi();

	if (likely(lease->counter == counter)) {
		if (pmc_arm_has_counter(counter, lease->event))
			pmc_armpmu_update(lease->event);
		pmc_arm_accumulate(counter, lease->event);
	}
	pmc_arm_restore_nmi(flags);
	return local64_read(&counter->count);
}

const struct pmc_ops pmc_arm_ops = {
	.load = pmc_arm_load,
	.save = pmc_arm_save,
	.read = pmc_arm_read,
};

/*
 * The module throttles by lengthening the period, which loses no events. perf
 * would stop the event until the next tick, so its count of overflows is kept
 * at zero. If its limit is one overflow per tick, perf stops the event all the
 * same, after the handler has returned. An irq_work then starts it again.
 */
static void pmc_arm_undo_throttle(struct pmc_lease *lease,
				  struct perf_event *event)
{
	if (unlikely(pmc_event_is_throttled(event)))
		irq_work_queue(&lease->restart);
	pmc_event_reset_throttle(event);
}

/**
 * pmc_arm_restart() - start a lease's counter after perf has throttled it
 * @work: the lease's irq_work
 *
 * The lease still has its event, because pmc_lease_end() waits for this work.
 *
 * Context: hard interrupt, on the lease's CPU.
 */
void pmc_arm_restart(struct irq_work *work)
{
	struct perf_event *event =
		container_of(work, struct pmc_lease, restart)->event;
	unsigned long flags = pmc_arm_mask_nmi();

	if (pmc_armpmu_is_active(event)) {
		pmc_armpmu_mark_running(event);
		pmc_armpmu_enable(event);
	}
	pmc_arm_restore_nmi(flags);
}

/**
 * pmc_arm_overflow() - handle the overflow of a leased counter
 * @event: the lease's event
 * @data: unused
 * @regs: the interrupted registers
 *
 * The driver has read the counter, and armed it with the event's period. The
 * register is written again only if the next interval has to differ from that.
 *
 * Context: the PMU's interrupt, which may be a pseudo-NMI.
 */
void pmc_arm_overflow(struct perf_event *event, struct perf_sample_data *data,
		      struct pt_regs *regs)
{
	struct pmc_lease *lease = pmc_event_handler_data(event);
	struct pmc_counter *counter = lease->counter;
	struct pmc_sample_data sd = { .regs = regs };
	u64 now_ns = ktime_get_mono_fast_ns(), skid = 0;

	pmc_arm_undo_throttle(lease, event);
	if (unlikely(!counter || !pmc_is_sampling(counter->pmc))) {
		pmc_armpmu_update(event);
		pmc_arm_set_period(event, PMC_ARM_NO_PERIOD, PMC_ARM_NO_PERIOD);
		return;
	}
	pmc_arm_accumulate(counter, event);
	if (likely(counter->period.left <= 0)) {
		skid = -counter->period.left;
		pmc_sample_overflow(counter, &sd, now_ns);
	}
	if (unlikely(pmc_event_period_left(event) != counter->period.left)) {
		/* ARMv7's driver leaves the counters running meanwhile. */
		pmc_armpmu_update(event);
		pmc_arm_accumulate(counter, event);
		pmc_arm_set_period(event, counter->period.left,
				   counter->period.interval);
	}
	this_cpu_inc(pmc_stats.interrupts);
	pmc_period_throttle(counter, now_ns, skid);
}
