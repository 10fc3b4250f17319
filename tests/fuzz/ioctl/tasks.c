// SPDX-License-Identifier: BSD-2-Clause
/*
 * The fuzzer's operations on its own process, which affect the PMCs that follow
 * it.
 */
#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include "fuzz.h"

/* This program's ELF header. */
extern const char __ehdr_start[];

/* Keeps a child from being reaped, and its pid reused, while it is signalled. */
static pthread_mutex_t children_lock = PTHREAD_MUTEX_INITIALIZER;

static int try_open(void)
{
	int flags = O_RDWR | (one_in(2) ? O_NONBLOCK : 0), fd;

	faults_begin();
	fd = open(HWPMC_DEVICE, flags);
	faults_end();
	REQUIRE(fd >= 0 || errno == ENOMEM || errno == EDQUOT ||
		errno == EFAULT);
	return fd;
}

/*
 * Makes fd the device's descriptor. That closes the old one while other threads
 * may be using it.
 */
static void adopt(int fd)
{
	BUMP(self.resets_begun);
	REQUIRE(dup3(fd, DEVICE_FD, one_in(2) ? O_CLOEXEC : 0) == DEVICE_FD);
	BUMP(self.resets_ended);
	close(fd);
	self.owner = true;
}

void open_device(void)
{
	int fd;

	for (int tries = 0; (fd = try_open()) < 0; tries++) {
		REQUIRE(tries < 6000);
		usleep(tries < 10 ? 0 : 10000);
	}
	self.info.size = sizeof(self.info);
	REQUIRE(!ioctl(fd, HWPMC_IOC_INFO, &self.info));
	adopt(fd);
}

enum outcome do_reopen(void)
{
	int fd = try_open();

	if (fd < 0)
		return REFUSED;
	adopt(fd);
	return SUCCEEDED;
}

enum outcome do_close_copy(void)
{
	REQUIRE(!close(dup(DEVICE_FD)));
	return SUCCEEDED;
}

static __attribute__((noinline)) void descend(uint32_t depth, uint32_t rounds)
{
	if (depth)
		descend(depth - 1, rounds);
	else
		while (rounds--)
			__asm__ volatile("");
	__asm__ volatile("" : : : "memory");
}

void work(void)
{
	uint32_t depth = one_in(20) ? 600 : below(20);

	descend(depth, ONE_OF(100, 10000, 50000));
}

enum outcome do_work(void)
{
	char *page = fenced(FENCED_MAX);

	work();
	if (one_in(8)) {
		REQUIRE(!madvise(page, PAGE, MADV_DONTNEED));
		*page = 1;
	}
	return SUCCEEDED;
}

/* The module reads the build id of whatever is mapped as code. */
enum outcome do_map_code(void)
{
	uint32_t *header = memcpy(fenced(PAGE), __ehdr_start, PAGE);
	int fd = memfd_create("code", MFD_CLOEXEC);
	char *area, *code;

	for (uint32_t i = below(8); i; i--) {
		uint32_t at = below(200);

		header[at] = awkward();
	}
	REQUIRE(fd >= 0 && write(fd, header, PAGE) == PAGE);
	area = mmap(NULL, 2 * PAGE, PROT_READ | PROT_EXEC,
		    MAP_PRIVATE | (one_in(4) ? MAP_ANONYMOUS : 0), fd, 0);
	REQUIRE(area != MAP_FAILED);
	code = mremap(area, PAGE, PAGE, MREMAP_MAYMOVE | MREMAP_FIXED,
		      area + PAGE);
	REQUIRE(code != MAP_FAILED && !munmap(code, PAGE));
	close(fd);
	return SUCCEEDED;
}

enum outcome do_rename(void)
{
	uint32_t name[5] = { 0 };

	for (uint32_t i = below(5); i--;)
		name[i] = random32();
	REQUIRE(!prctl(PR_SET_NAME, name));
	/* A process that is not dumpable may not be watched. */
	REQUIRE(!prctl(PR_SET_DUMPABLE, !one_in(10)));
	return SUCCEEDED;
}

pthread_t start_thread(void *(*run)(void *), void *argument)
{
	pthread_t thread;
	int err = pthread_create(&thread, NULL, run, argument);

	/* The kernel refuses during another thread's exec, which will end us. */
	while (err == EAGAIN && LOAD(self.execs_begun))
		pause();
	errno = err;
	REQUIRE(!err);
	return thread;
}

