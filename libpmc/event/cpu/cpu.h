/* SPDX-License-Identifier: BSD-2-Clause */
/* Describes a CPU's counters, as far as its cpuid string tells. */
#ifndef PMC_EVENT_CPU_H
#define PMC_EVENT_CPU_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

#include "internal.h"

/*
 * Each bit is a design whose CPUs share event numbers. A mask is a set of them.
 */
#define CORE_K7		 (1ULL << 0)
#define CORE_K8		 (1ULL << 1)
#define CORE_K10	 (1ULL << 2)
#define CORE_AMD_MOBILE	 (1ULL << 3) /* families 11h, 12h and 14h */
#define CORE_BULLDOZER	 (1ULL << 4)
#define CORE_JAGUAR	 (1ULL << 5)
#define CORE_ZEN1	 (1ULL << 6)
#define CORE_ZEN2	 (1ULL << 7)
#define CORE_ZEN3	 (1ULL << 8)
#define CORE_ZEN4	 (1ULL << 9)
#define CORE_ZEN5	 (1ULL << 10)
#define CORE_AMD_LATER	 (1ULL << 11)
#define CORE_YONAH	 (1ULL << 12)
#define CORE_MEROM	 (1ULL << 13)
#define CORE_NEHALEM	 (1ULL << 14)
#define CORE_WESTMERE	 (1ULL << 15)
#define CORE_SANDYBRIDGE (1ULL << 16) /* and Ivy Bridge */
#define CORE_HASWELL	 (1ULL << 17) /* and Broadwell */
#define CORE_SKYLAKE	 (1ULL << 18)
#define CORE_ICELAKE	 (1ULL << 19)
#define CORE_GOLDENCOVE	 (1ULL << 20) /* and Redwood Cove */
#define CORE_SILVERMONT	 (1ULL << 21) /* and Bonnell, Knights Landing */
#define CORE_GOLDMONT	 (1ULL << 22) /* and Tremont */
#define CORE_GRACEMONT	 (1ULL << 23) /* and Crestmont */
#define CORE_ALDERLAKE	 (1ULL << 24) /* Gracemont with a Cove */
#define CORE_LUNARLAKE	 (1ULL << 25) /* later hybrids */
#define CORE_INTEL_LATER (1ULL << 26)
#define CORE_P5		 (1ULL << 27)
#define CORE_P5MMX	 (1ULL << 28)
#define CORE_PPRO	 (1ULL << 29)
#define CORE_PII	 (1ULL << 30)
#define CORE_PIII	 (1ULL << 31)
#define CORE_PM		 (1ULL << 32)
#define CORE_P4		 (1ULL << 33)
#define CORE_XSCALE	 (1ULL << 34)
#define CORE_ARMV7	 (1ULL << 35)
#define CORE_CORTEX_A15	 (1ULL << 36) /* and A12, A17 */
#define CORE_CORTEX_A9	 (1ULL << 37)
#define CORE_ARMV8	 (1ULL << 38)
#define CORE_MIPS24K	 (1ULL << 39)
#define CORE_MIPS74K	 (1ULL << 40)
#define CORE_OCTEON	 (1ULL << 41)
#define CORE_PPC7450	 (1ULL << 42)
#define CORE_PPC970	 (1ULL << 43)
#define CORE_E500	 (1ULL << 44)
#define CORE_E500MC	 (1ULL << 45) /* and e5500 */
#define CORE_OTHER	 (1ULL << 46)

#define CORES(first, last) ((CORE_##last << 1) - CORE_##first)
#define CORES_AMD	   CORES(K7, AMD_LATER)
#define CORES_ZEN	   CORES(ZEN1, AMD_LATER)
#define CORES_INTEL	   CORES(YONAH, INTEL_LATER) /* with class IAP */
#define CORES_FIXED	   CORES(MEROM, INTEL_LATER) /* with class IAF too */
#define CORES_HYBRID	   CORES(ALDERLAKE, LUNARLAKE)
#define CORES_COVE	   (CORE_ICELAKE | CORE_GOLDENCOVE | CORE_ALDERLAKE)
#define CORES_P5	   CORES(P5, P5MMX)
#define CORES_P6	   CORES(PPRO, PM)
#define CORES_ARM	   CORES(ARMV7, ARMV8)
#define CORES_MIPS	   CORES(MIPS24K, OCTEON)
#define CORES_E500	   CORES(E500, E500MC)
#define CORES_ALL	   CORES(K7, OTHER)
/* The designs whose config is an x86 event-select register. */
#define CORES_EVTSEL (CORES_AMD | CORES_INTEL | CORES_P6)

struct pmc_cpu {
	char id[PMC_CPUID_LEN];
	/*
	 * The id as Linux's tables spell it: in full, and without the revision.
	 */
	char table_ids[2][PMC_CPUID_LEN];
	uint64_t core; /* one CORE_* */
	enum pmc_class class_id; /* of its programmable counters */
	enum pmc_cputype type;
	const char *pfm_name; /* libpfm4's name for its PMU, or NULL */
	bool is_host;
	/*
	 * If a hybrid model has only one type of core, that type; else
	 * PMC_CORE_ANY.
	 */
	enum pmc_core_type only_type;
	/* architectural events that it lacks: CPUID 0xA, EBX */
	uint32_t absent;
	const char *arm_pmus; /* on an Arm host, a glob for its PMUs in sysfs */
};

/* Describes a CPU, or the host if cpuid is NULL. Fails by pmc_fail. */
int pmc_cpu_get(const char *cpuid, struct pmc_cpu *cpu);

/* Returns whether the CPU has the uncore of Nehalem and Westmere. */
bool pmc_has_intel_uncore(const struct pmc_cpu *cpu);

/* core_type.c */

bool pmc_is_hybrid(const struct pmc_cpu *cpu);
/* Returns the CPU as it would be if all its cores were of one type. */
struct pmc_cpu pmc_cpu_of_type(const struct pmc_cpu *cpu,
			       enum pmc_core_type type);
/* Returns the word for a type in the qualifier core, or NULL if it has none. */
const char *pmc_core_type_word(enum pmc_core_type type);

/* host.c */

/* Adds what the running CPU says of itself, beyond its model. */
void pmc_host_refine(struct pmc_cpu *cpu);
/*
 * Makes the cpuid string of the first CPU in /proc/cpuinfo. Leaves id alone if
 * the format is not recognised.
 */
void pmc_cpuid_from_cpuinfo(FILE *cpuinfo, char id[PMC_CPUID_LEN]);

#endif /* PMC_EVENT_CPU_H */
