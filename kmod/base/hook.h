/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PMC_BASE_HOOK_H
#define PMC_BASE_HOOK_H

#include <linux/kprobes.h>
#include <linux/tracepoint.h>

#include "base/core.h"

/* A place in the kernel that calls us, for as long as a PMC needs it to. */
struct pmc_hook {
	const char *name;
	int (*attach)(struct pmc_hook *hook);
	void (*detach)(struct pmc_hook *hook);
	void *probe;
	int priority; /* among a tracepoint's probes: higher runs first */

	/* pmc_hooks_lock */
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
