// SPDX-License-Identifier: BSD-2-Clause
/* Identifies the host's CPU, by CPUID on x86 and by /proc/cpuinfo elsewhere. */
#include "event/cpu/cpu.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

static struct {
	char id[PMC_CPUID_LEN];
	enum pmc_core_type only_type;
	uint32_t absent;
} host = { .id = "generic" };

#if defined(__x86_64__) || defined(__i386__)
#include <cpuid.h>

#define LEAF_7_HYBRID (1U << 15)
#define LEAF_1A_ATOM  0x20

static void probe_intel(void)
{
	unsigned int a, b, c, d;

	/*
	 * With no PMU at all, nothing is marked absent: the module reports
	 * that.
	 */
	if (__get_cpuid(0xa, &a, &b, &c, &d) && (a & 0xff))
		host.absent = b | (a >> 24 < 32 ? ~0U << (a >> 24) : 0);
	if (__get_cpuid_count(7, 0, &a, &b, &c, &d) && !(d & LEAF_7_HYBRID))
		host.only_type = __get_cpuid(0x1a, &a, &b, &c, &d) &&
						 a >> 24 == LEAF_1A_ATOM ?
					 PMC_CORE_EFFICIENCY :
					 PMC_CORE_PERFORMANCE;
}

static void probe(void)
{
	unsigned int vendor[4] = { 0 }, a, b, c, d, family, model;

	if (!__get_cpuid(0, &a, &vendor[0], &vendor[2], &vendor[1]) ||
	    !__get_cpuid(1, &a, &b, &c, &d))
		return;
	family = a >> 8 & 0xf;
	model = a >> 4 & 0xf;
	if (family >= 6)
		model |= a >> 12 & 0xf0;
	if (family == 0xf)
		family += a >> 20 & 0xff;
	snprintf(host.id, sizeof(host.id), "%s-%u-%02X-%X", (char *)vendor,
		 family, model, a & 0xf);
	if (vendor[0] == signature_INTEL_ebx)
		probe_intel();
}
#else
static void probe(void)
{
	FILE *cpuinfo = fopen("/proc/cpuinfo", "re");

	if (cpuinfo) {
		pmc_cpuid_from_cpuinfo(cpuinfo, host.id);
		fclose(cpuinfo);
	}
}
#endif

const char *pmc_host_cpuid(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	pthread_once(&once, probe);
	return host.id;
}

void pmc_host_refine(struct pmc_cpu *cpu)
{
	cpu->absent = host.absent;
	if (cpu->core & CORES_ARM)
		cpu->arm_pmus = "/sys/bus/event_source/devices/armv[789]*";
	*cpu = pmc_cpu_of_type(cpu, host.only_type);
}

/* Reads a line "key : number". Returns false if the line has another key. */
static bool number_of(const char *line, const char *key,
		      unsigned long long *number)
{
	if (strncmp(line, key, strlen(key)) || !strchr(line, ':'))
		return false;
	*number = strtoull(strchr(line, ':') + 1, NULL, 0);
	return true;
}

void pmc_cpuid_from_cpuinfo(FILE *cpuinfo, char id[PMC_CPUID_LEN])
{
	unsigned long long maker = 0, variant = 0, part = 0, last;
	char line[256];
	char *text;

	while (fgets(line, sizeof(line), cpuinfo)) {
		if (number_of(line, "CPU implementer", &maker) ||
		    number_of(line, "mvendorid", &maker) ||
		    number_of(line, "CPU variant", &variant) ||
		    number_of(line, "CPU part", &part) ||
		    number_of(line, "marchid", &part))
			continue;
		text = strstr(line, "(pvr ");
		if (number_of(line, "CPU revision", &last)) {
			snprintf(id, PMC_CPUID_LEN, "0x%016llx",
				 maker << 24 | variant << 20 | 0xf << 16 |
					 part << 4 | last);
		} else if (number_of(line, "mimpid", &last)) {
			snprintf(id, PMC_CPUID_LEN, "0x%llx-0x%llx-0x%llx",
				 maker, part, last);
		} else if (text && strlen(text) > strlen("(pvr 004e 1202")) {
			snprintf(id, PMC_CPUID_LEN, "0x%.4s%.4s", text + 5,
				 text + 10);
		} else if (number_of(line, "cpu model", &last)) {
			snprintf(id, PMC_CPUID_LEN, "mips-%s",
				 strstr(line, "Octeon")	  ? "octeon" :
				 strstr(line, "MIPS 24K") ? "24K" :
				 strstr(line, "MIPS 74K") ? "74K" :
							    "other");
		} else {
			continue;
		}
		return;
	}
}
