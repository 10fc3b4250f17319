/* SPDX-License-Identifier: GPL-2.0 */
/* Hooks: the places from which the kernel calls the module. */
#ifndef PMC_BASE_HOOK_H
#define PMC_BASE_HOOK_H

#include <linux/kprobes.h>
#include <linux/tracepoint.h>

#include "base/core.h"

/**
 * struct pmc_hook - a callback that is attached while some PMC needs it
 * @name: the tracepoint or the function; an allocation reports it if it is
 *	missing
 * @attach: registers the callback, under pmc_hooks_lock; returns 0 or a
 *	negative errno
 * @detach: undoes @attach, under the same lock
 * @probe: the callback
 * @priority: among the probes of one tracepoint, the higher runs first
 * @users: the PMCs that need the hook
 * @attached: @attach has been called; this outlasts the last user for a moment
 * @node: in the list of attached hooks
 * @tracepoint: the tracepoint, once it has been looked up
 * @kprobe: the kprobe, while it is attached
 */
struct pmc_hook {
	const char *name;
	int (*attach)(struct pmc_hook *hook);
	void (*detach)(struct pmc_hook *hook);
	void *probe;
	int priority;

	/* pmc_hooks_lock protects these fields. */
	unsigned int users;
	bool attached;
	struct list_head node;
	struct tracepoint *tracepoint;
	struct kprobe kprobe;
};

int pmc_hook_attach_tracepoint(struct pmc_hook *hook);
void pmc_hook_detach_tracepoint(struct pmc_hook *hook);
int pmc_hook_attach_kprobe(struct pmc_hook *hook);
void pmc_hook_detach_kprobe(struct pmc_hook *hook);

#define PMC_TRACEPOINT_PRIORITY(tracepoint, function, rank)               \
	{                                                                 \
		.name = tracepoint, .attach = pmc_hook_attach_tracepoint, \
		.detach = pmc_hook_detach_tracepoint, .probe = function,  \
		.priority = rank,                                         \
	}

#define PMC_TRACEPOINT(tracepoint, function) \
	PMC_TRACEPOINT_PRIORITY(tracepoint, function, TRACEPOINT_DEFAULT_PRIO)

#define PMC_KPROBE(symbol, function)                                 \
	{                                                            \
		.name = symbol, .attach = pmc_hook_attach_kprobe,    \
		.detach = pmc_hook_detach_kprobe, .probe = function, \
	}

int pmc_hook_use(struct pmc *pmc, struct pmc_hook *hook,
		 struct hwpmc_allocate *request);
int pmc_hook_use_if_present(struct pmc *pmc, struct pmc_hook *hook);
void pmc_hooks_drop(struct pmc *pmc);
void pmc_hooks_exit(void);

#endif /* PMC_BASE_HOOK_H */
