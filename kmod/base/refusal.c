// SPDX-License-Identifier: GPL-2.0
/* The errno that goes with each reason to refuse an allocation. */
#include "base/core.h"

/*
 * Notes in the request why an allocation fails, and returns the negative errno
 * that goes with that reason.
 *
 * Context: any.
 */
int pmc_refuse(struct hwpmc_allocate *request, enum hwpmc_refusal refusal)
{
	request->refusal = refusal;
	switch (refusal) {
	case HWPMC_REFUSAL_NO_CLASS:
	case HWPMC_REFUSAL_CORE_TYPE:
		return -ENODEV;
	case HWPMC_REFUSAL_SAME_UNIT:
		return -EEXIST;
	case HWPMC_REFUSAL_NO_COUNTER:
	case HWPMC_REFUSAL_LAST_COUNTER:
		return -ENOSPC;
	case HWPMC_REFUSAL_STUCK:
		return -EIO;
	case HWPMC_REFUSAL_DISABLED:
	case HWPMC_REFUSAL_PRIVILEGE:
	case HWPMC_REFUSAL_LOCKDOWN:
		return -EPERM;
	case HWPMC_REFUSAL_NO_SAMPLING:
	case HWPMC_REFUSAL_NO_FILTER:
	case HWPMC_REFUSAL_NO_PRECISE:
	case HWPMC_REFUSAL_NO_NMI:
	case HWPMC_REFUSAL_NO_HOOK:
	case HWPMC_REFUSAL_SYSTEM_ONLY:
		return -EOPNOTSUPP;
	case HWPMC_REFUSAL_NEEDS_SHARED:
	case HWPMC_REFUSAL_NO_DIRECT:
		return -EBUSY;
	default:
		return -EINVAL;
	}
}
