// SPDX-License-Identifier: GPL-2.0
/*
 * Implements the SCHED.SWITCH event. A switch is counted for the thread that
 * comes in, and sampled just afterwards from an irq_work. By then the thread's
 * address space is in place, its stack still shows where it stopped, and the
 * time that it was off the CPU is known.
 */
#include <linux/hash.h>
#include <linux/irq_work.h>
#include <linux/ktime.h>
#include <linux/vmalloc.h>

#include "arch/arch.h"
#include "base/hook.h"
#include "pmu/soft/soft.h"

#define PMC_SWITCH_OUT_BITS 16
/*
 * A thread's slot is among this many, counted from the one that it hashes to.
 */
#define PMC_SWITCH_OUT_WINDOW 32
#define PMC_SWITCH_OUT_SLOTS  (BIT(PMC_SWITCH_OUT_BITS) + PMC_SWITCH_OUT_WINDOW)
#define PMC_PREEMPTED	      1ULL

/*
 * When a thread last left a CPU. These slots form a hash table without a lock.
 *
 * A thread claims a slot with cmpxchg() when it first leaves a CPU, and frees
 * it when it dies. In between only that thread writes there, and the
 * scheduler's locks order each write before the thread is next switched in.
 */
struct pmc_switch_out {
	struct task_struct *task; /* only compared */
	u64 time_ns; /* its lowest bit is PMC_PREEMPTED */
};

/* The thread that a CPU has just switched in, until the irq_work samples it. */
struct pmc_switch_in {
	struct irq_work work;
	struct task_struct *task; /* only compared */
	struct pmc_wait wait;
};

static struct pmc_switch_out *pmc_switch_outs;
static bool pmc_switch_outs_overflowed; /* some thread found no slot */
static DEFINE_PER_CPU(struct pmc_switch_in, pmc_switch_ins);

/* Returns the first slot in a thread's window that holds @occupant, or NULL. */
static struct pmc_switch_out *pmc_switch_out_find(
	const struct task_struct *task, const struct task_struct *occupant)
{
	struct pmc_switch_out *slot =
		&pmc_switch_outs[hash_ptr(task, PMC_SWITCH_OUT_BITS)];
	unsigned int i;

	for (i = 0; i < PMC_SWITCH_OUT_WINDOW; i++)
		if (READ_ONCE(slot[i].task) == occupant)
			return &slot[i];
	return NULL;
}

static void pmc_switch_out_note(struct task_struct *task, bool preempt,
				unsigned int state, u64 now_ns)
{
	struct pmc_switch_out *slot = pmc_switch_out_find(task, task);

	if (!preempt && state & TASK_DEAD) {
		if (slot)
			WRITE_ONCE(slot->task, NULL);
		return;
	}
	while (!slot) {
		slot = pmc_switch_out_find(task, NULL);
		if (!slot) {
			WRITE_ONCE(pmc_switch_outs_overflowed, true);
			return;
		}
		if (cmpxchg(&slot->task, NULL, task))
			slot = NULL;
	}
	slot->time_ns = (now_ns & ~PMC_PREEMPTED) | (preempt || !state);
}

static void pmc_switch_out_read(const struct task_struct *task,
				struct pmc_wait *wait, u64 now_ns)
{
	const struct pmc_switch_out *slot = pmc_switch_out_find(task, task);
	/*
	 * When the thread is not the one being switched in, it may run and
	 * leave another CPU during this read. pmc_sample_waiter() then sees
	 * that its number of switches has changed.
	 */
	u64 time_ns = slot ? data_race(slot->time_ns) : 0;

	*wait = (struct pmc_wait){
		.from_ns = time_ns & ~PMC_PREEMPTED,
		.to_ns = now_ns,
		.preempted = time_ns & PMC_PREEMPTED,
		.is_unknown = !slot && READ_ONCE(pmc_switch_outs_overflowed),
	};
}

/**
 * pmc_switch_find_wait() - describe the wait that another thread is in
 * @task: the thread
 * @wait: receives the wait, whose end is left open
 *
 * Context: any, while a sampler of SCHED.SWITCH exists.
 * Return: false if the thread is not waiting.
 */
bool pmc_switch_find_wait(struct task_struct *task, struct pmc_wait *wait)
{
	unsigned long switches = pmc_task_switches(task);

	/* A new thread has not been waiting anywhere. */
	if (!switches || !pmc_task_is_waiting(task))
		return false;
	pmc_switch_out_read(task, wait, U64_MAX);
	wait->switches = switches;
	return true;
}

/*
 * Returns the wait that the current thread has just ended.
 * Context: the irq_work that samples a switch.
 */
const struct pmc_wait *pmc_switch_last_wait(void)
{
	return this_cpu_ptr(&pmc_switch_ins.wait);
}

