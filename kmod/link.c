// SPDX-License-Identifier: GPL-2.0
/* Links: the table that leads from a thread to the PMCs that follow it. */
#include <linux/sched/task.h>
#include <linux/slab.h>

#include "budget.h"
#include "counter.h"
#include "link.h"
#include "owner.h"
#include "row.h"

/* What shared mode's counter for the thread takes is charged here too. */
#define PMC_LINK_BYTES (sizeof(struct pmc_link) + sizeof(struct perf_event))

static void pmc_pool_fill(struct work_struct *work);

DEFINE_RAW_SPINLOCK(pmc_links_lock);
struct hlist_head *pmc_link_buckets __read_mostly;
unsigned int pmc_link_hash_bits __read_mostly;
struct hlist_head pmc_process_buckets[1 << PMC_PROCESS_HASH_BITS];
static struct kmem_cache *pmc_link_cache;

/* Spare links for forks, which cannot wait for memory. pmc_links_lock. */
static LIST_HEAD(pmc_pool);
static unsigned int pmc_pool_size;
static DECLARE_WORK(pmc_pool_filler, pmc_pool_fill);

static void pmc_pool_fill(struct work_struct *work)
{
	while (READ_ONCE(pmc_pool_size) <
	       READ_ONCE(pmc_params.threadfreelist_max)) {
		struct pmc_link *link =
			kmem_cache_alloc(pmc_link_cache, GFP_KERNEL);

		if (!link)
			return;
		raw_spin_lock_irq(&pmc_links_lock);
		list_add(&link->batch, &pmc_pool);
		pmc_pool_size++;
		raw_spin_unlock_irq(&pmc_links_lock);
	}
}

static struct pmc_link *pmc_pool_take(void)
{
	struct pmc_link *link =
		list_first_entry_or_null(&pmc_pool, struct pmc_link, batch);

	if (link) {
		list_del(&link->batch);
		pmc_pool_size--;
	}
	queue_work(pmc_workqueue, &pmc_pool_filler);
	return link;
}

int pmc_links_init(void)
{
	pmc_link_hash_bits = order_base_2(pmc_params.hashsize);
	pmc_link_buckets = kvcalloc(1U << pmc_link_hash_bits,
				    sizeof(*pmc_link_buckets), GFP_KERNEL);
	if (!pmc_link_buckets)
		return -ENOMEM;
	pmc_link_cache = KMEM_CACHE(pmc_link, SLAB_HWCACHE_ALIGN);
	if (!pmc_link_cache) {
		kvfree(pmc_link_buckets);
		return -ENOMEM;
	}
	pmc_pool_fill(NULL);
	return 0;
}

void pmc_links_exit(void)
{
	struct pmc_link *link, *next;

	cancel_work_sync(&pmc_pool_filler);
	list_for_each_entry_safe(link, next, &pmc_pool, batch)
		kmem_cache_free(pmc_link_cache, link);
	kmem_cache_destroy(pmc_link_cache);
	kvfree(pmc_link_buckets);
}

/* A thread has one PMC in each row, since that is one register. */
static int pmc_link_check_row(const struct pmc *pmc,
			      const struct task_struct *task)
{
	struct pmc_link *link;

	pmc_for_each_link(link, task)
		if (link->counter.task == task &&
		    pmc_rows_collide(link->counter.pmc, pmc))
			return link->counter.pmc == pmc ? -EEXIST : -EBUSY;
	return 0;
}

static void pmc_link_insert(struct pmc_link *link, struct pmc *pmc,
			    struct task_struct *task, bool thread_only)
{
	*link = (struct pmc_link){ .thread_only = thread_only };

	raw_spin_lock(&pmc->lock);
	pmc_counter_init(&link->counter, pmc, get_task_struct(task));
	list_add_tail(&link->node, &pmc->links);
	WRITE_ONCE(pmc->nr_links, pmc->nr_links + 1);
	raw_spin_unlock(&pmc->lock);

