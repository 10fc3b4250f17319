// SPDX-License-Identifier: BSD-2-Clause
/*
 * An ordinary user's PMC stops following a target or a descendant at an exec that
 * gains privilege. Root's PMC goes on following it.
 * lab: amd-and-intel
 */
#include <sys/prctl.h>

#include "lib/user.h"

#define BEFORE (2 * MILLION)
#define AFTER  (20 * MILLION)
#define PERIOD 100000
/*
 * An allowance for the dynamic linker, in programs that the PMC goes on
 * following.
 */
#define LOADING MILLION

static const char *program;

static void run_program(void)
{
	spin(BEFORE);
	CHECK_OK(execl(program, program, "spin", NULL));
}

static void run_in_grandchild(void)
{
	run_in_child(run_program);
	spin(BEFORE);
}

static void hide(void)
{
	spin(BEFORE);
	CHECK_OK(prctl(PR_SET_DUMPABLE, 0));
	spin(AFTER);
}

static uint32_t counter, sampler;

static void measure(const char *path, void (*body)(void))
{
	struct child child;

	puts(program = path);
	child = hold_child(body);
	counter = dev_counter(HWPMC_F_DESCENDANTS);
	sampler = dev_allocate(instructions(
		SAMPLING, HWPMC_F_USER | HWPMC_F_DESCENDANTS, PERIOD));
	CHECK_OK(try_attach_with_proof(counter, child.pid));
	CHECK_OK(try_attach_with_proof(sampler, child.pid));
	dev_start(counter);
	dev_start(sampler);
	finish_child(child);
	reader_finish(sampler);
}

static void forget(void)
{
	dev_release(counter);
	reader_forget(sampler);
}

static void expect_denied(const char *path, void (*body)(void), long long count)
{
	measure(path, body);
	CHECK_COUNTED(counter, count);
	CHECK(dev_status(counter).status & HWPMC_STATUS_DENIED);
	CHECK_BETWEEN(seen.samples, count / PERIOD - 2,
		      count / PERIOD + count / BEFORE + 1);
	CHECK_EQUAL(seen.records[HWPMC_RECORD_DENIED], 1);
	CHECK_EQUAL(seen.records[HWPMC_RECORD_MAP] +
			    seen.records[HWPMC_RECORD_EXEC],
		    0);
	forget();
}

static void expect_followed(const char *path)
{
	measure(path, run_program);
	/* Shared mode may have to replace the counter, and says so. */
	CHECK_BETWEEN(dev_read(counter),
		      dev_status(counter).status & HWPMC_STATUS_GAP ?
			      BEFORE :
			      BEFORE + AFTER,
		      BEFORE + AFTER + LOADING);
	CHECK(!(dev_status(counter).status & HWPMC_STATUS_DENIED));
	CHECK_EQUAL(seen.records[HWPMC_RECORD_EXEC], 1);
	forget();
}

static void as_user(void)
{
	become_user(NOBODY);
	dev_open();
	reader_open(0);
	expect_followed("./plain");
	expect_denied("./set-uid", run_program, BEFORE);
	expect_denied("./set-gid", run_program, BEFORE);
	expect_denied("./capable", run_program, BEFORE);
	expect_denied("./unreadable", run_program, BEFORE);
	expect_denied("./set-uid", run_in_grandchild, 2 * BEFORE);

	measure("(no longer dumpable)", hide);
	CHECK_BETWEEN(seen.samples, BEFORE / PERIOD - 1, BEFORE / PERIOD + 1);
}

int main(int argc, char **argv)
{
	if (argc > 1) {
		spin(AFTER);
		return strcmp(argv[1], "spin") != 0;
	}
	lift_throttles();
	let_users_in();
	shell("set -e; self=/proc/$PPID/exe;"
	      "install -m 755 $self plain;"
	      "install -m 711 $self unreadable;"
	      "install -m 4755 -o 1 $self set-uid;"
	      "install -m 2755 $self set-gid;"
	      "install -m 755 $self capable;"
	      "setcap cap_net_raw=p capable");
	run_in_child(as_user);
	dev_open();
	reader_open(0);
	expect_followed("./set-uid");
	return 0;
}
