/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * The state of this process as an owner of PMCs, and the functions that share
 * it.
 *
 * One lock, the owner's lock, guards all of this state. It is taken before the
 * lock of a ring reader's queue. Only pmc_read works without it: that uses
 * slots, which are never freed, and handles, which the module never reuses.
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
	bool left_out_target; /* attaching to a descendant was denied */
	bool has_tried_rdpmc;
	bool is_in_log; /* its ALLOCATE record has been queued */
	bool has_snapshot; /* its targets' mappings have been queued */
	char spec[];
};

/* The entry for a pmc_id_t, found by the id's CPU and row. */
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
/*
 * Releases the lock until pmc_wake is called. Returns false if the deadline,
 * which is by CLOCK_MONOTONIC and may be NULL, passes first.
 */
bool pmc_wait(const struct timespec *deadline);
void pmc_wake(void);

/* Opens the device unless it is open. The caller holds the lock. */
int pmc_owner_open(void);
/*
 * Calls pmc_fail for an errno that any ioctl can give. The argument completes
 * "cannot ...", as in "start the PMC".
 */
int pmc_fail_ioctl(const char *what) __attribute__((cold));
uint64_t pmc_now_ns(void);

static inline bool pmc_class_is_pmu(uint32_t class_id)
{
	return class_id != PMC_CLASS_TSC && class_id != PMC_CLASS_SOFT;
}

/* counter.c. The caller holds the lock, except for pmc_slot_of. */

/* Returns the slot for an id, or NULL if no PMC could have that id. */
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
/* Returns a PMC that this process allocated, or NULL with the error set. */
struct pmc_counter *pmc_counter_find_own(pmc_id_t id);
void pmc_counter_add(struct pmc_counter *counter);
void pmc_counter_remove(struct pmc_counter *counter);
/* Makes an ioctl that takes struct hwpmc_handle. A failure sets only errno. */
int pmc_counter_command(const struct pmc_counter *counter,
			unsigned long request);
int pmc_counter_status(const struct pmc_counter *counter,
		       struct hwpmc_status *status);
/*
 * Does what must precede HWPMC_IOC_START: attaching to the owner if there is no
 * target, and queueing the ALLOCATE, snapshot and START records.
 */
int pmc_counter_prepare_start(struct pmc_counter *counter);
/* Calls pmc_fail for the errno of a start, and queues a STOP record. */
int pmc_counter_fail_start(const struct pmc_counter *counter);
/* Calls pmc_fail for the errno of a stop. */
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

/* Calls pmc_fail for an allocation that the module refused with that error. */
int pmc_fail_allocation(const char *spec, const struct hwpmc_allocate *request,
			int error);

/* allocate.c */

/* Translates HWPMC_F_* flags to PMC_F_* flags. */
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

/* enqueue.c. The caller holds the lock. */

/*
 * If a log is open, queues an ALLOCATE record, and an ATTACH for each target,
 * for every PMC that is not in it yet.
 */
int pmc_enqueue_allocations(void);
/* If a log is open, queues a PMCLOG_RECORD_ATTACH or _DETACH. */
int pmc_enqueue_target(const struct pmc_counter *counter, unsigned int type,
		       struct pmc_target target);
/* If a log is open, queues a sampler's PMCLOG_RECORD_START or _STOP. */
int pmc_enqueue_run(const struct pmc_counter *counter, unsigned int type);
/* If a log is open, queues a STATUS record with the PMC's totals. */
int pmc_enqueue_status(const struct pmc_counter *counter);
/* Queues a USERDATA record. A log must be open. */
int pmc_enqueue_userdata(uint32_t value);
/*
 * Queues the threads and mappings that a sampler's targets have already, for a
 * log or for the caller's own ring reader.
 */
int pmc_enqueue_snapshot(struct pmc_counter *counter);

#endif /* PMC_OWNER_H */
