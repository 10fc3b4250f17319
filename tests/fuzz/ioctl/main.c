// SPDX-License-Identifier: BSD-2-Clause
/* The supervisor, which starts the rounds and reports on them. */
#include <fcntl.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include "fuzz.h"

#define JOBS_MAX 16

static const char usage[] =
	"usage: fuzz64 [-v] [-s SEED] [-n OPERATIONS] [-r ROUND] [-j JOBS]\n"
	"              [-t THREADS] [-x KIND] CGROUP\n"
	"Runs in the lab, through tests/guest/fuzz/ioctls.sh.\n"
	"  -v  name each operation before it is made\n"
	"  -n  go on until this many are made, and every kind has succeeded\n"
	"  -r  replay this round alone\n"
	"  -j  rounds at once, at most 16\n"
	"  -t  threads in a round, at most\n"
	"  -x  a kind that cannot succeed here\n";

static uint32_t goal = 10000, jobs = 3, next_round;
static const char *impossible = "";
static bool replays;

static void map_board(void)
{
	void *address = mmap(NULL, sizeof(*board), PROT_READ | PROT_WRITE,
			     MAP_SHARED, BOARD_FD, 0);

	REQUIRE(address != MAP_FAILED);
	board = address;
}

static _Noreturn void misused(void)
{
	fputs(usage, stderr);
	exit(64);
}

static uint32_t number(uint32_t least, uint32_t most)
{
	char *end;
	unsigned long long value = strtoull(optarg, &end, 10);

	if (*end || end == optarg || value < least || value > most)
		misused();
	return value;
}

static void parse_options(int argc, char **argv)
{
	int option;

	board->threads = 6;
	while ((option = getopt(argc, argv, "vs:n:r:j:t:x:")) != -1) {
		if (option == 'v')
			board->verbose = true;
		else if (option == 's')
			board->seed = number(0, UINT32_MAX);
		else if (option == 'n')
			goal = number(1, INT32_MAX);
		else if (option == 'r')
			next_round = number(0, UINT32_MAX);
		else if (option == 'j')
			jobs = number(1, JOBS_MAX);
		else if (option == 't')
			board->threads = number(1, 64);
		else if (option == 'x')
			impossible = optarg;
		else
			misused();
		replays |= option == 'r';
	}
	if (optind != argc - 1 || !getenv("LAB_MACHINE"))
		misused();
	REQUIRE(dup2(open(argv[optind], O_RDONLY | O_CLOEXEC), CGROUP_FD) >= 0);
}

static uint32_t operations_made(void)
{
	uint32_t total = 0;

	for (int kind = 0; kind < NR_DRAWN; kind++)
		total += board->outcomes[kind][SUCCEEDED] +
			 board->outcomes[kind][REFUSED];
	return total;
}

static const char *kind_without_success(void)
{
	for (int kind = 0; kind < NR_KINDS; kind++)
		if (!board->outcomes[kind][SUCCEEDED] &&
		    strcmp(kind_names[kind], impossible))
			return kind_names[kind];
	return NULL;
}

/* A short run goes on for a rare kind, so that luck does not decide it. */
static bool wants_more(void)
{
	uint32_t made = operations_made();

	return !board->failures &&
	       (made < goal || (kind_without_success() && made < 200000));
}

static pid_t start_round(uint32_t round)
{
	pid_t pid = fork();
	char text[16];

	REQUIRE(pid >= 0);
	if (pid)
		return pid;
	REQUIRE(!setpgid(0, 0));
	/* The kernel hangs up on a group that is left with a stopped member. */
	signal(SIGHUP, SIG_IGN);
	snprintf(text, sizeof(text), "%u", round);
	execl(round % 3 == 2 ? PROGRAM_32 : PROGRAM_64, "fuzz", "round", text,
	      NULL);
	fail("exec: %m");
}

