// SPDX-License-Identifier: GPL-2.0
/* The page through which a thread reads its own count without a system call. */
#include <linux/jiffies.h>
#include <linux/mm.h>

#include "base/class.h"
#include "base/owner.h"
#include "count/rdpmc_page.h"

static_assert(sizeof(struct hwpmc_self_page) <= PAGE_SIZE);

/* The owners whose page is enabled. */
static LIST_HEAD(pmc_rdpmc_page_owners);
static DEFINE_RAW_SPINLOCK(pmc_rdpmc_page_lock);
static u64 pmc_rdpmc_page_stable_jiffies;

static int pmc_rdpmc_page_alloc(struct pmc_owner *owner)
{
	lockdep_assert_held(&owner->map_lock);
	if (!owner->rdpmc_page)
		owner->rdpmc_page = (void *)get_zeroed_page(GFP_KERNEL_ACCOUNT);
	return owner->rdpmc_page ? 0 : -ENOMEM;
}

int pmc_rdpmc_page_mmap(struct pmc_owner *owner, struct vm_area_struct *vma)
{
	if (vma_pages(vma) != 1 || vma->vm_flags & VM_WRITE)
		return -EINVAL;
	vm_flags_clear(vma, VM_MAYWRITE);
	return pmc_rdpmc_page_alloc(owner) ?:
					     vm_insert_page(vma, vma->vm_start,
							    virt_to_page(owner->rdpmc_page));
}

static void pmc_rdpmc_page_disable(struct pmc_owner *owner)
{
	if (owner->rdpmc_page)
		WRITE_ONCE(owner->rdpmc_page->enabled, 0);
	list_del_init(&owner->rdpmc_node);
}

void pmc_rdpmc_page_end(struct pmc_owner *owner)
{
	raw_spin_lock_irq(&pmc_rdpmc_page_lock);
	pmc_rdpmc_page_disable(owner);
	raw_spin_unlock_irq(&pmc_rdpmc_page_lock);
}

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

/* While the setting may be changing, what was just seen of it means nothing. */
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

/*
 * Only the thread named in a slot believes it, and that thread is not running
 * while its CPU is here, so no barrier is needed.
 */
void pmc_rdpmc_page_publish(struct pmc_counter *counter)
{
	const struct pmc *pmc = counter->pmc;
	struct hwpmc_self_slot *slot = pmc_rdpmc_page_slot(pmc);

	/* Pairs with pmc_thread_counter_retire(): departed is complete. */
	if (smp_load_acquire(&pmc->nr_threads) != 1 ||
	    !pmc_owner_is(pmc->owner, counter->task) ||
	    atomic_read(&pmc->status)) {
		pmc_rdpmc_page_withdraw(counter);
		return;
	}
	slot->sequence++;
	slot->tid = pmc_owner_tid(pmc->owner, counter->task);
	slot->start = counter->raw;
	slot->count = pmc->seed + pmc->retired_totals[PMC_TOTAL_EVENTS] +
		      local64_read(&counter->count);
	slot->mask = GENMASK_ULL(pmc->class->info.width - 1, 0);
}

void pmc_rdpmc_page_withdraw(struct pmc_counter *counter)
{
	struct hwpmc_self_slot *slot = pmc_rdpmc_page_slot(counter->pmc);

	if (!READ_ONCE(slot->mask))
		return;
	slot->sequence++;
	slot->mask = 0;
}

int pmc_rdpmc_page_prepare(struct pmc_owner *owner)
{
	int err;

	mutex_lock(&owner->map_lock);
	err = pmc_rdpmc_page_alloc(owner);
	mutex_unlock(&owner->map_lock);
	return err;
}

void pmc_rdpmc_page_add(struct pmc *pmc, u32 index, bool watched)
{
	pmc_rdpmc_page_slot(pmc)->index = index;
	if (watched) {
		/* The page, then the flag that leads other CPUs to it. */
		smp_store_release(&pmc->uses_rdpmc_page, true);
		pmc_rdpmc_page_enable(pmc->owner);
	}
}
