// SPDX-License-Identifier: BSD-2-Clause
/* FreeBSD's names for the events of the XScale generations that Linux drives. */
#include "event/sources/builtin/builtin.h"

/* clang-format off */
#define EVENT(name, config, text) { name, config, CORE_XSCALE, text, NULL }

static const struct pmc_builtin xscale_events[] = {
	EVENT("IC_FETCH", 0x00, "Instruction cache misses that went to memory"),
	EVENT("IC_MISS", 0x01, "Cycles in which the instruction cache delivered nothing"),
	EVENT("DATA_DEPENDENCY_STALLED", 0x02, "Cycles stalled on a data dependency"),
	EVENT("ITLB_MISS", 0x03, "Instruction TLB misses"),
	EVENT("DTLB_MISS", 0x04, "Data TLB misses"),
	EVENT("BRANCH_RETIRED", 0x05, "Branches executed"),
	EVENT("BRANCH_MISPRED", 0x06, "Mispredicted branches"),
	EVENT("INSTR_RETIRED", 0x07, "Instructions executed"),
	EVENT("DC_FULL_CYCLE", 0x08, "Cycles stalled on full data cache buffers"),
	EVENT("DC_FULL_CONTIG", 0x09, "Stalls on full data cache buffers"),
	EVENT("DC_ACCESS", 0x0a, "Data cache accesses"),
	EVENT("DC_MISS", 0x0b, "Data cache misses"),
	EVENT("DC_WRITEBACK", 0x0c, "Half-lines written back"),
	EVENT("PC_CHANGE", 0x0d, "Writes to the program counter by software"),
};
/* clang-format on */

const struct pmc_builtin_class pmc_builtin_xscale =
	PMC_NUMBERED_CLASS(XSCALE, CORE_XSCALE, xscale_events);
