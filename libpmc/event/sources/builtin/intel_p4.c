// SPDX-License-Identifier: BSD-2-Clause
/*
 * The Pentium 4's events, in Linux's raw encoding: the ESCR above the CCCR,
 * with Linux's own number for the event in place of the CPU's.
 */
#include "event/sources/builtin/builtin.h"

#define ALL	     "+++++++++++++++all"
#define BRANCH_TYPES "+conditional+call+return+indirect"
#define REQUESTS \
	"default+++++all-read+all-write+mem-uc+mem-wc+mem-wt+mem-wp+mem-wb++own+other+prefetch"

/* clang-format off */
#define EVENT(name, number, mask, text, words) \
	{ name, PMC_P4(number, mask), CORE_P4, text, words }

/* Events that count only what another counter has tagged are left out. */
static const struct pmc_builtin p4_events[] = {
	EVENT("TC_DELIVER_MODE", 0, 0x07, "Cycles by each thread's trace cache mode",
	      "dd+db+di+bd+bb+bi+id"),
	EVENT("BPU_FETCH_REQUEST", 1, 0x01, "Trace cache misses", "tcmiss"),
	EVENT("ITLB_REFERENCE", 2, 0x07, "Instruction TLB lookups", "hit+miss+hit-uc"),
	EVENT("MEMORY_CANCEL", 3, 0x0c, "Data cache requests cancelled", "++st-rb-full+64k-conf"),
	EVENT("MEMORY_COMPLETE", 4, 0x03, "Split or uncacheable accesses completed", "lsc+ssc"),
	EVENT("LOAD_PORT_REPLAY", 5, 0x02, "Split loads replayed", "+split-ld"),
	EVENT("STORE_PORT_REPLAY", 6, 0x02, "Split stores replayed", "+split-st"),
	EVENT("MOB_LOAD_REPLAY", 7, 0x3a, "Loads replayed for an earlier store",
	      "+no-sta++no-std+partial-data+unalgn-addr"),
	EVENT("PAGE_WALK_TYPE", 8, 0x03, "Page walks", "dtmiss+itmiss"),
	EVENT("BSQ_CACHE_REFERENCE", 9, 0x73f, "Accesses to levels 2 and 3",
	      "rd-2ndl-hits+rd-2ndl-hite+rd-2ndl-hitm+rd-3rdl-hits+rd-3rdl-hite+rd-3rdl-hitm+++rd-2ndl-miss+rd-3rdl-miss+wr-2ndl-miss"),
	EVENT("IOQ_ALLOCATION", 10, 0xafe1, "Bus transactions", REQUESTS),
	EVENT("IOQ_ACTIVE_ENTRIES", 11, 0xafe1,
	      "Cycles of bus transactions, weighted by their number", REQUESTS),
	EVENT("FSB_DATA_ACTIVITY", 12, 0x03, "Cycles with data on the bus",
	      "drdy-drv+drdy-own+drdy-other+dbsy-drv+dbsy-own+dbsy-other"),
	EVENT("SSE_INPUT_ASSIST", 15, 0x8000, "SSE operands that needed microcode", ALL),
	EVENT("PACKED_SP_UOP", 16, 0x8000, "Packed single-precision micro-operations", ALL),
	EVENT("PACKED_DP_UOP", 17, 0x8000, "Packed double-precision micro-operations", ALL),
	EVENT("SCALAR_SP_UOP", 18, 0x8000, "Scalar single-precision micro-operations", ALL),
	EVENT("SCALAR_DP_UOP", 19, 0x8000, "Scalar double-precision micro-operations", ALL),
	EVENT("64BIT_MMX_UOP", 20, 0x8000, "Integer micro-operations on 64-bit vectors", ALL),
	EVENT("128BIT_MMX_UOP", 21, 0x8000, "Integer micro-operations on 128-bit vectors", ALL),
	EVENT("X87_FP_UOP", 22, 0x8000, "x87 micro-operations", ALL),
	EVENT("TC_MISC", 23, 0x10, "Trace cache flushes", "++++flush"),
	EVENT("GLOBAL_POWER_EVENTS", 24, 0x01, "Core cycles while not halted", "running"),
	EVENT("TC_MS_XFER", 25, 0x01, "Changes from the trace cache to microcode", "cisc"),
	EVENT("UOP_QUEUE_WRITES", 26, 0x07, "Micro-operations queued",
	      "from-tc-build+from-tc-deliver+from-rom"),
	EVENT("RETIRED_MISPRED_BRANCH_TYPE", 27, 0x1e,
	      "Mispredicted branches retired, by kind", BRANCH_TYPES),
	EVENT("RETIRED_BRANCH_TYPE", 28, 0x1e, "Branches retired, by kind", BRANCH_TYPES),
	EVENT("WC_BUFFER", 30, 0x01, "Write-combining buffers evicted",
	      "wcb-evicts+wcb-full-evict"),
	EVENT("INSTR_RETIRED", 38, 0x03, "Instructions retired",
	      "nbogusntag+nbogustag+bogusntag+bogustag"),
	EVENT("UOPS_RETIRED", 39, 0x01, "Micro-operations retired", "nbogus+bogus"),
	EVENT("BRANCH_RETIRED", 41, 0x0f, "Branches retired", "mmnp+mmnm+mmtp+mmtm"),
	EVENT("MISPRED_BRANCH_RETIRED", 42, 0x01, "Mispredicted branches retired", "nbogus"),
	EVENT("X87_ASSIST", 43, 0x1f, "x87 instructions that needed microcode",
	      "fpsu+fpso+poao+poau+prea"),
	EVENT("MACHINE_CLEAR", 44, 0x01, "Cycles spent clearing the pipeline", "clear++moclear"),
};
/* clang-format on */

const struct pmc_builtin_class pmc_builtin_p4 =
	PMC_NUMBERED_CLASS(P4, CORE_P4, p4_events);
