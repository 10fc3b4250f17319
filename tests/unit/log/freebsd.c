// SPDX-License-Identifier: BSD-2-Clause
/* Checks FreeBSD's formats, with logs that are built here a word at a time. */
#include "lib/logs.h"

#define WIDE(value) (uint32_t)(value), (uint32_t)((uint64_t)(value) >> 32)
#define KERNEL_PC   0xffffffff80201000

/*
 * Appends a record, given its type, the text at its end, that text's room, and
 * its words.
 */
#define ADD(log, type, text, room, ...)                               \
	add(log, type, text, room, (const uint32_t[]){ __VA_ARGS__ }, \
	    sizeof((const uint32_t[]){ __VA_ARGS__ }))
#define NEW(log, type, ...) ADD(log, type, "", 0, 0, WIDE(3000), __VA_ARGS__)
#define OLD(log, type, ...) ADD(log, type, "", 0, 77, 5, __VA_ARGS__)
#define NEW_TEXT(log, type, text, room, ...) \
	ADD(log, type, text, room, 0, WIDE(3000), __VA_ARGS__)

static void add(struct bytes *log, unsigned int type, const char *text,
		size_t room, const uint32_t *words, size_t size)
{
	uint32_t header = HWPMC_RECORD_HEADER(type, 4 + size + room);

	memcpy(extend(log, 4), &header, 4);
	memcpy(extend(log, size), words, size);
	memcpy(extend(log, room), text, strlen(text));
}

static struct bytes start_log(uint32_t version, uint64_t hz)
{
	struct bytes log = { 0 };

	NEW_TEXT(&log, 3, "GenuineIntel-6-55-4", 64, version, 0x99, WIDE(hz),
		 WIDE(1700000000), WIDE(5));
	return log;
}

#define FIRST_LINE "init 0x99 1700000000 GenuineIntel-6-55-4\n"

static void version_10_loses_nothing(UNUSED void **state)
{
	static const char expected[] = FIRST_LINE
		"allocate 0xfff20711 IAP#106 106 0x280 65536\n"
		"dynamic 0x100f01 CLOCK.HARD 131072 0x80\n"
		"attach 0xfff20711 812 /bin/sh\n"
		"slice 0xfff30712 812 100813 5000000000\n"
		"exec 0xffffffff 812 0x8000 0x4000 /bin/demo\n"
		"fork 812 900\n"
		"process 900 0x10000204 hwpmc: proc(247200)\n"
		"thread 100900 900 0x4 a thread's long one\n"
		"map -1 0xffffffff80201000 /boot/kernel/kernel\n"
		"unmap 900 0x1000 0x2000\n"
		"chain 0xfff20711 812 813 0x30001 0x401a2c 0x401b90\n"
		"chain 0x100f01 812 813 0x10000 0xffffffff80201000 0x401b90\n"
		"user 7\n"
		"thread-exit 100900\n"
		"total 0xfff30712 900 6000000000\n"
		"exit 900\n"
		"detach 0xfff20711 812\n"
		"drop\n"
		"close\n"
		"chain 0x200711 1 2 0x20001 0x5\n";
	struct bytes log = start_log(0x0a000000, 1000000000), records;

	NEW(&log, 5, 0xfff20711, 106, 0x280, 0, WIDE(65536));
	NEW_TEXT(&log, 17, "CLOCK.HARD", 64, 0x100f01, 0x20000, 0x80, 0);
	NEW_TEXT(&log, 6, "/bin/sh", 8, 0xfff20711, 812);
	NEW(&log, 8, WIDE(5000000000), 0xfff30712, 812, 100813, 0);
	NEW_TEXT(&log, 9, "/bin/demo", 12, 812, ~0U, WIDE(0x8000),
		 WIDE(0x4000));
	NEW(&log, 11, 812, 900);
	NEW_TEXT(&log, 20, "hwpmc: proc(247200)", 20, 900, 0x10000204);
	NEW_TEXT(&log, 18, "a thread's long one", 20, 100900, 900, 4, 0);
	NEW_TEXT(&log, 14, "/boot/kernel/kernel", 20, ~0U, 0, WIDE(KERNEL_PC));
	NEW(&log, 15, 900, 0, WIDE(0x1000), WIDE(0x2000));
	NEW(&log, 16, 812, 813, 0xfff20711, 0x30001, WIDE(0x401a2c),
	    WIDE(0x401b90));
	NEW(&log, 16, 812, 813, 0x100f01, 0x10000, WIDE(KERNEL_PC),
	    WIDE(0x401b90));
	NEW(&log, 13, 7, 0);
	NEW(&log, 19, 100900, 0);
	NEW(&log, 10, 0xfff30712, 900, WIDE(6000000000));
	NEW(&log, 12, 900, 0);
	NEW(&log, 7, 0xfff20711, 812);
	ADD(&log, 2, "", 0, 0, WIDE(3000));
	ADD(&log, 1, "", 0, 0, WIDE(3000));
	NEW(&log, 16, 1, 2, 0x200711, 0x20001, WIDE(5));

	expect_text(dump_log(log), expected);
	expect_text(dump_filtered(log, PMCLOG_FORMAT_LINUX), expected);
	records = read_records(log);
	expect_bytes(write_log(records, PMCLOG_FORMAT_FREEBSD), log);
	free(records.data);
	free(log.data);
}

