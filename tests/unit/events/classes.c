// SPDX-License-Identifier: BSD-2-Clause
/*
 * Checks each class's encodings against its manual or Linux's driver. None of
 * this needs the tables.
 */
#include "lib/events.h"

#include <dlfcn.h>

#include "event/cpu/cpu.h"

static void portable_names(void **state)
{
	static const struct example examples[] = {
		{ SKYLAKE_X, "instructions", "IAF:0 IAP:c0" },
		{ SKYLAKE_X, "cycles", "IAF:1 IAP:3c" },
		{ SKYLAKE_X, "unhalted_core_cycles", "IAF:1 IAP:3c" },
		{ SKYLAKE_X, "branch-instruction-retired", "IAP:c4" },
		{ SKYLAKE_X, "branch-misses-retired", "IAP:c5" },
		{ SKYLAKE_X, "llc-reference", "IAP:4f2e" },
		{ SKYLAKE_X, "llc-misses", "IAP:412e" },
		{ SKYLAKE_X, "dc-misses", "IAP:151" },
		{ SKYLAKE_X, "ic-misses", "IAP:283" },
		{ SKYLAKE_X, "interrupts", "IAP:1cb" },
		{ SKYLAKE_X, "resource_stalls_any", "IAP:1a2" },
		{ SKYLAKE_X, "sc-failures", "!no known event for sc-failures" },
		{ SKYLAKE_X, "upgrades-clean", "!no known event" },
		{ ICELAKE_X, "l2-dc-misses", "IAP:2124/f" },
		{ ICELAKE_X, "l2-ic-misses", "IAP:2424/f" },
		{ ICELAKE_X, "interrupts", "!no known event" },
		{ NEHALEM, "upgrades-clean", "IAP:441/3" },
		{ NEHALEM, "upgrades-shared", "IAP:241/3" },
		{ YONAH, "instructions", "IAP:c0" },
		{ ALDERLAKE, "instructions", "IAF:0 IAP:c0" },
		{ "GenuineIntel-19-01-0", "branches", "IAP:c4" },
		{ "GenuineIntel-19-01-0", "dc-misses", "!no known event" },
		{ ZEN2, "unhalted-cycles", "K8:76" },
		{ ZEN2, "branches", "K8:c2" },
		{ ZEN2, "ic-misses", "K8:81" },
		{ ZEN2, "interrupts", "K8:2c" },
		{ ZEN2, "upgrades-shared", "K8:860" },
		{ ZEN2, "llc-misses", "K8:106+1" },
		{ ZEN1, "interrupts", "!no known event" },
		{ ZEN4, "ic-misses", "K8:10000188e" },
		{ ZEN5, "upgrades-shared", "!no known event" },
		{ "HygonGenuine-24-00-1", "dc-misses", "K8:c860" },
		{ K8, "dc-misses", "K8:41" },
		{ BULLDOZER, "dc-misses", "K8:141/7" },
		{ NEOVERSE_N1, "instructions", "ARMV8:8 GENERIC:8+1" },
		{ NEOVERSE_N1, "cycles", "ARMV8:11 GENERIC:11+1" },
		{ NEOVERSE_N1, "tsc", "!no known event" },
		{ "GenuineIntel-5-4-3", "tsc", "TSC:0" },
		{ ZEN3, "event=0x5f", "!!a pair of counters" },
		{ NEOVERSE_N1, "time", "SOFT:2" },
		{ NEOVERSE_N1, "context-switches", "SOFT:d" },
		{ POWER9, "instructions", "GENERIC:1" },
		{ POWER9, "branch-mispredicts", "GENERIC:5" },
		{ "0x489-0x8000000000000007-0x1", "cycles", "GENERIC:0" },
	};

	(void)state;
	CHECK_EXAMPLES(examples);
}

