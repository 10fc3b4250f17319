/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Accessors for the fields that perf keeps for itself.
 *
 * Linux exports too little to read a perf event with interrupts off, to find
 * the child events of a thread, or to choose each sampling period. The module
 * does those things through perf's private fields, and only by way of this file
 * and compat/arm_pmu.h; tests/layers checks that.
 *
 * The compiler notices when a field goes away, but not when its meaning
 * changes. So each accessor states what it assumes, and names the test that
 * depends on that. Most of the tests do so only in a guest in shared mode.
 *
 * The caller keeps the event alive in every case. It either owns the event, or
 * runs in the event's overflow handler, or has found the event with one of the
 * loops here and still meets that loop's conditions.
 */
#ifndef PMC_COMPAT_PERF_INTERNALS_H
#define PMC_COMPAT_PERF_INTERNALS_H

#include <linux/device.h>
#include <linux/perf_event.h>
#include <linux/uaccess.h>

#include "compat/probed.h"

/**
 * pmc_event_is_active() - whether an event has a hardware counter
 * @event: the perf event
 *
 * Assumes that perf has tried to schedule a new, enabled event of a CPU before
 * perf_event_create_kernel_counter() returns.
 *
 * Tests: tests/guest/doctor/stuck.sh, tests/guest/x86/uncore.c
 *
 * Context: any. The answer may be out of date, except on the event's CPU with
 * interrupts off.
 */
static inline bool pmc_event_is_active(const struct perf_event *event)
{
	return READ_ONCE(event->state) == PERF_EVENT_STATE_ACTIVE;
}

/**
 * pmc_event_is_active_here() - whether an event is in this CPU's registers
 * @event: the perf event
 *
 * Assumes that only the CPU that has an event schedules it out, in an IPI if
 * necessary. A true answer then holds until interrupts are enabled.
 *
 * Test: tests/guest/x86/constraints.c
 *
 * Context: interrupts off.
 */
static inline bool pmc_event_is_active_here(const struct perf_event *event)
{
	return pmc_event_is_active(event) &&
	       READ_ONCE(event->oncpu) == smp_processor_id();
}

/**
 * pmc_event_is_inactive() - whether an event is enabled but scheduled out
 * @event: the perf event
 *
 * Assumes that sched_switch is traced before perf schedules in the events of
 * the next thread, so that the probe finds those of a new thread inactive.
 *
 * Test: tests/guest/defaults/short_tasks.sh
 *
 * Context: any.
 */
static inline bool pmc_event_is_inactive(const struct perf_event *event)
{
	return READ_ONCE(event->state) == PERF_EVENT_STATE_INACTIVE;
}

/**
 * pmc_event_is_disabled() - whether an event is disabled
 * @event: the perf event
 *
 * Assumes that a child event starts out disabled if the event that it was
 * inherited from was disabled or evicted at the fork.
 *
 * Test: tests/guest/machine/child_events.c
 *
 * Context: any.
 */
static inline bool pmc_event_is_disabled(const struct perf_event *event)
{
	return READ_ONCE(event->state) == PERF_EVENT_STATE_OFF;
}

/**
 * pmc_event_is_evicted() - whether a pinned event has found no counter
 * @event: the perf event
 *
 * Assumes that perf puts such an event in the error state when it fails to
 * schedule it, and leaves it there.
 *
 * Test: tests/guest/machine/eviction.c
 *
 * Context: any.
 */
static inline bool pmc_event_is_evicted(const struct perf_event *event)
{
	return READ_ONCE(event->state) == PERF_EVENT_STATE_ERROR;
}

/**
 * pmc_event_has_exited() - whether the thread of an event has left it
 * @event: the perf event
 *
 * Assumes that an event enters the exit state when its thread exits, and that
 * the states below that one are final too.
 *
 * Test: tests/guest/machine/child_events.c, which fails if a live event is
 * taken for an exited one. No test notices the opposite mistake, which only
 * keeps the event until its PMC stops.
 *
 * Context: any.
 */
