/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The objects that the whole module shares.
 *
 * An owner has PMCs and, if it logs, rings. A PMC counts through counters: one
 * in each link, which ties it to a thread, or in each seat, which ties it to a
 * CPU. A counter is loaded while its class has it in the hardware.
 *
 * Only the CPU that a counter is on touches it, with interrupts off. Other CPUs
 * change what should be loaded and send an IPI (pmc_cpu_sync), so the context
 * switch and the overflow take no lock. Links, PMCs, rings and owners are freed
 * after an RCU grace period, which every section with interrupts off holds up.
 *
 * Lock order:
 *
 *	pmc_owner.lock
 *	  a target's exec_update_lock or mmap_lock
 *	    pmc_owner.map_lock
 *	  the child_mutex of each of the owner's kernel counters
 *	  the locks of the backend, the soft events, the rows and the hooks
 *	    cpu_hotplug_lock (taken by the kernel on our behalf)
 *	      pmc_cpu.lock
 *		pmc_threads_lock (raw)
 *		  pmc.lock (raw)
 *		    the scheduler's locks, to queue work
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

struct pmc_owner {
	struct kref ref;
	struct pid *tgid;
	u64 exec_id;
	struct pid_namespace *pid_ns;
	s64 clock_offset_ns; /* of its time namespace */
	bool privileged; /* when it opened the device */
	struct pmc_budget *budget;
	struct list_head node; /* pmc_owners */
	struct delayed_work work; /* for what probes cannot do themselves */
	struct delayed_work deadline_work; /* see control/group.c */
	unsigned long pending; /* PMC_OWNER_* */
	wait_queue_head_t wait;

	struct mutex lock; /* every ioctl; the fields below */
	bool ended;
	bool signalled; /* it has been sent a SIGIO */
	struct xarray pmcs;
	u32 last_handle;
	struct pid *excluded; /* the thread that drains the rings */
	unsigned int nr_watching_all; /* samplers that see any process */
	cpumask_var_t cpus; /* scratch */

	struct mutex map_lock; /* mmap, against changes to these two */
	struct pmc_rings __rcu *rings;
	struct hwpmc_self_page *rdpmc_page;
	struct list_head rdpmc_node; /* see count/rdpmc_page.c */

	struct rcu_work free_work;
};

/* Bits of pmc_owner.pending. */
enum {
	PMC_OWNER_END,
	PMC_OWNER_SIGIO
};

/* How often a PMC samples on one CPU; see period/rate.c. Zeroes are a fresh one. */
struct pmc_rate {
	u32 throttle_shift; /* an interval is the period << stretch */
	u32 window_samples;
	u64 window_ns; /* when this window of samples began */
	u32 cost_ns; /* of the window's cheapest sample */
	u32 entry_events; /* ... and of its shortest way into the handler */
	u64 affordable_ns; /* the least time between samples, by those costs */
	u64 affordable_period; /* ... and the least number of events */
	u64 idle_ns; /* the times here leave out the time not loaded */
	u64 saved_ns; /* when the last counter was saved, by the real clock */
	bool never_rests; /* it overflows even while no counter is loaded */

	/* With a frequency. */
	u32 nr_unadjusted;
	u32 random;
	u64 scaled_period; /* the mean interval, in 1/256 */
	u64 sampled_ns; /* the time of the last sample */
	u64 recent_events;
	u64 recent_ns;
	u64 withheld_ns; /* what limits have added to the time between samples */
};

/* Where a counter is between two samples; see period/period.c. */
struct pmc_period {
	s64 left; /* events until the next sample */
	u64 interval; /* events in the interval that it ends */
	u64 mean; /* with a frequency: the mean, when last seen */
	u64 skips; /* periods in span, besides the first */
	u64 next; /* events in the interval after that one */
	struct pmc_rate *rate; /* that of the CPU where it was last loaded */
	u32 lead; /* how much of the first event has passed, in 1/2^32 */
	bool is_new; /* for a class to clear, once it has taken all this in */
};

/* The order is that of struct hwpmc_status. */
enum pmc_total {
	PMC_TOTAL_OVERFLOWS,
	PMC_TOTAL_LOST,
	PMC_TOTAL_SKIPPED,
	PMC_TOTAL_THROTTLED_NS,
	PMC_TOTAL_EVENTS, /* count, as last published to other CPUs */
	PMC_NR_TOTALS
};

struct pmc_counter {
	struct pmc *pmc;
	struct task_struct *task; /* NULL in a seat */
	/* Other CPUs read the two above, when they search a link's bucket. */
	int cpu ____cacheline_aligned; /* where it is loaded, or -1 */
	local64_t count;
	u64 raw; /* the class's: what the register held at count */
	local64_t totals[PMC_NR_TOTALS];
	struct pmc_period period;
};

struct pmc_thread_counter {
	struct hlist_node hash; /* by task; pmc_threads_lock and RCU */
	struct pmc_counter counter;
	struct pmc_thread_counter *next_loaded; /* on the same CPU */
	bool dead; /* out of the hash; set under pmc_threads_lock */
	bool thread_only; /* new threads of the process are not followed */
	bool awaits_exec; /* HWPMC_TARGET_COMMAND; the thread clears it */
	struct hlist_node process_hash; /* if thread_only; as hash */
	struct list_head node; /* pmc.links */
	struct list_head batch; /* the pool, or whoever set dead */
	u64 logged; /* count at the last SLICE record */
	u64 siblings; /* counts of the process's threads that have exited */
	struct rcu_head rcu;
};

