/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Lets other modules define soft events. Users count and sample those by name,
 * like the built-in ones; see pmc.soft(3).
 */
#ifndef HWPMC_SOFT_H
#define HWPMC_SOFT_H

#include <linux/atomic.h>
#include <linux/types.h>

struct pmc_soft_source {
	atomic_t users; /* how many PMCs have this event */
};

/**
 * pmc_soft_register() - define an event
 * @name: at most 63 letters, digits, dots and underscores
 * @description: one line of text
 * @default_period: the events between samples, unless the user says otherwise
 *
 * Context: process; sleeps.
 * Return: the event, or an error pointer: -EINVAL, -EEXIST or -ENOMEM.
 */
struct pmc_soft_source *pmc_soft_register(const char *name,
					  const char *description,
					  u64 default_period);

/**
 * pmc_soft_unregister() - withdraw an event and free it
 * @source: the event, which nothing may be firing any more
 *
 * PMCs that have the event keep their counts.
 *
 * Context: process; sleeps.
 */
void pmc_soft_unregister(struct pmc_soft_source *source);

/* This is the slow path of pmc_soft_fire(). Do not call it directly. */
void pmc_soft_source_hit(struct pmc_soft_source *source);

/**
 * pmc_soft_fire() - report that an event has happened in the calling function
 * @source: the event
 *
 * While no PMC has the event, this costs one load.
 *
 * Context: any.
 */
static __always_inline void pmc_soft_fire(struct pmc_soft_source *source)
{
	if (unlikely(atomic_read(&source->users))) {
		pmc_soft_source_hit(source);
		/* A tail call would lose the caller from the stack. */
		barrier();
	}
}

#endif /* HWPMC_SOFT_H */