static void samples_gain_weight_and_time(UNUSED void **state)
{
	struct bytes log = start_log(0x0a000000, 3000000000);
	const struct pmclog_record_allocate *allocate;
	const struct hwpmc_record_sample *sample;
	enum pmclog_state end;
	uint32_t handle;
	void *parser;

	NEW(&log, 5, 0xfff20711, 106, 0x280, 0, WIDE(65536));
	NEW(&log, 16, 1, 2, 0xfff20711, 0x30000, WIDE(KERNEL_PC),
	    WIDE(KERNEL_PC), WIDE(5));
	parser = open_log(log);
	pmclog_next(parser, &end);
	allocate = (const void *)pmclog_next(parser, &end);
	assert_int_equal(PMC_ID_TO_CLASS(allocate->pmcid), PMC_CLASS_IAP);
	handle = allocate->handle;
	sample = (const void *)pmclog_next(parser, &end);
	assert_int_equal(sample->handle, handle);
	assert_int_equal(sample->record.cpu, 3);
	assert_int_equal(sample->record.time_ns, 1000);
	assert_int_equal(sample->weight, 65536);
	assert_int_equal(sample->nr_kernel, 2);
	assert_int_equal(sample->nr_user, 1);
	pmclog_close(parser);
	free(log.data);
}

static void quirks(UNUSED void **state)
{
	struct bytes log = start_log(0x0a000000, 0);

	/* FreeBSD's kernel writes this layout. The rate's bytes are letters. */
	NEW_TEXT(&log, 17, "CLOCK.PROF", 56, 0xf01, 0x20002, 0, 0,
		 WIDE(0x4142));
	/* Two words of IBS data, then a chain of one. */
	NEW(&log, 16, 1, 2, 0x311, 3, WIDE(0x01010203), WIDE(8), WIDE(9),
	    WIDE(0xabc));
	NEW(&log, 13, 7, 0, 1, 2);
	NEW(&log, 16, 1, 2, 0x311, 0);
	expect_text(
		dump_log(log), FIRST_LINE
		"dynamic 0xf01 CLOCK.PROF 131074 0\n"
		"chain 0x311 1 2 0x1 0xabc\n"
		"user 7\n"
		"error: the log is damaged: the record at byte 304 does not hold 1 to 512 frames of 64 bits; keep the part before it with head -c 304\n");
	free(log.data);
}

static void version_9(UNUSED void **state)
{
	static const char expected[] = FIRST_LINE
		"allocate 0xfff20711 IAP#3 3 0x80 1000\n"
		"exec 0xfff20711 812 0x800123 0 /bin/demo\n";
	struct bytes log = start_log(0x09030000, 1000);

	NEW(&log, 5, 0xfff02711, 3, 0x80, 0, WIDE(1000));
	NEW_TEXT(&log, 9, "/bin/demo", 12, 812, 0xfff02711, WIDE(0x800123));
	expect_text(dump_log(log), expected);
	expect_text(dump_filtered(log, PMCLOG_FORMAT_LINUX), expected);
	expect_text(dump_filtered(log, PMCLOG_FORMAT_FREEBSD),
		    FIRST_LINE "dynamic 0xfff20711 IAP#3 3 0x80\n"
			       "exec 0xfff20711 812 0 0 /bin/demo\n");
	free(log.data);
}

static void version_3(UNUSED void **state)
{
	static const char expected[] =
		"init 0x92 77 \n"
		"allocate 0x200614 IAF#65537 65537 0x80 0\n"
		"map -1 0xffffffff80201000 kernel\n"
		"chain 0x200614 11 11 0x20000 0xffffffff80201000\n"
		"exec 0xfff30701 12 0x800123 0 /bin/sh\n"
		"slice 0xfff30701 12 12 99\n"
		"close\n";
	struct bytes log = { 0 };

	OLD(&log, 2, 0x03010000, 0x92);
	OLD(&log, 5, 0x02000614, 0x10001, 0x80);
	ADD(&log, 14, "kernel", 8, 77, 5, ~0U, WIDE(KERNEL_PC));
	OLD(&log, 16, 11, 0x02000614, 0x20000, WIDE(KERNEL_PC));
	ADD(&log, 9, "/bin/sh", 8, 77, 5, 12, WIDE(0x800123), 0xff030701);
	OLD(&log, 8, 0xff030701, WIDE(99), 12);
	ADD(&log, 0, "", 0, 77, 5);
	expect_text(dump_log(log), expected);
	expect_text(dump_filtered(log, PMCLOG_FORMAT_LINUX), expected);
	free(log.data);
}