	hlist_add_head_rcu(&link->hash, pmc_link_bucket(task));
	if (thread_only)
		hlist_add_head_rcu(&link->process_hash,
				   pmc_process_bucket(task));
}

/**
 * pmc_link_add() - have a stopped PMC follow a thread
 * @pmc: the PMC
 * @task: the thread
 * @thread_only: not the threads that it creates
 *
 * Return: 0, -EEXIST, -EBUSY, -ESRCH if it is exiting, -ENOMEM or -EDQUOT.
 */
int pmc_link_add(struct pmc *pmc, struct task_struct *task, bool thread_only)
{
	struct pmc_link *link;
	int err;

	err = pmc_budget_charge(pmc->owner, PMC_LINK_BYTES);
	if (err)
		return err;
	link = kmem_cache_alloc(pmc_link_cache, GFP_KERNEL_ACCOUNT);
	if (!link) {
		err = -ENOMEM;
		goto uncharge;
	}

	raw_spin_lock_irq(&pmc_links_lock);
	err = pmc_link_check_row(pmc, task);
	if (err) {
		raw_spin_unlock_irq(&pmc_links_lock);
		goto free_link;
	}
	pmc_link_insert(link, pmc, task, thread_only);
	/*
	 * Either the thread's exit and forks find the link, or we see that they
	 * have happened. Pairs with the barriers in task.c.
	 */
	smp_mb();
	if (READ_ONCE(task->flags) & PF_EXITING) {
		pmc_link_kill(link);
		pmc_link_bury(link);
		err = -ESRCH;
	} else {
		atomic_andnot(HWPMC_STATUS_NO_TARGETS, &pmc->status);
	}
	raw_spin_unlock_irq(&pmc_links_lock);
	return err;

free_link:
	kmem_cache_free(pmc_link_cache, link);
uncharge:
	pmc_budget_uncharge(pmc->owner, PMC_LINK_BYTES);
	return err;
}

/* Has the owner's work make the kernel's counters match the links. */
void pmc_link_request_sync(struct pmc *pmc)
{
	lockdep_assert_held(&pmc_links_lock);
	atomic_set(&pmc->needs_sync, 1);
	pmc_owner_kick(pmc->owner);
}

/* In shared mode, a linked thread may turn out to have no counter. */
void pmc_link_check_counted(struct pmc *pmc, struct task_struct *task)
{
	const struct pmc_thread_ops *threads = pmc->ops->threads;

	if (threads && pmc_is_running(pmc) && threads->missing(pmc, task)) {
		pmc_set_status(pmc, HWPMC_STATUS_GAP);
		pmc_link_request_sync(pmc);
	}
}

/* Takes *spare, if there is one and it is needed. */
static int pmc_link_inherit_locked(struct pmc_link *parent,
				   struct task_struct *child,
				   struct pmc_link **spare)
{
	struct pmc *pmc = parent->counter.pmc;
	struct pmc_link *link;
	int err;

	if (parent->dead || pmc->releasing)
		return 0;
	err = pmc_link_check_row(pmc, child) ?:
		      pmc_budget_charge(pmc->owner, PMC_LINK_BYTES);
	if (err)
		return err;
	link = *spare ?: pmc_pool_take();
	*spare = NULL;
	if (!link) {
		pmc_budget_uncharge(pmc->owner, PMC_LINK_BYTES);
		return -ENOMEM;
	}
	pmc_link_insert(link, pmc, child,
			parent->thread_only &&
				same_thread_group(child, current));
	pmc_link_check_counted(pmc, child);
	return 0;
}

/**
 * pmc_link_inherit() - follow a task that the current thread has just created
 * @parent: the current thread's link
 * @child: the task, which has not run yet
 */
