// SPDX-License-Identifier: BSD-2-Clause
/*
 * usage: crowd busy|stuck|mappings NUMBER
 *
 * Makes so many threads that never rest after a SIGUSR1, threads that wait for ever in
 * locked_out(), or executable mappings. Then it creates the file "ready", and goes
 * on for ever: beside mappings it is busy, and beside threads it wakes ten times a
 * second.
 */
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "spin.h"

#define STACK_BYTES (128 << 10)

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_barrier_t gate;

static void *busy(void *unused)
{
	pthread_barrier_wait(&gate);
	for (;;)
		spin(1000000);
	return unused;
}

__attribute__((noinline)) static void locked_out(void)
{
	pthread_mutex_lock(&lock);
	spin(2);
}

static void *stuck(void *unused)
{
	/* So that a copy of the stack is large. */
	volatile char ballast[16384];

	ballast[0] = 0;
	pthread_barrier_wait(&gate);
	locked_out();
	return ballast[0] ? NULL : unused;
}

static int make_threads(void *(*run)(void *), long count)
{
	pthread_attr_t small;
	pthread_t thread;
	sigset_t go;

	sigemptyset(&go);
	sigaddset(&go, SIGUSR1);
	pthread_sigmask(SIG_BLOCK, &go, NULL);
	pthread_attr_init(&small);
	pthread_attr_setstacksize(&small, STACK_BYTES);
	while (count--)
		if (pthread_create(&thread, &small, run, NULL))
			return -1;
	if (run == busy) {
		close(creat("ready", 0644));
		sigwaitinfo(&go, NULL);
	}
	pthread_barrier_wait(&gate);
	return 0;
}

/* Neighbours differ in their protection, or the kernel would merge them. */
static int make_mappings(long count)
{
	while (count--)
		if (mmap(NULL, 1, PROT_EXEC | (count % 2 ? PROT_READ : 0),
			 MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) == MAP_FAILED)
			return -1;
	return 0;
}

int main(int argc, char **argv)
{
	long count = argc == 3 ? strtol(argv[2], NULL, 10) : 0;
	int maps = count && !strcmp(argv[1], "mappings");

	if (!count)
		return 64;
	pthread_mutex_lock(&lock);
	pthread_barrier_init(&gate, NULL, maps ? 1 : count + 1);
	if (maps ? make_mappings(count) :
		   make_threads(strcmp(argv[1], "busy") ? stuck : busy, count))
		return 1;
	close(creat("ready", 0644));
	if (maps)
		busy(NULL);
	for (;;)
		usleep(100000);
}
