/* SPDX-License-Identifier: GPL-2.0 WITH Linux-syscall-note */
/*
 * What an owner can map from /dev/pmc, always with MAP_SHARED. A forked child
 * inherits none of it.
 */
#ifndef _UAPI_HWPMC_MAP_H
#define _UAPI_HWPMC_MAP_H

#include <linux/types.h>

#include "ioctl.h"

/* File offsets, in pages. */
#define HWPMC_PAGE_SELF	     0 /* one page, read-only */
#define HWPMC_PAGE_RING(cpu) (1 + (cpu)) /* hwpmc_rings.map_bytes, writable */

/*
 * The start of a ring's mapping. mmap gives ENXIO for a CPU that has no ring.
 *
 * head and tail count bytes and wrap at 2^32; the record at position p is at
 * data_offset + (p & (data_bytes - 1)). No record wraps: a HWPMC_RECORD_PAD
 * fills the end. Load head with acquire, read up to it, then store tail with
 * release. The module reads tail and nothing else; one that makes no sense
 * counts as a full ring.
 *
 * Samples may fill three quarters of a ring. The rest is kept for the records
 * that are needed to understand them.
 */
struct hwpmc_ring_page {
	__u32 data_offset;
	__u32 data_bytes;
	__u32 cpu;
	__u32 reserved0[29];
	__u32 head;
	__u32 reserved1[31];
	__u32 tail; /* written by the reader */
};

/*
 * A thread reads its own count without a system call, when the page is enabled,
 * the slot's tid is its own and mask is not zero:
 *
 *	count + ((rdpmc(index) - start) & mask)
 *
 * It tries again if sequence has changed meanwhile, and otherwise uses
 * HWPMC_IOC_READ. The module clears enabled before the kernel withdraws RDPMC.
 * To be safe from that while preempted, put the test of enabled and the RDPMC in
 * one restartable sequence (rseq).
 */
struct hwpmc_self_slot {
	__u32 sequence;
	__u32 index;
	__s32 tid;
	__u32 reserved;
	__aligned_u64 mask;
	__aligned_u64 start;
	__aligned_u64 count;
};

struct hwpmc_self_page {
	__u32 enabled;
	__u32 reserved[15];
	struct hwpmc_self_slot slots[HWPMC_ROWS_MAX]; /* by row */
};

#endif /* _UAPI_HWPMC_MAP_H */