struct pmc_cpu_counter {
	struct pmc_counter counter;
	unsigned int cpu;
	struct list_head node; /* pmc_cpu.seats, while the PMC runs */
	bool open;
	bool takes_samples; /* shared mode's; see pmc_perf_cpu_load() */
	void *class_data;
	struct pmc_rate rate;
} ____cacheline_aligned;

struct pmc {
	/* Fixed at allocation. */
	const struct pmc_ops *ops;
	u64 class_data[6];
	struct pmc_owner *owner;
	const struct pmc_class *class;
	const struct pmc_wait_ops
		*wait_ops; /* an off-CPU sampler's, else NULL */
	const struct cred *cred;
	bool privileged;
	bool shows_kernel; /* so a lockdown stops it */
	bool follows_switches; /* its links are loaded when their thread runs */
	bool needs_backend; /* it has no backend; see pmu/backend/provisional.c */
	u32 mode;
	u32 flags; /* HWPMC_F_*; a new period can change HWPMC_F_FREQUENCY */
	u32 handle;
	u32 cpu;
	u32 row;
	u32 backend;
	u64 config;
	u64 config1;
	u64 min_period;
	u64 default_period; /* zero if the default is a frequency */
	const u32 *kernel_limit_ns; /* or NULL; see pmu/perf/watch.c */
	struct pmc_rate __percpu *rates; /* of a sampler's links */
	u8 period_shift; /* this many low bits of a period must be zero */
	struct hlist_node row_node;
	struct hlist_node provisional_node;

	/* Changed under the owner's lock. */
	u32 state;
	u64 period; /* or frequency */
	bool has_default_rate;
	bool weighs_handler; /* see pmc_rate_set() */
	u32 unadjusted_samples; /* on each CPU, before a frequency applies */
	u64 seed;
	struct list_head group_node; /* during a request; see control/group.c */
	u64 moment_count; /* likewise */
	u64 started_ns;
	u64 stopped_ns;
	u64 deadline_ns; /* when the module is to stop it, or zero */
	bool closing; /* these three are pmu/soft/wait.c's */
	pid_t closed_tid;
	u64 progress_ns;
	bool attached; /* it has had a target */
	bool releasing; /* its links are not passed on any more */
	bool attached_owner;
	bool attached_other;
	bool uses_rdpmc_page; /* HWPMC_IOC_RDPMC */
	bool rdpmc_raw;
	bool watches_all;
	struct cgroup *cgroup;
	struct pmc_cpu_counter *cpu_counters;
	unsigned int nr_cpu_counters;
	struct pmc_hook *hooks[PMC_HOOKS_MAX];
	unsigned int nr_hooks;

	atomic_t status; /* HWPMC_STATUS_* */
	atomic_t needs_sync; /* the owner's work is to call threads->sync */
	atomic_long_t untracked;
	atomic_long_t unmeasured;
	atomic_t phase; /* see period/period.c */

	/* For the rest. A link joins and leaves under pmc_threads_lock too. */
	raw_spinlock_t lock;
	struct list_head thread_counters;
	unsigned int nr_threads;
	u64 retired_totals[PMC_NR_TOTALS]; /* of counters that are gone */

	/* Fixed at allocation; see count/core_type.c. config is the first type's. */
	u32 core_types;
	struct hwpmc_encoding encodings[HWPMC_CORE_TYPES_MAX];
	const struct pmc_ops *covered_ops;
	enum hwpmc_unit unit;
	/* The CPUs whose own counters would all give this count, or NULL. */
	const struct cpumask *alike;

	struct rcu_head rcu;
};

static inline bool pmc_is_sampling(const struct pmc *pmc)
{
	return pmc->mode == HWPMC_MODE_SYSTEM_SAMPLING ||
	       pmc->mode == HWPMC_MODE_PROCESS_SAMPLING;
}

static inline bool pmc_is_system(const struct pmc *pmc)
{
	return pmc->mode <= HWPMC_MODE_SYSTEM_COUNTING;
}

/* For a counter that has no task. */
#define pmc_cpu_counter_of(pointer) \
	container_of(pointer, struct pmc_cpu_counter, counter)

/* Visits a list of PMCs that are linked by group_node. */
#define pmc_for_each_member(pmc, list) \
	list_for_each_entry(pmc, list, group_node)

static inline bool pmc_is_running(const struct pmc *pmc)
{
	return READ_ONCE(pmc->state) == HWPMC_STATE_RUNNING;
}

static inline bool pmc_makes_records(const struct pmc *pmc)
{
	return pmc_is_sampling(pmc) || pmc->flags & PMC_F_LOG;
}

/* Tests first, so that a hot path writes the shared line only once. */
static inline void pmc_set_status(struct pmc *pmc, u32 bit)
{
	if (!(atomic_read(&pmc->status) & bit))
		atomic_or(bit, &pmc->status);
}

/* Records why an allocation fails, and returns the negative errno for that. */
int pmc_refuse(struct hwpmc_allocate *request, enum hwpmc_refusal refusal);

/* params.c */
enum pmc_mode_param {
	PMC_MODE_AUTO,
	PMC_MODE_DIRECT,
	PMC_MODE_SHARED
};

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

/* core.c */
int pmc_workqueues_init(void);
void pmc_workqueues_exit(void);

extern struct workqueue_struct *pmc_workqueue;
/* Its work takes no owner's lock, so an ioctl can wait for it. */
extern struct workqueue_struct *pmc_free_workqueue;
DECLARE_PER_CPU(struct hwpmc_stats, pmc_stats);

#endif /* PMC_BASE_CORE_H */