static inline bool pmc_event_has_exited(const struct perf_event *event)
{
	return READ_ONCE(event->state) <= PERF_EVENT_STATE_EXIT;
}

/**
 * pmc_event_attr() - the attributes that an event was created with
 * @event: the perf event
 *
 * Assumes that perf keeps a copy of them in which precise_ip and exclude_kernel
 * stay as they were given. With Intel's driver, config and config1 do too.
 *
 * Test: tests/guest/x86/constraints.c, for config1. The lab has no precise
 * events.
 *
 * Context: any.
 */
static inline const struct perf_event_attr *
pmc_event_attr(const struct perf_event *event)
{
	return &event->attr;
}

/**
 * pmc_event_set_freq_flag() - change attr.freq of an existing event
 * @event: a disabled sampling event
 * @freq: the new value, which has to be the original again before the release
 *
 * Assumes that perf_event_period() looks at this flag on each call, and that
 * with the flag it refuses a value above kernel.perf_event_max_sample_rate.
 *
 * Tests: tests/guest/defaults/rate.c, tests/guest/machine/throttle.c
 *
 * Context: process; nothing else may use the event.
 */
static inline void pmc_event_set_freq_flag(struct perf_event *event, bool freq)
{
	event->attr.freq = freq;
}

/**
 * pmc_event_handler() - the overflow handler that an event was created with
 * @event: the perf event
 *
 * Assumes that a child event has the handler of its parent, even if it does not
 * sample.
 *
 * Test: tests/guest/machine/eviction.c
 *
 * Context: any.
 */
static inline perf_overflow_handler_t
pmc_event_handler(const struct perf_event *event)
{
	return event->overflow_handler;
}

/**
 * pmc_event_handler_data() - the context argument that an event was created
 * with
 * @event: the perf event
 *
 * Assumes that a child event has the argument of its parent.
 *
 * Test: tests/guest/defaults/short_tasks.sh
 *
 * Context: any.
 */
static inline void *pmc_event_handler_data(const struct perf_event *event)
{
	return event->overflow_handler_context;
}

/**
 * pmc_task_event_context() - the context of a thread's hardware events, or NULL
 * @task: the thread
 *
 * Assumes that a context is freed only after an RCU grace period. perf may swap
 * the contexts of two related threads at a context switch, so the result is
 * stable only for the current thread.
 *
 * Test: tests/guest/machine/eviction.c
 *
 * Context: interrupts off, which holds up the grace period.
 */
static inline struct perf_event_context *
pmc_task_event_context(const struct task_struct *task)
{
#ifdef PMC_HAVE_ONE_PERF_CONTEXT /* 6.2 */
	return READ_ONCE(task->perf_event_ctxp);
#else
	return READ_ONCE(task->perf_event_ctxp[perf_hw_context]);
#endif
}

/*
 * Visits the events of a context, child events included. Assumes that perf
 * changes this list by the rules of RCU, and frees an event only after a grace
 * period.
 *
 * Tests: tests/guest/machine/eviction.c, tests/guest/storm/forks.c
 *
 * Context: interrupts off.
 */
#define pmc_for_each_context_event(event, context)                          \
	list_for_each_entry_rcu(event, &(context)->event_list, event_entry, \
				irqs_disabled())

/**
 * pmc_event_count() - the count of an event as of its last update
 * @event: the perf event
 *
 * Assumes that the count leaves out child events, and that the driver updates
 * it when it schedules the event out and before it calls the overflow handler.
 * Precise events may be updated only after the handler.
 *
 * Tests: tests/guest/exact/split.sh, tests/guest/machine/throttle.c
 *
 * Context: any.
 */
static inline u64 pmc_event_count(const struct perf_event *event)
{
	return local64_read(&event->count);
}

