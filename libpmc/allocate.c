// SPDX-License-Identifier: BSD-2-Clause
/*
 * Allocates and releases PMCs. An event may have several encodings, such as a
 * fixed counter and a programmable one, and they are offered to the module in
 * turn.
 */
#include "owner.h"

#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>

#undef pmc_allocate

#define LOG_FLAGS   (PMC_F_LOG_PROCCSW | PMC_F_LOG_PROCEXIT)
#define STACK_FLAGS (PMC_F_USERCALLCHAIN | PMC_F_USERSTACK)
#define KNOWN_FLAGS                                              \
	(PMC_F_DESCENDANTS | PMC_F_CALLCHAIN | PMC_F_FREQUENCY | \
	 PMC_F_EV_PMU | LOG_FLAGS | STACK_FLAGS)

static const struct {
	uint32_t flag;
	uint32_t module_flag;
} flag_pairs[] = {
	{ PMC_F_DESCENDANTS, HWPMC_F_DESCENDANTS },
	{ PMC_F_LOG_PROCCSW, HWPMC_F_LOG_SWITCH },
	{ PMC_F_LOG_PROCEXIT, HWPMC_F_LOG_EXIT },
	{ PMC_F_CALLCHAIN, HWPMC_F_CALLCHAIN },
	{ PMC_F_USERCALLCHAIN, HWPMC_F_USERCALLCHAIN },
	{ PMC_F_FREQUENCY, HWPMC_F_FREQUENCY },
};

uint32_t pmc_flags_from_module(uint32_t module_flags)
{
	uint32_t flags = 0;

	for (size_t i = 0; i < PMC_ARRAY_SIZE(flag_pairs); i++)
		if (module_flags & flag_pairs[i].module_flag)
			flags |= flag_pairs[i].flag;
	return flags;
}

static uint32_t flags_for_module(enum pmc_mode mode, uint32_t flags)
{
	uint32_t module_flags = PMC_IS_VIRTUAL_MODE(mode) ? HWPMC_F_SIGIO : 0;

	/* FreeBSD accepts these flags in modes where they mean nothing. */
	if (PMC_IS_SYSTEM_MODE(mode))
		flags &= ~PMC_F_DESCENDANTS;
	if (PMC_IS_COUNTING_MODE(mode))
		flags &= ~PMC_F_CALLCHAIN;
	else
		flags &= ~LOG_FLAGS;
	/* FreeBSD logs a process's total with either flag. */
	if (flags & PMC_F_LOG_PROCCSW)
		flags |= PMC_F_LOG_PROCEXIT;
	if (flags & PMC_F_USERSTACK)
		flags |= PMC_F_USERCALLCHAIN;
	for (size_t i = 0; i < PMC_ARRAY_SIZE(flag_pairs); i++)
		if (flags & flag_pairs[i].flag)
			module_flags |= flag_pairs[i].module_flag;
	return module_flags;
}

static int check_flags(enum pmc_mode mode, uint32_t flags)
{
	if (flags & ~KNOWN_FLAGS)
		return pmc_fail(EINVAL,
				"pmc_allocate has no flag %#x; leave it out",
				flags & ~KNOWN_FLAGS);
	if (flags & LOG_FLAGS && PMC_IS_SYSTEM_MODE(mode))
		return pmc_fail(
			EINVAL,
			"a system PMC cannot log switches or exits; use PMC_MODE_TC");
	if (flags & (STACK_FLAGS | PMC_F_FREQUENCY) &&
	    PMC_IS_COUNTING_MODE(mode))
		return pmc_fail(
			EINVAL,
			"a counting PMC has no frequency or user stack; use a sampling mode");
	if (flags & STACK_FLAGS && !(flags & PMC_F_CALLCHAIN))
		return pmc_fail(
			EINVAL,
			"user stacks need call chains; add PMC_F_CALLCHAIN");
	return 0;
}

static int check_place(enum pmc_mode mode, int cpu)
{
	uint32_t nr_cpus = pmc_owner.cpuinfo.pm_ncpu;

	if ((unsigned int)mode > PMC_MODE_LAST)
		return pmc_fail(
			EINVAL,
			"no mode has the number %d; pass a PMC_MODE_ value",
			mode);
	if (PMC_IS_VIRTUAL_MODE(mode) && cpu != PMC_CPU_ANY)
		return pmc_fail(
			EINVAL,
			"a process PMC follows its targets to every CPU; pass PMC_CPU_ANY");
	/*
	 * An id has twelve bits for the CPU, and all ones means a process PMC.
	 */
	if (nr_cpus > PMC_ID_TO_CPU(PMC_ID_INVALID))
		nr_cpus = PMC_ID_TO_CPU(PMC_ID_INVALID);
	if (PMC_IS_SYSTEM_MODE(mode) && (uint32_t)cpu >= nr_cpus)
		return pmc_fail(
			EINVAL,
			"there is no CPU %d; give a system PMC one from 0 to %u",
			cpu, nr_cpus - 1);
	return 0;
}

