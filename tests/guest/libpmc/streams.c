// SPDX-License-Identifier: BSD-2-Clause
/*
 * A log can go into a pipe or a socket that the owner itself reads, and a write
 * that fails is reported.
 * lab: each-mode
 */
#include "lib/helpers.h"

#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>

/* These records are several times what a pipe or a socket holds. */
#define NR_RECORDS 30000

static volatile sig_atomic_t nr_signals;

static void count_signal(int number)
{
	nr_signals += number == SIGIO;
}

static void write_records(int count)
{
	for (int i = 1; i <= count; i++)
		PMC_OK(pmc_writelog(i));
}

/* No call may wait for the reader, and a child must not hold the end open. */
static void read_own_stream(const int ends[2])
{
	pmc_id_t id = new_sampler(0, 100000);
	struct log_totals totals;
	struct child child;

	PMC_OK(pmc_configure_logfile(ends[1]));
	close(ends[1]);
	child = hold_child(spin_a_million);
	write_records(NR_RECORDS);
	PMC_OK(pmc_flush_logfile());
	measure_spin(id, MILLION);
	PMC_OK(pmc_configure_logfile(-1));

	totals = read_log(ends[0], NULL);
	CHECK_EQUAL(totals.records[PMCLOG_RECORD_USERDATA], NR_RECORDS);
	CHECK_EQUAL(totals.userdata, NR_RECORDS);
	CHECK_BETWEEN(totals.records[HWPMC_RECORD_SAMPLE], 9, 11);
	CHECK_EQUAL(totals.last_type, PMCLOG_RECORD_CLOSE);
	PMC_OK(pmc_wait_logfile());
	PMC_OK(pmc_release(id));
	finish_child(child);
	close(ends[0]);
}

static int slow_pipe[2];

static void exit_with_backlog(void)
{
	PMC_OK(pmc_configure_logfile(slow_pipe[1]));
	write_records(NR_RECORDS);
}

static void read_late(void)
{
	close(slow_pipe[1]);
	usleep(300000);
	CHECK_EQUAL(read_log(slow_pipe[0], NULL).userdata, NR_RECORDS);
}

static void exit_waits_for_reader(void)
{
	struct child reader, writer;

	CHECK_OK(pipe(slow_pipe));
	reader = hold_child(read_late);
	writer = hold_child(exit_with_backlog);
	close(slow_pipe[1]);
	CHECK_OK(write(writer.gate, "", 1));
	finish_child(reader);
	CHECK_OK(waitpid(writer.pid, NULL, 0));
}

#define NR_PAST_BACKLOG 200000 /* more than the 4 MiB that the thread holds */

static void flush_and_crash(void)
{
	PMC_OK(pmc_configure_logfile(slow_pipe[1]));
	write_records(NR_PAST_BACKLOG);
	PMC_OK(pmc_flush_logfile());
	PMC_OK(pmc_writelog(0));
	PMC_OK(pmc_flush_logfile());
	raise(SIGSTOP);
	PMC_OK(pmc_wait_logfile());
	_exit(0);
}

static void wait_covers_late_flush(void)
{
	struct log_totals totals;
	struct child writer;

	CHECK_OK(pipe(slow_pipe));
	writer = hold_child(flush_and_crash);
	close(slow_pipe[1]);
	CHECK_OK(write(writer.gate, "", 1));
	CHECK_OK(waitpid(writer.pid, NULL, WUNTRACED));
	CHECK_OK(kill(writer.pid, SIGCONT));
	totals = read_log(slow_pipe[0], NULL);
	CHECK_EQUAL(totals.records[PMCLOG_RECORD_USERDATA],
		    NR_PAST_BACKLOG + 1);
	CHECK_EQUAL(totals.records[PMCLOG_RECORD_CLOSE], 0);
	CHECK_OK(waitpid(writer.pid, NULL, 0));
}

/* SIGPIPE, SIGXFSZ and SIGIO all have their default actions here. */
static void closed_pipe(void)
{
	int ends[2];

	CHECK_OK(pipe(ends));
	PMC_OK(pmc_configure_logfile(ends[1]));
	close(ends[0]);
	write_records(1);
	PMC_FAILS(pmc_flush_logfile(), EPIPE, "reader");
	PMC_FAILS(pmc_close_logfile(), EPIPE, "reader");
	PMC_FAILS(pmc_wait_logfile(), EPIPE, "reader");
	PMC_OK(pmc_configure_logfile(-1));
}

static void size_limit(void)
{
	struct rlimit limit = { 1000, 1000 };

	CHECK_OK(setrlimit(RLIMIT_FSIZE, &limit));
	start_log("log", NULL);
	write_records(100);
	PMC_FAILS(pmc_configure_logfile(-1), EFBIG, "make room");
	CHECK_BETWEEN(read_log_file("log", NULL).userdata, 30, 37);
}

static void full_disk(void)
{
	signal(SIGIO, count_signal);
	start_log("/dev/full", NULL);
	PMC_FAILS(pmc_flush_logfile(), ENOSPC, "make room");
	CHECK_EQUAL(nr_signals, 1);
}

int main(void)
{
	int ends[2];

	lift_throttles();
	CHECK_OK(pipe(ends));
	read_own_stream(ends);
	CHECK_OK(socketpair(AF_UNIX, SOCK_STREAM, 0, ends));
	read_own_stream(ends);
	exit_waits_for_reader();
	wait_covers_late_flush();
	run_in_child(closed_pipe);
	run_in_child(size_limit);
	run_in_child(full_disk);
	return 0;
}
