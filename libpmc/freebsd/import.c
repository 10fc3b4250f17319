// SPDX-License-Identifier: BSD-2-Clause
/* Converts FreeBSD's events to the records of a Linux log. */
#include "freebsd/log.h"

#include <stdio.h>
#include <string.h>

struct import {
	struct pmclog_registry *registry;
	const struct pmclog_dialect *dialect;
	const struct pmclog_ev *event;
	struct pmc_buffer *out;
	uint64_t time_ns;
};

static int done(const void *record)
{
	return record ? 0 : -1;
}

static void *add(const struct import *import, unsigned int type, size_t bytes)
{
	return pmc_buffer_add_record(import->out, type, bytes, import->time_ns);
}

static int add_initialize(const struct import *import)
{
	const struct pmclog_ev_initialize *from = &import->event->pl_u.pl_i;
	struct pmclog_record_initialize *to;

	to = add(import, PMCLOG_RECORD_INITIALIZE, sizeof(*to));
	if (!to)
		return -1;
	to->version = from->pl_version;
	to->cputype = from->pl_arch;
	to->clock_hz = PMCLOG_NS_PER_SECOND;
	to->seconds = from->pl_ts.tv_sec;
	to->nanoseconds = from->pl_ts.tv_nsec;
	memcpy(to->cpuid, from->pl_cpuid, strlen(from->pl_cpuid));
	return 0;
}

static struct pmclog_pmc *add_allocate(const struct import *import,
				       const struct pmclog_ev_pmcallocate *from,
				       uint32_t module_flags)
{
	struct pmclog_record_allocate *to;
	struct pmclog_pmc *pmc;

	pmc = pmclog_registry_add(import->registry, from->pl_pmcid);
	to = PMC_BUFFER_ADD_TEXT(import->out, PMCLOG_RECORD_ALLOCATE,
				 pmclog_record_allocate, spec_offset,
				 from->pl_evname, import->time_ns);
	if (!pmc || !to)
		return NULL;
	to->handle = pmc->handle = ++import->registry->nr_handles;
	to->pmcid = from->pl_pmcid;
	to->event = from->pl_event;
	to->flags = from->pl_flags;
	to->value = from->pl_rate;
	to->module_flags = module_flags;
	pmc->weight = from->pl_rate ? from->pl_rate : 1;
	return pmc;
}

static int add_dynamic(const struct import *import)
{
	const struct pmclog_ev_pmcallocatedyn *from =
		&import->event->pl_u.pl_ad;
	struct pmclog_ev_pmcallocate allocate = {
		.pl_evname = from->pl_evname,
		.pl_event = from->pl_event,
		.pl_flags = from->pl_flags,
		.pl_pmcid = from->pl_pmcid,
	};

	return done(add_allocate(import, &allocate, PMCLOG_ALLOCATE_DYNAMIC));
}

/*
 * Returns the PMC with an id. FreeBSD logs no PMCALLOCATE for a PMC that is
 * older than the log, so an unknown id gets an implied ALLOCATE record.
 */
static struct pmclog_pmc *find_pmc(const struct import *import, pmc_id_t id)
{
	struct pmclog_pmc *pmc = pmclog_registry_find(import->registry, id);
	char name[PMC_NAME_MAX];
	struct pmclog_ev_pmcallocate implied = { .pl_evname = name,
						 .pl_pmcid = id };

	if (pmc)
		return pmc;
	snprintf(name, sizeof(name), "%s#?",
		 pmc_name_of_class(PMC_ID_TO_CLASS(id)));
	return add_allocate(import, &implied, PMCLOG_ALLOCATE_IMPLIED);
}

static int add_sample(const struct import *import)
{
	const struct pmclog_ev_callchain *from = &import->event->pl_u.pl_cc;
	const struct pmclog_pmc *pmc = find_pmc(import, from->pl_pmcid);
	size_t bytes = 8 * (size_t)from->pl_npc;
	struct hwpmc_record_sample *to;

	to = pmc ? add(import, HWPMC_RECORD_SAMPLE, sizeof(*to) + bytes) : NULL;
	if (!to)
		return -1;
	to->record.cpu = PMC_CALLCHAIN_CPUFLAGS_TO_CPU(from->pl_cpuflags);
	to->handle = pmc->handle;
	to->pid = from->pl_pid;
	to->tid = from->pl_tid;
	to->weight = pmc->weight;
	to->frames_offset = sizeof(*to);
	memcpy(to + 1, from->pl_pc, bytes);
	if (PMC_CALLCHAIN_CPUFLAGS_TO_USERMODE(from->pl_cpuflags)) {
		to->flags = HWPMC_SAMPLE_USER;
	} else {
		/*
		 * Only an address's top bit shows where the kernel's frames
		 * end.
		 */
		do
			to->nr_kernel++;
		while (to->nr_kernel < from->pl_npc &&
		       from->pl_pc[to->nr_kernel] >> 63);
	}
	to->nr_user = from->pl_npc - to->nr_kernel;
	return 0;
}

