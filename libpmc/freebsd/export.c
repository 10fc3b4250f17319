// SPDX-License-Identifier: BSD-2-Clause
/*
 * Converts the records of a Linux log to FreeBSD's events. Each export function
 * returns 1 if it made an event, 0 if there is none, and -1 if memory ran out.
 */
#include "freebsd/log.h"

#include <string.h>

#define COPY(array, text) pmclog_copy_text(array, sizeof(array), text, SIZE_MAX)

static int made(struct pmclog_ev *event, enum pmclog_type type)
{
	event->pl_type = type;
	return 1;
}

static pmc_id_t id_of(struct pmclog_registry *registry, uint32_t handle)
{
	const struct pmclog_pmc *pmc = pmclog_registry_find(registry, handle);

	return pmc ? pmc->pmcid : PMC_ID_INVALID;
}

static int export_sample(struct pmclog_registry *registry,
			 const struct hwpmc_record_sample *sample,
			 struct pmclog_ev *event)
{
	const struct pmclog_pmc *pmc =
		pmclog_registry_find(registry, sample->handle);
	struct pmclog_ev_callchain *to = &event->pl_u.pl_cc;
	uint32_t stack_flags = PMC_F_USERSTACK | PMC_F_USERCALLCHAIN;

	to->pl_pid = sample->pid;
	to->pl_tid = sample->tid;
	to->pl_pmcid = pmc ? pmc->pmcid : PMC_ID_INVALID;
	to->pl_cpuflags = PMC_CALLCHAIN_TO_CPUFLAGS(
		sample->record.cpu,
		sample->flags & HWPMC_SAMPLE_USER ? PMC_CC_F_USERSPACE : 0);
	to->pl_cpuflags2 = 0;
	to->pl_npc = sample->nr_kernel + sample->nr_user;
	if (sample->nr_kernel && pmc &&
	    (pmc->flags & stack_flags) == PMC_F_USERSTACK)
		to->pl_npc = sample->nr_kernel;
	memcpy(to->pl_pc, pmclog_frames_of(sample), 8 * (size_t)to->pl_npc);
	return made(event, PMCLOG_TYPE_CALLCHAIN);
}

static int export_initialize(const struct pmclog_record_initialize *from,
			     struct pmclog_ev *event)
{
	event->pl_u.pl_i = (struct pmclog_ev_initialize){
		.pl_version = from->version,
		.pl_arch = from->cputype,
		.pl_tsc_freq = from->clock_hz,
		.pl_ts = { from->seconds, from->nanoseconds },
	};
	COPY(event->pl_u.pl_i.pl_cpuid, from->cpuid);
	return made(event, PMCLOG_TYPE_INITIALIZE);
}

void pmclog_make_dynamic(struct pmclog_ev *event)
{
	struct pmclog_ev_pmcallocate from = event->pl_u.pl_a;
	struct pmclog_ev_pmcallocatedyn *to = &event->pl_u.pl_ad;

	COPY(to->pl_evname, from.pl_evname);
	to->pl_event = from.pl_event;
	to->pl_flags = from.pl_flags;
	to->pl_pmcid = from.pl_pmcid;
	event->pl_type = PMCLOG_TYPE_PMCALLOCATEDYN;
}

static int export_allocate(struct pmclog_registry *registry,
			   const struct pmclog_record_allocate *from,
			   struct pmclog_ev *event)
{
	struct pmclog_pmc *pmc = pmclog_registry_add(registry, from->handle);
	const char *name = pmclog_registry_keep(
		registry, pmclog_text_of(from, from->spec_offset));

	if (!pmc || !name)
		return -1;
	pmc->pmcid = from->pmcid;
	pmc->flags = from->flags;
	if (from->module_flags & PMCLOG_ALLOCATE_IMPLIED)
		return 0;
	event->pl_type = PMCLOG_TYPE_PMCALLOCATE;
	event->pl_u.pl_a = (struct pmclog_ev_pmcallocate){
		.pl_evname = name,
		.pl_rate = from->value,
		.pl_event = from->event,
		.pl_flags = from->flags & ~PMC_F_USERSTACK,
		.pl_pmcid = from->pmcid,
	};
	if (from->module_flags & PMCLOG_ALLOCATE_DYNAMIC)
		pmclog_make_dynamic(event);
	return 1;
}