static pmc_id_t id_of(const struct hwpmc_allocate *granted)
{
	return PMC_ID_MAKE_ID(granted->cpu, granted->mode, granted->class_id,
			      granted->row);
}

/*
 * Asks the module for one encoding. Returns 0 or the module's errno.
 *
 * An id is made from the row, so a new PMC in the row of one that this process
 * inherited would have the same id. Such a PMC is kept allocated while the
 * request is repeated, which makes the module choose another row.
 */
static int ask(struct hwpmc_allocate *request)
{
	const struct hwpmc_allocate wanted = *request;
	struct hwpmc_handle held[HWPMC_ROWS_MAX];
	size_t nr_held = 0;
	int error;

	for (;; *request = wanted) {
		error = ioctl(pmc_owner.fd, HWPMC_IOC_ALLOCATE, request) ?
				errno :
				0;
		if (error || !pmc_slot_of(id_of(request))->counter)
			break;
		held[nr_held] =
			(struct hwpmc_handle){ sizeof(*held), request->handle };
		if (++nr_held == PMC_ARRAY_SIZE(held)) {
			request->refusal = HWPMC_REFUSAL_NO_COUNTER;
			error = ENOSPC;
			break;
		}
	}
	while (nr_held)
		ioctl(pmc_owner.fd, HWPMC_IOC_RELEASE, &held[--nr_held]);
	return error;
}

/* Returns whether a refusal says only that the machine lacks an encoding. */
static bool is_vague(const struct hwpmc_allocate *refused)
{
	return refused->refusal == HWPMC_REFUSAL_NO_CLASS ||
	       refused->refusal == HWPMC_REFUSAL_BAD_EVENT;
}

/*
 * Puts the alternative that starts at encodings[first] into a request. Returns
 * how many encodings it used: more than one if each is for a type of core,
 * since those go to the module together.
 */
static uint32_t put_alternative(const struct pmc_event_resolution *event,
				uint32_t first, struct hwpmc_allocate *request)
{
	const struct pmc_event_encoding *encoding = &event->encodings[first];

	request->class_id = encoding->class_id;
	if (encoding->core_type == PMC_CORE_ANY) {
		request->flags |= encoding->flags;
		request->counter_mask = encoding->counter_mask;
		request->config = encoding->config;
		request->config1 = encoding->config1;
		return 1;
	}
	for (uint32_t i = first; i < event->nr_encodings; i++, encoding++) {
		uint32_t type = encoding->core_type - PMC_CORE_PERFORMANCE;

		if (encoding->class_id != request->class_id)
			return i - first;
		request->flags |= encoding->flags;
		request->core_types |= 1U << type;
		request->encodings[type] = (struct hwpmc_encoding){
			.config = encoding->config,
			.config1 = encoding->config1,
			.counter_mask = encoding->counter_mask,
		};
	}
	return event->nr_encodings - first;
}

/* Returns a row's disposition as this CPU sees it, or -1 if it has none. */
static int disposition_of(uint32_t row)
{
	struct hwpmc_row_info info = { .size = sizeof(info),
				       .cpu = sched_getcpu(),
				       .row = row };

	if (ioctl(pmc_owner.fd, HWPMC_IOC_ROW_INFO, &info))
		return -1;
	return info.row_flags & HWPMC_ROW_ABSENT ? -1 : (int)info.disposition;
}

/* Returns whether any counter in a class's mask has that disposition. */
static bool has_row(uint32_t class_id, uint32_t counters, int disposition)
{
	const struct pmc_cpuinfo *machine = &pmc_owner.cpuinfo;
	uint32_t row = 0;

	for (uint32_t i = 0; i < machine->pm_nclass; i++) {
		const struct pmc_classinfo *class = &machine->pm_classes[i];

		for (uint32_t j = 0; j < class->pm_num; j++, row++)
			if (class->pm_class == class_id && counters >> j & 1 &&
			    disposition_of(row) == disposition)
				return true;
	}
	return false;
}

/*
 * Returns whether to try a programmable counter before the fixed one.
 *
 * Several owners can allocate one fixed counter, but in direct mode they cannot
 * attach it to the same target, and the targets are not known yet. So if a
 * process PMC has the fixed counter already, a free programmable counter is
 * safer. In shared mode the kernel resolves such a conflict itself.
 */
