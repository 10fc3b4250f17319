// SPDX-License-Identifier: BSD-2-Clause
/*
 * Defines the portable names, which mean the same on every CPU that has the
 * event.
 */
#include "event/sources/sources.h"

#include <linux/perf_event.h>
#include <string.h>

enum alias {
	INSTRUCTIONS,
	CYCLES,
	UNHALTED_CYCLES,
	BRANCHES,
	MISPREDICTS,
	DC_MISSES,
	IC_MISSES,
	L2_DC_MISSES,
	L2_IC_MISSES,
	LLC_REFERENCE,
	LLC_MISSES,
	LLC_MISS_RHITM,
	RESOURCE_STALL,
	INTERRUPTS,
	SC_FAILURES,
	UPGRADES_CLEAN,
	UPGRADES_SHARED,
	TIME,
	CONTEXT_SWITCHES,
	NR_ALIASES,
};

/* clang-format off */
static const struct {
	const char *name;
	const char *description;
	uint32_t intel_period; /* as in Intel's tables; AMD's and Arm's have none */
} aliases[NR_ALIASES] = {
	[INSTRUCTIONS] = { "instructions", "Instructions retired", 2000003 },
	[CYCLES] = { "cycles", "Core cycles while not halted", 2000003 },
	[UNHALTED_CYCLES] = { "unhalted-cycles", "The same as cycles", 2000003 },
	[BRANCHES] = { "branches", "Branches retired", 400009 },
	[MISPREDICTS] = { "branch-mispredicts", "Mispredicted branches", 400009 },
	[DC_MISSES] = { "dc-misses", "Level 1 data cache misses", 100003 },
	[IC_MISSES] = { "ic-misses", "Level 1 instruction cache misses", 200003 },
	[L2_DC_MISSES] = { "l2-dc-misses", "Data requests that missed the level 2 cache", 200003 },
	[L2_IC_MISSES] = { "l2-ic-misses", "Instruction fetches that missed the level 2 cache", 200003 },
	[LLC_REFERENCE] = { "llc-reference", "Requests to the last-level cache", 100003 },
	[LLC_MISSES] = { "llc-misses", "Last-level cache misses", 100003 },
	[LLC_MISS_RHITM] = { "llc-miss-rhitm", "Loads served by a modified line in another socket", 100007 },
	[RESOURCE_STALL] = { "resource-stall", "Cycles stalled for lack of a resource", 2000003 },
	[INTERRUPTS] = { "interrupts", "Hardware interrupts taken", 203 },
	[SC_FAILURES] = { "sc-failures", "Store-conditionals that failed", 0 },
	[UPGRADES_CLEAN] = { "upgrades-clean", "Stores that found their cache line exclusive and clean", 100003 },
	[UPGRADES_SHARED] = { "upgrades-shared", "Stores that had to take ownership of a shared cache line", 100003 },
	[TIME] = { "time", "Ticks of the profiling clock, CLOCK.PROF; needs no PMU", 0 },
	[CONTEXT_SWITCHES] = { "context-switches", "Times a thread left the CPU, SCHED.SWITCH; needs no PMU", 0 },
};

/* Spellings that are accepted but not listed. */
static const struct synonym {
	const char *name;
	enum alias alias;
	uint64_t cores;
} synonyms[] = {
	{ "unhalted-core-cycles", CYCLES, CORES_ALL },
	{ "branch-instruction-retired", BRANCHES, CORES_ALL },
	{ "branch-misses-retired", MISPREDICTS, CORES_ALL },
	{ "instruction-retired", INSTRUCTIONS, CORES_ALL },
	/* perf's spellings. */
	{ "cpu-cycles", CYCLES, CORES_ALL & ~CORES_ARM },
	{ "branch-instructions", BRANCHES, CORES_ALL },
	{ "branch-misses", MISPREDICTS, CORES_ALL },
	/* K8's names for what Zen counts under other numbers. */
	{ "dc-miss", DC_MISSES, CORES_ZEN },
	{ "ic-miss", IC_MISSES, CORES_ZEN },
	{ "fr-taken-hardware-interrupts", INTERRUPTS, CORES_ZEN },
};

#define BIG_INTEL	CORES(HASWELL, GOLDENCOVE)
#define OLD_AMD		CORES(K7, JAGUAR)

/*
 * For each alias, the first row that covers the CPU applies. No row needs an
 * extra register or PEBS, so all work in direct mode. Where only some models
 * have the event, the row gives its name, and the CPU's table or the kernel
 * decides.
 */
