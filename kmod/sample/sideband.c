// SPDX-License-Identifier: GPL-2.0
/*
 * Writes the side-band records: the forks, execs, exits, new names and new
 * mappings of the processes that an owner measures, and the loading of modules.
 * Readers need them to tell what a sample's addresses mean.
 */
#include <linux/module.h>
#include <linux/sched/mm.h>

#include "base/access.h"
#include "base/hook.h"
#include "base/owner.h"
#include "count/thread_counter.h"
#include "image/image.h"
#include "ring/ring.h"
#include "sample/recording.h"
#include "sample/sideband.h"
#include "unwind/unwind.h"

/*
 * A record with a path is too large for the stack, so it is built in this
 * buffer. Use this CPU's buffer only with interrupts off.
 */
static void __percpu *pmc_sideband_scratch;

/**
 * pmc_sideband_watch_all() - say whether a PMC can sample any process
 * @pmc: the PMC
 * @watch: true if it can
 *
 * An owner that has such a sampler gets the records of every process.
 *
 * Context: process, under the owner's lock.
 */
void pmc_sideband_watch_all(struct pmc *pmc, bool watch)
{
	struct pmc_owner *owner = pmc->owner;

	lockdep_assert_held(&pmc->owner->lock);
	watch &= pmc_is_sampling(pmc);
	WRITE_ONCE(owner->nr_watching_all,
		   owner->nr_watching_all + watch - pmc->watches_all);
	pmc->watches_all = watch;
}

/*
 * Tells whether a thread counter entitles an owner to this process's records.
 */
static bool pmc_sideband_follows(const struct pmc_thread_counter *tc,
				 const struct pmc_owner *owner,
				 bool needs_sampler)
{
	const struct pmc *pmc = tc->counter.pmc;

	return pmc->owner == owner &&
	       same_thread_group(tc->counter.task, current) &&
	       (needs_sampler ? pmc_is_sampling(pmc) :
				pmc_makes_records(pmc)) &&
	       pmc_access_may_watch(pmc, current, current->mm);
}

/* Returns the owner's rings if it gets this process's records, or else NULL. */
static struct pmc_rings *pmc_sideband_rings(const struct pmc_owner *owner,
					    bool needs_sampler)
{
	struct pmc_rings *rings = pmc_owner_rings(owner);
	struct pmc_thread_counter *tc;

	if (!rings || READ_ONCE(owner->nr_watching_all))
		return rings;
	pmc_for_each_thread_counter(tc, current)
		if (pmc_sideband_follows(tc, owner, needs_sampler))
			return rings;
	/* A thread's samples depend on what its siblings map. */
	hlist_for_each_entry_rcu(tc, pmc_process_bucket(current), process_hash)
		if (pmc_sideband_follows(tc, owner, needs_sampler))
			return rings;
	return NULL;
}

/*
 * Writes a task record for each owner that gets it. Returns whether any does.
 */
static bool pmc_sideband_task(u32 type, struct task_struct *task, u32 flags,
			      const char *name)
{
	struct hwpmc_record_task *record = this_cpu_ptr(pmc_sideband_scratch);
	struct file *program = NULL;
	struct pmc_owner *owner;
	bool described = false;

	rcu_read_lock();
	if (type == HWPMC_RECORD_EXEC)
		program = rcu_dereference(current->mm->exe_file);
	list_for_each_entry_rcu(owner, &pmc_owners, node) {
		struct pmc_rings *rings = pmc_sideband_rings(owner, false);

		if (!rings || !pmc_owner_pid(owner, task))
			continue;
		if (!described) {
			pmc_describe_task(record, type, task, program);
			record->flags |= flags;
			if (name)
				strscpy_pad(record->name, name,
					    sizeof(record->name));
			described = true;
		}
		record->pid = pmc_owner_pid(owner, task);
		record->tid = pmc_owner_tid(owner, task);
		if (type == HWPMC_RECORD_FORK) {
			record->parent_pid = pmc_owner_pid(owner, current);
			record->parent_tid = pmc_owner_tid(owner, current);
		}
		pmc_ring_write(rings, &record->record, PMC_RECORD_CONTEXT);
	}
	rcu_read_unlock();
	return described;
}

/*
 * Writes the FORK record of a thread that the current one has created.
 * Context: the probe of task_newtask, with interrupts off.
 */
