/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PMC_IOCTL_H
#define PMC_IOCTL_H

#include "base/core.h"

int pmc_device_init(void);
void pmc_device_exit(void);

/* lifetime.c */
struct pmc_owner *pmc_owner_open(void);
void pmc_owner_end(struct pmc_owner *owner);
void pmc_owner_close(struct pmc_owner *owner);

/*
 * The handlers of the ioctls. Each runs under the owner's lock, on a kernel copy
 * of its argument; those that take a PMC get the one that the argument names. A
 * stop that returns -EAGAIN is called again, after the lock has been free a moment.
 */

/* ioctl/allocate.c */
int pmc_allocate_ioctl(struct pmc_owner *owner, void *argument);
int pmc_release_ioctl(struct pmc *pmc, void *argument);
void pmc_release(struct pmc *pmc);

/* ioctl/control.c */
int pmc_start_ioctl(struct pmc *pmc, void *argument);
int pmc_stop_ioctl(struct pmc *pmc, void *argument);
int pmc_read_ioctl(struct pmc *pmc, void *argument);
int pmc_group_ioctl(struct pmc_owner *owner, void *argument);
int pmc_set_ioctl(struct pmc *pmc, void *argument);
int pmc_status_ioctl(struct pmc *pmc, void *argument);

/* control/target.c */
int pmc_attach_ioctl(struct pmc *pmc, void *argument);
int pmc_detach_ioctl(struct pmc *pmc, void *argument);
int pmc_exclude_thread_ioctl(struct pmc_owner *owner, void *argument);

/* recording.c */
int pmc_rings_create_ioctl(struct pmc_owner *owner, void *argument);
int pmc_rings_flush_ioctl(struct pmc_owner *owner, void *argument);
int pmc_rings_destroy_ioctl(struct pmc_owner *owner, void *argument);
int pmc_image_ioctl(struct pmc_owner *owner, void *argument);

/* unwind.c */
int pmc_unwind_table_ioctl(struct pmc_owner *owner, void *argument);
int pmc_unwind_process_ioctl(struct pmc_owner *owner, void *argument);

/* rdpmc.c */
int pmc_rdpmc_ioctl(struct pmc *pmc, void *argument);

/* count/row.c */
int pmc_row_info_ioctl(struct pmc_owner *owner, void *argument);
int pmc_row_admin_ioctl(struct pmc_owner *owner, void *argument);

/* ioctl/snapshot.c */
int pmc_snapshot_ioctl(struct pmc *pmc, void *argument);

/* ioctl/info.c */
int pmc_info_ioctl(struct pmc_owner *owner, void *argument);
int pmc_event_ioctl(struct pmc_owner *owner, void *argument);
int pmc_stats_ioctl(struct pmc_owner *owner, void *argument);
int pmc_kernel_symbol_ioctl(struct pmc_owner *owner, void *argument);

#endif /* PMC_IOCTL_H */
