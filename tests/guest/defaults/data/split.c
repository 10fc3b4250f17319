// SPDX-License-Identifier: BSD-2-Clause
/*
 * usage: split phases|loop|threads|children PERCENT MILLIONS [NUMBER]
 *
 * Runs so many million instructions, PERCENT of them in first() and the rest in
 * second(): one after the other; in a loop of exactly NUMBER instructions; or with
 * first() in NUMBER short threads or children.
 */
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

/* Each of the two runs twice its argument and two more instructions. */
void first(long halves);
void second(long unused, long halves);
/* A round runs four instructions beside theirs. */
void rounds(long first_halves, long second_halves, long count);

#define FUNCTION(name, body)                                         \
	".globl " name "; .type " name ", @function\n" name          \
	": .cfi_startproc\n" body "; ret\n.cfi_endproc; .size " name \
	", . - " name "\n"

__asm__(".text\n" FUNCTION("first", "mov %rdi, %rax; 1: dec %rax; jnz 1b")
		FUNCTION("second", "mov %rsi, %rax; 1: dec %rax; jnz 1b")
			FUNCTION(
				"rounds",
				"1: call first; call second; dec %rdx; jnz 1b"));

static long first_halves;

static void *run_first(void *unused)
{
	first(first_halves);
	return unused;
}

static int run_first_apart(const char *shape)
{
	pthread_t thread;
	pid_t child;

	if (!strcmp(shape, "threads"))
		return pthread_create(&thread, NULL, run_first, NULL) ||
		       pthread_join(thread, NULL);
	child = fork();
	if (!child)
		_exit(!!run_first(NULL));
	return waitpid(child, NULL, 0) < 0;
}

int main(int argc, char **argv)
{
	long total, number, length;

	if (argc < 4)
		return 64;
	total = strtol(argv[3], NULL, 10) * 1000000;
	number = argc > 4 ? strtol(argv[4], NULL, 10) : 1;
	length = strcmp(argv[1], "loop") ? total / number : number;
	first_halves = (length - 8) * strtol(argv[2], NULL, 10) / 200;
	if (!strcmp(argv[1], "phases") || !strcmp(argv[1], "loop")) {
		rounds(first_halves, length / 2 - 4 - first_halves,
		       total / length);
		return 0;
	}
	for (long i = 0; i < number; i++) {
		if (run_first_apart(argv[1]))
			return 1;
		second(0, length / 2 - first_halves);
	}
	return 0;
}
