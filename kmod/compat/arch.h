/* SPDX-License-Identifier: GPL-2.0 */
/* Supplies on every architecture the interfaces that only some of them have. */
#ifndef PMC_COMPAT_ARCH_H
#define PMC_COMPAT_ARCH_H

#include <linux/uaccess.h>

#ifndef CONFIG_X86
#define copy_from_user_nmi copy_from_user_nofault
#endif

/* Tells whether two mappings of a page can use different data cache lines. */
#if defined(CONFIG_ARM)
#include <asm/cachetype.h>
#define pmc_dcache_aliases() (cache_is_vivt() || cache_is_vipt_aliasing())
#elif defined(CONFIG_MIPS)
#define pmc_dcache_aliases() cpu_has_dc_aliases
#else
#define pmc_dcache_aliases() false
#endif

/*
 * Tells whether irq_work raises an interrupt, rather than waiting for the next
 * tick. 32-bit Arm does not export its own test.
 */
#ifdef CONFIG_ARM
#define pmc_irq_work_interrupts() (num_possible_cpus() > 1)
#else
#define pmc_irq_work_interrupts() arch_irq_work_has_interrupt()
#endif

#endif /* PMC_COMPAT_ARCH_H */