static int export_target(struct pmclog_registry *registry,
			 const struct pmclog_record_attach *from,
			 struct pmclog_ev *event)
{
	pmc_id_t id = id_of(registry, from->handle);

	if (pmclog_type_of(&from->record) == PMCLOG_RECORD_DETACH) {
		event->pl_u.pl_d = (struct pmclog_ev_pmcdetach){ id, from->id };
		return made(event, PMCLOG_TYPE_PMCDETACH);
	}
	event->pl_u.pl_t.pl_pmcid = id;
	event->pl_u.pl_t.pl_pid = from->id;
	COPY(event->pl_u.pl_t.pl_pathname,
	     pmclog_text_of(from, from->path_offset));
	return made(event, PMCLOG_TYPE_PMCATTACH);
}

static int export_count(struct pmclog_registry *registry,
			const struct hwpmc_record_count *from,
			struct pmclog_ev *event)
{
	pmc_id_t id = id_of(registry, from->handle);

	switch (pmclog_type_of(&from->record)) {
	case HWPMC_RECORD_SLICE:
		event->pl_u.pl_c = (struct pmclog_ev_proccsw){ from->pid,
							       from->tid, id,
							       from->value };
		return made(event, PMCLOG_TYPE_PROCCSW);
	case HWPMC_RECORD_TOTAL:
		event->pl_u.pl_e = (struct pmclog_ev_procexit){ from->pid, id,
								from->value };
		return made(event, PMCLOG_TYPE_PROCEXIT);
	default:
		event->pl_u.pl_d =
			(struct pmclog_ev_pmcdetach){ id, from->pid };
		return made(event, PMCLOG_TYPE_PMCDETACH);
	}
}

static int export_map(const struct hwpmc_record_map *from,
		      struct pmclog_ev *event)
{
	const char *path = pmclog_text_of(from, from->path_offset);

	/*
	 * FreeBSD logs neither anonymous code nor the mappings that an exec
	 * implies.
	 */
	if (from->flags & (PMCLOG_MAP_LOAD_BIAS | PMCLOG_MAP_ENTRY) ||
	    (!*path && !(from->flags & PMCLOG_MAP_TEXT_START)))
		return 0;
	event->pl_u.pl_mi.pl_pid = from->pid;
	event->pl_u.pl_mi.pl_start = from->start;
	COPY(event->pl_u.pl_mi.pl_pathname, path);
	return made(event, PMCLOG_TYPE_MAP_IN);
}

/*
 * Returns the type of a task record's event number step, or 0 past the last.
 * One Linux record can stand for FreeBSD's events for the process and for the
 * thread.
 */
static unsigned int task_event_type(const struct hwpmc_record_task *task,
				    unsigned int step)
{
	static const uint8_t fork_events[] = { PMCLOG_TYPE_PROCFORK,
					       PMCLOG_TYPE_PROC_CREATE,
					       PMCLOG_TYPE_THR_CREATE };

	switch (pmclog_type_of(&task->record)) {
	case HWPMC_RECORD_FORK:
		if (task->tid == task->pid)
			return step < sizeof(fork_events) ? fork_events[step] :
							    0;
		return step ? 0 : PMCLOG_TYPE_THR_CREATE;
	case HWPMC_RECORD_EXEC:
		if (task->flags & HWPMC_TASK_EXISTING)
			return step ? 0 : PMCLOG_TYPE_PROC_CREATE;
		return step ? 0 : PMCLOG_TYPE_PROCEXEC;
	case HWPMC_RECORD_NAME:
		return step ? 0 : PMCLOG_TYPE_THR_CREATE;
	default:
		if (step == 1 && task->flags & HWPMC_TASK_LAST)
			return PMCLOG_TYPE_SYSEXIT;
		return step ? 0 : PMCLOG_TYPE_THR_EXIT;
	}
}

static struct pmclog_task_origin origin_of(const struct hwpmc_record_task *task,
					   unsigned int step)
{
	struct pmclog_task_origin origin = { 0 };
	const char *end = (const char *)task + pmclog_length_of(&task->record);

	if (task->flags & PMCLOG_TASK_FREEBSD) {
		if (!step)
			memcpy(&origin, end - sizeof(origin), sizeof(origin));
		return origin;
	}
	origin.type = task_event_type(task, step);
	if (origin.type == PMCLOG_TYPE_PROCEXEC)
		origin.word = PMC_ID_INVALID;
	else if (task->flags & HWPMC_TASK_KERNEL)
		origin.word = PMCLOG_P_KPROC;
	COPY(origin.name, task->name);
	return origin;
}

