/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The interface between the core and the classes in pmu/. The core knows no
 * register, and calls into pmu/ only through the operations declared here.
 */
#ifndef PMC_BASE_CLASS_H
#define PMC_BASE_CLASS_H

#include "base/core.h"

/**
 * struct pmc_thread_ops - for PMCs whose threads are counted by perf events
 * @sync: if @run, create and release events until they match the thread
 *	counters; otherwise release them all. Returns 0 or a negative errno.
 *	Sleeps, under the owner's lock.
 * @total: return the count over all threads. Sleeps, under the owner's lock.
 * @lock_children: keep child events from being added and removed. Sleeps, under
 *	the owner's lock.
 * @unlock_children: undo @lock_children.
 * @refresh: bring the current thread's event up to date. Interrupts are off.
 * @sum: return the count as of the last @refresh. With @starting, the thread
 *	counters' own counts go on from this point. Called with the children
 *	locked and preemption off.
 * @missing: return whether a followed thread lacks its event. Called under
 *	pmc_threads_lock.
 * @drop: a thread has been detached; return whether @sync has to follow. Called
 *	under pmc_threads_lock.
 * @leave: the current thread is exiting. Called under pmc_threads_lock.
 */
struct pmc_thread_ops {
	int (*sync)(struct pmc *pmc, bool run);
	u64 (*total)(struct pmc *pmc);
	void (*lock_children)(struct pmc *pmc);
	void (*unlock_children)(struct pmc *pmc);
	void (*refresh)(struct pmc *pmc);
	u64 (*sum)(struct pmc *pmc, bool starting);
	bool (*missing)(struct pmc *pmc, struct task_struct *task);
	bool (*drop)(struct pmc *pmc, struct task_struct *task);
	void (*leave)(struct pmc *pmc);
};

/**
 * struct pmc_wait_ops - for samplers of the time that threads spend off the CPU
 * @close: the PMC is being stopped; set pmc->closing if the threads that are
 *	still waiting are to be sampled first.
 * @sample: sample those threads, for a list of closing PMCs. Returns 0, or
 *	-EAGAIN if the rings have no room yet.
 *
 * Both are called under the owner's lock, and may sleep.
 */
struct pmc_wait_ops {
	void (*close)(struct pmc *pmc);
	int (*sample)(struct list_head *pmcs);
};

/**
 * struct pmc_ops - how a PMC counts
 * @load: start counting.
 * @save: stop counting, and bring counter->count up to date.
 * @read: return the count of a loaded counter.
 * @suspend: optional; the machine is about to sleep, and every counter has been
 *	saved.
 * @resume: optional; the machine has woken, and no counter has been loaded yet.
 * @open: optional; get a CPU counter ready for @load. Returns 0 or a negative
 *	errno. Sleeps, under pmc_cpu.lock, so it must not take the hotplug lock.
 * @close: optional; undo @open, in the same context.
 * @user_read: optional; give the index for RDPMC, or fail if user mode may not
 *	use that instruction now. Returns 1 if pmc_rdpmc_page_revoke_all() will
 *	be called before the permission changes, else 0. Sleeps, under the
 *	owner's lock.
 * @total: optional; return the count of a system PMC, if @read cannot give it.
 *	Sleeps, under the owner's lock.
 * @threads: set if perf events count the PMC's threads, else NULL.
 *
 * @load, @save, @read, @suspend and @resume run on the counter's CPU, with
 *	interrupts off. @load and @save may run in the scheduler hook.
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

/**
 * struct pmc_counter_location - which hardware counter a CPU finds in a row
 * @unit: the part of the machine that the counter belongs to
 * @instance: which of those parts; CPUs with the same instance share the
 *	counter
 * @absent: this CPU has no counter in the row
 */
struct pmc_counter_location {
	enum hwpmc_unit unit;
	u32 instance;
	bool absent;
};

/**
 * struct pmc_class - one kind of counter on this machine
 * @info: the class as users see it; pmc_class_add() fills in first_row
 * @prefers_last_rows: some events fit only the low rows, so prefer the high
 *	ones
 * @special_rows: the mask of rows that some CPU lacks, or that take only some
 *	events
 * @substitutable_rows: the mask of fixed rows whose event any programmable counter
 *	can count as well
 * @registerless: a row stands for no register, so its PMCs can be loaded
 *	together
 * @check: validate the event, and narrow request->counter_mask. May set
 *	pmc->min_period, default_period and period_shift, and narrow
 *	pmc->core_types. Acquires nothing.
 * @setup: the PMC has its row; set pmc->ops, and acquire what those need
 * @teardown: optional; undo @setup. None of the PMC's counters is loaded.
 * @reset_cpu: optional; this CPU's registers have lost their contents.
 *	Interrupts are off.
 * @cpu_online: optional; this CPU is about to have counters loaded. Sleeps,
 *	under pmc_cpu.lock.
 * @locate: optional; correct @location, which on entry describes a counter that
 *	the CPU has to itself
 * @describe_event: optional; answer HWPMC_IOC_SOFT_EVENT
 *
 * @check, @setup, @teardown and @describe_event are called under the owner's
 *	lock, and may sleep.
 */
struct pmc_class {
	struct hwpmc_class_info info;
	bool prefers_last_rows;
	u32 special_rows;
	u32 substitutable_rows;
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

/* Casts pmc->class_data to a class's own structure, which has to fit. */
#define pmc_class_data(pmc, type)    \
	((type *)(pmc)->class_data + \
	 BUILD_BUG_ON_ZERO(sizeof(type) > sizeof((pmc)->class_data)))

/*
 * Returns the PMC's row, counted from the first row of its class.
 *
 * Context: any, the NMI included.
 */
static inline unsigned int pmc_class_index(const struct pmc *pmc)
{
	return pmc->row - pmc->class->info.first_row;
}

/* The classes are fixed once the module has loaded, so they need no lock. */
extern const struct pmc_class *pmc_classes[HWPMC_CLASSES_MAX];
extern unsigned int pmc_nr_classes;
extern unsigned int pmc_nr_rows;

void pmc_class_add(struct pmc_class *class);
const struct pmc_class *pmc_class_by_id(u32 id);
const struct pmc_class *pmc_class_by_row(u32 row);

/**
 * struct pmc_backend_ops - how the core reaches the choice of backend
 * @describe: fill in the backend and the reason for it. Sleeps.
 * @rebind: give a backend to a stopped PMC that has needs_backend set. Returns
 *	0, -ENOMEM or -ENOSPC. Sleeps, under the owner's lock.
 */
struct pmc_backend_ops {
	void (*describe)(struct hwpmc_info *info);
	int (*rebind)(struct pmc *pmc);
};

/* pmu/ sets this while the module loads, before /dev/pmc exists. */
extern const struct pmc_backend_ops *pmc_backend_ops;

#endif /* PMC_BASE_CLASS_H */
