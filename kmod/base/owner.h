/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PMC_BASE_OWNER_H
#define PMC_BASE_OWNER_H

#include <linux/pid_namespace.h>
#include <linux/sched/signal.h>

#include "base/core.h"

/* The owners that have not ended. RCU. */
extern struct list_head pmc_owners;

struct pmc_owner *pmc_owner_create(work_func_t work, work_func_t deadline_work);
void pmc_owner_unregister(struct pmc_owner *owner);
void pmc_owner_destroy(struct pmc_owner *owner);
void pmc_owner_put(struct pmc_owner *owner);
void pmc_owner_signal(struct pmc_owner *owner);
void pmc_owner_kick(struct pmc_owner *owner);
void pmc_owner_watch_lockdown(struct pmc *pmc);
void pmc_owners_process_ended(void);

/* Whether the task belongs to the owner, which an exec ends. */
static inline bool pmc_owner_is(const struct pmc_owner *owner,
				struct task_struct *task)
{
	return task_tgid(task) == owner->tgid &&
	       task->self_exec_id == owner->exec_id;
}

/* A task's ids as the owner knows them; 0 outside its namespace. Any context. */
static inline pid_t pmc_owner_pid(const struct pmc_owner *owner,
				  struct task_struct *task)
{
	return owner->pid_ns->level ? task_tgid_nr_ns(task, owner->pid_ns) :
				      task->tgid;
}

static inline pid_t pmc_owner_tid(const struct pmc_owner *owner,
				  struct task_struct *task)
{
	return owner->pid_ns->level ? task_pid_nr_ns(task, owner->pid_ns) :
				      task->pid;
}

#endif /* PMC_BASE_OWNER_H */
