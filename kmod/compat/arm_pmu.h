/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Accessors for the insides of the kernel's Arm PMU driver,
 * drivers/perf/arm_pmu.c. The rules of compat/perf_internals.h hold here too,
 * but the tests need an Arm guest, and most need direct mode.
 *
 * Direct mode on Arm reprograms the counter of a pinned perf event behind the
 * driver's back. It assumes throughout that the driver keeps all that it knows
 * of a counter in the event's hw fields, and programs the registers from those
 * whenever it moves or restores the event.
 */
#ifndef PMC_COMPAT_ARM_PMU_H
#define PMC_COMPAT_ARM_PMU_H

#include <linux/irq.h>
#include <linux/perf/arm_pmu.h>

#include "compat/perf_internals.h"

/**
 * pmc_armpmu_of() - the Arm driver behind a PMU, or NULL
 * @pmu: the PMU
 *
 * Assumes that the PMUs whose names begin with armv7, armv8 or armv9 are each
 * part of a struct arm_pmu. Those drivers are never modules, so the result
 * stays valid.
 *
 * Test: tests/guest/arm/events.c
 *
 * Context: any.
 */
static inline struct arm_pmu *pmc_armpmu_of(struct pmu *pmu)
{
	if (str_has_prefix(pmu->name, "armv7") ||
	    str_has_prefix(pmu->name, "armv8") ||
	    str_has_prefix(pmu->name, "armv9"))
		return to_arm_pmu(pmu);
	return NULL;
}

/**
 * pmc_armpmu_name() - the name of a PMU, such as armv7_cortex_a15
 * @driver: the driver's PMU
 *
 * Assumes that a 32-bit driver names the core, and that no PMUv3 is called
 * armv7.
 *
 * Test: tests/guest/arm/events.c
 *
 * Context: any.
 */
static inline const char *pmc_armpmu_name(const struct arm_pmu *driver)
{
	return driver->name;
}

/**
 * pmc_armpmu_type() - perf's number for a PMU
 * @driver: the driver's PMU
 *
 * Assumes that with this number as attr.type, attr.config is the architecture's
 * event number.
 *
 * Test: tests/guest/arm/big_little.c
 *
 * Context: any.
 */
static inline int pmc_armpmu_type(const struct arm_pmu *driver)
{
	return driver->pmu.type;
}

/**
 * pmc_armpmu_cpus() - the CPUs that have a PMU
 * @driver: the driver's PMU
 *
 * Assumes that a CPU is in the mask by the time that the module's hotplug
 * callback runs there.
 *
 * Test: tests/guest/arm/big_little.c, for CPUs that are online at the load.
 *
 * Context: any.
 */
static inline const struct cpumask *
pmc_armpmu_cpus(const struct arm_pmu *driver)
{
	return &driver->supported_cpus;
}

/**
 * pmc_armpmu_version() - the revision of a PMUv3
 * @driver: the driver's PMU
 *
 * Assumes that the driver keeps the PMUVer field of the CPU's ID register
 * unchanged.
 *
 * Test: none. The version only decides whether event numbers above 0x3ff are
 * allowed, and no test counts with one.
 *
 * Context: any.
 */
static inline int pmc_armpmu_version(const struct arm_pmu *driver)
{
	return driver->pmuver;
}

/**
 * pmc_armpmu_common_events() - which common events a PMUv3 has
 * @driver: the driver's PMU
 * @common: receives a bit for each of the 64 events from 0
 * @extended: receives a bit for each of the 64 events from 0x4000
 *
 * Assumes that the driver keeps the bits of the PMCEID registers in that order.
 *
 * Test: tests/guest/arm/events.c
 *
 * Context: any.
 */
static inline void pmc_armpmu_common_events(const struct arm_pmu *driver,
					    u64 *common, u64 *extended)
{
	bitmap_to_arr64(common, driver->pmceid_bitmap, 64);
	bitmap_to_arr64(extended, driver->pmceid_ext_bitmap, 64);
}

/**
 * pmc_armpmu_counters() - a bit for each counter that a PMU has
 * @driver: the driver's PMU
 *
 * Assumes that the bits follow the hardware's numbers, in which 31 is the cycle
 * counter and 32 the instruction counter. Older drivers keep only the number of
 * counters, which includes the cycle counter.
 *
 * Test: tests/guest/arm/leases.c. The lab has no instruction counter.
 *
 * Context: any.
 */
static inline u64 pmc_armpmu_counters(const struct arm_pmu *driver)
{
#ifdef PMC_HAVE_ARM_CNTR_MASK /* 6.12 */
	return driver->cntr_mask[0];
#else
	return BIT_ULL(31) | (BIT_ULL(driver->num_events - 1) - 1);
#endif
}

/**
 * pmc_armpmu_takes_nmi() - whether a PMU's overflow on a CPU is an NMI
 * @driver: the driver's PMU
 * @cpu: the CPU
 *
 * Assumes that the driver asks for an NMI whenever both the kernel and the
 * interrupt controller offer them.
 *
 * Test: tests/guest/arm/events.c, only for a kernel that offers none.
 *
 * Context: process.
 */
static inline bool pmc_armpmu_takes_nmi(const struct arm_pmu *driver,
					unsigned int cpu)
{
#ifdef CONFIG_ARM64
	struct irq_chip *chip =
		irq_get_chip(per_cpu_ptr(driver->hw_events, cpu)->irq);

	return system_uses_irq_prio_masking() && chip &&
	       chip->flags & IRQCHIP_SUPPORTS_NMI;
#else
	return false;
#endif
}

