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

/* Every owner is closed, but what they had may still be on its way out. */
static void __exit pmc_exit(void)
{
	int round;

	pmc_device_exit();
	pmc_hooks_exit();
	/* Freeing PMCs and rings drops owners, which take a second round. */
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
