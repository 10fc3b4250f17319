// SPDX-License-Identifier: BSD-2-Clause
/*
 * Describes the machine's CPUs, classes and rows, and enables or disables a
 * row.
 */
#include "owner.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>

static const struct pmc_cpuinfo *const machine = &pmc_owner.cpuinfo;

static int check_initialized(void)
{
	if (pmc_owner.is_initialized)
		return 0;
	return pmc_fail(ENXIO,
			"libpmc is not initialized; call pmc_init first");
}

static int check_cpu(int cpu)
{
	if ((uint32_t)cpu < machine->pm_ncpu)
		return 0;
	return pmc_fail(EINVAL, "there is no CPU %d; give one from 0 to %u",
			cpu, machine->pm_ncpu - 1);
}

int pmc_cpuinfo(const struct pmc_cpuinfo **info)
{
	if (check_initialized())
		return -1;
	if (!info)
		return pmc_fail_null();
	*info = machine;
	return 0;
}

int pmc_ncpu(void)
{
	return check_initialized() ? -1 : (int)machine->pm_ncpu;
}

int pmc_npmc(int cpu)
{
	return check_initialized() || check_cpu(cpu) ? -1 :
						       (int)machine->pm_npmc;
}

static const struct pmc_classinfo *find_class(pmc_id_t id, const void *result)
{
	if (!result) {
		pmc_fail_null();
		return NULL;
	}
	for (uint32_t i = 0; pmc_owner.is_initialized && i < machine->pm_nclass;
	     i++)
		if (id != PMC_ID_INVALID &&
		    machine->pm_classes[i].pm_class == PMC_ID_TO_CLASS(id))
			return &machine->pm_classes[i];
	pmc_fail(
		EINVAL,
		"id %#x is of no class that this machine has; pass one that pmc_allocate gave",
		id);
	return NULL;
}

int pmc_capabilities(pmc_id_t id, uint32_t *caps)
{
	const struct pmc_classinfo *info = find_class(id, caps);

	if (!info)
		return -1;
	*caps = info->pm_caps;
	return 0;
}

int pmc_width(pmc_id_t id, uint32_t *width)
{
	const struct pmc_classinfo *info = find_class(id, width);

	if (!info)
		return -1;
	*width = info->pm_width;
	return 0;
}

/*
 * Makes an ioctl without holding the lock. That is safe because the device's
 * descriptor, once open, changes only in a forked child.
 */
static int ask(unsigned long request, void *argument, const char *what)
{
	if (pmc_init())
		return -1;
	return ioctl(pmc_owner.fd, request, argument) ? pmc_fail_ioctl(what) :
							0;
}

int pmc_get_info(struct hwpmc_info *info)
{
	struct hwpmc_info own = { .size = sizeof(own) };

	if (ask(HWPMC_IOC_INFO, &own, "describe the module"))
		return -1;
	return pmc_copy_sized(info, &own);
}

int pmc_get_driver_stats(struct pmc_driverstats *stats)
{
	struct hwpmc_stats totals = { .size = sizeof(totals) };

	if (!stats)
		return pmc_fail_null();
	if (ask(HWPMC_IOC_STATS, &totals, "get the module's statistics"))
		return -1;
	*stats = (struct pmc_driverstats){
		.pm_intr_ignored = totals.interrupts_ignored,
		.pm_intr_processed = totals.interrupts,
		.pm_intr_bufferfull = totals.samples_lost,
		.pm_syscalls = totals.ioctls,
		.pm_syscall_errors = totals.ioctl_errors,
		.pm_buffer_requests = totals.records,
		.pm_buffer_requests_failed = totals.records_lost,
		.pm_log_sweeps = totals.wakeups,
	};
	return 0;
}

/*
 * For one of this process's PMCs, uses the event and flags that it was
 * allocated with. They are more exact than those inferred from its encoding.
 */
static void describe_own(const struct hwpmc_row_info *row,
			 struct pmc_info *info)
{
	uint32_t cpu = PMC_IS_SYSTEM_MODE(row->mode) ? row->cpu : HWPMC_CPU_ANY;
	struct pmc_slot *slot = pmc_slot_of(
		PMC_ID_MAKE_ID(cpu, row->mode, row->class_id, row->row));