/* Reaps a round or an orphan. False if there is none. */
static bool reap(pid_t *running)
{
	siginfo_t ended;
	int status;

	if (waitid(P_ALL, 0, &ended, WEXITED | WNOWAIT))
		return false;
	for (uint32_t job = 0; job < jobs; job++) {
		if (running[job] != ended.si_pid)
			continue;
		kill(-running[job], SIGKILL);
		running[job] = 0;
	}
	REQUIRE(waitpid(ended.si_pid, &status, 0) > 0);
	if (!ended_well(status)) {
		fprintf(stderr, "fuzz: before round %u, wait status %#x\n",
			next_round, status);
		BUMP(board->failures);
	}
	return true;
}

/* Enables what the rounds have disabled, and returns how many rows are taken. */
static int tidy_rows(void)
{
	int taken = 0;

	for (uint32_t row = 0; row < self.info.nr_rows; row++) {
		struct hwpmc_row_info info = { sizeof(info), .row = row };

		for (uint32_t cpu = 0; cpu < self.info.nr_cpus; cpu++) {
			struct hwpmc_row_admin admin = { sizeof(admin), cpu,
							 row, 0 };

			ioctl(DEVICE_FD, HWPMC_IOC_ROW_ADMIN, &admin);
		}
		REQUIRE(!ioctl(DEVICE_FD, HWPMC_IOC_ROW_INFO, &info));
		taken += info.disposition != HWPMC_DISP_FREE;
	}
	return taken;
}

static void run_rounds(void)
{
	pid_t running[JOBS_MAX] = { 0 };

	if (replays)
		running[0] = start_round(next_round);
	do {
		for (uint32_t job = 0; job < jobs; job++) {
			if (running[job] || replays || !wants_more())
				continue;
			if (next_round % 4 == 0)
				tidy_rows();
			running[job] = start_round(next_round++);
		}
	} while (reap(running));
}

static void report(void)
{
	printf("%-16s %9s %9s\n", "kind", "succeeded", "refused");
	/*
	 * After a failure the table is left out, so that the cause is easy to
	 * find.
	 */
	for (int kind = 0; kind < NR_KINDS && !board->failures; kind++)
		printf("%-16s %9u %9u\n", kind_names[kind],
		       board->outcomes[kind][SUCCEEDED],
		       board->outcomes[kind][REFUSED]);
	printf("seed %u: %u operations\n", board->seed, operations_made());
	fflush(stdout);
}

/* x86-64 puts the kernel's text somewhere in the last two gigabytes. */
static int32_t find_kernel_text(void)
{
	for (int32_t address = INT32_MIN;; address += 1 << 22) {
		struct hwpmc_kernel_symbol symbol = { sizeof(symbol),
						      .address = address };

		REQUIRE(address < 0);
		if (!ioctl(DEVICE_FD, HWPMC_IOC_KERNEL_SYMBOL, &symbol))
			return address;
	}
}

static int supervise(int argc, char **argv)
{
	REQUIRE(dup2(memfd_create("board", MFD_CLOEXEC), BOARD_FD) >= 0);
	REQUIRE(!ftruncate(BOARD_FD, sizeof(*board)));
	map_board();
	parse_options(argc, argv);
	board->supervisor = getpid();
	REQUIRE(!prctl(PR_SET_CHILD_SUBREAPER, 1));
	open_device();
	board->kernel_text = find_kernel_text();
	run_rounds();
	report();

	/* An owner that ends by exec is released in the background. */
	for (int tries = 0; tidy_rows(); usleep(10000))
		if (++tries == 6000)
			fail("counters are still taken");
	if (!board->failures && !replays && kind_without_success())
		fail("%s never succeeded", kind_without_success());
	return board->failures != 0;
}

/* After an exec, which may be set-uid. The device may have stayed open. */
static int idle(void)
{
	struct hwpmc_info info = { .size = sizeof(info) };

	work();
	return !ioctl(DEVICE_FD, HWPMC_IOC_INFO, &info);
}

int main(int argc, char **argv)
{
	if (getuid() != geteuid() || (argc == 2 && !strcmp(argv[1], "idle")))
		return idle();
	if (argc == 3 && !strcmp(argv[1], "round")) {
		map_board();
		run_round(strtoul(argv[2], NULL, 10));
	}
	return supervise(argc, argv);
}
