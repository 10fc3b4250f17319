// SPDX-License-Identifier: BSD-2-Clause
/*
 * Sections of types that no code knows pass unchanged from a ring, through
 * libpmc's drain and libpmcstat's stages, into a log, and through pmc filter.
 * Only the module is a mock. Each sample is compared byte for byte.
 */
#include <elf.h>
#include <fcntl.h>
#include <setjmp.h>
#include <spawn.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include <libpmcstat.h>

#include <cmocka.h>

#include "lib/device.h"

#define UNUSED __attribute__((unused))

#if defined(__aarch64__) || defined(__arm__)
#define MACHINE	      EM_AARCH64
#define FRAME_POINTER HWPMC_ARM64_FP
#define STACK_POINTER HWPMC_ARM64_SP
#else
#define MACHINE	      EM_X86_64
#define FRAME_POINTER HWPMC_X86_RBP
#define STACK_POINTER HWPMC_X86_RSP
#endif

#define CODE	     0x10000
#define CODE_BYTES   0x10000
#define STACK	     0x7f0000
#define KERNEL	     0xffffffff81000000
#define COMPACT_TYPE 160

/* The highest pid that Linux gives is lower, so no process has these. */
#define PID	  5000000
#define OTHER_PID 5000001

/* A sample, as it is to leave the recorder. */
static const struct shape {
	int32_t pid;
	uint16_t nr_kernel;
	uint16_t nr_user;
	/* The module found one user frame, and sends a capture for the rest. */
	bool is_captured;
	uint16_t nr_sections;
	uint32_t data_bytes[3];
} shapes[] = {
	{ PID, 0, 3, false, 1, { 13 } },
	{ PID, 0, 3, false, 0, { 0 } },
	{ OTHER_PID, 0, 1, false, 1, { 8 } },
	{ PID, 2, 2, false, 3, { 0, 1, 300 } },
	{ PID, 0, 5, true, 2, { 21, 4 } },
	{ PID, 0, 5, true, 0, { 0 } },
	{ PID,
	  1,
	  HWPMC_DEPTH_MAX - 1,
	  true,
	  1,
	  { HWPMC_SECTIONS_BYTES_MAX - 8 } },
	{ PID, 0, 3, false, 1, { 13 } },
};

#define NR_SHAPES (sizeof(shapes) / sizeof(*shapes))

struct any_sample {
	struct hwpmc_record_sample sample;
	uint64_t words[HWPMC_DEPTH_MAX + HWPMC_SECTIONS_BYTES_MAX / 8];
};

static uint64_t time_of(size_t index)
{
	return 1000 * (index + 1);
}

static uint64_t user_frame(size_t depth)
{
	return CODE + 16 * (depth + 1);
}

/* Returns the sample of a shape, with only so many of its user frames. */
static struct hwpmc_record_sample *make_sample(size_t index, uint16_t nr_user)
{
	static struct any_sample any;
	const struct shape *shape = &shapes[index];
	uint64_t *end = any.words;

	memset(&any, 0, sizeof(any));
	for (size_t i = 0; i < shape->nr_kernel; i++)
		*end++ = KERNEL + 16 * i;
	for (size_t i = 0; i < nr_user; i++)
		*end++ = user_frame(i);
	for (size_t i = 0; i < shape->nr_sections; i++) {
		struct hwpmc_section section = { 0xfeed0000 + i,
						 shape->data_bytes[i] };

		memcpy(end, &section, sizeof(section));
		for (size_t at = 0; at < section.data_bytes; at++)
			((unsigned char *)(end + 1))[at] = 1 + index + at % 241;
		end += HWPMC_SECTION_BYTES(section.data_bytes) / 8;
	}
	any.sample = (struct hwpmc_record_sample){
		.record.header = HWPMC_RECORD_HEADER(
			HWPMC_RECORD_SAMPLE, (char *)end - (char *)&any),
		.record.time_ns = time_of(index),
		.handle = 1,
		.pid = shape->pid,
		.tid = shape->pid,
		.flags = (shape->nr_kernel ? 0 : HWPMC_SAMPLE_USER) |
			 (shape->nr_sections ? HWPMC_SAMPLE_SECTIONS : 0) |
			 /* The last frame record in a capture leads nowhere. */
			 (shape->is_captured ? HWPMC_SAMPLE_BROKEN : 0),
		.weight = 1,
		.frames_offset = sizeof(any.sample),
		.nr_kernel = shape->nr_kernel,
		.nr_user = nr_user,
	};
	return &any.sample;
}

