/* SPDX-License-Identifier: GPL-2.0 WITH Linux-syscall-note */
/*
 * The ioctls of /dev/pmc.
 *
 * The process that opens the device is the owner. Its exit, its exec or the
 * close of its last descriptor releases everything. Any other process that
 * comes by the descriptor gets EPERM; HWPMC_IOC_READ has the one exception.
 *
 * Each argument starts with its own size and grows only at the end, where zero
 * means the older behaviour. The module writes back no more than that size,
 * and lowers the field to its own size if that is less. Errors common to all:
 * EFAULT; E2BIG (a nonzero field that this module does not know); EINVAL (an
 * unknown flag, a nonzero reserved field); ENOENT (no such handle); ENOMEM;
 * EDQUOT (the user's share of kernel memory is spent). Opening the device fails
 * with EUSERS if the user has as many owners as the module allows.
 */
#ifndef _UAPI_HWPMC_IOCTL_H
#define _UAPI_HWPMC_IOCTL_H

#include <linux/ioctl.h>
#include <linux/types.h>

#define HWPMC_DEVICE "/dev/pmc"

/* Major in bits 31-16, minor in 15-0. The minor grows with each addition. */
#define HWPMC_ABI_VERSION 0x00010001U

#define HWPMC_CPU_ANY 0xffffffffU

/*
 * No later module exceeds these limits, unless a caller asks by a new flag or
 * request.
 */
#define HWPMC_CLASSES_MAX 8
#define HWPMC_ROWS_MAX	  64
#define HWPMC_DEPTH_MAX	  512
#define HWPMC_NAME_MAX	  64

/*
 * A machine may have several types of core, each with events of its own. They
 * are numbered from zero, and sets of them are masks.
 */
#define HWPMC_CORE_TYPES_MAX 4

enum hwpmc_mode {
	HWPMC_MODE_SYSTEM_SAMPLING = 0,
	HWPMC_MODE_SYSTEM_COUNTING = 1,
	HWPMC_MODE_PROCESS_SAMPLING = 2,
	HWPMC_MODE_PROCESS_COUNTING = 3,
};

enum hwpmc_state {
	HWPMC_STATE_ALLOCATED = 2,
	HWPMC_STATE_STOPPED = 3,
	HWPMC_STATE_RUNNING = 4,
};

/* Who programs the PMU. */
enum hwpmc_backend {
	HWPMC_BACKEND_NONE = 0, /* no hardware counter is involved */
	HWPMC_BACKEND_DIRECT = 1, /* the module; perf is locked out */
	HWPMC_BACKEND_SHARED = 2, /* the kernel, on the module's behalf */
};

/* Why the module chose its backend. */
enum hwpmc_backend_reason {
	HWPMC_REASON_NONE = 0,
	HWPMC_REASON_PARAMETER = 1, /* mode=direct or mode=shared */
	HWPMC_REASON_PMU_FREE = 2, /* nothing else needs the PMU */
	HWPMC_REASON_PMU_RESERVED = 3, /* perf or the NMI watchdog has it */
	HWPMC_REASON_PERF_NOT_EXCLUDED = 4, /* reserving does not stop perf */
	HWPMC_REASON_FIRMWARE = 5, /* a counter is already enabled */
	HWPMC_REASON_KVM = 6, /* KVM is loaded */
	HWPMC_REASON_MODEL = 7, /* this model's errata are left to the kernel */
	HWPMC_REASON_EVENT = 8, /* the event needs the kernel's driver */
	/*
	 * The UNIT reasons are for a unit outside the cores, which has a
	 * backend of its own.
	 */
	HWPMC_REASON_UNIT_DRIVER = 9, /* the kernel has a driver for it */
	HWPMC_REASON_UNIT_FREE = 10, /* the kernel has no driver for it */
	/* The owner lacks the privilege to keep counters from the kernel. */
	HWPMC_REASON_UNPRIVILEGED = 11,
};

struct hwpmc_class_info {
	__u32 class_id; /* enum hwpmc_class */
	__u32 caps; /* HWPMC_CAP_* */
	__u32 width; /* of the counter register, in bits */
	__u32 first_row;
	__u32 nr_rows;
	__u32 core_types; /* zero if the class is the same on every CPU */
};

#define HWPMC_INFO_PRIVILEGED (1U << 0) /* the caller has CAP_PERFMON */
#define HWPMC_INFO_KERNEL     (1U << 1) /* it may measure the kernel too */

