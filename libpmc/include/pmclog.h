/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * FreeBSD's interface for reading logs, in the Linux format or in its own;
 * pmclog(3) is the manual. pmclog_next, in <pmc_linux.h>, gives what these
 * structs cannot hold.
 */
#ifndef PMCLOG_H
#define PMCLOG_H

#include <time.h>

#include <pmc.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The layout of struct pmclog_ev needs -D_TIME_BITS=64, as pkg-config gives. */
typedef char pmclog_time_t_has_64_bits[sizeof(time_t) == 8 ? 1 : -1];

typedef uint64_t uintfptr_t;

#define PMCLOG_FD_NONE	(-1)
#define PMCLOG_PATH_MAX 4096
#define PMCLOG_COMM_MAX 20

#define PMCLOG_HEADER_MAGIC	   0xEEU
#define PMCLOG_HEADER_TO_LENGTH(h) (0xffff & (h))
#define PMCLOG_HEADER_TO_TYPE(h)   (0xff & (h) >> 16)
#define PMCLOG_HEADER_TO_MAGIC(h)  (0xff & (h) >> 24)
#define PMCLOG_HEADER_CHECK_MAGIC(h) \
	(PMCLOG_HEADER_TO_MAGIC(h) == PMCLOG_HEADER_MAGIC)

/* pmclog_ev_callchain.pl_cpuflags */
#define PMC_CC_F_USERSPACE		      0x01
#define PMC_CALLCHAIN_CPUFLAGS_TO_CPU(f)      (0xffff & (f) >> 16)
#define PMC_CALLCHAIN_CPUFLAGS_TO_USERMODE(f) (PMC_CC_F_USERSPACE & (f))
#define PMC_CALLCHAIN_TO_CPUFLAGS(cpu, flags) \
	((0xffffU & (cpu)) << 16 | (0xffffU & (flags)))

/* In the pl_flags of a process or thread: it belongs to the kernel. */
#define PMCLOG_P_KPROC 0x4

enum pmclog_state {
	PMCLOG_OK,
	PMCLOG_EOF,
	PMCLOG_REQUIRE_DATA,
	PMCLOG_ERROR
};

enum pmclog_type {
	PMCLOG_TYPE_CLOSELOG = 1,
	PMCLOG_TYPE_DROPNOTIFY = 2,
	PMCLOG_TYPE_INITIALIZE = 3,
	PMCLOG_TYPE_PMCALLOCATE = 5,
	PMCLOG_TYPE_PMCATTACH = 6,
	PMCLOG_TYPE_PMCDETACH = 7,
	PMCLOG_TYPE_PROCCSW = 8,
	PMCLOG_TYPE_PROCEXEC = 9,
	PMCLOG_TYPE_PROCEXIT = 10,
	PMCLOG_TYPE_PROCFORK = 11,
	PMCLOG_TYPE_SYSEXIT = 12,
	PMCLOG_TYPE_USERDATA = 13,
	PMCLOG_TYPE_MAP_IN = 14,
	PMCLOG_TYPE_MAP_OUT = 15,
	PMCLOG_TYPE_CALLCHAIN = 16,
	PMCLOG_TYPE_PMCALLOCATEDYN = 17,
	PMCLOG_TYPE_THR_CREATE = 18,
	PMCLOG_TYPE_THR_EXIT = 19,
	PMCLOG_TYPE_PROC_CREATE = 20
};

struct pmclog_ev_callchain {
	uint32_t pl_pid;
	uint32_t pl_tid;
	uint32_t pl_pmcid;
	uint32_t pl_cpuflags;
	uint32_t pl_cpuflags2; /* zero */
	uint32_t pl_npc;
	uintfptr_t pl_pc[PMC_CALLCHAIN_DEPTH_MAX];
};

/* FreeBSD's struct is empty, so both counts are zero for its logs. */
struct pmclog_ev_dropnotify {
	uint64_t pl_samples;
	uint64_t pl_others;
};

struct pmclog_ev_closelog {
	uint32_t pl_reserved;
};

struct pmclog_ev_initialize {
	uint32_t pl_version;
	uint32_t pl_arch; /* enum pmc_cputype */
	uint64_t pl_tsc_freq; /* ticks of pl_tsc in a second */
	struct timespec pl_ts; /* the wall clock */
	char pl_cpuid[PMC_CPUID_LEN];
};

struct pmclog_ev_map_in {
	pid_t pl_pid;
	uintfptr_t pl_start;
	char pl_pathname[PMCLOG_PATH_MAX];
};

