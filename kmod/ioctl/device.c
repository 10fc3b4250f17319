// SPDX-License-Identifier: GPL-2.0
/*
 * /dev/pmc: the file operations, and the dispatch of each ioctl to its handler.
 */
#include <linux/cred.h>
#include <linux/fdtable.h>
#include <linux/miscdevice.h>
#include <linux/module.h>
#include <linux/nospec.h>
#include <linux/poll.h>
#include <linux/sched/signal.h>
#include <linux/uaccess.h>

#include "base/access.h"
#include "base/owner.h"
#include "count/rdpmc_page.h"
#include "count/thread_counter.h"
#include "ioctl/ioctl.h"
#include "ioctl/read.h"
#include "ring/ring.h"
#include "sample/recording.h"

union pmc_argument {
	u32 size;
	struct hwpmc_allocate allocate;
	struct hwpmc_group group;
	struct hwpmc_handle handle;
	struct hwpmc_image image;
	struct hwpmc_info info;
	struct hwpmc_kernel_symbol kernel_symbol;
	struct hwpmc_plain plain;
	struct hwpmc_rdpmc rdpmc;
	struct hwpmc_rings rings;
	struct hwpmc_row_admin row_admin;
	struct hwpmc_row_info row_info;
	struct hwpmc_snapshot snapshot;
	struct hwpmc_soft_event soft_event;
	struct hwpmc_stats stats;
	struct hwpmc_status status;
	struct hwpmc_target target;
	struct hwpmc_unwind_process unwind_process;
	struct hwpmc_unwind_table unwind_table;
	struct hwpmc_value value;
};

#define PMC_IOCTL_OUT	      BIT(0) /* copy the argument back on success */
#define PMC_IOCTL_OUT_ALWAYS  BIT(1) /* copy it back on failure */
#define PMC_IOCTL_DESCENDANTS BIT(2) /* the owner's descendants may call */
#define PMC_IOCTL_WAITS	      BIT(3) /* call again after -EAGAIN */

/* How to run one ioctl. It has either on_owner or on_pmc. */
struct pmc_ioctl {
	u16 size; /* of the argument, as this module knows it */
	u16 min_size; /* of the argument in its first release */
	u32 flags; /* PMC_IOCTL_* */
	int (*on_owner)(struct pmc_owner *owner, void *argument);
	int (*on_pmc)(struct pmc *pmc, void *argument);
};