/**
 * pmc_armpmu_is_active() - whether a pinned event of this CPU has a counter
 * @event: the perf event
 *
 * This is pmc_event_is_active() with a plain load, for the context switch.
 * Assumes that only the event's own CPU changes the state, and that the event
 * stays active while the driver stops it for deep idle.
 *
 * Test: tests/guest/arm/big_little.c
 *
 * Context: on the event's CPU, with interrupts off.
 */
static inline bool pmc_armpmu_is_active(const struct perf_event *event)
{
	return event->state == PERF_EVENT_STATE_ACTIVE;
}

/**
 * pmc_armpmu_counter_number() - the hardware's number for an event's counter
 * @event: an active event
 *
 * Assumes that hw.idx is that number. Older drivers number the cycle counter 0,
 * and the others from 1.
 *
 * Test: tests/guest/arm/leases.c
 *
 * Context: on the event's CPU, with interrupts off.
 */
static inline unsigned int
pmc_armpmu_counter_number(const struct perf_event *event)
{
#ifdef PMC_HAVE_ARM_CNTR_MASK /* 6.12 */
	return event->hw.idx;
#else
	return (event->hw.idx - 1) & 31;
#endif
}

/**
 * pmc_armpmu_select() - the value of an event's type register
 * @event: the perf event
 *
 * Assumes that the driver computes hw.config_base when the event is created,
 * with the event number in the low 16 bits and the filters for the privilege
 * levels above them.
 *
 * Test: tests/guest/arm/events.c
 *
 * Context: any.
 */
static inline unsigned long pmc_armpmu_select(const struct perf_event *event)
{
	return event->hw.config_base;
}

/**
 * pmc_armpmu_set_select() - make an event count something else
 * @event: a stopped event
 * @select: the new value for its type register
 *
 * Assumes that the driver writes hw.config_base to the register each time that
 * it enables the event, and never computes the value again.
 *
 * Test: tests/guest/arm/leases.c
 *
 * Context: on the event's CPU, with the overflow interrupt masked.
 */
static inline void pmc_armpmu_set_select(struct perf_event *event, u32 select)
{
	event->hw.config_base = select;
}

/**
 * pmc_armpmu_enable() - write an event's type register and start its counter
 * @event: an active event
 *
 * Assumes that the driver leaves the counter's value as it is.
 *
 * Test: tests/guest/arm/leases.c
 *
 * Context: on the event's CPU, with the overflow interrupt masked.
 */
static inline void pmc_armpmu_enable(struct perf_event *event)
{
	to_arm_pmu(event->pmu)->enable(event);
}

/**
 * pmc_armpmu_mark_running() - tell the driver that an event's counter runs
 * @event: an active event
 *
 * Assumes that the driver then stops the counter and updates the count before
 * it moves the event, or lets the CPU power down.
 *
 * Tests: tests/guest/arm/leases.c, tests/guest/arm/big_little.c
 *
 * Context: on the event's CPU, with the overflow interrupt masked.
 */
static inline void pmc_armpmu_mark_running(struct perf_event *event)
{
	event->hw.state = 0;
}

/**
 * pmc_armpmu_mark_stopped() - tell the driver that an event's counter is
 * stopped
 * @event: an active event whose count is up to date
 *
 * Assumes that these are the flags that the driver's own stop leaves behind.
 * The driver warns if it has to restart an event that lacks them.
 *
 * Test: tests/guest/arm/leases.c
 *
 * Context: on the event's CPU, with the overflow interrupt masked.
 */
static inline void pmc_armpmu_mark_stopped(struct perf_event *event)
{
	event->hw.state = PERF_HES_STOPPED | PERF_HES_UPTODATE;
}

/*
 * Does local64_add() without the atomic instructions that Arm spends on it.
 *
 * Context: on the only CPU that writes the value, while no other writer can
 * interrupt.
 */
static __always_inline void pmc_local64_add_nonatomic(local64_t *value,
						      s64 change)
{
	local64_set(value, local64_read(value) + change);
}

/**
 * pmc_armpmu_update() - read an event's counter into its count
 * @event: an active event
 *
 * This is the driver's armpmu_event_update() without its atomic operations.
 * Assumes that hw.prev_count holds the register's value as of the last update,
 * and that an event that has not asked for a long counter gets 32 bits.
 *
 * Tests: tests/guest/arm/wrap.c, tests/guest/arm/leases.c
 *
 * Context: on the event's CPU, with the overflow interrupt masked.
 */
static __always_inline void pmc_armpmu_update(struct perf_event *event)
{
	u64 raw = to_arm_pmu(event->pmu)->read_counter(event);
	u32 events = raw - local64_read(&event->hw.prev_count);

	local64_set(&event->hw.prev_count, raw);
	pmc_local64_add_nonatomic(&event->count, events);
	pmc_local64_add_nonatomic(&event->hw.period_left, -(s64)events);
}

/**
 * pmc_armpmu_write_counter() - set the register of an event's counter
 * @event: an active event whose count is up to date
 * @raw: the value
 *
 * Assumes that the driver's write makes the counter overflow at 32 bits, even
 * where the register has 64.
 *
 * Tests: tests/guest/arm/wrap.c, tests/guest/arm/leases.c
 *
 * Context: on the event's CPU, with the overflow interrupt masked.
 */
static inline void pmc_armpmu_write_counter(struct perf_event *event, u32 raw)
{
	local64_set(&event->hw.prev_count, raw);
	to_arm_pmu(event->pmu)->write_counter(event, raw);
}

#endif /* PMC_COMPAT_ARM_PMU_H */
