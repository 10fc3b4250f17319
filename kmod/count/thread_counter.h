/* SPDX-License-Identifier: GPL-2.0 */
/* Finding the thread counters of a thread. */
#ifndef PMC_COUNT_THREAD_COUNTER_H
#define PMC_COUNT_THREAD_COUNTER_H

#include <linux/hash.h>
#include <linux/rculist.h>

#include "base/core.h"

/* Protects changes to both hash tables, and the pool of spare counters. */
extern raw_spinlock_t pmc_threads_lock;
extern struct hlist_head *pmc_thread_buckets;
extern unsigned int pmc_thread_hash_bits;

/*
 * Returns the bucket that holds a thread's counters.
 *
 * Context: any, the NMI included.
 */
static inline struct hlist_head *
pmc_thread_bucket(const struct task_struct *task)
{
	return &pmc_thread_buckets[hash_ptr(task, pmc_thread_hash_bits)];
}

/*
 * Visits the counters in a thread's bucket, under RCU or with interrupts off.
 * Some may belong to other threads, so the caller has to compare the task.
 */
#define pmc_for_each_thread_counter(tc, task)                       \
	hlist_for_each_entry_rcu(tc, pmc_thread_bucket(task), hash, \
				 irqs_disabled())

/*
 * Returns the counter through which a PMC follows a thread, or NULL.
 *
 * Context: any, the NMI included, under RCU or with interrupts off.
 */
static inline struct pmc_thread_counter *
pmc_thread_counter_find(const struct pmc *pmc, const struct task_struct *task)
{
	struct pmc_thread_counter *tc;

	pmc_for_each_thread_counter(tc, task)
		if (tc->counter.task == task && tc->counter.pmc == pmc)
			return tc;
	return NULL;
}

/*
 * This second table holds the thread_only counters by process. A sampler of one
 * thread has to hear of the code that the other threads map.
 */
#define PMC_PROCESS_HASH_BITS 8
extern struct hlist_head pmc_process_buckets[1 << PMC_PROCESS_HASH_BITS];

/*
 * Returns the bucket that holds the thread_only counters of a task's process.
 *
 * Context: any, the NMI included.
 */
static inline struct hlist_head *
pmc_process_bucket(const struct task_struct *task)
{
	return &pmc_process_buckets[hash_ptr(task->signal,
					     PMC_PROCESS_HASH_BITS)];
}

int pmc_thread_counters_init(void);
void pmc_thread_counters_exit(void);

int pmc_thread_counter_add(struct pmc *pmc, struct task_struct *task,
			   bool thread_only);
struct task_struct **pmc_threads_get(struct pmc *pmc, unsigned int *count);
void pmc_threads_put(struct task_struct **tasks, unsigned int count);

struct pmc_thread_counter *pmc_thread_counters_rotate(struct pmc *pmc);

void pmc_thread_counter_inherit(struct pmc_thread_counter *parent,
				struct task_struct *child);

void pmc_thread_counter_unhash(struct pmc_thread_counter *tc);
void pmc_thread_counter_retire(struct pmc_thread_counter *tc);
void pmc_threads_request_sync(struct pmc *pmc);
void pmc_thread_check_counted(struct pmc *pmc, struct task_struct *task);
void pmc_threads_report_if_none(struct pmc *pmc);

#endif /* PMC_COUNT_THREAD_COUNTER_H */
