// SPDX-License-Identifier: BSD-2-Clause
/*
 * Builds the records that come from libpmc's calls and not from the rings, such
 * as ALLOCATE and the snapshot of a target's mappings. They go into the ring
 * reader's queue and are merged with the rings by time, so that no call has to
 * wait for the log's descriptor.
 */
#include "owner.h"
#include "rings.h"

#include <limits.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

#define SNAPSHOT_BYTES	   (256U << 10)
#define SNAPSHOT_BYTES_MAX (64U << 20)
#define QUEUE_BYTES_MAX	   (64U << 20)

/* Records are built here. The owner's lock guards it. */
static struct pmc_buffer scratch;

static int enqueue_scratch(void)
{
	int result = pmc_rings_enqueue(pmc_owner.rings,
				       pmc_buffer_front(&scratch),
				       pmc_buffer_bytes(&scratch));

	scratch.start = scratch.end = 0;
	return result;
}

/*
 * Returns whether a target is a process of the user who records. That never
 * holds for root, whose processes can change to any user.
 */
static bool is_own(struct pmc_target target)
{
	struct stat process;
	char folder[32];

	snprintf(folder, sizeof(folder), "/proc/%d", target.id);
	return target.kind != HWPMC_TARGET_CGROUP && geteuid() &&
	       !stat(folder, &process) && process.st_uid == geteuid();
}

int pmc_enqueue_target(const struct pmc_counter *counter, unsigned int type,
		       struct pmc_target target)
{
	struct pmclog_record_attach *record;
	char link[32], program[PATH_MAX] = "";
	const char *path = counter->cgroup ?: program;

	if (!pmc_owner.is_logging)
		return 0;
	if (target.kind != HWPMC_TARGET_CGROUP &&
	    type == PMCLOG_RECORD_ATTACH) {
		snprintf(link, sizeof(link), "/proc/%d/exe", target.id);
		if (readlink(link, program, sizeof(program) - 1) < 0)
			path = "unknown";
	}
	record = PMC_BUFFER_ADD_TEXT(&scratch, type, pmclog_record_attach,
				     path_offset, path, pmc_now_ns());
	if (!record)
		return -1;
	record->handle = counter->allocation.handle;
	record->id = target.id;
	record->kind = target.kind;
	record->flags = is_own(target) ? PMCLOG_ATTACH_OWN : 0;
	return enqueue_scratch();
}

static int enqueue_allocation(struct pmc_counter *counter)
{
	const struct pmc_target *targets = pmc_buffer_front(&counter->targets);
	size_t count = pmc_buffer_bytes(&counter->targets) / sizeof(*targets);
	struct pmclog_record_allocate *record;

	record = PMC_BUFFER_ADD_TEXT(&scratch, PMCLOG_RECORD_ALLOCATE,
				     pmclog_record_allocate, spec_offset,
				     counter->spec, pmc_now_ns());
	if (!record)
		return -1;
	record->handle = counter->allocation.handle;
	record->pmcid = counter->id;
	record->event = counter->event;
	record->flags = counter->flags &
			~(PMC_F_ATTACHED_TO_OWNER | PMC_F_ATTACH_DONE);
	if (counter->allocation.flags & HWPMC_F_FREQUENCY)
		record->flags |= PMC_F_FREQUENCY;
	record->value = counter->allocation.value;
	record->module_flags = counter->allocation.flags;
	record->backend = counter->allocation.backend;
	if (enqueue_scratch())
		return -1;
	counter->is_in_log = true;
	for (size_t i = 0; i < count; i++)
		if (pmc_enqueue_target(counter, PMCLOG_RECORD_ATTACH,
				       targets[i]))
			return -1;
	return 0;
}

int pmc_enqueue_allocations(void)
{
	struct pmc_counter *counter, *first = NULL;

	if (!pmc_owner.is_logging)
		return 0;
	/*
	 * PMCs are logged oldest first, so those not yet logged are at the end.
	 */
	TAILQ_FOREACH_REVERSE(counter, &pmc_owner.counters, pmc_counters,
			      link) {
		if (counter->is_in_log || counter->is_inherited)
			break;
		first = counter;
	}
	for (counter = first; counter; counter = TAILQ_NEXT(counter, link))
		if (enqueue_allocation(counter))
			return -1;
	return 0;
}

