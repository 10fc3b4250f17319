// SPDX-License-Identifier: GPL-2.0
/*
 * Which image lies where in a process. An NMI cannot look at the kernel's own
 * tree of mappings, so the executable ones are copied when the owner asks. The
 * copy is marked as soon as the process maps more code, and samples then ask
 * the owner for a new one. An exec brings a new mm, which has no copy.
 */
#include <linux/sched/mm.h>
#include <linux/sched/task.h>
#include <linux/slab.h>

#include "base/budget.h"
#include "unwind/unwind.h"

static atomic64_t pmc_exec_maps_serial;

/*
 * The three pages stand for what is left of the mm, which the copy keeps alive.
 */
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
		if (maps->regions[i].image)
			pmc_unwind_image_put(unwind, maps->regions[i].image);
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

/*
 * Frees the copies of the processes that have exited, or with @living_too all.
 */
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

/*
 * Gives every copy a new serial, so that the CPUs' caches miss and a dropped
 * table's rules are used no more.
 *
 * Context: process, under the owner's lock.
 */
void pmc_exec_maps_renumber(struct pmc_unwind *unwind)
{
	struct pmc_exec_maps *maps;
	unsigned int bucket;

	/*
	 * The table's pointer is cleared before any serial changes. Pairs with
	 * smp_rmb() in pmc_unwind_look_up().
	 */
	smp_wmb();
	hash_for_each(unwind->exec_maps, bucket, maps, hash)
		WRITE_ONCE(maps->serial,
			   atomic64_inc_return(&pmc_exec_maps_serial));
}

/*
 * Frees every copy. @unwind may be NULL.
 *
 * Context: process, under the owner's lock or in pmc_unwind_free().
 */
void pmc_exec_maps_free_all(struct pmc_unwind *unwind)
{
	if (unwind)
		pmc_exec_maps_sweep(unwind, true);
}

static struct pmc_unwind_image *pmc_region_image(struct pmc_unwind *unwind,
						 struct vm_area_struct *vma)
{
	struct hwpmc_file_id id;
	struct pmc_unwind_image *image;

	if (vma->vm_file) {
		id = pmc_file_id(vma->vm_file);
		return pmc_unwind_image_get(unwind, &id);
	}
	image = pmc_image_of_special(vma) ? &unwind->vdso : &unwind->anonymous;
	image->users++;
	return image;
}

static int pmc_exec_maps_fill(struct pmc_unwind *unwind,
			      struct pmc_exec_maps *maps, struct mm_struct *mm)
{
	VMA_ITERATOR(copied, mm, 0);
	struct pmc_region *region = maps->regions;
	struct vm_area_struct *vma;

	for_each_vma(copied, vma) {
		struct pmc_unwind_image *image;

		if (!(vma->vm_flags & VM_EXEC) ||
		    region == maps->regions + maps->nr_regions)
			continue;
		image = pmc_region_image(unwind, vma);
		if (IS_ERR(image))
			return PTR_ERR(image);
		*region++ = (struct pmc_region){
			.start = vma->vm_start,
			.end = vma->vm_end,
			.file_offset = vma->vm_file ? (u64)vma->vm_pgoff
							      << PAGE_SHIFT :
						      0,
			.image = image,
		};
	}
	/*
	 * The walker follows each region's image, so no region may be left
	 * empty.
	 */
	return region == maps->regions + maps->nr_regions ? 0 : -EAGAIN;
}

/*
 * The caller holds the mmap lock, so the process's next change of mappings
 * finds the new copy in the hash table, and marks it.
 */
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

/*
 * Copies an address space's executable mappings, in place of any earlier copy.
 * Returns 0 or a negative errno.
 *
 * Context: process, under the owner's lock. May sleep. Takes the mmap lock.
 */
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
	/* The copies of dead processes may be what fills the budget. */
	if (err == -EDQUOT)
		pmc_exec_maps_sweep(unwind, false);
	return err;
}

/*
 * Marks the copy of an address space, because @vma's code is being mapped from
 * @start to @end. Anonymous code in place of anonymous code, as when a JIT
 * changes the protection of its own pages, leaves the copy usable.
 *
 * Context: a kprobe, under RCU and the mapping's mmap lock.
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
		    region->image != &unwind->anonymous)
			WRITE_ONCE(maps->stale, true);
}
