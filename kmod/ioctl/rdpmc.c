// SPDX-License-Identifier: GPL-2.0
/* The request that lets a thread read its PMC with RDPMC. */
#include "base/class.h"
#include "control/group.h"
#include "count/cpu.h"
#include "count/rdpmc_page.h"
#include "ioctl/ioctl.h"

int pmc_rdpmc_ioctl(struct pmc *pmc, void *argument)
{
	struct hwpmc_rdpmc *request = argument;
	bool raw = request->flags & HWPMC_RDPMC_F_RAW;
	bool reload = raw && !pmc->rdpmc_raw && pmc_is_running(pmc);
	int watched, err;

	if (request->flags & ~HWPMC_RDPMC_F_RAW ||
	    pmc->mode != HWPMC_MODE_PROCESS_COUNTING ||
	    pmc->flags & HWPMC_F_DESCENDANTS || pmc->attached_other ||
	    pmc->nr_cpu_counters)
		return -EINVAL;
	if (!pmc->ops->user_read)
		return -EOPNOTSUPP;
	watched = pmc->ops->user_read(pmc, &request->index);
	if (watched < 0)
		return watched;
	err = pmc_rdpmc_page_prepare(pmc->owner);
	if (err)
		return err;

	if (reload)
		pmc_stop(pmc);
	pmc->rdpmc_raw |= raw;
	pmc_rdpmc_page_add(pmc, request->index, watched);
	if (reload)
		return pmc_resume(pmc);
	pmc_cpu_publish(pmc);
	return 0;
}
