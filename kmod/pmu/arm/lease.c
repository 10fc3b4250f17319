// SPDX-License-Identifier: GPL-2.0
/*
 * Leases counters from the kernel, for direct mode on Arm.
 *
 * The overflow interrupt belongs to the driver, so the module cannot take the
 * whole PMU. Instead a pinned perf event holds one counter for each row in use,
 * on each CPU where that row may be loaded. perf keeps the other counters.
 */
#include <linux/cpu.h>

#include "count/core_type.h"
#include "pmu/arm/arm.h"

#define PMC_ARM_INST_RETIRED	    0x08
#define PMC_ARM_INSTRUCTION_COUNTER BIT_ULL(32)

static DEFINE_MUTEX(pmc_leases_lock);
static struct pmc_leases __percpu *pmc_leases;

static enum pmc_lease_kind pmc_lease_kind(const struct pmc_arm_pmu *pmu,
					  u32 config)
{
	if (config == pmu->cycles)
		return PMC_LEASE_CYCLES;
	if (config == PMC_ARM_INST_RETIRED &&
	    pmc_armpmu_counters(pmu->driver) & PMC_ARM_INSTRUCTION_COUNTER)
		return PMC_LEASE_INSTRUCTIONS;
	return PMC_LEASE_GENERAL;
}

/*
 * Ends a lease. An overflow queues the irq_work, and the irq_work uses
 * lease->event. So the event is disabled first, then the work is waited for,
 * and only then is the pointer cleared.
 */
static void pmc_lease_end(struct pmc_lease *lease)
{
	struct perf_event *event = lease->event;

	if (!event)
		return;
	perf_event_disable(event);
	irq_work_sync(&lease->restart);
	WRITE_ONCE(lease->event, NULL);
	perf_event_release_kernel(event);
}

/* Gets a counter for a lease. No pinned event that comes later can evict it. */
static int pmc_lease_begin(struct pmc_lease *lease, unsigned int cpu)
{
	unsigned int type = pmc_core_type_of(cpu);
	struct perf_event_attr attr = {
		.size = sizeof(attr),
		.type = pmc_armpmu_type(pmc_arm_pmus[type].driver),
		.config = lease->configs[type],
		.sample_period = PMC_ARM_NO_PERIOD,
		.pinned = 1,
	};
	struct perf_event *event;

	lease->restart = IRQ_WORK_INIT_HARD(pmc_arm_restart);
	event = pmc_cpu_event_create(&attr, cpu, pmc_arm_overflow, lease);
	if (IS_ERR(event))
		return PTR_ERR(event);
	if (!pmc_event_is_active(event)) {
		perf_event_release_kernel(event);
		return -ENOSPC;
	}
	/* Publishes the event. Pairs with the acquire in pmc_arm_load(). */
	smp_store_release(&lease->event, event);
	return 0;
}

/* Returns the lease that a PMC needs on a CPU of some type, or NULL. */
static struct pmc_lease *pmc_lease_for(struct pmc *pmc, unsigned int type,
				       unsigned int cpu)
{
	struct pmc_arm_event *event = pmc_class_data(pmc, struct pmc_arm_event);

	if (pmc_is_system(pmc) && cpu != pmc->cpu)
		return NULL;
	return per_cpu_ptr(event->leases[type], cpu);
}

/*
 * Adds @change to the users of a PMC's leases, and ends those that have none
 * left. Every possible CPU counts its users for every core type, because
 * firmware may tell a CPU's type only when the CPU first comes online.
 */
static void pmc_leases_count(struct pmc *pmc, int change)
{
	unsigned int type, cpu;

	pmc_for_each_core_type(type, pmc->core_types) {
		for_each_possible_cpu(cpu) {
			struct pmc_lease *lease = pmc_lease_for(pmc, type, cpu);

			if (!lease)
				continue;
			lease->users[type] += change;
			lease->configs[type] = pmc->encodings[type].config;
			if (!lease->users[pmc_core_type_of(cpu)])
				pmc_lease_end(lease);
		}
	}
}

