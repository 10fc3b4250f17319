/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The objects that the whole module shares, and the order of its locks.
 *
 * An owner is one open of /dev/pmc. It has PMCs and, if it logs, a ring on each
 * CPU. A PMC counts through counters: a thread counter for each thread that it
 * follows, or a CPU counter for each CPU that it stays on. A counter is
 * "loaded" while its class has it in the hardware, and is "saved" when it comes
 * out.
 *
 * Only the CPU on which a counter is loaded changes it, with interrupts off or
 * in an NMI. Other CPUs change what should be loaded and send an IPI
 * (pmc_cpu_sync()), so the context switch and the overflow handler take no
 * lock. Thread counters, PMCs, recordings and owners are freed after an RCU
 * grace period, and a section with interrupts off counts as an RCU reader.
 *
 * The life of an owner is described in ioctl/lifetime.c, that of a PMC in
 * ioctl/allocate.c, and that of a thread counter in count/thread_counter.c.
 *
 * In comments, "the owner's lock" is pmc_owner.lock, and "the scheduler hook"
 * is the probe on sched_switch, which runs under the run queue's lock and so
 * must not wake a task or queue work.
 *
 * Lock order:
 *
 *	pmc_owner.lock
 *	  a target's exec_update_lock or mmap_lock
 *	    pmc_owner.map_lock
 *	  the child_mutex of each of the owner's perf events
 *	  the locks of the backend, the soft events, the rows and the hooks
 *	    cpu_hotplug_lock (often taken by the kernel on our behalf)
 *	      pmc_leases_lock, on Arm
 *	      pmc_cpu.lock
 *		pmc_threads_lock (raw)
 *		  pmc.lock (raw)
 *		    the scheduler's locks, to queue work
 *
 * No other lock of the module is taken under pmc_owners_lock, pmc_budgets_lock
 * or pmc_rdpmc_page_lock.
 */
#ifndef PMC_BASE_CORE_H
#define PMC_BASE_CORE_H

#undef pr_fmt
#define pr_fmt(fmt) "hwpmc: " fmt

#include <linux/atomic.h>
#include <linux/kref.h>
#include <linux/mutex.h>
#include <linux/percpu.h>
#include <linux/sched.h>
#include <linux/spinlock.h>
#include <linux/wait.h>
#include <linux/workqueue.h>
#include <linux/xarray.h>
#include <asm/local64.h>

#include <hwpmc.h>

#include "compat/arch.h"
#include "compat/compat.h"

#define PMC_HOOKS_MAX  12
#define PMC_PERIOD_MAX (1ULL << 46)
#define PMC_F_LOG      (HWPMC_F_LOG_SWITCH | HWPMC_F_LOG_EXIT)
#define PMC_F_LEVELS   (HWPMC_F_USER | HWPMC_F_KERNEL)

/**
 * struct pmc_owner - one open of /dev/pmc, and the process that made it
 * @ref: held by the file, each PMC, each recording and each dropped unwind
 *	table
 * @tgid: the process that opened the device
 * @exec_id: that process's self_exec_id, which an exec changes
 * @pid_ns: the namespace of the ids in requests and records
 * @clock_offset_ns: what the process's time namespace adds to CLOCK_MONOTONIC
 * @privileged: the process had CAP_PERFMON or CAP_SYS_ADMIN at the open
 * @budget: the user's limits; NULL if @privileged
 * @node: in pmc_owners until the owner ends; pmc_owners_lock and RCU
 * @work: does what the probes cannot, because it needs @lock
 * @deadline_work: stops the PMCs whose deadline has passed
 * @pending: atomic PMC_OWNER_* bits, which @work acts on
 * @wait: where poll() waits for the rings
 * @lock: serializes the ioctls and the work, and so all changes to the PMCs
 * @ended: the PMCs and the recording are gone, and ioctls fail
 * @signalled: the process has been sent a SIGIO; an exec reads this without
 *	@lock
 * @pmcs: the PMCs, by handle
 * @last_handle: the handle given out last; handles are never reused
 * @excluded: the thread that drains the rings, which an attach passes over
 * @nr_watching_all: the samplers that can see any process; the side-band probes
 *	read this without @lock
 * @cpus: scratch space for the CPUs that are to get an IPI
 * @map_lock: lets mmap(), which runs under mmap_lock, do without @lock
 * @rings: those of the recording, or NULL; changed under both @lock and
 *	@map_lock, and read under either or under RCU
 * @rdpmc_page: NULL until first needed; set once, under @map_lock
 * @rdpmc_node: listed while the page is enabled; pmc_rdpmc_page_lock
 * @free_work: frees the owner, a grace period after its last reference
 */
