// SPDX-License-Identifier: BSD-2-Clause
/* Starts, stops or reads several PMCs with one request to the module. */
#include "owner.h"

#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/param.h>

/*
 * A START record was queued for each of these members before the group failed
 * to start. Queues a STOP for each one that is not running.
 */
static void enqueue_missed_stops(const struct pmc_member *members, size_t count)
{
	int error = errno;

	for (size_t i = 0; i < count; i++) {
		struct hwpmc_status status = { .size = sizeof(status) };
		const struct pmc_counter *counter =
			pmc_counter_find_own(members[i].id);

		if (!pmc_counter_status(counter, &status) &&
		    status.state != HWPMC_STATE_RUNNING)
			pmc_enqueue_run(counter, PMCLOG_RECORD_STOP);
	}
	errno = error;
}

/* Fills in the members' handles and, for a start, prepares each PMC. */
static int prepare(enum hwpmc_group_action action, struct pmc_member *members,
		   struct hwpmc_member *handles, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		struct pmc_counter *counter =
			pmc_counter_find_own(members[i].id);

		if (!counter || (action == HWPMC_GROUP_START &&
				 pmc_counter_prepare_start(counter))) {
			members[i].error = errno;
			if (action == HWPMC_GROUP_START)
				enqueue_missed_stops(members, i);
			return -1;
		}
		handles[i].handle = counter->allocation.handle;
	}
	return 0;
}

static int fail_member(enum hwpmc_group_action action,
		       struct pmc_member *members, size_t index)
{
	int error = errno;
	const struct pmc_counter *counter =
		pmc_counter_find_own(members[index].id);
	bool is_repeated = false;

	for (size_t i = 0; i < index; i++)
		is_repeated |= members[i].id == members[index].id;
	errno = error;
	if (is_repeated)
		pmc_fail(EINVAL, "%s is in the group twice; name each PMC once",
			 counter->spec);
	else if (action == HWPMC_GROUP_START)
		pmc_counter_fail_start(counter);
	else
		pmc_counter_fail_stop(counter);
	members[index].error = errno;
	return -1;
}

static int take_counts(struct pmc_member *members,
		       const struct hwpmc_member *handles, size_t count)
{
	int result = 0;

	for (size_t i = 0; i < count; i++) {
		uint32_t wrong_bits = handles[i].status &
				      HWPMC_STATUS_WRONG_COUNT;

		members[i].value = handles[i].value;
		if (wrong_bits) {
			result = pmc_fail(EIO, "%s",
					  pmc_describe_status(wrong_bits &
							      -wrong_bits));
			members[i].error = EIO;
		}
	}
	return result;
}

/* Failures are ignored, because the PMCs have stopped in any case. */
static void enqueue_stops(const struct pmc_member *members, size_t count)
{
	for (size_t i = 0; i < count; i++)
		pmc_enqueue_run(pmc_counter_find_own(members[i].id),
				PMCLOG_RECORD_STOP);
}

static int ask(struct hwpmc_group *request, struct pmc_member *members,
	       struct hwpmc_member *handles, uint64_t *time_ns)
{
	size_t count = request->nr_members;

	if (prepare(request->action, members, handles, count))
		return -1;
	request->size = sizeof(*request);
	request->members = (uintptr_t)handles;
	request->failed = count;
	if (ioctl(pmc_owner.fd, HWPMC_IOC_GROUP, request)) {
		if (request->action == HWPMC_GROUP_START)
			enqueue_missed_stops(members, count);
		return request->failed < count ?
			       fail_member(request->action, members,
					   request->failed) :
			       pmc_fail_ioctl("use the group of PMCs");
	}
	if (time_ns)
		*time_ns = request->time_ns;
	if (request->action == HWPMC_GROUP_STOP)
		enqueue_stops(members, count);
	return request->action == HWPMC_GROUP_READ ?
		       take_counts(members, handles, count) :
		       0;
}

static int act(struct hwpmc_group request, struct pmc_member *members,
	       size_t count, uint64_t *time_ns)
{
	struct hwpmc_member *handles;
	int result;

	if (!members)
		return pmc_fail_null();
	request.nr_members = count;
	if (!count || request.nr_members != count)
		return pmc_fail(
			EINVAL,
			"a group cannot have %zu members; give at least one, and each PMC once",
			count);
	for (size_t i = 0; i < count; i++)
		members[i].error = 0;
	handles = calloc(count, sizeof(*handles));
	if (!handles)
		return pmc_fail_memory();
	pmc_lock();
	result = pmc_unlock(ask(&request, members, handles, time_ns));
	free(handles);
	return result;
}

int pmc_group_start(struct pmc_member *members, size_t count, uint64_t limit_ns,
		    uint64_t *time_ns)
{
	struct hwpmc_group request = { .action = HWPMC_GROUP_START,
				       .limit_ns = MIN(limit_ns, INT64_MAX) };

	return act(request, members, count, time_ns);
}

int pmc_group_stop(struct pmc_member *members, size_t count, uint64_t *time_ns)
{
	struct hwpmc_group request = { .action = HWPMC_GROUP_STOP };

	return act(request, members, count, time_ns);
}

int pmc_group_read(struct pmc_member *members, size_t count, uint64_t *time_ns)
{
	struct hwpmc_group request = { .action = HWPMC_GROUP_READ };

	return act(request, members, count, time_ns);
}
