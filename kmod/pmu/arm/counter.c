// SPDX-License-Identifier: GPL-2.0
/*
 * Direct mode on Arm: working a leased counter.
 *
 * The driver stops, moves and rewrites a counter without telling: around deep
 * idle, and whenever another event arrives. It works from the event's fields, so
 * those always describe what is loaded, and nothing about the counter is kept
 * anywhere else. A lease with nothing loaded may be restarted, and is ignored.
 */
#include "count/core_type.h"
#include "period/period.h"
#include "pmu/arm/arm.h"
#include "sample/sample.h"

/* As the driver does, to leave room for the interrupt's latency. */
#define PMC_ARM_MOST_LEFT (U32_MAX / 2)

#define PMC_HES_RESTING (PERF_HES_STOPPED | PERF_HES_UPTODATE)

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
/* Where the overflow is an NMI, having interrupts off does not hold it back. */
static __always_inline unsigned long pmc_arm_hold_nmi(void)
{
	unsigned long daif = read_sysreg(daif);

	asm volatile("msr daifset, #3" : : : "memory");
	return daif;
}

static __always_inline void pmc_arm_allow_nmi(unsigned long daif)
{
	asm volatile("msr daif, %0" : : "r"(daif) : "memory");
}
#else
static unsigned long pmc_arm_hold_nmi(void)
{
	return 0;
}

static void pmc_arm_allow_nmi(unsigned long unused)
{
}
#endif

/* Only this CPU writes these, and no interrupt can come in between. */
static __always_inline void pmc_arm_add(local64_t *value, s64 change)
{
	local64_set(value, local64_read(value) + change);
}

static __always_inline void pmc_arm_update(struct perf_event *event)
{
	u64 raw = to_arm_pmu(event->pmu)->read_counter(event);
	u32 events = raw - local64_read(&event->hw.prev_count);

	local64_set(&event->hw.prev_count, raw);
	pmc_arm_add(&event->count, events);
	pmc_arm_add(&event->hw.period_left, -(s64)events);
}

static __always_inline void pmc_arm_halt(struct perf_event *event)
{
	if (unlikely(event->hw.state & PERF_HES_STOPPED))
		return;
	pmc_arm_write_cntenclr(BIT(pmc_arm_counter_number(event)));
	isb();
	pmc_arm_update(event);
	event->hw.state = PMC_HES_RESTING;
}

/* The driver calls back when period_left runs out, and then adds sample_period. */
static void pmc_arm_set_period(struct perf_event *event, s64 left, u64 period)
{
	u32 raw;

	left = max_t(s64, left, 1);
	raw = -min_t(s64, left, PMC_ARM_MOST_LEFT);
	event->hw.sample_period = period;
	local64_set(&event->hw.period_left, left);
	local64_set(&event->hw.prev_count, raw);
	to_arm_pmu(event->pmu)->write_counter(event, raw);
	isb();
}

/* Takes what the event has counted since the last call. */
static __always_inline void pmc_arm_fold(struct pmc_counter *counter,
					 const struct perf_event *event)
{
	u64 total = local64_read(&event->count);

	pmc_arm_add(&counter->count, total - counter->raw);
	counter->period.left -= total - counter->raw;
	counter->raw = total;
}

static __always_inline struct pmc_lease *
pmc_arm_lease(const struct pmc_counter *counter, unsigned int type)
{
	return this_cpu_ptr(pmc_class_data(counter->pmc, struct pmc_arm_event)
				    ->leases[type]);
}

static __always_inline bool pmc_arm_holds(struct pmc_counter *counter,
					  const struct perf_event *event)
{
	if (likely(event && event->state == PERF_EVENT_STATE_ACTIVE))
		return true;
	pmc_set_status(counter->pmc, HWPMC_STATUS_EVICTED);
	return false;
}