struct pmc_owner {
	struct kref ref;
	struct pid *tgid;
	u64 exec_id;
	struct pid_namespace *pid_ns;
	s64 clock_offset_ns;
	bool privileged;
	struct pmc_budget *budget;
	struct list_head node;
	struct delayed_work work;
	struct delayed_work deadline_work;
	unsigned long pending;
	wait_queue_head_t wait;

	struct mutex lock; /* protects this group of fields */
	bool ended;
	bool signalled;
	struct xarray pmcs;
	u32 last_handle;
	struct pid *excluded;
	unsigned int nr_watching_all;
	cpumask_var_t cpus;

	struct mutex map_lock; /* protects rings and rdpmc_page */
	struct pmc_rings __rcu *rings;
	struct hwpmc_self_page *rdpmc_page;
	struct list_head rdpmc_node;

	struct rcu_work free_work;
};

/* Bits of pmc_owner.pending. */
enum {
	PMC_OWNER_END, /* the owner is to end, or has ended; never cleared */
	PMC_OWNER_SIGIO /* a SIGIO is to be sent */
};

/**
 * struct pmc_rate - how often a PMC samples on one CPU
 * @throttle_shift: the throttle has doubled a fixed period this many times
 * @window_samples: the samples in the window, after which the throttle is
 *	updated
 * @window_ns: when the window began
 * @cost_ns: the least time that a sample in the window took
 * @entry_events: the fewest events, in the window, between an overflow and its
 *	handler
 * @affordable_ns: the least time between samples that @cost_ns allows
 * @affordable_period: the least period that @entry_events allows
 * @idle_ns: the time during which no counter was loaded, which @window_ns and
 *	@sampled_ns leave out
 * @saved_ns: when a counter was last saved, by the real clock
 * @overflows_while_saved: the event overflows even while no counter is loaded,
 *	so @idle_ns does not grow
 * @nr_early_samples: the samples taken so far, up to PMC_EARLY_SAMPLES
 * @random: the state of the generator that varies the intervals
 * @scaled_period: the mean interval, in units of 1/256 of an event
 * @sampled_ns: the time of the last sample
 * @recent_events: a decaying sum of the events in the last intervals
 * @recent_ns: the same sum of their durations
 * @withheld_ns: what the limits have added to the time between samples, and has
 *	yet to be reported as skipped samples
 *
 * Only the rate's CPU changes it while the PMC runs, with interrupts off or in
 * an NMI. All zeroes are a valid initial state. See period/rate.c.
 */
struct pmc_rate {
	u32 throttle_shift;
	u32 window_samples;
	u64 window_ns;
	u32 cost_ns;
	u32 entry_events;
	u64 affordable_ns;
	u64 affordable_period;
	u64 idle_ns;
	u64 saved_ns;
	bool overflows_while_saved;

	/* These fields serve a PMC that samples by frequency. */
	u32 nr_early_samples;
	u32 random;
	u64 scaled_period;
	u64 sampled_ns;
	u64 recent_events;
	u64 recent_ns;
	u64 withheld_ns;
};

/**
 * struct pmc_period - where one counter is between two samples
 * @left: the events until the next sample
 * @interval: the events in the interval which that sample ends
 * @mean: the fixed period, or with a frequency the mean interval when last seen
 * @skips: the periods that the throttle has added to @interval
 * @next: with a frequency, the events in the interval after this one
 * @rate: the rate of the CPU on which the counter was last loaded
 * @lead: a random fraction, in units of 1/2^32. A clock starts that far into its
 *	first tick, so that threads shorter than a tick get their share.
 * @is_new: the period has just begun; a class that keeps its own copy clears
 *	this
 *
 * See period/period.c.
 */
struct pmc_period {
	s64 left;
	u64 interval;
	u64 mean;
	u64 skips;
	u64 next;
	struct pmc_rate *rate;
	u32 lead;
	bool is_new;
};

/* What each counter adds up. struct hwpmc_status reports the sums. */
enum pmc_total {
	PMC_TOTAL_OVERFLOWS, /* samples that were due */
	PMC_TOTAL_LOST, /* those of them that reached no ring */
	PMC_TOTAL_SKIPPED, /* periods that the throttle passed over */
	PMC_TOTAL_THROTTLED_NS, /* how long perf kept the event stopped */
	PMC_TOTAL_EVENTS, /* the count, as last published to other CPUs */
	PMC_NR_TOTALS
};

