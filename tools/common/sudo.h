/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * The invoking user, for whom the tool works and who gets its output files.
 * Under sudo that is the user who ran sudo, and otherwise the effective user.
 */
#ifndef TOOL_SUDO_H
#define TOOL_SUDO_H

#include <stdbool.h>
#include <sys/types.h>

uid_t invoking_uid(void);
/* Returns -1 unless is_under_sudo(), so that chown() leaves the group alone. */
gid_t invoking_gid(void);
/* Whether the tool runs as root on behalf of another user. */
bool is_under_sudo(void);

#endif /* TOOL_SUDO_H */
