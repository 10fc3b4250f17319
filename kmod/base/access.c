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

bool pmc_access_capable(void)
{
	return ns_capable_noaudit(&init_user_ns, CAP_PERFMON) ||
	       ns_capable_noaudit(&init_user_ns, CAP_SYS_ADMIN);
}

/* It takes the privilege both at the open and now. */
bool pmc_access_privileged(const struct pmc_owner *owner)
{
	return owner->privileged && pmc_access_capable();
}

bool pmc_access_kernel(const struct pmc_owner *owner)
{
	return pmc_access_privileged(owner) &&
	       !security_locked_down(LOCKDOWN_PERF);
}

/* For an allocation that would reveal what the kernel does. */
int pmc_access_need_kernel(struct pmc *pmc, struct hwpmc_allocate *request)
{
	if (!pmc->privileged)
		return pmc_refuse(request, HWPMC_REFUSAL_PRIVILEGE);
	if (!pmc_access_kernel(pmc->owner))
		return pmc_refuse(request, HWPMC_REFUSAL_LOCKDOWN);
	pmc->shows_kernel = true;
	return 0;
}

/* Whether a lockdown since its allocation forbids what a PMC measures. */
bool pmc_access_locked_out(const struct pmc *pmc)
{
	return pmc->shows_kernel && security_locked_down(LOCKDOWN_PERF);
}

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

/*
 * The part of the kernel's ptrace check that needs no security module, so that
 * it can be repeated in any context as a target changes.
 */
bool pmc_access_could_debug(const struct pmc *pmc, struct task_struct *task,
			    struct mm_struct *mm)
{
	struct user_namespace *guard;
	const struct cred *theirs;

	if (pmc_owner_is(pmc->owner, task))
		return true;
	theirs = rcu_dereference_raw(task->real_cred);
	if (!pmc_access_no_stronger(theirs, pmc->cred) &&
	    !pmc_access_ptrace_capable(pmc->cred, theirs->user_ns))
		return false;
	guard = pmc_undumpable_in(task, mm);
	return !guard || pmc_access_ptrace_capable(pmc->cred, guard);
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
 * pmc_access_attach() - whether the caller may attach a PMC to a task
 * @pmc: the PMC
 * @task: the target, whose exec_update_lock is held
 * @proof_fd: hwpmc_target.fd
 *
 * Context: sleeps.
 * Return: 0 or a negative errno.
 */
int pmc_access_attach(const struct pmc *pmc, struct task_struct *task,
		      int proof_fd)
{
	struct mm_struct *mm;
	int err;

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
