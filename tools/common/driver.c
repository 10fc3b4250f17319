// SPDX-License-Identifier: BSD-2-Clause
/* Wraps the calls to libpmc whose failure no tool can recover from. */
#include "driver.h"

void driver_open(void)
{
	if (pmc_init())
		die(EX_UNAVAILABLE, "%s", pmc_last_error());
}

void driver_die(void)
{
	die(EX_OSERR, "%s", pmc_last_error());
}

struct hwpmc_allocate driver_allocation(pmc_id_t id)
{
	struct hwpmc_allocate allocation = { .size = sizeof(allocation) };

	if (pmc_get_allocation(id, &allocation))
		driver_die();
	return allocation;
}

struct hwpmc_status driver_status(pmc_id_t id)
{
	struct hwpmc_status status = { .size = sizeof(status) };

	if (pmc_get_status(id, &status))
		driver_die();
	return status;
}

void driver_warn_user_mode(void)
{
	struct hwpmc_info info = { .size = sizeof(info) };
	bool locked = !pmc_get_info(&info) &&
		      info.flags & HWPMC_INFO_PRIVILEGED;

	warning("only user mode was measured, because %s; add ,usr to an event to ask for just that",
		locked ? "the kernel is locked down" :
			 "the kernel needs root or CAP_PERFMON");
}
