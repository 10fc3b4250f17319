// SPDX-License-Identifier: BSD-2-Clause
/* Finds the invoking user from the variables that sudo sets. */
#include <stdlib.h>
#include <unistd.h>

#include "parse.h"
#include "sudo.h"

/* The variables count only for root, so they give no user any new power. */
static id_t sudo_id(const char *variable, id_t otherwise)
{
	const char *text = geteuid() ? NULL : secure_getenv(variable);
	uint64_t id;

	return text && scan_number(text, &id) && id < (id_t)-1 ? id : otherwise;
}

uid_t invoking_uid(void)
{
	return sudo_id("SUDO_UID", geteuid());
}

gid_t invoking_gid(void)
{
	return is_under_sudo() ? sudo_id("SUDO_GID", -1) : (gid_t)-1;
}

bool is_under_sudo(void)
{
	return invoking_uid() != geteuid();
}
