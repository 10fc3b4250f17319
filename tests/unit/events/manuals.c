// SPDX-License-Identifier: BSD-2-Clause
/*
 * Checks the names and qualifiers of the classes that Linux has no table for.
 */
#include "lib/events.h"

#include <inttypes.h>

#define PENTIUM_MMX "GenuineIntel-5-4-3"
#define PENTIUM_M   "GenuineIntel-6-0D-8"
#define XSCALE	    "0x0000000069054110"
#define MPC7447	    "0x80020102"
#define PPC970FX    "0x003c0301"
#define E500V2	    "0x80210022"
#define E500MC	    "0x80230020"

/* The class, and GENERIC with the same raw code. */
#define RAW(class, code) #class ":" #code " GENERIC:" #code "+1"

static void encodings(void **state)
{
	static const struct example examples[] = {
		{ PENTIUM, "p5-flops", "P5:22" },
		{ PENTIUM, "p5-bus-cycle-duration,duration,usr", "P5:118,usr" },
		{ PENTIUM, "p5-taken-branches", "!no known event" },
		{ PENTIUM, "event=0x80", "!the most is 0x7f" },
		{ PENTIUM, "p5-flops,edge", "!does not apply" },
		{ PENTIUM_MMX, "p5-floating-point-stalls-duration", "P5:32" },
		{ PENTIUM_MMX, "p5-taken-branches", "P5:72" },
		{ PENTIUM_MMX, "cycles", "P5:30" },
		{ PENTIUM_III, "p6-flops,duration", "!does not apply" },
		{ PENTIUM_M, "p6-br-call-exec", RAW(P6, 92) },
		{ PENTIUM_M, "p6-emon-pref-rqsts-dn", RAW(P6, f8) },

		{ PENTIUM_4, "p4-global-power-events",
		  RAW(P4, 3000020000000000) },
		{ PENTIUM_4, "p4-branch-retired,mask=mmtp+mmtm",
		  RAW(P4, 5200180000000000) },
		{ PENTIUM_4, "p4-x87-fp-uop,mask=all",
		  RAW(P4, 2d00000000000000) },
		{ PENTIUM_4, "p4-machine-clear,edge",
		  RAW(P4, 5800020001040000) },
		{ PENTIUM_4, "p4-uops-retired,cmask=3,inv",
		  RAW(P4, 4e000200002c0000) },
		{ PENTIUM_4, "p4-uops-retired,cmask=16", "!the most is 15" },
		{ PENTIUM_4, "p4-uops-retired,mask=all",
		  "!choose from nbogus" },
		{ PENTIUM_4, "p4-uops-retired,anythread", "!does not apply" },

		{ XSCALE, "cycles", RAW(XSCALE, fe) },
		{ XSCALE, "xscale-dtlb-miss", RAW(XSCALE, 4) },
		{ XSCALE, "PC_CHANGE", RAW(XSCALE, d) },

		{ "mips-24K", "ITLB_ACCESS", RAW(MIPS24K, 5) },
		{ "mips-24K", "mips24k-itlb-miss", RAW(MIPS24K, 85) },
		{ "mips-24K", "sc-failures", RAW(MIPS24K, 93) },
		{ "mips-24K", "octeon-ret", "!has class MIPS24K" },
		{ "mips-74K", "DCACHE_ACCESSES", RAW(MIPS74K, 97) },
		{ "mips-74K", "L2_CACHE_MISSES", RAW(MIPS74K, 1d) },
		{ "mips-74K", "sc-failures", RAW(MIPS74K, b3) },
		{ "mips-octeon", "octeon-cfetch", RAW(OCTEON, 18) },
		{ "mips-octeon", "DTLB", RAW(OCTEON, 35) },
		{ "mips-octeon", "event=0x80", "!the most is 0x7f" },

		{ MPC7447, "INSTR_COMPLETED", RAW(PPC7450, 2) },
		{ MPC7447, "L1_DATA_LOAD_ACCESS_MISS", RAW(PPC7450, 225) },
		{ MPC7447, "ppc7450-l1-instr-cache-accesses",
		  RAW(PPC7450, 129) },
		{ MPC7447, "DTLB_MISSES", RAW(PPC7450, 312) },
		{ MPC7447, "l2-dc-misses", RAW(PPC7450, 506) },
		{ PPC970FX, "INSTR_COMPLETED", RAW(PPC970, 1) },
		{ PPC970FX, "ppc970-run-cycles", RAW(PPC970, 1005) },
		{ PPC970FX, "GROUP_COMPLETED", RAW(PPC970, 7003) },
		{ E500V2, "e500-loads-translated", RAW(E500, 1b) },
		{ E500V2, "L2MMU_MISSES", RAW(E500, 42) },
		{ E500V2, "sc-failures", "!no known event" },
		{ E500V2, "L2_CACHE_ACCESSES", "!no known event" },
		{ E500MC, "L2_CACHE_ACCESSES", RAW(E500, 6e) },
		{ E500MC, "sc-failures", RAW(E500, b4) },
	};

	(void)state;
	CHECK_EXAMPLES(examples);
}

struct seen {
	const char *cpuid;
	uint64_t configs[256];
	unsigned int count, repeats;
};

static int visit(void *context, const struct pmc_event_info *info)
{
	struct seen *seen = context;
	struct pmc_event_resolution resolution;

	if (info->source != PMC_EVENT_SOURCE_BUILTIN ||
	    info->class_id == PMC_CLASS_TSC || info->class_id == PMC_CLASS_SOFT)
		return 0;
	resolution = resolve(seen->cpuid, info->name);
	assert_string_equal(pmc_name_of_event(resolution.event), info->name);
	assert_true(info->description[0]);
	assert_int_equal(
		resolve(seen->cpuid, info->encoding).encodings[0].config,
		resolution.encodings[0].config);
	for (unsigned int i = 0; i < seen->count; i++)
		if (seen->configs[i] == resolution.encodings[0].config) {
			print_message("%s repeats 0x%" PRIx64 "\n", info->name,
				      seen->configs[i]);
			seen->repeats++;
		}
	assert_in_range(seen->count, 0, PMC_ARRAY_SIZE(seen->configs) - 1);
	seen->configs[seen->count++] = resolution.encodings[0].config;
	return 0;
}

/* A slip in a table of numbers most often gives two names the same one. */
static void names_are_distinct(void **state)
{
	static const struct {
		const char *cpuid;
		unsigned int least, repeats;
	} cpus[] = {
		{ PENTIUM_MMX, 70, 1 }, /* an event with two spellings */
		{ PENTIUM_M, 80, 0 },	{ PENTIUM_4, 30, 0 },
		{ XSCALE, 14, 0 },	{ "mips-24K", 80, 0 },
		{ "mips-74K", 120, 0 }, { "mips-octeon", 53, 0 },
		{ MPC7447, 200, 0 },	{ PPC970FX, 35, 0 },
		{ E500MC, 150, 0 },
	};

	(void)state;
	for (size_t i = 0; i < PMC_ARRAY_SIZE(cpus); i++) {
		struct seen seen = { .cpuid = cpus[i].cpuid };

		assert_int_equal(
			pmc_event_foreach(seen.cpuid, NULL, visit, &seen), 0);
		print_message("%s: %u names\n", seen.cpuid, seen.count);
		assert_in_range(seen.count, cpus[i].least, 256);
		assert_int_equal(seen.repeats, cpus[i].repeats);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(encodings),
		cmocka_unit_test(names_are_distinct),
	};

	use_no_tables();
	return !!cmocka_run_group_tests(tests, NULL, NULL);
}
