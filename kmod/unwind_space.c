// SPDX-License-Identifier: GPL-2.0
/*
 * Which image lies where in a process. An NMI cannot look at the kernel's own
 * list, so it is copied when the owner asks, and doubted as soon as the process
 * maps more code. An exec brings a new mm, which has no copy.
 */
#include <linux/sched/mm.h>
#include <linux/sched/task.h>
#include <linux/slab.h>

#include "budget.h"
#include "link.h"
#include "owner.h"
#include "ring.h"
#include "unwind.h"

static atomic64_t pmc_space_serial;

/* It also pins what is left of the mm. */
static size_t pmc_space_bytes(unsigned int nr_regions)
{
	return sizeof(struct pmc_space) +
	       nr_regions * sizeof(struct pmc_region) + 3 * PAGE_SIZE;
}

static void pmc_space_free(struct pmc_unwind *unwind, struct pmc_space *space)
{
	unsigned int i;

	for (i = 0; i < space->nr_regions; i++)
		if (space->regions[i].code)
			pmc_code_put(unwind, space->regions[i].code);
	pmc_budget_uncharge(unwind->owner, pmc_space_bytes(space->nr_regions));
	kvfree_rcu(space, rcu);
}

static void pmc_space_remove(struct pmc_unwind *unwind, struct pmc_space *space)
{
	hash_del_rcu(&space->hash);
	unwind->nr_spaces--;
	mmdrop(space->mm);
	pmc_space_free(unwind, space);
}

static void pmc_spaces_sweep(struct pmc_unwind *unwind, bool living_too)
{
	struct hlist_node *next;
	struct pmc_space *space;
	unsigned int bucket;

	hash_for_each_safe(unwind->spaces, bucket, next, space, hash)
		if (living_too || !atomic_read(&space->mm->mm_users))
			pmc_space_remove(unwind, space);
	unwind->sweep_at = 2 * unwind->nr_spaces + 16;
}

/* Makes the CPUs' caches miss, so that a dropped table's rules go too. */
void pmc_spaces_renumber(struct pmc_unwind *unwind)
{
	struct pmc_space *space;
	unsigned int bucket;

	/* Pairs with pmc_unwind_look_up(). */
	smp_wmb();
	hash_for_each(unwind->spaces, bucket, space, hash)
		WRITE_ONCE(space->serial,
			   atomic64_inc_return(&pmc_space_serial));
}

void pmc_spaces_forget(struct pmc_unwind *unwind)
{
	if (unwind)
		pmc_spaces_sweep(unwind, true);
}

static struct pmc_code *pmc_region_code(struct pmc_unwind *unwind,
					struct vm_area_struct *vma)
{
	struct hwpmc_file_id id;
	struct pmc_code *code;

	if (vma->vm_file) {
		id = pmc_file_id(vma->vm_file);
		return pmc_code_get(unwind, &id);
	}
	code = pmc_image_of_special(vma) ? &unwind->vdso : &unwind->anonymous;
	code->users++;
	return code;
}

static int pmc_space_fill(struct pmc_unwind *unwind, struct pmc_space *space,
			  struct mm_struct *mm)
{
	VMA_ITERATOR(copied, mm, 0);
	struct pmc_region *region = space->regions;
	struct vm_area_struct *vma;

