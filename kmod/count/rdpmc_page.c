// SPDX-License-Identifier: GPL-2.0
/*
 * The page through which a thread reads its count without a system call. struct
 * hwpmc_self_slot describes how the thread uses it.
 *
 * An owner has one page, with a slot for each row. A slot is valid only while
 * its PMC follows a single thread, and that thread's counter is loaded. The
 * whole page is enabled only while the kernel lets user mode execute RDPMC,
 * since the instruction would fault otherwise.
 */
#include <linux/jiffies.h>
#include <linux/mm.h>

#include "base/class.h"
#include "base/owner.h"
#include "count/rdpmc_page.h"

static_assert(sizeof(struct hwpmc_self_page) <= PAGE_SIZE);

/* The owners whose page is enabled; pmc_rdpmc_page_lock. */
static LIST_HEAD(pmc_rdpmc_page_owners);
static DEFINE_RAW_SPINLOCK(pmc_rdpmc_page_lock);

/* No page may be enabled before this time; pmc_rdpmc_page_lock. */
static u64 pmc_rdpmc_page_stable_jiffies;

static int pmc_rdpmc_page_alloc(struct pmc_owner *owner)
{
	lockdep_assert_held(&owner->map_lock);
	if (!owner->rdpmc_page)
		owner->rdpmc_page = (void *)get_zeroed_page(GFP_KERNEL_ACCOUNT);
	return owner->rdpmc_page ? 0 : -ENOMEM;
}

/*
 * Maps the owner's page, read-only. Returns 0 or a negative errno.
 *
 * Context: process, under mmap_lock and the owner's map_lock; may sleep.
 */
int pmc_rdpmc_page_mmap(struct pmc_owner *owner, struct vm_area_struct *vma)
{
	int err;

	if (vma_pages(vma) != 1 || vma->vm_flags & VM_WRITE)
		return -EINVAL;
	vm_flags_clear(vma, VM_MAYWRITE);
	err = pmc_rdpmc_page_alloc(owner);
	if (err)
		return err;
	return vm_insert_page(vma, vma->vm_start,
			      virt_to_page(owner->rdpmc_page));
}

static void pmc_rdpmc_page_disable(struct pmc_owner *owner)
{
	if (owner->rdpmc_page)
		WRITE_ONCE(owner->rdpmc_page->enabled, 0);
	list_del_init(&owner->rdpmc_node);
}

/*
 * Disables the page of an owner that is ending. It is freed with the owner.
 *
 * Context: process, with interrupts on; does not sleep.
 */
void pmc_rdpmc_page_end(struct pmc_owner *owner)
{
	raw_spin_lock_irq(&pmc_rdpmc_page_lock);
	pmc_rdpmc_page_disable(owner);
	raw_spin_unlock_irq(&pmc_rdpmc_page_lock);
}

/**
 * pmc_rdpmc_page_revoke_all() - disable every owner's page
 *
 * The caller has seen that the kernel's rdpmc setting is about to change, but
 * is not told when the change is complete. Until then, a request could still
 * see the old setting and enable its page. So no page is enabled for the next
 * two seconds.
 *
 * Context: any but the NMI; does not sleep.
 */
void pmc_rdpmc_page_revoke_all(void)
{
	struct pmc_owner *owner, *next;
	unsigned long flags;

	raw_spin_lock_irqsave(&pmc_rdpmc_page_lock, flags);
	pmc_rdpmc_page_stable_jiffies = get_jiffies_64() + 2 * HZ;
	list_for_each_entry_safe(owner, next, &pmc_rdpmc_page_owners,
				 rdpmc_node)
		pmc_rdpmc_page_disable(owner);
	raw_spin_unlock_irqrestore(&pmc_rdpmc_page_lock, flags);
}

