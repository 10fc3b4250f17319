// SPDX-License-Identifier: GPL-2.0
/*
 * Thread counters, and the hash table that leads from a thread to them.
 *
 * A thread counter is made by an attach, or by the fork probe of a thread that
 * is followed already. It holds a reference to its task, and is both in the
 * hash table and in its PMC's list.
 *
 * It ends in three steps. pmc_thread_counter_unhash() marks it dead, so that no
 * CPU loads it again. Then the CPU that has it loaded saves it. At last
 * pmc_thread_counter_retire() adds its totals to the PMC, and frees it after a
 * grace period, since the probes search the table without a lock.
 *
 * A detach can race with the thread's own exit or exec. Whichever finds the
 * counter not yet dead, under pmc_threads_lock, takes all three steps, and the
 * other leaves it alone. The thread takes them in one hold of that lock. A
 * detach drops the lock to send IPIs, but holds the owner's lock throughout.
 *
 * A thread counter holds no reference to its PMC. A release retires all of them
 * first, and the PMC too is freed only after a grace period.
 */
#include <linux/sched/task.h>
#include <linux/slab.h>

#include "base/budget.h"
#include "base/owner.h"
#include "count/counter.h"
#include "count/row.h"
#include "count/thread_counter.h"

/* The charge includes the child event that perf may make for the thread. */
#define PMC_THREAD_COUNTER_BYTES \
	(sizeof(struct pmc_thread_counter) + sizeof(struct perf_event))

static void pmc_pool_fill(struct work_struct *work);

DEFINE_RAW_SPINLOCK(pmc_threads_lock);
struct hlist_head *pmc_thread_buckets __read_mostly;
unsigned int pmc_thread_hash_bits __read_mostly;
struct hlist_head pmc_process_buckets[1 << PMC_PROCESS_HASH_BITS];
static struct kmem_cache *pmc_thread_counter_cache;

/* Spare counters for the fork probe, which cannot sleep; pmc_threads_lock. */
static LIST_HEAD(pmc_pool);
static unsigned int pmc_pool_size;
static DECLARE_WORK(pmc_pool_fill_work, pmc_pool_fill);

static void pmc_pool_fill(struct work_struct *work)
{
	while (READ_ONCE(pmc_pool_size) <
	       READ_ONCE(pmc_params.threadfreelist_max)) {
		struct pmc_thread_counter *tc =
			kmem_cache_alloc(pmc_thread_counter_cache, GFP_KERNEL);

		if (!tc)
			return;
		raw_spin_lock_irq(&pmc_threads_lock);
		list_add(&tc->batch, &pmc_pool);
		pmc_pool_size++;
		raw_spin_unlock_irq(&pmc_threads_lock);
	}
}

static struct pmc_thread_counter *pmc_pool_take(void)
{
	struct pmc_thread_counter *tc = list_first_entry_or_null(
		&pmc_pool, struct pmc_thread_counter, batch);

	if (tc) {
		list_del(&tc->batch);
		pmc_pool_size--;
	}
	queue_work(pmc_workqueue, &pmc_pool_fill_work);
	return tc;
}

/*
 * Allocates the hash table and the slab cache, and fills the pool. Returns 0 or
 * -ENOMEM.
 *
 * Context: process, while the module loads; may sleep.
 */
int pmc_thread_counters_init(void)
{
	pmc_thread_hash_bits = order_base_2(pmc_params.hashsize);
	pmc_thread_buckets = kvcalloc(1U << pmc_thread_hash_bits,
				      sizeof(*pmc_thread_buckets), GFP_KERNEL);
	if (!pmc_thread_buckets)
		return -ENOMEM;
	pmc_thread_counter_cache =
		KMEM_CACHE(pmc_thread_counter, SLAB_HWCACHE_ALIGN);
	if (!pmc_thread_counter_cache) {
		kvfree(pmc_thread_buckets);
		return -ENOMEM;
	}
	pmc_pool_fill(NULL);
	return 0;
}

/*
 * Undoes pmc_thread_counters_init(). Every thread counter must have been freed.
 *
 * Context: process, at an unload or a failed load; may sleep.
 */
