// SPDX-License-Identifier: BSD-2-Clause
#include <stdlib.h>
#include <unistd.h>

#include "caller.h"
#include "parse.h"

static id_t sudo_id(const char *variable, id_t otherwise)
{
	const char *text = geteuid() ? NULL : secure_getenv(variable);
	uint64_t id;

	return text && scan_number(text, &id) && id < (id_t)-1 ? id : otherwise;
}

uid_t caller_uid(void)
{
	return sudo_id("SUDO_UID", geteuid());
}

gid_t caller_gid(void)
{
	return caller_used_sudo() ? sudo_id("SUDO_GID", -1) : (gid_t)-1;
}

bool caller_used_sudo(void)
{
	return caller_uid() != geteuid();
}
