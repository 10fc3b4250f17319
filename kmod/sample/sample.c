// SPDX-License-Identifier: GPL-2.0
/*
 * Turning an overflow into a SAMPLE record: checking that the owner may see the
 * thread, collecting its kernel and user frames, and writing them to the ring.
 * Every sample that is due is either written or counted as lost.
 */
#include <linux/sched/task_stack.h>
#include <linux/stacktrace.h>

#include "arch/arch.h"
#include "base/access.h"
#include "base/owner.h"
#include "period/period.h"
#include "ring/ring.h"
#include "sample/recording.h"
#include "sample/sample.h"
#include "unwind/unwind.h"

/* How many of our own frames may lie above a soft event's caller. */
#define PMC_OWN_FRAMES 12

/*
 * A stack's length is known only after the walk, so the frames are collected
 * here before room is reserved in the ring. A soft event that fires during a
 * walk finds busy set, and its sample is counted as lost.
 */
struct pmc_scratch {
	bool busy;
	struct pmc_rule_cache rules;
	u64 frames[HWPMC_DEPTH_MAX + PMC_OWN_FRAMES];
};

/*
 * Index 1 is for NMIs, and index 0 for everything else, which an NMI can
 * interrupt.
 */
static struct pmc_scratch __percpu *pmc_scratches[2] __read_mostly;

/*
 * Frees the scratch buffers.
 *
 * Context: process, when the module unloads or fails to load.
 */
void pmc_sample_exit(void)
{
	free_percpu(pmc_scratches[0]);
	free_percpu(pmc_scratches[1]);
}

/*
 * Allocates the scratch buffers. Returns 0 or -ENOMEM.
 *
 * Context: process, when the module loads. May sleep.
 */
int pmc_sample_init(void)
{
	pmc_scratches[0] = alloc_percpu(struct pmc_scratch);
	pmc_scratches[1] = alloc_percpu(struct pmc_scratch);
	if (pmc_scratches[0] && pmc_scratches[1])
		return 0;
	pmc_sample_exit();
	return -ENOMEM;
}

/*
 * Adds the callers of the kernel function that fired a soft event, leaving out
 * our own frames above it.
 */
static void pmc_sample_own_callers(struct pmc_stack *stack,
				   unsigned long caller)
{
	unsigned long *trace = (unsigned long *)(stack->frames + stack->count);
	unsigned int room = stack->room - stack->count, count = 0, first = 0, i;

#ifdef CONFIG_STACKTRACE
	count = stack_trace_save(trace, room + PMC_OWN_FRAMES, 0);
#endif
	while (first < count && trace[first] != caller)
		first++;
	if (first++ == count) {
		stack->flags |= HWPMC_SAMPLE_BROKEN;
		return;
	}
	count -= first;
	if (count > room) {
		count = room;
		stack->flags |= HWPMC_SAMPLE_TRUNCATED;
	}
	memmove(trace, trace + first, count * sizeof(*trace));
	/*
	 * Widen the addresses in place. On 32 bits each grows, so start at the
	 * last.
	 */
	for (i = count; i--;)
		stack->frames[stack->count + i] = trace[i];
	stack->count += count;
}

static void pmc_sample_kernel_part(struct pmc_stack *stack,
				   struct task_struct *task,
				   const struct pmc_sample_data *sd,
				   bool callers)
{
	pmc_stack_push(stack,
		       sd->regs ? instruction_pointer(sd->regs) : sd->caller);
	if (!callers)
		return;
	/*
	 * During a context switch, the current stack is not the sampled
	 * thread's.
	 */
	if (sd->ip_only || task != current)
		stack->flags |= HWPMC_SAMPLE_BROKEN;
	else if (sd->regs)
		pmc_arch_kernel_callers(stack, sd->regs);
	else
		pmc_sample_own_callers(stack, sd->caller);
}

