/* SPDX-License-Identifier: GPL-2.0 */
/* Gives older kernels on 32-bit Arm the current form of walk_stackframe(). */
#ifndef PMC_COMPAT_ARM_H
#define PMC_COMPAT_ARM_H

#include "compat/probed.h"

#if defined(CONFIG_ARM) && !defined(PMC_HAVE_ARM_STACK_CONSUMER) /* 6.2 */
#include <asm/stacktrace.h>

struct pmc_stack_consumer {
	bool (*consume)(void *data, unsigned long pc);
	void *data;
};

/*
 * Passes one frame to a callback of the current form.
 *
 * Context: that of the stack walk, which may be any.
 */
static inline int pmc_consume_stackframe(struct stackframe *frame, void *data)
{
	const struct pmc_stack_consumer *consumer = data;

	return !consumer->consume(consumer->data, frame->pc);
}

#define walk_stackframe(frame, fn, data)               \
	walk_stackframe(frame, pmc_consume_stackframe, \
			&(struct pmc_stack_consumer){ fn, data })
#endif

#endif /* PMC_COMPAT_ARM_H */