/* HWPMC_IOC_INFO. All but size is output. */
struct hwpmc_info {
	__u32 size;
	__u32 abi_version;
	__u32 flags; /* HWPMC_INFO_* */
	__u32 nr_cpus; /* highest possible CPU number + 1 */
	__u32 nr_rows;
	__u32 nr_classes;
	__u32 backend; /* enum hwpmc_backend: the latest choice */
	__u32 backend_reason;
	__u32 min_period; /* of hardware events */
	__u32 max_frequency; /* samples a second, per PMC and CPU */
	__u32 default_depth;
	__u32 default_ring_bytes;
	struct hwpmc_class_info classes[HWPMC_CLASSES_MAX];
};

/*
 * The flags of struct hwpmc_allocate. With neither USER nor KERNEL, the PMC
 * counts in every mode that the caller may measure. Bits 29 to 31 are kept for
 * logs.
 */
#define HWPMC_F_USER	      (1U << 0) /* count in user mode */
#define HWPMC_F_KERNEL	      (1U << 1) /* count in kernel mode */
#define HWPMC_F_DESCENDANTS   (1U << 2) /* follow forks */
#define HWPMC_F_CALLCHAIN     (1U << 3) /* samples carry a stack */
#define HWPMC_F_USERCALLCHAIN (1U << 4) /* kernel samples add the user stack */
#define HWPMC_F_LOG_SWITCH    (1U << 5) /* HWPMC_RECORD_SLICE records */
#define HWPMC_F_LOG_EXIT      (1U << 6) /* HWPMC_RECORD_TOTAL records */
#define HWPMC_F_FREQUENCY     (1U << 7) /* value is samples a second */
#define HWPMC_F_PRECISE	      (1U << 8) /* PEBS or IBS */
#define HWPMC_F_IRQOFF	      (1U << 9) /* only samples with interrupts off */
#define HWPMC_F_SIGIO	      (1U << 10) /* see HWPMC_STATUS_NO_TARGETS */

/* What exactly stood in the way of an allocation, and the errno it gives. */
enum hwpmc_refusal {
	HWPMC_REFUSAL_NONE = 0, /* the errno says it all */
	HWPMC_REFUSAL_NO_CLASS = 1, /* ENODEV: not on this machine */
	HWPMC_REFUSAL_BAD_EVENT = 2, /* EINVAL: no such encoding */
	HWPMC_REFUSAL_NO_COUNTER = 3, /* ENOSPC: all that fit are in use */
	HWPMC_REFUSAL_DISABLED = 4, /* EPERM: the free ones are disabled */
	HWPMC_REFUSAL_PRIVILEGE = 5, /* EPERM: needs CAP_PERFMON */
	HWPMC_REFUSAL_LOCKDOWN = 6, /* EPERM: the kernel is locked down */
	HWPMC_REFUSAL_NO_SAMPLING = 7, /* EOPNOTSUPP: the class only counts */
	HWPMC_REFUSAL_NO_FILTER = 8, /* EOPNOTSUPP: USER or KERNEL alone */
	HWPMC_REFUSAL_NO_PRECISE = 9, /* EOPNOTSUPP */
	HWPMC_REFUSAL_NO_NMI = 10, /* EOPNOTSUPP: IRQOFF needs an NMI */
	HWPMC_REFUSAL_NO_HOOK = 11, /* EOPNOTSUPP: the kernel lacks `hook` */
	HWPMC_REFUSAL_NEEDS_SHARED = 12, /* EBUSY: direct mode is in force */
	HWPMC_REFUSAL_NO_DIRECT = 13, /* EBUSY: mode=direct; see the reason */
	HWPMC_REFUSAL_FREQUENCY = 14, /* EINVAL: zero, or above the limit */
	HWPMC_REFUSAL_CORE_TYPE = 15, /* ENODEV: not on this type of core */
	HWPMC_REFUSAL_SYSTEM_ONLY = 16, /* EOPNOTSUPP: CPUs share the counter */
	/* EEXIST: the owner counts that already, from another CPU of the unit. */
	HWPMC_REFUSAL_SAME_UNIT = 17,
	/* ENOSPC: taking the last free counter needs CAP_PERFMON. */
	HWPMC_REFUSAL_LAST_COUNTER = 18,
	HWPMC_REFUSAL_STUCK = 19, /* EIO: the PMU counts nothing */
};

