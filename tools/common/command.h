/* SPDX-License-Identifier: BSD-2-Clause */
/* The command to be measured. It waits just before its exec until the PMCs run. */
#ifndef TOOL_COMMAND_H
#define TOOL_COMMAND_H

#include <signal.h>
#include <sys/resource.h>

#include "tool.h"

struct command {
	char **argv;
	/* If the exec fails, exit with 126 or 127, as a shell does. */
	bool shell_status;
	bool stdout_taken; /* Send its standard output to standard error. */

	char *path;
	pid_t pid; /* 0 once it has been waited for */
	int socket;
	int wait_status;
	struct rusage usage;
};

/*
 * These three steps come in order, and each ends the tool if the command cannot
 * be executed. command_find() searches PATH, command_prepare() forks a child
 * that waits with this signal mask, and command_start() lets it execute.
 */
void command_find(struct command *command);
void command_prepare(struct command *command, const sigset_t *mask);
void command_start(struct command *command);

/* Collects the command's status, and returns whether it has ended. */
bool command_reap(struct command *command, bool block);
/* Returns the exit status, or 128 plus the signal that killed the command. */
int command_status(const struct command *command);

#endif /* TOOL_COMMAND_H */
