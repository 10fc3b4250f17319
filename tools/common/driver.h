/* SPDX-License-Identifier: BSD-2-Clause */
/* The tools' dealings with the module. A call that fails ends the tool. */
#ifndef TOOL_DRIVER_H
#define TOOL_DRIVER_H

#include <pmc_linux.h>

#include "tool.h"

void driver_open(void);
/* With what libpmc says of its latest failure. */
noreturn void driver_die(void);

/* The first hardware PMC decides the backend, so these events go first. */
bool driver_needs_shared(const char *spec);

struct hwpmc_allocate driver_allocation(pmc_id_t id);
struct hwpmc_status driver_status(pmc_id_t id);

/* After a group's call has failed: takes out the cause, and returns the rest. */
size_t driver_drop_failed(struct pmc_member *members, size_t count);
/* Both return the moment, and take an empty group. */
uint64_t driver_stop(struct pmc_member *members, size_t count);
uint64_t driver_read(struct pmc_member *members, size_t count);
/* After a read: false if the count is short. */
bool driver_is_complete(const struct pmc_member *member);

/* Whether an event with neither usr nor os got user mode alone. */
bool driver_forced_user_mode(pmc_id_t id, const char *spec);
void driver_tell_user_mode(void);
/* Warns of each HWPMC_STATUS_* bit that is not in told, and returns them. */
uint32_t driver_tell_status(pmc_id_t id, const char *spec, uint32_t told);

#endif /* TOOL_DRIVER_H */