static const struct row {
	enum alias alias;
	uint64_t cores;
	uint64_t config;
	const char *optional;
} rows[] = {
	{ INSTRUCTIONS, CORES_INTEL, PMC_FIXED(0), NULL },
	{ INSTRUCTIONS, CORES_AMD | CORES_P6, 0xc0, NULL },
	{ INSTRUCTIONS, CORES_P5, 0x16, NULL },
	{ INSTRUCTIONS, CORE_P4, PMC_P4(38, 0x3), NULL },
	{ INSTRUCTIONS, CORE_XSCALE, 0x07, NULL },
	/* The A9 counts instructions only as they are renamed. */
	{ INSTRUCTIONS, CORES_ARM & ~CORE_CORTEX_A9, 0x08, NULL },
	{ INSTRUCTIONS, CORE_MIPS24K | CORE_MIPS74K | CORE_PPC970, 1, NULL },
	{ INSTRUCTIONS, CORE_OCTEON, 3, NULL },
	{ INSTRUCTIONS, CORE_PPC7450 | CORES_E500, 2, NULL },
	{ INSTRUCTIONS, CORE_OTHER, PERF_COUNT_HW_INSTRUCTIONS, NULL },

	{ CYCLES, CORES_INTEL, PMC_FIXED(1), NULL },
	{ CYCLES, CORES_AMD, 0x76, NULL },
	{ CYCLES, CORES_P6, 0x79, NULL },
	{ CYCLES, CORE_P5MMX, 0x30, NULL },
	{ CYCLES, CORE_P4, PMC_P4(24, 0x1), NULL },
	{ CYCLES, CORE_XSCALE, 0xfe, NULL },
	{ CYCLES, CORES(ARMV7, CORTEX_A9), 0xff, NULL },
	{ CYCLES, CORE_ARMV8, 0x11, NULL },
	{ CYCLES, CORE_MIPS24K | CORE_MIPS74K, 0, NULL },
	{ CYCLES, CORE_OCTEON | CORE_PPC7450 | CORES_E500, 1, NULL },
	{ CYCLES, CORE_PPC970, 7, NULL },
	{ CYCLES, CORE_OTHER, PERF_COUNT_HW_CPU_CYCLES, NULL },

	{ BRANCHES, CORES_INTEL | CORES_P6, 0xc4, NULL },
	{ BRANCHES, CORES_AMD, 0xc2, NULL },
	{ BRANCHES, CORES_P5, 0x12, NULL },
	{ BRANCHES, CORE_P4, PMC_P4(41, 0xf), NULL },
	{ BRANCHES, CORE_XSCALE, 0x05, NULL },
	/* The A15 counts only speculative ones. */
	{ BRANCHES, CORE_ARMV7 | CORE_CORTEX_A9, 0x0c, NULL },
	{ BRANCHES, CORE_ARMV8, 0x21, "BR_RETIRED" },
	{ BRANCHES, CORE_ARMV8, 0x0c, "PC_WRITE_RETIRED" },
	{ BRANCHES, CORE_MIPS24K, 0x02, NULL },
	{ BRANCHES, CORE_MIPS74K, 0x27, NULL },
	{ BRANCHES, CORE_OCTEON, 0x08, NULL },
	{ BRANCHES, CORE_PPC7450, 0x122, NULL },
	{ BRANCHES, CORE_PPC970, 0x431, NULL },
	{ BRANCHES, CORES_E500, 8, NULL },
	{ BRANCHES, CORE_OTHER, PERF_COUNT_HW_BRANCH_INSTRUCTIONS, NULL },

	{ MISPREDICTS, CORES_INTEL | CORES_P6, 0xc5, NULL },
	{ MISPREDICTS, CORES_AMD, 0xc3, NULL },
	{ MISPREDICTS, CORE_P5MMX, 0x35, NULL },
	{ MISPREDICTS, CORE_P4, PMC_P4(42, 0x1), NULL },
	{ MISPREDICTS, CORE_XSCALE, 0x06, NULL },
	{ MISPREDICTS, CORE_ARMV8, 0x22, "BR_MIS_PRED_RETIRED" },
	{ MISPREDICTS, CORES_ARM, 0x10, NULL },
	{ MISPREDICTS, CORE_MIPS24K, PMC_MIPS_ODD(0x02), NULL },
	{ MISPREDICTS, CORE_MIPS74K, PMC_MIPS_ODD(0x27), NULL },
	{ MISPREDICTS, CORE_OCTEON, 0x09, NULL },
	{ MISPREDICTS, CORE_PPC7450, 0x41c, NULL },
	{ MISPREDICTS, CORE_PPC970, 0x327, NULL },
	{ MISPREDICTS, CORES_E500, 15, NULL },
	{ MISPREDICTS, CORE_OTHER, PERF_COUNT_HW_BRANCH_MISSES, NULL },

	{ DC_MISSES, CORES(NEHALEM, GOLDENCOVE), 0x0151, NULL },
	{ DC_MISSES, CORES(YONAH, MEROM), 0x0f45, NULL },
	{ DC_MISSES, CORE_GOLDMONT, 0x08d1, NULL },
	{ DC_MISSES, CORE_GRACEMONT, 0, "MEM_LOAD_UOPS_RETIRED.L1_MISS" },
	{ DC_MISSES, CORES(ALDERLAKE, INTEL_LATER), 0, "L1D.REPLACEMENT" },
	{ DC_MISSES, CORES_P6, 0x45, NULL },
	{ DC_MISSES, CORES_P5, 0x29, NULL },
	{ DC_MISSES, CORE_BULLDOZER, 0x0141, NULL },
	{ DC_MISSES, OLD_AMD, 0x41, NULL },
	{ DC_MISSES, CORE_ZEN1 | CORE_ZEN2, 0xc860, NULL },
	{ DC_MISSES, CORE_ZEN3 | CORE_ZEN4, 0xe860, NULL },
	{ DC_MISSES, CORE_ZEN5, 0xe060, NULL },
	{ DC_MISSES, CORE_XSCALE | CORE_MIPS24K, 0x0b, NULL },
	{ DC_MISSES, CORES_ARM, 0x03, NULL },
	{ DC_MISSES, CORE_MIPS74K, PMC_MIPS_ODD(0x18), NULL },
	{ DC_MISSES, CORE_OCTEON, 0x2e, NULL },
	{ DC_MISSES, CORE_PPC7450, 0x217, NULL },
	{ DC_MISSES, CORE_PPC970, 0x3810, NULL },
	{ DC_MISSES, CORES_E500, 41, NULL },
	{ DC_MISSES, CORE_OTHER, 0, "PM_LD_MISS_L1" },

	{ IC_MISSES, CORES(NEHALEM, HASWELL) | CORES(SILVERMONT, GRACEMONT), 0x0280, NULL },
	{ IC_MISSES, CORE_SKYLAKE | CORE_ICELAKE, 0x0283, NULL },
	/* Every miss becomes a code read in the level 2 cache. */
	{ IC_MISSES, CORE_GOLDENCOVE, 0xe424, NULL },
	{ IC_MISSES, CORES(ALDERLAKE, INTEL_LATER), 0, "L2_RQSTS.ALL_CODE_RD" },
	{ IC_MISSES, CORES(ALDERLAKE, INTEL_LATER), 0, "ICACHE.MISSES" },
	{ IC_MISSES, CORES(YONAH, MEROM) | CORES_P6 | CORES(K7, ZEN3), 0x81, NULL },
	{ IC_MISSES, CORE_ZEN4 | CORE_ZEN5, HWPMC_X86_EVENT(0x18e) | 0x1800, NULL },
	{ IC_MISSES, CORES_P5, 0x0e, NULL },
	{ IC_MISSES, CORE_XSCALE, 0x00, NULL },
	{ IC_MISSES, CORES(ARMV7, CORTEX_A9), 0x01, NULL },
	{ IC_MISSES, CORE_ARMV8, 0x01, "L1I_CACHE_REFILL" },
	{ IC_MISSES, CORE_MIPS24K, PMC_MIPS_ODD(0x09), NULL },
	{ IC_MISSES, CORE_MIPS74K, PMC_MIPS_ODD(0x06), NULL },
	{ IC_MISSES, CORE_PPC7450, 0x115, NULL },
	{ IC_MISSES, CORES_E500, 60, NULL },
	{ IC_MISSES, CORE_OTHER, 0, "PM_L1_ICACHE_MISS" },

	{ L2_DC_MISSES, BIG_INTEL, 0x2124, NULL },
	{ L2_DC_MISSES, CORES(NEHALEM, WESTMERE), 0x0224, NULL },
	{ L2_DC_MISSES, CORE_GOLDMONT, 0x10d1, NULL },
	{ L2_DC_MISSES, CORE_SANDYBRIDGE | CORE_GRACEMONT, 0, "MEM_LOAD_UOPS_RETIRED.L2_MISS" },
	{ L2_DC_MISSES, CORES(ALDERLAKE, INTEL_LATER), 0, "L2_RQSTS.DEMAND_DATA_RD_MISS" },
	{ L2_DC_MISSES, CORES_P6, 0x0129, NULL },
	{ L2_DC_MISSES, CORE_PPC7450, 0x506, NULL },
	{ L2_DC_MISSES, CORES(K8, BULLDOZER), 0x027e, NULL },
	{ L2_DC_MISSES, CORES(ZEN1, ZEN5), 0x0864, NULL },
	{ L2_DC_MISSES, CORE_ARMV8, 0x17, "L2D_CACHE_REFILL" },

	{ L2_IC_MISSES, BIG_INTEL, 0x2424, NULL },
	{ L2_IC_MISSES, CORES(NEHALEM, SANDYBRIDGE), 0x2024, NULL },
	{ L2_IC_MISSES, CORES(ALDERLAKE, INTEL_LATER), 0, "L2_RQSTS.CODE_RD_MISS" },
	{ L2_IC_MISSES, CORES_P6, 0x0128, NULL },
	{ L2_IC_MISSES, CORE_PPC7450, 0x504, NULL },
	{ L2_IC_MISSES, CORES(K8, BULLDOZER), 0x017e, NULL },
	{ L2_IC_MISSES, CORES(ZEN1, ZEN5), 0x0164, NULL },
	{ L2_IC_MISSES, CORE_ARMV8, 0x28, "L2I_CACHE_REFILL" },

	{ LLC_REFERENCE, CORES_INTEL, 0x4f2e, NULL },
	{ LLC_REFERENCE, CORES_P6, 0x0f2e, NULL },
	{ LLC_REFERENCE, CORE_K8, 0x077d, NULL },
	{ LLC_REFERENCE, CORE_ARMV8, 0x36, "LL_CACHE_RD" },

	{ LLC_MISSES, CORES_INTEL, 0x412e, NULL },
	{ LLC_MISSES, CORES_P6, 0x012e, NULL },
	{ LLC_MISSES, CORE_K8, 0x077e, NULL },
	{ LLC_MISSES, CORE_ARMV8, 0x37, "LL_CACHE_MISS_RD" },

	{ LLC_MISS_RHITM, CORES_INTEL, 0, "MEM_LOAD_L3_MISS_RETIRED.REMOTE_HITM" },
	{ LLC_MISS_RHITM, CORES_INTEL, 0, "MEM_LOAD_UOPS_L3_MISS_RETIRED.REMOTE_HITM" },
	{ LLC_MISS_RHITM, CORES_INTEL, 0, "MEM_LOAD_UOPS_LLC_MISS_RETIRED.REMOTE_HITM" },

	{ RESOURCE_STALL, CORES(NEHALEM, SKYLAKE), 0x01a2, NULL },
	{ RESOURCE_STALL, CORES_P6, 0xa2, NULL },
	{ RESOURCE_STALL, CORE_P4, PMC_P4(29, 0x20), NULL },

	{ INTERRUPTS, CORE_SKYLAKE | CORE_GOLDMONT, 0x01cb, NULL },
	{ INTERRUPTS, CORES_P6 | CORES(YONAH, MEROM), 0xc8, NULL },
	{ INTERRUPTS, CORES_P5, 0x27, NULL },
	{ INTERRUPTS, CORE_PPC970, 0x8002, NULL },
	{ INTERRUPTS, CORES_E500, 87, NULL },
	{ INTERRUPTS, OLD_AMD, 0xcf, NULL },
	{ INTERRUPTS, CORES(ZEN2, ZEN5), 0x2c, NULL },
	{ INTERRUPTS, CORE_ARMV8, 0x86, "EXC_IRQ" },

	{ SC_FAILURES, CORE_ARMV8, 0x6e, "STREX_FAIL_SPEC" },
	{ SC_FAILURES, CORE_CORTEX_A9, 0x64, NULL },
	{ SC_FAILURES, CORE_MIPS24K, PMC_MIPS_ODD(19), NULL },
	{ SC_FAILURES, CORE_MIPS74K, PMC_MIPS_ODD(51), NULL },
	{ SC_FAILURES, CORE_E500MC, 180, NULL },
	{ SC_FAILURES, CORE_OTHER, 0, "PM_STCX_FAIL" },
	{ SC_FAILURES, CORE_OTHER, 0, "PM_STCX_FAIL_FIN" },

	{ UPGRADES_CLEAN, CORES(MEROM, NEHALEM), 0x0441, NULL },
	{ UPGRADES_CLEAN, CORES_P6, 0x042a, NULL },

	{ UPGRADES_SHARED, CORES(MEROM, NEHALEM), 0x0241, NULL },
	{ UPGRADES_SHARED, CORE_WESTMERE, 0x0227, NULL },
	{ UPGRADES_SHARED, CORES_P6, 0x022a, NULL },
	{ UPGRADES_SHARED, CORES(ZEN1, ZEN4), 0x0860, NULL },
};
/* clang-format on */