int pmc_enqueue_run(const struct pmc_counter *counter, unsigned int type)
{
	struct pmclog_record_run *record;

	if (!pmc_owner.is_logging || !counter->is_in_log ||
	    counter->is_inherited || !pmc_counter_samples(counter))
		return 0;
	record = pmc_buffer_add_record(&scratch, type, sizeof(*record),
				       pmc_now_ns());
	if (!record)
		return -1;
	record->handle = counter->allocation.handle;
	return enqueue_scratch();
}

int pmc_enqueue_status(const struct pmc_counter *counter)
{
	struct hwpmc_status status = { .size = sizeof(status) };
	struct hwpmc_value count = { .size = sizeof(count),
				     .handle = counter->allocation.handle };
	struct pmclog_record_status *record;

	if (!pmc_owner.is_logging)
		return 0;
	if (pmc_counter_status(counter, &status))
		return -1;
	if (ioctl(counter->fd, HWPMC_IOC_READ, &count))
		return pmc_fail_ioctl("read the PMC");
	record = pmc_buffer_add_record(&scratch, PMCLOG_RECORD_STATUS,
				       sizeof(*record), pmc_now_ns());
	if (!record)
		return -1;
	record->handle = status.handle;
	record->status = status.status;
	record->count = count.value;
	record->overflows = status.overflows;
	record->lost = status.lost;
	record->skipped = status.skipped;
	record->throttled_ns = status.throttled_ns;
	record->untracked = status.untracked;
	return enqueue_scratch();
}

int pmc_enqueue_userdata(uint32_t value)
{
	struct pmclog_record_userdata *record;

	if (pmc_rings_queued_bytes(pmc_owner.rings) > QUEUE_BYTES_MAX)
		return pmc_fail(
			ENOMEM,
			"the log's reader has fallen 64 MiB behind; let it catch up");
	record = pmc_buffer_add_record(&scratch, PMCLOG_RECORD_USERDATA,
				       sizeof(*record), pmc_now_ns());
	if (!record)
		return -1;
	record->value = value;
	return enqueue_scratch();
}

static int take_snapshot(const struct pmc_counter *counter)
{
	struct hwpmc_snapshot request = {
		.size = sizeof(request), .handle = counter->allocation.handle
	};
	uint32_t room = SNAPSHOT_BYTES;

	while (request.next_pid != -1) {
		request.buffer = (uintptr_t)pmc_buffer_reserve(&scratch, room);
		request.buffer_bytes = room;
		if (!request.buffer)
			return -1;
		if (!ioctl(counter->fd, HWPMC_IOC_SNAPSHOT, &request)) {
			scratch.end += request.buffer_bytes;
			if (enqueue_scratch())
				return -1;
		} else if (errno == EMSGSIZE && room < SNAPSHOT_BYTES_MAX) {
			room *= 4;
		} else if (errno != EINTR) {
			return pmc_fail_ioctl("list the targets' mappings");
		}
	}
	return 0;
}

static bool covers_everything(const struct pmc_counter *counter)
{
	return pmc_counter_is_system(counter) && !counter->cgroup;
}

/*
 * Returns whether a snapshot of the whole system was taken. The rings have
 * reported every change since then, so no PMC needs another.
 */
static bool has_system_snapshot(void)
{
	const struct pmc_counter *counter;

	TAILQ_FOREACH(counter, &pmc_owner.counters, link)
		if (counter->has_snapshot && covers_everything(counter))
			return true;
	return false;
}

int pmc_enqueue_snapshot(struct pmc_counter *counter)
{
	int result = 0;

	if (!pmc_counter_samples(counter) || counter->has_snapshot)
		return 0;
	if (!has_system_snapshot()) {
		result = take_snapshot(counter);
		pmc_buffer_free(&scratch);
	}
	counter->has_snapshot = !result;
	return result;
}
