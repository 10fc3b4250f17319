// SPDX-License-Identifier: BSD-2-Clause
/*
 * Checks that there are hardware counters and that they count, and says whether
 * the module is in direct or shared mode.
 */
#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <unistd.h>

#include <pmc_event.h>

#include "common/driver.h"
#include "loop.h"
#include "machine.h"

#define LENGTH 10000000

#define MODE_PARAMETER "/sys/module/hwpmc/parameters/mode"
#define WATCHDOG       "/proc/sys/kernel/nmi_watchdog"
#define EXPOSE \
	"have the hypervisor expose the PMU: -cpu host with QEMU, \"virtual CPU performance counters\" with VMware, a bare-metal type in most clouds"

static bool check_classes(void)
{
	const struct pmc_cpuinfo *cpu;
	char list[PMC_CLASS_MAX * 64] = "";

	if (pmc_cpuinfo(&cpu))
		driver_die();
	for (uint32_t i = 0; i < cpu->pm_nclass; i++) {
		const struct pmc_classinfo *class = &cpu->pm_classes[i];
		size_t used = strlen(list);

		if (class->pm_class != PMC_CLASS_SOFT &&
		    class->pm_class != PMC_CLASS_TSC)
			snprintf(list + used, sizeof(list) - used,
				 "%s%u %s of %u bits", used ? ", " : "",
				 class->pm_num,
				 pmc_name_of_class(class->pm_class) ?: "?",
				 class->pm_width);
	}
	if (list[0]) {
		finding(VERDICT_OK, "counters", "%s", list);
	} else if (machine_is_virtual()) {
		finding(VERDICT_FAIL, "counters",
			"this virtual machine has no PMU");
		remedy(EXPOSE);
	} else {
		finding(VERDICT_FAIL, "counters",
			"the module knows no PMU on this CPU");
		remedy("see what the kernel found, with: sudo dmesg | grep -iE 'pmu|perf'");
	}
	return list[0];
}

static void report_stuck(void)
{
	finding(VERDICT_FAIL, "counting",
		"the PMU counts zero for a busy loop%s",
		machine_is_virtual() ?
			": the hypervisor only pretends to have one" :
			"");
	remedy(machine_is_virtual() ?
		       EXPOSE :
		       "look for a setting of the firmware that withholds the counters");
}

/* Counts the known loop. Returns false if the PMC does not count at all. */
static bool check_loop(pmc_id_t id)
{
	int64_t count;

	if (loop_count(id, loop_run, LENGTH, &count)) {
		finding_explained(VERDICT_FAIL, "counting", pmc_last_error());
		return false;
	}
	if (!count) {
		report_stuck();
	} else if (!loop_is_known) {
		finding(VERDICT_NOTE, "counting",
			"the PMU counts, but there is no known loop for this architecture to check it by");
	} else {
		bool exact = loop_is_exact(count, LENGTH);

		finding(exact ? VERDICT_OK : VERDICT_FAIL, "counting",
			"%" PRId64 " instructions in a loop of %d", count,
			LENGTH);
		if (!exact)
			remedy("report a bug, with the output of pmc doctor --selftest");
	}
	return count;
}

static void advise_direct(enum hwpmc_backend_reason reason)
{
	switch (reason) {
	case HWPMC_REASON_PARAMETER:
		remedy("for direct mode: echo auto | sudo tee " MODE_PARAMETER);
		break;
	case HWPMC_REASON_PMU_RESERVED:
		if (file_has(WATCHDOG, "1"))
			remedy("for direct mode, give up the detection of hard lockups: sudo sysctl kernel.nmi_watchdog=0");
		else
			remedy("for direct mode, end the programs that use perf's counters, and those in pmccontrol -l");
		break;
	case HWPMC_REASON_FIRMWARE:
		remedy("for direct mode, turn off the firmware's own power and utilization monitoring");
		break;
	case HWPMC_REASON_KVM:
		remedy("for direct mode, unload KVM; or, at the cost of its guests' counters: echo direct | sudo tee " MODE_PARAMETER);
		break;
	case HWPMC_REASON_EVENT:
		remedy("for direct mode, end the programs in pmccontrol -l");
		break;
	case HWPMC_REASON_UNPRIVILEGED:
		remedy("none is needed; run pmc doctor as root, while no other user measures, to learn whether direct mode is possible");
		break;
	default:
		remedy("none is needed; hwpmc(4) says which CPUs have a direct mode");
	}
}

static void check_mode(const struct hwpmc_allocate *pmc)
{
	const char *reason = pmc_describe_backend_reason(pmc->backend_reason);

	if (pmc->backend == HWPMC_BACKEND_DIRECT) {
		finding(VERDICT_OK, "mode", "direct, because %s", reason);
		return;
	}
	finding(VERDICT_NOTE, "mode",
		"shared, because %s; counts are the same, at more cost",
		reason);
	advise_direct(pmc->backend_reason);
}

/*
 * On x86 a working NMI watchdog rules direct mode out, so in direct mode a
 * watchdog that is set to 1 is not working. The kernel does not retry a
 * watchdog that found the counters reserved, and leaves its setting at 1.
 */
static void check_watchdog(const struct hwpmc_allocate *pmc)
{
	if (pmc->backend != HWPMC_BACKEND_DIRECT ||
	    pmc->class_id == HWPMC_CLASS_ARMV7 ||
	    pmc->class_id == HWPMC_CLASS_ARMV8 || !file_has(WATCHDOG, "1"))
		return;
	finding(VERDICT_NOTE, "watchdog",
		"it is on but has no counter, as when it was turned on during direct mode");
	remedy("unless this kernel's watchdog needs none, end the programs in pmccontrol -l, then: sudo sysctl kernel.nmi_watchdog=0 kernel.nmi_watchdog=1");
}

static void check_rdpmc(pmc_id_t id, const struct hwpmc_allocate *pmc)
{
	uint32_t index;

	if (!pmc_get_msr(id, &index)) {
		finding(VERDICT_OK, "RDPMC",
			"a program reads its own counters without a system call");
	} else if (pmc->backend != HWPMC_BACKEND_DIRECT) {
		finding(VERDICT_NOTE, "RDPMC",
			"it needs direct mode, so pmc_read makes a system call");
	} else {
		finding_explained(VERDICT_NOTE, "RDPMC", pmc_last_error());
	}
}

bool doctor_check_pmu(void)
{
	struct hwpmc_allocate pmc;
	pmc_id_t id;
	bool counts;

	if (!check_classes())
		return false;
	if (pmc_allocate(LOOP_EVENT, PMC_MODE_TC, 0, PMC_CPU_ANY, &id)) {
		if (errno == EIO)
			report_stuck();
		else
			finding_explained(VERDICT_FAIL, "counting",
					  pmc_last_error());
		return false;
	}
	pmc = driver_allocation(id);
	counts = check_loop(id);
	check_mode(&pmc);
	check_watchdog(&pmc);
	check_rdpmc(id, &pmc);
	pmc_release(id);
	return counts;
}

static int count_event(void *count, const struct pmc_event_info *info)
{
	(void)info;
	++*(size_t *)count;
	return 0;
}

void doctor_check_tables(void)
{
	const char *problem = pmc_event_table_problem(NULL);
	size_t count = 0;

	if (problem)
		finding_explained(VERDICT_NOTE, "events", problem);
	else if (pmc_event_foreach(NULL, NULL, count_event, &count))
		finding_explained(VERDICT_NOTE, "events", pmc_last_error());
	else
		finding(VERDICT_OK, "events", "%zu names for this CPU", count);
}
