// SPDX-License-Identifier: BSD-2-Clause
/* Implements the helpers that x86.h declares. */
#include "x86.h"

bool on_machine(const char *name)
{
	return !strcmp(getenv("LAB_MACHINE") ?: "", name);
}

struct hwpmc_allocate raw_event(uint32_t class_id, uint64_t config,
				uint64_t config1, uint32_t mode)
{
	struct hwpmc_allocate request = instructions(mode, HWPMC_F_USER, 0);

	request.class_id = class_id;
	request.config = config;
	request.config1 = config1;
	return request;
}

uint32_t allocate_on(enum hwpmc_backend backend, struct hwpmc_allocate request)
{
	if (DEV_TRY(ALLOCATE, &request))
		FAIL("cannot allocate event %#llx: %m, refusal %u",
		     request.config, request.refusal);
	CHECK_EQUAL(request.backend, backend);
	return request.handle;
}

void spin_on(int cpu, uint64_t instructions)
{
	pin_to(cpu);
	spin(instructions);
}