/* The code is anonymous memory, which the unwinder walks by frame pointers. */
static void write_map(void)
{
	struct {
		struct hwpmc_record_map map;
		char path[8];
	} all = { .map = { .record.header = HWPMC_RECORD_HEADER(
				   HWPMC_RECORD_MAP, sizeof(all)),
			   .pid = PID,
			   .start = CODE,
			   .length = CODE_BYTES,
			   .path_offset = sizeof(all.map) } };

	device_write(&all.map.record);
}

static void write_captured_sample(size_t index)
{
	struct hwpmc_record_registers registers = {
		.record = { HWPMC_RECORD_HEADER(HWPMC_RECORD_REGISTERS,
						sizeof(registers)),
			    0, time_of(index) },
		.capture = index,
		.machine = MACHINE,
		.state = { .pc = user_frame(0),
			   .known = 1U << FRAME_POINTER | 1U << STACK_POINTER,
			   .regs = { [FRAME_POINTER] = STACK,
				     [STACK_POINTER] = STACK } },
	};
	struct {
		struct hwpmc_record_stack stack;
		uint64_t frame_records[HWPMC_DEPTH_MAX][2];
	} all = { .stack = { .record = { HWPMC_RECORD_HEADER(HWPMC_RECORD_STACK,
							     sizeof(all)),
					 0, time_of(index) },
			     .capture = index,
			     .data_offset = sizeof(all.stack),
			     .data_bytes = 16 * (shapes[index].nr_user - 1),
			     .address = STACK } };
	struct hwpmc_record_sample *sample = make_sample(index, 1);

	for (size_t depth = 1; depth < shapes[index].nr_user; depth++) {
		all.frame_records[depth - 1][0] = STACK + 16 * depth;
		all.frame_records[depth - 1][1] = user_frame(depth);
	}
	sample->flags |= HWPMC_SAMPLE_CAPTURED;
	sample->capture = index;
	device_write(&registers.record);
	device_write(&all.stack.record);
	device_write(&sample->record);
}

/* The module sends captures only to a reader that asked to unwind. */
static void fill_ring(bool unwinds)
{
	write_map();
	for (size_t i = 0; i < NR_SHAPES; i++) {
		if (unwinds && shapes[i].is_captured)
			write_captured_sample(i);
		else
			device_write(
				&make_sample(i, shapes[i].nr_user)->record);
	}
}

static bool is_sample(const struct hwpmc_record *record)
{
	return HWPMC_RECORD_TYPE(record->header) == HWPMC_RECORD_SAMPLE;
}

static void expect_sample(const struct hwpmc_record *record, size_t index)
{
	const struct hwpmc_record *expected =
		&make_sample(index, shapes[index].nr_user)->record;

	assert_non_null(record);
	assert_int_equal(record->header, expected->header);
	assert_memory_equal(record, expected,
			    HWPMC_RECORD_LENGTH(expected->header));
}

static const struct hwpmc_record *next_logged_sample(void *parser)
{
	const struct hwpmc_record *record;
	enum pmclog_state state;

	while ((record = pmclog_next(parser, &state)))
		if (is_sample(record))
			return record;
	if (state != PMCLOG_EOF)
		fail_msg("%s", pmclog_error(parser));
	return NULL;
}

