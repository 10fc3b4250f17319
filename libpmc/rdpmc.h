/* SPDX-License-Identifier: BSD-2-Clause */
/* Reads a counter register from user mode, without ever faulting. */
#ifndef PMC_RDPMC_H
#define PMC_RDPMC_H

#include <stdbool.h>
#include <stdint.h>

#ifdef __x86_64__
#include <sys/rseq.h>

static inline struct rseq *pmc_rseq_area(void)
{
	return (void *)((char *)__builtin_thread_pointer() + __rseq_offset);
}

/* Returns whether libc has registered this thread for restartable sequences. */
static inline bool pmc_rdpmc_is_safe(void)
{
	return __rseq_size && (int32_t)pmc_rseq_area()->cpu_id >= 0;
}

/*
 * Executes RDPMC if *enabled is nonzero, and returns whether it did.
 *
 * The kernel can withdraw RDPMC from user mode at any time, and the instruction
 * then faults. The module clears *enabled first, but a thread could be
 * preempted between the test and the instruction. So both are in one
 * restartable sequence, which the kernel aborts on preemption or a signal.
 */
static inline bool pmc_rdpmc(const uint32_t *enabled, uint32_t index,
			     uint64_t *value)
{
	struct rseq *area = pmc_rseq_area();
	uint64_t low, high;

	__asm__ volatile(
		".pushsection __rseq_cs, \"aw\"\n"
		".balign 32\n"
		"3:	.long 0, 0\n"
		"	.quad 1f, 2f - 1f, 4f\n"
		".popsection\n"
		"	leaq 3b(%%rip), %%rax\n"
		"	movq %%rax, %[section]\n"
		"1:	cmpl $0, %[enabled]\n"
		"	je 4f\n"
		"	rdpmc\n"
		"2:	jmp 5f\n"
		/* The kernel wants this signature before an abort handler. */
		"	.byte 0x0f, 0xb9, 0x3d\n"
		"	.long %c[signature]\n"
		/* RDPMC never leaves rdx negative, so -1 marks a failure. */
		"4:	movq $-1, %%rdx\n"
		"5:	movq $0, %[section]\n"
		: "=&a"(low), "=&d"(high), [section] "=m"(area->rseq_cs)
		: "c"(index), [enabled] "m"(*enabled), [signature] "i"(RSEQ_SIG)
		: "cc", "memory");
	*value = high << 32 | low;
	return (int64_t)high >= 0;
}
#else
static inline bool pmc_rdpmc_is_safe(void)
{
	return false;
}

static inline bool pmc_rdpmc(const uint32_t *enabled, uint32_t index,
			     uint64_t *value)
{
	(void)enabled, (void)index, (void)value;
	return false;
}
#endif

#endif /* PMC_RDPMC_H */
