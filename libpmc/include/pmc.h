/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * FreeBSD's interface to performance counters; pmc(3) is the manual. Functions
 * that return int give 0, or -1 with errno. <pmc_linux.h> has the additions.
 */
#ifndef PMC_H
#define PMC_H

#include <errno.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

#include <hwpmc/class.h>

#ifdef __cplusplus
extern "C" {
#endif

/*
 * Linux lacks EDOOFUS and EPROGMISMATCH, so they borrow numbers whose strerror
 * text fits.
 */
#ifndef EDOOFUS
#define EDOOFUS EDESTADDRREQ
#endif
#ifndef EPROGMISMATCH
#define EPROGMISMATCH EPROTONOSUPPORT
#endif

/* The release of FreeBSD's interface that this one follows. */
#define PMC_VERSION_MAJOR 0x0A
#define PMC_VERSION_MINOR 0x00
#define PMC_VERSION_PATCH 0x0000
#define PMC_VERSION \
	(PMC_VERSION_MAJOR << 24 | PMC_VERSION_MINOR << 16 | PMC_VERSION_PATCH)

#define PMC_MODULE_NAME		"hwpmc"
#define PMC_NAME_MAX		64
#define PMC_CLASS_MAX		8
#define PMC_CPUID_LEN		64
#define PMC_CALLCHAIN_DEPTH_MAX 512

typedef uint32_t pmc_id_t;
typedef uint64_t pmc_value_t;

#define PMC_ID_INVALID (~(pmc_id_t)0)
#define PMC_CPU_ANY    (~0)

/*
 * Each table expands a macro that its user defines: __PMC_CLASSES() calls
 * __PMC_CLASS(name, value, description), and so on.
 */
/* clang-format off */
#define __PMC_CLASSES() HWPMC_CLASSES(__PMC_CLASS)

#define __PMC_CPUS()							\
	__PMC_CPU(AMD_K7,		0x00,	"AMD K7")		\
	__PMC_CPU(AMD_K8,		0x01,	"AMD K8 to Zen")	\
	__PMC_CPU(INTEL_P5,		0x80,	"Intel Pentium")	\
	__PMC_CPU(INTEL_P6,		0x81,	"Intel Pentium Pro")	\
	__PMC_CPU(INTEL_PII,		0x83,	"Intel Pentium II")	\
	__PMC_CPU(INTEL_PIII,		0x84,	"Intel Pentium III")	\
	__PMC_CPU(INTEL_PM,		0x85,	"Intel Pentium M")	\
	__PMC_CPU(INTEL_PIV,		0x86,	"Intel Pentium 4")	\
	__PMC_CPU(INTEL_CORE,		0x87,	"Intel Core")		\
	__PMC_CPU(INTEL_CORE2,		0x88,	"Intel Core 2")		\
	__PMC_CPU(INTEL_CORE2EXTREME,	0x89,	"Intel Core 2 Extreme")	\
	__PMC_CPU(INTEL_ATOM,		0x8A,	"Intel Atom")		\
	__PMC_CPU(INTEL_COREI7,		0x8B,	"Intel Nehalem")	\
	__PMC_CPU(INTEL_WESTMERE,	0x8C,	"Intel Westmere")	\
	__PMC_CPU(INTEL_SANDYBRIDGE,	0x8D,	"Intel Sandy Bridge")	\
	__PMC_CPU(INTEL_IVYBRIDGE,	0x8E,	"Intel Ivy Bridge")	\
	__PMC_CPU(INTEL_SANDYBRIDGE_XEON, 0x8F,	"Intel Sandy Bridge Xeon") \
	__PMC_CPU(INTEL_IVYBRIDGE_XEON,	0x90,	"Intel Ivy Bridge Xeon") \
	__PMC_CPU(INTEL_HASWELL,	0x91,	"Intel Haswell")	\
	__PMC_CPU(INTEL_ATOM_SILVERMONT, 0x92,	"Intel Silvermont")	\
	__PMC_CPU(INTEL_NEHALEM_EX,	0x93,	"Intel Nehalem EX")	\
	__PMC_CPU(INTEL_WESTMERE_EX,	0x94,	"Intel Westmere EX")	\
	__PMC_CPU(INTEL_HASWELL_XEON,	0x95,	"Intel Haswell Xeon")	\
	__PMC_CPU(INTEL_BROADWELL,	0x96,	"Intel Broadwell")	\
	__PMC_CPU(INTEL_BROADWELL_XEON,	0x97,	"Intel Broadwell Xeon")	\
	__PMC_CPU(INTEL_SKYLAKE,	0x98,	"Intel Skylake")	\
	__PMC_CPU(INTEL_SKYLAKE_XEON,	0x99,	"Intel Skylake Xeon")	\
	__PMC_CPU(INTEL_ATOM_GOLDMONT,	0x9A,	"Intel Goldmont")	\
	__PMC_CPU(INTEL_ICELAKE,	0x9B,	"Intel Ice Lake")	\
	__PMC_CPU(INTEL_ICELAKE_XEON,	0x9C,	"Intel Ice Lake Xeon")	\
	__PMC_CPU(INTEL_ALDERLAKE,	0x9D,	"Intel Alder Lake")	\
	__PMC_CPU(INTEL_ATOM_GOLDMONT_P, 0x9E,	"Intel Goldmont Plus")	\
	__PMC_CPU(INTEL_ATOM_TREMONT,	0x9F,	"Intel Tremont")	\
	__PMC_CPU(INTEL_EMERALD_RAPIDS,	0xA0,	"Intel Emerald Rapids")	\
	__PMC_CPU(INTEL_ALDERLAKEN,	0xA1,	"Intel Alder Lake N")	\
	__PMC_CPU(INTEL_GRANITE_RAPIDS,	0xA2,	"Intel Granite Rapids")	\
	__PMC_CPU(INTEL_XSCALE,		0x100,	"Intel XScale")		\
	__PMC_CPU(MIPS_24K,		0x200,	"MIPS 24K")		\
	__PMC_CPU(MIPS_OCTEON,		0x201,	"Cavium Octeon")	\
	__PMC_CPU(MIPS_74K,		0x202,	"MIPS 74K")		\
	__PMC_CPU(PPC_7450,		0x300,	"PowerPC MPC7450")	\
	__PMC_CPU(PPC_E500,		0x340,	"PowerPC e500")		\
	__PMC_CPU(PPC_970,		0x380,	"PowerPC 970")		\
	__PMC_CPU(PPC_POWER8,		0x390,	"POWER8")		\
	__PMC_CPU(GENERIC,		0x400,	"Any other CPU")	\
	__PMC_CPU(ARMV7_CORTEX_A5,	0x500,	"Arm Cortex-A5")	\
	__PMC_CPU(ARMV7_CORTEX_A7,	0x501,	"Arm Cortex-A7")	\
	__PMC_CPU(ARMV7_CORTEX_A8,	0x502,	"Arm Cortex-A8")	\
	__PMC_CPU(ARMV7_CORTEX_A9,	0x503,	"Arm Cortex-A9")	\
	__PMC_CPU(ARMV7_CORTEX_A15,	0x504,	"Arm Cortex-A15")	\
	__PMC_CPU(ARMV7_CORTEX_A17,	0x505,	"Arm Cortex-A17")	\
	__PMC_CPU(ARMV8_CORTEX_A53,	0x600,	"Arm Cortex-A53")	\
	__PMC_CPU(ARMV8_CORTEX_A57,	0x601,	"Arm Cortex-A57")	\
	__PMC_CPU(ARMV8_CORTEX_A76,	0x602,	"Arm Cortex-A76")

#define __PMC_CAPS()							\
	__PMC_CAP(INTERRUPT,	0,	"can sample")			\
	__PMC_CAP(USER,		1,	"can count user mode alone")	\
	__PMC_CAP(SYSTEM,	2,	"can count the kernel alone")	\
	__PMC_CAP(EDGE,		3,	"can count edges")		\
	__PMC_CAP(THRESHOLD,	4,	"takes a threshold")		\
	__PMC_CAP(READ,		5,	"can be read")			\
	__PMC_CAP(WRITE,	6,	"can be written")		\
	__PMC_CAP(INVERT,	7,	"can invert the threshold")	\
	__PMC_CAP(QUALIFIER,	8,	"takes a unit mask")		\
	__PMC_CAP(PRECISE,	9,	"can sample without skid")	\
	__PMC_CAP(TAGGING,	10,	"can tag operations")		\
	__PMC_CAP(CASCADE,	11,	"can be chained")		\
	__PMC_CAP(SYSWIDE,	12,	"is one for the machine")	\
	__PMC_CAP(DOMWIDE,	13,	"is one for a NUMA domain")

#define __PMC_MODES()							\
	__PMC_MODE(SS, 0) /* system, sampling */			\
	__PMC_MODE(SC, 1) /* system, counting */			\
	__PMC_MODE(TS, 2) /* process, sampling */			\
	__PMC_MODE(TC, 3) /* process, counting */

#define __PMC_STATES()							\
	__PMC_STATE(DISABLED) __PMC_STATE(FREE) __PMC_STATE(ALLOCATED)	\
	__PMC_STATE(STOPPED) __PMC_STATE(RUNNING) __PMC_STATE(DELETED)

#define __PMC_DISPOSITIONS()						\
	__PMC_DISP(STANDALONE) __PMC_DISP(FREE) __PMC_DISP(THREAD)	\
	__PMC_DISP(UNKNOWN)

#define __PMC_CLASS(name, value, text)	PMC_CLASS_##name = (value),
#define __PMC_CPU(name, value, text)	PMC_CPU_##name = (value),
#define __PMC_CAP(name, bit, text)	PMC_CAP_##name = 1 << (bit),
#define __PMC_MODE(name, value)		PMC_MODE_##name = (value),
#define __PMC_STATE(name)		PMC_STATE_##name,
#define __PMC_DISP(name)		PMC_DISP_##name,
enum pmc_class { __PMC_CLASSES() };
enum pmc_cputype { __PMC_CPUS() };
enum pmc_caps { __PMC_CAPS() };
enum pmc_mode { __PMC_MODES() };
enum pmc_state { __PMC_STATES() PMC_STATE_MAX };
enum pmc_disp { __PMC_DISPOSITIONS() };
#undef __PMC_CLASS
#undef __PMC_CPU
#undef __PMC_CAP
#undef __PMC_MODE
#undef __PMC_STATE
#undef __PMC_DISP
/* clang-format on */

#define PMC_CLASS_FIRST PMC_CLASS_TSC
#define PMC_CLASS_LAST	PMC_CLASS_SOFT
#define PMC_CPU_FIRST	PMC_CPU_AMD_K7
#define PMC_CPU_LAST	PMC_CPU_ARMV8_CORTEX_A76
#define PMC_CAP_FIRST	PMC_CAP_INTERRUPT
#define PMC_CAP_LAST	PMC_CAP_DOMWIDE
#define PMC_MODE_FIRST	PMC_MODE_SS
#define PMC_MODE_LAST	PMC_MODE_TC
#define PMC_STATE_FIRST PMC_STATE_DISABLED
#define PMC_STATE_LAST	PMC_STATE_DELETED
#define PMC_DISP_FIRST	PMC_DISP_STANDALONE
#define PMC_DISP_LAST	PMC_DISP_THREAD

#define PMC_IS_COUNTING_MODE(m) ((m) == PMC_MODE_SC || (m) == PMC_MODE_TC)
#define PMC_IS_SAMPLING_MODE(m) ((m) == PMC_MODE_SS || (m) == PMC_MODE_TS)
#define PMC_IS_SYSTEM_MODE(m)	((m) == PMC_MODE_SS || (m) == PMC_MODE_SC)
#define PMC_IS_VIRTUAL_MODE(m)	((m) == PMC_MODE_TS || (m) == PMC_MODE_TC)

/* An event's code is the start of its block plus its number there. */
enum pmc_event {
	PMC_EV_TSC_TSC = 0x1000,
	PMC_EV_TSC_FIRST = PMC_EV_TSC_TSC,
	PMC_EV_TSC_LAST = PMC_EV_TSC_TSC,
	PMC_EV_K8_FIRST = 0x2080,
	PMC_EV_IAF_FIRST = 0x10000,
	PMC_EV_IAP_FIRST = 0x11000,
	PMC_EV_ARMV7_FIRST = 0x14000,
	PMC_EV_ARMV8_FIRST = 0x14100,
	PMC_EV_SOFT_FIRST = 0x20000, /* plus enum hwpmc_soft_event_id */
	PMC_EV_SOFT_LAST = 0x20fff,
	PMC_EVENT_FIRST = 0,
	PMC_EVENT_LAST = 0x7fffffff
};

/* The flags of pmc_allocate. */
#define PMC_F_DESCENDANTS   0x00000002
#define PMC_F_LOG_PROCCSW   0x00000004
#define PMC_F_LOG_PROCEXIT  0x00000008
#define PMC_F_CALLCHAIN	    0x00000080
#define PMC_F_USERCALLCHAIN 0x00000100
/* FreeBSD's programs know these flags, but no call here takes them. */
#define PMC_F_NEWVALUE 0x00000010
#define PMC_F_OLDVALUE 0x00000020
/*
 * The library sets these flags. With PMC_F_EV_PMU, the event is a position in
 * the CPU's table.
 */
#define PMC_F_EV_PMU		0x00000200
#define PMC_F_ATTACHED_TO_OWNER 0x00010000
#define PMC_F_NEEDS_LOGFILE	0x00020000
#define PMC_F_ATTACH_DONE	0x00040000

/*
 * An id holds the CPU in bits 31-20 (all ones in the process modes), the mode
 * in 19-16, a code for the class in 15-8 and the row in 7-0. The codes are
 * FreeBSD's class numbers, so that ids read the same in its logs and in ours;
 * P5 has a new one, because FreeBSD has reused its number. Every code that is
 * not listed means GENERIC.
 */
/* clang-format off */
#define __PMC_CLASS_CODES(X, x)						\
	X(x, TSC, 0x00) X(x, K7, 0x01) X(x, K8, 0x02) X(x, P6, 0x04)	\
	X(x, P4, 0x05) X(x, IAF, 0x06) X(x, IAP, 0x07) X(x, UCF, 0x08)	\
	X(x, UCP, 0x09) X(x, XSCALE, 0x0a) X(x, MIPS24K, 0x0b)		\
	X(x, OCTEON, 0x0c) X(x, PPC7450, 0x0d) X(x, PPC970, 0x0e)	\
	X(x, SOFT, 0x0f) X(x, ARMV7, 0x10) X(x, ARMV8, 0x11)		\
	X(x, MIPS74K, 0x12) X(x, E500, 0x13) X(x, P5, 0x7e)
#define __PMC_IF_CODE(x, name, code)	(x) == (code) ? PMC_CLASS_##name :
#define __PMC_IF_CLASS(x, name, code)	(x) == PMC_CLASS_##name ? code##U :
#define __PMC_CLASS_OF(x) (__PMC_CLASS_CODES(__PMC_IF_CODE, x) PMC_CLASS_GENERIC)
#define __PMC_CODE_OF(x)  (__PMC_CLASS_CODES(__PMC_IF_CLASS, x) 0x7fU)
/* clang-format on */

static __inline__ enum pmc_class __pmc_class_of(uint32_t code)
{
	return __PMC_CLASS_OF(code);
}

static __inline__ uint32_t __pmc_code_of(uint32_t class_id)
{
	return __PMC_CODE_OF(class_id);
}

/* A constant stays a constant, and anything else is evaluated once. */
#define __PMC_MAP(macro, function, x) \
	(__builtin_constant_p(x) ? macro(x) : function(x))

#define PMC_ID_TO_ROWINDEX(id) (0xff & (id))
#define PMC_ID_TO_CLASS(id) \
	__PMC_MAP(__PMC_CLASS_OF, __pmc_class_of, 0xff & (id) >> 8)
#define PMC_ID_TO_MODE(id) (0xf & (id) >> 16)
#define PMC_ID_TO_CPU(id)  (0xfff & (id) >> 20)
#define PMC_ID_MAKE_ID(cpu, mode, class_id, row)                  \
	((0xfffU & (cpu)) << 20 | (0xfU & (mode)) << 16 |         \
	 __PMC_MAP(__PMC_CODE_OF, __pmc_code_of, class_id) << 8 | \
	 (0xffU & (row)))

struct pmc_classinfo {
	enum pmc_class pm_class;
	uint32_t pm_caps; /* PMC_CAP_* */
	uint32_t pm_width; /* in bits */
	uint32_t pm_num; /* rows */
};

struct pmc_cpuinfo {
	enum pmc_cputype pm_cputype;
	uint32_t pm_ncpu; /* highest CPU number + 1 */
	uint32_t pm_npmc; /* rows */
	uint32_t pm_nclass;
	struct pmc_classinfo pm_classes[PMC_CLASS_MAX];
};

struct pmc_info {
	char pm_name[PMC_NAME_MAX];
	enum pmc_class pm_class;
	int pm_enabled;
	enum pmc_disp pm_rowdisp;
	pid_t pm_ownerpid; /* -1 if none; the fields below are then zero */
	enum pmc_mode pm_mode;
	enum pmc_event pm_event;
	uint32_t pm_flags;
	pmc_value_t pm_reloadcount;
};

struct pmc_pmcinfo {
	int32_t pm_cpu;
	__extension__ struct pmc_info pm_pmcs[]; /* pmc_npmc() of them */
};

struct pmc_driverstats {
	unsigned int pm_intr_ignored;
	unsigned int pm_intr_processed;
	unsigned int pm_intr_bufferfull;
	unsigned int pm_syscalls;
	unsigned int pm_syscall_errors;
	unsigned int pm_buffer_requests;
	unsigned int pm_buffer_requests_failed;
	unsigned int pm_log_sweeps;
};

/* An event's encoding: config and config1 of <hwpmc/class.h>, by any name. */
union pmc_md_op_pmcallocate {
	uint64_t pm_config[2];
	struct {
		uint64_t pm_amd_config;
	} pm_amd;
	struct {
		uint64_t pm_iap_config;
		uint64_t pm_iap_rsp;
	} pm_iap;
};

struct pmc_op_pmcallocate {
	uint32_t pm_caps;
	uint32_t pm_cpu;
	enum pmc_class pm_class;
	enum pmc_event pm_ev;
	uint32_t pm_flags;
	enum pmc_mode pm_mode;
	pmc_id_t pm_pmcid;
	pmc_value_t pm_count;
	union pmc_md_op_pmcallocate pm_md;
};

int pmc_init(void);

/* Older programs leave count out, and call pmc_set. */
#ifdef __cplusplus
int pmc_allocate(const char *spec, enum pmc_mode mode, uint32_t flags, int cpu,
		 pmc_id_t *id, uint64_t count = 0);
#else
int pmc_allocate(const char *spec, enum pmc_mode mode, uint32_t flags, int cpu,
		 pmc_id_t *id, uint64_t count);
#define __PMC_FIRST_SIX(a, b, c, d, e, f, ...) a, b, c, d, e, f
#define pmc_allocate(...)		       pmc_allocate(__PMC_FIRST_SIX(__VA_ARGS__, 0, 0))
#endif
int pmc_release(pmc_id_t id);

int pmc_attach(pmc_id_t id, pid_t pid);
int pmc_detach(pmc_id_t id, pid_t pid);
int pmc_start(pmc_id_t id);
int pmc_stop(pmc_id_t id);

int pmc_read(pmc_id_t id, pmc_value_t *value);
int pmc_write(pmc_id_t id, pmc_value_t value);
int pmc_rw(pmc_id_t id, pmc_value_t value, pmc_value_t *old_value);
int pmc_set(pmc_id_t id, pmc_value_t value);
int pmc_get_msr(pmc_id_t id, uint32_t *index);
int pmc_capabilities(pmc_id_t id, uint32_t *caps);
int pmc_width(pmc_id_t id, uint32_t *width);

int pmc_configure_logfile(int fd);
int pmc_flush_logfile(void);
int pmc_close_logfile(void);
int pmc_writelog(uint32_t value);

int pmc_enable(int cpu, int row);
int pmc_disable(int cpu, int row);
int pmc_get_driver_stats(struct pmc_driverstats *stats);
int pmc_cpuinfo(const struct pmc_cpuinfo **info);
/* The caller frees *info. */
int pmc_pmcinfo(int cpu, struct pmc_pmcinfo **info);
/* pmc_ncpu and pmc_npmc return the number itself, or -1. */
int pmc_ncpu(void);
int pmc_npmc(int cpu);

/* The caller frees the array, but not the names. */
int pmc_event_names_of_class(enum pmc_class class_id, const char ***names,
			     int *nr_names);

/* These return NULL, with EINVAL, for a value that has no name. */
const char *pmc_name_of_capability(enum pmc_caps cap);
const char *pmc_name_of_class(enum pmc_class class_id);
const char *pmc_name_of_cputype(enum pmc_cputype cputype);
const char *pmc_name_of_disposition(enum pmc_disp disposition);
const char *pmc_name_of_event(enum pmc_event event);
const char *pmc_name_of_mode(enum pmc_mode mode);
const char *pmc_name_of_state(enum pmc_state state);

/*
 * The pmc_pmu calls use the CPU's event table. A NULL cpuid is this machine's.
 */
int pmc_pmu_enabled(void);
void pmc_pmu_print_counters(const char *text);
void pmc_pmu_print_counter_desc(const char *text);
void pmc_pmu_print_counter_desc_long(const char *text);
void pmc_pmu_print_counter_full(const char *text);
uint64_t pmc_pmu_sample_rate_get(const char *spec);
/* Returns 0 or an error number. */
int pmc_pmu_pmcallocate(const char *spec, struct pmc_op_pmcallocate *request);
const char *pmc_pmu_event_get_by_idx(const char *cpuid, int index);
int pmc_pmu_idx_get_by_event(const char *cpuid, const char *name);

#ifdef __cplusplus
}
#endif

#endif /* PMC_H */