/* How one type of core counts an event. */
struct hwpmc_encoding {
	__aligned_u64 config;
	__aligned_u64 config1;
	__u32 counter_mask;
	__u32 reserved;
};

/*
 * HWPMC_IOC_ALLOCATE: make a PMC. ENXIO: the CPU is offline. The output
 * fields are written on failure too. A handle is never zero, and an owner is
 * never given the same one twice. A sampling PMC comes back without the
 * two LOG flags, which only counting obeys.
 *
 * With core_types zero, config and config1 serve every type of core. Otherwise
 * they are zero, and each type in core_types has its element of encodings. A
 * process PMC that leaves a type out may get HWPMC_STATUS_UNCOVERED.
 */
struct hwpmc_allocate {
	__u32 size;
	__u32 class_id; /* enum hwpmc_class */
	__u32 mode; /* enum hwpmc_mode */
	__u32 cpu; /* HWPMC_CPU_ANY exactly in the process modes */
	__u32 flags; /* in; out with USER, KERNEL and FREQUENCY as they apply */
	__u32 counter_mask; /* the class's counters that may serve; 0: any */
	__aligned_u64 config; /* see class.h */
	__aligned_u64 config1;
	__aligned_u64 value; /* as for HWPMC_IOC_SET; out: as it applies */
	__u32 handle; /* out */
	__u32 row; /* out */
	__u32 backend; /* out: enum hwpmc_backend */
	__u32 backend_reason; /* out */
	__u32 refusal; /* out: enum hwpmc_refusal */
	char hook[36]; /* out: with HWPMC_REFUSAL_NO_HOOK */
	__u32 core_types;
	__u32 reserved;
	struct hwpmc_encoding encodings[HWPMC_CORE_TYPES_MAX];
};

/*
 * HWPMC_IOC_RELEASE: stop, detach and free.
 *
 * HWPMC_IOC_START: a process PMC that was never attached first attaches to
 * the owner. ESRCH: its targets are gone. ENXIO: its CPU is offline. ENOBUFS:
 * it makes records and the owner has no rings. ENOSPC: in shared mode, the
 * kernel has no counter for it now. EPERM: it measures the kernel, which has
 * been locked down since. EBUSY: its last stop still waits for room in the rings.
 *
 * HWPMC_IOC_STOP: EINVAL if it was never started. No sample is taken after it
 * returns. A sampler of HWPMC_SOFT_SCHED_SWITCH first samples the threads that
 * are waiting. Where those need more room than the rings have, the call waits for
 * the reader, unless that makes no room for two seconds.
 */
struct hwpmc_handle {
	__u32 size;
	__u32 handle;
};

enum hwpmc_group_action {
	HWPMC_GROUP_START = 0,
	HWPMC_GROUP_STOP = 1,
	HWPMC_GROUP_READ = 2,
};

struct hwpmc_member {
	__u32 handle;
	__u32 status; /* out, from a read: HWPMC_STATUS_* */
	__aligned_u64 value; /* out, from a read: the count */
};

/*
 * HWPMC_IOC_GROUP: start, stop or read several PMCs at one moment, so that their
 * counts cover the same time. The errors are those of the requests for one PMC,
 * and EINVAL for a handle that comes twice. After an error no PMC has started or
 * stopped, and `failed` is the index of the member concerned, or else nr_members.
 *
 * With limit_ns, the module stops the PMCs that it starts that much later, within a
 * tick or so, even if the owner gets no CPU then. A stop of PMCs that are not
 * running gives the time at which the last of them stopped.
 */
struct hwpmc_group {
	__u32 size;
	__u32 action; /* enum hwpmc_group_action */
	__aligned_u64 members; /* struct hwpmc_member[nr_members] */
	__u32 nr_members; /* at least one */
	__u32 failed; /* out */
	__aligned_u64 time_ns; /* out: the moment, by CLOCK_MONOTONIC */
	__aligned_u64 limit_ns; /* for a start; zero: none */
};

enum hwpmc_target_kind {
	HWPMC_TARGET_PROCESS = 0, /* all its threads, present and future */
	HWPMC_TARGET_THREAD = 1,
	HWPMC_TARGET_CGROUP = 2, /* with the cgroups below it */
	/* A process about to exec. Its waits until then are not sampled. */
	HWPMC_TARGET_COMMAND = 3,
};