static void add_task(struct bytes *records, unsigned int type, int tid,
		     uint32_t flags)
{
	struct hwpmc_record_task *task =
		add_record(records, type, sizeof(*task) + 8, 0);

	task->pid = 20;
	task->tid = tid;
	task->parent_pid = 10;
	task->flags = flags;
	task->path_offset = sizeof(*task);
	memcpy(task->name, "sh", 3);
	memcpy(task + 1, "/bin/sh", 8);
}

static void ours_as_freebsd_sees_them(UNUSED void **state)
{
#define TASK_LINES                                                     \
	"process 20 0x4 sh\nfork 10 20\nprocess 20 0 sh\n"             \
	"thread 20 20 0 sh\nexec 0xffffffff 20 0 0 /bin/sh\n"          \
	"thread 21 20 0 sh\nthread-exit 21\nthread-exit 20\nexit 20\n" \
	"chain 0xfff20211 0 0 0 0 0\n"
	struct bytes log = random_records(0);
	struct pmclog_record_allocate *allocate = add_record(
		&log, PMCLOG_RECORD_ALLOCATE, sizeof(*allocate) + 16, 0);

	allocate->pmcid =
		PMC_ID_MAKE_ID(PMC_CPU_ANY, PMC_MODE_TS, PMC_CLASS_K8, 17);
	allocate->flags = PMC_F_CALLCHAIN | PMC_F_USERSTACK;
	allocate->value = 1000;
	allocate->spec_offset = sizeof(*allocate);
	memcpy(allocate + 1, "cycles,usr", 11);
	add_task(&log, HWPMC_RECORD_EXEC, 20,
		 HWPMC_TASK_EXISTING | HWPMC_TASK_KERNEL);
	add_task(&log, HWPMC_RECORD_FORK, 20, 0);
	add_task(&log, HWPMC_RECORD_EXEC, 20, 0);
	add_task(&log, HWPMC_RECORD_FORK, 21, 0);
	add_task(&log, HWPMC_RECORD_EXIT, 21, 0);
	add_task(&log, HWPMC_RECORD_EXIT, 20, HWPMC_TASK_LAST);
	add_sample(&log, 2, 3, 0);
	expect_text(
		dump_log(log),
		"init 0 0 \nallocate 0xfff20211 cycles,usr 0 0x80 1000\n" TASK_LINES);
	expect_text(
		dump_filtered(log, PMCLOG_FORMAT_FREEBSD),
		"init 0 0 \ndynamic 0xfff20211 cycles,usr 0 0x80\n" TASK_LINES);
	free(log.data);
}

/*
 * A written log keeps to what FreeBSD's reader accepts without stopping or
 * overrunning.
 */
static void written_logs_are_strict(UNUSED void **state)
{
	static const uint8_t fixed_length[21] = {
		[1] = 16,  [2] = 16,  [3] = 112, [7] = 24,  [8] = 40,
		[10] = 32, [11] = 24, [12] = 24, [13] = 24, [15] = 40,
		[17] = 96, [18] = 52, [19] = 24, [20] = 44,
	};
	static const uint8_t path_at[21] = { [6] = 24, [9] = 40, [14] = 32 };
	struct bytes records = random_records(20000);
	struct bytes log = write_log(records, PMCLOG_FORMAT_FREEBSD);

	assert_memory_equal(log.data + 16, "\0\0\0\x0a", 4);
	for (size_t at = 0, length; at < log.size; at += length) {
		const uint32_t *words = (void *)(log.data + at);
		unsigned int type = PMCLOG_HEADER_TO_TYPE(words[0]);

		length = PMCLOG_HEADER_TO_LENGTH(words[0]);
		assert_true(PMCLOG_HEADER_CHECK_MAGIC(words[0]) && !words[1]);
		assert_in_range(type, 1, 20);
		if (type == 16)
			assert_in_range(length, 40, 4128);
		else if (path_at[type])
			assert_in_range(length - path_at[type], 4, 1024);
		else
			assert_int_equal(length, fixed_length[type]);
	}
	free(records.data);
	free(log.data);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(version_10_loses_nothing),
		cmocka_unit_test(samples_gain_weight_and_time),
		cmocka_unit_test(quirks),
		cmocka_unit_test(version_9),
		cmocka_unit_test(version_3),
		cmocka_unit_test(ours_as_freebsd_sees_them),
		cmocka_unit_test(written_logs_are_strict),
	};

	return !!cmocka_run_group_tests(tests, NULL, NULL);
}
