// SPDX-License-Identifier: BSD-2-Clause
/*
 * Keeps the table of this process's PMCs, and starts, stops, sets and describes
 * one.
 */
#include "owner.h"

#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

int pmc_fail_id(pmc_id_t id)
{
	if (TAILQ_EMPTY(&pmc_owner.counters) && !pmc_owner.rings)
		return pmc_fail(
			ESRCH,
			"this process owns no PMC, and a fork does not pass them on; call pmc_allocate first");
	return pmc_fail(
		EINVAL,
		"this process has no PMC with id %#x; pass one that pmc_allocate gave and that is not released",
		id);
}

/*
 * Returns a PMC that this process owns or inherited, or NULL with the error
 * set.
 */
static struct pmc_counter *pmc_counter_find(pmc_id_t id)
{
	struct pmc_slot *slot = pmc_slot_of(id);

	if (slot && slot->counter && slot->counter->id == id)
		return slot->counter;
	pmc_fail_id(id);
	return NULL;
}

struct pmc_counter *pmc_counter_find_own(pmc_id_t id)
{
	struct pmc_counter *counter = pmc_counter_find(id);

	if (!counter || !counter->is_inherited)
		return counter;
	pmc_fail(
		EPERM,
		"PMC %#x belongs to an ancestor of this process; only read, start or stop it here",
		id);
	return NULL;
}

/*
 * pmc_read looks at a slot without the lock. It loads key and then fd, so key
 * is stored last here and cleared first on removal. A reader that races with a
 * release may still use the old handle, which the module then refuses, since it
 * never gives a handle out twice.
 */
void pmc_counter_add(struct pmc_counter *counter)
{
	struct pmc_slot *slot = pmc_slot_of(counter->id);

	TAILQ_INSERT_TAIL(&pmc_owner.counters, counter, link);
	slot->counter = counter;
	slot->fd = counter->fd;
	slot->key = (uint64_t)counter->id << 32 | counter->allocation.handle;
}

void pmc_counter_remove(struct pmc_counter *counter)
{
	struct pmc_slot *slot = pmc_slot_of(counter->id);

	slot->key = 0;
	slot->counter = NULL;
	TAILQ_REMOVE(&pmc_owner.counters, counter, link);
	pmc_buffer_free(&counter->targets);
	free(counter->cgroup);
	free(counter);
}

/*
 * Runs in a forked child. It keeps the PMCs that follow descendants and were
 * attached to the parent, with the owner's descriptor to read them by, and
 * forgets the others.
 */
void pmc_counters_after_fork(void)
{
	const uint32_t follows = PMC_F_DESCENDANTS | PMC_F_ATTACHED_TO_OWNER;
	struct pmc_counter *counter, *next;
	bool needs_fd = false;

	for (counter = TAILQ_FIRST(&pmc_owner.counters); counter;
	     counter = next) {
		next = TAILQ_NEXT(counter, link);
		if ((counter->flags & follows) == follows) {
			needs_fd |= !counter->is_inherited;
			counter->is_inherited = true;
		} else {
			pmc_counter_remove(counter);
		}
	}
	if (!needs_fd && pmc_owner.fd >= 0)
		close(pmc_owner.fd);
}

int pmc_counter_command(const struct pmc_counter *counter,
			unsigned long request)
{
	struct hwpmc_handle handle = { sizeof(handle),
				       counter->allocation.handle };

	return ioctl(counter->fd, request, &handle);
}

static int fail_no_log(const struct pmc_counter *counter)
{
	return pmc_fail(
		EDOOFUS,
		"the records of %s have nowhere to go; call pmc_configure_logfile or pmc_rings_open before pmc_start",
		counter->spec);
}

int pmc_counter_prepare_start(struct pmc_counter *counter)
{
	struct pmc_target self = { HWPMC_TARGET_PROCESS, 0 };
	bool has_reader = pmc_owner.log ? pmc_owner.is_logging :
					  pmc_owner.rings != NULL;

	if (counter->flags & PMC_F_NEEDS_LOGFILE && !has_reader)
		return fail_no_log(counter);
	if (pmc_enqueue_allocations())
		return -1;
	/*
	 * The module attaches an unattached PMC to its owner at the start, but
	 * that is too late for the snapshot below.
	 */
	if (!pmc_counter_is_system(counter) &&
	    !(counter->flags & PMC_F_ATTACH_DONE) &&
	    pmc_counter_attach(counter, self))
		return -1;
	pmc_rdpmc_try(counter);
	return pmc_enqueue_snapshot(counter) ?:
		       pmc_enqueue_run(counter, PMCLOG_RECORD_START);
}

