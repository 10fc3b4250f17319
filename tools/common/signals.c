// SPDX-License-Identifier: BSD-2-Clause
/* Blocks the signals that steer a run, and receives them with sigtimedwait(). */
#include <errno.h>
#include <time.h>
#include <unistd.h>

#include "signals.h"

/*
 * The signal behind signals_request_end(). SIGURG is ignored by default, so it
 * cannot kill the tool, and none of the tools' sockets raises it.
 */
#define END_REQUEST SIGURG

static void never_runs(int number)
{
	(void)number;
}

void signals_block(struct signals *signals)
{
	static const int numbers[] = { SIGINT,	SIGTERM, SIGCHLD,    SIGIO,
				       SIGUSR1, SIGUSR2, END_REQUEST };
	struct sigaction hangup;

	sigemptyset(&signals->taken);
	for (size_t i = 0; i < ARRAY_SIZE(numbers); i++)
		sigaddset(&signals->taken, numbers[i]);
	if (!sigaction(SIGHUP, NULL, &hangup) && hangup.sa_handler != SIG_IGN)
		sigaddset(&signals->taken, SIGHUP);
	sigprocmask(SIG_BLOCK, &signals->taken, &signals->before);

	/* The module sends SIGIO only to an owner that has a handler. */
	signal(SIGIO, never_runs);
	signal(SIGCHLD, SIG_DFL);
}

void signals_allow_ending(const struct signals *signals, bool allow)
{
	struct sigaction action;
	sigset_t ending;

	/*
	 * An ignored signal stays blocked. Unblocked it would be discarded,
	 * whereas blocked it stays pending and can still end the run.
	 */
	sigemptyset(&ending);
	for (int number = 1; number <= SIGSYS; number++)
		if (signal_ends_run(number) && number != END_REQUEST &&
		    sigismember(&signals->taken, number) &&
		    !sigaction(number, NULL, &action) &&
		    action.sa_handler != SIG_IGN)
			sigaddset(&ending, number);
	pthread_sigmask(allow ? SIG_UNBLOCK : SIG_BLOCK, &ending, NULL);
}

void signals_forget_pending(struct signals *signals)
{
	while (signals_wait(signals, 0))
		continue;
}

void signals_request_end(void)
{
	kill(getpid(), END_REQUEST);
}

int signals_wait(struct signals *signals, uint64_t deadline_ns)
{
	int number;

	do {
		uint64_t now_ns = monotonic_ns();
		uint64_t left_ns = deadline_ns > now_ns ? deadline_ns - now_ns :
							  0;
		const struct timespec left = {
			.tv_sec = (time_t)(left_ns / NSEC_PER_SEC),
			.tv_nsec = (long)(left_ns % NSEC_PER_SEC),
		};

		number = sigtimedwait(&signals->taken, &signals->latest,
				      deadline_ns == NEVER ? NULL : &left);
	} while (number < 0 && errno == EINTR);
	return number < 0 ? 0 : number;
}

bool signal_ends_run(int number)
{
	return number == SIGINT || number == SIGTERM || number == SIGHUP ||
	       number == END_REQUEST;
}

void signals_forward(const struct signals *signals,
		     const struct command *command)
{
	int number = signals->latest.si_signo;
	bool from_keyboard = number == SIGINT &&
			     signals->latest.si_code == SI_KERNEL;

	if (command->pid && !from_keyboard)
		kill(command->pid, number == END_REQUEST ? SIGINT : number);
}
