/* SPDX-License-Identifier: GPL-2.0 */
/* What the files that implement /dev/pmc have in common. */
#ifndef PMC_IOCTL_H
#define PMC_IOCTL_H

#include "base/core.h"

/* ioctl/device.c */
int pmc_device_init(void);
void pmc_device_exit(void);

/* ioctl/lifetime.c */
struct pmc_owner *pmc_owner_open(void);
void pmc_owner_end(struct pmc_owner *owner);
void pmc_owner_close(struct pmc_owner *owner);

/*
 * The handlers of the ioctls. The uapi headers describe each request.
 *
 * A handler runs under the owner's lock, on a kernel copy of its argument. One
 * that takes a PMC is given the PMC that the argument names. It returns 0 or a
 * negative errno, unless its comment says otherwise. If a stop returns -EAGAIN,
 * it is called again after the lock has been free for a moment.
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

/* ioctl/target.c */
int pmc_attach_ioctl(struct pmc *pmc, void *argument);
int pmc_detach_ioctl(struct pmc *pmc, void *argument);
int pmc_exclude_thread_ioctl(struct pmc_owner *owner, void *argument);

/* ioctl/recording.c */
int pmc_rings_create_ioctl(struct pmc_owner *owner, void *argument);
int pmc_rings_flush_ioctl(struct pmc_owner *owner, void *argument);
int pmc_rings_destroy_ioctl(struct pmc_owner *owner, void *argument);
int pmc_image_ioctl(struct pmc_owner *owner, void *argument);

/* ioctl/unwind.c */
int pmc_unwind_table_ioctl(struct pmc_owner *owner, void *argument);
int pmc_unwind_process_ioctl(struct pmc_owner *owner, void *argument);

/* ioctl/rdpmc.c */
int pmc_rdpmc_ioctl(struct pmc *pmc, void *argument);

/* ioctl/row.c */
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