/* Arm's kernel driver lists the events below this number that a core has. */
#define ARM_COMMON_EVENTS 0x40

/* Returns false if this model lacks the row's event. */
static bool apply_row(const struct pmc_cpu *cpu, const struct row *row,
		      struct pmc_event_def *def)
{
	if (row->optional &&
	    (!cpu->arm_pmus || row->config >= ARM_COMMON_EVENTS))
		return !pmc_arm_is_mixed(cpu) &&
		       pmc_table_find(cpu, row->optional, def);
	if (row->optional && !pmc_arm_all_have(cpu, row->optional))
		return false;
	def->nr_variants = 1;
	def->variants[0].config = row->config;
	return true;
}

/* Zen's last-level cache has counters of its own. */
static void define_l3(const struct pmc_cpu *cpu, enum alias alias,
		      struct pmc_event_def *def)
{
	bool early = cpu->core & CORES(ZEN1, ZEN2);

	def->nr_variants = !(cpu->core & CORE_AMD_LATER);
	def->variants[0].config1 = HWPMC_UNIT_L3;
	if (alias == LLC_REFERENCE)
		def->variants[0].config = early ? 0x8001 : 0xff04;
	else
		def->variants[0].config = early ? 0x0106 : 0x0104;
}

static void define_hardware(const struct pmc_cpu *cpu, int alias,
			    struct pmc_event_def *def)
{
	if (alias == UNHALTED_CYCLES)
		alias = CYCLES;
	def->class_id = cpu->class_id;
	if ((cpu->core & CORES_ZEN) &&
	    (alias == LLC_REFERENCE || alias == LLC_MISSES))
		define_l3(cpu, alias, def);
	for (size_t i = 0; i < PMC_ARRAY_SIZE(rows); i++)
		if ((int)rows[i].alias == alias &&
		    (rows[i].cores & cpu->core) &&
		    apply_row(cpu, &rows[i], def))
			break;
	if (cpu->core & CORES_INTEL)
		def->period = aliases[alias].intel_period;
}