static void class_names(void **state)
{
	static const struct example examples[] = {
		{ K7, "k7-retired-instructions", "K7:c0 GENERIC:c0+1" },
		{ K7, "k7-dc-misses", "K7:41 GENERIC:41+1" },
		{ K7, "k7-dc-writebacks", "K7:1f44 GENERIC:1f44+1" },
		{ K7, "k7-dc-refills-from-l2,unitmask=mo",
		  "K7:1842 GENERIC:1842+1" },
		{ K8, "k8-dc-miss", "K8:41" },
		{ K8, "k8-dc-copyback,mask=shared + Modified", "K8:1244" },
		{ K8, "k8-ls-locked-operation,mask=cycles-in-request",
		  "K8:224" },
		{ K8, "k8-dc-copyback,mask=dirty",
		  "!choose from invalid+shared" },
		{ K8, "k8-dc-miss,mask=shared", "!no names for its mask" },
		{ K8, "k7-dc-misses", "!has class K8" },
		{ ZEN2, "k8-dc-miss", "K8:c860" },
		{ ZEN4, "k8-ic-miss", "K8:10000188e" },
		{ ZEN2, "k8-fr-retired-x86-instructions", "K8:c0" },
		{ ZEN2, "event=3,umask=0xff", "K8:ff03/15" },
		{ PENTIUM, "p5-data-read-miss", "P5:3" },
		{ PENTIUM, "instructions", "P5:16" },
		{ PENTIUM, "cycles", "!no known event" },
		{ PENTIUM_III, "p6-itlb-miss", "P6:85 GENERIC:85+1" },
		{ PENTIUM_III, "p6-flops", "P6:c1/1 GENERIC:c1+1" },
		{ PENTIUM_III, "p6-div", "P6:13/2 GENERIC:13+1" },
		{ PENTIUM_III, "p6-l2-ld,umask=m+e", "P6:c29 GENERIC:c29+1" },
		{ PENTIUM_III, "p6-bus-tran-any,umask=any",
		  "P6:2070 GENERIC:2070+1" },
		{ PENTIUM_4, "instructions",
		  "P4:4c00060000000000 GENERIC:4c00060000000000+1" },
		{ SKYLAKE_X, "p6-itlb-miss", "!has class IAP" },
		{ SKYLAKE_X, "INSTR_RETIRED_ANY", "IAF:0 IAP:c0" },
		{ SKYLAKE_X, "iaf-instr-retired.any", "IAF:0" },
		{ SKYLAKE_X, "iap-instructions", "IAP:c0" },
		{ SKYLAKE_X, "iaf-branches", "!not of class IAF" },
		{ SKYLAKE_X, "CPU_CLK_UNHALTED.THREAD_P", "IAP:3c" },
		{ SKYLAKE_X, "CPU_CLK_UNHALTED_REF", "IAF:2" },
		{ "0x00000000410fc0f0", "cycles", "ARMV7:ff GENERIC:ff+1" },
		{ "0x00000000410fc0f0", "branches", "!no known event" },
		{ "0x00000000410fc090", "instructions", "!no known event" },
		{ "0x0000000069054110", "dc-misses", "XSCALE:b GENERIC:b+1" },
		{ "mips-24K", "branch-mispredicts", "MIPS24K:82 GENERIC:82+1" },
		{ "mips-74K", "branches", "MIPS74K:27 GENERIC:27+1" },
		{ "mips-octeon", "instructions", "OCTEON:3 GENERIC:3+1" },
		{ "0x80020102", "branches", "PPC7450:122 GENERIC:122+1" },
		{ "0x003c0301", "cycles", "PPC970:7 GENERIC:7+1" },
		{ "0x80210022", "dc-misses", "E500:29 GENERIC:29+1" },
	};

	(void)state;
	CHECK_EXAMPLES(examples);
}

static void libpfm_was_not_needed(void **state)
{
	(void)state;
	assert_null(dlopen("libpfm.so.4", RTLD_LAZY | RTLD_NOLOAD));
}

static void libpfm_names(void **state)
{
	static const struct example examples[] = {
		{ CORE2, "l1d_cache_st.s_state", "IAP:241" },
		{ CORE2, "L1D_CACHE_ST:S_STATE,usr", "IAP:241,usr" },
		{ CORE2, "fp_assist", "IAP:11/2" },
		{ BULLDOZER, "data-cache-misses.streaming-store", "K8:241/7" },
		{ CORE2, "l1d_cache_st.s_stat",
		  "!did you mean L1D_CACHE_ST.S_STATE" },
		{ ZEN2, "k8-dc-copyback", "!no known event" },
		/* libpfm4 4.13 has the code of cycles for this. */
		{ ICELAKE_X, "topdown.backend_bound_slots", "!unknown event" },
	};

	(void)state;
	CHECK_EXAMPLES(examples);
}

static void cpu_types(void **state)
{
	(void)state;
	assert_int_equal(pmc_cputype_of_cpuid(SKYLAKE_X),
			 PMC_CPU_INTEL_SKYLAKE_XEON);
	assert_int_equal(pmc_cputype_of_cpuid(K7), PMC_CPU_AMD_K7);
	assert_int_equal(pmc_cputype_of_cpuid(ZEN5), PMC_CPU_AMD_K8);
	assert_int_equal(pmc_cputype_of_cpuid(CORTEX_A53),
			 PMC_CPU_ARMV8_CORTEX_A53);
	assert_int_equal(pmc_cputype_of_cpuid("nonsense"), PMC_CPU_GENERIC);
}

static void check_cpuinfo(const char *text, const char *want)
{
	FILE *file = fmemopen((void *)text, strlen(text), "r");
	char id[PMC_CPUID_LEN] = "generic";

	pmc_cpuid_from_cpuinfo(file, id);
	fclose(file);
	assert_string_equal(id, want);
}

static void cpuinfo_formats(void **state)
{
	(void)state;
	check_cpuinfo(
		"processor\t: 0\nCPU implementer\t: 0x41\nCPU architecture: 8\n"
		"CPU variant\t: 0x3\nCPU part\t: 0xd0c\nCPU revision\t: 1\n",
		NEOVERSE_N1);
	check_cpuinfo("cpu\t\t: POWER9\nrevision\t: 2.2 (pvr 004e 1202)\n",
		      POWER9);
	check_cpuinfo("mvendorid\t: 0x489\nmarchid\t\t: 0x8000000000000007\n"
		      "mimpid\t\t: 0x4210427\n",
		      "0x489-0x8000000000000007-0x4210427");
	check_cpuinfo("cpu model\t\t: MIPS 24Kc V7.4\n", "mips-24K");
	check_cpuinfo("cpu model\t\t: Cavium Octeon II V0.1\n", "mips-octeon");
	check_cpuinfo("vendor_id : IBM/S390\n", "generic");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(portable_names),
		cmocka_unit_test(class_names),
		cmocka_unit_test(libpfm_was_not_needed),
		cmocka_unit_test(libpfm_names),
		cmocka_unit_test(cpu_types),
		cmocka_unit_test(cpuinfo_formats),
	};

	use_no_tables();
	return !!cmocka_run_group_tests(tests, NULL, NULL);
}