/**
 * pmc_event_update_count() - read an event's counter into its count
 * @event: an event that is active on this CPU
 *
 * Assumes that the driver's read operation needs no lock of perf's, may be
 * interrupted by the overflow handler, and also updates
 * pmc_event_period_left().
 *
 * Tests: tests/guest/x86/constraints.c, tests/guest/defaults/stall.c
 *
 * Context: on the event's CPU, with interrupts off.
 */
static inline void pmc_event_update_count(struct perf_event *event)
{
	event->pmu->read(event);
}

/**
 * pmc_event_child_mutex() - the lock of a parent event's list of children
 * @event: a parent event
 *
 * Assumes that a fork adds a child event under this mutex, and that an exit
 * moves the child's count to the parent and removes the child under it.
 *
 * Test: tests/guest/storm/forks.c
 *
 * Context: any; taking the mutex sleeps.
 */
static inline struct mutex *pmc_event_child_mutex(struct perf_event *event)
{
	return &event->child_mutex;
}

/*
 * Visits the child events of a parent event. Assumes that the list is flat: an
 * event that was inherited from a child event is on it too.
 *
 * Tests: tests/guest/machine/child_events.c, tests/guest/storm/forks.c
 *
 * Context: under pmc_event_child_mutex() of the parent.
 */
#define pmc_for_each_child_event(child, parent) \
	list_for_each_entry(child, &(parent)->child_list, child_list)

/**
 * pmc_event_has_children() - whether a parent event has a live child event
 * @event: a parent event
 *
 * Assumes that the list of children holds every child event whose count has not
 * yet been moved to the parent.
 *
 * Test: tests/guest/machine/child_events.c
 *
 * Context: any. Without pmc_event_child_mutex(), the answer may be out of date.
 */
static inline bool pmc_event_has_children(const struct perf_event *event)
{
	return !list_empty(&event->child_list);
}

/**
 * pmc_event_exited_children_count() - the total of the children that are gone
 * @event: a parent event
 *
 * Assumes that perf adds the count of a child event to this total before it
 * takes the child off the list.
 *
 * Tests: tests/guest/exact/split.sh, tests/guest/machine/child_events.c
 *
 * Context: any.
 */
static inline u64
pmc_event_exited_children_count(const struct perf_event *event)
{
	return atomic64_read(&event->child_count);
}

/**
 * pmc_event_accounted() - the count up to which the module has used an event
 * @event: an event without attr.freq
 *
 * A sampler keeps here how much of the count its samples have carried as
 * weight. A counting PMC keeps here how much it has added to thread counters.
 * The value has to live in the event, because related threads swap their events
 * at a context switch, and because child events are made without the module.
 *
 * Assumes that perf uses hw.freq_count_stamp only for events with attr.freq,
 * and that it starts as zero in a child event.
 *
 * Tests: tests/guest/machine/throttle.c, tests/guest/libpmc/descendants.c
 *
 * Context: any. Use the value on the event's CPU, or while nothing else does.
 */
static inline u64 *pmc_event_accounted(struct perf_event *event)
{
	return &event->hw.freq_count_stamp;
}

/**
 * pmc_event_due() - the count at which a sampler's next overflow is due
 * @event: an event without attr.freq
 *
 * The value is the module's own, and lives in the event for the reasons given
 * at pmc_event_accounted(). Assumes that perf uses hw.freq_time_stamp only for
 * events with attr.freq.
 *
 * Test: tests/guest/machine/throttle.c, whose throttle measures the skid from
 * this value. The lab has no precise events, which depend on it most.
 *
 * Context: any. Use the value on the event's CPU, or while nothing else does.
 */
static inline u64 *pmc_event_due(struct perf_event *event)
{
	return &event->hw.freq_time_stamp;
}

/*
 * Returns the period that the driver arms next. pmc_event_set_next_period() has
 * the assumption and the test.
 *
 * Context: any.
 */
static inline u64 pmc_event_next_period(const struct perf_event *event)
{
	return event->hw.sample_period;
}