static int add_target(const struct import *import, unsigned int type,
		      pmc_id_t id, pid_t pid, const char *path)
{
	const struct pmclog_pmc *pmc = find_pmc(import, id);
	struct pmclog_record_attach *to;

	if (!pmc)
		return -1;
	to = PMC_BUFFER_ADD_TEXT(import->out, type, pmclog_record_attach,
				 path_offset, path, import->time_ns);
	if (!to)
		return -1;
	to->handle = pmc->handle;
	to->id = pid;
	return 0;
}

static int add_count(const struct import *import, unsigned int type,
		     pmc_id_t id, pid_t pid, pid_t tid, uint64_t value)
{
	const struct pmclog_pmc *pmc = find_pmc(import, id);
	struct hwpmc_record_count *to;

	to = pmc ? add(import, type, sizeof(*to)) : NULL;
	if (!to)
		return -1;
	to->handle = pmc->handle;
	to->pid = pid;
	to->tid = tid;
	to->value = value;
	return 0;
}

static int add_map(const struct import *import, pid_t pid, uint64_t start,
		   uint32_t flags, const char *path)
{
	struct hwpmc_record_map *to;

	to = PMC_BUFFER_ADD_TEXT(import->out, HWPMC_RECORD_MAP,
				 hwpmc_record_map, path_offset, path,
				 import->time_ns);
	if (!to)
		return -1;
	to->pid = pid;
	to->start = start;
	to->flags = flags;
	return 0;
}

static int add_unmap(const struct import *import)
{
	const struct pmclog_ev_map_out *from = &import->event->pl_u.pl_mo;
	struct pmclog_record_unmap *to;

	to = add(import, PMCLOG_RECORD_UNMAP, sizeof(*to));
	if (!to)
		return -1;
	to->pid = from->pl_pid;
	to->start = from->pl_start;
	to->end = from->pl_end;
	return 0;
}

static int add_userdata(const struct import *import)
{
	struct pmclog_record_userdata *to;

	to = add(import, PMCLOG_RECORD_USERDATA, sizeof(*to));
	if (to)
		to->value = import->event->pl_u.pl_u.pl_userdata;
	return done(to);
}

struct task {
	unsigned int type;
	pid_t pid;
	pid_t tid;
	pid_t parent;
	uint32_t flags;
	const char *name;
	const char *path;
	struct pmclog_task_origin origin;
};

static int add_task(const struct import *import, struct task *task)
{
	size_t path_bytes = task->path ? strlen(task->path) + 1 : 0;
	const char *name = task->name ? task->name : "";
	struct pmclog_task_origin *origin = &task->origin;
	struct hwpmc_record_task *to;

	to = add(import, task->type,
		 sizeof(*to) + path_bytes + sizeof(*origin));
	if (!to)
		return -1;
	to->pid = task->pid;
	to->tid = task->tid;
	to->parent_pid = to->parent_tid = task->parent;
	to->flags = task->flags | PMCLOG_TASK_FREEBSD;
	pmclog_copy_text(to->name, sizeof(to->name), name, SIZE_MAX);
	if (task->path) {
		to->path_offset = sizeof(*to);
		memcpy(to + 1, task->path, path_bytes);
	}
	origin->type = import->event->pl_type;
	pmclog_copy_text(origin->name, sizeof(origin->name), name, SIZE_MAX);
	memcpy((char *)to + pmclog_length_of(&to->record) - sizeof(*origin),
	       origin, sizeof(*origin));
	return 0;
}

static int add_name(const struct import *import, pid_t pid, pid_t tid,
		    uint32_t flags, const char *name)
{
	struct task task = {
		.type = HWPMC_RECORD_NAME,
		.pid = pid,
		.tid = tid,
		.flags = flags & PMCLOG_P_KPROC ? HWPMC_TASK_KERNEL : 0,
		.name = name,
		.origin.word = flags,
	};

	return add_task(import, &task);
}

static int add_fork(const struct import *import)
{
	const struct pmclog_ev_procfork *from = &import->event->pl_u.pl_f;
	struct task task = {
		.type = HWPMC_RECORD_FORK,
		.pid = from->pl_newpid,
		.tid = from->pl_newpid,
		.parent = from->pl_oldpid,
	};

	return add_task(import, &task);
}

static int add_exit(const struct import *import, pid_t pid, pid_t tid,
		    uint32_t flags)
{
	struct task task = { .type = HWPMC_RECORD_EXIT,
			     .pid = pid,
			     .tid = tid,
			     .flags = flags };

	return add_task(import, &task);
}

