/* SPDX-License-Identifier: GPL-2.0 WITH Linux-syscall-note */
/*
 * The records that the module writes. A log's reader gets the same structures,
 * although the file holds samples in a compact form.
 *
 * Skip a record of unknown type. A record may be longer than its struct; where
 * one ends in an array or a string, an offset field says where that starts.
 * Strings end with NUL, and are whatever bytes the target chose.
 *
 * Each ring is in time order, except that a sample taken in an NMI may precede
 * the record whose writing it interrupted.
 */
#ifndef _UAPI_HWPMC_RECORD_H
#define _UAPI_HWPMC_RECORD_H

#include <linux/types.h>

#include "unwind.h"

/* FreeBSD's framing: magic, type and length in one word. */
#define HWPMC_RECORD_MAGIC 0xeeU
#define HWPMC_RECORD_HEADER(type, length) \
	(HWPMC_RECORD_MAGIC << 24 | (__u32)(type) << 16 | (__u32)(length))
#define HWPMC_RECORD_TYPE(header)   (((header) >> 16) & 0xffU)
#define HWPMC_RECORD_LENGTH(header) ((header)&0xffffU) /* a multiple of 8 */

/* Types 1-31 are FreeBSD's; 128-255 are written to logs by userspace. */
enum hwpmc_record_type {
	HWPMC_RECORD_PAD = 32, /* only header is valid; may be 8 bytes long */
	HWPMC_RECORD_SAMPLE = 33, /* struct hwpmc_record_sample */
	HWPMC_RECORD_LOST = 34, /* struct hwpmc_record_lost */
	HWPMC_RECORD_THROTTLE = 35, /* struct hwpmc_record_throttle */
	HWPMC_RECORD_MAP = 36, /* struct hwpmc_record_map */
	HWPMC_RECORD_FORK = 37, /* struct hwpmc_record_task */
	HWPMC_RECORD_EXEC = 38, /* struct hwpmc_record_task, with a path */
	HWPMC_RECORD_NAME = 39, /* struct hwpmc_record_task */
	HWPMC_RECORD_EXIT = 40, /* struct hwpmc_record_task */
	HWPMC_RECORD_SLICE = 41, /* struct hwpmc_record_count */
	HWPMC_RECORD_TOTAL = 42, /* struct hwpmc_record_count */
	HWPMC_RECORD_DENIED = 43, /* struct hwpmc_record_count */
	HWPMC_RECORD_MODULE = 44, /* struct hwpmc_record_module */
	HWPMC_RECORD_REGISTERS = 45, /* struct hwpmc_record_registers */
	HWPMC_RECORD_STACK = 46, /* struct hwpmc_record_stack */
};

struct hwpmc_record {
	__u32 header;
	__u32 cpu;
	__aligned_u64 time_ns;
};

#define HWPMC_SAMPLE_USER      (1U << 0) /* the first frame is in user mode */
#define HWPMC_SAMPLE_TRUNCATED (1U << 1) /* the stack reached the depth limit */
#define HWPMC_SAMPLE_BROKEN    (1U << 2) /* the walk stopped short of the end */
#define HWPMC_SAMPLE_GUEST     (1U << 3) /* a virtual machine was running */
#define HWPMC_SAMPLE_PRECISE   (1U << 4) /* the first frame has no skid */
#define HWPMC_SAMPLE_IRQOFF    (1U << 5) /* interrupts were masked */
#define HWPMC_SAMPLE_OFF_CPU   (1U << 6) /* weight is nanoseconds off the CPU */
#define HWPMC_SAMPLE_PREEMPTED (1U << 7) /* with OFF_CPU: it was able to run */
/*
 * CAPTURED and UNMAPPED occur only with HWPMC_RINGS_F_UNWIND, and come with
 * BROKEN.
 */
#define HWPMC_SAMPLE_CAPTURED (1U << 8) /* the reader can finish the stack */
#define HWPMC_SAMPLE_UNMAPPED (1U << 9) /* HWPMC_IOC_UNWIND_PROCESS is due */
/*
 * With OFF_CPU: the thread was still waiting when the PMC stopped. Such a sample is
 * in the ring of any CPU, which need not be the one that the thread had left.
 */
#define HWPMC_SAMPLE_WAITING (1U << 10)
/* The bytes after the frames, if any, are sections: see struct hwpmc_section. */
#define HWPMC_SAMPLE_SECTIONS (1U << 11)

/*
 * The frames are 64-bit addresses: nr_kernel in the kernel, then nr_user in
 * the process. Each part starts where execution was and goes outward by return
 * addresses. There is at least one frame.
 */
struct hwpmc_record_sample {
	struct hwpmc_record record;
	__u32 handle;
	__s32 pid;
	__s32 tid;
	__u32 flags; /* HWPMC_SAMPLE_* */
	__aligned_u64 weight; /* the events that it stands for */
	__u16 frames_offset;
	__u16 nr_kernel;
	__u16 nr_user;
	__u16 capture; /* with HWPMC_SAMPLE_CAPTURED, else zero */
};

/*
 * What a frame stands for. A sample's array of frames holds only kernel and user
 * addresses, because every reader takes it so. Frames of any other kind belong
 * in a section.
 */
enum hwpmc_frame_kind {
	HWPMC_FRAME_KERNEL = 0,
	HWPMC_FRAME_USER = 1,
	HWPMC_FRAME_INTERPRETER = 2, /* a function of an interpreted program */
};