/*
 * HWPMC_IOC_ATTACH, HWPMC_IOC_DETACH.
 *
 * A process or thread is named by id; 0 is the caller. Without CAP_PERFMON,
 * attaching to another process needs proof of the right to debug it: fd is
 * /proc/ID/mem, opened by the calling thread. Otherwise fd is -1. Children that
 * exist already are not included: attach each. Detaching a PMC that follows
 * descendants detaches them too, except for orphans, which have another parent.
 *
 * A cgroup is named by fd, its open directory in a cgroup2 mount. It needs
 * CAP_PERFMON and is the PMC's only target. A system PMC takes this kind of
 * target alone, and then counts the cgroup's tasks on its CPU.
 *
 * Attach: EBUSY (running, or another PMC has this row on the target), EEXIST,
 * ESRCH, EPERM, EBADF. Detach: ESRCH (absent, or no PMC's target), EINVAL (not
 * this PMC's target).
 */
struct hwpmc_target {
	__u32 size;
	__u32 handle;
	__u32 kind; /* enum hwpmc_target_kind */
	__s32 id;
	__s32 fd;
	__u32 reserved;
};

/*
 * The status bits say what has happened to a PMC. All but NO_TARGETS stay until
 * HWPMC_IOC_SET. Any bit of HWPMC_STATUS_WRONG_COUNT, known to the caller or
 * not, says that the count is wrong.
 */
#define HWPMC_STATUS_WRONG_COUNT 0x0000ffffU
/* Shared mode: the kernel gave the PMC's counter to something else. */
#define HWPMC_STATUS_EVICTED (1U << 0)
/* A new thread went uncounted for lack of memory. */
#define HWPMC_STATUS_UNTRACKED (1U << 1)
/* Direct mode: something else wrote to the counter register. */
#define HWPMC_STATUS_DISTURBED (1U << 2)
/* A target ran on a type of core that does not count the event. */
#define HWPMC_STATUS_UNCOVERED (1U << 3)
/*
 * The PMC's CPU was offline for a time, while the unit that it measures ran on.
 */
#define HWPMC_STATUS_OFFLINE (1U << 4)
/*
 * The PMC was stopped, because it measures the kernel, which has been locked
 * down.
 */
#define HWPMC_STATUS_LOCKDOWN (1U << 5)

/*
 * The PMC's last target is gone. With HWPMC_F_SIGIO, an owner that has a
 * handler for SIGIO is sent one then.
 */
#define HWPMC_STATUS_NO_TARGETS (1U << 16)
/* Samples were skipped to keep the machine responsive. */
#define HWPMC_STATUS_THROTTLED (1U << 17)
/* Shared mode: a thread ran briefly while its counter was being replaced. */
#define HWPMC_STATUS_GAP (1U << 18)
/* A target was detached because it gained privilege. */
#define HWPMC_STATUS_DENIED (1U << 19)

/*
 * HWPMC_IOC_READ: the number of events so far, in every mode, current on all
 * CPUs. A descendant of the owner may READ, START and STOP a PMC that follows
 * it, if it has the credentials to have allocated that PMC itself.
 *
 * HWPMC_IOC_SET: EBUSY while running. In counting modes value becomes the
 * count. In sampling modes it is the period, or the frequency, and a period below
 * the minimum is raised to it. A period of zero selects the default. For most
 * events that is a frequency, and the PMC then has HWPMC_F_FREQUENCY until it is
 * given a period. On return value holds what applies.
 */
struct hwpmc_value {
	__u32 size;
	__u32 handle;
	__aligned_u64 value;
	__u32 status; /* out: HWPMC_STATUS_* */
	__u32 reserved;
};

/* HWPMC_IOC_STATUS. Once stopped: records written + lost = overflows. */
struct hwpmc_status {
	__u32 size;
	__u32 handle;
	__u32 state; /* out from here: enum hwpmc_state */
	__u32 status; /* HWPMC_STATUS_* */
	__u32 backend;
	__u32 nr_threads; /* being followed now */
	__aligned_u64 overflows; /* samples taken */
	__aligned_u64 lost; /* of those, not written to a ring */
	__aligned_u64 skipped; /* periods passed over by throttling */
	__aligned_u64 throttled_ns; /* shared mode: time stopped, at most */
	__aligned_u64 untracked; /* threads that could not be followed */
	/* Processes that targets made while it ran without HWPMC_F_DESCENDANTS. */
	__aligned_u64 unmeasured;
	__u32 flags; /* HWPMC_F_*, as they apply now */
	__u32 reserved;
};

