// SPDX-License-Identifier: GPL-2.0
/*
 * The probes on forks, execs and exits, which keep the thread counters in step
 * with the threads. Each probe runs in the thread that forks, execs or exits.
 * It cannot sleep, and turns interrupts off while it works on counters.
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

static bool pmc_task_child_inherits(const struct pmc_thread_counter *tc,
				    bool is_thread)
{
	return tc->counter.pmc->flags & HWPMC_F_DESCENDANTS ||
	       (is_thread && !tc->thread_only);
}

/* The fork probe. The child exists, and has not run yet. */
static void pmc_task_created(void *data, PMC_NEWTASK_PROBE_ARGS)
{
	struct pmc_thread_counter *tc;
	unsigned long flags;

	local_irq_save(flags);
	/*
	 * The child is on the thread list by now. Pairs with the barrier in
	 * pmc_thread_counter_add(): either an attach that is under way sees the
	 * child, or this loop sees the parent's new counter.
	 */
	smp_mb();
	pmc_for_each_thread_counter(tc, current) {
		struct pmc *pmc = tc->counter.pmc;

		if (tc->counter.task != current)
			continue;
		if (pmc_task_child_inherits(tc, clone_flags & CLONE_THREAD))
			pmc_thread_counter_inherit(tc, child);
		else if (!(clone_flags & CLONE_THREAD) && pmc_is_running(pmc))
			atomic_long_inc(&pmc->unmeasured);
	}
	pmc_sideband_fork(child);
	local_irq_restore(flags);
}

/*
 * Unhashes and saves a counter of the current thread, under pmc_threads_lock.
 * Returns false if a detach has unhashed it already; the detach then retires
 * it.
 */
static bool pmc_task_unhash_counter(struct pmc_thread_counter *tc)
{
	if (tc->dead)
		return false;
	pmc_thread_counter_unhash(tc);
	pmc_cpu_sync(NULL);
	return true;
}

/*
 * Detaches the current thread, which the owner may not measure after its exec.
 */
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
	/* The secure flag also covers the transitions of security modules. */
	if (!pmc->privileged &&
	    (secure || !pmc_access_could_debug(pmc, current, current->mm)))
		pmc_task_deny(tc);
	/* perf removes a thread's events at a set-uid exec. */
	if (!tc->dead)
		pmc_thread_check_counted(pmc, current);
	raw_spin_unlock(&pmc_threads_lock);
}

/* The exec probe. The new program is loaded, and has not run an instruction. */
static void pmc_task_execed(void *data, struct task_struct *task, pid_t old_pid,
			    struct linux_binprm *bprm)
{
	struct pmc_thread_counter *tc;
	unsigned long flags;

	local_irq_save(flags);
	pmc_owners_process_ended();
	pmc_for_each_thread_counter(tc, current)
		if (tc->counter.task == current)
			pmc_task_check_exec(tc, bprm->secureexec);
	local_irq_restore(flags);
	pmc_sideband_exec();
}

/*
 * A process gets one TOTAL record. An exiting thread hands its count to another
 * followed thread of the process, and the last one writes the record.
 */
static void pmc_task_record_total(struct pmc_thread_counter *tc)
{
	u64 total = tc->exited_count + local64_read(&tc->counter.count);
	struct pmc *pmc = tc->counter.pmc;
	struct task_struct *thread;

	for_each_thread(current, thread) {
		struct pmc_thread_counter *sibling =
			pmc_thread_counter_find(pmc, thread);

		if (sibling) {
			sibling->exited_count += total;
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
			pmc_task_record_total(tc);
		pmc_thread_counter_retire(tc);
	}
	raw_spin_unlock(&pmc_threads_lock);
}

/* The exit probe. */
static void pmc_task_exited(void *data, PMC_EXIT_PROBE_ARGS)
{
	struct pmc_thread_counter *tc;
	unsigned long flags;

	rcu_read_lock();
	local_irq_save(flags);
	pmc_sideband_exit_task(pmc_exit_is_last());
	/*
	 * PF_EXITING is set by now. Pairs with the barrier in
	 * pmc_thread_counter_add(): either an attach that is under way sees the
	 * flag, or this loop sees the new counter.
	 */
	smp_mb();
	pmc_for_each_thread_counter(tc, current)
		if (tc->counter.task == current)
			pmc_task_retire_counter(tc);
	if (!atomic_read(&current->signal->live))
		pmc_owners_process_ended();
	local_irq_restore(flags);
	rcu_read_unlock();
}

enum {
	PMC_EXEC_HOOK,
	PMC_EXIT_HOOK,
	PMC_FORK_HOOK
};

static struct pmc_hook pmc_task_hooks[] = {
	[PMC_EXEC_HOOK] = PMC_TRACEPOINT("sched_process_exec", pmc_task_execed),
	[PMC_EXIT_HOOK] = PMC_TRACEPOINT("sched_process_exit", pmc_task_exited),
	[PMC_FORK_HOOK] = PMC_TRACEPOINT("task_newtask", pmc_task_created),
};

/*
 * Keeps attached the probes that a new PMC needs. Returns as pmc_hook_use()
 * does.
 *
 * Context: process, under the owner's lock; may sleep.
 */
int pmc_task_use_hooks(struct pmc *pmc, struct hwpmc_allocate *request)
{
	struct pmc_hook *exec_hook = &pmc_task_hooks[PMC_EXEC_HOOK];
	struct pmc_hook *exit_hook = &pmc_task_hooks[PMC_EXIT_HOOK];
	unsigned int i;
	int err = 0;

	/* A PMC that counts on a CPU needs only to see its owner end. */
	if (pmc->mode == HWPMC_MODE_SYSTEM_COUNTING)
		return pmc_hook_use_if_present(pmc, exec_hook) ?:
			       pmc_hook_use_if_present(pmc, exit_hook);
	for (i = 0; i < ARRAY_SIZE(pmc_task_hooks) && !err; i++)
		err = pmc_hook_use(pmc, &pmc_task_hooks[i], request);
	return err;
}
