/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The internal functions of the kernel that the module puts kprobes on, and how
 * their arguments are read. No tracepoint reports these things.
 *
 * Registering a kprobe fails if its function is gone, but nothing notices when
 * the arguments change, or the place from which the function is called. So each
 * symbol states what it assumes, and names the test that depends on that. Every
 * probe is at the entry of a function that may sleep, and base/hook.c relies on
 * that.
 */
#ifndef PMC_COMPAT_KPROBES_H
#define PMC_COMPAT_KPROBES_H

#include <linux/kprobes.h>
#include <linux/mm.h>
#include <linux/ptrace.h>

#ifndef CONFIG_HAVE_FUNCTION_ARG_ACCESS_API
/* Reads one of a function's first four arguments, at the function's entry. */
#if defined(CONFIG_ARM)
#define regs_get_kernel_argument(regs, n) ((regs)->uregs[n])
#elif defined(CONFIG_MIPS)
#define regs_get_kernel_argument(frame, n) ((frame)->regs[4 + (n)])
#elif defined(CONFIG_PPC) /* 6.2 */
#define regs_get_kernel_argument(regs, n) ((regs)->gpr[3 + (n)])
#else
/* A probe that cannot find its arguments must not run. */
#define regs_get_kernel_argument(regs, n) 0UL
#define register_kprobe(probe)		  (-EOPNOTSUPP)
#endif
#endif

/*
 * void perf_event_mmap(struct vm_area_struct *vma)
 *
 * Assumes that mmap and mprotect call this function for every mapping that
 * becomes executable, whether or not perf is in use, and that they do so when
 * the mapping is complete and while they still hold mmap_lock.
 *
 * Test: tests/guest/rings/mappings.c
 */
#define PMC_SYMBOL_MMAP "perf_event_mmap"

/*
 * Returns the mapping that has been made or changed.
 *
 * Context: the handler of a kprobe on PMC_SYMBOL_MMAP.
 */
static inline struct vm_area_struct *pmc_mmap_arg_vma(struct pt_regs *regs)
{
	return (void *)regs_get_kernel_argument(regs, 0);
}

/*
 * struct vm_area_struct *copy_vma(struct vm_area_struct **vmap, unsigned long
 * addr, unsigned long len, pgoff_t pgoff, ...)
 *
 * Assumes that mremap calls this function, under mmap_lock, each time that it
 * moves a mapping. perf_event_mmap() is not called for a move.
 *
 * Test: tests/guest/rings/mappings.c
 */
#define PMC_SYMBOL_MREMAP "copy_vma"

/*
 * Returns the mapping that is about to move, which still has its old range.
 *
 * Context: the handler of a kprobe on PMC_SYMBOL_MREMAP.
 */
static inline struct vm_area_struct *pmc_mremap_arg_vma(struct pt_regs *regs)
{
	return *(struct vm_area_struct **)regs_get_kernel_argument(regs, 0);
}

/*
 * Returns the address that the mapping moves to.
 *
 * Context: the handler of a kprobe on PMC_SYMBOL_MREMAP.
 */
static inline unsigned long pmc_mremap_arg_start(struct pt_regs *regs)
{
	return regs_get_kernel_argument(regs, 1);
}

/*
 * Returns the length in bytes that the mapping has after the move.
 *
 * Context: the handler of a kprobe on PMC_SYMBOL_MREMAP.
 */
static inline unsigned long pmc_mremap_arg_length(struct pt_regs *regs)
{
	return regs_get_kernel_argument(regs, 2);
}

/*
 * Returns where in its file the part that moves begins, in pages.
 *
 * Context: the handler of a kprobe on PMC_SYMBOL_MREMAP.
 */
static inline pgoff_t pmc_mremap_arg_page_offset(struct pt_regs *regs)
{
	return regs_get_kernel_argument(regs, 3);
}

/*
 * vm_fault_t handle_mm_fault(struct vm_area_struct *vma, unsigned long address,
 * unsigned int flags, struct pt_regs *regs)
 *
 * Assumes that the architecture calls this function for each attempt at a page
 * fault. A second attempt either has FAULT_FLAG_TRIED, or follows one that had
 * FAULT_FLAG_VMA_LOCK and was not added to the thread's count of faults.
 *
 * Test: tests/guest/soft/faults.c, on an architecture other than x86
 */
#define PMC_SYMBOL_FAULT "handle_mm_fault"

/*
 * Returns the address that has faulted.
 *
 * Context: the handler of a kprobe on PMC_SYMBOL_FAULT.
 */
static inline unsigned long pmc_fault_arg_address(struct pt_regs *regs)
{
	return regs_get_kernel_argument(regs, 1);
}

/*
 * Returns the FAULT_FLAG_* bits of the fault.
 *
 * Context: the handler of a kprobe on PMC_SYMBOL_FAULT.
 */
static inline unsigned int pmc_fault_arg_flags(struct pt_regs *regs)
{
	return regs_get_kernel_argument(regs, 2);
}

/*
 * Returns the registers of the code that has faulted, or NULL if the kernel is
 * paging in ahead of an access.
 *
 * Context: the handler of a kprobe on PMC_SYMBOL_FAULT.
 */
static inline struct pt_regs *pmc_fault_arg_regs(struct pt_regs *regs)
{
	return (void *)regs_get_kernel_argument(regs, 3);
}

/*
 * void perf_event_exit_task(struct task_struct *task)
 *
 * Assumes that a thread calls this function for itself, at its exit and at an
 * exec that gains privilege, and that it still has its events at the entry. The
 * argument is not read.
 *
 * Tests: tests/guest/machine/eviction.c, tests/guest/libpmc/descendants.c
 */
#define PMC_SYMBOL_EVENTS_EXIT "perf_event_exit_task"

/*
 * ssize_t set_attr_rdpmc(...), in x86's driver
 *
 * Assumes that every write to the PMU's rdpmc file in sysfs enters this
 * function before any CPU forbids the instruction. The arguments are not read.
 *
 * Test: tests/guest/libpmc/rdpmc.c
 */
#define PMC_SYMBOL_RDPMC_SETTING "set_attr_rdpmc"

#endif /* PMC_COMPAT_KPROBES_H */
