// SPDX-License-Identifier: GPL-2.0
/*
 * Forks, execs and exits. The probes run in the task concerned and cannot
 * sleep; each works with interrupts off.
 */
#include <linux/binfmts.h>

#include "base/access.h"
#include "base/hook.h"
#include "base/owner.h"
#include "control/task.h"
#include "count/counter.h"
#include "count/cpu.h"
#include "count/record.h"
#include "count/thread_counter.h"
#include "sample/sideband.h"

static bool pmc_task_passes_on(const struct pmc_thread_counter *tc,
			       bool is_thread)
{
	return tc->counter.pmc->flags & HWPMC_F_DESCENDANTS ||
	       (is_thread && !tc->thread_only);
}

static void pmc_task_created(void *data, PMC_NEWTASK_PROBE_ARGS)
{
	struct pmc_thread_counter *tc;
	unsigned long flags;

	local_irq_save(flags);
	/* The child is on the thread list. Pairs with pmc_thread_counter_add(). */
	smp_mb();
	pmc_for_each_thread_counter(tc, current)
	{
		struct pmc *pmc = tc->counter.pmc;

		if (tc->counter.task != current)
			continue;
		if (pmc_task_passes_on(tc, clone_flags & CLONE_THREAD))
			pmc_thread_counter_inherit(tc, child);
		else if (!(clone_flags & CLONE_THREAD) && pmc_is_running(pmc))
			atomic_long_inc(&pmc->unmeasured);
	}
	pmc_sideband_fork(child);
	local_irq_restore(flags);
}

/* Takes the current thread's link out of use. False if a detach was quicker. */
static bool pmc_task_unhash_counter(struct pmc_thread_counter *tc)
{
	if (tc->dead)
		return false;
	pmc_thread_counter_unhash(tc);
	pmc_cpu_sync(NULL);
	return true;
}

static void pmc_task_deny(struct pmc_thread_counter *tc)
{
	struct pmc *pmc = tc->counter.pmc;
	const struct pmc_thread_ops *threads = pmc->ops->threads;

	if (!pmc_task_unhash_counter(tc))
		return;
	pmc_set_status(pmc, HWPMC_STATUS_DENIED);
	if (pmc_makes_records(pmc))
		pmc_record_count(pmc, HWPMC_RECORD_DENIED, 0);
	if (threads && threads->drop(pmc, current))
		pmc_threads_request_sync(pmc);
	pmc_thread_counter_retire(tc);
}

static void pmc_task_check_exec(struct pmc_thread_counter *tc, bool secure)
{
	struct pmc *pmc = tc->counter.pmc;

	tc->awaits_exec = false;
	raw_spin_lock(&pmc_threads_lock);
	/* secure also covers the transitions of security modules. */
	if (!pmc->privileged &&
	    (secure || !pmc_access_could_debug(pmc, current, current->mm)))
		pmc_task_deny(tc);
	/* The kernel drops its own counters at a set-uid exec. */
	if (!tc->dead)
		pmc_thread_check_counted(pmc, current);
	raw_spin_unlock(&pmc_threads_lock);
}

/* The new program is loaded, and has not run an instruction. */
static void pmc_task_execed(void *data, struct task_struct *task, pid_t old_pid,
			    struct linux_binprm *bprm)
{
	struct pmc_thread_counter *tc;
	unsigned long flags;

	local_irq_save(flags);
	pmc_owners_process_ended();
	pmc_for_each_thread_counter(tc,
				    current) if (tc->counter.task == current)
		pmc_task_check_exec(tc, bprm->secureexec);
	local_irq_restore(flags);
	pmc_sideband_exec();
}

/* The last thread to leave reports the total; the others pass theirs on. */
static void pmc_task_total(struct pmc_thread_counter *tc)
{
	u64 total = tc->siblings + local64_read(&tc->counter.count);
	struct pmc *pmc = tc->counter.pmc;
	struct task_struct *thread;

	for_each_thread(current, thread) {
		struct pmc_thread_counter *sibling =
			pmc_thread_counter_find(pmc, thread);

		if (sibling) {
			sibling->siblings += total;
			return;
		}
	}
	pmc_record_count(pmc, HWPMC_RECORD_TOTAL, total);
}

static void pmc_task_retire_counter(struct pmc_thread_counter *tc)
{
	struct pmc *pmc = tc->counter.pmc;

	raw_spin_lock(&pmc_threads_lock);
	if (pmc_task_unhash_counter(tc)) {
		if (pmc->ops->threads)
			pmc->ops->threads->leave(pmc);
		if (pmc->flags & PMC_F_LOG)
			pmc_task_total(tc);
		pmc_thread_counter_retire(tc);
	}
	raw_spin_unlock(&pmc_threads_lock);
}

static void pmc_task_exited(void *data, PMC_EXIT_PROBE_ARGS)
{
	struct pmc_thread_counter *tc;
	unsigned long flags;

	rcu_read_lock();
	local_irq_save(flags);
	pmc_sideband_exit_task(pmc_exit_is_last());
	/* PF_EXITING is set. Pairs with pmc_thread_counter_add(). */
	smp_mb();
	pmc_for_each_thread_counter(tc,
				    current) if (tc->counter.task == current)
		pmc_task_retire_counter(tc);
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
