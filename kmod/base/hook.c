// SPDX-License-Identifier: GPL-2.0
/*
 * Attaching tracepoints, kprobes and other callbacks while PMCs use them.
 *
 * Detaching a hook and attaching it again each wait for the other CPUs. An
 * unused hook therefore lingers for a moment, and is detached in the
 * background. The delay also keeps an NMI handler registered until a late NMI
 * from a stopped counter has arrived.
 */
#include <linux/security.h>

#include "base/hook.h"

#define PMC_HOOK_LINGER_MS 200

static void pmc_hooks_detach_unused(struct work_struct *work);

static LIST_HEAD(pmc_attached_hooks);
static DEFINE_MUTEX(pmc_hooks_lock);
static DECLARE_DELAYED_WORK(pmc_hooks_detach_work, pmc_hooks_detach_unused);

#ifdef CONFIG_TRACEPOINTS
static void pmc_hook_match(struct tracepoint *tracepoint, void *data)
{
	struct pmc_hook *hook = data;

	if (!hook->tracepoint && !strcmp(tracepoint->name, hook->name))
		hook->tracepoint = tracepoint;
}

/*
 * Registers the probe on the tracepoint that the hook names. Few tracepoints
 * are exported, so it is looked up. Returns 0, -ENOENT or another negative
 * errno.
 *
 * Context: process, under pmc_hooks_lock; may sleep.
 */
int pmc_hook_attach_tracepoint(struct pmc_hook *hook)
{
	if (!hook->tracepoint)
		for_each_kernel_tracepoint(pmc_hook_match, hook);
	if (!hook->tracepoint)
		return -ENOENT;
	return tracepoint_probe_register_prio(hook->tracepoint, hook->probe,
					      NULL, hook->priority);
}

/*
 * Unregisters the probe, which may still be running on return.
 *
 * Context: process, under pmc_hooks_lock; may sleep.
 */
void pmc_hook_detach_tracepoint(struct pmc_hook *hook)
{
	tracepoint_probe_unregister(hook->tracepoint, hook->probe, NULL);
}
#else
/*
 * Fails, since the kernel has no tracepoints.
 *
 * Context: any.
 */
int pmc_hook_attach_tracepoint(struct pmc_hook *hook)
{
	return -ENOENT;
}

/*
 * Is never called, since no tracepoint can be attached.
 *
 * Context: any.
 */
void pmc_hook_detach_tracepoint(struct pmc_hook *hook)
{
}
#endif

#ifdef CONFIG_PROVE_LOCKING
/*
 * Calls a kprobe's handler, with lockdep off if the kprobe looks like an NMI.
 * On x86 a breakpoint counts as one, and lockdep allows no lock there. The
 * handlers' locks are safe all the same: the kprobes are at the entries of
 * functions that may sleep, so no spinlock is held.
 */
static int pmc_hook_call_kprobe(struct kprobe *kprobe, struct pt_regs *regs)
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

#define pmc_hook_handler(hook) pmc_hook_call_kprobe
#else
#define pmc_hook_handler(hook) ((hook)->probe)
#endif

/*
 * Puts a kprobe on the function that the hook names. Returns 0 or a negative
 * errno.
 *
 * Context: process, under pmc_hooks_lock; may sleep.
 */
int pmc_hook_attach_kprobe(struct pmc_hook *hook)
{
	hook->kprobe = (struct kprobe){
		.symbol_name = hook->name,
		.pre_handler = pmc_hook_handler(hook),
	};
	return register_kprobe(&hook->kprobe);
}

/*
 * Removes the kprobe, and waits for its handler.
 *
 * Context: process, under pmc_hooks_lock; may sleep.
 */
void pmc_hook_detach_kprobe(struct pmc_hook *hook)
{
	unregister_kprobe(&hook->kprobe);
}

static int pmc_hook_get(struct pmc *pmc, struct pmc_hook *hook)
{
	unsigned int i;
	int err = 0;

	might_sleep();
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
 * @pmc: the PMC, which may be using the hook already
 * @hook: the hook
 * @request: where to note why the hook cannot be attached, or NULL
 *
 * Context: process, under the owner's lock; may sleep.
 * Return: 0, -ENOMEM or -EOPNOTSUPP. With @request, a lockdown gives -EPERM.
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

/*
 * Like pmc_hook_use(), for a hook that the PMC can do without. Returns 0 or
 * -ENOMEM.
 *
 * Context: process, under the owner's lock; may sleep.
 */
int pmc_hook_use_if_present(struct pmc *pmc, struct pmc_hook *hook)
{
	return pmc_hook_get(pmc, hook) == -ENOMEM ? -ENOMEM : 0;
}

/*
 * Gives up all of a PMC's hooks. Those left unused are detached later.
 *
 * Context: process, under the owner's lock; may sleep.
 */
void pmc_hooks_drop(struct pmc *pmc)
{
	bool unused = false;

	mutex_lock(&pmc_hooks_lock);
	while (pmc->nr_hooks)
		unused |= !--pmc->hooks[--pmc->nr_hooks]->users;
	if (unused)
		mod_delayed_work(pmc_workqueue, &pmc_hooks_detach_work,
				 msecs_to_jiffies(PMC_HOOK_LINGER_MS));
	mutex_unlock(&pmc_hooks_lock);
}

static void pmc_hooks_detach_unused(struct work_struct *work)
{
	struct pmc_hook *hook, *next;

	mutex_lock(&pmc_hooks_lock);
	/*
	 * If the work is queued again, a hook has only just lost its last user.
	 */
	if (delayed_work_pending(&pmc_hooks_detach_work))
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

/*
 * Waits until the last hooks have lingered and been detached. On return no
 * probe is running.
 *
 * Context: process, at an unload, when no PMC is left; sleeps.
 */
void pmc_hooks_exit(void)
{
	while (delayed_work_pending(&pmc_hooks_detach_work))
		schedule_timeout_uninterruptible(1);
	flush_delayed_work(&pmc_hooks_detach_work);
	WARN_ON_ONCE(!list_empty(&pmc_attached_hooks));
	tracepoint_synchronize_unregister();
}
