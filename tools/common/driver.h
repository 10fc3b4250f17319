/* SPDX-License-Identifier: BSD-2-Clause */
/* Calls to the module, through libpmc, that end the tool if they fail. */
#ifndef TOOL_DRIVER_H
#define TOOL_DRIVER_H

#include <pmc_linux.h>

#include "tool.h"

void driver_open(void);
/* Ends the tool with libpmc's message for its latest failure. */
noreturn void driver_die(void);

struct hwpmc_allocate driver_allocation(pmc_id_t id);
struct hwpmc_status driver_status(pmc_id_t id);

/* Warns that only user mode was measured, and says why. */
void driver_warn_user_mode(void);

#endif /* TOOL_DRIVER_H */