void pmc_thread_counters_exit(void)
{
	struct pmc_thread_counter *tc, *next;

	cancel_work_sync(&pmc_pool_fill_work);
	list_for_each_entry_safe(tc, next, &pmc_pool, batch)
		kmem_cache_free(pmc_thread_counter_cache, tc);
	kmem_cache_destroy(pmc_thread_counter_cache);
	kvfree(pmc_thread_buckets);
}

/*
 * A row is one register, so a thread can have only one PMC in it. Returns 0,
 * -EEXIST if this PMC follows the thread already, or -EBUSY if another PMC has
 * the register.
 */
static int pmc_thread_counter_check_row(const struct pmc *pmc,
					const struct task_struct *task)
{
	struct pmc_thread_counter *tc;

	pmc_for_each_thread_counter(tc, task)
		if (tc->counter.task == task &&
		    pmc_rows_collide(tc->counter.pmc, pmc))
			return tc->counter.pmc == pmc ? -EEXIST : -EBUSY;
	return 0;
}

static void pmc_thread_counter_insert(struct pmc_thread_counter *tc,
				      struct pmc *pmc, struct task_struct *task,
				      bool thread_only)
{
	*tc = (struct pmc_thread_counter){ .thread_only = thread_only };

	raw_spin_lock(&pmc->lock);
	pmc_counter_init(&tc->counter, pmc, get_task_struct(task));
	list_add_tail(&tc->node, &pmc->thread_counters);
	WRITE_ONCE(pmc->nr_threads, pmc->nr_threads + 1);
	raw_spin_unlock(&pmc->lock);

	hlist_add_head_rcu(&tc->hash, pmc_thread_bucket(task));
	if (thread_only)
		hlist_add_head_rcu(&tc->process_hash, pmc_process_bucket(task));
}

/**
 * pmc_thread_counter_add() - have a stopped PMC follow a thread
 * @pmc: the PMC
 * @task: the thread
 * @thread_only: the target is this thread, and not its process
 *
 * Context: process, under the owner's lock; may sleep.
 * Return: 0, -EEXIST if the PMC follows the thread already, -EBUSY if its row
 * is taken for that thread, -ESRCH if the thread is exiting, -ENOMEM or
 * -EDQUOT.
 */
int pmc_thread_counter_add(struct pmc *pmc, struct task_struct *task,
			   bool thread_only)
{
	struct pmc_thread_counter *tc;
	int err;

	lockdep_assert_held(&pmc->owner->lock);
	err = pmc_budget_charge(pmc->owner, PMC_THREAD_COUNTER_BYTES);
	if (err)
		return err;
	tc = kmem_cache_alloc(pmc_thread_counter_cache, GFP_KERNEL_ACCOUNT);
	if (!tc) {
		err = -ENOMEM;
		goto uncharge;
	}

	raw_spin_lock_irq(&pmc_threads_lock);
	err = pmc_thread_counter_check_row(pmc, task);
	if (err) {
		raw_spin_unlock_irq(&pmc_threads_lock);
		goto free_counter;
	}
	pmc_thread_counter_insert(tc, pmc, task, thread_only);
	/*
	 * The thread may be exiting or forking right now. This barrier orders
	 * the hashing before the read of PF_EXITING, and before the caller's
	 * next look at the thread list. It pairs with those in
	 * pmc_task_exited() and pmc_task_created(). So either the probe finds
	 * the new counter, or the attach sees the exit or the new thread.
	 */
	smp_mb();
	if (READ_ONCE(task->flags) & PF_EXITING) {
		pmc_thread_counter_unhash(tc);
		pmc_thread_counter_retire(tc);
		err = -ESRCH;
	} else {
		atomic_andnot(HWPMC_STATUS_NO_TARGETS, &pmc->status);
	}
	raw_spin_unlock_irq(&pmc_threads_lock);
	return err;

free_counter:
	kmem_cache_free(pmc_thread_counter_cache, tc);
uncharge:
	pmc_budget_uncharge(pmc->owner, PMC_THREAD_COUNTER_BYTES);
	return err;
}

/*
 * Has the owner's work make a PMC's perf events match its thread counters. The
 * caller cannot do that itself, because it sleeps.
 *
 * Context: under pmc_threads_lock, with interrupts off.
 */