struct pmclog_ev_map_out {
	pid_t pl_pid;
	uintfptr_t pl_start;
	uintfptr_t pl_end;
};

struct pmclog_ev_pmcallocate {
	const char *pl_evname; /* valid until pmclog_close */
	uint64_t pl_rate;
	uint32_t pl_event;
	uint32_t pl_flags;
	pmc_id_t pl_pmcid;
};

struct pmclog_ev_pmcallocatedyn {
	char pl_evname[PMC_NAME_MAX];
	uint32_t pl_event;
	uint32_t pl_flags;
	pmc_id_t pl_pmcid;
};

struct pmclog_ev_pmcattach {
	pmc_id_t pl_pmcid;
	pid_t pl_pid;
	char pl_pathname[PMCLOG_PATH_MAX];
};

struct pmclog_ev_pmcdetach {
	pmc_id_t pl_pmcid;
	pid_t pl_pid;
};

struct pmclog_ev_proccsw {
	pid_t pl_pid;
	pid_t pl_tid;
	pmc_id_t pl_pmcid;
	pmc_value_t pl_value;
};

struct pmclog_ev_proccreate {
	pid_t pl_pid;
	uint32_t pl_flags;
	char pl_pcomm[PMCLOG_COMM_MAX];
};

/* In a Linux log both addresses are zero, and MAP_IN records follow. */
struct pmclog_ev_procexec {
	pid_t pl_pid;
	pmc_id_t pl_pmcid;
	__extension__ union {
		uintfptr_t pl_baseaddr;
		uintfptr_t pl_entryaddr; /* in logs before version 10 */
	};
	uintfptr_t pl_dynaddr;
	char pl_pathname[PMCLOG_PATH_MAX];
};

struct pmclog_ev_procexit {
	pid_t pl_pid;
	pmc_id_t pl_pmcid;
	pmc_value_t pl_value;
};

struct pmclog_ev_procfork {
	pid_t pl_oldpid;
	pid_t pl_newpid;
};

struct pmclog_ev_sysexit {
	pid_t pl_pid;
};

struct pmclog_ev_threadcreate {
	pid_t pl_tid;
	pid_t pl_pid;
	uint32_t pl_flags;
	char pl_tdname[PMCLOG_COMM_MAX];
};

struct pmclog_ev_threadexit {
	pid_t pl_tid;
};

struct pmclog_ev_userdata {
	uint32_t pl_userdata;
};

struct pmclog_ev {
	enum pmclog_state pl_state;
	int64_t pl_offset; /* just past this record */
	size_t pl_count; /* events so far, with this one */
	struct timespec pl_ts; /* tv_sec is pl_tsc, except in version 3 */
	uint64_t pl_tsc; /* the log's clock; nanoseconds in a Linux log */
	enum pmclog_type pl_type;
	void *pl_data; /* the record, valid until the next read */
	int pl_len;
	union {
		struct pmclog_ev_callchain pl_cc;
		struct pmclog_ev_closelog pl_cl;
		struct pmclog_ev_dropnotify pl_dn;
		struct pmclog_ev_initialize pl_i;
		struct pmclog_ev_map_in pl_mi;
		struct pmclog_ev_map_out pl_mo;
		struct pmclog_ev_pmcallocate pl_a;
		struct pmclog_ev_pmcallocatedyn pl_ad;
		struct pmclog_ev_pmcattach pl_t;
		struct pmclog_ev_pmcdetach pl_d;
		struct pmclog_ev_proccsw pl_c;
		struct pmclog_ev_proccreate pl_pc;
		struct pmclog_ev_procexec pl_x;
		struct pmclog_ev_procexit pl_e;
		struct pmclog_ev_procfork pl_f;
		struct pmclog_ev_sysexit pl_se;
		struct pmclog_ev_threadcreate pl_tc;
		struct pmclog_ev_threadexit pl_te;
		struct pmclog_ev_userdata pl_u;
	} pl_u;
};

/*
 * Returns a parser, or NULL if memory runs out. With PMCLOG_FD_NONE, its input
 * comes from pmclog_feed.
 */
void *pmclog_open(int fd);
/* Borrows data until pmclog_read has asked for more. */
int pmclog_feed(void *parser, char *data, int length);
/*
 * Returns 0, or -1 with the reason in event->pl_state. pl_type is then CLOSELOG
 * if that record caused PMCLOG_EOF, and otherwise zero.
 */
int pmclog_read(void *parser, struct pmclog_ev *event);
/* Frees the parser, and leaves its descriptor open. */
void pmclog_close(void *parser);

#ifdef __cplusplus
}
#endif

#endif /* PMCLOG_H */
