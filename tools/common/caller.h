/* SPDX-License-Identifier: BSD-2-Clause */
/* The user whom the tool works for: under sudo, the one who called that. */
#ifndef TOOL_CALLER_H
#define TOOL_CALLER_H

#include <stdbool.h>
#include <sys/types.h>

uid_t caller_uid(void);
/* -1 unless caller_used_sudo(), so that chown() leaves the group alone. */
gid_t caller_gid(void);
/* Whether the tool runs as root for another user. */
bool caller_used_sudo(void);

#endif /* TOOL_CALLER_H */