void pmc_threads_request_sync(struct pmc *pmc)
{
	lockdep_assert_held(&pmc_threads_lock);
	atomic_set(&pmc->needs_sync, 1);
	pmc_owner_kick(pmc->owner);
}

/*
 * Checks that a followed thread has its perf event, if the PMC needs one. A
 * fork can race with the event's creation, and a set-uid exec removes it. If it
 * is missing, this reports a gap and asks for a new event.
 *
 * Context: under pmc_threads_lock, with interrupts off.
 */
void pmc_thread_check_counted(struct pmc *pmc, struct task_struct *task)
{
	const struct pmc_thread_ops *threads = pmc->ops->threads;

	lockdep_assert_held(&pmc_threads_lock);
	if (threads && pmc_is_running(pmc) && threads->missing(pmc, task)) {
		pmc_set_status(pmc, HWPMC_STATUS_GAP);
		pmc_threads_request_sync(pmc);
	}
}

/* Uses *spare for the child's counter and clears it, or else uses the pool. */
static int pmc_thread_counter_inherit_locked(struct pmc_thread_counter *parent,
					     struct task_struct *child,
					     struct pmc_thread_counter **spare)
{
	struct pmc *pmc = parent->counter.pmc;
	struct pmc_thread_counter *tc;
	int err;

	if (parent->dead || pmc->releasing)
		return 0;
	err = pmc_thread_counter_check_row(pmc, child) ?:
		      pmc_budget_charge(pmc->owner, PMC_THREAD_COUNTER_BYTES);
	if (err)
		return err;
	tc = *spare ?: pmc_pool_take();
	*spare = NULL;
	if (!tc) {
		pmc_budget_uncharge(pmc->owner, PMC_THREAD_COUNTER_BYTES);
		return -ENOMEM;
	}
	pmc_thread_counter_insert(tc, pmc, child,
				  parent->thread_only &&
					  same_thread_group(child, current));
	pmc_thread_check_counted(pmc, child);
	return 0;
}

/**
 * pmc_thread_counter_inherit() - follow a task that the current thread has made
 * @parent: the current thread's counter
 * @child: the task, which has not run yet
 *
 * A fork cannot be refused from here. If the child cannot be followed, the PMC
 * gets HWPMC_STATUS_UNTRACKED.
 *
 * Context: the fork probe, with interrupts off.
 */
void pmc_thread_counter_inherit(struct pmc_thread_counter *parent,
				struct task_struct *child)
{
	struct pmc *pmc = parent->counter.pmc;
	struct pmc_thread_counter *spare = NULL;
	int err;

	/* On PREEMPT_RT the allocator's locks sleep. */
	if (!IS_ENABLED(CONFIG_PREEMPT_RT))
		spare = kmem_cache_alloc(pmc_thread_counter_cache,
					 GFP_NOWAIT | __GFP_NOWARN);
	raw_spin_lock(&pmc_threads_lock);
	err = pmc_thread_counter_inherit_locked(parent, child, &spare);
	raw_spin_unlock(&pmc_threads_lock);
	if (spare)
		kmem_cache_free(pmc_thread_counter_cache, spare);

	if (err && err != -EEXIST) {
		atomic_long_inc(&pmc->untracked);
		pmc_set_status(pmc, HWPMC_STATUS_UNTRACKED);
	}
	/* The parent's register is not the PMC's whole count any more. */
	if (pmc->uses_rdpmc_page)
		pmc_rdpmc_page_invalidate(&parent->counter);
}

/*
 * Marks a counter dead and takes it out of the hash tables. The caller then has
 * to get it saved, and call pmc_thread_counter_retire().
 *
 * Context: under pmc_threads_lock, with interrupts off.
 */
void pmc_thread_counter_unhash(struct pmc_thread_counter *tc)
{
	lockdep_assert_held(&pmc_threads_lock);
	WRITE_ONCE(tc->dead, true);
	hlist_del_rcu(&tc->hash);
	if (tc->thread_only)
		hlist_del_rcu(&tc->process_hash);
}