/* Returns the task's user-mode registers, or NULL where they are not known. */
static struct pt_regs *pmc_sample_user_regs(struct task_struct *task,
					    struct pt_regs *regs)
{
	/*
	 * During a context switch, the registers and the memory are not the
	 * sampled thread's.
	 */
	if (task != current)
		return NULL;
	if (regs && user_mode(regs))
		return regs;
	if (regs && !pmc_arch_user_regs_saved(regs))
		return NULL;
	/* On PowerPC, a thread that the kernel started may have none yet. */
	regs = task_pt_regs(task);
	return regs && user_mode(regs) ? regs : NULL;
}

/*
 * Adds the user-mode callers, by tables if the recording has them, and
 * otherwise by frame pointers. Returns the number of the capture that it has
 * written, or 0.
 */
static __always_inline u16 pmc_sample_user_callers(struct pmc_scratch *scratch,
						   struct pmc_rings *rings,
						   struct pmc_stack *stack,
						   struct task_struct *task,
						   struct pt_regs *regs,
						   bool interrupted, u64 now_ns)
{
	struct pmc_unwind *unwind = pmc_recording_of(rings)->unwind;
	u16 capture = 0;

	/*
	 * Halfway through an exec, the registers are the old program's and the
	 * memory is the new one's.
	 */
	if (!current->mm->start_code ||
	    (!interrupted && !pmc_arch_user_memory_loaded(regs))) {
		stack->flags |= HWPMC_SAMPLE_BROKEN;
		return 0;
	}
	pagefault_disable();
	if (!unwind ||
	    !pmc_unwind_walk(unwind, &scratch->rules, stack, task, regs))
		pmc_arch_user_callers(stack, regs);
	if (unlikely(stack->flags & HWPMC_SAMPLE_CAPTURED)) {
		capture = pmc_unwind_capture(rings, task, regs, now_ns);
		if (!capture)
			stack->flags &= ~HWPMC_SAMPLE_CAPTURED;
	}
	pagefault_enable();
	return capture;
}

static bool pmc_sample_has_user_part(const struct task_struct *task)
{
	return task->mm && !(task->flags & (PF_KTHREAD | PF_IO_WORKER));
}

/* Adds the innermost user frame, and returns the registers to go on from. */
static struct pt_regs *pmc_sample_user_leaf(struct pmc_stack *stack,
					    struct task_struct *task,
					    const struct pmc_sample_data *sd)
{
	struct pt_regs *regs, *leaf;

	if (!pmc_sample_has_user_part(task))
		return NULL;
	regs = pmc_sample_user_regs(task, sd->ip_only ? NULL : sd->regs);
	if (!regs) {
		unsigned long ip = 0;

		if (task == current && sd->regs && !sd->ip_only)
			ip = pmc_arch_user_ip_in_entry(sd->regs);
		if (ip)
			pmc_stack_push(stack, ip);
		stack->flags |= HWPMC_SAMPLE_BROKEN;
		return NULL;
	}
	leaf = sd->ip_only && user_mode(sd->regs) ? sd->regs : regs;
	return pmc_stack_push(stack, instruction_pointer(leaf)) ? regs : NULL;
}

static void pmc_sample_count_loss(struct pmc_counter *counter)
{
	local64_inc(&counter->totals[PMC_TOTAL_LOST]);
	this_cpu_inc(pmc_stats.samples_lost);
}

/*
 * Counts a sample that was due, and cannot be made, as lost.
 *
 * Context: the counter's CPU, with interrupts off or in an NMI.
 */
void pmc_sample_lose(struct pmc_counter *counter)
{
	struct pmc_rings *rings = pmc_owner_rings(counter->pmc->owner);

	local64_inc(&counter->totals[PMC_TOTAL_OVERFLOWS]);
	pmc_sample_count_loss(counter);
	if (rings)
		pmc_ring_lose(rings, PMC_RECORD_SAMPLE);
}

/* Stacks are short: a string instruction would cost more to start. */
static __always_inline void pmc_sample_copy(u64 *to, const u64 *from,
					    size_t count)
{
	for (; count >= 4; count -= 4, to += 4, from += 4)
		memcpy(to, from, 4 * sizeof(*to));
	while (count--)
		to[count] = from[count];
}

