// SPDX-License-Identifier: BSD-2-Clause
/*
 * With a ring of one page, samples delivered + lost = overflows, no stack is
 * torn, and the records that explain samples still find room.
 * lab: amd-and-intel k8 zen4 late-nmi arm* big-little-* k7-* p6-*
 * lab: hybrid hybrid-shared nehalem
 */
#include <poll.h>
#include <sys/param.h>
#include <sys/wait.h>

#include "guest.h"
#include "reader.h"

/* Emulated, a deep walk on 32-bit Arm is slow enough to be throttled. */
#ifdef __arm__
#define PERIOD 1000000
#else
#define PERIOD 100000
#endif
#define NR_PERIODS 500
#define DEPTH	   21

#define MSR_LAB_OVERFLOWS 0x4c414203

#if defined(__x86_64__) || defined(__i386__)
#define HAS_TALLY true
#else
#define HAS_TALLY false
#endif

static long long nr_whole, nr_unplaced;
static volatile bool
	*wants_more; /* set until the reader has had enough samples */

BOUNDED(innermost) static void work(void)
{
	/* This makes the compiler give a leaf its frame. */
	void *volatile frame = __builtin_frame_address(0);

	for (int i = 0; i < 100 && (!i || *wants_more); i++)
		spin(NR_PERIODS * PERIOD);
	(void)frame;
}

BOUNDED(middle) static void descend(int depth)
{
	if (depth > 1)
		descend(depth - 1);
	else
		work();
	__asm__ volatile("");
}

BOUNDED(outermost) static void target(void)
{
	descend(DEPTH);
	if (!fork()) {
		execl("/proc/self/exe", "again", "exit", NULL);
		_exit(1);
	}
	wait(NULL);
}

static void check_stack(const struct hwpmc_record_sample *sample)
{
	const uint64_t *frames = sample_frames(sample);

	nr_unplaced += !frames[0] && sample->flags & HWPMC_SAMPLE_BROKEN;
	if (!INSIDE(innermost, frames[0]))
		return;
	CHECK(sample->nr_user > DEPTH + 1);
	for (int i = 1; i <= DEPTH; i++)
		CHECK(INSIDE(middle, frames[i]));
	CHECK(INSIDE(outermost, frames[DEPTH + 1]));
	nr_whole++;
}

/* Returns the overflows on CPU 1, as the emulated x86 PMU has counted them. */
static long long model_overflows(void)
{
	int fd = open("/dev/cpu/1/msr", O_RDONLY);
	long long tally;

	CHECK_EQUAL(pread(fd, &tally, sizeof(tally), MSR_LAB_OVERFLOWS),
		    sizeof(tally));
	close(fd);
	return tally;
}

static void measure(bool reads)
{
	struct pollfd ready = { .fd = dev_fd, .events = POLLIN };
	long long before = HAS_TALLY ? model_overflows() : 0;
	int nr_small_pages = getpagesize() / 4096;
	struct hwpmc_status status;
	struct child child;
	long long strays;
	uint32_t handle;

	*wants_more = reads;
	pin_to(1);
	child = hold_child(target);
	pin_to(0);
	handle = dev_allocate(instructions(SAMPLING,
					   HWPMC_F_USER | HWPMC_F_CALLCHAIN |
						   HWPMC_F_DESCENDANTS,
					   PERIOD));
	dev_attach(handle, child.pid);
	dev_start(handle);
	let_go(child);
	while (reads && dev_status(handle).nr_threads) {
		if (poll(&ready, 1, 100))
			reader_drain();
		*wants_more = seen.samples <= 50;
	}
	reap(child.pid);

	status = reader_finish(handle);
	CHECK_EQUAL(status.skipped, 0);
	CHECK_BETWEEN(status.overflows, NR_PERIODS,
		      dev_read(handle) / PERIOD + 1);
	/*
	 * A late NMI can come after its counter was switched out, which then
	 * overflows again, or before an interrupt has saved the registers.
	 */
	strays = strstr(getenv("LAB_PMU") ?: "", "late-nmi") ?
			 status.overflows / 50 :
			 0;
	/* The watchdog's counter may have overflowed too. */
	if (HAS_TALLY)
		CHECK_BETWEEN(model_overflows() - before - status.overflows, 0,
			      strays + !check_expect_direct());
	CHECK(nr_whole + MIN(nr_unplaced, strays) >= seen.samples - 2);
	CHECK_EQUAL(seen.records[HWPMC_RECORD_FORK], 1);
	CHECK_EQUAL(seen.records[HWPMC_RECORD_EXEC], 1);
	/* The program, the dynamic linker, the vDSO and the C library. */
	CHECK(seen.records[HWPMC_RECORD_MAP] >= 4);
	if (reads)
		CHECK(seen.samples > 50);
	else
		CHECK_BETWEEN(seen.samples, 5 * nr_small_pages,
			      15 * nr_small_pages);
	reader_forget(handle);
	nr_whole = nr_unplaced = 0;
}

int main(int argc, char **argv)
{
	if (argc > 1)
		return strcmp(argv[1], "exit") != 0;
	lift_throttles();
	if (HAS_TALLY)
		shell("modprobe msr");
	wants_more = shared_memory(sizeof(*wants_more));
	dev_open();
	reader_open(getpagesize());
	reader.on_sample = check_stack;
	measure(false);
	measure(true);
	return 0;
}
