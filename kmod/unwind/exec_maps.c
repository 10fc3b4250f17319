// SPDX-License-Identifier: GPL-2.0
/*
 * Which image lies where in a process. An NMI cannot look at the kernel's own
 * list, so it is copied when the owner asks, and doubted as soon as the process
 * maps more code. An exec brings a new mm, which has no copy.
 */
#include <linux/sched/mm.h>
#include <linux/sched/task.h>
#include <linux/slab.h>

#include "base/budget.h"
#include "unwind/unwind.h"

static atomic64_t pmc_exec_maps_serial;

/* It also pins what is left of the mm. */
static size_t pmc_exec_maps_bytes(unsigned int nr_regions)
{
	return sizeof(struct pmc_exec_maps) +
	       nr_regions * sizeof(struct pmc_region) + 3 * PAGE_SIZE;
}

static void pmc_exec_maps_free(struct pmc_unwind *unwind,
			       struct pmc_exec_maps *maps)
{
	unsigned int i;

	for (i = 0; i < maps->nr_regions; i++)
		if (maps->regions[i].code)
			pmc_unwind_image_put(unwind, maps->regions[i].code);
	pmc_budget_uncharge(unwind->owner,
			    pmc_exec_maps_bytes(maps->nr_regions));
	kvfree_rcu(maps, rcu);
}

static void pmc_exec_maps_remove(struct pmc_unwind *unwind,
				 struct pmc_exec_maps *maps)
{
	hash_del_rcu(&maps->hash);
	unwind->nr_exec_maps--;
	mmdrop(maps->mm);
	pmc_exec_maps_free(unwind, maps);
}

static void pmc_exec_maps_sweep(struct pmc_unwind *unwind, bool living_too)
{
	struct hlist_node *next;
	struct pmc_exec_maps *maps;
	unsigned int bucket;

	hash_for_each_safe(unwind->exec_maps, bucket, next, maps, hash)
		if (living_too || !atomic_read(&maps->mm->mm_users))
			pmc_exec_maps_remove(unwind, maps);
	unwind->sweep_at = 2 * unwind->nr_exec_maps + 16;
}

/* Makes the CPUs' caches miss, so that a dropped table's rules go too. */
void pmc_exec_maps_renumber(struct pmc_unwind *unwind)
{
	struct pmc_exec_maps *maps;
	unsigned int bucket;

	/* Pairs with pmc_unwind_look_up(). */
	smp_wmb();
	hash_for_each(unwind->exec_maps, bucket, maps, hash)
		WRITE_ONCE(maps->serial,
			   atomic64_inc_return(&pmc_exec_maps_serial));
}

void pmc_exec_maps_free_all(struct pmc_unwind *unwind)
{
	if (unwind)
		pmc_exec_maps_sweep(unwind, true);
}

static struct pmc_unwind_image *pmc_region_image(struct pmc_unwind *unwind,
						 struct vm_area_struct *vma)
{
	struct hwpmc_file_id id;
	struct pmc_unwind_image *code;

	if (vma->vm_file) {
		id = pmc_file_id(vma->vm_file);
		return pmc_unwind_image_get(unwind, &id);
	}
	code = pmc_image_of_special(vma) ? &unwind->vdso : &unwind->anonymous;
	code->users++;
	return code;
}

static int pmc_exec_maps_fill(struct pmc_unwind *unwind,
			      struct pmc_exec_maps *maps, struct mm_struct *mm)
{
	VMA_ITERATOR(copied, mm, 0);
	struct pmc_region *region = maps->regions;
	struct vm_area_struct *vma;

	for_each_vma(copied, vma) {
		struct pmc_unwind_image *code;

		if (!(vma->vm_flags & VM_EXEC) ||
		    region == maps->regions + maps->nr_regions)
			continue;
		code = pmc_region_image(unwind, vma);
		if (IS_ERR(code))
			return PTR_ERR(code);
		*region++ = (struct pmc_region){
			.start = vma->vm_start,
			.end = vma->vm_end,
			.file_offset = vma->vm_file ? (u64)vma->vm_pgoff
							      << PAGE_SHIFT :
						      0,
			.code = code,
		};
	}
	/* The walker follows each region's code, so none may be left empty. */
	return region == maps->regions + maps->nr_regions ? 0 : -EAGAIN;
}

/* Under the mmap lock, so that the next change finds it in the table. */
static int pmc_exec_maps_add(struct pmc_unwind *unwind, struct mm_struct *mm)
{
	VMA_ITERATOR(counted, mm, 0);
	struct pmc_exec_maps *maps, *old;
	struct vm_area_struct *vma;
	unsigned int count = 0;
	int err;

	for_each_vma(counted, vma)
		count += !!(vma->vm_flags & VM_EXEC);
	err = pmc_budget_charge(unwind->owner, pmc_exec_maps_bytes(count));
	if (err)
		return err;
	maps = kvzalloc(struct_size(maps, regions, count),
			GFP_KERNEL_ACCOUNT | __GFP_NOWARN);
	if (!maps) {
		pmc_budget_uncharge(unwind->owner, pmc_exec_maps_bytes(count));
		return -ENOMEM;
	}

	maps->nr_regions = count;
	err = pmc_exec_maps_fill(unwind, maps, mm);
	if (err) {
		pmc_exec_maps_free(unwind, maps);
		return err;
	}
	mmgrab(mm);
	maps->mm = mm;
	maps->serial = atomic64_inc_return(&pmc_exec_maps_serial);

	old = pmc_exec_maps_find(unwind, mm);
	hash_add_rcu(unwind->exec_maps, &maps->hash, (unsigned long)mm);
	unwind->nr_exec_maps++;
	if (old)
		pmc_exec_maps_remove(unwind, old);
	return 0;
}

int pmc_exec_maps_update(struct pmc_unwind *unwind, struct mm_struct *mm)
{
	int err;

	if (unwind->nr_exec_maps >= unwind->sweep_at)
		pmc_exec_maps_sweep(unwind, false);
	err = mmap_read_lock_killable(mm);
	if (!err) {
		err = pmc_exec_maps_add(unwind, mm);
		mmap_read_unlock(mm);
	}
	/* The processes that have ended may be what keeps the next one out. */
	if (err == -EDQUOT)
		pmc_exec_maps_sweep(unwind, false);
	return err;
}

/*
 * A mapping's code is coming to be at these addresses. Under its mmap lock and RCU.
 * A JIT that changes the protection of its own code changes nothing for us.
 */
void pmc_exec_maps_note_code(struct pmc_unwind *unwind,
			     struct vm_area_struct *vma, unsigned long start,
			     unsigned long end)
{
	struct pmc_exec_maps *maps = pmc_exec_maps_find(unwind, vma->vm_mm);
	const struct pmc_region *region, *last;

	if (!maps)
		return;
	region = pmc_exec_maps_search(maps, start);
	last = maps->regions + maps->nr_regions;
	WRITE_ONCE(maps->grown, true);
	for (; region < last && region->start < end; region++)
		if (!vma_is_anonymous(vma) ||
		    region->code != &unwind->anonymous)
			WRITE_ONCE(maps->stale, true);
}
