// SPDX-License-Identifier: GPL-2.0
/* Loading and unloading the module. */
#include <linux/module.h>

#include "base/hook.h"
#include "count/cpu.h"
#include "count/thread_counter.h"
#include "ioctl/ioctl.h"
#include "pmu/pmu.h"
#include "sample/sample.h"
#include "sample/sideband.h"

static int __init pmc_init(void)
{
	int err;

	err = pmc_workqueues_init();
	if (err)
		return err;
	err = pmc_pmu_init();
	if (err)
		goto exit_workqueues;
	err = pmc_thread_counters_init();
	if (err)
		goto exit_pmu;
	err = pmc_sample_init();
	if (err)
		goto exit_thread_counters;
	err = pmc_sideband_init();
	if (err)
		goto exit_sample;
	err = pmc_cpus_init();
	if (err)
		goto exit_sideband;
	err = pmc_device_init();
	if (err)
		goto exit_cpus;
	return 0;

exit_cpus:
	pmc_cpus_exit();
exit_sideband:
	pmc_sideband_exit();
exit_sample:
	pmc_sample_exit();
exit_thread_counters:
	pmc_thread_counters_exit();
exit_pmu:
	pmc_pmu_exit();
exit_workqueues:
	pmc_workqueues_exit();
	return err;
}

/*
 * An open file pins the module, so every owner has ended and been destroyed by
 * now. Their memory may still be waiting for a grace period, though, and the
 * code that frees it belongs to this module.
 *
 * The hooks go first, so that no probe runs or queues more work.
 *
 * Freeing then takes two rounds. In the first, the RCU callbacks free the
 * thread counters and the PMCs, and pmc_free_workqueue frees the recordings and
 * the dropped unwind tables. PMCs, recordings and tables each hold a reference
 * to their owner, and dropping the last one starts another grace period. The
 * second round frees those owners. In each round, rcu_barrier() has to come
 * before the flush, because the work is queued by an RCU callback.
 *
 * Only then is it safe to destroy the slab cache and the work queues.
 */
static void __exit pmc_exit(void)
{
	int round;

	pmc_device_exit();
	pmc_hooks_exit();
	for (round = 0; round < 2; round++) {
		rcu_barrier();
		flush_workqueue(pmc_free_workqueue);
	}
	flush_workqueue(pmc_workqueue);
	pmc_cpus_exit();
	pmc_sideband_exit();
	pmc_sample_exit();
	pmc_thread_counters_exit();
	pmc_pmu_exit();
	pmc_workqueues_exit();
}

module_init(pmc_init);
module_exit(pmc_exit);

MODULE_DESCRIPTION("Hardware performance counters, with FreeBSD's model");
MODULE_VERSION(HWPMC_VERSION);
MODULE_LICENSE("GPL");
