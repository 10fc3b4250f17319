// SPDX-License-Identifier: BSD-2-Clause
/*
 * Runs one round of the fuzzer: chooses its user, starts its threads, and ends
 * it.
 */
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include "fuzz.h"

#define STEPS	      1200 /* of all threads together */
#define STEPS_AS_ROOT 100
#define FIRST_UID     60000
#define SETUP	      UINT32_MAX /* as a thread's number */

static uint32_t nr_threads, last_thread;

static void ignore(int signal_number)
{
	(void)signal_number;
}

static void become_user(void)
{
	uid_t id = FIRST_UID + self.round % 2;

	REQUIRE(!setresgid(id, id, id) && !setresuid(id, id, id));
	REQUIRE(!prctl(PR_SET_DUMPABLE, 1));
	self.privileged = false;
}

/*
 * In a new user namespace the process has every capability, and the module may
 * honour none of them.
 */
static void enter_namespaces(void)
{
	int status;
	pid_t pid;

	REQUIRE(!unshare(CLONE_NEWUSER | CLONE_NEWPID));
	self.in_namespace = true;
	pid = fork();
	REQUIRE(pid >= 0);
	if (!pid)
		return;
	REQUIRE(waitpid(pid, &status, 0) == pid && !status);
	_exit(0);
}

static void take_identity(enum kind identity)
{
	self.was_privileged = self.privileged = identity == KIND_round_root ||
						identity == KIND_round_dropped;
	if (!self.privileged)
		become_user();
	if (identity == KIND_round_namespace)
		enter_namespaces();
	open_device();
	if (identity == KIND_round_dropped) {
		operate(SETUP, 1, STEPS_AS_ROOT);
		become_user();
	}
	tally(identity, SUCCEEDED);
}

/* The other threads are usually in the middle of something. */
static _Noreturn void end_round(void)
{
	enum kind ending = KIND_end_by_close + below(4);

	/* The first process of a pid namespace cannot kill itself. */
	if (ending == KIND_end_by_kill && self.in_namespace)
		ending = KIND_end_by_exit;
	tally(ending, SUCCEEDED);
	if (ending == KIND_end_by_close)
		do_reopen();
	else if (ending == KIND_end_by_exec)
		exec_something();
	else if (ending == KIND_end_by_kill)
		kill(getpid(), SIGKILL);
	_exit(0);
}

static void *run_thread(void *argument)
{
	uint32_t number = (uintptr_t)argument, steps = STEPS / nr_threads;

	pool_add(&self.threads, gettid());
	operate(number, 0, number == last_thread ? steps : 2 * steps);
	if (number == last_thread)
		end_round();
	return NULL;
}

void run_round(uint32_t round)
{
	struct sigaction action = { .sa_handler = ignore };

	self.round = round;
	position(SETUP, 0);
	self.scribbles = one_in(3);
	nr_threads = 1 + below(board->threads);
	last_thread = below(nr_threads);
	REQUIRE(!sigaction(SIGUSR1, &action, NULL));
	if (one_in(2))
		REQUIRE(!sigaction(SIGIO, &action, NULL));
	tally(sizeof(long) == 4 ? KIND_round_32_bit : KIND_round_64_bit,
	      SUCCEEDED);
	take_identity(ONE_OF(KIND_round_root, KIND_round_root, KIND_round_root,
			     KIND_round_user, KIND_round_user,
			     KIND_round_dropped, KIND_round_namespace));

	for (uintptr_t number = 1; number < nr_threads; number++)
		start_thread(run_thread, (void *)number);
	run_thread(0);
	/* The process goes on without its leader. */
	pthread_exit(NULL);
}