	pmc_lock();
	if (slot && slot->counter && !slot->counter->is_inherited) {
		info->pm_event = slot->counter->event;
		info->pm_flags = slot->counter->flags;
	}
	pmc_unlock(0);
}

/* Rows are numbered from zero in each class, and in each of AMD's units. */
struct numbering {
	uint32_t unit;
	uint32_t next;
};

static void name_row(const struct hwpmc_row_info *row,
		     struct numbering *numbering, struct pmc_info *info)
{
	const char *unit = row->unit == HWPMC_UNIT_L3 ? "-L3" :
			   row->unit == HWPMC_UNIT_DF ? "-DF" :
							"";

	if (row->unit != numbering->unit)
		*numbering = (struct numbering){ .unit = row->unit };
	if (row->class_id == PMC_CLASS_TSC && !numbering->next)
		snprintf(info->pm_name, sizeof(info->pm_name), "TSC");
	else
		snprintf(info->pm_name, sizeof(info->pm_name), "%s%s-%u",
			 pmc_name_of_class(row->class_id) ?: "PMC", unit,
			 numbering->next);
	numbering->next++;
}

static int describe_row(int cpu, uint32_t index, struct numbering *numbering,
			struct pmc_info *info)
{
	struct hwpmc_row_info row = { .size = sizeof(row),
				      .cpu = cpu,
				      .row = index };

	if (ask(HWPMC_IOC_ROW_INFO, &row, "list the counters"))
		return -1;
	name_row(&row, numbering, info);
	info->pm_class = row.class_id;
	info->pm_enabled =
		!(row.row_flags & (HWPMC_ROW_DISABLED | HWPMC_ROW_ABSENT));
	info->pm_rowdisp = row.disposition;
	info->pm_ownerpid = -1;
	if (!(row.row_flags & HWPMC_ROW_IN_USE))
		return 0;
	info->pm_ownerpid = row.owner;
	info->pm_mode = row.mode;
	info->pm_event = pmc_event_identify(&row);
	info->pm_flags = pmc_flags_from_module(row.flags);
	info->pm_reloadcount = row.period;
	if (row.owner == getpid())
		describe_own(&row, info);
	return 0;
}

int pmc_pmcinfo(int cpu, struct pmc_pmcinfo **info)
{
	int nr_rows = pmc_npmc(cpu);
	struct pmc_pmcinfo *all;
	uint32_t row = 0;

	if (nr_rows < 0)
		return -1;
	if (!info)
		return pmc_fail_null();
	all = calloc(1, sizeof(*all) + nr_rows * sizeof(all->pm_pmcs[0]));
	if (!all)
		return pmc_fail_memory();
	all->pm_cpu = cpu;
	/* The classes divide the rows among them, in order. */
	for (uint32_t class = 0; class < machine->pm_nclass; class ++) {
		struct numbering numbering = { 0 };

		for (uint32_t i = 0; i < machine->pm_classes[class].pm_num;
		     i++, row++) {
			if (describe_row(cpu, row, &numbering,
					 &all->pm_pmcs[row])) {
				free(all);
				return -1;
			}
		}
	}
	*info = all;
	return 0;
}

static int administer(int cpu, int row, uint32_t row_flags)
{
	struct hwpmc_row_admin request = { sizeof(request), cpu, row,
					   row_flags };

	if (pmc_init() || check_cpu(cpu))
		return -1;
	if (!ioctl(pmc_owner.fd, HWPMC_IOC_ROW_ADMIN, &request))
		return 0;
	switch (errno) {
	case EPERM:
		return pmc_fail(
			EPERM,
			"enabling or disabling a counter needs CAP_SYS_ADMIN; run as root");
	case EINVAL:
		return pmc_fail(EINVAL,
				"there is no counter %d; give one from 0 to %u",
				row, machine->pm_npmc - 1);
	case EBUSY:
		return pmc_fail(
			EBUSY,
			"counter %d is in use on CPU %d; end its owner first, which pmccontrol -l shows",
			row, cpu);
	default:
		return pmc_fail_ioctl("change the counter's state");
	}
}

int pmc_enable(int cpu, int row)
{
	return administer(cpu, row, 0);
}

int pmc_disable(int cpu, int row)
{
	return administer(cpu, row, HWPMC_ROW_DISABLED);
}