/*
 * A section is data that a sample carries beside its stack. With
 * HWPMC_SAMPLE_SECTIONS, sections lie end to end from the last frame to the end of
 * the record. Each is this header, data_bytes of data, and zeros up to a multiple
 * of 8 bytes.
 *
 * A reader skips a section whose type it does not know, and code that rewrites a
 * sample copies its sections unchanged. So a section never changes the meaning of
 * the rest of its sample. No type is assigned yet, and the module writes none.
 */
struct hwpmc_section {
	__u32 type;
	__u32 data_bytes; /* may be zero */
};

/* The length of a whole section, with its header and padding. */
#define HWPMC_SECTION_BYTES(data_bytes) \
	(sizeof(struct hwpmc_section) + (((__u64)(data_bytes) + 7) & ~7ULL))

/* The limit on a sample's sections together. It leaves room for any stack. */
#define HWPMC_SECTIONS_BYTES_MAX (56 * 1024)

/*
 * A capture is what a walk needs when the module lacks a table: one REGISTERS
 * record and any number of STACK records, before their sample in the same ring
 * and with its time and its capture number. Only an NMI's records can come
 * between them. The sample's user frames are those that the module could find;
 * walking the capture gives all but the first again.
 */
struct hwpmc_record_registers {
	struct hwpmc_record record;
	__u16 capture;
	__u16 machine; /* ELF's e_machine */
	__u32 reserved;
	struct hwpmc_unwind_state state;
};

/*
 * Part of a captured stack. The parts come in ascending order of address, and
 * pages that were not in memory are left out.
 */
struct hwpmc_record_stack {
	struct hwpmc_record record;
	__u16 capture;
	__u16 data_offset;
	__u32 data_bytes; /* may be zero */
	__aligned_u64 address;
};

/* What this ring dropped since its last record of this type. */
struct hwpmc_record_lost {
	struct hwpmc_record record;
	__aligned_u64 samples;
	__aligned_u64 others;
};

/*
 * The module throttles by letting periods pass without a sample; the next
 * sample's weight includes them. In shared mode the kernel may also stop the
 * counter until the module restarts it, and those events are not counted.
 */
struct hwpmc_record_throttle {
	struct hwpmc_record record;
	__u32 handle;
	__u32 reserved;
	__aligned_u64 skipped; /* periods; with a frequency, samples */
	__aligned_u64 stopped_ns; /* at most */
};

/* The flags of MAP and task records. Bits 16 to 31 are kept for logs. */
#define HWPMC_TASK_EXISTING (1U << 0) /* from HWPMC_IOC_SNAPSHOT */
#define HWPMC_TASK_KERNEL   (1U << 1) /* a kernel thread */
#define HWPMC_TASK_LAST	    (1U << 2) /* EXIT: the process ends with it */
/*
 * In MAP and EXEC records on PREEMPT_RT: the path starts at the root of its own
 * filesystem.
 */
#define HWPMC_TASK_LOCAL_PATH (1U << 3)

#define HWPMC_BUILD_ID_MAX 32

/* The image number of the vDSO, which has no file, in native processes. */
#define HWPMC_IMAGE_VDSO 0xffffffffU

/*
 * An executable mapping, which replaces whatever was at those addresses.
 * Unmapping is not reported. The path is empty for anonymous memory, and a name
 * such as "[vdso]" for the kernel's own mappings; a file's path is as the
 * process sees it (in a snapshot: as the caller does). The build id is missing
 * if the file's first page does not hold one, or was not in memory.
 */
struct hwpmc_record_map {
	struct hwpmc_record record;
	__s32 pid;
	__u32 flags; /* HWPMC_TASK_* */
	__aligned_u64 start;
	__aligned_u64 length;
	__aligned_u64 file_offset;
	__aligned_u64 inode;
	__aligned_u64 file_bytes;
	__aligned_u64 mtime_ns; /* since the epoch */
	__u32 device; /* as st_dev */
	__u32 image; /* for HWPMC_IOC_IMAGE; unique to the file; 0: none */
	__u16 path_offset;
	__u16 build_id_bytes;
	__u32 generation; /* of the inode; 0 in older logs */
	__u8 build_id[HWPMC_BUILD_ID_MAX];
};

/*
 * FORK: a new thread, or with tid == pid a new process, which starts with its
 * parent's mappings. EXEC: the process loses its mappings, and MAP records
 * follow. NAME: a thread's name. EXIT: a thread ends.
 */
struct hwpmc_record_task {
	struct hwpmc_record record;
	__s32 pid;
	__s32 tid;
	__s32 parent_pid; /* FORK: the creator */
	__s32 parent_tid;
	__u32 flags; /* HWPMC_TASK_* */
	__u16 path_offset; /* EXEC: the program; else zero */
	__u16 reserved;
	char name[16];
};

/*
 * SLICE: a thread's count for the time slice that just ended. TOTAL: a
 * process's count, at its exit. DENIED: the process gained privilege by exec and
 * was detached; value is zero.
 */
struct hwpmc_record_count {
	struct hwpmc_record record;
	__u32 handle;
	__s32 pid;
	__s32 tid;
	__u32 reserved;
	__aligned_u64 value;
};

/* A kernel module came or went, so addresses may now name other functions. */
struct hwpmc_record_module {
	struct hwpmc_record record;
	__u32 loaded;
	__u32 reserved;
	char name[64];
};

#endif /* _UAPI_HWPMC_RECORD_H */