	for_each_vma(copied, vma) {
		struct pmc_code *code;

		if (!(vma->vm_flags & VM_EXEC) ||
		    region == space->regions + space->nr_regions)
			continue;
		code = pmc_region_code(unwind, vma);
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
	return region == space->regions + space->nr_regions ? 0 : -EAGAIN;
}

/* Under the mmap lock, so that the next change finds it in the table. */
static int pmc_space_add(struct pmc_unwind *unwind, struct mm_struct *mm)
{
	VMA_ITERATOR(counted, mm, 0);
	struct pmc_space *space, *old;
	struct vm_area_struct *vma;
	unsigned int count = 0;
	int err;

	for_each_vma(counted, vma)
		count += !!(vma->vm_flags & VM_EXEC);
	err = pmc_budget_charge(unwind->owner, pmc_space_bytes(count));
	if (err)
		return err;
	space = kvzalloc(struct_size(space, regions, count),
			 GFP_KERNEL_ACCOUNT | __GFP_NOWARN);
	if (!space) {
		pmc_budget_uncharge(unwind->owner, pmc_space_bytes(count));
		return -ENOMEM;
	}

	space->nr_regions = count;
	err = pmc_space_fill(unwind, space, mm);
	if (err) {
		pmc_space_free(unwind, space);
		return err;
	}
	mmgrab(mm);
	space->mm = mm;
	space->serial = atomic64_inc_return(&pmc_space_serial);

	old = pmc_space_find(unwind, mm);
	hash_add_rcu(unwind->spaces, &space->hash, (unsigned long)mm);
	unwind->nr_spaces++;
	if (old)
		pmc_space_remove(unwind, old);
	return 0;
}

static struct task_struct *pmc_unwind_find_thread(struct pmc_owner *owner,
						  pid_t tid)
{
	struct task_struct *task;
	struct pmc_link *link;
	bool covered;

	rcu_read_lock();
	task = pid_task(find_vpid(tid), PIDTYPE_PID);
	covered = task && owner->nr_watching_all;
	pmc_for_each_link(link, task)
		covered |= link->counter.task == task &&
			   link->counter.pmc->owner == owner &&
			   pmc_is_sampling(link->counter.pmc);
	task = covered ? get_task_struct(task) : NULL;
	rcu_read_unlock();
	return task;
}

int pmc_unwind_process_ioctl(struct pmc_owner *owner, void *argument)
{
	const struct hwpmc_unwind_process *request = argument;
	struct pmc_unwind *unwind = pmc_unwind_of(owner);
	struct task_struct *task;
	struct mm_struct *mm;
	int err;

	if (!unwind)
		return -ENOBUFS;
	task = pmc_unwind_find_thread(owner, request->tid);
	if (!task)
		return -ESRCH;
	mm = get_task_mm(task);
	put_task_struct(task);
	if (!mm)
		return -ESRCH;

	if (unwind->nr_spaces >= unwind->sweep_at)
		pmc_spaces_sweep(unwind, false);
	err = mmap_read_lock_killable(mm);
	if (!err) {
		err = pmc_space_add(unwind, mm);
		mmap_read_unlock(mm);
	}
	mmput(mm);
	/* The processes that have ended may be what keeps the next one out. */
	if (err == -EDQUOT)
		pmc_spaces_sweep(unwind, false);
	return err;
}

/* A JIT that changes the protection of its own code changes nothing for us. */
static void pmc_space_note_code(struct pmc_unwind *unwind,
				struct pmc_space *space, bool anonymous,
				unsigned long start, unsigned long end)
{
	const struct pmc_region *region = pmc_space_search(space, start);
	const struct pmc_region *last = space->regions + space->nr_regions;

	WRITE_ONCE(space->grown, true);
	for (; region < last && region->start < end; region++)
		if (!anonymous || region->code != &unwind->anonymous)
			WRITE_ONCE(space->stale, true);
}

/* A mapping's code is coming to be at these addresses. Under its mmap lock. */
void pmc_spaces_note_code(struct vm_area_struct *vma, unsigned long start,
			  unsigned long end)
{
	bool anonymous = vma_is_anonymous(vma);
	struct pmc_owner *owner;

	rcu_read_lock();
	list_for_each_entry_rcu(owner, &pmc_owners, node) {
		struct pmc_unwind *unwind = pmc_unwind_of(owner);
		struct pmc_space *space =
			unwind ? pmc_space_find(unwind, vma->vm_mm) : NULL;

		if (space)
			pmc_space_note_code(unwind, space, anonymous, start,
					    end);
	}
	rcu_read_unlock();
}
