// SPDX-License-Identifier: GPL-2.0
/*
 * HWPMC_IOC_SNAPSHOT, which describes the processes that already exist when a
 * recording begins, in the same records as the probes write later.
 */
#include <linux/sched/mm.h>
#include <linux/sched/task.h>
#include <linux/sizes.h>
#include <linux/slab.h>
#include <linux/uaccess.h>

#include "base/access.h"
#include "base/budget.h"
#include "base/owner.h"
#include "count/thread_counter.h"
#include "image/image.h"
#include "ioctl/ioctl.h"
#include "ring/ring.h"
#include "sample/recording.h"
#include "sample/sideband.h"

/*
 * The records are gathered in a kernel buffer, because they are made under a
 * target's mmap lock, where a write to user memory must not fault.
 */
struct pmc_snapshot {
	struct pmc *pmc;
	void *buffer;
	size_t room; /* the size of the buffer */
	size_t used;
	bool full; /* a record did not fit */
	u64 time_ns; /* the time of all the records of one process */
	u64 record[PMC_DESCRIPTION_BYTES / sizeof(u64)]; /* scratch */
};

static void pmc_snapshot_add(struct pmc_snapshot *snapshot)
{
	struct hwpmc_record *record = (void *)snapshot->record;
	size_t bytes = HWPMC_RECORD_LENGTH(record->header);

	snapshot->full |= bytes > snapshot->room - snapshot->used;
	if (snapshot->full)
		return;
	record->time_ns = snapshot->time_ns;
	memcpy(snapshot->buffer + snapshot->used, record, bytes);
	snapshot->used += bytes;
}

static void pmc_snapshot_task(struct pmc_snapshot *snapshot, u32 type,
			      struct task_struct *task, struct file *program)
{
	struct hwpmc_record_task *record = (void *)snapshot->record;
	const struct pmc_owner *owner = snapshot->pmc->owner;

	pmc_describe_task(record, type, task, program);
	record->flags |= HWPMC_TASK_EXISTING;
	record->pid = pmc_owner_pid(owner, task);
	record->tid = pmc_owner_tid(owner, task);
	pmc_snapshot_add(snapshot);
}

static void pmc_snapshot_maps(struct pmc_snapshot *snapshot,
			      struct task_struct *process, struct mm_struct *mm)
{
	struct hwpmc_record_map *record = (void *)snapshot->record;
	const struct pmc_owner *owner = snapshot->pmc->owner;
	struct pmc_rings *rings = pmc_owner_rings(owner);
	struct vma_iterator mappings;
	struct vm_area_struct *vma;

	vma_iter_init(&mappings, mm, 0);
	for_each_vma(mappings, vma) {
		if (snapshot->full)
			return;
		if (!(vma->vm_flags & VM_EXEC))
			continue;
		pmc_describe_map(record, vma);
		record->flags |= HWPMC_TASK_EXISTING;
		record->pid = pmc_owner_pid(owner, process);
		if (rings)
			pmc_images_note(pmc_recording_of(rings)->images, record,
					vma);
		pmc_snapshot_add(snapshot);
	}
}

/*
 * Returns the file of the process's program, or NULL. mm->exe_file can be
 * replaced at any time, so the file is taken from a mapping, which the mmap
 * lock keeps open.
 */
static struct file *pmc_snapshot_program(struct mm_struct *mm)
{
	const struct file *program = rcu_access_pointer(mm->exe_file);
	struct vma_iterator mappings;
	struct vm_area_struct *vma;
	struct file *first = NULL;

	vma_iter_init(&mappings, mm, 0);
	for_each_vma(mappings, vma) {
		if (vma->vm_file && vma->vm_file == program)
			return vma->vm_file;
		/* A stacked filesystem maps another file than was opened. */
		if (vma->vm_start <= mm->start_code &&
		    mm->start_code < vma->vm_end)
			first = vma->vm_file;
	}
	return first;
}

/*
 * Adds the EXEC, NAME and MAP records of a process. An EXEC record makes the
 * reader forget the process's mappings. The mmap lock is therefore held from
 * before its time is taken, so that each mapping is either in this list or has
 * a later record of its own.
 */
static int pmc_snapshot_describe(struct pmc_snapshot *snapshot,
				 struct task_struct *process,
				 struct mm_struct *mm)
{
	struct task_struct *thread;

