/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * This process as an owner of PMCs.
 *
 * One lock guards all of it, and is taken before a ring reader's queue lock.
 * pmc_read goes without: it uses only slots, which are never freed, and handles,
 * which the module never reuses.
 */
#ifndef PMC_OWNER_H
#define PMC_OWNER_H

#include "buffer.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <sys/queue.h>

struct pmc_target {
	enum hwpmc_target_kind kind;
	pid_t id;
};

struct pmc_counter {
	TAILQ_ENTRY(pmc_counter) link;
	pmc_id_t id;
	int fd; /* the device, as its owner opened it */
	uint32_t event; /* enum pmc_event */
	uint32_t flags; /* PMC_F_* */
	struct hwpmc_allocate allocation;
	struct pmc_buffer targets; /* struct pmc_target, for a later log */
	char *cgroup; /* the path of that kind of target */
	bool is_inherited; /* an ancestor owns it */
	bool left_out_target; /* a descendant was denied */
	bool has_tried_rdpmc;
	bool is_in_log; /* in the log */
	bool has_snapshot; /* the rings have had a snapshot of its targets */
	char spec[];
};

/* Where an id leads. */
struct pmc_slot {
	_Atomic uint64_t key; /* id << 32 | handle; zero if free */
	_Atomic int fd;
	struct pmc_counter *counter;
};

struct pmc_owner {
	int fd; /* or -1, until it is needed */
	struct pmc_cpuinfo cpuinfo;
	atomic_bool is_initialized; /* publishes cpuinfo and system_slots */
	TAILQ_HEAD(pmc_counters, pmc_counter) counters; /* oldest first */
	struct pmc_slot *system_slots; /* by CPU, then row */
	struct pmc_slot process_slots[HWPMC_ROWS_MAX];
	struct pmc_rings *rings; /* the log's, or the caller's */
	struct pmc_log *log; /* the user of the rings, even once closed */
	bool is_logging; /* there is a log, and it is not closed */
};

extern struct pmc_owner pmc_owner __attribute__((visibility("hidden")));

/* owner.c */

void pmc_lock(void);
/* Returns result, and leaves errno alone. */
int pmc_unlock(int result);
bool pmc_lock_is_mine(void);
/* Lets go of the lock until pmc_wake, or a CLOCK_MONOTONIC deadline (false). */
bool pmc_wait(const struct timespec *deadline);
void pmc_wake(void);

/* Opens the device if need be. With the lock. */
int pmc_owner_open(void);
/* pmc_fail, for the errors that any ioctl can give. what: "start the PMC". */
int pmc_fail_ioctl(const char *what) __attribute__((cold));
uint64_t pmc_now_ns(void);

static inline bool pmc_class_is_pmu(uint32_t class_id)
{
	return class_id != PMC_CLASS_TSC && class_id != PMC_CLASS_SOFT;
}

/* counter.c. All but pmc_slot_of need the lock. */

/* NULL if no PMC could have this id. */
static inline struct pmc_slot *pmc_slot_of(pmc_id_t id)
{
	uint32_t cpu = PMC_ID_TO_CPU(id), row = PMC_ID_TO_ROWINDEX(id);

	if (row >= HWPMC_ROWS_MAX)
		return NULL;
	if (cpu == PMC_ID_TO_CPU(PMC_ID_INVALID))
		return &pmc_owner.process_slots[row];
	if (!pmc_owner.is_initialized || cpu >= pmc_owner.cpuinfo.pm_ncpu)
		return NULL;
	return &pmc_owner.system_slots[cpu * HWPMC_ROWS_MAX + row];
}

int pmc_fail_id(pmc_id_t id) __attribute__((cold));
/* A PMC that this process allocated; else NULL with the error. */
struct pmc_counter *pmc_counter_find_own(pmc_id_t id);
void pmc_counter_add(struct pmc_counter *counter);
void pmc_counter_remove(struct pmc_counter *counter);
/* An ioctl that takes struct hwpmc_handle. Sets errno alone. */
int pmc_counter_command(const struct pmc_counter *counter,
			unsigned long request);
int pmc_counter_status(const struct pmc_counter *counter,
		       struct hwpmc_status *status);
/* All that comes before the request to start, such as the snapshot. */
int pmc_counter_prepare_start(struct pmc_counter *counter);
/* pmc_fail, for the errno of that request, and of the request to stop. */
int pmc_counter_fail_start(const struct pmc_counter *counter);
int pmc_counter_fail_stop(const struct pmc_counter *counter);
void pmc_counters_after_fork(void);

static inline bool pmc_counter_samples(const struct pmc_counter *counter)
{
	return PMC_IS_SAMPLING_MODE(PMC_ID_TO_MODE(counter->id));
}

static inline bool pmc_counter_is_system(const struct pmc_counter *counter)
{
	return PMC_IS_SYSTEM_MODE(PMC_ID_TO_MODE(counter->id));
}

/* refusal.c */

/* pmc_fail, for an allocation that the module answered with error. */
int pmc_fail_allocation(const char *spec, const struct hwpmc_allocate *request,
			int error);

/* allocate.c */

/* The PMC_F_* that HWPMC_F_* stand for. */
uint32_t pmc_flags_from_module(uint32_t module_flags);

/* target.c */

int pmc_counter_attach(struct pmc_counter *counter, struct pmc_target target);

/* children.c */

/* Fails unless /proc can tell the children of a process. */
int pmc_check_proc(void);
/* Appends the pid_t of each child of a process. One that is gone has none. */
int pmc_list_children(pid_t pid, struct pmc_buffer *pids);

/* read.c */

/* Lets pmc_read use RDPMC, if the module allows. Never fails. */
void pmc_rdpmc_try(struct pmc_counter *counter);
void pmc_rdpmc_forget(struct pmc_counter *counter);
void pmc_rdpmc_after_fork(void);

/* announce.c. These do nothing without a log, and need the lock. */

/* The PMCs that the log does not know yet, with their targets. */
int pmc_enqueue_allocations(void);
int pmc_enqueue_target(const struct pmc_counter *counter, unsigned int type,
		       struct pmc_target target);
/* type is PMCLOG_RECORD_START or PMCLOG_RECORD_STOP. */
int pmc_enqueue_run(const struct pmc_counter *counter, unsigned int type);
int pmc_enqueue_status(const struct pmc_counter *counter);
int pmc_enqueue_userdata(uint32_t value);
/* What a sampling PMC's targets have mapped already; for any ring reader. */
int pmc_enqueue_snapshot(struct pmc_counter *counter);

#endif /* PMC_OWNER_H */
