/* SPDX-License-Identifier: GPL-2.0 */
/* What a class gives the core, which knows no register. */
#ifndef PMC_BASE_CLASS_H
#define PMC_BASE_CLASS_H

#include "base/core.h"

/**
 * struct pmc_thread_ops - for PMCs whose threads the kernel follows
 * @sync: make the kernel's counters match the links and the state. Sleeps.
 * @total: the count over all threads. Sleeps.
 * @hold: keep the kernel's counters from coming and going. Sleeps.
 * @let_go: undoes @hold.
 * @refresh: bring the current thread's count up to date. Interrupts off.
 * @sum: between @hold and @let_go, the count as of the last @refresh. With
 *	 @starting, the links' own counts go on from here. Does not sleep.
 * @missing: whether a linked thread lacks its counter. Interrupts off.
 * @drop: a thread is unlinked; whether @sync has to follow. Interrupts off.
 * @leave: the current thread is exiting. Interrupts off.
 */
struct pmc_thread_ops {
	int (*sync)(struct pmc *pmc, bool run);
	u64 (*total)(struct pmc *pmc);
	void (*hold)(struct pmc *pmc);
	void (*let_go)(struct pmc *pmc);
	void (*refresh)(struct pmc *pmc);
	u64 (*sum)(struct pmc *pmc, bool starting);
	bool (*missing)(struct pmc *pmc, struct task_struct *task);
	bool (*drop)(struct pmc *pmc, struct task_struct *task);
	void (*leave)(struct pmc *pmc);
};

/**
 * struct pmc_wait_ops - for samplers of the time that threads spend off the CPU
 * @close: the PMC is being stopped: set pmc->closing if threads that are still
 *	   waiting are to be sampled first.
 * @sample: sample those threads, for a list of closing PMCs. Returns 0, or
 *	    -EAGAIN if the rings have no room yet.
 *
 * Both sleep, under the owner's lock.
 */
struct pmc_wait_ops {
	void (*close)(struct pmc *pmc);
	int (*sample)(struct list_head *pmcs);
};

/**
 * struct pmc_ops - how a PMC counts
 * @load: start counting. May run under the scheduler's lock.
 * @save: stop, and bring counter->count up to date. Likewise.
 * @read: the count of a loaded counter.
 * @suspend: optional; the machine is about to sleep. After every @save.
 * @resume: optional; it has woken. Before any @load.
 * @open: optional; get a seat ready for @load. Sleeps, under pmc_cpu.lock; it
 *	  must not take the hotplug lock.
 * @close: undoes @open.
 * @user_read: optional; give the RDPMC index, or fail if user mode may not use the
 *	   instruction now. Returns 1 if pmc_rdpmc_page_revoke_all() will be called
 *	   before that changes, else 0. Sleeps.
 * @total: optional; the count of a system PMC, if @read cannot give it. Sleeps.
 * @threads: optional.
 *
 * The first five run on the counter's CPU with interrupts off.
 */
struct pmc_ops {
	void (*load)(struct pmc_counter *counter);
	void (*save)(struct pmc_counter *counter);
	u64 (*read)(struct pmc_counter *counter);
	void (*suspend)(struct pmc_counter *counter);
	void (*resume)(struct pmc_counter *counter);
	int (*open)(struct pmc_cpu_counter *cc);
	void (*close)(struct pmc_cpu_counter *cc);
	int (*user_read)(struct pmc *pmc, u32 *index);
	u64 (*total)(struct pmc *pmc);
	const struct pmc_thread_ops *threads;
};

/* Where a counter is. CPUs that find it in the same instance share it. */
struct pmc_counter_location {
	enum hwpmc_unit unit;
	u32 instance;
	bool absent;
};

/**
 * struct pmc_class - one kind of counter on this machine
 * @info: as users see it; first_row is filled in by pmc_class_add()
 * @spares_first_rows: some events can have no others, so take those last
 * @special_rows: those that some CPU lacks, or that take only some events
 * @twinned_rows: those whose event any programmable counter can count as well
 * @registerless: PMCs of one row can be loaded together
 * @check: validate the event, and narrow request->counter_mask. May set
 *	   pmc->min_period, default_period and period_shift, and narrow
 *	   pmc->core_types. Acquires nothing.
 * @setup: the PMC has its row: set pmc->ops, and acquire what that needs
 * @teardown: optional; undoes @setup, when nothing is loaded any more
 * @reset_cpu: optional; this CPU's registers have lost their contents
 * @cpu_online: optional; this CPU is about to have counters loaded. Sleeps.
 * @locate: optional; amend @location, which comes as the CPU's own counter
 * @describe_event: optional; answer HWPMC_IOC_SOFT_EVENT. Sleeps.
 *
 * The first three sleep; @reset_cpu runs with interrupts off.
 */
struct pmc_class {
	struct hwpmc_class_info info;
	bool spares_first_rows;
	u32 special_rows;
	u32 twinned_rows;
	bool registerless;
	int (*check)(struct pmc *pmc, struct hwpmc_allocate *request);
	int (*setup)(struct pmc *pmc, struct hwpmc_allocate *request);
	void (*teardown)(struct pmc *pmc);
	void (*reset_cpu)(void);
	void (*cpu_online)(void);
	void (*locate)(unsigned int index, unsigned int cpu,
		       struct pmc_counter_location *location);
	int (*describe_event)(struct hwpmc_soft_event *info);
};

/* A class's own view of pmc->class_data. */
#define pmc_class_data(pmc, type)    \
	((type *)(pmc)->class_data + \
	 BUILD_BUG_ON_ZERO(sizeof(type) > sizeof((pmc)->class_data)))

/* Which of its class's counters a PMC has. */
static inline unsigned int pmc_class_index(const struct pmc *pmc)
{
	return pmc->row - pmc->class->info.first_row;
}

/* The list is fixed once the module has loaded. */
extern const struct pmc_class *pmc_classes[HWPMC_CLASSES_MAX];
extern unsigned int pmc_nr_classes;
extern unsigned int pmc_nr_rows;

void pmc_class_add(struct pmc_class *class);
const struct pmc_class *pmc_class_by_id(u32 id);
const struct pmc_class *pmc_class_by_row(u32 row);

/**
 * struct pmc_backend_ops - what the core asks of the choice of mode
 * @describe: fill in the backend and the reason for it. Sleeps.
 * @rebind: give a stopped PMC with needs_backend set a backend again. Returns 0,
 *	    -ENOMEM or -ENOSPC. Sleeps, under the owner's lock.
 */
struct pmc_backend_ops {
	void (*describe)(struct hwpmc_info *info);
	int (*rebind)(struct pmc *pmc);
};

/* pmu/ sets this while the module loads, before /dev/pmc exists. */
extern const struct pmc_backend_ops *pmc_backend_ops;

#endif /* PMC_BASE_CLASS_H */
