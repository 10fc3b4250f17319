// SPDX-License-Identifier: BSD-2-Clause
/* Implements the helpers for processes and settings that guest.h declares. */
#include "guest.h"

#include <grp.h>
#include <linux/perf_event.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>

/*
 * With line buffering, a failure loses no earlier output, and a fork repeats
 * none.
 */
__attribute__((constructor)) static void unbuffer(void)
{
	setlinebuf(stdout);
}

struct child hold_child(void (*body)(void))
{
	struct child child;
	int gate[2];
	char byte;

	CHECK_OK(pipe(gate));
	CHECK_OK(child.pid = fork());
	if (!child.pid) {
		CHECK_OK(prctl(PR_SET_PDEATHSIG, SIGKILL));
		close(gate[1]);
		if (read(gate[0], &byte, 1) == 1)
			body();
		exit(0);
	}
	close(gate[0]);
	child.gate = gate[1];
	return child;
}

void let_go(struct child child)
{
	CHECK_OK(write(child.gate, "", 1));
	close(child.gate);
}

void reap(pid_t pid)
{
	int status;

	CHECK_OK(TEMP_FAILURE_RETRY(waitpid(pid, &status, 0)));
	CHECK_EQUAL(status, 0);
}

void finish_child(struct child child)
{
	let_go(child);
	reap(child.pid);
}

void run_in_child(void (*body)(void))
{
	finish_child(hold_child(body));
}

void kill_child(pid_t pid)
{
	int status;

	CHECK_OK(kill(pid, SIGKILL));
	CHECK_OK(waitpid(pid, &status, 0));
	CHECK_EQUAL(status, SIGKILL);
}

void spin_a_million(void)
{
	spin(MILLION);
}

void spin_forever(void)
{
	for (;;)
		spin_a_million();
}

void pin_to(int cpu)
{
	cpu_set_t cpus;

	CPU_ZERO(&cpus);
	CPU_SET(cpu, &cpus);
	CHECK_OK(sched_setaffinity(0, sizeof(cpus), &cpus));
}

void take_priority(void)
{
	CHECK_OK(sched_setscheduler(0, SCHED_FIFO, &(struct sched_param){ 1 }));
}

void become_user(uid_t id)
{
	CHECK_OK(setgroups(0, NULL));
	CHECK_OK(setresgid(id, id, id));
	CHECK_OK(setresuid(id, id, id));
	/*
	 * A change of user clears this flag, and the exec after a login sets it
	 * again.
	 */
	CHECK_OK(prctl(PR_SET_DUMPABLE, 1));
}

long long clock_ns(clockid_t clock)
{
	struct timespec now;

	CHECK_OK(clock_gettime(clock, &now));
	return now.tv_sec * 1000 * MILLISECOND + now.tv_nsec;
}

void *shared_memory(size_t bytes)
{
	void *memory = mmap(NULL, bytes, PROT_READ | PROT_WRITE,
			    MAP_SHARED | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);

	CHECK(memory != MAP_FAILED);
	return memory;
}

void shell(const char *command)
{
	if (system(command))
		FAIL("failed: %s", command);
}

void write_text(const char *path, const char *text)
{
	int fd = open(path, O_WRONLY);

	if (fd < 0 || write(fd, text, strlen(text)) < 0)
		FAIL("writing %s to %s: %m", text, path);
	close(fd);
}

const char *read_text(const char *path)
{
	static char text[16384];
	FILE *file = fopen(path, "r");

	if (!file)
		FAIL("%s: %m", path);
	text[fread(text, 1, sizeof(text) - 1, file)] = '\0';
	fclose(file);
	return text;
}

/* Whether the test runs on the user's own machine, under `make test-native`. */
static bool is_native(void)
{
	return !strcmp(getenv("LAB_MACHINE") ?: "", "native");
}

/*
 * Returns only in a new child, where the test goes on. The parent waits for it,
 * writes the text to the path, or runs it as a command if there is no path, and exits
 * as the child did.
 */
static void undo_at_end(const char *path, const char *text)
{
	int status;
	pid_t pid;

	if (is_native())
		FAIL("a native test may not change the system");
	CHECK_OK(pid = fork());
	if (!pid)
		return;
	CHECK_OK(waitpid(pid, &status, 0));
	if (path)
		write_text(path, text);
	else
		shell(text);
	exit(WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status));
}

void shell_at_end(const char *command)
{
	undo_at_end(NULL, command);
}

void change_setting(const char *path, const char *value)
{
	undo_at_end(path, read_text(path));
	write_text(path, value);
}

void load_test_module(void)
{
	shell("insmod \"$HWPMC_TEST_KMODS/hwpmc_test.ko\"");
	shell_at_end("[ ! -e " TEST_MODULE " ] || rmmod hwpmc_test");
}

void let_users_in(void)
{
	shell_at_end("chmod 600 /dev/pmc");
	shell("chmod 666 /dev/pmc");
	if (check_expect_direct())
		change_setting(PARAMETERS "mode", "direct");
}

void lift_kernel_throttle(void)
{
	change_setting("/proc/sys/kernel/perf_event_max_sample_rate", "100000");
	change_setting("/proc/sys/kernel/perf_cpu_time_max_percent", "0");
}

void lift_throttles(void)
{
	if (is_native())
		return;
	change_setting("/proc/sys/kernel/perf_event_max_sample_rate",
		       "10000000");
	change_setting("/proc/sys/kernel/perf_cpu_time_max_percent", "0");
	change_setting(PARAMETERS "max_sample_percent", "75");
}

int perf_open(pid_t pid, int cpu, bool pinned)
{
	struct perf_event_attr attr = {
		.size = sizeof(attr),
		.config = PERF_COUNT_HW_INSTRUCTIONS,
		.exclude_kernel = 1,
		.pinned = pinned,
	};

	return syscall(SYS_perf_event_open, &attr, pid, cpu, -1, 0);
}