void pmc_sideband_fork(struct task_struct *child)
{
	pmc_sideband_task(HWPMC_RECORD_FORK, child, 0, NULL);
}

/**
 * pmc_sideband_exit_task() - write the EXIT record of the current thread
 * @last: whether its process ends with it
 *
 * Context: the probe of sched_process_exit, with interrupts off.
 */
void pmc_sideband_exit_task(bool last)
{
	pmc_sideband_task(HWPMC_RECORD_EXIT, current,
			  last ? HWPMC_TASK_LAST : 0, NULL);
}

/* Where a mapping is, or is about to be. */
struct pmc_map_range {
	unsigned long start;
	unsigned long length;
	pgoff_t page_offset;
};

/*
 * Writes a MAP record for each owner that gets it. @range, if not NULL,
 * replaces the range of @vma. Without @vma, counts a lost record instead,
 * because the process's mappings could not be read.
 */
static void pmc_sideband_map(struct vm_area_struct *vma,
			     const struct pmc_map_range *range)
{
	struct hwpmc_record_map *record;
	struct pmc_owner *owner;
	bool described = false;
	unsigned long flags;

	rcu_read_lock();
	local_irq_save(flags);
	record = this_cpu_ptr(pmc_sideband_scratch);
	list_for_each_entry_rcu(owner, &pmc_owners, node) {
		struct pmc_rings *rings = pmc_sideband_rings(owner, true);
		bool new_image;

		if (!rings || !pmc_owner_pid(owner, current))
			continue;
		if (!vma) {
			pmc_ring_lose(rings, PMC_RECORD_CONTEXT);
			continue;
		}
		if (!described)
			pmc_describe_map(record, vma);
		described = true;
		if (range) {
			record->start = range->start;
			record->length = range->length;
			if (vma->vm_file)
				record->file_offset = (u64)range->page_offset
						      << PAGE_SHIFT;
		}
		record->pid = pmc_owner_pid(owner, current);
		new_image = pmc_images_note(pmc_recording_of(rings)->images,
					    record, vma);
		if (!new_image)
			pmc_ring_write(rings, &record->record,
				       PMC_RECORD_CONTEXT);
		else if (!pmc_ring_write(rings, &record->record,
					 PMC_RECORD_URGENT))
			pmc_images_retract(pmc_recording_of(rings)->images,
					   record->image);
	}
	local_irq_restore(flags);
	rcu_read_unlock();
}

/**
 * pmc_sideband_exec() - write an EXEC record, and the new program's MAP records
 *
 * The loader's mappings are reported here rather than as they are made, so that
 * they follow the EXEC record, and so that those of a set-uid program stay
 * secret.
 *
 * Context: the probe of sched_process_exec; does not sleep.
 */
void pmc_sideband_exec(void)
{
	struct mm_struct *mm = current->mm;
	struct vma_iterator mappings;
	struct vm_area_struct *vma;
	unsigned long flags;
	bool written;

	local_irq_save(flags);
	written = pmc_sideband_task(HWPMC_RECORD_EXEC, current, 0, NULL);
	local_irq_restore(flags);
	if (!written)
		return;

	/*
	 * A probe cannot sleep, but the lock of a new address space is rarely
	 * held.
	 */
	if (!mmap_read_trylock(mm)) {
		pmc_sideband_map(NULL, NULL);
		return;
	}
	vma_iter_init(&mappings, mm, 0);
	for_each_vma(mappings, vma)
		if (vma->vm_flags & VM_EXEC)
			pmc_sideband_map(vma, NULL);
	mmap_read_unlock(mm);
}

static void pmc_sideband_new_mapping(struct vm_area_struct *vma,
				     const struct pmc_map_range *range)
{
	struct pmc_owner *owner;

	if (!(vma->vm_flags & VM_EXEC))
		return;
	rcu_read_lock();
	list_for_each_entry_rcu(owner, &pmc_owners, node) {
		struct pmc_unwind *unwind = pmc_owner_unwind(owner);

		if (unwind)
			pmc_exec_maps_note_code(unwind, vma, range->start,
						range->start + range->length);
	}
	rcu_read_unlock();
	if (vma->vm_mm == current->mm && !current->in_execve)
		pmc_sideband_map(vma, range);
}

