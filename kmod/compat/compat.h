/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Supplies the newest form of the kernel's interfaces on older kernels. The
 * rest of the module uses only that form. The version beside each shim is that
 * of the first kernel that does not need it, and compat/probe.sh finds out
 * which are needed.
 */
#ifndef PMC_COMPAT_H
#define PMC_COMPAT_H

#include <linux/fs.h>
#include <linux/hrtimer.h>
#include <linux/interrupt.h>
#include <linux/mm.h>
#include <linux/mmu_context.h>
#include <linux/perf_event.h>
#include <linux/sched/coredump.h>
#include <linux/sched/signal.h>
#include <linux/syscore_ops.h>

#include "compat/kprobes.h"
#include "compat/probed.h"

#ifdef PMC_HAVE_CPUID_API
#include <asm/cpuid/api.h>
#endif
#ifdef PMC_HAVE_EXEC_STATE
#include <linux/sched/exec_state.h>
#endif

/**
 * pmc_irq_thread_is_due() - whether a handler's thread has been asked to run
 * @action: the interrupt handler
 *
 * Assumes that bit 0 of the flags is IRQTF_RUNTHREAD, which is private to
 * kernel/irq.
 *
 * Test: tests/guest/soft/interrupts.c
 *
 * Context: any.
 */
static inline bool pmc_irq_thread_is_due(const struct irqaction *action)
{
	return test_bit(0, &action->thread_flags);
}

/*
 * The kernel's own macro asks lockdep about tasklist_lock, which is not
 * exported.
 */
#ifdef CONFIG_PROVE_RCU_LIST
#undef __for_each_thread
#define __for_each_thread(signal, thread)                                    \
	list_for_each_entry_rcu(thread, &(signal)->thread_head, thread_node, \
				irqs_disabled())
#endif

#ifndef PMC_HAVE_VM_FLAGS_SET /* 6.3 */
/*
 * Sets flags of a mapping.
 * Context: under mmap_lock, held for writing.
 */
static inline void vm_flags_set(struct vm_area_struct *vma, vm_flags_t flags)
{
	vma->vm_flags |= flags;
}

/*
 * Clears flags of a mapping.
 * Context: under mmap_lock, held for writing.
 */
static inline void vm_flags_clear(struct vm_area_struct *vma, vm_flags_t flags)
{
	vma->vm_flags &= ~flags;
}
#endif

#ifndef PMC_HAVE_FAULT_FLAG_VMA_LOCK /* 6.4 */
#define FAULT_FLAG_VMA_LOCK 0
#endif

#ifndef PMC_HAVE_FILE_USER_PATH /* 6.7 */
/*
 * Returns the path of a file, as users are shown it.
 * Context: any.
 */
static inline const struct path *file_user_path(struct file *file)
{
	return &file->f_path;
}
#endif

#ifndef PMC_HAVE_INODE_GET_MTIME /* 6.7 */
/*
 * Returns the time at which a file was last modified.
 * Context: any.
 */
static inline struct timespec64 inode_get_mtime(const struct inode *inode)
{
	return inode->i_mtime;
}
#endif

#if defined(CONFIG_X86) && !defined(PMC_HAVE_LEAVE_MM_VOID) /* 6.9 */
#undef leave_mm
#define leave_mm() leave_mm(smp_processor_id())
#endif

#ifndef PMC_HAVE_HRTIMER_SETUP /* 6.13 */
/*
 * Initializes a timer that is not in use.
 * Context: any.
 */
static inline void hrtimer_setup(struct hrtimer *timer,
				 enum hrtimer_restart (*fn)(struct hrtimer *),
				 clockid_t clock, enum hrtimer_mode mode)
{
	hrtimer_init(timer, clock, mode);
	timer->function = fn;
}
#endif

#if defined(CONFIG_X86) && !defined(PMC_HAVE_WRMSRQ) /* 6.16 */
#define rdmsrq		   rdmsrl
#define rdmsrq_safe	   rdmsrl_safe
#define rdmsrq_safe_on_cpu rdmsrl_safe_on_cpu
#define wrmsrq		   wrmsrl
#endif

/*
 * The arguments of a tracepoint's probe have to match the kernel's exactly,
 * because some kernels check the type of each indirect call.
 */
#ifdef PMC_HAVE_EXIT_GROUP_DEAD /* 6.16 */
#define PMC_EXIT_PROBE_ARGS struct task_struct *task, bool group_dead
#define pmc_exit_is_last()  group_dead
#else
#define PMC_EXIT_PROBE_ARGS struct task_struct *task

/**
 * pmc_exit_is_last() - whether the current thread ends its process
 *
 * Threads that exit together can all find that none is alive, so a table
 * remembers the processes whose end has been reported. The first thread to ask
 * gets true. A second gets true as well only if another process has taken the
 * table's slot between the two.
 *
 * Context: the probe of sched_process_exit, once for each thread.
 */
static inline bool pmc_exit_is_last(void)
{
	static unsigned long told[256];
	unsigned long process = current->group_leader->start_time;

	return !atomic_read(&current->signal->live) &&
	       xchg(&told[current->tgid % ARRAY_SIZE(told)], process) !=
		       process;
}
#endif

#ifdef PMC_HAVE_NEWTASK_U64 /* 6.18 */
#define PMC_NEWTASK_PROBE_ARGS struct task_struct *child, u64 clone_flags
#else
#define PMC_NEWTASK_PROBE_ARGS \
	struct task_struct *child, unsigned long clone_flags
#endif

/*
 * PMC_DEFINE_SYSCORE() defines @name, for register_syscore(). The two functions
 * take PMC_SYSCORE_ARGS.
 */
#ifdef PMC_HAVE_REGISTER_SYSCORE /* 6.19 */
#define PMC_SYSCORE_ARGS void *data
#define PMC_DEFINE_SYSCORE(name, on_suspend, on_resume) \
	static const struct syscore_ops name##_ops = {  \
		.suspend = on_suspend,                  \
		.resume = on_resume,                    \
	};                                              \
	static struct syscore name = { .ops = &name##_ops }
#else
#define PMC_SYSCORE_ARGS void
#define PMC_DEFINE_SYSCORE(name, on_suspend, on_resume) \
	static struct syscore_ops name = {              \
		.suspend = on_suspend,                  \
		.resume = on_resume,                    \
	}
#define register_syscore   register_syscore_ops
#define unregister_syscore unregister_syscore_ops
#endif

/**
 * pmc_undumpable_in() - who may debug a thread that is not dumpable
 * @task: the thread
 * @mm: the thread's address space, or NULL
 *
 * Context: under RCU, or with interrupts off.
 * Return: NULL if the thread is dumpable, or else the user namespace in which a
 * debugger needs CAP_SYS_PTRACE.
 */
static inline struct user_namespace *pmc_undumpable_in(struct task_struct *task,
						       struct mm_struct *mm)
{
#ifdef PMC_HAVE_EXEC_STATE /* 7.2 */
	struct task_exec_state *state = rcu_dereference_raw(task->exec_state);

	if (READ_ONCE(state->dumpable) == TASK_DUMPABLE_OWNER)
		return NULL;
	return state->user_ns;
#else
	return !mm || get_dumpable(mm) == SUID_DUMP_USER ? NULL : mm->user_ns;
#endif
}

#endif /* PMC_COMPAT_H */
