// SPDX-License-Identifier: GPL-2.0
/* The ioctl that lets a thread read its PMC with RDPMC. */
#include "base/class.h"
#include "control/group.h"
#include "count/cpu.h"
#include "count/rdpmc_page.h"
#include "ioctl/ioctl.h"

/*
 * Handles HWPMC_IOC_RDPMC. A running PMC that becomes raw is stopped and
 * started again, because the count is written to the register when it is
 * loaded.
 *
 * Context: process, under the owner's lock; may sleep.
 */
int pmc_rdpmc_ioctl(struct pmc *pmc, void *argument)
{
	struct hwpmc_rdpmc *request = argument;
	bool raw = request->flags & HWPMC_RDPMC_F_RAW;
	bool reload = raw && !pmc->rdpmc_raw && pmc_is_running(pmc);
	int revocable, err;

	if (request->flags & ~HWPMC_RDPMC_F_RAW ||
	    pmc->mode != HWPMC_MODE_PROCESS_COUNTING ||
	    pmc->flags & HWPMC_F_DESCENDANTS || pmc->attached_other ||
	    pmc->nr_cpu_counters)
		return -EINVAL;
	if (!pmc->ops->user_read)
		return -EOPNOTSUPP;
	revocable = pmc->ops->user_read(pmc, &request->index);
	if (revocable < 0)
		return revocable;
	err = pmc_rdpmc_page_prepare(pmc->owner);
	if (err)
		return err;

	if (reload)
		pmc_stop(pmc);
	pmc->rdpmc_raw |= raw;
	pmc_rdpmc_page_add(pmc, request->index, revocable);
	if (reload)
		return pmc_resume(pmc);
	pmc_cpu_publish(pmc);
	return 0;
}
