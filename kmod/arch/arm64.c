// SPDX-License-Identifier: GPL-2.0
/* The functions of arch.h for arm64. arm_common.c has the rest. */
#include <linux/sched/task_stack.h>
#include <linux/uaccess.h>
#include <asm/mmu_context.h>

#include <hwpmc/walker_arm64.h>

#include "arch/arm.h"
#include "compat/compat.h"

/* What x29 points at. */
struct pmc_frame_record {
	unsigned long fp;
	unsigned long lr;
};

/* The stacks that a walk may read. */
struct pmc_stacks {
	struct task_struct *task;
	/* Zero for a thread that is off the CPU. */
	unsigned long interrupted_sp;
};

/*
 * Besides the thread's stack, the chain may start on the interrupt stack. Modules
 * cannot ask where that is, but the interrupted stack pointer lies in it.
 */
static bool pmc_read_kernel(const struct pmc_stacks *stacks, void *copy,
			    unsigned long address, size_t bytes)
{
	if (likely(address - (unsigned long)task_stack_page(stacks->task) <=
		   THREAD_SIZE - bytes)) {
		unsigned long *from = (void *)address, *to = copy;

		/* A frame that is being built may still be poisoned. */
		for (; bytes; bytes -= sizeof(*to))
			*to++ = READ_ONCE_NOCHECK(*from++);
		return true;
	}
	return address - stacks->interrupted_sp < IRQ_STACK_SIZE &&
	       !copy_from_kernel_nofault(copy, (void *)address, bytes);
}

/*
 * An exception leaves a record inside its pt_regs. Newer kernels leave it empty,
 * and the registers say where the code was.
 */
static bool pmc_read_exception(const struct pmc_stacks *stacks,
			       unsigned long fp,
			       struct pmc_frame_record *record)
{
	unsigned long saved = fp - offsetof(struct pt_regs, stackframe);

	return pmc_read_kernel(stacks, &record->fp,
			       saved + offsetof(struct pt_regs, regs[29]),
			       sizeof(record->fp)) &&
	       pmc_read_kernel(stacks, &record->lr,
			       saved + offsetof(struct pt_regs, pc),
			       sizeof(record->lr));
}

static __always_inline void pmc_follow_kernel(struct pmc_stack *stack,
					      const struct pmc_stacks *stacks,
					      unsigned long fp)
{
	unsigned long last =
		(unsigned long)&task_pt_regs(stacks->task)->stackframe;
	struct pmc_frame_record record;

	while (fp != last) {
		if (fp % 8 ||
		    !pmc_read_kernel(stacks, &record, fp, sizeof(record)) ||
		    (!record.lr && !pmc_read_exception(stacks, fp, &record)) ||
		    !is_ttbr1_addr(hwpmc_arm64_strip(record.lr)) ||
		    record.fp == fp) {
			stack->flags |= HWPMC_SAMPLE_BROKEN;
			return;
		}
		if (!pmc_stack_push(stack, hwpmc_arm64_strip(record.lr)))
			return;
		fp = record.fp;
	}
}

/*
 * The link register is left out: nothing tells whether it still holds the
 * interrupted function's return address.
 */
void pmc_arch_kernel_callers(struct pmc_stack *stack, struct pt_regs *regs)
{
	pmc_follow_kernel(stack, &(struct pmc_stacks){ current, regs->sp },
			  regs->regs[29]);
}

void pmc_arch_waiter_frames(struct pmc_stack *stack, struct task_struct *task)
{
	pmc_follow_kernel(stack, &(struct pmc_stacks){ task },
			  thread_saved_fp(task));
}

/*
 * An NMI can come between the switch of page tables and the switch of threads,
 * and any interrupt can come during a call to firmware, which has tables of its
 * own. With software PAN the kernel runs without the user's tables, and each
 * access loads the ones in thread_info.
 */
bool pmc_arch_user_memory_loaded(struct pt_regs *regs)
{
	u64 table = phys_to_ttbr(virt_to_phys(current->mm->pgd));
	u64 loaded = read_sysreg(ttbr0_el1);

#ifdef CONFIG_ARM64_SW_TTBR0_PAN
	if (system_uses_ttbr0_pan())
		loaded = READ_ONCE(current_thread_info()->ttbr0);
#endif
	return !((loaded ^ table) & GENMASK_ULL(47, 1));
}

static void pmc_follow_frames(struct pmc_stack *stack, unsigned long fp,
			      unsigned long floor)
{
	while (fp) {
		struct pmc_frame_record __user *record = (void __user *)fp;
		unsigned long caller;

		if (fp < floor || fp % 8 || get_user(caller, &record->lr)) {
			stack->flags |= HWPMC_SAMPLE_BROKEN;
			return;
		}
		floor = fp + 1;
		if (!caller ||
		    !pmc_stack_push(stack, hwpmc_arm64_strip(caller)))
			return;
		if (get_user(fp, &record->fp)) {
			stack->flags |= HWPMC_SAMPLE_BROKEN;
			return;
		}
	}
}

void pmc_arch_user_callers(struct pmc_stack *stack, struct pt_regs *regs)
{
	if (IS_ENABLED(CONFIG_COMPAT) && compat_user_mode(regs))
		pmc_arm_a32_callers(stack, regs->compat_fp, regs->compat_sp,
				    compat_thumb_mode(regs));
	else
		pmc_follow_frames(stack, regs->regs[29], regs->sp);
}
