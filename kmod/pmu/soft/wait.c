// SPDX-License-Identifier: GPL-2.0
/*
 * Handles the waits that the start or the stop of a SCHED.SWITCH sampler cuts
 * through.
 *
 * A wait is sampled when it ends, and only its part after the start has weight.
 * At the stop, the sampler is marked as closing. A worker then goes through the
 * threads in the order of their ids, and samples each one that is off the CPU.
 * The worker borrows the thread's address space, so that the user stack is
 * walked as for any other sample.
 *
 * A thread can wake while that goes on. If the worker has not reached it yet,
 * the thread is sampled as usual, with its wait cut at the stop, and the worker
 * then finds no wait from before the stop. If the worker has passed it,
 * pmc->closed_tid keeps the same wait from being sampled again.
 */
#include <linux/cgroup.h>
#include <linux/kthread.h>
#include <linux/sched/mm.h>
#include <linux/sched/task.h>

#include "base/owner.h"
#include "count/counter.h"
#include "count/thread_counter.h"
#include "pmu/soft/soft.h"
#include "ring/ring.h"
#include "sample/recording.h"

/* How long a stop waits for a reader that makes no room in the rings. */
#define PMC_READER_TIMEOUT_NS (2 * NSEC_PER_SEC)

struct pmc_waits_pass {
	struct work_struct work;
	struct list_head *pmcs;
	struct pmc *first;
	int err;
};

/*
 * Weighs the part of a wait in which the PMC ran. Returns false if it is empty.
 */
static bool pmc_wait_weigh(const struct pmc *pmc, const struct pmc_wait *wait,
			   struct pmc_sample_data *sd)
{
	u64 from_ns = max(wait->from_ns, pmc->started_ns), to_ns = wait->to_ns;

	/* Pairs with the release in pmc_waits_close(). */
	if (smp_load_acquire(&pmc->closing))
		to_ns = min(to_ns, pmc->stopped_ns);
	/* The stop comes a little after the deadline. */
	to_ns = min_not_zero(to_ns, pmc->deadline_ns);
	sd->weight = to_ns - from_ns;
	sd->flags = HWPMC_SAMPLE_OFF_CPU |
		    (wait->preempted ? HWPMC_SAMPLE_PREEMPTED : 0);
	return to_ns > from_ns;
}

/**
 * pmc_wait_should_sample() - weigh the wait that the current thread has ended
 * @counter: a loaded sampler of SCHED.SWITCH
 * @wait: the wait
 * @sd: receives the sample's weight and flags
 *
 * Context: the irq_work that samples a switch.
 * Return: whether the wait is to be sampled.
 */
bool pmc_wait_should_sample(struct pmc_counter *counter,
			    const struct pmc_wait *wait,
			    struct pmc_sample_data *sd)
{
	struct pmc *pmc = counter->pmc;

	if (counter->task &&
	    container_of(counter, struct pmc_thread_counter, counter)
		    ->awaits_exec)
		return false;
	/* Pairs with the release in pmc_waits_close(). */
	if (smp_load_acquire(&pmc->closing) &&
	    pmc_owner_tid(pmc->owner, current) <= READ_ONCE(pmc->closed_tid))
		return false;
	return pmc_wait_weigh(pmc, wait, sd);
}

static void pmc_waits_close(struct pmc *pmc)
{
	lockdep_assert_held(&pmc->owner->lock);
	if (pmc->closing)
		return;
	pmc->stopped_ns = ktime_get_mono_fast_ns();
	pmc->progress_ns = pmc->stopped_ns;
	pmc->closed_tid = 0;
	/*
	 * Publishes stopped_ns and closed_tid to the threads that wake from now
	 * on. Pairs with the acquires in pmc_wait_weigh() and
	 * pmc_wait_should_sample().
	 */
	smp_store_release(&pmc->closing, true);
}

/* Tells whether a PMC measures a thread. The caller holds the RCU read lock. */
static bool pmc_waits_is_target(struct pmc *pmc, struct task_struct *task)
{
	const struct pmc_thread_counter *tc;

	if (!pmc->nr_cpu_counters) {
		tc = pmc_thread_counter_find(pmc, task);
		return tc && !tc->awaits_exec;
	}
#ifdef CONFIG_CGROUPS
	if (pmc->cgroup && !task_under_cgroup_hierarchy(task, pmc->cgroup))
		return false;
#endif
	return !pmc_is_system(pmc) || task_cpu(task) == pmc->cpu;
}

/*
 * The thread's own counter may come into use on another CPU at any time, so the
 * sample is added to a temporary counter, which is then retired. Each of these
 * waits is sampled whatever the period is, and stands only for itself.
 */
static void pmc_waits_sample_for(struct pmc *pmc, struct task_struct *task,
				 const struct pmc_wait *wait)
{
	struct pmc_counter counter = { .pmc = pmc, .task = task };
	struct pmc_sample_data sd = {};

	if (!pmc_waits_is_target(pmc, task) || !pmc_wait_weigh(pmc, wait, &sd))
		return;
	sd.flags |= HWPMC_SAMPLE_WAITING;
	local_irq_disable();
	if (wait->is_unknown)
		pmc_sample_lose(&counter);
	else
		pmc_sample_waiter(&counter, &sd, wait->switches);
	raw_spin_lock(&pmc->lock);
	pmc_counter_retire(&counter);
	raw_spin_unlock(&pmc->lock);
	local_irq_enable();
}