	if (mm && mmap_read_lock_killable(mm))
		return -EINTR;
	snapshot->time_ns = ktime_get_mono_fast_ns() +
			    snapshot->pmc->owner->clock_offset_ns;
	pmc_snapshot_task(snapshot, HWPMC_RECORD_EXEC, process,
			  mm ? pmc_snapshot_program(mm) : NULL);
	rcu_read_lock();
	for_each_thread(process, thread)
		pmc_snapshot_task(snapshot, HWPMC_RECORD_NAME, thread, NULL);
	rcu_read_unlock();
	if (mm) {
		pmc_snapshot_maps(snapshot, process, mm);
		mmap_read_unlock(mm);
	}
	return 0;
}

/* Returns a reference to a live thread that the PMC measures, or NULL. */
static struct task_struct *pmc_snapshot_find_thread(const struct pmc *pmc,
						    struct task_struct *process)
{
	struct task_struct *thread, *found = NULL;

	rcu_read_lock();
	for_each_thread(process, thread) {
		if (!(thread->flags & PF_EXITING) &&
		    (pmc->watches_all ||
		     pmc_thread_counter_find(pmc, thread))) {
			found = get_task_struct(thread);
			break;
		}
	}
	rcu_read_unlock();
	return found;
}

static int pmc_snapshot_process(struct pmc_snapshot *snapshot,
				struct task_struct *process)
{
	struct task_struct *thread =
		pmc_snapshot_find_thread(snapshot->pmc, process);
	struct mm_struct *mm;
	bool allowed;
	int err;

	if (!thread)
		return 0;
	err = down_read_killable(&thread->signal->exec_update_lock);
	if (err)
		goto put_thread;
	mm = get_task_mm(thread);
	rcu_read_lock();
	allowed = pmc_access_may_watch(snapshot->pmc, thread, mm);
	rcu_read_unlock();
	if (allowed)
		err = pmc_snapshot_describe(snapshot, process, mm);
	up_read(&thread->signal->exec_update_lock);
	if (mm)
		mmput(mm);
put_thread:
	put_task_struct(thread);
	return err;
}

/*
 * Returns a reference to the first process whose id is *number or higher, and
 * stores its id there. Returns NULL if there is none.
 */
static struct task_struct *pmc_snapshot_next(struct pid_namespace *ns,
					     s32 *number)
{
	struct task_struct *process = NULL;
	struct pid *pid;

	rcu_read_lock();
	while ((pid = find_ge_pid(*number, ns))) {
		*number = pid_nr_ns(pid, ns);
		process = get_pid_task(pid, PIDTYPE_TGID);
		if (process)
			break;
		++*number;
	}
	rcu_read_unlock();
	return process;
}

/*
 * Adds whole processes, from *next_pid on, until the buffer is full. Leaves in
 * *next_pid the process to go on with, or -1 after the last.
 */
static int pmc_snapshot_processes(struct pmc_snapshot *snapshot, s32 *next_pid)
{
	struct pid_namespace *ns = snapshot->pmc->owner->pid_ns;
	struct task_struct *process;

	for (; (process = pmc_snapshot_next(ns, next_pid)); ++*next_pid) {
		size_t before = snapshot->used;
		int err = pmc_snapshot_process(snapshot, process);

		put_task_struct(process);
		if (err)
			return err;
		if (snapshot->full) {
			snapshot->used = before;
			return before ? 0 : -EMSGSIZE;
		}
		cond_resched();
	}
	*next_pid = -1;
	return 0;
}

/*
 * Handles HWPMC_IOC_SNAPSHOT.
 *
 * Context: process, under the owner's lock; may sleep.
 */
int pmc_snapshot_ioctl(struct pmc *pmc, void *argument)
{
	struct hwpmc_snapshot *request = argument;
	size_t room = request->buffer_bytes;
	struct pmc_snapshot *snapshot;
	int err;

	if (request->next_pid < 0 || room > SZ_64M)
		return -EINVAL;
	if (pmc->privileged && !pmc_access_capable())
		return -EPERM;
	err = pmc_budget_charge(pmc->owner, room);
	if (err)
		return err;
	snapshot = kvmalloc(sizeof(*snapshot) + room,
			    GFP_KERNEL_ACCOUNT | __GFP_NOWARN);
	if (!snapshot) {
		err = -ENOMEM;
		goto uncharge;
	}
	snapshot->pmc = pmc;
	snapshot->buffer = snapshot + 1;
	snapshot->room = room;
	snapshot->used = 0;
	snapshot->full = false;

	err = pmc_snapshot_processes(snapshot, &request->next_pid);
	if (!err && copy_to_user(u64_to_user_ptr(request->buffer),
				 snapshot->buffer, snapshot->used))
		err = -EFAULT;
	request->buffer_bytes = snapshot->used;
	kvfree(snapshot);
uncharge:
	pmc_budget_uncharge(pmc->owner, room);
	return err;
}
