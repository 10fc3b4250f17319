// SPDX-License-Identifier: BSD-2-Clause
/* The uncore events of Nehalem and Westmere: the manual's names, less "UNC_". */
#include "event/sources/builtin/builtin.h"

#define BOTH CORES(NEHALEM, WESTMERE)

/* clang-format off */
#define ON(cores, name, event, umask, text) { name, (umask) << 8 | (event), cores, text, NULL }
#define UCP(name, event, umask, text)	    ON(BOTH, name, event, umask, text)

/* Defines three events, whose unit masks are a bit and the next two. */
#define THREE(cores, name, a, b, c, event, bit, text, of_a, of_b, of_c)	\
	ON(cores, name "." a, event, bit, text of_a),			\
	ON(cores, name "." b, event, (bit) << 1, text of_b),		\
	ON(cores, name "." c, event, (bit) << 2, text of_c)
#define CHANNELS_ON(cores, name, event, bit, text)			\
	THREE(cores, name, "CH0", "CH1", "CH2", event, bit, text,	\
	      ", channel 0", ", channel 1", ", channel 2")
#define CHANNELS(name, event, bit, text) CHANNELS_ON(BOTH, name, event, bit, text)
#define CHANNELS_ANY(name, event, bit, text)				\
	CHANNELS(name, event, bit, text), UCP(name ".ANY", event, 7 * (bit), text)
#define TRACKERS(name, event, text)					\
	THREE(BOTH, name, "READ_TRACKER", "WRITE_TRACKER", "PEER_PROBE_TRACKER", \
	      event, 1, text, " for reads", " for writes", " for snoops")
#define SOURCES(name, event, text)					\
	THREE(BOTH, name, "IOH", "REMOTE", "LOCAL", event, 1, text,	\
	      ", for the I/O hub", ", for other packages", ", for this package")
#define L3_KINDS(name, event, text)					\
	THREE(BOTH, name, "READ", "WRITE", "PROBE", event, 1, text,	\
	      " by reads", " by writes", " by snoops"),			\
	UCP(name ".ANY", event, 0x03, text " by reads and writes")
#define LINES(name, event, text)					\
	THREE(BOTH, name, "M_STATE", "E_STATE", "S_STATE", event, 1, text, \
	      ", modified", ", exclusive", ", shared")
#define RESPONSES(name, event, text)					\
	THREE(BOTH, name, "I_STATE", "S_STATE", "FWD_S_STATE", event, 1, text, \
	      ": absent", ": shared", ": forwarded and kept"),		\
	THREE(BOTH, name, "FWD_I_STATE", "CONFLICT", "WB", event, 8, text, \
	      ": forwarded and dropped", ": conflict", ": written back")
