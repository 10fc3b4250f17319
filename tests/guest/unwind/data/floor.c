// SPDX-License-Identifier: BSD-2-Clause
/*
 * This library is preloaded, and puts a frame of its own beneath main and
 * beneath each thread. A module that lacks the library's table walks down to
 * that frame, and then captures the stack.
 */
#include <dlfcn.h>
#include <pthread.h>
#include <stdlib.h>

typedef int start_main_fn(void *main, int argc, char **argv, void *init,
			  void *fini, void *loader_fini, void *stack_end);
start_main_fn __libc_start_main;

int __libc_start_main(void *main, int argc, char **argv, void *init, void *fini,
		      void *loader_fini, void *stack_end)
{
	start_main_fn *next = dlsym(RTLD_NEXT, "__libc_start_main");

	return next(main, argc, argv, init, fini, loader_fini, stack_end);
}

struct task {
	void *(*run)(void *argument);
	void *argument;
};

static void *run_task(void *given)
{
	struct task task = *(struct task *)given;

	free(given);
	return task.run(task.argument);
}

int pthread_create(pthread_t *thread, const pthread_attr_t *attr,
		   void *(*start_routine)(void *), void *arg)
{
	__typeof__(pthread_create) *next = dlsym(RTLD_NEXT, "pthread_create");
	struct task *task = malloc(sizeof(*task));

	if (!task)
		abort();
	*task = (struct task){ start_routine, arg };
	return next(thread, attr, run_task, task);
}
