// SPDX-License-Identifier: BSD-2-Clause
#include <errno.h>

#include <pmc_event.h>

#include "driver.h"

void driver_open(void)
{
	if (pmc_init())
		die(EX_UNAVAILABLE, "%s", pmc_last_error());
}

void driver_die(void)
{
	die(EX_OSERR, "%s", pmc_last_error());
}

/* All zero for a bad spec: its allocation will say what is wrong. */
static struct pmc_event_encoding encoding_of(const char *spec)
{
	struct pmc_event_resolution resolution = { .size = sizeof(resolution) };

	if (pmc_event_resolve(spec, NULL, &resolution))
		return (struct pmc_event_encoding){ 0 };
	return resolution.encodings[0];
}

bool driver_needs_shared(const char *spec)
{
	struct pmc_event_encoding encoding = encoding_of(spec);

	return encoding.flags & HWPMC_F_PRECISE || encoding.config1;
}

struct hwpmc_allocate driver_allocation(pmc_id_t id)
{
	struct hwpmc_allocate allocation = { .size = sizeof(allocation) };

	if (pmc_get_allocation(id, &allocation))
		driver_die();
	return allocation;
}

struct hwpmc_status driver_status(pmc_id_t id)
{
	struct hwpmc_status status = { .size = sizeof(status) };

	if (pmc_get_status(id, &status))
		driver_die();
	return status;
}

size_t driver_drop_failed(struct pmc_member *members, size_t count)
{
	size_t kept = 0;

	for (size_t i = 0; i < count; i++)
		if (!members[i].error)
			members[kept++] = members[i];
	if (kept == count)
		driver_die();
	return kept;
}

uint64_t driver_stop(struct pmc_member *members, size_t count)
{
	uint64_t time_ns = monotonic_ns();

	/* It fails only for a PMC that is not counting anyway. */
	while (count && pmc_group_stop(members, count, &time_ns))
		count = driver_drop_failed(members, count);
	return time_ns;
}

uint64_t driver_read(struct pmc_member *members, size_t count)
{
	uint64_t time_ns = monotonic_ns();

	if (count && pmc_group_read(members, count, &time_ns) && errno != EIO)
		driver_die();
	return time_ns;
}

bool driver_is_complete(const struct pmc_member *member)
{
	return !member->error && !(driver_status(member->id).status &
				   (HWPMC_STATUS_GAP | HWPMC_STATUS_DENIED));
}

bool driver_forced_user_mode(pmc_id_t id, const char *spec)
{
	const uint32_t modes = HWPMC_F_USER | HWPMC_F_KERNEL;

	return (driver_allocation(id).flags & modes) == HWPMC_F_USER &&
	       !(encoding_of(spec).flags & modes);
}

void driver_tell_user_mode(void)
{
	struct hwpmc_info info = { .size = sizeof(info) };
	bool locked = !pmc_get_info(&info) &&
		      info.flags & HWPMC_INFO_PRIVILEGED;

	warning("only user mode was measured, because %s; add ,usr to an event to ask for just that",
		locked ? "the kernel is locked down" :
			 "the kernel needs root or CAP_PERFMON");
}

uint32_t driver_tell_status(pmc_id_t id, const char *spec, uint32_t told)
{
	uint32_t news = driver_status(id).status &
			~(told | HWPMC_STATUS_NO_TARGETS);

	for (uint32_t bit = 1; bit; bit <<= 1)
		if (news & bit)
			warning("%s: %s", spec, pmc_describe_status(bit));
	return news;
}