static int export_task(const struct hwpmc_record_task *task, unsigned int step,
		       struct pmclog_ev *event)
{
	struct pmclog_task_origin origin = origin_of(task, step);
	__typeof__(event->pl_u) *u = &event->pl_u;

	switch (origin.type) {
	case PMCLOG_TYPE_PROCFORK:
		u->pl_f = (struct pmclog_ev_procfork){ task->parent_pid,
						       task->pid };
		break;
	case PMCLOG_TYPE_PROC_CREATE:
		u->pl_pc.pl_pid = task->pid;
		u->pl_pc.pl_flags = origin.word;
		COPY(u->pl_pc.pl_pcomm, origin.name);
		break;
	case PMCLOG_TYPE_THR_CREATE:
		u->pl_tc.pl_tid = task->tid;
		u->pl_tc.pl_pid = task->pid;
		u->pl_tc.pl_flags = origin.word;
		COPY(u->pl_tc.pl_tdname, origin.name);
		break;
	case PMCLOG_TYPE_PROCEXEC:
		u->pl_x.pl_pid = task->pid;
		u->pl_x.pl_pmcid = origin.word;
		u->pl_x.pl_baseaddr = origin.base;
		u->pl_x.pl_dynaddr = origin.dyn;
		COPY(u->pl_x.pl_pathname,
		     pmclog_text_of(task, task->path_offset));
		break;
	case PMCLOG_TYPE_THR_EXIT:
		u->pl_te.pl_tid = task->tid;
		break;
	case PMCLOG_TYPE_SYSEXIT:
		u->pl_se.pl_pid = task->pid;
		break;
	default:
		return 0;
	}
	return made(event, origin.type);
}

static int export_simple(const struct hwpmc_record *record,
			 struct pmclog_ev *event)
{
	const struct hwpmc_record_lost *lost = (const void *)record;
	const struct pmclog_record_unmap *unmap = (const void *)record;
	const struct pmclog_record_userdata *userdata = (const void *)record;

	switch (pmclog_type_of(record)) {
	case PMCLOG_RECORD_CLOSE:
		return made(event, PMCLOG_TYPE_CLOSELOG);
	case HWPMC_RECORD_LOST:
		event->pl_u.pl_dn =
			(struct pmclog_ev_dropnotify){ lost->samples,
						       lost->others };
		return made(event, PMCLOG_TYPE_DROPNOTIFY);
	case PMCLOG_RECORD_UNMAP:
		event->pl_u.pl_mo = (struct pmclog_ev_map_out){ unmap->pid,
								unmap->start,
								unmap->end };
		return made(event, PMCLOG_TYPE_MAP_OUT);
	case PMCLOG_RECORD_USERDATA:
		event->pl_u.pl_u.pl_userdata = userdata->value;
		return made(event, PMCLOG_TYPE_USERDATA);
	default:
		return 0;
	}
}

int pmclog_export(struct pmclog_registry *registry,
		  const struct hwpmc_record *record, unsigned int step,
		  struct pmclog_ev *event)
{
	unsigned int type = pmclog_type_of(record);
	const void *from = record;

	event->pl_tsc = record->time_ns;
	event->pl_ts = (struct timespec){ .tv_sec = record->time_ns };
	if (type >= HWPMC_RECORD_FORK && type <= HWPMC_RECORD_EXIT)
		return export_task(from, step, event);
	if (step)
		return 0;
	switch (type) {
	case HWPMC_RECORD_SAMPLE:
		return export_sample(registry, from, event);
	case PMCLOG_RECORD_INITIALIZE:
		return export_initialize(from, event);
	case PMCLOG_RECORD_ALLOCATE:
		return export_allocate(registry, from, event);
	case PMCLOG_RECORD_ATTACH:
	case PMCLOG_RECORD_DETACH:
		return export_target(registry, from, event);
	case HWPMC_RECORD_SLICE:
	case HWPMC_RECORD_TOTAL:
	case HWPMC_RECORD_DENIED:
		return export_count(registry, from, event);
	case HWPMC_RECORD_MAP:
		return export_map(from, event);
	default:
		return export_simple(record, event);
	}
}
