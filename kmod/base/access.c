// SPDX-License-Identifier: GPL-2.0
/* Who may measure what. hwpmc(4) gives the rules. */
#include <linux/capability.h>
#include <linux/cred.h>
#include <linux/file.h>
#include <linux/magic.h>
#include <linux/sched/mm.h>
#include <linux/security.h>
#include <linux/user_namespace.h>

#include "base/access.h"
#include "base/owner.h"

/*
 * Returns whether the caller has CAP_PERFMON or CAP_SYS_ADMIN in the initial
 * user namespace.
 *
 * Context: process.
 */
bool pmc_access_capable(void)
{
	return ns_capable_noaudit(&init_user_ns, CAP_PERFMON) ||
	       ns_capable_noaudit(&init_user_ns, CAP_SYS_ADMIN);
}

/*
 * Returns whether the caller is privileged now, and the owner was so when it
 * opened the device.
 *
 * Context: process.
 */
bool pmc_access_privileged(const struct pmc_owner *owner)
{
	return owner->privileged && pmc_access_capable();
}

/*
 * Returns whether the caller may see what the kernel does. That takes
 * privilege, and a kernel that is not locked down.
 *
 * Context: process.
 */
bool pmc_access_kernel(const struct pmc_owner *owner)
{
	return pmc_access_privileged(owner) &&
	       !security_locked_down(LOCKDOWN_PERF);
}

/*
 * Marks a new PMC as one that reveals what the kernel does. Returns 0, or
 * refuses the request if the caller may not see that.
 *
 * Context: process, during the PMC's allocation.
 */
int pmc_access_need_kernel(struct pmc *pmc, struct hwpmc_allocate *request)
{
	if (!pmc->privileged)
		return pmc_refuse(request, HWPMC_REFUSAL_PRIVILEGE);
	if (!pmc_access_kernel(pmc->owner))
		return pmc_refuse(request, HWPMC_REFUSAL_LOCKDOWN);
	pmc->shows_kernel = true;
	return 0;
}

/*
 * Returns whether a lockdown since the PMC's allocation forbids it to run.
 *
 * Context: process.
 */
bool pmc_access_locked_down(const struct pmc *pmc)
{
	return pmc->shows_kernel && security_locked_down(LOCKDOWN_PERF);
}

/* Returns whether these credentials have CAP_SYS_PTRACE in a namespace. */
static bool pmc_access_ptrace_capable(const struct cred *cred,
				      struct user_namespace *ns)
{
	for (; ns; ns = ns->parent) {
		if (ns == cred->user_ns)
			return cap_raised(cred->cap_effective, CAP_SYS_PTRACE);
		/* Whoever makes a namespace has every capability in it. */
		if (ns->parent == cred->user_ns &&
		    uid_eq(ns->owner, cred->euid))
			return true;
	}
	return false;
}

/* Returns whether a task has our ids, and no capability that we lack. */
static bool pmc_access_no_stronger(const struct cred *theirs,
				   const struct cred *ours)
{
	return uid_eq(theirs->uid, ours->fsuid) &&
	       uid_eq(theirs->euid, ours->fsuid) &&
	       uid_eq(theirs->suid, ours->fsuid) &&
	       gid_eq(theirs->gid, ours->fsgid) &&
	       gid_eq(theirs->egid, ours->fsgid) &&
	       gid_eq(theirs->sgid, ours->fsgid) &&
	       theirs->user_ns == ours->user_ns &&
	       cap_issubset(theirs->cap_permitted, ours->cap_permitted);
}

/**
 * pmc_access_could_debug() - check that a PMC's owner could debug a task
 * @pmc: the PMC, whose credentials stand for the owner
 * @task: the task
 * @mm: the task's address space, kept alive by the caller, or NULL
 *
 * This is the part of the kernel's ptrace check that needs no security module.
 * It can therefore be repeated at each sample, since a target's credentials may
 * change at any time.
 *
 * Context: any, the NMI included, under RCU or with interrupts off.
 * Return: true if the check passes.
 */
bool pmc_access_could_debug(const struct pmc *pmc, struct task_struct *task,
			    struct mm_struct *mm)
{
	struct user_namespace *dump_ns;
	const struct cred *theirs;

	if (pmc_owner_is(pmc->owner, task))
		return true;
	theirs = rcu_dereference_raw(task->real_cred);
	if (!pmc_access_no_stronger(theirs, pmc->cred) &&
	    !pmc_access_ptrace_capable(pmc->cred, theirs->user_ns))
		return false;
	dump_ns = pmc_undumpable_in(task, mm);
	return !dump_ns || pmc_access_ptrace_capable(pmc->cred, dump_ns);
}

/*
 * The kernel's own check, with Yama and the other security modules, is not
 * exported, but opening /proc/PID/mem passes through it. Such a file pins the
 * address space that it was granted, and each process has credentials of its
 * own, so one opened by anyone else or before an exec proves nothing here.
 */
static int pmc_access_check_proof(int fd, struct mm_struct *mm)
{
	struct file *file;
	bool valid;

	if (fd == -1)
		return -EPERM;
	file = fget(fd);
	if (!file)
		return -EBADF;
	valid = file_inode(file)->i_sb->s_magic == PROC_SUPER_MAGIC &&
		!strcmp(file->f_path.dentry->d_name.name, "mem") &&
		file->private_data == mm && file->f_cred == current_cred();
	fput(file);
	return valid ? 0 : -EPERM;
}

/**
 * pmc_access_attach() - check that the caller may attach a PMC to a task
 * @pmc: the PMC
 * @task: the target
 * @proof_fd: the caller's descriptor for the target's /proc/PID/mem, or -1
 *
 * Context: process, under the owner's lock and the target's exec_update_lock;
 * may sleep.
 * Return: 0, -EPERM, -EBADF, or -ESRCH if the task has exited.
 */
int pmc_access_attach(const struct pmc *pmc, struct task_struct *task,
		      int proof_fd)
{
	struct mm_struct *mm;
	int err;

	might_sleep();
	if (pmc->privileged)
		return pmc_access_capable() ? 0 : -EPERM;
	if (same_thread_group(task, current))
		return 0;

	mm = get_task_mm(task);
	if (!mm)
		return task->flags & PF_KTHREAD ? -EPERM : -ESRCH;
	err = pmc_access_check_proof(proof_fd, mm);
	rcu_read_lock();
	if (!err && !pmc_access_could_debug(pmc, task, mm))
		err = -EPERM;
	rcu_read_unlock();
	mmput(mm);
	return err;
}