static void *live_briefly(void *unused)
{
	pool_add(&self.threads, gettid());
	work();
	return unused;
}

enum outcome do_thread(void)
{
	pthread_t thread;

	if (self.child)
		return SKIPPED;
	thread = start_thread(live_briefly, NULL);
	REQUIRE(!(one_in(2) ? pthread_join(thread, NULL) :
			      pthread_detach(thread)));
	return SUCCEEDED;
}

void exec_something(void)
{
	static const char *const programs[] = { PROGRAM_32, PROGRAM_64,
						PROGRAM_SETUID };

	/* Like any signal, one that is on its way would outlast its handler. */
	signal(SIGIO, SIG_IGN);
	BUMP(self.execs_begun);
	execl(programs[below(COUNT_OF(programs))], "fuzz", "idle", NULL);
	fail("exec: %m");
}

/* It uses its parent's descriptor, and then stays as a target or leaves. */
static _Noreturn void be_child(bool execs)
{
	bool lingers = !execs && one_in(2), opens = one_in(4);
	uint32_t stream = random32();

	self.child = true;
	self.owner = false;
	self.resets_ended = self.resets_begun;
	self.children = (struct pool){ 0 };
	rings_forget();
	thread_forget();
	if (opens)
		open_device();
	operate(stream, 0, 40);
	if (execs)
		exec_something();
	if (!lingers)
		_exit(0);
	for (;;) {
		pause();
		work();
	}
}

/* What does not fit in the pool is left to the supervisor. */
static enum outcome spawn(bool execs)
{
	pid_t pid;

	if (self.child)
		return SKIPPED;
	pid = fork();
	REQUIRE(pid >= 0);
	if (!pid)
		be_child(execs);
	pool_add(&self.children, pid);
	return SUCCEEDED;
}

enum outcome do_fork(void)
{
	return spawn(false);
}

enum outcome do_exec(void)
{
	return spawn(true);
}

/* After an exec, a child has no handler for SIGUSR1. */
bool ended_well(int wait_status)
{
	return !wait_status || wait_status == SIGKILL || wait_status == SIGUSR1;
}

static enum outcome with_a_child(int signal_number, bool reaps)
{
	enum outcome outcome = SKIPPED;
	int status;
	pid_t pid;

	if (self.child)
		return SKIPPED;
	pthread_mutex_lock(&children_lock);
	pid = pool_pick(&self.children);
	if (pid)
		outcome = kill(pid, signal_number) ? REFUSED : SUCCEEDED;
	if (pid && reaps && waitpid(pid, &status, WNOHANG) == pid) {
		REQUIRE(ended_well(status));
		pool_remove(&self.children, pid);
	}
	pthread_mutex_unlock(&children_lock);
	return outcome;
}

enum outcome do_reap(void)
{
	return with_a_child(one_in(2) ? SIGKILL : 0, true);
}

enum outcome do_signal(void)
{
	if (one_in(2))
		return with_a_child(ONE_OF(SIGUSR1, SIGSTOP, SIGCONT, SIGCONT),
				    false);
	return tgkill(getpid(), pool_pick(&self.threads), SIGUSR1) ? REFUSED :
								     SUCCEEDED;
}

enum outcome do_affinity(void)
{
	uint32_t only = below(self.info.nr_cpus);
	bool all = one_in(2);
	cpu_set_t cpus;

	CPU_ZERO(&cpus);
	for (uint32_t cpu = 0; cpu < self.info.nr_cpus; cpu++)
		if (all || cpu == only)
			CPU_SET(cpu, &cpus);
	return sched_setaffinity(0, sizeof(cpus), &cpus) ? REFUSED : SUCCEEDED;
}

enum outcome do_cgroup(void)
{
	int fd = openat(CGROUP_FD,
			one_in(3) ? "../cgroup.procs" : "cgroup.procs",
			O_WRONLY | O_CLOEXEC);
	bool moved = fd >= 0 && write(fd, "0", 1) == 1;

	if (fd >= 0)
		close(fd);
	return moved ? SUCCEEDED : REFUSED;
}
