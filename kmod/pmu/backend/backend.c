// SPDX-License-Identifier: GPL-2.0
/*
 * Chooses between direct and shared mode. The first hardware PMC makes the
 * choice, which stands until the last one is released.
 *
 * Direct mode keeps counters from perf and the watchdog. So an unprivileged PMC
 * neither starts direct mode nor keeps it in force, unless the administrator
 * has asked for that. If such a PMC finds direct mode in force, it uses the
 * perf backend where the two can run together. Elsewhere it becomes a
 * provisional PMC; see pmu/backend/provisional.c.
 */
#include <linux/module.h>

#include "pmu/backend/backend.h"

/* The mutex guards the choice of mode, and the list of provisional PMCs. */
static DEFINE_MUTEX(pmc_backend_lock);
static unsigned int pmc_nr_direct; /* without the provisional PMCs */
static unsigned int pmc_nr_shared;
static enum hwpmc_backend pmc_backend;
static enum hwpmc_backend_reason pmc_backend_reason;
static const struct pmc_direct *pmc_backend_direct;

static const char *const pmc_reason_texts[] = {
	[HWPMC_REASON_PARAMETER] = "the mode parameter asks for it",
	[HWPMC_REASON_PMU_FREE] = "nothing else needs the PMU",
	[HWPMC_REASON_PMU_RESERVED] =
		"perf or the NMI watchdog is using the PMU",
	[HWPMC_REASON_PERF_NOT_EXCLUDED] =
		"perf cannot be locked out of this PMU",
	[HWPMC_REASON_FIRMWARE] = "firmware has a counter enabled",
	[HWPMC_REASON_KVM] = "KVM is loaded",
	[HWPMC_REASON_MODEL] = "this CPU model is left to the kernel's driver",
	[HWPMC_REASON_EVENT] = "the event needs the kernel's driver",
	[HWPMC_REASON_UNPRIVILEGED] = "an unprivileged owner is using the PMU",
};

static bool pmc_may_keep_direct(const struct pmc *pmc,
				const struct pmc_direct *direct)
{
	return pmc->privileged ||
	       READ_ONCE(pmc_params.mode) == PMC_MODE_DIRECT ||
	       (direct->is_open_to_users && direct->is_open_to_users());
}

static int pmc_backend_acquire(const struct pmc *pmc,
			       const struct pmc_direct *direct, bool forced)
{
	int reason;

	/*
	 * Acquiring needs an address space on x86, and the worker that rebinds
	 * a provisional PMC has none.
	 */
	if (!current->mm || !pmc_may_keep_direct(pmc, direct))
		return HWPMC_REASON_UNPRIVILEGED;
	reason = direct->acquire(forced);
	/* On x86 the answer is certain only once perf is locked out. */
	if (reason == HWPMC_REASON_PMU_FREE &&
	    !pmc_may_keep_direct(pmc, direct)) {
		direct->release();
		return HWPMC_REASON_UNPRIVILEGED;
	}
	return reason;
}

static void pmc_backend_set(enum hwpmc_backend backend,
			    enum hwpmc_backend_reason reason)
{
	if (backend != pmc_backend || reason != pmc_backend_reason)
		pr_info_ratelimited("%s mode: %s\n",
				    backend == HWPMC_BACKEND_DIRECT ? "direct" :
								      "shared",
				    pmc_reason_texts[reason]);
	pmc_backend = backend;
	pmc_backend_reason = reason;
}

static int pmc_backend_choose(const struct pmc *pmc,
			      struct hwpmc_allocate *request,
			      const struct pmc_hardware_event *event)
{
	unsigned int mode = READ_ONCE(pmc_params.mode);
	enum hwpmc_backend backend = HWPMC_BACKEND_SHARED;
	int reason;

	if (mode == PMC_MODE_SHARED)
		reason = HWPMC_REASON_PARAMETER;
	else if (!event->direct)
		reason = HWPMC_REASON_MODEL;
	else if (event->needs_shared)
		reason = HWPMC_REASON_EVENT;
	else
		reason = pmc_backend_acquire(pmc, event->direct,
					     mode == PMC_MODE_DIRECT);
	if (reason < 0)
		return reason;

	if (reason == HWPMC_REASON_PMU_FREE) {
		backend = HWPMC_BACKEND_DIRECT;
		pmc_backend_direct = event->direct;
		if (mode == PMC_MODE_DIRECT)
			reason = HWPMC_REASON_PARAMETER;
	} else if (mode == PMC_MODE_DIRECT) {
		request->backend_reason = reason;
		return pmc_refuse(request, HWPMC_REFUSAL_NO_DIRECT);
	}
	pmc_backend_set(backend, reason);
	return 0;
}

/*
 * Counts the PMC as a user of a backend, and says in the request which, and
 * why.
 */
static int pmc_backend_enter(struct pmc *pmc, struct hwpmc_allocate *request,
			     const struct pmc_hardware_event *event)
{
	bool is_first = !pmc_nr_direct && !pmc_nr_shared;
	int err;

	lockdep_assert_held(&pmc_backend_lock);
	if (!pmc_nr_direct && pmc_is_stuck(pmc))
		return pmc_refuse(request, HWPMC_REFUSAL_STUCK);
	err = is_first ? pmc_backend_choose(pmc, request, event) : 0;
	if (err)
		return err;
	request->backend = pmc_backend;
	request->backend_reason = pmc_backend_reason;

	if (pmc_backend == HWPMC_BACKEND_SHARED) {
		pmc_nr_shared++;
	} else if (is_first || pmc_may_keep_direct(pmc, pmc_backend_direct)) {
		pmc_nr_direct++;
	} else if (pmc_backend_direct->allows_shared) {
		pmc_nr_shared++;
		request->backend = HWPMC_BACKEND_SHARED;
		request->backend_reason = HWPMC_REASON_UNPRIVILEGED;
	} else {
		pmc_provisional_add(pmc);
	}
	if (request->backend == HWPMC_BACKEND_DIRECT)
		WRITE_ONCE(pmc->needs_backend, false);
	return 0;
}

