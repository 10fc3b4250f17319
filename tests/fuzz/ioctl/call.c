// SPDX-License-Identifier: BSD-2-Clause
/*
 * Makes the fuzzer's ioctls, often with a damaged argument, and checks what must
 * hold after every one.
 */
#include <fcntl.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <sys/mman.h>

#include "fuzz.h"

#define ARGUMENT_ROOM 1024
#define CANARY	      0xa5

/* A page for arguments, a hole, the memory for fenced(), and another hole. */
static __thread char *arena;
static __thread int fault_fd;
static __thread bool fault_armed;

static char *arena_page(int number)
{
	if (!arena) {
		arena = mmap(NULL, FENCED_MAX + 3 * PAGE,
			     PROT_READ | PROT_WRITE,
			     MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
		REQUIRE(arena != MAP_FAILED);
		REQUIRE(!mprotect(arena + PAGE, PAGE, PROT_NONE));
		REQUIRE(!mprotect(arena + 2 * PAGE + FENCED_MAX, PAGE,
				  PROT_NONE));
	}
	return arena + number * PAGE;
}

void *fenced(size_t bytes)
{
	return arena_page(2) + FENCED_MAX - bytes;
}

static void mask_signals(int how)
{
	sigset_t all;

	sigfillset(&all);
	REQUIRE(!sigprocmask(how, &all, NULL));
}

/* The file is there only in kernels with fault injection. */
void faults_begin(void)
{
	bool wanted = one_in(50);
	uint32_t nth = 1 + below(ONE_OF(4, 8, 32));
	char text[16];

	if (wanted && !fault_fd)
		fault_fd = open("/proc/thread-self/fail-nth",
				O_WRONLY | O_CLOEXEC);
	fault_armed = wanted && fault_fd > 0;
	if (!fault_armed)
		return;
	/* If the copy of a signal's frame failed, the kernel would kill us. */
	mask_signals(SIG_BLOCK);
	if (write(fault_fd, text, snprintf(text, sizeof(text), "%u", nth)) <
	    0) {
		fault_armed = false;
		mask_signals(SIG_UNBLOCK);
	}
}

void faults_end(void)
{
	int error = errno;

	if (!fault_armed)
		return;
	/* The write's own copy may be what fails, which disarms it too. */
	if (write(fault_fd, "0", 1) < 0)
		REQUIRE(errno == EFAULT || errno == ENOMEM);
	mask_signals(SIG_UNBLOCK);
	errno = error;
}

/* After a fork, the descriptor is that of the parent's thread. */
void thread_forget(void)
{
	fault_fd = 0;
}

static void damage(const struct call *call, uint32_t *words)
{
	uint32_t at = 1 + below(call->size / 4 - 1);
	uint32_t value = one_in(2) ? awkward() : words[at] ^ 1U << below(32);

	/* The module would rightly write wherever a pointer says. */
	if (call->pointer_at && at / 2 == call->pointer_at / 8)
		return;
	/* Amounts that are large but allowed only make the run slow. */
	if (at == call->amount_at / 4 && value > 1U << 18)
		value |= 1U << 31;
	words[at] = value;
}

static void check_errno(int error)
{
	static const int documented[] = {
		E2BIG,	EACCES, EBADF,	EBUSY,	EDQUOT,	    EEXIST,  EFAULT,
		EINTR,	EINVAL, EMFILE, ENODEV, EMSGSIZE,   ENOBUFS, ENOENT,
		ENOMEM, ENOSPC, ENXIO,	EPERM,	EOPNOTSUPP, ESRCH,
	};

	for (size_t i = 0; i < COUNT_OF(documented); i++)
		if (documented[i] == error)
			return;
	fail("undocumented errno %d", error);
}

static bool open_to_heirs(unsigned long request)
{
	return request == HWPMC_IOC_READ || request == HWPMC_IOC_START ||
	       request == HWPMC_IOC_STOP;
}

static int send(unsigned long request, void *address)
{
	int result;

	faults_begin();
	result = ioctl(DEVICE_FD, request, address);
	faults_end();
	if (result < 0) {
		check_errno(errno);
	} else if (!self.owner) {
		REQUIRE(open_to_heirs(request));
		tally(KIND_child_call, SUCCEEDED);
	}
	return result;
}

static int send_unreachable(const struct call *call, const uint32_t *words)
{
	uint32_t reachable = below(call->size / 4) * 4;
	char *place = arena_page(1) - reachable;

	memcpy(place, words, reachable);
	REQUIRE(send(call->request,
		     one_in(2) ? place : (void *)(intptr_t)ONE_OF(0, -PAGE)) <
		0);
	return -1;
}

int call_device(const struct call *call)
{
	uint32_t words[ARGUMENT_ROOM / 4] = { 0 }, size = call->size, length;
	unsigned char *place;
	bool excess = false;
	int result;

	memcpy(words, call->argument, call->size);
	for (int i = one_in(6) ? 1 + below(3) : 0; i; i--)
		damage(call, words);
	if (one_in(20)) {
		size = ONE_OF(below(size), size + below(64), size + 8,
			      awkward() | 2 * PAGE);
		excess = one_in(3) && size > call->size;
		words[call->size / 4] = excess;
	}
	words[0] = size;
	if (call->sent)
		memcpy(call->sent, words, call->size);
	if (one_in(50) && size == call->size)
		return send_unreachable(call, words);

	length = size > call->size && size < ARGUMENT_ROOM ? size : call->size;
	place = (unsigned char *)arena_page(1) - length - 8 - below(8);
	memcpy(place, words, length);
	memset(place + length, CANARY, 8);
	result = send(call->request, place);
	for (int i = 0; i < 8; i++)
		REQUIRE(place[length + i] == CANARY);
	REQUIRE(result < 0 || (size >= 8 && size <= PAGE && !excess));
	memcpy(call->argument, place, call->size);
	return result;
}

/* This also notices an ioctl that the module has gained and we have not. */
enum outcome do_no_such_ioctl(void)
{
	uint32_t first = KIND_no_such_ioctl, words[2] = { sizeof(words) };
	unsigned long request = ONE_OF(
		HWPMC_IOC(first), HWPMC_IOC(first + below(256 - first)),
		HWPMC_IOC(below(first)) ^ 1U << (_IOC_SIZESHIFT + below(16)));

	REQUIRE(ioctl(DEVICE_FD, request, words) < 0 && errno == ENOTTY);
	return SUCCEEDED;
}