/**
 * pmc_event_set_next_period() - choose the period that the driver arms next
 * @event: the perf event
 * @period: the number of events
 *
 * Assumes that the driver reads hw.sample_period each time that it arms the
 * counter, which it does before it calls the overflow handler, and that perf
 * leaves the field alone without attr.freq.
 *
 * Tests: tests/guest/exact/frequency.c, tests/guest/machine/throttle.c
 *
 * Context: on the event's CPU with interrupts off or in its overflow handler;
 * or anywhere while the event is not counting.
 */
static inline void pmc_event_set_next_period(struct perf_event *event,
					     u64 period)
{
	event->hw.sample_period = period;
}

/**
 * pmc_event_period_left() - the events until the overflow, as of the last
 * update
 * @event: the perf event
 *
 * Assumes that each update of the count is subtracted from this value, so that
 * it is zero or less when an overflow has gone unhandled.
 *
 * Test: tests/guest/defaults/stall.c
 *
 * Context: any.
 */
static inline s64 pmc_event_period_left(const struct perf_event *event)
{
	return local64_read(&event->hw.period_left);
}

/**
 * pmc_event_set_period_left() - choose when an event first overflows
 * @event: an event that is not counting
 * @left: the number of events
 *
 * Assumes that the driver arms the counter with this value, if it is positive,
 * whenever it starts the event.
 *
 * Test: tests/guest/defaults/short_tasks.sh
 *
 * Context: any in which the event cannot be started meanwhile.
 */
static inline void pmc_event_set_period_left(struct perf_event *event, s64 left)
{
	local64_set(&event->hw.period_left, left);
}

/**
 * pmc_event_is_throttled() - whether perf stops an event until the next tick
 * @event: the perf event
 *
 * Assumes that perf marks such an event by setting hw.interrupts to all ones,
 * its private MAX_INTERRUPTS, before it calls the overflow handler.
 *
 * Tests: tests/guest/machine/throttle.c, tests/guest/arm/leases.c
 *
 * Context: on the event's CPU, with interrupts off or in its overflow handler.
 */
static inline bool pmc_event_is_throttled(const struct perf_event *event)
{
	return event->hw.interrupts == ~0ULL;
}

/**
 * pmc_event_reset_throttle() - make perf forget an event's recent overflows
 * @event: the perf event
 *
 * Assumes that hw.interrupts counts the overflows in the current tick, and that
 * the tick restarts only those events for which pmc_event_is_throttled() holds.
 *
 * Tests: tests/guest/machine/throttle.c, tests/guest/arm/leases.c
 *
 * Context: on the event's CPU, with interrupts off or in its overflow handler.
 */
static inline void pmc_event_reset_throttle(struct perf_event *event)
{
	event->hw.interrupts = 0;
}

/**
 * pmc_event_tag_prev_count() - let an interrupted read notice an overflow
 * @event: an event whose counter the driver has just armed
 * @serial: a number that differs from that of the previous call
 *
 * The x86 driver reads a counter and then compares and exchanges hw.prev_count,
 * to see whether an overflow NMI has armed the counter again in between. That
 * misses an NMI that arms the counter with the same value as before, and the
 * count then gains a whole turn of the counter. A serial number in the top bits
 * makes each value differ from the last.
 *
 * Assumes that the driver ignores the bits above the counter's 48. IBS and PEBS
 * use the field in other ways, so precise events are left alone.
 *
 * Test: tests/guest/exact/read_sampler.c
 *
 * Context: the event's overflow handler.
 */
static inline void pmc_event_tag_prev_count(struct perf_event *event,
					    u64 serial)
{
	if (IS_ENABLED(CONFIG_X86) && !event->attr.precise_ip)
		local64_add((2 * serial + 1) << 52, &event->hw.prev_count);
}