static size_t count_compact_samples(int fd)
{
	size_t count = 0;
	uint32_t header;

	for (off_t at = 0; pread(fd, &header, sizeof(header), at) > 0;
	     at += HWPMC_RECORD_LENGTH(header))
		count += HWPMC_RECORD_TYPE(header) == COMPACT_TYPE;
	return count;
}

/* The log must hold the samples of a process, or with a pid of 0 all of them. */
static void expect_log(const char *path, int32_t pid)
{
	int fd = open(path, O_RDONLY);
	void *parser = pmclog_open(fd);
	size_t count = 0;

	for (size_t i = 0; i < NR_SHAPES; i++) {
		if (pid && shapes[i].pid != pid)
			continue;
		expect_sample(next_logged_sample(parser), i);
		count++;
	}
	assert_null(next_logged_sample(parser));
	assert_int_equal(count_compact_samples(fd), count);
	pmclog_close(parser);
	close(fd);
}

static void run(char *const *command)
{
	int status;
	pid_t child;

	assert_int_equal(posix_spawnp(&child, command[0], NULL, NULL, command,
				      environ),
			 0);
	assert_int_equal(waitpid(child, &status, 0), child);
	assert_int_equal(status, 0);
}

static void record_and_filter(const struct pmc_log_filter *filter)
{
	struct pmc_log_options options = { .size = sizeof(options),
					   .filter = filter };
	int fd = open("log", O_WRONLY | O_CREAT | O_TRUNC, 0600);
	char pid[16];

	if (pmc_configure_log(fd, &options))
		fail_msg("%s", pmc_last_error());
	fill_ring(filter && filter->rings_flags & PMC_RINGS_F_UNWIND);
	if (pmc_configure_logfile(-1))
		fail_msg("%s", pmc_last_error());
	close(fd);
	expect_log("log", 0);

	run((char *[]){ "pmc", "filter", "log", "all", NULL });
	expect_log("all", 0);

	snprintf(pid, sizeof(pid), "%d", PID);
	run((char *[]){ "pmc", "filter", "-p", pid, "log", "by-pid", NULL });
	expect_log("by-pid", PID);

	/*
	 * To match names, pmc filter holds samples back until their tasks are
	 * known.
	 */
	run((char *[]){ "pmc", "filter", "-x", "-P", "absent", "log", "by-name",
			NULL });
	expect_log("by-name", 0);
}

static void record_with(uint32_t flags)
{
	struct pmcstat_recorder_options options = { .size = sizeof(options),
						    .flags = flags };
	struct pmcstat_recorder *recorder = pmcstat_recorder_open(&options);

	assert_non_null(recorder);
	record_and_filter(pmcstat_recorder_filter(recorder));
	pmcstat_recorder_close(recorder);
}

static void through_the_drain_alone(UNUSED void **state)
{
	record_and_filter(NULL);
}

static void through_the_recorder(UNUSED void **state)
{
	record_with(PMCSTAT_RECORDER_F_FRAME_POINTERS);
}

static void through_the_recorder_and_unwinder(UNUSED void **state)
{
	record_with(0);
}

static void through_the_reader(UNUSED void **state)
{
	struct pmcstat_reader *reader = pmcstat_reader_open(NULL);
	const struct hwpmc_record *record;
	size_t count = 0;

	assert_non_null(reader);
	fill_ring(true);
	while ((record = pmcstat_reader_next(reader))) {
		if (!is_sample(record))
			continue;
		assert_true(count < NR_SHAPES);
		expect_sample(record, count++);
	}
	assert_int_equal(count, NR_SHAPES);
	pmcstat_reader_close(reader);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(through_the_drain_alone),
		cmocka_unit_test(through_the_recorder),
		cmocka_unit_test(through_the_recorder_and_unwinder),
		cmocka_unit_test(through_the_reader),
	};
	char here[4096];

	if (!getcwd(here, sizeof(here)) || setenv("XDG_CACHE_HOME", here, 1))
		return 1;
	return !!cmocka_run_group_tests(tests, NULL, NULL);
}