/**
 * struct pmc_counter - a PMC's count for one thread or one CPU
 * @pmc: the PMC; fixed
 * @task: the thread, with a reference, or NULL in a CPU counter; fixed
 * @cpu: the CPU on which the counter is loaded, or -1
 * @count: the events so far; while loaded, it lags behind the hardware
 * @raw: for the class; usually what the register held when @count was updated
 * @totals: indexed by enum pmc_total; any CPU may read them
 * @period: a sampler's progress towards its next sample
 *
 * Other CPUs read @pmc and @task whenever they search a bucket of thread
 * counters. The fields that change at each context switch therefore start a new
 * cache line.
 */
struct pmc_counter {
	struct pmc *pmc;
	struct task_struct *task;
	int cpu ____cacheline_aligned;
	local64_t count;
	u64 raw;
	local64_t totals[PMC_NR_TOTALS];
	struct pmc_period period;
};

/**
 * struct pmc_thread_counter - the counter through which a PMC follows a thread
 * @hash: in pmc_thread_buckets; pmc_threads_lock and RCU
 * @counter: the count
 * @next_loaded: the next in pmc_cpu.loaded; belongs to that CPU
 * @dead: the counter has been unhashed; set under pmc_threads_lock
 * @thread_only: the target is this thread and not its process; fixed
 * @awaits_exec: the target is a HWPMC_TARGET_COMMAND that has yet to exec; set
 *	under its exec_update_lock, and cleared by the thread
 * @process_hash: in pmc_process_buckets if @thread_only; pmc_threads_lock and
 *	RCU
 * @node: in pmc.thread_counters; pmc.lock
 * @batch: in the pool of spare counters (pmc_threads_lock), or in the private
 *	list of the detach that set @dead
 * @logged_count: the count at the last SLICE record; belongs to the counter's
 *	CPU
 * @exited_count: counts handed over by threads of the process that have exited,
 *	for the TOTAL record; pmc_threads_lock
 * @rcu: frees the counter
 */
struct pmc_thread_counter {
	struct hlist_node hash;
	struct pmc_counter counter;
	struct pmc_thread_counter *next_loaded;
	bool dead;
	bool thread_only;
	bool awaits_exec;
	struct hlist_node process_hash;
	struct list_head node;
	struct list_head batch;
	u64 logged_count;
	u64 exited_count;
	struct rcu_head rcu;
};

/**
 * struct pmc_cpu_counter - a counter that stays on one CPU
 * @counter: the count
 * @cpu: that CPU; fixed
 * @node: in pmc_cpu.cpu_counters while the PMC runs; pmc_cpu.lock
 * @open: pmc_ops.open has succeeded, so the counter may be loaded; changed
 *	under pmc_cpu.lock
 * @takes_samples: for the perf backend, whose event overflows even while the
 *	counter is saved; see pmc_perf_cpu_load()
 * @class_data: for the class, from pmc_ops.open to pmc_ops.close
 * @rate: a sampler's rate on this CPU
 */
struct pmc_cpu_counter {
	struct pmc_counter counter;
	unsigned int cpu;
	struct list_head node;
	bool open;
	bool takes_samples;
	void *class_data;
	struct pmc_rate rate;
} ____cacheline_aligned;