/* This kprobe sees mmap and mprotect. */
static int pmc_sideband_mapped(struct kprobe *probe, struct pt_regs *regs)
{
	struct vm_area_struct *vma = pmc_mmap_arg_vma(regs);
	struct pmc_map_range range = {
		.start = vma->vm_start,
		.length = vma->vm_end - vma->vm_start,
		.page_offset = vma->vm_pgoff,
	};

	pmc_sideband_new_mapping(vma, &range);
	return 0;
}

/* This kprobe sees mremap move a mapping. */
static int pmc_sideband_moved(struct kprobe *probe, struct pt_regs *regs)
{
	struct pmc_map_range range = {
		.start = pmc_mremap_arg_start(regs),
		.length = pmc_mremap_arg_length(regs),
		.page_offset = pmc_mremap_arg_page_offset(regs),
	};

	pmc_sideband_new_mapping(pmc_mremap_arg_vma(regs), &range);
	return 0;
}

static void pmc_sideband_renamed(void *data, struct task_struct *task,
				 const char *name)
{
	unsigned long flags;

	/* An exec's new name comes in its own record. */
	if (current->in_execve || !same_thread_group(task, current))
		return;
	local_irq_save(flags);
	pmc_sideband_task(HWPMC_RECORD_NAME, task, 0, name);
	local_irq_restore(flags);
}

static struct pmc_hook pmc_map_hook =
	PMC_KPROBE(PMC_SYMBOL_MMAP, pmc_sideband_mapped);
static struct pmc_hook pmc_move_hook =
	PMC_KPROBE(PMC_SYMBOL_MREMAP, pmc_sideband_moved);
static struct pmc_hook pmc_name_hook =
	PMC_TRACEPOINT("task_rename", pmc_sideband_renamed);

/**
 * pmc_sideband_use_hooks() - attach the hooks that report mappings and names
 * @pmc: a new sampler
 * @request: the allocation request, which receives the reason for a refusal
 *
 * Context: process, under the owner's lock; sleeps.
 * Return: 0 or a negative errno.
 */
int pmc_sideband_use_hooks(struct pmc *pmc, struct hwpmc_allocate *request)
{
	int err = pmc_hook_use(pmc, &pmc_map_hook, request);

	/*
	 * While the owner had no sampler, its exec maps may have missed
	 * changes.
	 */
	pmc_exec_maps_free_all(pmc_owner_unwind(pmc->owner));
	if (!err)
		err = pmc_hook_use_if_present(pmc, &pmc_move_hook);
	return err ?: pmc_hook_use_if_present(pmc, &pmc_name_hook);
}

static int pmc_sideband_module(struct notifier_block *block,
			       unsigned long state, void *data)
{
	struct hwpmc_record_module record = {
		.loaded = state == MODULE_STATE_COMING,
	};
	const struct module *module = data;
	struct pmc_owner *owner;

	if (state == MODULE_STATE_LIVE)
		return NOTIFY_DONE;
	strscpy(record.name, module->name, sizeof(record.name));

	local_irq_disable();
	pmc_record_init(&record.record, HWPMC_RECORD_MODULE, sizeof(record),
			ktime_get_mono_fast_ns());
	list_for_each_entry_rcu(owner, &pmc_owners, node, irqs_disabled()) {
		struct pmc_rings *rings = pmc_owner_rings(owner);

		if (rings && owner->privileged)
			pmc_ring_write(rings, &record.record,
				       PMC_RECORD_URGENT);
	}
	local_irq_enable();
	return NOTIFY_OK;
}

static struct notifier_block pmc_module_notifier = {
	.notifier_call = pmc_sideband_module,
};

/**
 * pmc_sideband_init() - allocate the buffers, and start to report modules
 *
 * Context: process, while the module loads; sleeps.
 * Return: 0 or a negative errno.
 */
int pmc_sideband_init(void)
{
	int err;

	pmc_sideband_scratch =
		__alloc_percpu(PMC_DESCRIPTION_BYTES, sizeof(u64));
	if (!pmc_sideband_scratch)
		return -ENOMEM;
	err = register_module_notifier(&pmc_module_notifier);
	if (err)
		free_percpu(pmc_sideband_scratch);
	return err;
}

/*
 * Undoes pmc_sideband_init(), once no probe can be running.
 * Context: process; sleeps.
 */
void pmc_sideband_exit(void)
{
	unregister_module_notifier(&pmc_module_notifier);
	free_percpu(pmc_sideband_scratch);
}