static bool pmc_lease_is_wanted(const struct pmc_lease *lease, unsigned int cpu)
{
	return per_cpu(pmc_core_type_bit, cpu) &&
	       lease->users[pmc_core_type_of(cpu)];
}

static int pmc_leases_begin(struct pmc *pmc)
{
	unsigned int type, cpu;
	int err;

	pmc_for_each_core_type(type, pmc->core_types) {
		for_each_online_cpu(cpu) {
			struct pmc_lease *lease = pmc_lease_for(pmc, type, cpu);

			if (!lease || lease->event ||
			    !pmc_lease_is_wanted(lease, cpu))
				continue;
			err = pmc_lease_begin(lease, cpu);
			if (err)
				return err;
		}
	}
	return 0;
}

static int pmc_arm_setup(struct pmc *pmc, struct hwpmc_allocate *request)
{
	struct pmc_arm_event *event = pmc_class_data(pmc, struct pmc_arm_event);
	unsigned int type, row = pmc_class_index(pmc);
	int err;

	pmc_for_each_core_type(type, pmc->core_types) {
		u32 config = pmc->encodings[type].config;
		unsigned int kind = pmc_lease_kind(&pmc_arm_pmus[type], config);

		event->selects[type] =
			pmc_arm_filters[pmc->flags & PMC_F_LEVELS] | config;
		event->leases[type] = &pmc_leases->rows[row][kind];
	}
	pmc->ops = &pmc_arm_ops;

	cpus_read_lock();
	mutex_lock(&pmc_leases_lock);
	pmc_leases_count(pmc, 1);
	err = pmc_leases_begin(pmc);
	if (err)
		pmc_leases_count(pmc, -1);
	mutex_unlock(&pmc_leases_lock);
	cpus_read_unlock();
	return !err || err == -ENOMEM ?
		       err :
		       pmc_refuse(request, HWPMC_REFUSAL_NO_COUNTER);
}

static void pmc_arm_teardown(struct pmc *pmc)
{
	cpus_read_lock();
	mutex_lock(&pmc_leases_lock);
	pmc_leases_count(pmc, -1);
	mutex_unlock(&pmc_leases_lock);
	cpus_read_unlock();
}

/**
 * pmc_arm_cpu_online() - renew the leases of a CPU that has come online
 *
 * The kernel disables a CPU's events for good when the CPU goes offline.
 *
 * Context: the hotplug callback, on that CPU; sleeps.
 */
void pmc_arm_cpu_online(void)
{
	unsigned int cpu = smp_processor_id(), row, kind;

	mutex_lock(&pmc_leases_lock);
	for (row = 0; pmc_leases && row < PMC_ARM_ROWS_MAX; row++) {
		for (kind = 0; kind < PMC_LEASE_KINDS; kind++) {
			struct pmc_lease *lease =
				per_cpu_ptr(&pmc_leases->rows[row][kind], cpu);

			pmc_lease_end(lease);
			/* A failure is reported when a counter is loaded. */
			if (pmc_lease_is_wanted(lease, cpu))
				pmc_lease_begin(lease, cpu);
		}
	}
	mutex_unlock(&pmc_leases_lock);
}

static void pmc_leases_replace(struct pmc_leases __percpu *leases)
{
	mutex_lock(&pmc_leases_lock);
	free_percpu(pmc_leases);
	pmc_leases = leases;
	mutex_unlock(&pmc_leases_lock);
}

static int pmc_arm_acquire(bool forced)
{
	struct pmc_leases __percpu *leases = alloc_percpu(struct pmc_leases);

	if (!leases)
		return -ENOMEM;
	pmc_leases_replace(leases);
	return HWPMC_REASON_PMU_FREE;
}

static void pmc_arm_release(void)
{
	pmc_leases_replace(NULL);
}

const struct pmc_direct pmc_arm_direct = {
	.acquire = pmc_arm_acquire,
	.release = pmc_arm_release,
	.setup = pmc_arm_setup,
	.teardown = pmc_arm_teardown,
	.allows_shared = true,
};
