// SPDX-License-Identifier: GPL-2.0
/* The ioctls that describe a row, and that disable or enable it. */
#include <linux/capability.h>
#include <linux/nospec.h>

#include "count/row.h"
#include "ioctl/ioctl.h"

/* Checks a user's CPU and row, and makes both safe to use as indexes. */
static int pmc_row_check(u32 *cpu, u32 *row)
{
	if (*cpu >= nr_cpu_ids || *row >= pmc_nr_rows)
		return -EINVAL;
	*cpu = array_index_nospec(*cpu, nr_cpu_ids);
	*row = array_index_nospec(*row, HWPMC_ROWS_MAX);
	return cpu_online(*cpu) ? 0 : -ENXIO;
}

/*
 * Handles HWPMC_IOC_ROW_INFO.
 *
 * Context: process, under the owner's lock; may sleep.
 */
int pmc_row_info_ioctl(struct pmc_owner *owner, void *argument)
{
	struct hwpmc_row_info *info = argument;
	u32 cpu = info->cpu, number = info->row;
	int err = pmc_row_check(&cpu, &number);

	if (err || info->reserved)
		return err ?: -EINVAL;
	pmc_row_describe(number, cpu, owner, info);
	return 0;
}

/*
 * Handles HWPMC_IOC_ROW_ADMIN.
 *
 * Context: process, under the owner's lock; may sleep.
 */
int pmc_row_admin_ioctl(struct pmc_owner *owner, void *argument)
{
	struct hwpmc_row_admin *admin = argument;
	int err;

	if (!owner->privileged || !capable(CAP_SYS_ADMIN))
		return -EPERM;
	if (admin->row_flags & ~HWPMC_ROW_DISABLED)
		return -EINVAL;
	err = pmc_row_check(&admin->cpu, &admin->row);
	if (err)
		return err;
	return pmc_row_set_disabled(admin->row, admin->cpu, admin->row_flags);
}