static void pmc_thread_counter_free(struct rcu_head *rcu)
{
	struct pmc_thread_counter *tc =
		container_of(rcu, struct pmc_thread_counter, rcu);

	put_task_struct(tc->counter.task);
	kmem_cache_free(pmc_thread_counter_cache, tc);
}

/*
 * If a PMC has lost its last thread, sets HWPMC_STATUS_NO_TARGETS, and has the
 * owner sent a SIGIO if it asked for one.
 *
 * Context: under pmc_threads_lock, with interrupts off.
 */
void pmc_threads_report_if_none(struct pmc *pmc)
{
	lockdep_assert_held(&pmc_threads_lock);
	if (pmc->nr_threads || !pmc->attached)
		return;
	pmc_set_status(pmc, HWPMC_STATUS_NO_TARGETS);
	if (pmc->flags & HWPMC_F_SIGIO) {
		set_bit(PMC_OWNER_SIGIO, &pmc->owner->pending);
		pmc_owner_kick(pmc->owner);
	}
}

/*
 * Adds the totals of an unhashed and saved counter to its PMC, and frees the
 * counter after a grace period.
 *
 * Context: under pmc_threads_lock, with interrupts off.
 */
void pmc_thread_counter_retire(struct pmc_thread_counter *tc)
{
	struct pmc *pmc = tc->counter.pmc;

	lockdep_assert_held(&pmc_threads_lock);
	WARN_ON_ONCE(pmc_counter_loaded(&tc->counter));

	raw_spin_lock(&pmc->lock);
	pmc_counter_retire(&tc->counter);
	list_del(&tc->node);
	/*
	 * Publishes retired_totals. Pairs with the acquires in pmc_read_local()
	 * and pmc_rdpmc_page_publish(), which read those without the lock once
	 * they see that only their own thread is left.
	 */
	smp_store_release(&pmc->nr_threads, pmc->nr_threads - 1);
	raw_spin_unlock(&pmc->lock);

	pmc_threads_report_if_none(pmc);
	pmc_budget_uncharge(pmc->owner, PMC_THREAD_COUNTER_BYTES);
	call_rcu(&tc->rcu, pmc_thread_counter_free);
}

/*
 * Returns the first of a PMC's thread counters, or NULL, and moves it to the
 * end of the list. This lets a caller go through the list without holding its
 * lock.
 *
 * Context: process, under RCU, with interrupts on.
 */
struct pmc_thread_counter *pmc_thread_counters_rotate(struct pmc *pmc)
{
	struct pmc_thread_counter *tc;

	raw_spin_lock_irq(&pmc->lock);
	tc = list_first_entry_or_null(&pmc->thread_counters,
				      struct pmc_thread_counter, node);
	list_rotate_left(&pmc->thread_counters);
	raw_spin_unlock_irq(&pmc->lock);
	return tc;
}

/**
 * pmc_threads_get() - take a reference to each thread that a PMC follows
 * @pmc: the PMC
 * @count: returns the number of threads
 *
 * Context: process; may sleep.
 * Return: an array to pass to pmc_threads_put(), or NULL for lack of memory.
 */
struct task_struct **pmc_threads_get(struct pmc *pmc, unsigned int *count)
{
	struct task_struct **tasks;
	struct pmc_thread_counter *tc;

	for (;;) {
		unsigned int room = 2 * READ_ONCE(pmc->nr_threads) + 16;

		tasks = kvmalloc_array(room, sizeof(*tasks), GFP_KERNEL);
		if (!tasks)
			return NULL;
		raw_spin_lock_irq(&pmc->lock);
		if (pmc->nr_threads <= room)
			break;
		raw_spin_unlock_irq(&pmc->lock);
		kvfree(tasks);
	}
	*count = 0;
	list_for_each_entry(tc, &pmc->thread_counters, node)
		if (!READ_ONCE(tc->dead))
			tasks[(*count)++] = get_task_struct(tc->counter.task);
	raw_spin_unlock_irq(&pmc->lock);
	return tasks;
}

/*
 * Drops the reference to each task in an array, and frees the array.
 *
 * Context: process; may sleep.
 */
void pmc_threads_put(struct task_struct **tasks, unsigned int count)
{
	while (count)
		put_task_struct(tasks[--count]);
	kvfree(tasks);
}