/* Keep mapped files open for HWPMC_IOC_IMAGE. */
#define HWPMC_RINGS_F_IMAGES (1U << 0)
/* Walk user stacks by tables; see unwind.h. Needs HWPMC_RINGS_F_IMAGES. */
#define HWPMC_RINGS_F_UNWIND (1U << 1)

/*
 * HWPMC_IOC_RINGS_CREATE: make one ring for each CPU that is present. EBUSY if
 * they exist. Zero selects a default; on return the fields hold what applies.
 *
 * HWPMC_IOC_RINGS_FLUSH (struct hwpmc_plain): write a HWPMC_RECORD_LOST to each
 * ring that owes one and has room. ENOBUFS: no rings.
 *
 * HWPMC_IOC_RINGS_DESTROY (struct hwpmc_plain): stop the PMCs that make records
 * and free the rings. A mapping stays readable until it is unmapped.
 */
struct hwpmc_rings {
	__u32 size;
	__u32 flags; /* HWPMC_RINGS_F_* */
	__u32 data_bytes; /* rounded up to a power of two; a page to 1 GiB */
	__u32 wakeup_bytes; /* poll reports POLLIN at this fill */
	__u32 depth; /* frames in a sample, at most HWPMC_DEPTH_MAX */
	__u32 map_bytes; /* out: see map.h */
};

/*
 * HWPMC_IOC_EXCLUDE_THREAD: leave the calling thread out of the owner's process
 * PMCs from now on, so that draining the rings is not measured. An owner has one
 * such thread; a later call replaces it. In shared mode, a PMC that is running
 * is restarted for this.
 */
struct hwpmc_plain {
	__u32 size;
	__u32 reserved;
};

/*
 * HWPMC_IOC_SNAPSHOT: describe what exists already. The rings report changes
 * from the moment a sampling PMC has a target, or a system sampling PMC is
 * allocated, so call this between then and the start. For each process that the
 * PMC covers, from next_pid up, it writes an EXEC record, a NAME for each thread
 * and a MAP for each executable mapping, all flagged HWPMC_TASK_EXISTING. Repeat
 * until next_pid comes back as -1. EMSGSIZE: one process needs a larger buffer.
 */
struct hwpmc_snapshot {
	__u32 size;
	__u32 handle;
	__aligned_u64 buffer;
	__u32 buffer_bytes; /* in: room, at most 64 MiB; out: used */
	__s32 next_pid;
};

/* Release the file without opening it. */
#define HWPMC_IMAGE_F_DROP (1U << 0)
/*
 * Release the file if it is held, and forget it, so that its next mapping
 * counts as its first.
 */
#define HWPMC_IMAGE_F_FORGET (1U << 1)

/*
 * HWPMC_IOC_IMAGE: with HWPMC_RINGS_F_IMAGES the module holds on to each file
 * from the first MAP record that names it, and wakes the reader. This call
 * returns a read-only descriptor for it, even if it was deleted or belongs to
 * a container that has ended, and lets it go: a held file keeps its filesystem
 * busy. ENOENT: not held. EACCES: the caller may not read it.
 *
 * The module remembers about 4,000 files. It forgets those that were let go and
 * mapped longest ago, and gives them new numbers if they are mapped again.
 */
struct hwpmc_image {
	__u32 size;
	__u32 image; /* hwpmc_record_map.image */
	__u32 flags; /* HWPMC_IMAGE_F_* */
	__u32 reserved;
};

/* What tells one version of a file from all others, as in hwpmc_record_map. */
struct hwpmc_file_id {
	__aligned_u64 inode;
	__aligned_u64 file_bytes;
	__aligned_u64 mtime_ns;
	__u32 device;
	__u32 generation;
};

/* Take the file's table away. ENOENT: it has none. */
#define HWPMC_UNWIND_F_DROP (1U << 0)

