// SPDX-License-Identifier: GPL-2.0
/* The page through which a thread reads its own count without a system call. */
#include <linux/jiffies.h>
#include <linux/mm.h>

#include "class/class.h"
#include "cpu.h"
#include "device.h"
#include "group.h"
#include "owner.h"
#include "self.h"

static_assert(sizeof(struct hwpmc_self_page) <= PAGE_SIZE);

/* The owners whose page is enabled. */
static LIST_HEAD(pmc_self_owners);
static DEFINE_RAW_SPINLOCK(pmc_self_lock);
static u64 pmc_self_settled_jiffies;

static int pmc_self_alloc(struct pmc_owner *owner)
{
	lockdep_assert_held(&owner->map_lock);
	if (!owner->self)
		owner->self = (void *)get_zeroed_page(GFP_KERNEL_ACCOUNT);
	return owner->self ? 0 : -ENOMEM;
}

int pmc_self_mmap(struct pmc_owner *owner, struct vm_area_struct *vma)
{
	if (vma_pages(vma) != 1 || vma->vm_flags & VM_WRITE)
		return -EINVAL;
	vm_flags_clear(vma, VM_MAYWRITE);
	return pmc_self_alloc(owner) ?:
				       vm_insert_page(vma, vma->vm_start,
						      virt_to_page(owner->self));
}

static void pmc_self_disable(struct pmc_owner *owner)
{
	if (owner->self)
		WRITE_ONCE(owner->self->enabled, 0);
	list_del_init(&owner->self_node);
}

void pmc_self_end(struct pmc_owner *owner)
{
	raw_spin_lock_irq(&pmc_self_lock);
	pmc_self_disable(owner);
	raw_spin_unlock_irq(&pmc_self_lock);
}

void pmc_self_revoke_all(void)
{
	struct pmc_owner *owner, *next;
	unsigned long flags;

	raw_spin_lock_irqsave(&pmc_self_lock, flags);
	pmc_self_settled_jiffies = get_jiffies_64() + 2 * HZ;
	list_for_each_entry_safe(owner, next, &pmc_self_owners, self_node)
		pmc_self_disable(owner);
	raw_spin_unlock_irqrestore(&pmc_self_lock, flags);
}

/* While the setting may be changing, what was just seen of it means nothing. */
static void pmc_self_enable(struct pmc_owner *owner)
{
	raw_spin_lock_irq(&pmc_self_lock);
	if (time_after_eq64(get_jiffies_64(), pmc_self_settled_jiffies)) {
		list_move(&owner->self_node, &pmc_self_owners);
		WRITE_ONCE(owner->self->enabled, 1);
	}
	raw_spin_unlock_irq(&pmc_self_lock);
}

static struct hwpmc_self_slot *pmc_self_slot(const struct pmc *pmc)
{
	return &pmc->owner->self->slots[pmc->row];
}

/*
 * Only the thread named in a slot believes it, and that thread is not running
 * while its CPU is here, so no barrier is needed.
 */
void pmc_self_publish(struct pmc_counter *counter)
{
	const struct pmc *pmc = counter->pmc;
	struct hwpmc_self_slot *slot = pmc_self_slot(pmc);

	/* Pairs with pmc_link_bury(): departed is complete. */
	if (smp_load_acquire(&pmc->nr_links) != 1 ||
	    !pmc_owner_is(pmc->owner, counter->task) ||
	    atomic_read(&pmc->status)) {
		pmc_self_withdraw(counter);
		return;
	}
	slot->sequence++;
	slot->tid = pmc_owner_tid(pmc->owner, counter->task);
	slot->start = counter->raw;
	slot->count = pmc->seed + pmc->departed[PMC_TALLY_EVENTS] +
		      local64_read(&counter->count);
	slot->mask = GENMASK_ULL(pmc->class->info.width - 1, 0);
}

void pmc_self_withdraw(struct pmc_counter *counter)
{
	struct hwpmc_self_slot *slot = pmc_self_slot(counter->pmc);

	if (!READ_ONCE(slot->mask))
		return;
	slot->sequence++;
	slot->mask = 0;
}

int pmc_rdpmc_ioctl(struct pmc *pmc, void *argument)
{
	struct hwpmc_rdpmc *request = argument;
	bool raw = request->flags & HWPMC_RDPMC_F_RAW;
	struct pmc_owner *owner = pmc->owner;
	bool reload = raw && !pmc->self_raw && pmc_is_running(pmc);
	int watched, err;

	if (request->flags & ~HWPMC_RDPMC_F_RAW ||
	    pmc->mode != HWPMC_MODE_PROCESS_COUNTING ||
	    pmc->flags & HWPMC_F_DESCENDANTS || pmc->attached_other ||
	    pmc->nr_seats)
		return -EINVAL;
	if (!pmc->ops->user_read)
		return -EOPNOTSUPP;
	watched = pmc->ops->user_read(pmc, &request->index);
	if (watched < 0)
		return watched;
	mutex_lock(&owner->map_lock);
	err = pmc_self_alloc(owner);
	mutex_unlock(&owner->map_lock);
	if (err)
		return err;

	if (reload)
		pmc_stop(pmc);
	pmc->self_raw |= raw;
	pmc_self_slot(pmc)->index = request->index;
	if (watched) {
		/* The page, then the flag that leads other CPUs to it. */
		smp_store_release(&pmc->self_read, true);
		pmc_self_enable(owner);
	}
	if (reload)
		return pmc_resume(pmc);
	pmc_cpu_publish(pmc);
	return 0;
}
