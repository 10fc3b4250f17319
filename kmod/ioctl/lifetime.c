// SPDX-License-Identifier: GPL-2.0
/*
 * The life of an owner, and the work that is done on its behalf.
 *
 * Opening /dev/pmc creates an owner. The owner ends when its process closes its
 * last descriptor for the file, makes an exec, or exits. Ending releases the
 * PMCs and the recording, under the owner's lock, and later ioctls fail. The
 * exec and exit probes cannot sleep, so they set PMC_OWNER_END and leave the
 * ending to the owner's work. Whoever gets the lock first does it.
 *
 * The structure outlives that, because a child's descriptor or a mapping can
 * keep the file open. The file's release ends the owner if nothing else has,
 * cancels its work, and drops the file's reference. Released PMCs, recordings
 * and unwind tables keep their references until they are freed, since they give
 * their memory back to the owner's budget. The owner is freed a grace period
 * after its last reference, because probes walk pmc_owners without a lock.
 */
#include <linux/signal.h>

#include "base/access.h"
#include "base/class.h"
#include "base/owner.h"
#include "control/group.h"
#include "count/rdpmc_page.h"
#include "ioctl/ioctl.h"
#include "sample/recording.h"

/*
 * Discards a SIGIO that is still pending, and would kill the new program. This
 * runs in an exec, when the other threads are gone and the handlers have not
 * been reset yet.
 */
static void pmc_owner_discard_sigio(const struct pmc_owner *owner)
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

	lockdep_assert_held(&owner->lock);
	if (owner->ended)
		return;
	pmc_owner_unregister(owner);

	xa_for_each(&owner->pmcs, handle, pmc)
		pmc_release(pmc);
	xa_destroy(&owner->pmcs);
	pmc_recording_destroy(owner);
	pmc_rdpmc_page_end(owner);
}

/*
 * Restarts a running provisional PMC after direct mode has ended. The start
 * gives it a backend again; see pmu/backend/provisional.c.
 */
static void pmc_owner_rebind(struct pmc *pmc)
{
	int err;

	pmc_set_status(pmc, HWPMC_STATUS_GAP);
	pmc_stop(pmc);
	err = pmc_resume(pmc);
	if (err && err != -ESRCH)
		pmc_set_status(pmc, HWPMC_STATUS_EVICTED);
}

/* Deals with a lockdown, a lost backend or a missing perf event. */
static void pmc_owner_update_pmc(struct pmc *pmc)
{
	bool needs_sync = atomic_xchg(&pmc->needs_sync, 0);

	if (!pmc_is_running(pmc))
		return;
	if (pmc_access_locked_down(pmc)) {
		pmc_stop(pmc);
		pmc_set_status(pmc, HWPMC_STATUS_LOCKDOWN);
		return;
	}
	pmc_owner_poll_lockdown(pmc);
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

	/*
	 * A user can make an ioctl hold the lock for ever. All owners share the
	 * workers, so this one must not wait for it.
	 */
	if (!mutex_trylock(&owner->lock)) {
		mod_delayed_work(pmc_workqueue, &owner->work, 1);
		return;
	}
	if (test_bit(PMC_OWNER_END, &owner->pending))
		pmc_owner_end_locked(owner);
	xa_for_each(&owner->pmcs, handle, pmc)
		pmc_owner_update_pmc(pmc);
	pmc_owner_signal(owner);
	mutex_unlock(&owner->lock);
}

/*
 * Creates an owner for the current process. Returns as pmc_owner_create() does.
 *
 * Context: process; may sleep.
 */
struct pmc_owner *pmc_owner_open(void)
{
	return pmc_owner_create(pmc_owner_work, pmc_deadline_work);
}

/**
 * pmc_owner_end() - release all that an owner has, unless that was done
 * @owner: the owner, whose file the caller holds
 *
 * An exec closes files under exec_update_lock, which nests inside the owner's
 * lock, so it may only try that lock. If it fails, the owner's work ends the
 * owner. The lock's holder may then be in the middle of pmc_owner_signal(), and
 * the grace period waits for that, so that its signal is discarded too.
 *
 * Context: a thread of the owner's process, without the owner's lock; may
 * sleep.
 */
void pmc_owner_end(struct pmc_owner *owner)
{
	bool locked = true;

	might_sleep();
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
		pmc_owner_discard_sigio(owner);
}

/*
 * Ends and destroys an owner when its file is released, so that no descriptor
 * or mapping refers to it any more.
 *
 * Context: process, without the owner's lock; sleeps.
 */
void pmc_owner_close(struct pmc_owner *owner)
{
	mutex_lock(&owner->lock);
	pmc_owner_end_locked(owner);
	mutex_unlock(&owner->lock);
	pmc_owner_destroy(owner);
}