#define PMC_IOCTL(name, member, last_field, ...)                            \
	[_IOC_NR(HWPMC_IOC_##name)] = {                                     \
		.size = sizeof_field(union pmc_argument, member),           \
		.min_size =                                                 \
			offsetofend(union pmc_argument, member.last_field), \
		__VA_ARGS__                                                 \
	}

static const struct pmc_ioctl pmc_ioctls[] = {
	PMC_IOCTL(INFO, info, classes, .on_owner = pmc_info_ioctl,
		  .flags = PMC_IOCTL_OUT),
	PMC_IOCTL(ALLOCATE, allocate, encodings, .on_owner = pmc_allocate_ioctl,
		  .flags = PMC_IOCTL_OUT | PMC_IOCTL_OUT_ALWAYS),
	PMC_IOCTL(RELEASE, handle, handle, .on_pmc = pmc_release_ioctl),
	PMC_IOCTL(ATTACH, target, reserved, .on_pmc = pmc_attach_ioctl),
	PMC_IOCTL(DETACH, target, reserved, .on_pmc = pmc_detach_ioctl),
	PMC_IOCTL(START, handle, handle, .on_pmc = pmc_start_ioctl,
		  .flags = PMC_IOCTL_DESCENDANTS),
	PMC_IOCTL(STOP, handle, handle, .on_pmc = pmc_stop_ioctl,
		  .flags = PMC_IOCTL_DESCENDANTS | PMC_IOCTL_WAITS),
	PMC_IOCTL(READ, value, reserved, .on_pmc = pmc_read_ioctl,
		  .flags = PMC_IOCTL_OUT | PMC_IOCTL_DESCENDANTS),
	PMC_IOCTL(SET, value, reserved, .on_pmc = pmc_set_ioctl,
		  .flags = PMC_IOCTL_OUT),
	PMC_IOCTL(STATUS, status, untracked, .on_pmc = pmc_status_ioctl,
		  .flags = PMC_IOCTL_OUT),
	PMC_IOCTL(RINGS_CREATE, rings, map_bytes,
		  .on_owner = pmc_rings_create_ioctl, .flags = PMC_IOCTL_OUT),
	PMC_IOCTL(RINGS_FLUSH, plain, reserved,
		  .on_owner = pmc_rings_flush_ioctl),
	PMC_IOCTL(RINGS_DESTROY, plain, reserved,
		  .on_owner = pmc_rings_destroy_ioctl),
	PMC_IOCTL(SNAPSHOT, snapshot, next_pid, .on_pmc = pmc_snapshot_ioctl,
		  .flags = PMC_IOCTL_OUT),
	PMC_IOCTL(IMAGE, image, reserved, .on_owner = pmc_image_ioctl),
	PMC_IOCTL(KERNEL_SYMBOL, kernel_symbol, name,
		  .on_owner = pmc_kernel_symbol_ioctl, .flags = PMC_IOCTL_OUT),
	PMC_IOCTL(SOFT_EVENT, soft_event, description,
		  .on_owner = pmc_event_ioctl, .flags = PMC_IOCTL_OUT),
	PMC_IOCTL(ROW_INFO, row_info, unit, .on_owner = pmc_row_info_ioctl,
		  .flags = PMC_IOCTL_OUT),
	PMC_IOCTL(ROW_ADMIN, row_admin, row_flags,
		  .on_owner = pmc_row_admin_ioctl),
	PMC_IOCTL(STATS, stats, wakeups, .on_owner = pmc_stats_ioctl,
		  .flags = PMC_IOCTL_OUT),
	PMC_IOCTL(RDPMC, rdpmc, index, .on_pmc = pmc_rdpmc_ioctl,
		  .flags = PMC_IOCTL_OUT),
	PMC_IOCTL(EXCLUDE_THREAD, plain, reserved,
		  .on_owner = pmc_exclude_thread_ioctl),
	PMC_IOCTL(UNWIND_TABLE, unwind_table, rows,
		  .on_owner = pmc_unwind_table_ioctl),
	PMC_IOCTL(UNWIND_PROCESS, unwind_process, tid,
		  .on_owner = pmc_unwind_process_ioctl),
	PMC_IOCTL(GROUP, group, limit_ns, .on_owner = pmc_group_ioctl,
		  .flags = PMC_IOCTL_OUT | PMC_IOCTL_OUT_ALWAYS |
			   PMC_IOCTL_WAITS),
};

/*
 * Returns whether the caller, who is not the owner, may use a PMC. It may if it
 * has inherited the PMC from the owner, and has the same user or privilege.
 */
static bool pmc_ioctl_open_to_descendant(struct pmc *pmc)
{
	bool followed;

	if (!(pmc->flags & HWPMC_F_DESCENDANTS) || !pmc->attached_owner)
		return false;
	if (pmc->privileged ? !pmc_access_capable() :
			      !uid_eq(current_euid(), pmc->cred->euid))
		return false;
	rcu_read_lock();
	followed = pmc_thread_counter_find(pmc, current);
	rcu_read_unlock();
	return followed;
}

static int pmc_ioctl_call(struct pmc_owner *owner, const struct pmc_ioctl *call,
			  union pmc_argument *argument, bool is_owner)
{
	struct pmc *pmc;

	if (owner->ended)
		return -EPERM;
	if (call->on_owner)
		return call->on_owner(owner, argument);

	pmc = xa_load(&owner->pmcs, argument->handle.handle);
	if (!is_owner && !(pmc && pmc_ioctl_open_to_descendant(pmc)))
		return -EPERM;
	return pmc ? call->on_pmc(pmc, argument) : -ENOENT;
}

static noinline long pmc_ioctl_run(struct pmc_owner *owner,
				   unsigned int command, u32 __user *user)
{
	bool is_owner = pmc_owner_is(owner, current);
	unsigned int nr = _IOC_NR(command);
	const struct pmc_ioctl *call;
	union pmc_argument argument;
	u32 size;
	int ret;

	if (command != HWPMC_IOC(nr) || nr >= ARRAY_SIZE(pmc_ioctls))
		return -ENOTTY;
	call = &pmc_ioctls[array_index_nospec(nr, ARRAY_SIZE(pmc_ioctls))];
	if (!is_owner && !(call->flags & PMC_IOCTL_DESCENDANTS))
		return -EPERM;

	if (get_user(size, user))
		return -EFAULT;
	if (size < call->min_size)
		return -EINVAL;
	if (size > PAGE_SIZE)
		return -E2BIG;
	ret = copy_struct_from_user(&argument, call->size, user, size);
	if (ret)
		return ret;

	/*
	 * Make sure first that the argument is writable. A PMC whose handle
	 * could not be copied back could not be released.
	 */
	if (call->flags & PMC_IOCTL_OUT_ALWAYS &&
	    copy_to_user(user, &argument, min_t(u32, size, call->size)))
		return -EFAULT;

	for (;; schedule_timeout_killable(1)) {
		if (fatal_signal_pending(current) ||
		    mutex_lock_killable(&owner->lock))
			return -EINTR;
		ret = pmc_ioctl_call(owner, call, &argument, is_owner);
		mutex_unlock(&owner->lock);
		if (ret != -EAGAIN || !(call->flags & PMC_IOCTL_WAITS))
			break;
	}

	if (call->flags & (ret < 0 ? PMC_IOCTL_OUT_ALWAYS : PMC_IOCTL_OUT)) {
		argument.size = min_t(u32, size, call->size);
		if (copy_to_user(user, &argument, argument.size))
			return -EFAULT;
	}
	return ret;
}

static __always_inline bool pmc_ioctl_put_value(struct hwpmc_value __user *user,
						const struct hwpmc_value *read)
{
	if (!user_write_access_begin(user, sizeof(*user)))
		return false;
	unsafe_put_user(read->value, &user->value, fault);
	unsafe_put_user(read->status, &user->status, fault);
	user_write_access_end();
	return true;
fault:
	user_write_access_end();
	return false;
}

/* Reads a PMC that pmc_read_local() cannot, if the owner's lock is free. */
static noinline bool pmc_ioctl_read_locked(struct pmc_owner *owner, u32 handle,
					   struct hwpmc_value __user *user)
{
	struct hwpmc_value read = {};
	struct pmc *pmc;
	int err;

	if (!mutex_trylock(&owner->lock))
		return false;
	pmc = xa_load(&owner->pmcs, handle);
	err = pmc ? pmc_read_ioctl(pmc, &read) : -ENOENT;
	mutex_unlock(&owner->lock);
	return !err && pmc_ioctl_put_value(user, &read);
}

/*
 * The fast path of HWPMC_IOC_READ, which programs call in their inner loops. It
 * skips the general copying of the argument. Returns false in any unusual case,
 * errors included, and pmc_ioctl_run() then starts from the beginning.
 */
static bool pmc_ioctl_read(struct pmc_owner *owner,
			   struct hwpmc_value __user *user)
{
	struct hwpmc_value read;

	if (!pmc_owner_is(owner, current) ||
	    !user_read_access_begin(user, sizeof(*user)))
		return false;
	unsafe_get_user(read.size, &user->size, fault);
	unsafe_get_user(read.handle, &user->handle, fault);
	unsafe_get_user(read.reserved, &user->reserved, fault);
	user_read_access_end();
	if (read.size != sizeof(read) || read.reserved)
		return false;

	if (likely(pmc_read_local(owner, &read)))
		return pmc_ioctl_put_value(user, &read);
	return pmc_ioctl_read_locked(owner, read.handle, user);
fault:
	user_read_access_end();
	return false;
}

static long pmc_device_ioctl(struct file *file, unsigned int command,
			     unsigned long argument)
{
	struct pmc_owner *owner = file->private_data;
	void __user *user = (void __user *)argument;
	long ret;

	this_cpu_inc(pmc_stats.ioctls);
	if (command == HWPMC_IOC_READ && pmc_ioctl_read(owner, user))
		return 0;
	ret = pmc_ioctl_run(owner, command, user);
	if (ret < 0)
		this_cpu_inc(pmc_stats.ioctl_errors);
	return ret;
}

static int pmc_device_mmap(struct file *file, struct vm_area_struct *vma)
{
	struct pmc_owner *owner = file->private_data;
	int err;

	if (!pmc_owner_is(owner, current))
		return -EPERM;
	if (!(vma->vm_flags & VM_MAYSHARE) || vma->vm_flags & VM_EXEC)
		return -EINVAL;
	vm_flags_set(vma, VM_DONTCOPY | VM_DONTEXPAND | VM_DONTDUMP | VM_IO);
	vm_flags_clear(vma, VM_MAYEXEC);

	mutex_lock(&owner->map_lock);
	if (vma->vm_pgoff == HWPMC_PAGE_SELF)
		err = pmc_rdpmc_page_mmap(owner, vma);
	else
		err = pmc_recording_mmap(owner, vma);
	mutex_unlock(&owner->map_lock);
	return err;
}

static __poll_t pmc_device_poll(struct file *file, poll_table *wait)
{
	struct pmc_owner *owner = file->private_data;

	if (!pmc_owner_is(owner, current))
		return EPOLLERR;
	poll_wait(file, &owner->wait, wait);
	return pmc_rings_readable(owner) ? EPOLLIN | EPOLLRDNORM : 0;
}

static int pmc_device_open(struct inode *inode, struct file *file)
{
	struct pmc_owner *owner = pmc_owner_open();

	if (IS_ERR(owner))
		return PTR_ERR(owner);
	file->private_data = owner;
	return nonseekable_open(inode, file);
}

static int pmc_device_is_file(const void *ours, struct file *file,
			      unsigned int fd)
{
	return file == ours;
}

/*
 * Ends the owner when its process closes its last descriptor for the file, or
 * exits. Children and mappings can keep the file itself alive, so this cannot
 * wait for the file's release. The kernel calls flush at every close, those of
 * an exiting process included, so the counters are free by the time that
 * process can be reaped.
 */
static int pmc_device_flush(struct file *file, fl_owner_t id)
{
	struct pmc_owner *owner = file->private_data;
	bool last;

	if (task_tgid(current) != owner->tgid)
		return 0;
	if (current->files)
		last = !iterate_fd(current->files, 0, pmc_device_is_file, file);
	else
		last = !atomic_read(&current->signal->live);
	if (last)
		pmc_owner_end(owner);
	return 0;
}

static int pmc_device_release(struct inode *inode, struct file *file)
{
	pmc_owner_close(file->private_data);
	return 0;
}

static const struct file_operations pmc_device_ops = {
	.owner = THIS_MODULE,
	.open = pmc_device_open,
	.flush = pmc_device_flush,
	.release = pmc_device_release,
	.unlocked_ioctl = pmc_device_ioctl,
	.compat_ioctl = compat_ptr_ioctl,
	.mmap = pmc_device_mmap,
	.poll = pmc_device_poll,
};

static struct miscdevice pmc_device = {
	.minor = MISC_DYNAMIC_MINOR,
	.name = "pmc",
	.fops = &pmc_device_ops,
	.mode = 0600,
};

/*
 * Creates /dev/pmc, which can be opened at once. Returns 0 or a negative errno.
 *
 * Context: process, while the module loads; may sleep.
 */
int pmc_device_init(void)
{
	return misc_register(&pmc_device);
}

/*
 * Removes /dev/pmc.
 *
 * Context: process, at an unload; may sleep.
 */
void pmc_device_exit(void)
{
	misc_deregister(&pmc_device);
}