/**
 * struct pmc - one event that an owner counts or samples
 * @ops: how its counters are loaded, saved and read
 * @class_data: for the class; see pmc_class_data()
 * @owner: the owner, with a reference
 * @class: the class of its event
 * @wait_ops: set in a sampler of the time off the CPU, else NULL
 * @cred: the credentials of the caller who allocated it
 * @privileged: that caller was privileged, and so may measure any task
 * @shows_kernel: it reveals what the kernel does, so a lockdown stops it
 * @follows_switches: the scheduler hook loads and saves its thread counters
 * @needs_backend: it has lost its registers and is not loaded until it is bound
 *	again; see pmu/backend/provisional.c, which sets this without the
 *	owner's lock
 * @mode: HWPMC_MODE_*
 * @flags: HWPMC_F_*; setting a new period can change HWPMC_F_FREQUENCY
 * @handle: its index in pmc_owner.pmcs
 * @cpu: the CPU of a system PMC, else HWPMC_CPU_ANY
 * @row: its row, counted over all classes
 * @backend: HWPMC_BACKEND_*
 * @config: the event, as encoded for the lowest core type in @core_types
 * @config1: the second word of that encoding
 * @min_period: the shortest period that the event allows
 * @default_period: the period if the owner gives none; zero selects a frequency
 * @kernel_limit_ns: the least time between samples that perf allows, or NULL;
 *	see pmu/perf/keepalive.c
 * @rates: the rates that a process sampler's thread counters share, else NULL
 * @period_shift: this many low bits of a period must be zero
 * @row_node: in its row's list; pmc_rows_lock
 * @provisional_node: in the list of provisional PMCs; the backend's lock
 * @state: HWPMC_STATE_*; see pmc_is_running() for readers without the lock
 * @period: a sampler's period, or with HWPMC_F_FREQUENCY its frequency
 * @has_default_rate: the owner gave neither a period nor a frequency
 * @weighs_handler: samples also weigh the events of the overflow handler; see
 *	pmc_rate_set()
 * @unadjusted_samples: the samples on each CPU before a frequency applies
 * @seed: what a read adds to the counters' sum; it holds the initial value,
 *	less what perf events counted while the PMC was stopped
 * @group_node: in a struct pmc_group during a request, else empty
 * @group_count: the count when that group was read, stopped or prepared to
 *	start
 * @started_ns: the time of the last start
 * @stopped_ns: the time of the last stop
 * @deadline_ns: when the module is to stop it, or zero
 * @closing: an off-CPU sampler is being stopped, and is still sampling the
 *	threads that were waiting then; see pmu/soft/wait.c
 * @closed_tid: while @closing, the highest thread id that has been visited
 * @progress_ns: while @closing, when a thread was last visited
 * @attached: it has had a thread as a target; changed under pmc_threads_lock
 *	too
 * @releasing: forks do not inherit it any more; set under pmc_threads_lock too
 * @attached_owner: it has been attached to the owner's process
 * @attached_other: it has been attached to another process
 * @uses_rdpmc_page: its slot in the owner's RDPMC page is kept up to date
 * @rdpmc_raw: the register itself holds the count (HWPMC_RDPMC_F_RAW)
 * @watches_all: it is counted in pmc_owner.nr_watching_all
 * @cgroup: the cgroup that is its target, with a reference, or NULL
 * @cpu_counters: one for a system PMC, or one for each possible CPU if a
 *	process PMC has been attached to a cgroup
 * @nr_cpu_counters: their number; zero if it counts through thread counters
 * @hooks: the hooks that it keeps attached
 * @nr_hooks: their number
 * @status: HWPMC_STATUS_*
 * @needs_sync: the owner's work is to call pmc_thread_ops.sync
 * @untracked: the new threads that it should have followed and could not
 * @unmeasured: the processes that its targets made while it ran without
 *	HWPMC_F_DESCENDANTS
 * @phase: where in an interval its next counter begins; see period/period.c
 * @lock: protects @thread_counters, @nr_threads and @retired_totals
 * @thread_counters: its thread counters, which are added and removed under
 *	pmc_threads_lock too
 * @nr_threads: their number; see pmc_thread_counter_retire() for readers
 *	without the lock
 * @retired_totals: the totals of its counters that are gone
 * @core_types: the mask of the core types that it covers
 * @encodings: the event for each of those types
 * @class_ops: the class's operations if @ops is a wrapper, else NULL; see
 *	count/core_type.c
 * @unit: the part of the machine that one of its counters measures
 * @same_count_cpus: the CPUs whose own counters would all give the same count,
 *	or NULL
 * @rcu: frees the PMC
 */
struct pmc {
	/*
	 * These fields are set at allocation. Binding a provisional PMC again
	 * repeats the class's setup, under the owner's lock.
	 */
	const struct pmc_ops *ops;
	u64 class_data[6];
	struct pmc_owner *owner;
	const struct pmc_class *class;
	const struct pmc_wait_ops *wait_ops;
	const struct cred *cred;
	bool privileged;
	bool shows_kernel;
	bool follows_switches;
	bool needs_backend;
	u32 mode;
	u32 flags;
	u32 handle;
	u32 cpu;
	u32 row;
	u32 backend;
	u64 config;
	u64 config1;
	u64 min_period;
	u64 default_period;
	const u32 *kernel_limit_ns;
	struct pmc_rate __percpu *rates;
	u8 period_shift;
	struct hlist_node row_node;
	struct hlist_node provisional_node;

	/* These fields are changed under the owner's lock. */
	u32 state;
	u64 period;
	bool has_default_rate;
	bool weighs_handler;
	u32 unadjusted_samples;
	u64 seed;
	struct list_head group_node;
	u64 group_count;
	u64 started_ns;
	u64 stopped_ns;
	u64 deadline_ns;
	bool closing;
	pid_t closed_tid;
	u64 progress_ns;
	bool attached;
	bool releasing;
	bool attached_owner;
	bool attached_other;
	bool uses_rdpmc_page;
	bool rdpmc_raw;
	bool watches_all;
	struct cgroup *cgroup;
	struct pmc_cpu_counter *cpu_counters;
	unsigned int nr_cpu_counters;
	struct pmc_hook *hooks[PMC_HOOKS_MAX];
	unsigned int nr_hooks;