/*
 * HWPMC_IOC_UNWIND_TABLE: give a file its table, until that is dropped or the
 * rings end. Name it by file, or by an image number that the module remembers.
 * With no rows, its code is walked by frame pointers. Equal tables are kept once.
 * ENOBUFS: no rings with HWPMC_RINGS_F_UNWIND. ENOENT: no such image. EEXIST.
 * EDQUOT: the user's memory is spent. EINVAL: another machine's table, rows out
 * of order, an unknown rule, or too many rows.
 */
struct hwpmc_unwind_table {
	__u32 size;
	__u32 image; /* hwpmc_record_map.image; 0: see file */
	__u32 machine; /* ELF's e_machine */
	__u32 nr_rows;
	__aligned_u64 rows; /* struct hwpmc_unwind_row[nr_rows] */
	struct hwpmc_file_id file; /* all zero with an image */
	__u32 flags; /* HWPMC_UNWIND_F_* */
	__u32 reserved;
};

/*
 * HWPMC_IOC_UNWIND_PROCESS: have the module note which images a thread's process
 * has mapped now. Call it when a sample of that thread comes with
 * HWPMC_SAMPLE_UNMAPPED. ESRCH: no sampling PMC of the owner covers it.
 */
struct hwpmc_unwind_process {
	__u32 size;
	__s32 tid;
};

/*
 * HWPMC_IOC_KERNEL_SYMBOL: name the kernel function around an address. EPERM
 * without HWPMC_INFO_KERNEL; ENOENT if there is none.
 */
struct hwpmc_kernel_symbol {
	__u32 size;
	__u32 length; /* out */
	__aligned_u64 address; /* in: anywhere inside; out: the start */
	char module[HWPMC_NAME_MAX]; /* out: empty for the kernel itself */
	char name[512]; /* out */
};

/* The event can occur in user mode, so it needs no privilege. */
#define HWPMC_SOFT_F_USER (1U << 0)

/* HWPMC_IOC_SOFT_EVENT: the first event numbered id or higher, or ENOENT. */
struct hwpmc_soft_event {
	__u32 size;
	__u32 id; /* in and out */
	__u32 flags; /* out from here: HWPMC_SOFT_F_* */
	__u32 rate_hz; /* of a clock, else zero */
	__aligned_u64 default_period;
	char name[HWPMC_NAME_MAX];
	char description[128];
};

/* A row is one counter number across all CPUs. */
enum hwpmc_disposition {
	HWPMC_DISP_STANDALONE = 0, /* system PMCs, or disabled somewhere */
	HWPMC_DISP_FREE = 1,
	HWPMC_DISP_THREAD = 2, /* process PMCs */
};

#define HWPMC_ROW_DISABLED (1U << 0)
#define HWPMC_ROW_IN_USE   (1U << 1) /* the fields from owner on are valid */
#define HWPMC_ROW_ABSENT   (1U << 2) /* this type of core lacks the counter */

/*
 * HWPMC_IOC_ROW_INFO: describe a row on a CPU. A THREAD row shows one of its
 * PMCs, the caller's if it has one. Without CAP_PERFMON, other users' PMCs are
 * not described. EINVAL: out of range. ENXIO: the CPU is offline.
 */
struct hwpmc_row_info {
	__u32 size;
	__u32 cpu;
	__u32 row;
	__u32 class_id; /* out from here */
	__u32 disposition; /* enum hwpmc_disposition */
	__u32 row_flags; /* HWPMC_ROW_* */
	__s32 owner; /* pid; 0 if in another pid namespace */
	__u32 mode;
	__u32 flags; /* HWPMC_F_* */
	__u32 reserved;
	__aligned_u64 config;
	__aligned_u64 period;
	__aligned_u64 config1;
	__u32 core_type; /* the CPU's; this and unit are always valid */
	__u32 unit; /* enum hwpmc_unit: what the counter belongs to */
};

/*
 * HWPMC_IOC_ROW_ADMIN: keep a counter from being allocated, or allow it again.
 * EPERM without CAP_SYS_ADMIN; EBUSY in use; EINVAL and ENXIO as above.
 */
struct hwpmc_row_admin {
	__u32 size;
	__u32 cpu;
	__u32 row;
	__u32 row_flags; /* HWPMC_ROW_DISABLED or zero */
};

