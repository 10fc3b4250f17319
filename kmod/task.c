// SPDX-License-Identifier: GPL-2.0
/*
 * Forks, execs and exits. The probes run in the task concerned and cannot
 * sleep; each works with interrupts off.
 */
#include <linux/binfmts.h>

#include "access.h"
#include "counter.h"
#include "cpu.h"
#include "hook.h"
#include "link.h"
#include "owner.h"
#include "task.h"
#include "track.h"

static bool pmc_task_passes_on(const struct pmc_link *link, bool is_thread)
{
	return link->counter.pmc->flags & HWPMC_F_DESCENDANTS ||
	       (is_thread && !link->thread_only);
}

static void pmc_task_created(void *data, PMC_NEWTASK_PROBE_ARGS)
{
	struct pmc_link *link;
	unsigned long flags;

	local_irq_save(flags);
	/* The child is on the thread list. Pairs with pmc_link_add(). */
	smp_mb();
	pmc_for_each_link(link, current) {
		struct pmc *pmc = link->counter.pmc;

		if (link->counter.task != current)
			continue;
		if (pmc_task_passes_on(link, clone_flags & CLONE_THREAD))
			pmc_link_inherit(link, child);
		else if (!(clone_flags & CLONE_THREAD) && pmc_is_running(pmc))
			atomic_long_inc(&pmc->unmeasured);
	}
	pmc_track_fork(child);
	local_irq_restore(flags);
}

/* Takes the current thread's link out of use. False if a detach was quicker. */
static bool pmc_task_kill_link(struct pmc_link *link)
{
	if (link->dead)
		return false;
	pmc_link_kill(link);
	pmc_cpu_sync(NULL);
	return true;
}

static void pmc_task_deny(struct pmc_link *link)
{
	struct pmc *pmc = link->counter.pmc;
	const struct pmc_thread_ops *threads = pmc->ops->threads;

	if (!pmc_task_kill_link(link))
		return;
	pmc_set_status(pmc, HWPMC_STATUS_DENIED);
	if (pmc_makes_records(pmc))
		pmc_track_count(pmc, HWPMC_RECORD_DENIED, 0);
	if (threads && threads->drop(pmc, current))
		pmc_link_request_sync(pmc);
	pmc_link_bury(link);
}

static void pmc_task_review_link(struct pmc_link *link, bool secure)
{
	struct pmc *pmc = link->counter.pmc;

	link->awaits_exec = false;
	raw_spin_lock(&pmc_links_lock);
	/* secure also covers the transitions of security modules. */
	if (!pmc->privileged &&
	    (secure || !pmc_access_could_debug(pmc, current, current->mm)))
		pmc_task_deny(link);
	/* The kernel drops its own counters at a set-uid exec. */
	if (!link->dead)
		pmc_link_check_counted(pmc, current);
	raw_spin_unlock(&pmc_links_lock);
}

/* The new program is loaded, and has not run an instruction. */
static void pmc_task_execed(void *data, struct task_struct *task, pid_t old_pid,
			    struct linux_binprm *bprm)
{
	struct pmc_link *link;
	unsigned long flags;

	local_irq_save(flags);
	pmc_owners_process_ended();
	pmc_for_each_link(link, current)
		if (link->counter.task == current)
			pmc_task_review_link(link, bprm->secureexec);
	local_irq_restore(flags);
	pmc_track_exec();
}

/* The last thread to leave reports the total; the others pass theirs on. */
static void pmc_task_total(struct pmc_link *link)
{
	u64 total = link->siblings + local64_read(&link->counter.count);
	struct pmc *pmc = link->counter.pmc;
	struct task_struct *thread;

	for_each_thread(current, thread) {
		struct pmc_link *sibling = pmc_link_find(pmc, thread);

		if (sibling) {
			sibling->siblings += total;
			return;
		}
	}
	pmc_track_count(pmc, HWPMC_RECORD_TOTAL, total);
}

static void pmc_task_end_link(struct pmc_link *link)
{
	struct pmc *pmc = link->counter.pmc;

	raw_spin_lock(&pmc_links_lock);
	if (pmc_task_kill_link(link)) {
		if (pmc->ops->threads)
			pmc->ops->threads->leave(pmc);
		if (pmc->flags & PMC_F_LOG)
			pmc_task_total(link);
		pmc_link_bury(link);
	}
	raw_spin_unlock(&pmc_links_lock);
}

static void pmc_task_exited(void *data, PMC_EXIT_PROBE_ARGS)
{
	struct pmc_link *link;
	unsigned long flags;

	rcu_read_lock();
	local_irq_save(flags);
	pmc_track_exit_task(pmc_exit_is_last());
	/* PF_EXITING is set. Pairs with pmc_link_add(). */
	smp_mb();
	pmc_for_each_link(link, current)
		if (link->counter.task == current)
			pmc_task_end_link(link);
	if (!atomic_read(&current->signal->live))
		pmc_owners_process_ended();
	local_irq_restore(flags);
	rcu_read_unlock();
}

static struct pmc_hook pmc_task_hooks[] = {
	PMC_TRACEPOINT("sched_process_exec", pmc_task_execed),
	PMC_TRACEPOINT("sched_process_exit", pmc_task_exited),
	PMC_TRACEPOINT("task_newtask", pmc_task_created),
};

int pmc_task_use_hooks(struct pmc *pmc, struct hwpmc_allocate *request)
{
	unsigned int i;
	int err = 0;

	/* Counting on a CPU wants the first two only to see its owner end. */
	if (pmc->mode == HWPMC_MODE_SYSTEM_COUNTING)
		return pmc_hook_use_if_present(pmc, &pmc_task_hooks[0]) ?:
			       pmc_hook_use_if_present(pmc, &pmc_task_hooks[1]);
	for (i = 0; i < ARRAY_SIZE(pmc_task_hooks) && !err; i++)
		err = pmc_hook_use(pmc, &pmc_task_hooks[i], request);
	return err;
}