static __always_inline void pmc_sample_write(
	struct pmc_counter *counter, struct pmc_rings *rings,
	struct task_struct *task, const struct pmc_sample_data *sd,
	const struct pmc_stack *stack, u32 nr_kernel, u16 capture, u64 now_ns)
{
	u32 bytes =
		sizeof(struct hwpmc_record_sample) + stack->count * sizeof(u64);
	enum pmc_record_kind kind = capture ? PMC_RECORD_URGENT_SAMPLE :
					      PMC_RECORD_SAMPLE;
	struct pmc_ring *ring = this_cpu_ptr(rings->cpus);
	const struct pmc_owner *owner = rings->owner;
	struct hwpmc_record_sample *sample;

	local64_inc(&counter->totals[PMC_TOTAL_OVERFLOWS]);
	sample = pmc_ring_reserve_quickly(ring, bytes, kind, now_ns);
	if (unlikely(!sample)) {
		pmc_sample_count_loss(counter);
		return;
	}
	pmc_record_init(&sample->record, HWPMC_RECORD_SAMPLE, bytes,
			now_ns + owner->clock_offset_ns);
	sample->handle = counter->pmc->handle;
	sample->pid = pmc_owner_pid(owner, task);
	sample->tid = pmc_owner_tid(owner, task);
	sample->flags = sd->flags | stack->flags |
			(task->flags & PF_VCPU ? HWPMC_SAMPLE_GUEST : 0);
	sample->weight = sd->weight;
	sample->frames_offset = sizeof(*sample);
	sample->nr_kernel = nr_kernel;
	sample->nr_user = stack->count - nr_kernel;
	sample->capture = capture;
	pmc_sample_copy((u64 *)(sample + 1), stack->frames, stack->count);
	pmc_ring_commit_quickly(ring, kind);
}

/*
 * Adds the kernel's frames and the innermost user frame, as far as they are
 * wanted. Returns the registers to go on from, or NULL.
 */
static noinline struct pt_regs *pmc_sample_kernel_and_leaf(
	struct pmc_stack *stack, u32 *nr_kernel, u32 wanted,
	struct task_struct *task, const struct pmc_sample_data *sd)
{
	struct pt_regs *user = NULL;

	/*
	 * A PMC of user mode alone shows no kernel frame, even if its interrupt
	 * came late and found the kernel running.
	 */
	if (wanted & HWPMC_F_KERNEL && !(sd->regs && user_mode(sd->regs))) {
		pmc_sample_kernel_part(stack, task, sd,
				       wanted & HWPMC_F_CALLCHAIN);
		if (sd->regs && !sd->ip_only &&
		    pmc_arch_irqs_were_off(sd->regs))
			stack->flags |= HWPMC_SAMPLE_IRQOFF;
	} else {
		stack->flags |= HWPMC_SAMPLE_USER;
	}
	*nr_kernel = stack->count;
	if (!stack->count || wanted & HWPMC_F_USERCALLCHAIN)
		user = pmc_sample_user_leaf(stack, task, sd);
	if (unlikely(!stack->count)) {
		pmc_stack_push(stack, 0);
		stack->flags |= HWPMC_SAMPLE_BROKEN;
	}
	return wanted & HWPMC_F_CALLCHAIN ? user : NULL;
}

