/* SPDX-License-Identifier: GPL-2.0 */
/* An owner's references and work, and how it knows tasks. */
#ifndef PMC_BASE_OWNER_H
#define PMC_BASE_OWNER_H

#include <linux/pid_namespace.h>
#include <linux/sched/signal.h>

#include "base/core.h"

/* The owners that have not ended. Readers use RCU or have interrupts off. */
extern struct list_head pmc_owners;

struct pmc_owner *pmc_owner_create(work_func_t work, work_func_t deadline_work);
void pmc_owner_unregister(struct pmc_owner *owner);
void pmc_owner_destroy(struct pmc_owner *owner);
void pmc_owner_put(struct pmc_owner *owner);
void pmc_owner_signal(struct pmc_owner *owner);
void pmc_owner_kick(struct pmc_owner *owner);
void pmc_owner_poll_lockdown(struct pmc *pmc);
void pmc_owners_process_ended(void);

/*
 * Returns whether the task is a thread of the owner's process. After an exec,
 * the process is not the owner any more.
 *
 * Context: any, the NMI included.
 */
static inline bool pmc_owner_is(const struct pmc_owner *owner,
				struct task_struct *task)
{
	return task_tgid(task) == owner->tgid &&
	       task->self_exec_id == owner->exec_id;
}

/*
 * Returns a task's process id in the owner's namespace, or 0 if it has none.
 *
 * Context: any, the NMI included.
 */
static inline pid_t pmc_owner_pid(const struct pmc_owner *owner,
				  struct task_struct *task)
{
	return owner->pid_ns->level ? task_tgid_nr_ns(task, owner->pid_ns) :
				      task->tgid;
}

/*
 * Returns a task's thread id in the owner's namespace, or 0 if it has none.
 *
 * Context: any, the NMI included.
 */
static inline pid_t pmc_owner_tid(const struct pmc_owner *owner,
				  struct task_struct *task)
{
	return owner->pid_ns->level ? task_pid_nr_ns(task, owner->pid_ns) :
				      task->pid;
}

#endif /* PMC_BASE_OWNER_H */
