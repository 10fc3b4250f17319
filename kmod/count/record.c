// SPDX-License-Identifier: GPL-2.0
/* The records that carry a count: SLICE, TOTAL and DENIED. */
#include "base/owner.h"
#include "count/record.h"
#include "ring/ring.h"

/*
 * Writes a SLICE, TOTAL or DENIED record about the current thread, if the owner
 * has rings.
 *
 * Context: interrupts off, perhaps in the scheduler hook.
 */
void pmc_record_count(struct pmc *pmc, u32 type, u64 value)
{
	struct pmc_rings *rings = pmc_owner_rings(pmc->owner);
	struct hwpmc_record_count count = {
		.handle = pmc->handle,
		.pid = pmc_owner_pid(pmc->owner, current),
		.tid = pmc_owner_tid(pmc->owner, current),
		.value = value,
	};

	if (!rings)
		return;
	pmc_record_init(&count.record, type, sizeof(count),
			ktime_get_mono_fast_ns());
	pmc_ring_write(rings, &count.record,
		       type == HWPMC_RECORD_SLICE ? PMC_RECORD_BULK :
						    PMC_RECORD_CONTEXT);
}

/*
 * Writes a SLICE record of what the current thread's counter, which has just
 * been saved, has counted since the last one.
 *
 * Context: the counter's CPU with interrupts off, perhaps in the scheduler
 * hook.
 */
void pmc_record_slice(struct pmc_thread_counter *tc)
{
	u64 count = local64_read(&tc->counter.count);

	pmc_record_count(tc->counter.pmc, HWPMC_RECORD_SLICE,
			 count - tc->logged_count);
	tc->logged_count = count;
}