int pmc_counter_fail_start(const struct pmc_counter *counter)
{
	int error = errno;

	pmc_enqueue_run(counter, PMCLOG_RECORD_STOP);
	errno = error;
	switch (error) {
	case ESRCH:
		return pmc_fail(
			ESRCH,
			"every target of %s has exited or been detached; attach another",
			counter->spec);
	case ENOBUFS:
		return fail_no_log(counter);
	case ENOSPC:
		return pmc_fail(
			EBUSY,
			"the kernel has no counter for %s now, because perf or the NMI watchdog holds them; stop those, or measure fewer events",
			counter->spec);
	default:
		return pmc_fail_ioctl("start the PMC");
	}
}

static int start(struct pmc_counter *counter)
{
	if (!counter ||
	    (!counter->is_inherited && pmc_counter_prepare_start(counter)))
		return -1;
	return pmc_counter_command(counter, HWPMC_IOC_START) ?
		       pmc_counter_fail_start(counter) :
		       0;
}

int pmc_start(pmc_id_t id)
{
	pmc_lock();
	return pmc_unlock(start(pmc_counter_find(id)));
}

int pmc_counter_fail_stop(const struct pmc_counter *counter)
{
	if (errno == EINVAL)
		return pmc_fail(EINVAL,
				"%s was never started; call pmc_start first",
				counter->spec);
	return pmc_fail_ioctl("stop the PMC");
}

static int stop(const struct pmc_counter *counter)
{
	if (!counter)
		return -1;
	return pmc_counter_command(counter, HWPMC_IOC_STOP) ?
		       pmc_counter_fail_stop(counter) :
		       pmc_enqueue_run(counter, PMCLOG_RECORD_STOP);
}

int pmc_stop(pmc_id_t id)
{
	pmc_lock();
	return pmc_unlock(stop(pmc_counter_find(id)));
}

/*
 * Rereads a sampler's flags after its value was set. The default rate is a
 * frequency, so setting a period or zero can change HWPMC_F_FREQUENCY.
 */
static int update_flags(struct pmc_counter *counter)
{
	struct hwpmc_status status = { .size = sizeof(status) };

	if (pmc_counter_status(counter, &status))
		return -1;
	counter->allocation.flags = status.flags;
	return 0;
}

static int set(struct pmc_counter *counter, pmc_value_t value)
{
	struct hwpmc_value request = { .size = sizeof(request),
				       .value = value };

	if (!counter)
		return -1;
	request.handle = counter->allocation.handle;
	if (!ioctl(counter->fd, HWPMC_IOC_SET, &request)) {
		counter->allocation.value = request.value;
		counter->left_out_target = false;
		return pmc_counter_samples(counter) ? update_flags(counter) : 0;
	}
	if (errno == EBUSY)
		return pmc_fail(
			EBUSY,
			"%s is running; call pmc_stop before changing its value",
			counter->spec);
	if (errno == EINVAL)
		return pmc_fail(
			EINVAL,
			"%s cannot take %llu as its period or frequency; give one that pmc_allocate would take",
			counter->spec, (unsigned long long)value);
	return pmc_fail_ioctl("set the PMC");
}

int pmc_set(pmc_id_t id, pmc_value_t value)
{
	pmc_lock();
	return pmc_unlock(set(pmc_counter_find_own(id), value));
}

int pmc_write(pmc_id_t id, pmc_value_t value)
{
	return pmc_set(id, value);
}

int pmc_rw(pmc_id_t id, pmc_value_t value, pmc_value_t *old_value)
{
	pmc_value_t old;
	int result;

	if (!old_value)
		return pmc_fail_null();
	/*
	 * The lock keeps other threads from starting the PMC between the read
	 * and the write.
	 */
	pmc_lock();
	result = pmc_read(id, &old);
	if (!result || errno == EIO) {
		if (set(pmc_counter_find_own(id), value))
			return pmc_unlock(-1);
		*old_value = old;
	}
	return pmc_unlock(result);
}

int pmc_counter_status(const struct pmc_counter *counter,
		       struct hwpmc_status *status)
{
	status->handle = counter->allocation.handle;
	if (ioctl(counter->fd, HWPMC_IOC_STATUS, status))
		return pmc_fail_ioctl("get the PMC's status");
	if (counter->left_out_target)
		status->status |= HWPMC_STATUS_DENIED;
	return 0;
}

int pmc_get_status(pmc_id_t id, struct hwpmc_status *status)
{
	struct hwpmc_status own = { .size = sizeof(own) };
	struct pmc_counter *counter;

	pmc_lock();
	counter = pmc_counter_find_own(id);
	if (!counter || pmc_counter_status(counter, &own))
		return pmc_unlock(-1);
	return pmc_unlock(pmc_copy_sized(status, &own));
}

int pmc_get_allocation(pmc_id_t id, struct hwpmc_allocate *allocation)
{
	struct pmc_counter *counter;

	pmc_lock();
	counter = pmc_counter_find(id);
	return pmc_unlock(
		counter ? pmc_copy_sized(allocation, &counter->allocation) :
			  -1);
}
