/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * The fuzzer of /dev/pmc. A run is a series of rounds; a round is a process,
 * whose threads each make a series of operations. Every choice follows from the
 * seed and from those three positions, so a replay differs only in how the
 * threads interleave.
 */
#ifndef FUZZ_H
#define FUZZ_H

#include <errno.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/types.h>
#include <unistd.h>

#include <hwpmc.h>

/* X(name, weight). The first list has the names of the ioctls. */
/* clang-format off */
#define FUZZ_IOCTLS(X)							\
	X(INFO, 150) X(ALLOCATE, 600) X(RELEASE, 250) X(ATTACH, 600)	\
	X(DETACH, 300) X(START, 700) X(STOP, 350) X(READ, 900)		\
	X(SET, 400) X(STATUS, 500) X(RINGS_CREATE, 150)			\
	X(RINGS_FLUSH, 200) X(RINGS_DESTROY, 15) X(SNAPSHOT, 100)	\
	X(IMAGE, 250) X(KERNEL_SYMBOL, 150) X(SOFT_EVENT, 200)		\
	X(ROW_INFO, 300) X(ROW_ADMIN, 100) X(STATS, 150) X(RDPMC, 250)	\
	X(EXCLUDE_THREAD, 40) X(UNWIND_TABLE, 250) X(UNWIND_PROCESS, 150) \
	X(GROUP, 500)
#define FUZZ_OTHERS(X)							\
	X(no_such_ioctl, 100) X(read_twice, 300) X(map_ring, 150)	\
	X(map_self, 40) X(reshape, 30) X(unmap, 20) X(poll, 300)	\
	X(drain, 500) X(scribble, 400) X(map_code, 30) X(rename, 40)	\
	X(work, 400) X(thread, 10) X(fork, 12) X(exec, 4) X(reap, 20)	\
	X(signal, 100) X(affinity, 60) X(cgroup, 2) X(close_copy, 80)	\
	X(reopen, 4)
/* These are not drawn, but counted where they happen. */
#define FUZZ_EVENTS(X)							\
	X(round_32_bit, 0) X(round_64_bit, 0) X(round_root, 0)		\
	X(round_user, 0) X(round_dropped, 0) X(round_namespace, 0)	\
	X(end_by_close, 0) X(end_by_exit, 0) X(end_by_exec, 0)		\
	X(end_by_kill, 0) X(child_call, 0) X(sample_read, 0)		\
	X(loss_read, 0) X(capture_read, 0)
/* clang-format on */
#define FUZZ_KINDS(X) FUZZ_IOCTLS(X) FUZZ_OTHERS(X) FUZZ_EVENTS(X)

#define FUZZ_ENUMERATOR(name, weight) KIND_##name,
enum kind {
	FUZZ_KINDS(FUZZ_ENUMERATOR) NR_KINDS
};
#define NR_DRAWN KIND_round_32_bit

enum outcome {
	SUCCEEDED,
	REFUSED,
	SKIPPED /* there was nothing to do it to */
};

/* Shared by all processes of a run, of either width. */
struct board {
	uint32_t seed;
	uint32_t threads; /* at most */
	uint32_t verbose;
	int32_t supervisor;
	int32_t kernel_text; /* an address, if sign-extended */
	uint32_t failures;
	uint32_t outcomes[NR_KINDS][SKIPPED];
};

/* Descriptors that every process has. */
#define BOARD_FD  100
#define CGROUP_FD 101
#define DEVICE_FD 102

/* In the working folder. */
#define PROGRAM_32     "./fuzz32"
#define PROGRAM_64     "./fuzz64"
#define PROGRAM_SETUID "./fuzz-setuid"

#define PAGE 4096

/* Values that are worth trying again. Threads race for them on purpose. */
#define POOL_SIZE 8
struct pool {
	uint32_t values[POOL_SIZE];
};

struct process {
	uint32_t round;
	bool privileged;
	bool was_privileged;
	bool in_namespace;
	bool owner; /* of DEVICE_FD */
	bool child; /* of the round's process */
	bool scribbles;
	struct hwpmc_info info;
	uint32_t map_bytes;
	uint32_t execs_begun;
	/* Of calls that may take a count back. */
	uint32_t resets_begun;
	uint32_t resets_ended;
	struct pool handles, images, threads, children;
};

extern struct board *board;
extern struct process self;

#define COUNT_OF(array) (sizeof(array) / sizeof(*(array)))
#define LOAD(place)	__atomic_load_n(&(place), __ATOMIC_SEQ_CST)
#define BUMP(place)	__atomic_fetch_add(&(place), 1, __ATOMIC_SEQ_CST)
#define SWAP(place, to) __atomic_exchange_n(&(place), to, __ATOMIC_SEQ_CST)

/* operation.c */
extern const char *const kind_names[];
void position(uint32_t thread, uint32_t step);
void operate(uint32_t thread, uint32_t first_step, uint32_t steps);
void tally(enum kind kind, enum outcome outcome);
_Noreturn void fail(const char *format, ...)
	__attribute__((format(printf, 1, 2)));
#define REQUIRE(condition) \
	((condition) ? (void)0 : fail("not true: %s (%m)", #condition))

uint32_t random32(void);
uint32_t below(uint32_t limit);
bool one_in(uint32_t chances);
uint32_t awkward(void);
#define ONE_OF(...)                                   \
	({                                            \
		int64_t choices_[] = { __VA_ARGS__ }; \
		choices_[below(COUNT_OF(choices_))];  \
	})
void pool_add(struct pool *pool, uint32_t value);
void pool_remove(struct pool *pool, uint32_t value);
uint32_t pool_pick(const struct pool *pool);

/* call.c */
struct call {
	unsigned long request;
	void *argument; /* on return, as the module left it */
	void *sent; /* optional: gets what the module was given */
	uint32_t size;
	uint32_t pointer_at; /* an offset that is not to be damaged, or 0 */
	uint32_t amount_at; /* that of a number of bytes or rows, or 0 */
};

int call_device(const struct call *call);
/* Memory of the calling thread that ends where a hole begins. */
void *fenced(size_t bytes);
#define FENCED_MAX (16 * PAGE)
/* Between these two, one of the kernel's own allocations or copies may fail. */
void faults_begin(void);
void faults_end(void);
void thread_forget(void);

/* rings.c */
void learn_from(const void *records, uint32_t bytes);
void rings_forget(void);

/* round.c */
_Noreturn void run_round(uint32_t round);

/* tasks.c */
void open_device(void);
void work(void);
bool ended_well(int wait_status);
pthread_t start_thread(void *(*run)(void *), void *argument);
_Noreturn void exec_something(void);

#define FUZZ_PROTOTYPE(name, weight) enum outcome do_##name(void);
FUZZ_IOCTLS(FUZZ_PROTOTYPE)
FUZZ_OTHERS(FUZZ_PROTOTYPE)

#endif /* FUZZ_H */