static void pmc_arm_load(struct pmc_counter *counter)
{
	unsigned int type = pmc_core_type();
	struct pmc_lease *lease = pmc_arm_lease(counter, type);
	/* Pairs with pmc_lease_begin(). */
	struct perf_event *event = smp_load_acquire(&lease->event);
	const struct pmc *pmc = counter->pmc;
	u32 select = pmc_class_data(pmc, struct pmc_arm_event)->selects[type];
	unsigned long held;

	if (!pmc_arm_holds(counter, event))
		return;
	held = pmc_arm_hold_nmi();
	pmc_arm_halt(event);
	lease->counter = counter;
	counter->raw = local64_read(&event->count);
	/* A count goes on from where the register stopped. */
	if (pmc_is_sampling(pmc))
		pmc_arm_set_period(event, counter->period.left,
				   counter->period.interval);
	else if (unlikely(event->hw.sample_period != PMC_ARM_NO_PERIOD))
		pmc_arm_set_period(event, PMC_ARM_NO_PERIOD, PMC_ARM_NO_PERIOD);
	event->hw.state = 0;
	if (likely(event->hw.config_base == select)) {
		pmc_arm_write_cntenset(BIT(pmc_arm_counter_number(event)));
	} else {
		event->hw.config_base = select;
		to_arm_pmu(event->pmu)->enable(event);
	}
	pmc_arm_allow_nmi(held);
}

/* An overflow whose interrupt has not come yet is sampled after the next load. */
static void pmc_arm_save(struct pmc_counter *counter)
{
	struct pmc_lease *lease = pmc_arm_lease(counter, pmc_core_type());
	unsigned long held;

	if (unlikely(lease->counter != counter))
		return;
	held = pmc_arm_hold_nmi();
	if (pmc_arm_holds(counter, lease->event))
		pmc_arm_halt(lease->event);
	pmc_arm_fold(counter, lease->event);
	lease->counter = NULL;
	pmc_arm_allow_nmi(held);
}

static u64 pmc_arm_read(struct pmc_counter *counter)
{
	struct pmc_lease *lease = pmc_arm_lease(counter, pmc_core_type());
	unsigned long held = pmc_arm_hold_nmi();

	if (likely(lease->counter == counter)) {
		if (pmc_arm_holds(counter, lease->event))
			pmc_arm_update(lease->event);
		pmc_arm_fold(counter, lease->event);
	}
	pmc_arm_allow_nmi(held);
	return local64_read(&counter->count);
}

const struct pmc_ops pmc_arm_ops = {
	.load = pmc_arm_load,
	.save = pmc_arm_save,
	.read = pmc_arm_read,
};

/*
 * period/period.c throttles without losing events. The kernel would stop the counter until
 * the next tick, so its tally is kept at nothing. Where its limit is one interrupt
 * a tick it does so all the same, after the callback has returned.
 */
static void pmc_arm_evade_throttle(struct pmc_lease *lease,
				   struct perf_event *event)
{
	if (unlikely(event->hw.interrupts == PMC_PERF_THROTTLED))
		irq_work_queue(&lease->restart);
	event->hw.interrupts = 0;
}

void pmc_arm_restart(struct irq_work *work)
{
	struct perf_event *event =
		container_of(work, struct pmc_lease, restart)->event;
	unsigned long held = pmc_arm_hold_nmi();

	if (event->state == PERF_EVENT_STATE_ACTIVE) {
		event->hw.state = 0;
		to_arm_pmu(event->pmu)->enable(event);
	}
	pmc_arm_allow_nmi(held);
}

/* The driver has read the counter, and armed it for sample_period. */
void pmc_arm_overflow(struct perf_event *event, struct perf_sample_data *data,
		      struct pt_regs *regs)
{
	struct pmc_lease *lease = event->overflow_handler_context;
	struct pmc_counter *counter = lease->counter;
	struct pmc_sample_data sd = { .regs = regs };
	u64 now_ns = ktime_get_mono_fast_ns(), skid = 0;

	pmc_arm_evade_throttle(lease, event);
	if (unlikely(!counter || !pmc_is_sampling(counter->pmc))) {
		pmc_arm_update(event);
		pmc_arm_set_period(event, PMC_ARM_NO_PERIOD, PMC_ARM_NO_PERIOD);
		return;
	}
	pmc_arm_fold(counter, event);
	if (likely(counter->period.left <= 0)) {
		skid = -counter->period.left;
		pmc_sample_overflow(counter, &sd, now_ns);
	}
	if (unlikely(local64_read(&event->hw.period_left) !=
		     counter->period.left)) {
		/* ARMv7's driver leaves the counters running meanwhile. */
		pmc_arm_update(event);
		pmc_arm_fold(counter, event);
		pmc_arm_set_period(event, counter->period.left,
				   counter->period.interval);
	}
	this_cpu_inc(pmc_stats.interrupts);
	pmc_period_throttle(counter, now_ns, skid);
}
