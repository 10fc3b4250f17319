/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Declares the writers of side-band records, which say what happens to tasks,
 * mappings and modules.
 */
#ifndef PMC_SAMPLE_SIDEBAND_H
#define PMC_SAMPLE_SIDEBAND_H

#include "base/core.h"

/* This is enough room for any record that describes a task or a mapping. */
#define PMC_DESCRIPTION_BYTES (sizeof(struct hwpmc_record_map) + PATH_MAX + 8)

/* sample/sideband.c */
int pmc_sideband_init(void);
void pmc_sideband_exit(void);
int pmc_sideband_use_hooks(struct pmc *pmc, struct hwpmc_allocate *request);
void pmc_sideband_watch_all(struct pmc *pmc, bool watch);

void pmc_sideband_exec(void);
void pmc_sideband_fork(struct task_struct *child);
void pmc_sideband_exit_task(bool last);

/* sample/describe.c */
void pmc_describe_task(struct hwpmc_record_task *record, u32 type,
		       struct task_struct *task, struct file *program);
void pmc_describe_map(struct hwpmc_record_map *record,
		      struct vm_area_struct *vma);

#endif /* PMC_SAMPLE_SIDEBAND_H */
