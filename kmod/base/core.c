// SPDX-License-Identifier: GPL-2.0
/* The work queues and statistics that the whole module shares. */
#include "base/core.h"

struct workqueue_struct *pmc_workqueue;
struct workqueue_struct *pmc_free_workqueue;
DEFINE_PER_CPU(struct hwpmc_stats, pmc_stats);

/*
 * Creates both work queues. Returns 0 or -ENOMEM.
 *
 * Context: process, while the module loads; may sleep.
 */
int pmc_workqueues_init(void)
{
	pmc_workqueue = alloc_workqueue("hwpmc", WQ_UNBOUND | WQ_HIGHPRI, 0);
	if (!pmc_workqueue)
		return -ENOMEM;
	pmc_free_workqueue = alloc_workqueue("hwpmc_free", WQ_UNBOUND, 0);
	if (pmc_free_workqueue)
		return 0;
	destroy_workqueue(pmc_workqueue);
	return -ENOMEM;
}

/*
 * Drains and destroys both work queues.
 *
 * Context: process, at an unload or a failed load; may sleep.
 */
void pmc_workqueues_exit(void)
{
	destroy_workqueue(pmc_free_workqueue);
	destroy_workqueue(pmc_workqueue);
}