static noinline void pmc_sample_with_stack(struct pmc_counter *counter,
					   struct pmc_rings *rings,
					   struct task_struct *task,
					   const struct pmc_sample_data *sd,
					   u64 now_ns, bool in_user_mode)
{
	struct pmc_scratch *scratch = this_cpu_ptr(pmc_scratches[!!in_nmi()]);
	struct pmc_stack stack = { .frames = scratch->frames,
				   .room = pmc_recording_of(rings)->depth };
	struct pt_regs *user = sd->regs;
	u32 nr_kernel = 0;
	u16 capture = 0;

	if (unlikely(scratch->busy)) {
		pmc_sample_lose(counter);
		return;
	}
	WRITE_ONCE(scratch->busy, true);
	barrier();

	if (in_user_mode) {
		scratch->frames[0] = instruction_pointer(user);
		stack.count = 1;
		stack.flags = HWPMC_SAMPLE_USER;
	} else {
		user = pmc_sample_kernel_and_leaf(
			&stack, &nr_kernel, counter->pmc->flags, task, sd);
	}
	/* An NMI from user mode need not check whose page tables are loaded. */
	if (user)
		capture = pmc_sample_user_callers(scratch, rings, &stack, task,
						  user,
						  in_user_mode && in_nmi(),
						  now_ns);
	pmc_sample_write(counter, rings, task, sd, &stack, nr_kernel, capture,
			 now_ns);

	barrier();
	WRITE_ONCE(scratch->busy, false);
}

static __always_inline void pmc_sample_make(struct pmc_counter *counter,
					    const struct pmc_sample_data *sd,
					    u64 now_ns)
{
	struct task_struct *task = counter->task ?: current;
	struct pmc *pmc = counter->pmc;
	struct pmc_rings *rings = pmc_owner_rings(pmc->owner);
	bool in_user_mode;

	if (pmc->flags & HWPMC_F_IRQOFF && !pmc_arch_irqs_were_off(sd->regs))
		return;
	if (unlikely(!rings || !pmc_access_may_watch(pmc, task, task->mm))) {
		pmc_sample_lose(counter);
		return;
	}

	in_user_mode = sd->regs && !sd->ip_only && user_mode(sd->regs) &&
		       task == current && pmc_sample_has_user_part(task);
	/* A sample without a stack needs no scratch buffer. */
	if (in_user_mode && !(pmc->flags & HWPMC_F_CALLCHAIN)) {
		u64 address = instruction_pointer(sd->regs);
		const struct pmc_stack stack = { .frames = &address,
						 .count = 1,
						 .flags = HWPMC_SAMPLE_USER };

		pmc_sample_write(counter, rings, task, sd, &stack, 0, 0,
				 now_ns);
	} else {
		pmc_sample_with_stack(counter, rings, task, sd, now_ns,
				      in_user_mode);
	}
}

/*
 * Collects the frames of a thread that is off the CPU. Returns the number of
 * the capture that it has written, or 0.
 */
static u16 pmc_sample_waiter_stack(struct pmc_scratch *scratch,
				   struct pmc_rings *rings,
				   struct pmc_stack *stack, u32 *nr_kernel,
				   const struct pmc_counter *counter,
				   u64 now_ns)
{
	struct task_struct *task = counter->task;
	struct pt_regs *regs = task_pt_regs(task);
	u32 wanted = counter->pmc->flags;

	if (wanted & HWPMC_F_KERNEL)
		pmc_arch_waiter_frames(stack, task);
	if (!(wanted & HWPMC_F_CALLCHAIN) && stack->count) {
		stack->count = 1;
		stack->flags = 0;
	}
	*nr_kernel = stack->count;
	if (stack->count && !(wanted & HWPMC_F_USERCALLCHAIN))
		return 0;
	if (!stack->count)
		stack->flags |= HWPMC_SAMPLE_USER;
	if (pmc_sample_has_user_part(task) && regs && user_mode(regs) &&
	    pmc_stack_push(stack, instruction_pointer(regs)) &&
	    wanted & HWPMC_F_CALLCHAIN)
		return pmc_sample_user_callers(scratch, rings, stack, task,
					       regs, false, now_ns);
	if (!stack->count) {
		pmc_stack_push(stack, 0);
		stack->flags |= HWPMC_SAMPLE_BROKEN;
	}
	return 0;
}

/**
 * pmc_sample_waiter() - sample a thread that is off the CPU
 * @counter: a counter that names the PMC and the thread
 * @sd: the weight and the flags
 * @switches: the thread's context switches, when it was seen to be waiting
 *
 * If the thread runs meanwhile, its stacks cannot be trusted, and the sample is lost.
 *
 * Context: a worker that uses the thread's address space and holds its task_lock(),
 * with interrupts off.
 */
