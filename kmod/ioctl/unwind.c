// SPDX-License-Identifier: GPL-2.0
/* The ioctls that hand in unwind tables, and that copy a process's mappings. */
#include <linux/sched/mm.h>
#include <linux/sched/task.h>

#include "arch/unwind.h"
#include "count/thread_counter.h"
#include "ioctl/ioctl.h"
#include "sample/recording.h"

/*
 * Handles HWPMC_IOC_UNWIND_TABLE.
 *
 * Context: process, under the owner's lock; may sleep.
 */
int pmc_unwind_table_ioctl(struct pmc_owner *owner, void *argument)
{
	const struct hwpmc_unwind_table *request = argument;
	bool drop = request->flags & HWPMC_UNWIND_F_DROP;
	struct pmc_unwind *unwind = pmc_owner_unwind(owner);
	struct hwpmc_file_id id = request->file;
	bool by_file = memchr_inv(&id, 0, sizeof(id));

	if (!unwind)
		return -ENOBUFS;
	if (request->reserved || request->flags & ~HWPMC_UNWIND_F_DROP ||
	    (by_file && request->image) ||
	    request->nr_rows > HWPMC_UNWIND_ROWS_MAX ||
	    (request->nr_rows && request->machine != PMC_UNWIND_MACHINE))
		return -EINVAL;
	if (request->image == HWPMC_IMAGE_VDSO)
		return drop ? pmc_unwind_drop_table(unwind, NULL) :
			      pmc_unwind_set_table(unwind, NULL, request);
	if (!by_file && !pmc_images_identify(pmc_owner_recording(owner)->images,
					     request->image, &id))
		return -ENOENT;
	return drop ? pmc_unwind_drop_table(unwind, &id) :
		      pmc_unwind_set_table(unwind, &id, request);
}

/* Returns a reference to a thread, or NULL unless the owner samples it. */
static struct task_struct *pmc_unwind_find_thread(struct pmc_owner *owner,
						  pid_t tid)
{
	struct task_struct *task;
	struct pmc_thread_counter *tc;
	bool sampled;

	rcu_read_lock();
	task = pid_task(find_vpid(tid), PIDTYPE_PID);
	sampled = task && owner->nr_watching_all;
	pmc_for_each_thread_counter(tc, task)
		sampled |= tc->counter.task == task &&
			   tc->counter.pmc->owner == owner &&
			   pmc_is_sampling(tc->counter.pmc);
	task = sampled ? get_task_struct(task) : NULL;
	rcu_read_unlock();
	return task;
}

/*
 * Handles HWPMC_IOC_UNWIND_PROCESS.
 *
 * Context: process, under the owner's lock; may sleep.
 */
int pmc_unwind_process_ioctl(struct pmc_owner *owner, void *argument)
{
	const struct hwpmc_unwind_process *request = argument;
	struct pmc_unwind *unwind = pmc_owner_unwind(owner);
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

	err = pmc_exec_maps_update(unwind, mm);
	mmput(mm);
	return err;
}
