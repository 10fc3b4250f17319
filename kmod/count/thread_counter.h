/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PMC_COUNT_THREAD_COUNTER_H
#define PMC_COUNT_THREAD_COUNTER_H

#include <linux/hash.h>
#include <linux/rculist.h>

#include "base/core.h"

extern raw_spinlock_t pmc_threads_lock;
extern struct hlist_head *pmc_thread_buckets;
extern unsigned int pmc_thread_hash_bits;

static inline struct hlist_head *
pmc_thread_bucket(const struct task_struct *task)
{
	return &pmc_thread_buckets[hash_ptr(task, pmc_thread_hash_bits)];
}

/*
 * Visits the links in a thread's bucket, under RCU or with interrupts off. Some
 * may be other threads'.
 */
#define pmc_for_each_thread_counter(tc, task)                       \
	hlist_for_each_entry_rcu(tc, pmc_thread_bucket(task), hash, \
				 irqs_disabled())

static inline struct pmc_thread_counter *
pmc_thread_counter_find(const struct pmc *pmc, const struct task_struct *task)
{
	struct pmc_thread_counter *tc;

	pmc_for_each_thread_counter(tc,
				    task) if (tc->counter.task == task &&
					      tc->counter.pmc == pmc) return tc;
	return NULL;
}

/* The thread_only links again, by process. */
#define PMC_PROCESS_HASH_BITS 8
extern struct hlist_head pmc_process_buckets[1 << PMC_PROCESS_HASH_BITS];

static inline struct hlist_head *
pmc_process_bucket(const struct task_struct *task)
{
	return &pmc_process_buckets[hash_ptr(task->signal,
					     PMC_PROCESS_HASH_BITS)];
}

int pmc_thread_counters_init(void);
void pmc_thread_counters_exit(void);

/* These sleep. */
int pmc_thread_counter_add(struct pmc *pmc, struct task_struct *task,
			   bool thread_only);
struct task_struct **pmc_threads_get(struct pmc *pmc, unsigned int *count);
void pmc_threads_put(struct task_struct **tasks, unsigned int count);

/* Under RCU: the first of a PMC's links, which becomes the last; or NULL. */
struct pmc_thread_counter *pmc_thread_counters_rotate(struct pmc *pmc);

/* Interrupts off. */
void pmc_thread_counter_inherit(struct pmc_thread_counter *parent,
				struct task_struct *child);

/* Under pmc_threads_lock. Between the two, the link's counter has to be saved. */
void pmc_thread_counter_unhash(struct pmc_thread_counter *tc);
void pmc_thread_counter_retire(struct pmc_thread_counter *tc);
void pmc_threads_request_sync(struct pmc *pmc);
void pmc_thread_check_counted(struct pmc *pmc, struct task_struct *task);
void pmc_threads_report_if_none(struct pmc *pmc);

#endif /* PMC_COUNT_THREAD_COUNTER_H */