static bool pmc_waits_wanted(struct list_head *pmcs, struct task_struct *task)
{
	bool wanted = false;
	struct pmc *pmc;

	rcu_read_lock();
	pmc_for_each_member(pmc, pmcs)
		wanted = wanted || pmc_waits_is_target(pmc, task);
	rcu_read_unlock();
	return wanted;
}

/*
 * Samples a waiting thread for each closing PMC. task_lock() holds up the
 * thread's exit and its exec, so its kernel stack stays, and its address space
 * remains the one that was borrowed.
 */
static void pmc_waits_sample_thread(struct list_head *pmcs,
				    struct task_struct *task, pid_t tid)
{
	struct mm_struct *mm = get_task_mm(task);
	struct pmc_wait wait;
	struct pmc *pmc;

	if (mm)
		kthread_use_mm(mm);
	task_lock(task);
	rcu_read_lock();
	pmc_for_each_member(pmc, pmcs) {
		if (tid <= pmc->closed_tid)
			continue;
		WRITE_ONCE(pmc->closed_tid, tid);
		/*
		 * If the thread is waking right now, either it sees closed_tid
		 * and takes no sample, or this sees it running and takes none.
		 * Pairs with the barrier in __schedule(), before a thread runs.
		 */
		smp_mb();
		if (!(task->flags & PF_EXITING) &&
		    (task->mm == mm || task->flags & PF_KTHREAD) &&
		    pmc_switch_find_wait(task, &wait))
			pmc_waits_sample_for(pmc, task, &wait);
	}
	rcu_read_unlock();
	task_unlock(task);
	if (mm) {
		kthread_unuse_mm(mm);
		mmput_async(mm);
	}
}

/*
 * Returns a reference to the first thread whose id is *@tid or higher, and
 * updates *@tid. Returns NULL if there is none.
 */
static struct task_struct *pmc_waits_next(struct pid_namespace *ns, pid_t *tid)
{
	struct task_struct *task = NULL;
	struct pid *pid;

	rcu_read_lock();
	while (!task && (pid = find_ge_pid(*tid, ns))) {
		task = get_pid_task(pid, PIDTYPE_PID);
		*tid = pid_nr_ns(pid, ns) + !task;
	}
	rcu_read_unlock();
	return task;
}

/*
 * Tells whether this CPU's ring has room for another sample. A copy of a stack
 * is written only to a ring that is under 5/8 full, so a recording that unwinds
 * stops well short of that. The limit is never below the fill that wakes the
 * reader, since it would then wait for a reader that is still asleep.
 */
static bool pmc_waits_have_room(struct pmc_rings *rings)
{
	struct pmc_ring *ring = get_cpu_ptr(rings->cpus);
	u32 limit = ring->data_bytes / 8 *
		    (pmc_recording_of(rings)->unwind ? 2 : 5);
	bool has_room =
		!ring->data ||
		pmc_ring_has_room(ring, 0, max(limit, ring->wakeup_bytes));

	put_cpu_ptr(rings->cpus);
	return has_room;
}

/* pmc_waits_sample() holds the owner's lock while it waits for this work. */
static void pmc_waits_run(struct work_struct *work)
{
	struct pmc_waits_pass *pass =
		container_of(work, struct pmc_waits_pass, work);
	struct pmc *first = pass->first;
	struct pmc_owner *owner = first->owner;
	struct pmc_rings *rings = rcu_dereference_protected(owner->rings, true);
	bool waits_for_reader = ktime_get_mono_fast_ns() <
				first->progress_ns + PMC_READER_TIMEOUT_NS;
	pid_t tid = first->closed_tid + 1;
	struct task_struct *task;

	for (; !pass->err && (task = pmc_waits_next(owner->pid_ns, &tid));
	     tid++) {
		if (task != current && pmc_waits_wanted(pass->pmcs, task)) {
			if (waits_for_reader && !pmc_waits_have_room(rings)) {
				pass->err = -EAGAIN;
			} else {
				pmc_waits_sample_thread(pass->pmcs, task, tid);
				first->progress_ns = ktime_get_mono_fast_ns();
			}
		}
		put_task_struct(task);
		cond_resched();
	}
}

/**
 * pmc_waits_sample() - sample the threads that were waiting at a stop
 * @pmcs: closing samplers of one owner, linked by group_node
 *
 * Context: process, under the owner's lock; sleeps.
 * Return: 0, or -EAGAIN if the reader has to make room for the rest.
 */
static int pmc_waits_sample(struct list_head *pmcs)
{
	struct pmc_waits_pass pass = { .pmcs = pmcs };
	struct pmc *pmc;

	pmc_for_each_member(pmc, pmcs)
		if (!pass.first || pmc->closed_tid < pass.first->closed_tid)
			pass.first = pmc;
	/*
	 * Only a kernel thread can borrow an address space. A user decides how
	 * long the work takes, so it does not go on the workqueue of high
	 * priority.
	 */
	INIT_WORK_ONSTACK(&pass.work, pmc_waits_run);
	queue_work(pmc_free_workqueue, &pass.work);
	flush_work(&pass.work);
	destroy_work_on_stack(&pass.work);
	return pass.err;
}

const struct pmc_wait_ops pmc_soft_wait_ops = {
	.close = pmc_waits_close,
	.sample = pmc_waits_sample,
};
