/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PMC_DEVICE_H
#define PMC_DEVICE_H

#include "core.h"

int pmc_device_init(void);
void pmc_device_exit(void);

/*
 * The handlers of the ioctls. Each runs under the owner's lock, on a kernel copy
 * of its argument; those that take a PMC get the one that the argument names. A
 * stop that returns -EAGAIN is called again, after the lock has been free a moment.
 */

/* allocate.c */
int pmc_allocate_ioctl(struct pmc_owner *owner, void *argument);
int pmc_release_ioctl(struct pmc *pmc, void *argument);
void pmc_release(struct pmc *pmc);

/* control.c */
int pmc_start_ioctl(struct pmc *pmc, void *argument);
int pmc_stop_ioctl(struct pmc *pmc, void *argument);
int pmc_read_ioctl(struct pmc *pmc, void *argument);
int pmc_group_ioctl(struct pmc_owner *owner, void *argument);
int pmc_set_ioctl(struct pmc *pmc, void *argument);
int pmc_status_ioctl(struct pmc *pmc, void *argument);
int pmc_set_period(struct pmc *pmc, u64 *value);

/* target.c */
int pmc_attach_ioctl(struct pmc *pmc, void *argument);
int pmc_detach_ioctl(struct pmc *pmc, void *argument);
int pmc_exclude_thread_ioctl(struct pmc_owner *owner, void *argument);
int pmc_attach_owner(struct pmc *pmc);
void pmc_detach_all(struct pmc *pmc);

/* snapshot.c */
int pmc_snapshot_ioctl(struct pmc *pmc, void *argument);

/* info.c */
int pmc_info_ioctl(struct pmc_owner *owner, void *argument);
int pmc_event_ioctl(struct pmc_owner *owner, void *argument);
int pmc_stats_ioctl(struct pmc_owner *owner, void *argument);
int pmc_kernel_symbol_ioctl(struct pmc_owner *owner, void *argument);

#endif /* PMC_DEVICE_H */
