// SPDX-License-Identifier: BSD-2-Clause
/* Describes the module's backends, reasons and status bits in words. */
#include "internal.h"

const char *pmc_name_of_backend(enum hwpmc_backend backend)
{
	switch (backend) {
	case HWPMC_BACKEND_NONE:
		return "none";
	case HWPMC_BACKEND_DIRECT:
		return "direct";
	case HWPMC_BACKEND_SHARED:
		return "shared";
	}
	pmc_fail(
		EINVAL,
		"no backend has the number %#x; pass one that the header lists",
		backend);
	return NULL;
}

/* A newer module may give an unknown reason, so this never fails. */
const char *pmc_describe_backend_reason(enum hwpmc_backend_reason reason)
{
	switch (reason) {
	case HWPMC_REASON_NONE:
		return "no hardware counter has been allocated";
	case HWPMC_REASON_PARAMETER:
		return "the module's mode parameter asks for it";
	case HWPMC_REASON_PMU_FREE:
		return "nothing else needs the PMU";
	case HWPMC_REASON_PMU_RESERVED:
		return "perf or the NMI watchdog is using the PMU";
	case HWPMC_REASON_PERF_NOT_EXCLUDED:
		return "perf cannot be locked out on this CPU";
	case HWPMC_REASON_FIRMWARE:
		return "firmware has enabled a counter";
	case HWPMC_REASON_KVM:
		return "KVM is loaded";
	case HWPMC_REASON_MODEL:
		return "this CPU model is left to the kernel's driver";
	case HWPMC_REASON_EVENT:
		return "the event needs the kernel's driver";
	case HWPMC_REASON_UNIT_DRIVER:
		return "the kernel has a driver for this uncore unit";
	case HWPMC_REASON_UNIT_FREE:
		return "the kernel has no driver for this uncore unit";
	case HWPMC_REASON_UNPRIVILEGED:
		return "a user without CAP_PERFMON is measuring, who may not keep counters from perf";
	}
	return "the module gives a reason that is newer than libpmc";
}

/* A newer module may set an unknown bit, so this never fails. */
const char *pmc_describe_status(uint32_t bit)
{
	switch (bit) {
	case HWPMC_STATUS_NO_TARGETS:
		return "its last target is gone; the count is final";
	case HWPMC_STATUS_EVICTED:
		return "the kernel gave its counter to something else, so the count is short; measure fewer events, or stop other users of the PMU";
	case HWPMC_STATUS_UNTRACKED:
		return "some threads went uncounted for lack of kernel memory, so the count is short; measure fewer threads or events";
	case HWPMC_STATUS_GAP:
		return "a thread ran briefly while its counter was being replaced, so the count may be slightly short; direct mode has no such gap";
	case HWPMC_STATUS_DISTURBED:
		return "something else wrote to its counter, so the count is wrong; load the module with mode=shared";
	case HWPMC_STATUS_THROTTLED:
		return "samples were skipped to keep the machine responsive; use a longer period";
	case HWPMC_STATUS_DENIED:
		return "a process that you may not measure, such as a set-uid program, was left out; run with CAP_PERFMON to include it";
	case HWPMC_STATUS_UNCOVERED:
		return "a target ran on a type of core that lacks the event, so the count is short; keep it on the other cores with taskset, or choose an event that all have";
	case HWPMC_STATUS_OFFLINE:
		return "its CPU was offline for a time while the other CPUs of its unit ran, so the count is short; count from a CPU that stays online";
	case HWPMC_STATUS_LOCKDOWN:
		return "it was stopped when the kernel was locked down, so the count is short; count in user mode only";
	default:
		return "the module reports a condition that is newer than libpmc; upgrade libpmc";
	}
}
