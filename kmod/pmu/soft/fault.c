// SPDX-License-Identifier: GPL-2.0
/*
 * Implements the PAGE_FAULT events. x86 has tracepoints for them, and the other
 * architectures need a kprobe.
 */
#include <linux/hash.h>
#include <linux/uaccess.h>

#include "base/hook.h"
#include "pmu/soft/soft.h"

static void pmc_soft_fault(struct pt_regs *regs, bool write)
{
	struct pmc_sample_data sd = { .regs = regs };

	pmc_soft_count(HWPMC_SOFT_PAGE_FAULT_ALL, PMC_SOFT_ALL, &sd);
	pmc_soft_count(write ? HWPMC_SOFT_PAGE_FAULT_WRITE :
			       HWPMC_SOFT_PAGE_FAULT_READ,
		       PMC_SOFT_ALL, &sd);
}

#ifdef CONFIG_X86
#define PMC_X86_FAULT_WRITE BIT(1)

static void pmc_soft_fault_traced(void *data, unsigned long address,
				  struct pt_regs *regs,
				  unsigned long error_code)
{
	/*
	 * The kernel only refuses a fault in an interrupt or with faults
	 * disabled, so those are not counted. The module's own stack walks
	 * cause them too.
	 */
	if (!pagefault_disabled() && in_task())
		pmc_soft_fault(regs, error_code & PMC_X86_FAULT_WRITE);
}

static struct pmc_hook pmc_user_fault_hook =
	PMC_TRACEPOINT("page_fault_user", pmc_soft_fault_traced);
static struct pmc_hook pmc_kernel_fault_hook =
	PMC_TRACEPOINT("page_fault_kernel", pmc_soft_fault_traced);

/**
 * pmc_soft_use_faults() - attach the hooks that report page faults
 * @pmc: the PMC
 * @request: the allocation request, which receives the reason for a refusal
 *
 * Context: process, under the owner's lock; sleeps.
 * Return: 0 or a negative errno.
 */
int pmc_soft_use_faults(struct pmc *pmc, struct hwpmc_allocate *request)
{
	return pmc_hook_use(pmc, &pmc_user_fault_hook, request) ?:
		       pmc_hook_use(pmc, &pmc_kernel_fault_hook, request);
}
#else
/* Threads whose ids are equal modulo this number share a slot. */
#define PMC_FAULT_SLOTS 8192

static u32 pmc_fault_hashes[PMC_FAULT_SLOTS];

/*
 * Tells whether this is a later attempt at a fault that has been counted.
 *
 * FAULT_FLAG_TRIED marks most of those. But a fault that gives up the lock of
 * its mapping comes back without the flag. It then has the same address, and
 * the thread's count of faults has not moved, so a hash of those values
 * recognises it.
 */
static bool pmc_fault_is_retry(unsigned long address, unsigned int flags)
{
	u32 *slot = &pmc_fault_hashes[current->pid % PMC_FAULT_SLOTS];
	u32 faults = current->min_flt + current->maj_flt;
	u32 hash = hash_long(address, 32) + __hash_32(current->pid) + faults;
	bool may_return = flags & FAULT_FLAG_VMA_LOCK;
	bool has_returned = !may_return && READ_ONCE(*slot) == hash;

	WRITE_ONCE(*slot, may_return ? hash : 0);
	return has_returned || flags & FAULT_FLAG_TRIED;
}

/*
 * perf's software event would be cheaper than this kprobe. But it does not tell
 * reads from writes, and cannot be created while a CPU comes online.
 */
static int pmc_soft_fault_probed(struct kprobe *probe, struct pt_regs *regs)
{
	struct pt_regs *faulted = pmc_fault_arg_regs(regs);
	unsigned int flags = pmc_fault_arg_flags(regs);

	if (faulted && !pmc_fault_is_retry(pmc_fault_arg_address(regs), flags))
		pmc_soft_fault(faulted, flags & FAULT_FLAG_WRITE);
	return 0;
}

static struct pmc_hook pmc_fault_hook =
	PMC_KPROBE(PMC_SYMBOL_FAULT, pmc_soft_fault_probed);

/*
 * Attaches the kprobe that reports page faults. Returns 0 or a negative errno.
 * Context: process, under the owner's lock; sleeps.
 */
int pmc_soft_use_faults(struct pmc *pmc, struct hwpmc_allocate *request)
{
	return pmc_hook_use(pmc, &pmc_fault_hook, request);
}
#endif