/* Enables the page, unless pmc_rdpmc_page_revoke_all() was called just now. */
static void pmc_rdpmc_page_enable(struct pmc_owner *owner)
{
	raw_spin_lock_irq(&pmc_rdpmc_page_lock);
	if (time_after_eq64(get_jiffies_64(), pmc_rdpmc_page_stable_jiffies)) {
		list_move(&owner->rdpmc_node, &pmc_rdpmc_page_owners);
		WRITE_ONCE(owner->rdpmc_page->enabled, 1);
	}
	raw_spin_unlock_irq(&pmc_rdpmc_page_lock);
}

static struct hwpmc_self_slot *pmc_rdpmc_page_slot(const struct pmc *pmc)
{
	return &pmc->owner->rdpmc_page->slots[pmc->row];
}

/**
 * pmc_rdpmc_page_publish() - bring a loaded counter's slot up to date
 * @counter: a thread counter of a PMC that uses the page
 *
 * The slot is made invalid instead if the register does not give the whole
 * count, if the thread is not the owner's, or if the PMC has a status to
 * report.
 *
 * The stores need no barrier. Only the thread that a slot names trusts it, and
 * that thread is not in user mode while its CPU runs this function. If it was
 * interrupted in the middle of a read, it finds that the sequence has changed.
 *
 * Context: the counter's CPU with interrupts off, perhaps in the scheduler
 * hook.
 */
void pmc_rdpmc_page_publish(struct pmc_counter *counter)
{
	const struct pmc *pmc = counter->pmc;
	struct hwpmc_self_slot *slot = pmc_rdpmc_page_slot(pmc);

	/* Pairs with pmc_thread_counter_retire(), for retired_totals. */
	if (smp_load_acquire(&pmc->nr_threads) != 1 ||
	    !pmc_owner_is(pmc->owner, counter->task) ||
	    atomic_read(&pmc->status)) {
		pmc_rdpmc_page_invalidate(counter);
		return;
	}
	slot->sequence++;
	slot->tid = pmc_owner_tid(pmc->owner, counter->task);
	slot->start = counter->raw;
	slot->count = pmc->seed + pmc->retired_totals[PMC_TOTAL_EVENTS] +
		      local64_read(&counter->count);
	slot->mask = GENMASK_ULL(pmc->class->info.width - 1, 0);
}

/*
 * Makes a counter's slot invalid, so that its thread reads by ioctl.
 *
 * Context: the counter's CPU with interrupts off, perhaps in the scheduler
 * hook.
 */
void pmc_rdpmc_page_invalidate(struct pmc_counter *counter)
{
	struct hwpmc_self_slot *slot = pmc_rdpmc_page_slot(counter->pmc);

	if (!READ_ONCE(slot->mask))
		return;
	slot->sequence++;
	slot->mask = 0;
}

/*
 * Allocates the owner's page, unless it exists. Returns 0 or -ENOMEM.
 *
 * Context: process, under the owner's lock; may sleep.
 */
int pmc_rdpmc_page_prepare(struct pmc_owner *owner)
{
	int err;

	mutex_lock(&owner->map_lock);
	err = pmc_rdpmc_page_alloc(owner);
	mutex_unlock(&owner->map_lock);
	return err;
}

/**
 * pmc_rdpmc_page_add() - give a PMC its slot, after pmc_rdpmc_page_prepare()
 * @pmc: the PMC
 * @index: the argument of RDPMC for its register
 * @revocable: the class will call pmc_rdpmc_page_revoke_all() before RDPMC is
 *	forbidden. Without that promise, the slot never becomes valid.
 *
 * Context: process, under the owner's lock; does not sleep.
 */
void pmc_rdpmc_page_add(struct pmc *pmc, u32 index, bool revocable)
{
	lockdep_assert_held(&pmc->owner->lock);
	pmc_rdpmc_page_slot(pmc)->index = index;
	if (revocable) {
		/*
		 * Orders the page's allocation before the flag, which sends
		 * pmc_counter_load(), pmc_counter_save() and
		 * pmc_counter_publish() to the page. They need no acquire,
		 * because only x86 gets here, and it keeps loads in order.
		 */
		smp_store_release(&pmc->uses_rdpmc_page, true);
		pmc_rdpmc_page_enable(pmc->owner);
	}
}
