// SPDX-License-Identifier: BSD-2-Clause
/*
 * usage: shapes ROUNDS SHAPE...
 * Spends its time at the bottom of stacks of known shapes, with no frame
 * pointers.
 */
#include <alloca.h>
#include <err.h>
#include <pthread.h>
#include <signal.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define FRAME static __attribute__((noipa))
#define PAGE  4096
/* Keeps an object on the stack, and the call before it from being a jump. */
#define KEEP(object) __asm__ volatile("" : : "r"(object) : "memory")

#ifdef __aarch64__
#define ask_vdso() \
	clock_gettime(CLOCK_MONOTONIC_COARSE, &(struct timespec){ 0 })
/* stp x29, x30, [sp, -32]!; mov x29, sp; blr x0; ldp x29, x30, [sp], 32; ret */
static const uint32_t jit_code[] = { 0xa9be7bfd, 0x910003fd, 0xd63f0000,
				     0xa8c27bfd, 0xd65f03c0 };
#define SPIN_WITH_STACK \
	"mov x9, sp; mov sp, %1; 1: subs %0, %0, 1; b.ne 1b; mov sp, x9"
#define SPIN_CLOBBERS \
	"cc", "x9", "x30" /* so that it saves its return address */
#else
#define ask_vdso()	time(NULL)
/* push %rbp; mov %rsp, %rbp; call *%rdi; pop %rbp; ret */
static const uint8_t jit_code[] = { 0x55, 0x48, 0x89, 0xe5,
				    0xff, 0xd7, 0x5d, 0xc3 };
#define SPIN_WITH_STACK "xchg %1, %%rsp; 1: dec %0; jnz 1b; xchg %1, %%rsp"
#define SPIN_CLOBBERS	"cc"
#endif

static long rounds;
static volatile size_t odd_size = 100;

FRAME void leaf(void)
{
	for (long i = 0; i < rounds; i++)
		KEEP(i);
}

FRAME void descend(int depth)
{
	char room[1024];

	if (depth > 1)
		descend(depth - 1);
	else
		leaf();
	KEEP(room);
}

FRAME void deep(void)
{
	descend(200);
	KEEP(0);
}

FRAME void large(void)
{
	char room[300 * 1024];

	leaf();
	KEEP(room);
}

FRAME void realigned(void)
{
	char aligned[64] __attribute__((aligned(64)));
	char varying[odd_size];

	leaf();
	KEEP(aligned);
	KEEP(varying);
}

/* Its frame is found through rbp, which its callee must give back. */
FRAME void allocating(void)
{
	void *room = alloca(odd_size);

	realigned();
	KEEP(room);
}

FRAME void handler(int number)
{
	leaf();
	KEEP(number);
}

FRAME void signalled(void)
{
	signal(SIGUSR1, handler);
	raise(SIGUSR1);
	KEEP(0);
}

FRAME void *in_thread(void *unused)
{
	leaf();
	KEEP(unused);
	return NULL;
}

FRAME void threaded(void)
{
	pthread_t thread;

	if (pthread_create(&thread, NULL, in_thread, NULL) ||
	    pthread_join(thread, NULL))
		errx(1, "thread");
}

FRAME void vforking(void)
{
	/* NOLINTNEXTLINE(clang-analyzer-security.insecureAPI.vfork) */
	if (!vfork())
		_exit(0);
	wait(NULL);
}

FRAME void forking(void)
{
	if (!fork()) {
		leaf();
		_exit(0);
	}
	wait(NULL);
	KEEP(0);
}

FRAME void in_vdso(void)
{
	for (long i = 0; i <= rounds / 8; i++)
		ask_vdso();
}

FRAME void in_syscall(void)
{
	for (long i = 0; i <= rounds / 64; i++)
		getppid();
}

static void *map(int protection)
{
	void *page = mmap(NULL, PAGE, protection, MAP_PRIVATE | MAP_ANONYMOUS,
			  -1, 0);

	if (page == MAP_FAILED)
		err(1, "mmap");
	return page;
}

FRAME void in_fault(void)
{
	char *page = map(PROT_READ | PROT_WRITE);

	for (long i = 0; i <= rounds / 2048; i++) {
		*(volatile char *)page = 1;
		madvise(page, PAGE, MADV_DONTNEED);
	}
}

typedef void caller_fn(void (*callee)(void));

static caller_fn *emit(void)
{
	char *code = map(PROT_READ | PROT_WRITE | PROT_EXEC);

	memcpy(code, jit_code, sizeof(jit_code));
	__builtin___clear_cache(code, code + sizeof(jit_code));
	return (caller_fn *)code;
}

FRAME void jitted(void)
{
	emit()(leaf);
	KEEP(0);
}

FRAME void moving(void)
{
	long all = rounds;

	rounds /= 64;
	for (int i = 0; i < 32; i++) {
		caller_fn *code = emit();

		code(leaf);
		code = mremap(code, PAGE, PAGE, MREMAP_MAYMOVE | MREMAP_FIXED,
			      map(PROT_NONE));
		code(leaf);
		munmap(code, PAGE);
	}
	rounds = all;
}

FRAME void spin_with_stack(uintptr_t pointer)
{
	long count = rounds / 4 + 1;

	__asm__ volatile(SPIN_WITH_STACK
			 : "+r"(count), "+r"(pointer)
			 :
			 : SPIN_CLOBBERS);
}

FRAME void garbage(void)
{
	char *zeros = map(PROT_READ | PROT_WRITE);
	const uintptr_t pointers[] = { 0,
				       0x123,
				       (uintptr_t)zeros,
				       (uintptr_t)map(PROT_NONE),
				       0x7ffffffffff8,
				       0xdeadbeefdeadbee8,
				       0xffffffff81000000,
				       UINTPTR_MAX - 7 };

	*zeros = 0;
	for (size_t i = 0; i < sizeof(pointers) / sizeof(*pointers); i++)
		spin_with_stack(pointers[i]);
}

#define SHAPE(name)         \
	{                   \
#name, name \
	}

static const struct shape {
	const char *name;
	void (*run)(void);
} shapes[] = {
	SHAPE(deep),	   SHAPE(large),    SHAPE(allocating), SHAPE(signalled),
	SHAPE(threaded),   SHAPE(vforking), SHAPE(forking),    SHAPE(in_vdso),
	SHAPE(in_syscall), SHAPE(in_fault), SHAPE(jitted),     SHAPE(moving),
	SHAPE(garbage),	   { NULL, NULL },
};

int main(int argc, char **argv)
{
	if (argc < 2)
		errx(2, "usage: shapes ROUNDS SHAPE...");
	rounds = atol(argv[1]);
	for (int i = 2; i < argc; i++) {
		const struct shape *shape = shapes;

		if (!strcmp(argv[i], "exec")) {
			execv(argv[i + 1], argv + i + 1);
			err(1, "%s", argv[i + 1]);
		}
		while (shape->name && strcmp(shape->name, argv[i]) != 0)
			shape++;
		if (!shape->name)
			errx(2, "no shape %s", argv[i]);
		shape->run();
	}
	return 0;
}