static void pmc_switch_count(void *data, bool preempt, struct task_struct *prev,
			     struct task_struct *next, unsigned int prev_state)
{
	pmc_soft_count(HWPMC_SOFT_SCHED_SWITCH, PMC_SOFT_COUNTERS,
		       &(struct pmc_sample_data){});
}

static void pmc_switch_sample(struct irq_work *work)
{
	struct pmc_switch_in *in =
		container_of(work, struct pmc_switch_in, work);
	struct pmc_sample_data sd = { .regs = pmc_arch_irq_work_regs() };

	if (in->task == current && sd.regs)
		pmc_soft_count(HWPMC_SOFT_SCHED_SWITCH, PMC_SOFT_SAMPLERS, &sd);
	else
		pmc_soft_lose(HWPMC_SOFT_SCHED_SWITCH);
	in->task = NULL;
}

static void pmc_switch_time(void *data, bool preempt, struct task_struct *prev,
			    struct task_struct *next, unsigned int prev_state)
{
	struct pmc_switch_in *in = this_cpu_ptr(&pmc_switch_ins);
	u64 now_ns = ktime_get_mono_fast_ns();

	if (prev->pid)
		pmc_switch_out_note(prev, preempt, prev_state, now_ns);
	/* Neither the idle thread nor a new one has been waiting anywhere. */
	if (!next->pid || !pmc_task_switches(next) ||
	    !pmc_soft_is_sampled(HWPMC_SOFT_SCHED_SWITCH))
		return;

	if (!in->task)
		pmc_switch_out_read(next, &in->wait, now_ns);
	if (in->task || in->wait.is_unknown) {
		pmc_soft_lose(HWPMC_SOFT_SCHED_SWITCH);
		return;
	}
	in->task = next;
	irq_work_queue(&in->work);
}

static int pmc_switch_attach(struct pmc_hook *hook)
{
	unsigned int cpu;
	int err;

	pmc_switch_outs = __vcalloc(PMC_SWITCH_OUT_SLOTS,
				    sizeof(*pmc_switch_outs),
				    GFP_KERNEL | __GFP_NOWARN);
	if (!pmc_switch_outs)
		return -ENOMEM;
	pmc_switch_outs_overflowed = false;
	for_each_possible_cpu(cpu)
		per_cpu(pmc_switch_ins, cpu).work =
			IRQ_WORK_INIT_HARD(pmc_switch_sample);
	err = pmc_hook_attach_tracepoint(hook);
	if (err)
		vfree(pmc_switch_outs);
	return err;
}

/*
 * Probes that are still running can use the table and queue the irq_work. So
 * this waits for the probes first, then for the work, and frees the table last.
 */
static void pmc_switch_detach(struct pmc_hook *hook)
{
	unsigned int cpu;

	pmc_hook_detach_tracepoint(hook);
	tracepoint_synchronize_unregister();
	for_each_possible_cpu(cpu)
		irq_work_sync(&per_cpu(pmc_switch_ins, cpu).work);
	vfree(pmc_switch_outs);
}

/*
 * The lower priority puts the probes of this file after the one in count/cpu.c,
 * which loads the counters of the incoming thread.
 */
static struct pmc_hook pmc_switch_count_hook = PMC_TRACEPOINT_PRIORITY(
	"sched_switch", pmc_switch_count, TRACEPOINT_DEFAULT_PRIO - 1);

static struct pmc_hook pmc_switch_time_hook = {
	.name = "sched_switch",
	.attach = pmc_switch_attach,
	.detach = pmc_switch_detach,
	.probe = pmc_switch_time,
	.priority = TRACEPOINT_DEFAULT_PRIO - 1,
};

/**
 * pmc_soft_use_switches() - attach the hooks of SCHED.SWITCH
 * @pmc: the PMC
 * @request: the allocation request, which receives the reason for a refusal
 *
 * Context: process, under the owner's lock; sleeps.
 * Return: 0 or a negative errno.
 */
int pmc_soft_use_switches(struct pmc *pmc, struct hwpmc_allocate *request)
{
	int err;

	/*
	 * An irq_work that waited for the tick would find the thread elsewhere.
	 */
	if (pmc_is_sampling(pmc) && !pmc_irq_work_interrupts()) {
		strscpy_pad(request->hook, "an interrupt for irq_work",
			    sizeof(request->hook));
		return pmc_refuse(request, HWPMC_REFUSAL_NO_HOOK);
	}
	pmc->wait_ops = pmc_is_sampling(pmc) ? &pmc_soft_wait_ops : NULL;
	err = pmc_hook_use(pmc, &pmc_switch_count_hook, request);
	if (!err && pmc_is_sampling(pmc))
		err = pmc_hook_use(pmc, &pmc_switch_time_hook, request);
	return err;
}