/* HWPMC_IOC_STATS: totals since the module was loaded. */
struct hwpmc_stats {
	__u32 size;
	__u32 reserved;
	__aligned_u64 interrupts; /* overflows handled */
	__aligned_u64 interrupts_ignored; /* NMIs that were not ours */
	__aligned_u64 samples_lost;
	__aligned_u64 ioctls;
	__aligned_u64 ioctl_errors;
	__aligned_u64 records; /* attempts to write to a ring */
	__aligned_u64 records_lost; /* of those, failed */
	__aligned_u64 wakeups;
};

/*
 * HWPMC_IOC_RDPMC: let a counting PMC be read with the RDPMC instruction, and
 * keep its slot of struct hwpmc_self_page current. EINVAL unless it is a
 * process PMC without descendants that is attached to nothing but the owner.
 * EOPNOTSUPP: not in direct mode, or not a class that RDPMC reads. EACCES: the
 * kernel's rdpmc setting is not 2.
 *
 * With HWPMC_RDPMC_F_RAW the register itself holds the low bits of the calling
 * thread's count, and the PMC can attach to no other process.
 */
#define HWPMC_RDPMC_F_RAW (1U << 0)

struct hwpmc_rdpmc {
	__u32 size;
	__u32 handle;
	__u32 flags; /* HWPMC_RDPMC_F_* */
	__u32 index; /* out: for ECX */
};

/* The size is in the argument, not in the number, so the number is for good. */
#define HWPMC_IOC_TYPE 0xbe
#define HWPMC_IOC(nr)  _IOWR(HWPMC_IOC_TYPE, nr, __u32)

#define HWPMC_IOC_INFO		 HWPMC_IOC(0) /* struct hwpmc_info */
#define HWPMC_IOC_ALLOCATE	 HWPMC_IOC(1) /* struct hwpmc_allocate */
#define HWPMC_IOC_RELEASE	 HWPMC_IOC(2) /* struct hwpmc_handle */
#define HWPMC_IOC_ATTACH	 HWPMC_IOC(3) /* struct hwpmc_target */
#define HWPMC_IOC_DETACH	 HWPMC_IOC(4) /* struct hwpmc_target */
#define HWPMC_IOC_START		 HWPMC_IOC(5) /* struct hwpmc_handle */
#define HWPMC_IOC_STOP		 HWPMC_IOC(6) /* struct hwpmc_handle */
#define HWPMC_IOC_READ		 HWPMC_IOC(7) /* struct hwpmc_value */
#define HWPMC_IOC_SET		 HWPMC_IOC(8) /* struct hwpmc_value */
#define HWPMC_IOC_STATUS	 HWPMC_IOC(9) /* struct hwpmc_status */
#define HWPMC_IOC_RINGS_CREATE	 HWPMC_IOC(10) /* struct hwpmc_rings */
#define HWPMC_IOC_RINGS_FLUSH	 HWPMC_IOC(11) /* struct hwpmc_plain */
#define HWPMC_IOC_RINGS_DESTROY	 HWPMC_IOC(12) /* struct hwpmc_plain */
#define HWPMC_IOC_SNAPSHOT	 HWPMC_IOC(13) /* struct hwpmc_snapshot */
#define HWPMC_IOC_IMAGE		 HWPMC_IOC(14) /* struct hwpmc_image */
#define HWPMC_IOC_KERNEL_SYMBOL	 HWPMC_IOC(15) /* struct hwpmc_kernel_symbol */
#define HWPMC_IOC_SOFT_EVENT	 HWPMC_IOC(16) /* struct hwpmc_soft_event */
#define HWPMC_IOC_ROW_INFO	 HWPMC_IOC(17) /* struct hwpmc_row_info */
#define HWPMC_IOC_ROW_ADMIN	 HWPMC_IOC(18) /* struct hwpmc_row_admin */
#define HWPMC_IOC_STATS		 HWPMC_IOC(19) /* struct hwpmc_stats */
#define HWPMC_IOC_RDPMC		 HWPMC_IOC(20) /* struct hwpmc_rdpmc */
#define HWPMC_IOC_EXCLUDE_THREAD HWPMC_IOC(21) /* struct hwpmc_plain */
#define HWPMC_IOC_UNWIND_TABLE	 HWPMC_IOC(22) /* struct hwpmc_unwind_table */
#define HWPMC_IOC_UNWIND_PROCESS HWPMC_IOC(23) /* struct hwpmc_unwind_process */
#define HWPMC_IOC_GROUP		 HWPMC_IOC(24) /* struct hwpmc_group */

#endif /* _UAPI_HWPMC_IOCTL_H */
