// SPDX-License-Identifier: BSD-2-Clause
/*
 * A ring reader's requests about images: it opens or releases the files that the
 * module holds for it, and supplies the tables by which stacks are walked.
 *
 * These calls take no lock, since they use only the reader's descriptor. They
 * keep the module's errno, by which the caller tells a spent share of kernel
 * memory (EDQUOT) from the other failures.
 */
#include "internal.h"

#include <sys/ioctl.h>

static int fail(const char *action)
{
	return pmc_fail(errno, "cannot %s: %m; see pmc_rings(3)", action);
}

/* Returns the ioctl's result. The action completes "cannot ...". */
static int request(const struct pmc_rings *rings, unsigned long number,
		   void *argument, const char *action)
{
	int result;

	if (!rings || !argument)
		return pmc_fail_null();
	result = ioctl(pmc_rings_fd(rings), number, argument);
	return result < 0 ? fail(action) : result;
}

static int request_image(const struct pmc_rings *rings, uint32_t image,
			 uint32_t flags, const char *action)
{
	struct hwpmc_image argument = { sizeof(argument), image, flags, 0 };

	return request(rings, HWPMC_IOC_IMAGE, &argument, action);
}

int pmc_rings_open_image(const struct pmc_rings *rings, uint32_t image)
{
	return request_image(rings, image, 0, "open an image");
}

int pmc_rings_drop_image(const struct pmc_rings *rings, uint32_t image)
{
	struct hwpmc_image argument = { sizeof(argument), image,
					HWPMC_IMAGE_F_DROP, 0 };

	if (!rings)
		return pmc_fail_null();
	/* Readers call this for every mapping, and few files are still held. */
	if (!ioctl(pmc_rings_fd(rings), HWPMC_IOC_IMAGE, &argument) ||
	    errno == ENOENT)
		return 0;
	return fail("drop an image");
}

int pmc_rings_forget_image(const struct pmc_rings *rings, uint32_t image)
{
	return request_image(rings, image, HWPMC_IMAGE_F_FORGET,
			     "forget an image");
}

int pmc_rings_unwind_table(const struct pmc_rings *rings,
			   struct hwpmc_unwind_table *table)
{
	return request(rings, HWPMC_IOC_UNWIND_TABLE, table,
		       "change an image's unwind table");
}

int pmc_rings_unwind_process(const struct pmc_rings *rings, pid_t tid)
{
	struct hwpmc_unwind_process argument = { sizeof(argument), tid };

	return request(rings, HWPMC_IOC_UNWIND_PROCESS, &argument,
		       "have the module read a process's mappings");
}
