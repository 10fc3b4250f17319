// SPDX-License-Identifier: GPL-2.0
/* The ioctls that start, stop, read and set PMCs. */
#include <linux/slab.h>
#include <linux/string.h>

#include "control/group.h"
#include "count/counter.h"
#include "ioctl/ioctl.h"

/*
 * Handles HWPMC_IOC_START.
 *
 * Context: process, under the owner's lock; may sleep.
 */
int pmc_start_ioctl(struct pmc *pmc, void *argument)
{
	struct pmc_group group = PMC_GROUP_INIT(group);
	int err;

	pmc_group_add(&group, pmc);
	err = pmc_group_start(&group);
	pmc_group_end(&group);
	return err;
}

/*
 * Handles HWPMC_IOC_STOP. See pmc_group_stop() for -EAGAIN.
 *
 * Context: process, under the owner's lock; may sleep.
 */
int pmc_stop_ioctl(struct pmc *pmc, void *argument)
{
	struct pmc_group group = PMC_GROUP_INIT(group);
	int err;

	if (pmc->state == HWPMC_STATE_ALLOCATED)
		return -EINVAL;
	pmc_group_add(&group, pmc);
	err = pmc_group_stop(&group);
	pmc_group_end(&group);
	return err;
}

/*
 * Handles HWPMC_IOC_READ, where pmc_read_local() cannot.
 *
 * Context: process, under the owner's lock; may sleep.
 */
int pmc_read_ioctl(struct pmc *pmc, void *argument)
{
	struct hwpmc_value *read = argument;

	if (read->reserved)
		return -EINVAL;
	read->value = pmc_count(pmc);
	read->status = atomic_read(&pmc->status);
	return 0;
}

/* Builds the group. On failure, request->failed is the member at fault. */
static int pmc_group_add_members(struct pmc_owner *owner,
				 struct pmc_group *group,
				 struct hwpmc_group *request,
				 const struct hwpmc_member *members)
{
	for (request->failed = 0; request->failed < request->nr_members;
	     request->failed++) {
		struct pmc *pmc =
			xa_load(&owner->pmcs, members[request->failed].handle);

		if (!pmc)
			return -ENOENT;
		if (!pmc_group_add(group, pmc) ||
		    (request->action == HWPMC_GROUP_STOP &&
		     pmc->state == HWPMC_STATE_ALLOCATED))
			return -EINVAL;
	}
	return 0;
}

static int pmc_group_run_action(struct pmc_group *group,
				struct hwpmc_group *request,
				struct hwpmc_member *members)
{
	struct hwpmc_member *member = members;
	struct pmc *pmc;
	int err;

	if (request->action == HWPMC_GROUP_STOP)
		return pmc_group_stop(group);
	if (request->action == HWPMC_GROUP_START) {
		err = pmc_group_start(group);
		while (err && member->handle != group->failed->handle)
			member++;
		if (err)
			request->failed = member - members;
		return err;
	}
	pmc_group_read(group);
	pmc_for_each_member(pmc, &group->pmcs) {
		member->value = pmc->group_count;
		member++->status = atomic_read(&pmc->status);
	}
	return 0;
}

/*
 * Handles HWPMC_IOC_GROUP. See pmc_group_stop() for -EAGAIN.
 *
 * Context: process, under the owner's lock; may sleep.
 */
int pmc_group_ioctl(struct pmc_owner *owner, void *argument)
{
	struct hwpmc_group *request = argument;
	void __user *user = u64_to_user_ptr(request->members);
	/* Only a privileged owner can have a PMC in each row of each CPU. */
	u32 most = HWPMC_ROWS_MAX * (owner->privileged ? nr_cpu_ids : 1);
	size_t bytes = request->nr_members * sizeof(struct hwpmc_member);
	struct hwpmc_member *members;
	struct pmc_group group = PMC_GROUP_INIT(group);
	int err;

	request->failed = request->nr_members;
	request->time_ns = 0;
	if (request->action > HWPMC_GROUP_READ || !request->nr_members ||
	    request->nr_members > most ||
	    request->limit_ns >
		    (request->action == HWPMC_GROUP_START ? S64_MAX : 0))
		return -EINVAL;
	group.limit_ns = request->limit_ns;
	members = vmemdup_user(user, bytes);
	if (IS_ERR(members))
		return PTR_ERR(members);
	err = pmc_group_add_members(owner, &group, request, members);
	if (!err)
		err = pmc_group_run_action(&group, request, members);
	pmc_group_end(&group);
	if (!err && request->action == HWPMC_GROUP_READ &&
	    copy_to_user(user, members, bytes))
		err = -EFAULT;
	if (!err)
		request->time_ns = group.time_ns + owner->clock_offset_ns;
	kvfree(members);
	return err;
}

/*
 * Handles HWPMC_IOC_SET, which sets a stopped PMC's count, or a sampler's
 * period. It also returns the status, and clears all of it but NO_TARGETS.
 *
 * Context: process, under the owner's lock; may sleep.
 */
int pmc_set_ioctl(struct pmc *pmc, void *argument)
{
	struct hwpmc_value *set = argument;

	if (set->reserved)
		return -EINVAL;
	if (pmc_is_running(pmc))
		return -EBUSY;
	if (pmc_is_sampling(pmc)) {
		int err = pmc_rate_set(pmc, &set->value);

		if (err)
			return err;
		pmc_counters_restart_period(pmc);
	} else {
		pmc->seed += set->value - pmc_count(pmc);
	}
	set->status = atomic_fetch_and(HWPMC_STATUS_NO_TARGETS, &pmc->status);
	return 0;
}

/*
 * Handles HWPMC_IOC_STATUS.
 *
 * Context: process, under the owner's lock; may sleep.
 */
int pmc_status_ioctl(struct pmc *pmc, void *argument)
{
	struct hwpmc_status *status = argument;
	struct pmc_group group = PMC_GROUP_INIT(group);

	if (status->reserved)
		return -EINVAL;
	/* Only a read notices that a counter has been evicted or disturbed. */
	pmc_group_add(&group, pmc);
	pmc_group_read(&group);
	pmc_group_end(&group);
	status->state = pmc->state;
	status->status = atomic_read(&pmc->status);
	status->backend = pmc->backend;
	status->nr_threads = READ_ONCE(pmc->nr_threads);
	status->overflows = pmc_counters_sum(pmc, PMC_TOTAL_OVERFLOWS);
	status->lost = pmc_counters_sum(pmc, PMC_TOTAL_LOST);
	status->skipped = pmc_counters_sum(pmc, PMC_TOTAL_SKIPPED);
	status->throttled_ns = pmc_counters_sum(pmc, PMC_TOTAL_THROTTLED_NS);
	status->untracked = atomic_long_read(&pmc->untracked);
	status->unmeasured = atomic_long_read(&pmc->unmeasured);
	status->flags = pmc->flags;
	return 0;
}