static void pmc_backend_leave(struct pmc *pmc, enum hwpmc_backend backend)
{
	mutex_lock(&pmc_backend_lock);
	if (backend == HWPMC_BACKEND_SHARED) {
		pmc_nr_shared--;
	} else if (!pmc_provisional_remove(pmc) && !--pmc_nr_direct) {
		pmc_provisional_unbind_all();
		pmc_backend_direct->release();
		if (pmc_nr_shared)
			pmc_backend_set(HWPMC_BACKEND_SHARED,
					HWPMC_REASON_UNPRIVILEGED);
	}
	mutex_unlock(&pmc_backend_lock);
}

static int pmc_backend_setup_perf(struct pmc *pmc,
				  struct hwpmc_allocate *request,
				  const struct pmc_hardware_event *event)
{
	int err;

	/*
	 * A PMC that is being rebound may be one that its owner reads with
	 * RDPMC.
	 */
	if (pmc->uses_rdpmc_page)
		return -EOPNOTSUPP;
	err = pmc_perf_setup(pmc, request, event);
	if (!err)
		WRITE_ONCE(pmc->needs_backend, false);
	return err;
}

/**
 * pmc_backend_setup() - give a hardware PMC a backend
 * @pmc: a new PMC, or a stopped one that has lost its backend
 * @request: receives the backend and the reason for it, or for a refusal
 * @event: the hardware event
 *
 * Context: process, under the owner's lock; sleeps.
 * Return: 0 or a negative errno.
 */
int pmc_backend_setup(struct pmc *pmc, struct hwpmc_allocate *request,
		      const struct pmc_hardware_event *event)
{
	int err;

	lockdep_assert_held(&pmc->owner->lock);
	if (pmc->flags & HWPMC_F_IRQOFF && !event->takes_nmi)
		return pmc_refuse(request, HWPMC_REFUSAL_NO_NMI);

	mutex_lock(&pmc_backend_lock);
	err = pmc_backend_enter(pmc, request, event);
	mutex_unlock(&pmc_backend_lock);
	if (err)
		return err;

	if (request->backend == HWPMC_BACKEND_SHARED)
		err = pmc_backend_setup_perf(pmc, request, event);
	else if (event->needs_shared || !event->direct)
		err = pmc_refuse(request, HWPMC_REFUSAL_NEEDS_SHARED);
	else
		err = event->direct->setup(pmc, request);
	/*
	 * Set this only on success: count/row.c relies on a shared PMC staying
	 * so.
	 */
	if (!err)
		WRITE_ONCE(pmc->backend, request->backend);
	else
		pmc_backend_leave(pmc, request->backend);
	return err;
}

/**
 * pmc_backend_teardown() - undo pmc_backend_setup()
 * @pmc: a PMC that has no counter loaded
 *
 * If this PMC was the last to keep direct mode in force, the kernel gets the
 * PMU back.
 *
 * Context: process, under the owner's lock; sleeps.
 */
void pmc_backend_teardown(struct pmc *pmc)
{
	lockdep_assert_held(&pmc->owner->lock);
	if (pmc->backend == HWPMC_BACKEND_SHARED)
		pmc_perf_teardown(pmc);
	else if (pmc_backend_direct->teardown)
		pmc_backend_direct->teardown(pmc);
	pmc_backend_leave(pmc, pmc->backend);
}

static void pmc_backend_describe(struct hwpmc_info *info)
{
	mutex_lock(&pmc_backend_lock);
	info->backend = pmc_backend;
	info->backend_reason = pmc_backend_reason;
	mutex_unlock(&pmc_backend_lock);
}

/*
 * If KVM is loaded during direct mode, its guests' counters silently count
 * nothing. The log is the only place to say so.
 */
static int pmc_backend_module_event(struct notifier_block *block,
				    unsigned long state, void *data)
{
	const struct module *module = data;

	if (state != MODULE_STATE_COMING || strcmp(module->name, "kvm"))
		return NOTIFY_DONE;
	mutex_lock(&pmc_backend_lock);
	if (pmc_nr_direct)
		pr_notice(
			"KVM's guests have no counters until every PMC is released\n");
	mutex_unlock(&pmc_backend_lock);
	return NOTIFY_OK;
}

static struct notifier_block pmc_backend_module_notifier = {
	.notifier_call = pmc_backend_module_event,
};

/**
 * pmc_backend_init() - register pmc_backend_ops, and watch for KVM being loaded
 *
 * Context: process, while the module loads; sleeps.
 * Return: 0 or a negative errno.
 */
int pmc_backend_init(void)
{
	static const struct pmc_backend_ops ops = {
		.describe = pmc_backend_describe,
		.rebind = pmc_provisional_rebind,
	};

	pmc_backend_ops = &ops;
	return register_module_notifier(&pmc_backend_module_notifier);
}

/*
 * Undoes pmc_backend_init().
 * Context: process; sleeps.
 */
void pmc_backend_exit(void)
{
	unregister_module_notifier(&pmc_backend_module_notifier);
}