/**
 * pmc_event_disable_pmu() - begin a change to the counters of an event's PMU
 * @event: an event that is active on this CPU
 *
 * Intel's driver writes the control of its fixed counters only when the PMU is
 * enabled, so this call and pmc_event_enable_pmu() have to surround
 * pmc_event_stop() and pmc_event_start().
 *
 * Assumes that the driver's own operations may be called in place of
 * perf_pmu_disable(), which is not exported, while perf has the PMU enabled.
 *
 * Test: tests/guest/machine/throttle.c
 *
 * Context: on the event's CPU, with interrupts off.
 */
static inline void pmc_event_disable_pmu(struct perf_event *event)
{
	event->pmu->pmu_disable(event->pmu);
}

/*
 * Undoes pmc_event_disable_pmu(), which has the assumption and the test.
 *
 * Context: on the event's CPU, with interrupts off.
 */
static inline void pmc_event_enable_pmu(struct perf_event *event)
{
	event->pmu->pmu_enable(event->pmu);
}

/**
 * pmc_event_stop() - stop an event's counter and update its count
 * @event: an event that is active on this CPU
 *
 * Assumes that the event stays active for perf and keeps its counter, and that
 * stopping a stopped event does no harm.
 *
 * Tests: tests/guest/machine/suspend.c, tests/guest/machine/throttle.c
 *
 * Context: on the event's CPU, with interrupts off.
 */
static inline void pmc_event_stop(struct perf_event *event)
{
	event->pmu->stop(event, PERF_EF_UPDATE);
}

/**
 * pmc_event_start() - program a stopped event's counter anew and start it
 * @event: an event that pmc_event_stop() has stopped
 *
 * Assumes that the driver writes every register that the event needs.
 *
 * Tests: tests/guest/machine/suspend.c, tests/guest/defaults/stall.c
 *
 * Context: on the event's CPU, with interrupts off.
 */
static inline void pmc_event_start(struct perf_event *event)
{
	event->pmu->start(event, PERF_EF_RELOAD);
}

/**
 * pmc_event_is_stopped() - whether the driver has stopped an event's counter
 * @event: the perf event
 *
 * Assumes that the driver sets PERF_HES_STOPPED when it stops the counter, and
 * clears the flag when it starts it.
 *
 * Test: tests/guest/machine/suspend.c
 *
 * Context: on the event's CPU, with interrupts off or in its overflow handler.
 */
static inline bool pmc_event_is_stopped(const struct perf_event *event)
{
	return event->hw.state & PERF_HES_STOPPED;
}

/**
 * pmc_event_pmu() - the PMU that has accepted an event
 * @event: the perf event
 *
 * Assumes that a generic event of a CPU goes to the PMU of that CPU's type of
 * core.
 *
 * Tests: tests/guest/x86/hybrid.c, tests/guest/arm/big_little.c
 *
 * Context: any.
 */
static inline struct pmu *pmc_event_pmu(const struct perf_event *event)
{
	return event->pmu;
}

/**
 * pmc_pmu_type() - perf's number for a PMU
 * @pmu: the PMU
 *
 * Assumes that this number selects the PMU, both as attr.type and in the upper
 * half of a generic event's attr.config.
 *
 * Test: tests/guest/x86/hybrid.c
 *
 * Context: any.
 */
static inline int pmc_pmu_type(const struct pmu *pmu)
{
	return pmu->type;
}

/**
 * pmc_pmu_type_nofault() - perf's number for a PMU that may have been freed
 * @pmu: the PMU
 * @type: receives the number, which means nothing if the PMU is gone
 *
 * Assumes the same as pmc_pmu_type().
 *
 * Test: tests/guest/x86/uncore.c
 *
 * Context: any.
 * Return: 0, or a negative errno if the PMU's memory is unmapped.
 */
static inline long pmc_pmu_type_nofault(const struct pmu *pmu, u32 *type)
{
	return copy_from_kernel_nofault(type, &pmu->type, sizeof(*type));
}