void pmc_link_inherit(struct pmc_link *parent, struct task_struct *child)
{
	struct pmc *pmc = parent->counter.pmc;
	struct pmc_link *spare = NULL;
	int err;

	/* On PREEMPT_RT the allocator's locks sleep. */
	if (!IS_ENABLED(CONFIG_PREEMPT_RT))
		spare = kmem_cache_alloc(pmc_link_cache,
					 GFP_NOWAIT | __GFP_NOWARN);
	raw_spin_lock(&pmc_links_lock);
	err = pmc_link_inherit_locked(parent, child, &spare);
	raw_spin_unlock(&pmc_links_lock);
	if (spare)
		kmem_cache_free(pmc_link_cache, spare);

	if (err && err != -EEXIST) {
		atomic_long_inc(&pmc->untracked);
		pmc_set_status(pmc, HWPMC_STATUS_UNTRACKED);
	}
	if (pmc->self_read)
		pmc_self_withdraw(&parent->counter);
}

/* Takes a link out of the table. Whoever does so also buries it. */
void pmc_link_kill(struct pmc_link *link)
{
	lockdep_assert_held(&pmc_links_lock);
	WRITE_ONCE(link->dead, true);
	hlist_del_rcu(&link->hash);
	if (link->thread_only)
		hlist_del_rcu(&link->process_hash);
}

static void pmc_link_free(struct rcu_head *rcu)
{
	struct pmc_link *link = container_of(rcu, struct pmc_link, rcu);

	put_task_struct(link->counter.task);
	kmem_cache_free(pmc_link_cache, link);
}

/* Tells the owner if a PMC has lost its last target. */
void pmc_link_report_if_none(struct pmc *pmc)
{
	lockdep_assert_held(&pmc_links_lock);
	if (pmc->nr_links || !pmc->attached)
		return;
	pmc_set_status(pmc, HWPMC_STATUS_NO_TARGETS);
	if (pmc->flags & HWPMC_F_SIGIO) {
		set_bit(PMC_OWNER_SIGIO, &pmc->owner->pending);
		pmc_owner_kick(pmc->owner);
	}
}

void pmc_link_bury(struct pmc_link *link)
{
	struct pmc *pmc = link->counter.pmc;

	lockdep_assert_held(&pmc_links_lock);
	WARN_ON_ONCE(pmc_counter_loaded(&link->counter));

	raw_spin_lock(&pmc->lock);
	pmc_counter_depart(&link->counter);
	list_del(&link->node);
	/* Pairs with the readers that take no lock. */
	smp_store_release(&pmc->nr_links, pmc->nr_links - 1);
	raw_spin_unlock(&pmc->lock);

	pmc_link_report_if_none(pmc);
	pmc_budget_uncharge(pmc->owner, PMC_LINK_BYTES);
	call_rcu(&link->rcu, pmc_link_free);
}

struct pmc_link *pmc_links_rotate(struct pmc *pmc)
{
	struct pmc_link *link;

	raw_spin_lock_irq(&pmc->lock);
	link = list_first_entry_or_null(&pmc->links, struct pmc_link, node);
	list_rotate_left(&pmc->links);
	raw_spin_unlock_irq(&pmc->lock);
	return link;
}

/* The threads that a PMC follows, for pmc_tasks_put(); NULL without memory. */
struct task_struct **pmc_links_get_tasks(struct pmc *pmc, unsigned int *count)
{
	struct task_struct **tasks;
	struct pmc_link *link;

	for (;;) {
		unsigned int room = 2 * READ_ONCE(pmc->nr_links) + 16;

		tasks = kvmalloc_array(room, sizeof(*tasks), GFP_KERNEL);
		if (!tasks)
			return NULL;
		raw_spin_lock_irq(&pmc->lock);
		if (pmc->nr_links <= room)
			break;
		raw_spin_unlock_irq(&pmc->lock);
		kvfree(tasks);
	}
	*count = 0;
	list_for_each_entry(link, &pmc->links, node)
		if (!READ_ONCE(link->dead))
			tasks[(*count)++] = get_task_struct(link->counter.task);
	raw_spin_unlock_irq(&pmc->lock);
	return tasks;
}

void pmc_tasks_put(struct task_struct **tasks, unsigned int count)
{
	while (count)
		put_task_struct(tasks[--count]);
	kvfree(tasks);
}
