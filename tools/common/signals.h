/* SPDX-License-Identifier: BSD-2-Clause */
/* The signals that steer a run. They are blocked, and taken one at a time. */
#ifndef TOOL_SIGNALS_H
#define TOOL_SIGNALS_H

#include <signal.h>

#include "command.h"

#define NEVER UINT64_MAX

struct signals {
	sigset_t taken;
	sigset_t before; /* the mask that a command starts with */
	siginfo_t latest;
};

/* Call this before any thread starts, so that all threads inherit the mask. */
void signals_block(struct signals *signals);
/*
 * Lets SIGINT, SIGTERM and SIGHUP kill the tool, or blocks them again. Use it
 * around calls that may never return.
 */
void signals_allow_ending(const struct signals *signals, bool allow);
void signals_forget_pending(struct signals *signals);

/*
 * Ends the run as SIGINT does, but never kills the tool. Any thread may call
 * it.
 */
void signals_request_end(void);

/* Returns the next signal's number, or 0 at the deadline. */
int signals_wait(struct signals *signals, uint64_t deadline_ns);
bool signal_ends_run(int number);
/*
 * Passes the latest signal on to the command, unless the terminal sent it one
 * too.
 */
void signals_forward(const struct signals *signals,
		     const struct command *command);

#endif /* TOOL_SIGNALS_H */
