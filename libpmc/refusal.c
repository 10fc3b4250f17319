// SPDX-License-Identifier: BSD-2-Clause
/*
 * Turns the module's reason for refusing a PMC into FreeBSD's errno and a
 * message.
 */
#include "owner.h"

#include <sys/ioctl.h>

static const struct {
	int error;
	const char *text;
} refusals[] = {
	[HWPMC_REFUSAL_NO_CLASS] = { EINVAL,
				     "this machine has no counters of that class; see pmccontrol -l for those it has" },
	[HWPMC_REFUSAL_BAD_EVENT] = { EINVAL,
				      "this machine cannot count that event; see pmcstat -L for those it can" },
	[HWPMC_REFUSAL_NO_COUNTER] = { EINVAL,
				       "no free counter can take it; measure fewer events at once, or see pmccontrol -l for who holds them" },
	[HWPMC_REFUSAL_DISABLED] = { EPERM,
				     "the free counters are disabled; enable them with pmccontrol -e '*'" },
	[HWPMC_REFUSAL_PRIVILEGE] = { EPERM,
				      "measuring the kernel, a whole CPU or a sibling thread needs CAP_PERFMON; run as root, or measure your own process in user mode" },
	[HWPMC_REFUSAL_LOCKDOWN] = { EPERM,
				     "the kernel is locked down, which forbids sampling and measuring the kernel; count with the qualifier usr, or boot with lockdown=integrity" },
	[HWPMC_REFUSAL_NO_SAMPLING] = { EOPNOTSUPP,
					"its counter cannot sample; count it, or sample cycles or CLOCK.PROF" },
	[HWPMC_REFUSAL_NO_FILTER] = { EOPNOTSUPP,
				      "its counter cannot tell user mode from the kernel; leave out usr and os" },
	[HWPMC_REFUSAL_NO_PRECISE] = { EOPNOTSUPP,
				       "this machine cannot sample it precisely (by PEBS or IBS); leave out precise" },
	[HWPMC_REFUSAL_NO_NMI] = { EOPNOTSUPP,
				   "its samples do not come by NMI, so none can be taken with interrupts off; leave out irqoff, or sample a hardware event" },
	[HWPMC_REFUSAL_NEEDS_SHARED] = { EBUSY,
					 "it needs shared mode, and other PMCs keep the module in direct mode; allocate it first, or load the module with mode=shared" },
	[HWPMC_REFUSAL_CORE_TYPE] = { ENODEV,
				      "that type of core lacks the event; choose other CPUs, or an event that all have" },
	[HWPMC_REFUSAL_SYSTEM_ONLY] = { EINVAL,
					"several CPUs share its counter, so it cannot follow a process; count it for the system, with pmcstat -s" },
	[HWPMC_REFUSAL_SAME_UNIT] = { EEXIST,
				      "this CPU shares the counter with one where you count the event already; use that PMC, which counts for both" },
	[HWPMC_REFUSAL_LAST_COUNTER] = { EINVAL,
					 "no free counter can take it but the last, which is kept for root, perf and the watchdog; measure fewer events at once, or run as root" },
};

static bool has_pmu(void)
{
	const struct pmc_cpuinfo *info = &pmc_owner.cpuinfo;

	for (uint32_t i = 0; i < info->pm_nclass; i++)
		if (pmc_class_is_pmu(info->pm_classes[i].pm_class))
			return true;
	return false;
}

static int fail_frequency(const char *spec)
{
	struct hwpmc_info info = { .size = sizeof(info) };

	ioctl(pmc_owner.fd, HWPMC_IOC_INFO, &info);
	return pmc_fail(
		EINVAL,
		"%s: the frequency is out of range; give 1 to %u samples a second",
		spec, info.max_frequency);
}

int pmc_fail_allocation(const char *spec, const struct hwpmc_allocate *request,
			int error)
{
	uint32_t refusal = request->refusal;

	if (refusal == HWPMC_REFUSAL_NO_CLASS && !has_pmu())
		return pmc_fail(
			EINVAL,
			"%s: this machine has no PMU, as is common in virtual machines; use the event CLOCK.PROF, or have the hypervisor expose one",
			spec);
	if (refusal == HWPMC_REFUSAL_STUCK)
		return pmc_fail(
			EIO,
			"%s: this machine's PMU (class %s) counts nothing, as when a hypervisor only pretends to have one; use the event CLOCK.PROF, or see pmc doctor",
			spec, pmc_name_of_class(request->class_id) ?: "?");
	if (refusal == HWPMC_REFUSAL_NO_HOOK)
		return pmc_fail(
			EOPNOTSUPP,
			"%s: this kernel lacks %.*s; choose another event, or a kernel that has it",
			spec, (int)sizeof(request->hook), request->hook);
	if (refusal == HWPMC_REFUSAL_NO_DIRECT)
		return pmc_fail(
			EBUSY,
			"%s: the module was loaded with mode=direct, but %s; load it with mode=auto",
			spec,
			pmc_describe_backend_reason(request->backend_reason));
	if (request->class_id == HWPMC_CLASS_P5 &&
	    request->backend == HWPMC_BACKEND_SHARED)
		return pmc_fail(
			EBUSY,
			"%s: the kernel has no driver for these counters to share; load the module with mode=auto",
			spec);
	if (refusal == HWPMC_REFUSAL_FREQUENCY)
		return fail_frequency(spec);
	if (refusal < PMC_ARRAY_SIZE(refusals) && refusals[refusal].text)
		return pmc_fail(refusals[refusal].error, "%s: %s", spec,
				refusals[refusal].text);
	if (error == EINVAL)
		return pmc_fail(
			EINVAL,
			"%s: its qualifiers or count do not suit this mode; see pmc(3)",
			spec);
	errno = error;
	return pmc_fail_ioctl("allocate a PMC");
}
