/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What the table walker needs from an architecture.
 *
 * pmc_unwind_thread_pointer() returns a thread's user-mode thread pointer.
 * pmc_unwind_begin() fills in the walker's state from a thread's user
 * registers, and returns false for code that tables do not describe.
 * pmc_unwind_step() and pmc_unwind_rule_valid() are those of the walker in
 * include/uapi.
 *
 * Context: any. The thread is the current one, or is off the CPU.
 */
#ifndef PMC_ARCH_UNWIND_H
#define PMC_ARCH_UNWIND_H

#include <linux/elf.h>
#include <linux/ptrace.h>
#include <linux/sched/task_stack.h>

#include <hwpmc/walker_arm64.h>
#include <hwpmc/walker_x86_64.h>

#ifdef CONFIG_X86_64
#define PMC_UNWIND_MACHINE    EM_X86_64
#define PMC_UNWIND_RED_ZONE   128
#define pmc_unwind_step	      hwpmc_x86_step
#define pmc_unwind_rule_valid hwpmc_x86_rule_valid

static inline unsigned long pmc_unwind_thread_pointer(struct task_struct *task)
{
	return task->thread.fsbase;
}

static inline bool pmc_unwind_begin(struct hwpmc_unwind_state *state,
				    struct task_struct *task,
				    struct pt_regs *regs)
{
	u64 *reg = state->regs;

	state->pc = regs->ip;
	state->known = 0xffff;
	/* The instruction after a system call may belong to no function. */
	state->after_call = regs == task_pt_regs(task) &&
			    (int)regs->orig_ax >= 0 && regs->cx == regs->ip;
	*reg++ = regs->ax;
	*reg++ = regs->dx;
	*reg++ = regs->cx;
	*reg++ = regs->bx;
	*reg++ = regs->si;
	*reg++ = regs->di;
	*reg++ = regs->bp;
	*reg++ = regs->sp;
	*reg++ = regs->r8;
	*reg++ = regs->r9;
	*reg++ = regs->r10;
	*reg++ = regs->r11;
	*reg++ = regs->r12;
	*reg++ = regs->r13;
	*reg++ = regs->r14;
	*reg++ = regs->r15;
	return user_64bit_mode(regs) && !test_tsk_thread_flag(task, TIF_ADDR32);
}
#elif defined(CONFIG_ARM64)
#define PMC_UNWIND_MACHINE    EM_AARCH64
#define PMC_UNWIND_RED_ZONE   0
#define pmc_unwind_step	      hwpmc_arm64_step
#define pmc_unwind_rule_valid hwpmc_arm64_rule_valid

static inline unsigned long pmc_unwind_thread_pointer(struct task_struct *task)
{
	return task == current ? read_sysreg(tpidr_el0) :
				 task->thread.uw.tp_value;
}

static inline bool pmc_unwind_begin(struct hwpmc_unwind_state *state,
				    struct task_struct *task,
				    struct pt_regs *regs)
{
	state->pc = regs->pc;
	state->known = ~0U;
	/* The instruction after a system call may belong to no function. */
	state->after_call = in_syscall(regs);
	memcpy(state->regs, regs->regs, sizeof(regs->regs));
	state->regs[HWPMC_ARM64_SP] = regs->sp;
	return !compat_user_mode(regs);
}
#else
#define PMC_UNWIND_MACHINE  EM_NONE
#define PMC_UNWIND_RED_ZONE 0
#define pmc_unwind_step	    NULL

static inline bool pmc_unwind_rule_valid(u32 rule)
{
	return false;
}

static inline unsigned long pmc_unwind_thread_pointer(struct task_struct *task)
{
	return 0;
}

static inline bool pmc_unwind_begin(struct hwpmc_unwind_state *state,
				    struct task_struct *task,
				    struct pt_regs *regs)
{
	return false;
}
#endif

#endif /* PMC_ARCH_UNWIND_H */
