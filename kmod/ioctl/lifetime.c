// SPDX-License-Identifier: GPL-2.0
/* An owner from open to close, and the work that is done on its behalf. */
#include <linux/signal.h>

#include "base/access.h"
#include "base/class.h"
#include "base/owner.h"
#include "control/group.h"
#include "count/rdpmc_page.h"
#include "ioctl/ioctl.h"
#include "sample/recording.h"

/* In an exec, with the other threads gone and the handlers not yet reset. */
static void pmc_owner_unsignal(const struct pmc_owner *owner)
{
	struct sighand_struct *sighand =
		rcu_dereference_protected(current->sighand, true);
	__sighandler_t handler = sighand->action[SIGIO - 1].sa.sa_handler;

	if (!READ_ONCE(owner->signalled) || refcount_read(&sighand->count) > 1)
		return;
	/* Ignoring a signal discards it. */
	kernel_sigaction(SIGIO, SIG_IGN);
	kernel_sigaction(SIGIO, handler);
}

static void pmc_owner_end_locked(struct pmc_owner *owner)
{
	unsigned long handle;
	struct pmc *pmc;

	if (owner->ended)
		return;
	pmc_owner_unregister(owner);

	xa_for_each(&owner->pmcs, handle, pmc)
		pmc_release(pmc);
	xa_destroy(&owner->pmcs);
	pmc_recording_destroy(owner);
	pmc_rdpmc_page_end(owner);
}

/* Direct mode has ended under a running lodger; see pmu/backend/provisional.c. */
static void pmc_owner_rebind(struct pmc *pmc)
{
	int err;

	pmc_set_status(pmc, HWPMC_STATUS_GAP);
	pmc_stop(pmc);
	err = pmc_resume(pmc);
	if (err && err != -ESRCH)
		pmc_set_status(pmc, HWPMC_STATUS_EVICTED);
}

static void pmc_owner_review(struct pmc *pmc)
{
	bool needs_sync = atomic_xchg(&pmc->needs_sync, 0);

	if (!pmc_is_running(pmc))
		return;
	if (pmc_access_locked_out(pmc)) {
		pmc_stop(pmc);
		pmc_set_status(pmc, HWPMC_STATUS_LOCKDOWN);
		return;
	}
	pmc_owner_watch_lockdown(pmc);
	if (READ_ONCE(pmc->needs_backend))
		pmc_owner_rebind(pmc);
	else if (needs_sync)
		pmc->ops->threads->sync(pmc, true);
}

static void pmc_owner_work(struct work_struct *work)
{
	struct pmc_owner *owner =
		container_of(to_delayed_work(work), struct pmc_owner, work);
	unsigned long handle;
	struct pmc *pmc;

	/* A user can make an ioctl last for ever, and the workers are shared. */
	if (!mutex_trylock(&owner->lock)) {
		mod_delayed_work(pmc_workqueue, &owner->work, 1);
		return;
	}
	if (test_bit(PMC_OWNER_END, &owner->pending))
		pmc_owner_end_locked(owner);
	xa_for_each(&owner->pmcs, handle, pmc)
		pmc_owner_review(pmc);
	pmc_owner_signal(owner);
	mutex_unlock(&owner->lock);
}

struct pmc_owner *pmc_owner_open(void)
{
	return pmc_owner_create(pmc_owner_work, pmc_deadlines_review);
}

/**
 * pmc_owner_end() - release all that an owner has, unless that was done
 * @owner: the owner
 *
 * Context: sleeps.
 */
void pmc_owner_end(struct pmc_owner *owner)
{
	bool locked = true;

	/* An exec closes files under exec_update_lock, which nests inside ours. */
	if (current->in_execve)
		locked = mutex_trylock(&owner->lock);
	else
		mutex_lock(&owner->lock);
	if (locked) {
		pmc_owner_end_locked(owner);
		mutex_unlock(&owner->lock);
	} else {
		set_bit(PMC_OWNER_END, &owner->pending);
		pmc_owner_kick(owner);
		synchronize_rcu();
	}
	if (current->in_execve)
		pmc_owner_unsignal(owner);
}

/* The file is gone: no descriptor or mapping refers to the owner. */
void pmc_owner_close(struct pmc_owner *owner)
{
	mutex_lock(&owner->lock);
	pmc_owner_end_locked(owner);
	mutex_unlock(&owner->lock);
	pmc_owner_destroy(owner);
}
