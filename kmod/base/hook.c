// SPDX-License-Identifier: GPL-2.0
/*
 * Tracepoints and kprobes, attached while they are used.
 *
 * Detaching one and attaching it again each wait for the other CPUs, so an
 * unused hook lingers for a moment and is detached in the background. That is
 * also longer than an NMI can be late.
 */
#include <linux/security.h>

#include "base/hook.h"

#define PMC_HOOK_LINGER_MS 200

static void pmc_hooks_sweep(struct work_struct *work);

static LIST_HEAD(pmc_attached_hooks);
static DEFINE_MUTEX(pmc_hooks_lock);
static DECLARE_DELAYED_WORK(pmc_hooks_sweeper, pmc_hooks_sweep);

#ifdef CONFIG_TRACEPOINTS
static void pmc_hook_match(struct tracepoint *tracepoint, void *data)
{
	struct pmc_hook *hook = data;

	if (!hook->tracepoint && !strcmp(tracepoint->name, hook->name))
		hook->tracepoint = tracepoint;
}

int pmc_hook_attach_tracepoint(struct pmc_hook *hook)
{
	if (!hook->tracepoint)
		for_each_kernel_tracepoint(pmc_hook_match, hook);
	if (!hook->tracepoint)
		return -ENOENT;
	return tracepoint_probe_register_prio(hook->tracepoint, hook->probe,
					      NULL, hook->priority);
}

void pmc_hook_detach_tracepoint(struct pmc_hook *hook)
{
	tracepoint_probe_unregister(hook->tracepoint, hook->probe, NULL);
}
#else
int pmc_hook_attach_tracepoint(struct pmc_hook *hook)
{
	return -ENOENT;
}

void pmc_hook_detach_tracepoint(struct pmc_hook *hook)
{
}
#endif

#ifdef CONFIG_PROVE_LOCKING
/*
 * On x86 a breakpoint counts as an NMI, where lockdep allows no lock. But ours are
 * at the entries of functions that may sleep, so no spinlock is held.
 */
static int pmc_hook_trapped(struct kprobe *kprobe, struct pt_regs *regs)
{
	struct pmc_hook *hook = container_of(kprobe, struct pmc_hook, kprobe);
	kprobe_pre_handler_t probe = hook->probe;
	unsigned int like_nmi = !!in_nmi();
	int ret;

	this_cpu_add(lockdep_recursion, like_nmi);
	ret = probe(kprobe, regs);
	this_cpu_sub(lockdep_recursion, like_nmi);
	return ret;
}

#define pmc_hook_handler(hook) pmc_hook_trapped
#else
#define pmc_hook_handler(hook) ((hook)->probe)
#endif

int pmc_hook_attach_kprobe(struct pmc_hook *hook)
{
	hook->kprobe = (struct kprobe){
		.symbol_name = hook->name,
		.pre_handler = pmc_hook_handler(hook),
	};
	return register_kprobe(&hook->kprobe);
}

void pmc_hook_detach_kprobe(struct pmc_hook *hook)
{
	unregister_kprobe(&hook->kprobe);
}

static int pmc_hook_get(struct pmc *pmc, struct pmc_hook *hook)
{
	unsigned int i;
	int err = 0;

	/* Lockdown does not stop a module's kprobes by itself. */
	if (hook->attach == pmc_hook_attach_kprobe &&
	    security_locked_down(LOCKDOWN_KPROBES))
		return -EPERM;
	for (i = 0; i < pmc->nr_hooks; i++)
		if (pmc->hooks[i] == hook)
			return 0;
	if (WARN_ON_ONCE(pmc->nr_hooks == PMC_HOOKS_MAX))
		return -ENOMEM;

	mutex_lock(&pmc_hooks_lock);
	if (!hook->attached) {
		err = hook->attach(hook);
		if (err)
			goto unlock;
		hook->attached = true;
		list_add(&hook->node, &pmc_attached_hooks);
	}
	hook->users++;
	pmc->hooks[pmc->nr_hooks++] = hook;
unlock:
	mutex_unlock(&pmc_hooks_lock);
	return err;
}

/**
 * pmc_hook_use() - keep a hook attached until a PMC is released
 * @pmc: the PMC
 * @hook: the hook
 * @request: where to say what is lacking, or NULL
 *
 * Context: sleeps.
 * Return: 0 or a negative errno.
 */
int pmc_hook_use(struct pmc *pmc, struct pmc_hook *hook,
		 struct hwpmc_allocate *request)
{
	int err = pmc_hook_get(pmc, hook);

	if (!err || err == -ENOMEM)
		return err;
	if (!request)
		return -EOPNOTSUPP;
	if (err == -EPERM)
		return pmc_refuse(request, HWPMC_REFUSAL_LOCKDOWN);
	strscpy_pad(request->hook, hook->name, sizeof(request->hook));
	return pmc_refuse(request, HWPMC_REFUSAL_NO_HOOK);
}

/* The same, for a hook that the PMC can do without. */
int pmc_hook_use_if_present(struct pmc *pmc, struct pmc_hook *hook)
{
	return pmc_hook_get(pmc, hook) == -ENOMEM ? -ENOMEM : 0;
}

void pmc_hooks_drop(struct pmc *pmc)
{
	bool unused = false;

	mutex_lock(&pmc_hooks_lock);
	while (pmc->nr_hooks)
		unused |= !--pmc->hooks[--pmc->nr_hooks]->users;
	if (unused)
		mod_delayed_work(pmc_workqueue, &pmc_hooks_sweeper,
				 msecs_to_jiffies(PMC_HOOK_LINGER_MS));
	mutex_unlock(&pmc_hooks_lock);
}

static void pmc_hooks_sweep(struct work_struct *work)
{
	struct pmc_hook *hook, *next;

	mutex_lock(&pmc_hooks_lock);
	/* Queued again: some hook has only just lost its last user. */
	if (delayed_work_pending(&pmc_hooks_sweeper))
		goto unlock;
	list_for_each_entry_safe(hook, next, &pmc_attached_hooks, node) {
		if (hook->users)
			continue;
		hook->detach(hook);
		hook->attached = false;
		list_del(&hook->node);
	}
unlock:
	mutex_unlock(&pmc_hooks_lock);
}

/* On return no probe is running. */
void pmc_hooks_exit(void)
{
	while (delayed_work_pending(&pmc_hooks_sweeper))
		schedule_timeout_uninterruptible(1);
	flush_delayed_work(&pmc_hooks_sweeper);
	WARN_ON_ONCE(!list_empty(&pmc_attached_hooks));
	tracepoint_synchronize_unregister();
}