static bool should_spare_fixed(const struct pmc_event_resolution *event,
			       const struct hwpmc_allocate *request)
{
	const struct pmc_event_encoding *alternatives = event->encodings;
	struct hwpmc_info info = { .size = sizeof(info) };

	return PMC_IS_VIRTUAL_MODE(request->mode) && event->nr_encodings > 1 &&
	       alternatives[0].class_id == PMC_CLASS_IAF &&
	       alternatives[1].class_id == PMC_CLASS_IAP &&
	       has_row(PMC_CLASS_IAF, 1U << (uint8_t)alternatives[0].config,
		       HWPMC_DISP_THREAD) &&
	       !ioctl(pmc_owner.fd, HWPMC_IOC_INFO, &info) &&
	       info.backend == HWPMC_BACKEND_DIRECT &&
	       has_row(PMC_CLASS_IAP, UINT32_MAX, HWPMC_DISP_FREE);
}

/*
 * Takes the first encoding that the module grants. If there is none, reports
 * the most informative refusal.
 */
static int ask_each(const char *spec, const struct pmc_event_resolution *event,
		    struct hwpmc_allocate *request)
{
	const struct hwpmc_allocate common = *request;
	struct hwpmc_allocate closest = common;
	int closest_error = EINVAL;

	if (should_spare_fixed(event, request)) {
		put_alternative(event, 1, request);
		if (!ask(request))
			return 0;
	}
	for (uint32_t i = 0, taken; i < event->nr_encodings; i += taken) {
		int error;

		*request = common;
		taken = put_alternative(event, i, request);
		error = ask(request);
		if (!error)
			return 0;
		if (!i || !is_vague(request) ||
		    closest.refusal == HWPMC_REFUSAL_NO_CLASS) {
			closest = *request;
			closest_error = error;
		}
		if (request->refusal == HWPMC_REFUSAL_NONE)
			break;
	}
	return pmc_fail_allocation(spec, &closest, closest_error);
}

static int allocate(struct pmc_counter *counter,
		    const struct pmc_event_resolution *event,
		    enum pmc_mode mode, int cpu, uint64_t count)
{
	uint32_t flags = counter->flags;
	bool awaits_period = PMC_IS_SAMPLING_MODE(mode) && !count &&
			     !(flags & PMC_F_FREQUENCY);

	if (pmc_owner_open() || check_place(mode, cpu))
		return -1;
	counter->allocation = (struct hwpmc_allocate){
		.size = sizeof(counter->allocation),
		.mode = mode,
		.cpu = cpu,
		.flags = flags_for_module(mode, flags),
		.value = count,
	};
	if (ask_each(counter->spec, event, &counter->allocation))
		return -1;
	counter->id = id_of(&counter->allocation);
	counter->fd = pmc_owner.fd;
	counter->event = event->event;
	if (PMC_IS_SAMPLING_MODE(mode) || flags & LOG_FLAGS)
		counter->flags |= PMC_F_NEEDS_LOGFILE;
	pmc_counter_add(counter);
	/*
	 * Without a period, the ALLOCATE record is put off so that it shows the
	 * one that pmc_set is about to give. A record that is put off, or that
	 * cannot be queued now, is queued before the PMC starts.
	 */
	if (!awaits_period)
		pmc_enqueue_allocations();
	return 0;
}

int pmc_allocate(const char *spec, enum pmc_mode mode, uint32_t flags, int cpu,
		 pmc_id_t *id, uint64_t count)
{
	struct pmc_event_resolution event = { .size = sizeof(event) };
	struct pmc_counter *counter;
	size_t spec_bytes;

	if (!spec || !id)
		return pmc_fail_null();
	if (check_flags(mode, flags) || pmc_event_resolve(spec, NULL, &event))
		return -1;
	spec_bytes = strlen(spec) + 1;
	counter = calloc(1, sizeof(*counter) + spec_bytes);
	if (!counter)
		return pmc_fail_memory();
	memcpy(counter->spec, spec, spec_bytes);
	counter->flags = flags & ~PMC_F_EV_PMU;

	pmc_lock();
	if (allocate(counter, &event, mode, cpu, count)) {
		free(counter);
		return pmc_unlock(-1);
	}
	*id = counter->id;
	return pmc_unlock(0);
}

static int release(struct pmc_counter *counter)
{
	if (!counter)
		return -1;
	/* The PMC is released even if its STATUS record cannot be queued. */
	if (pmc_owner.is_logging && !pmc_enqueue_allocations()) {
		pmc_counter_command(counter, HWPMC_IOC_STOP);
		pmc_enqueue_status(counter);
	}
	pmc_rdpmc_forget(counter);
	if (pmc_counter_command(counter, HWPMC_IOC_RELEASE))
		return pmc_fail_ioctl("release the PMC");
	pmc_counter_remove(counter);
	return 0;
}

int pmc_release(pmc_id_t id)
{
	pmc_lock();
	return pmc_unlock(release(pmc_counter_find_own(id)));
}