#define LINK(name, a, b, c, n, event, text)				\
	THREE(BOTH, name, a ".LINK_" #n, b ".LINK_" #n, c ".LINK_" #n, event, \
	      1 << 3 * (n), text ", link " #n, ", " a, ", " b, ", " c),	\
	UCP(name ".LINK_" #n, event, 7 << 3 * (n), text ", link " #n)
#define CAS(name, n, event, text)					\
	UCP(name ".CH" #n, event, 1 << 2 * (n), text ", channel " #n),	\
	UCP(name ".AUTOPRE_CH" #n, event, 2 << 2 * (n),			\
	    text " that close the page, channel " #n)
#define EACH_CORE(name, event, text)					\
	THREE(CORE_WESTMERE, name, "CORE_0", "CORE_1", "CORE_2", event, 1, text, \
	      ", core 0", ", core 1", ", core 2"),			\
	ON(CORE_WESTMERE, name ".CORE_3", event, 8, text ", core 3")

static const struct pmc_builtin ucp_events[] = {
	TRACKERS("GQ_CYCLES_FULL", 0x00, "Cycles with no room in the global queue"),
	TRACKERS("GQ_CYCLES_NOT_EMPTY", 0x01, "Cycles with work in the global queue"),
	ON(CORE_WESTMERE, "GQ_OCCUPANCY.READ_TRACKER", 0x02, 0x01, "Reads in the global queue, summed over cycles"),
	UCP("GQ_ALLOC.READ_TRACKER", 0x03, 0x01, "Reads that entered the global queue"),
	UCP("GQ_ALLOC.RT_L3_MISS", 0x03, 0x02, "Queued reads that missed the L3"),
	UCP("GQ_ALLOC.RT_TO_L3_RESP", 0x03, 0x04, "Queued reads, up to the L3's answer"),
	UCP("GQ_ALLOC.RT_TO_RTID_ACQUIRED", 0x03, 0x08, "Queued reads, up to getting a transaction id"),
	UCP("GQ_ALLOC.WT_TO_RTID_ACQUIRED", 0x03, 0x10, "Queued writes, up to getting a transaction id"),
	UCP("GQ_ALLOC.WRITE_TRACKER", 0x03, 0x20, "Writes that entered the global queue"),
	UCP("GQ_ALLOC.PEER_PROBE_TRACKER", 0x03, 0x40, "Snoops that entered the global queue"),
	UCP("GQ_DATA.FROM_QPI", 0x04, 0x01, "Cycles taking data from QPI"),
	UCP("GQ_DATA.FROM_QMC", 0x04, 0x02, "Cycles taking data from memory"),
	UCP("GQ_DATA.FROM_L3", 0x04, 0x04, "Cycles taking data from the L3"),
	UCP("GQ_DATA.FROM_CORES_02", 0x04, 0x08, "Cycles taking data from cores 0 and 2"),
	UCP("GQ_DATA.FROM_CORES_13", 0x04, 0x10, "Cycles taking data from cores 1 and 3"),
	UCP("GQ_DATA.TO_QPI_QMC", 0x05, 0x01, "Cycles sending data to QPI or memory"),
	UCP("GQ_DATA.TO_L3", 0x05, 0x02, "Cycles sending data to the L3"),
	UCP("GQ_DATA.TO_CORES", 0x05, 0x04, "Cycles sending data to the cores"),
	RESPONSES("SNP_RESP_TO_LOCAL_HOME", 0x06, "Answers to snoops of local memory"),
	RESPONSES("SNP_RESP_TO_REMOTE_HOME", 0x07, "Answers to snoops of remote memory"),
	UCP("SNP_RESP_TO_REMOTE_HOME.HITM", 0x07, 0x24, "Answers to snoops of remote memory: modified"),
	L3_KINDS("L3_HITS", 0x08, "L3 hits"),
	L3_KINDS("L3_MISS", 0x09, "L3 misses"),
	LINES("L3_LINES_IN", 0x0a, "Lines brought into the L3"),
	UCP("L3_LINES_IN.F_STATE", 0x0a, 0x08, "Lines brought into the L3, forwarding"),
	UCP("L3_LINES_IN.ANY", 0x0a, 0x0f, "Lines brought into the L3"),
	LINES("L3_LINES_OUT", 0x0b, "Lines evicted from the L3"),
	UCP("L3_LINES_OUT.I_STATE", 0x0b, 0x08, "Lines evicted from the L3, invalid"),
	UCP("L3_LINES_OUT.F_STATE", 0x0b, 0x10, "Lines evicted from the L3, forwarding"),
	UCP("L3_LINES_OUT.ANY", 0x0b, 0x1f, "Lines evicted from the L3"),
	UCP("QHL_REQUESTS.IOH_READS", 0x20, 0x01, "Memory reads by the I/O hub"),
	UCP("QHL_REQUESTS.IOH_WRITES", 0x20, 0x02, "Memory writes by the I/O hub"),
	UCP("QHL_REQUESTS.REMOTE_READS", 0x20, 0x04, "Memory reads by other packages"),
	UCP("QHL_REQUESTS.REMOTE_WRITES", 0x20, 0x08, "Memory writes by other packages"),
	UCP("QHL_REQUESTS.LOCAL_READS", 0x20, 0x10, "Memory reads by this package"),
	UCP("QHL_REQUESTS.LOCAL_WRITES", 0x20, 0x20, "Memory writes by this package"),
	SOURCES("QHL_CYCLES_FULL", 0x21, "Cycles with no room in the home logic"),
	SOURCES("QHL_CYCLES_NOT_EMPTY", 0x22, "Cycles with work in the home logic"),
	SOURCES("QHL_OCCUPANCY", 0x23, "Reads in the home logic, summed over cycles"),
	UCP("QHL_ADDRESS_CONFLICTS.2WAY", 0x24, 0x02, "Conflicts of two requests over an address"),
	UCP("QHL_ADDRESS_CONFLICTS.3WAY", 0x24, 0x04, "Conflicts of three requests over an address"),
	SOURCES("QHL_CONFLICT_CYCLES", 0x25, "Cycles with a conflict over an address"),
	UCP("QHL_TO_QMC_BYPASS", 0x26, 0x01, "Requests that bypassed the home logic"),
	CHANNELS_ON(CORE_NEHALEM, "QMC_NORMAL_FULL.READ", 0x27, 1, "Cycles with the read queue full"),
	CHANNELS_ON(CORE_NEHALEM, "QMC_NORMAL_FULL.WRITE", 0x27, 8, "Cycles with the write queue full"),
	CHANNELS("QMC_ISOC_FULL.READ", 0x28, 1, "Cycles with the isochronous read queue full"),
	CHANNELS("QMC_ISOC_FULL.WRITE", 0x28, 8, "Cycles with the isochronous write queue full"),
	CHANNELS("QMC_BUSY.READ", 0x29, 1, "Cycles with a memory read pending"),
	CHANNELS("QMC_BUSY.WRITE", 0x29, 8, "Cycles with a memory write pending"),
	CHANNELS("QMC_OCCUPANCY", 0x2a, 1, "Pending memory reads, summed over cycles"),
	CHANNELS_ANY("QMC_ISSOC_OCCUPANCY", 0x2b, 1, "Pending isochronous reads, summed over cycles"),
	CHANNELS_ANY("QMC_NORMAL_READS", 0x2c, 1, "Memory reads of low and medium priority"),
	CHANNELS_ANY("QMC_HIGH_PRIORITY_READS", 0x2d, 1, "Memory reads of high priority"),
	CHANNELS_ANY("QMC_CRITICAL_PRIORITY_READS", 0x2e, 1, "Memory reads of critical priority"),
	CHANNELS_ANY("QMC_WRITES.FULL", 0x2f, 1, "Memory writes of a whole line"),
	CHANNELS_ANY("QMC_WRITES.PARTIAL", 0x2f, 8, "Memory writes of part of a line"),
	CHANNELS_ANY("QMC_CANCEL", 0x30, 1, "Memory requests cancelled"),
	CHANNELS_ANY("QMC_PRIORITY_UPDATES", 0x31, 1, "Memory requests raised in priority"),
	CHANNELS_ON(CORE_WESTMERE, "IMC_RETRY", 0x32, 1, "Memory requests retried"),
	ON(CORE_WESTMERE, "IMC_RETRY.ANY", 0x32, 0x07, "Memory requests retried"),
	UCP("QHL_FRC_ACK_CNFLTS.LOCAL", 0x33, 0x04, "Forced acknowledgements of a conflict"),
	THREE(CORE_WESTMERE, "QHL_SLEEPS", "IOH_ORDER", "REMOTE_ORDER", "LOCAL_ORDER", 0x34, 1,
	      "Requests held back for ordering", ", of the I/O hub", ", of other packages", ", of this package"),
	THREE(CORE_WESTMERE, "QHL_SLEEPS", "IOH_CONFLICT", "REMOTE_CONFLICT", "LOCAL_CONFLICT", 0x34, 8,
	      "Requests held back by a conflict", ", of the I/O hub", ", of other packages", ", of this package"),
	LINK("QPI_TX_STALLED_SINGLE_FLIT", "HOME", "SNOOP", "NDR", 0, 0x40, "Cycles without credit for a short message"),
	LINK("QPI_TX_STALLED_SINGLE_FLIT", "HOME", "SNOOP", "NDR", 1, 0x40, "Cycles without credit for a short message"),
	LINK("QPI_TX_STALLED_MULTI_FLIT", "DRS", "NCB", "NCS", 0, 0x41, "Cycles without credit for a long message"),
	LINK("QPI_TX_STALLED_MULTI_FLIT", "DRS", "NCB", "NCS", 1, 0x41, "Cycles without credit for a long message"),
	UCP("QPI_TX_HEADER.BUSY.LINK_0", 0x42, 0x02, "Cycles with the header buffer busy, link 0"),
	UCP("QPI_TX_HEADER.BUSY.LINK_1", 0x42, 0x08, "Cycles with the header buffer busy, link 1"),
	UCP("QPI_RX_NO_PPT_CREDIT.STALLS.LINK_0", 0x43, 0x01, "Cycles with snoops waiting for the global queue, link 0"),
	UCP("QPI_RX_NO_PPT_CREDIT.STALLS.LINK_1", 0x43, 0x02, "Cycles with snoops waiting for the global queue, link 1"),
	CHANNELS("DRAM_OPEN", 0x60, 1, "DRAM pages opened"),
	CHANNELS("DRAM_PAGE_CLOSE", 0x61, 1, "DRAM pages closed for being idle"),
	CHANNELS("DRAM_PAGE_MISS", 0x62, 1, "DRAM pages closed to open another"),
	CAS("DRAM_READ_CAS", 0, 0x63, "DRAM reads"),
	CAS("DRAM_READ_CAS", 1, 0x63, "DRAM reads"),
	CAS("DRAM_READ_CAS", 2, 0x63, "DRAM reads"),
	CAS("DRAM_WRITE_CAS", 0, 0x64, "DRAM writes"),
	CAS("DRAM_WRITE_CAS", 1, 0x64, "DRAM writes"),
	CAS("DRAM_WRITE_CAS", 2, 0x64, "DRAM writes"),
	CHANNELS("DRAM_REFRESH", 0x65, 1, "DRAM refreshes"),
	CHANNELS("DRAM_PRE_ALL", 0x66, 1, "Closings of all the pages of a rank"),
	EACH_CORE("THERMAL_THROTTLING_TEMP", 0x80, "Cycles above the thermal limit"),
	EACH_CORE("THERMAL_THROTTLED_TEMP", 0x81, "Cycles throttled for heat"),
	EACH_CORE("THERMAL_THROTTLING_PROCHOT", 0x83, "Cycles throttled by PROCHOT"),
	EACH_CORE("TURBO_MODE", 0x84, "Cycles in turbo mode"),
};

static const struct pmc_builtin ucf_events[] = {
	{ "UCLOCK", 0, BOTH, "Cycles of the uncore's clock", NULL },
};
/* clang-format on */

const struct pmc_builtin_class pmc_builtin_ucp =
	PMC_BUILTIN_CLASS(UCP, BOTH, ucp_events);
const struct pmc_builtin_class pmc_builtin_ucf =
	PMC_BUILTIN_CLASS(UCF, BOTH, ucf_events);