void pmc_sample_waiter(struct pmc_counter *counter,
		       const struct pmc_sample_data *sd, unsigned long switches)
{
	struct pmc_scratch *scratch = this_cpu_ptr(pmc_scratches[0]);
	struct pmc_rings *rings = pmc_owner_rings(counter->pmc->owner);
	struct pmc_stack stack = { .frames = scratch->frames,
				   .room = pmc_recording_of(rings)->depth };
	struct task_struct *task = counter->task;
	u64 now_ns = ktime_get_mono_fast_ns();
	u32 nr_kernel;
	u16 capture;

	if (!pmc_access_may_watch(counter->pmc, task, task->mm)) {
		pmc_sample_lose(counter);
		return;
	}
	WRITE_ONCE(scratch->busy, true);
	barrier();
	capture = pmc_sample_waiter_stack(scratch, rings, &stack, &nr_kernel,
					  counter, now_ns);
	/*
	 * Read the stacks before checking that the thread has not run
	 * meanwhile. Pairs with the barriers of the context switch, which sets
	 * on_cpu before the thread can change its stacks.
	 */
	smp_rmb();
	if (pmc_task_is_waiting(task) && pmc_task_switches(task) == switches)
		pmc_sample_write(counter, rings, task, sd, &stack, nr_kernel,
				 capture, now_ns);
	else
		pmc_sample_lose(counter);
	barrier();
	WRITE_ONCE(scratch->busy, false);
}

/*
 * Writes one sample with the weight in @sd, or counts it as lost. This is for a
 * class that keeps the period by other means than pmc_sample_overflow().
 *
 * Context: the counter's CPU, with interrupts off or in an NMI.
 */
void pmc_sample_take(struct pmc_counter *counter,
		     const struct pmc_sample_data *sd, u64 now_ns)
{
	pmc_sample_make(counter, sd, now_ns);
}

/*
 * Reports what the throttle has cost: @skipped periods without a sample, and
 * @stopped_ns during which the counter stood still.
 *
 * Context: the counter's CPU, with interrupts off or in an NMI.
 */
void pmc_sample_throttled(struct pmc_counter *counter, u64 skipped,
			  u64 stopped_ns, u64 now_ns)
{
	struct pmc_rings *rings = pmc_owner_rings(counter->pmc->owner);
	struct hwpmc_record_throttle throttle = {
		.handle = counter->pmc->handle,
		.skipped = skipped,
		.stopped_ns = stopped_ns,
	};

	local64_add(skipped, &counter->totals[PMC_TOTAL_SKIPPED]);
	local64_add(stopped_ns, &counter->totals[PMC_TOTAL_THROTTLED_NS]);
	pmc_record_init(&throttle.record, HWPMC_RECORD_THROTTLE,
			sizeof(throttle), now_ns);
	if (rings)
		pmc_ring_write(rings, &throttle.record, PMC_RECORD_BULK);
}

/**
 * pmc_sample_overflow() - take the sample that is due, and plan the next
 * @counter: a counter whose period.left is not positive
 * @sd: where the overflow happened
 * @now_ns: when, by ktime_get_mono_fast_ns()
 *
 * A class that interrupts for its samples ends with pmc_period_throttle().
 *
 * Context: the counter's CPU, with interrupts off or in an NMI.
 */
void pmc_sample_overflow(struct pmc_counter *counter,
			 struct pmc_sample_data *sd, u64 now_ns)
{
	u64 skipped, events = pmc_period_advance(counter, now_ns, &skipped);

	if (unlikely(skipped))
		pmc_sample_throttled(counter, skipped, 0, now_ns);
	/*
	 * Only one wait in each period is sampled, so its length is scaled by
	 * the period.
	 */
	if (sd->flags & HWPMC_SAMPLE_OFF_CPU)
		events *= sd->weight;
	sd->weight = events;
	pmc_sample_make(counter, sd, now_ns);
}