static int visit_alias(struct pmc_event_walk *walk, enum alias alias)
{
	struct pmc_event_def def = { 0 };

	if (alias == TIME)
		pmc_soft_define(walk->cpu, HWPMC_SOFT_CLOCK_PROF, &def);
	else if (alias == CONTEXT_SWITCHES)
		pmc_soft_define(walk->cpu, HWPMC_SOFT_SCHED_SWITCH, &def);
	else if (pmc_is_hybrid(walk->cpu))
		pmc_hybrid_define(walk->cpu, define_hardware, alias, &def);
	else
		define_hardware(walk->cpu, alias, &def);
	if (def.class_id != PMC_CLASS_SOFT)
		def.code = PMC_CODE_PORTABLE + alias;
	snprintf(def.name, sizeof(def.name), "%s", aliases[alias].name);
	def.description = aliases[alias].description;
	def.long_description = NULL;
	def.topic = "portable";
	def.source = PMC_EVENT_SOURCE_PORTABLE;
	return walk->visit(walk, &def);
}

int pmc_portable_walk(struct pmc_event_walk *walk)
{
	int result = 0;

	for (int alias = 0; alias < NR_ALIASES && !result; alias++)
		if (pmc_event_walk_wants(walk, aliases[alias].name))
			result = visit_alias(walk, alias);
	for (size_t i = 0; walk->name && i < PMC_ARRAY_SIZE(synonyms); i++)
		if ((synonyms[i].cores & walk->cpu->core) &&
		    pmc_name_equal(walk->name, synonyms[i].name))
			return visit_alias(walk, synonyms[i].alias);
	return result;
}

const char *pmc_portable_name(uint32_t code)
{
	code -= PMC_CODE_PORTABLE;
	return code < NR_ALIASES ? aliases[code].name : NULL;
}