	/* These fields need no lock. */
	atomic_t status;
	atomic_t needs_sync;
	atomic_long_t untracked;
	atomic_long_t unmeasured;
	atomic_t phase;

	raw_spinlock_t lock; /* protects this group of fields */
	struct list_head thread_counters;
	unsigned int nr_threads;
	u64 retired_totals[PMC_NR_TOTALS];

	/* These fields are set at allocation too. */
	u32 core_types;
	struct hwpmc_encoding encodings[HWPMC_CORE_TYPES_MAX];
	const struct pmc_ops *class_ops;
	enum hwpmc_unit unit;
	const struct cpumask *same_count_cpus;

	struct rcu_head rcu;
};

/*
 * Returns whether the PMC takes samples, rather than only counting.
 *
 * Context: any, the NMI included.
 */
static inline bool pmc_is_sampling(const struct pmc *pmc)
{
	return pmc->mode == HWPMC_MODE_SYSTEM_SAMPLING ||
	       pmc->mode == HWPMC_MODE_PROCESS_SAMPLING;
}

/*
 * Returns whether the PMC measures one CPU, rather than processes.
 *
 * Context: any, the NMI included.
 */
static inline bool pmc_is_system(const struct pmc *pmc)
{
	return pmc->mode <= HWPMC_MODE_SYSTEM_COUNTING;
}

/* Gives the CPU counter that contains a counter whose task is NULL. */
#define pmc_cpu_counter_of(pointer) \
	container_of(pointer, struct pmc_cpu_counter, counter)

/* Visits the PMCs of a group, which are listed by group_node. */
#define pmc_for_each_member(pmc, list) \
	list_for_each_entry(pmc, list, group_node)

/*
 * Returns whether the PMC has been started. Without the owner's lock the answer
 * may be out of date, but every change of state is followed by an IPI to the
 * CPUs on which the PMC's counters could be loaded.
 *
 * Context: any, the NMI included.
 */
static inline bool pmc_is_running(const struct pmc *pmc)
{
	return READ_ONCE(pmc->state) == HWPMC_STATE_RUNNING;
}

/*
 * Returns whether the PMC writes to the rings, and so cannot run without them.
 *
 * Context: any, the NMI included.
 */
static inline bool pmc_makes_records(const struct pmc *pmc)
{
	return pmc_is_sampling(pmc) || pmc->flags & PMC_F_LOG;
}

/*
 * Sets one HWPMC_STATUS_* bit. The test comes first, so that a hot path dirties
 * the shared cache line only once.
 *
 * Context: any, the NMI included.
 */
static inline void pmc_set_status(struct pmc *pmc, u32 bit)
{
	if (!(atomic_read(&pmc->status) & bit))
		atomic_or(bit, &pmc->status);
}

/* base/refusal.c */
int pmc_refuse(struct hwpmc_allocate *request, enum hwpmc_refusal refusal);

/* The values of the mode parameter. */
enum pmc_mode_param {
	PMC_MODE_AUTO,
	PMC_MODE_DIRECT,
	PMC_MODE_SHARED
};

/*
 * The module's parameters, which base/params.c describes. Most can be written
 * at any time, without a lock, so read them with READ_ONCE().
 */
struct pmc_params {
	unsigned int mode;
	unsigned int callchaindepth;
	unsigned int nsamples;
	unsigned int logbuffersize_kb;
	unsigned int nbuffers_pcpu;
	unsigned int mincount;
	unsigned int hashsize;
	unsigned int threadfreelist_max;
	unsigned int profhz;
	unsigned int max_sample_rate;
	unsigned int max_sample_percent;
	unsigned int user_memory_kb;
	unsigned int user_owners;
};

extern struct pmc_params pmc_params;

/* base/core.c */
int pmc_workqueues_init(void);
void pmc_workqueues_exit(void);

/* This queue has a high priority. It runs the owners' work and the pollers. */
extern struct workqueue_struct *pmc_workqueue;

/* No work on this queue takes an owner's lock, so an ioctl can wait for it. */
extern struct workqueue_struct *pmc_free_workqueue;

/* Each CPU updates its own statistics; HWPMC_IOC_STATS adds them up. */
DECLARE_PER_CPU(struct hwpmc_stats, pmc_stats);

#endif /* PMC_BASE_CORE_H */