/**
 * pmc_pmu_can_interrupt() - whether a PMU can sample
 * @pmu: the PMU
 *
 * Assumes that a driver without an overflow interrupt says so in its
 * capabilities.
 *
 * Test: tests/guest/classes/generic.sh, only for a PMU that has one.
 *
 * Context: any.
 */
static inline bool pmc_pmu_can_interrupt(const struct pmu *pmu)
{
	return !(pmu->capabilities & PERF_PMU_CAP_NO_INTERRUPT);
}

/**
 * pmc_pmu_can_exclude() - whether a PMU can tell user mode from the kernel
 * @pmu: the PMU
 *
 * Assumes that a driver that cannot says so in its capabilities.
 *
 * Test: tests/guest/classes/generic.sh, only for a PMU that can.
 *
 * Context: any.
 */
static inline bool pmc_pmu_can_exclude(const struct pmu *pmu)
{
	return !(pmu->capabilities & PERF_PMU_CAP_NO_EXCLUDE);
}

/**
 * pmc_pmu_device() - the device of a PMU, or NULL
 * @pmu: the PMU
 *
 * Assumes that all such devices are on one bus, and that perf adds a driver's
 * device to the bus before the driver can count.
 *
 * Test: tests/guest/x86/uncore.c
 *
 * Context: any.
 */
static inline struct device *pmc_pmu_device(const struct pmu *pmu)
{
	return pmu->dev;
}

/**
 * pmc_pmu_of_device() - the PMU of a device on perf's bus
 * @device: the device
 *
 * Assumes that perf makes the PMU the device's driver data.
 *
 * Test: tests/guest/x86/uncore.c
 *
 * Context: any.
 */
static inline const struct pmu *pmc_pmu_of_device(const struct device *device)
{
	return dev_get_drvdata(device);
}

/**
 * pmc_regs_are_exact() - whether a sample's address is free of skid
 * @regs: the registers that the overflow handler of a precise event was given
 *
 * Assumes that x86's drivers say so in a spare bit of the saved flags. No test
 * guards this, because the lab has no precise events.
 *
 * Context: the overflow handler.
 */
static inline bool pmc_regs_are_exact(const struct pt_regs *regs)
{
#ifdef PERF_EFLAGS_EXACT
	return regs->flags & PERF_EFLAGS_EXACT;
#else
	return false;
#endif
}

#ifdef CONFIG_X86
/**
 * pmc_event_x86_select() - the event-select value that the driver will write
 * @event: the perf event
 *
 * Assumes that the driver computes hw.config when the event is created, and
 * drops the bits of attr.config that it does not know.
 *
 * Test: none. In tests/guest/x86/constraints.c the module refuses such bits
 * before it asks the driver.
 *
 * Context: any.
 */
static inline u64 pmc_event_x86_select(const struct perf_event *event)
{
	return event->hw.config;
}

/**
 * pmc_event_x86_extra_msr() - the MSR that takes attr.config1, or zero
 * @event: the perf event
 *
 * Assumes that Intel's driver chooses the register when the event is created.
 *
 * Test: tests/guest/x86/constraints.c
 *
 * Context: any.
 */
static inline unsigned int
pmc_event_x86_extra_msr(const struct perf_event *event)
{
	return event->hw.extra_reg.reg;
}

/**
 * pmc_mm_has_perf_rdpmc() - whether perf has given an address space RDPMC
 * @mm: the address space
 *
 * Assumes that the field is nonzero whenever a mapping of a perf event, rather
 * than the setting rdpmc=2, is what allows the instruction.
 *
 * Test: tests/guest/access/lockout.c
 *
 * Context: any.
 */
static inline bool pmc_mm_has_perf_rdpmc(const struct mm_struct *mm)
{
	return atomic_read(&mm->context.perf_rdpmc_allowed);
}
#endif

#endif /* PMC_COMPAT_PERF_INTERNALS_H */