/* An exec implies the mappings of the program and of its interpreter. */
static int add_exec(const struct import *import)
{
	const struct pmclog_ev_procexec *from = &import->event->pl_u.pl_x;
	bool is_entry = import->dialect->major < 10;
	const char *path = from->pl_pathname, *slash = strrchr(path, '/');
	struct task task = {
		.type = HWPMC_RECORD_EXEC,
		.pid = from->pl_pid,
		.tid = from->pl_pid,
		.flags = is_entry ? PMCLOG_TASK_ENTRY : 0,
		.name = slash ? slash + 1 : path,
		.path = path,
		.origin = { .word = from->pl_pmcid,
			    .base = from->pl_baseaddr,
			    .dyn = from->pl_dynaddr },
	};

	if (add_task(import, &task) ||
	    add_map(import, from->pl_pid, from->pl_dynaddr,
		    PMCLOG_MAP_LOAD_BIAS, path))
		return -1;
	if (!from->pl_baseaddr)
		return 0;
	return add_map(import, from->pl_pid, from->pl_baseaddr,
		       PMCLOG_MAP_INTERP | (is_entry ? PMCLOG_MAP_ENTRY :
						       PMCLOG_MAP_LOAD_BIAS),
		       path);
}

/*
 * Except on x86, FreeBSD logs no frequency, and ticks are taken for
 * nanoseconds.
 */
static uint64_t nanoseconds(uint64_t ticks, uint64_t hz)
{
	if (!hz)
		return ticks;
	return ticks / hz * PMCLOG_NS_PER_SECOND +
	       ticks % hz * PMCLOG_NS_PER_SECOND / hz;
}

int pmclog_import(struct pmclog_registry *registry,
		  const struct pmclog_dialect *dialect,
		  const struct pmclog_ev *event, struct pmc_buffer *out)
{
	const struct import *import = &(
		struct import){ registry, dialect, event, out,
				nanoseconds(event->pl_tsc, dialect->clock_hz) };
	const __typeof__(event->pl_u) *u = &event->pl_u;

	switch (event->pl_type) {
	case PMCLOG_TYPE_CALLCHAIN:
		return add_sample(import);
	case PMCLOG_TYPE_CLOSELOG:
		return done(add(import, PMCLOG_RECORD_CLOSE,
				sizeof(struct hwpmc_record)));
	case PMCLOG_TYPE_DROPNOTIFY:
		return done(add(import, HWPMC_RECORD_LOST,
				sizeof(struct hwpmc_record_lost)));
	case PMCLOG_TYPE_INITIALIZE:
		return add_initialize(import);
	case PMCLOG_TYPE_PMCALLOCATE:
		return done(add_allocate(
			import, &u->pl_a,
			dialect->major == 10 ? PMCLOG_ALLOCATE_CODED : 0));
	case PMCLOG_TYPE_PMCALLOCATEDYN:
		return add_dynamic(import);
	case PMCLOG_TYPE_PMCATTACH:
		return add_target(import, PMCLOG_RECORD_ATTACH,
				  u->pl_t.pl_pmcid, u->pl_t.pl_pid,
				  u->pl_t.pl_pathname);
	case PMCLOG_TYPE_PMCDETACH:
		return add_target(import, PMCLOG_RECORD_DETACH,
				  u->pl_d.pl_pmcid, u->pl_d.pl_pid, "");
	case PMCLOG_TYPE_PROCCSW:
		return add_count(import, HWPMC_RECORD_SLICE, u->pl_c.pl_pmcid,
				 u->pl_c.pl_pid, u->pl_c.pl_tid,
				 u->pl_c.pl_value);
	case PMCLOG_TYPE_PROCEXIT:
		return add_count(import, HWPMC_RECORD_TOTAL, u->pl_e.pl_pmcid,
				 u->pl_e.pl_pid, u->pl_e.pl_pid,
				 u->pl_e.pl_value);
	case PMCLOG_TYPE_PROCEXEC:
		return add_exec(import);
	case PMCLOG_TYPE_PROCFORK:
		return add_fork(import);
	case PMCLOG_TYPE_SYSEXIT:
		return add_exit(import, u->pl_se.pl_pid, u->pl_se.pl_pid,
				HWPMC_TASK_LAST);
	case PMCLOG_TYPE_THR_EXIT:
		return add_exit(import, 0, u->pl_te.pl_tid, 0);
	case PMCLOG_TYPE_PROC_CREATE:
		return add_name(import, u->pl_pc.pl_pid, u->pl_pc.pl_pid,
				u->pl_pc.pl_flags, u->pl_pc.pl_pcomm);
	case PMCLOG_TYPE_THR_CREATE:
		return add_name(import, u->pl_tc.pl_pid, u->pl_tc.pl_tid,
				u->pl_tc.pl_flags, u->pl_tc.pl_tdname);
	case PMCLOG_TYPE_USERDATA:
		return add_userdata(import);
	case PMCLOG_TYPE_MAP_IN:
		return add_map(import, u->pl_mi.pl_pid, u->pl_mi.pl_start,
			       PMCLOG_MAP_TEXT_START, u->pl_mi.pl_pathname);
	case PMCLOG_TYPE_MAP_OUT:
		return add_unmap(import);
	}
	return 0;
}
