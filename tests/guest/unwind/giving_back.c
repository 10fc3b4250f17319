// SPDX-License-Identifier: BSD-2-Clause
/*
 * Image slots are reused but their numbers are not; tables are shared and freed.
 * lab: amd-6.12-direct
 */
#include <elf.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include "guest.h"
#include "reader.h"

#define NR_VERSIONS 5000 /* more than the module has slots */
#define NR_ROWS	    (1 << 15)
#define NR_TABLES   20 /* of that many rows: more than fit in the budget */
#define BUDGET_KB   "4096"

static struct hwpmc_unwind_row rows[NR_ROWS];
static struct hwpmc_record_map last_map;
static long long nr_whole, nr_captured;
static int code_fd;

static void on_record(const struct hwpmc_record *record)
{
	if (HWPMC_RECORD_TYPE(record->header) == HWPMC_RECORD_MAP)
		last_map = *(const struct hwpmc_record_map *)record;
}

static int try_image(uint32_t image, uint32_t flags)
{
	struct hwpmc_image request = { .image = image, .flags = flags };

	return DEV_TRY(IMAGE, &request);
}

static struct hwpmc_file_id id_of(struct hwpmc_record_map map)
{
	return (struct hwpmc_file_id){ map.inode, map.file_bytes, map.mtime_ns,
				       map.device, map.generation };
}

static int try_table(struct hwpmc_file_id file, uint32_t nr_rows,
		     uint32_t flags)
{
	struct hwpmc_unwind_table table = { .machine = EM_X86_64,
					    .nr_rows = nr_rows,
					    .rows = (uintptr_t)rows,
					    .file = file,
					    .flags = flags };

	return DEV_TRY(UNWIND_TABLE, &table);
}

/* Each modification time makes the file another image. */
static void *map_version(time_t version)
{
	const struct timespec times[2] = { { version, 0 }, { version, 0 } };
	void *code;

	CHECK_OK(futimens(code_fd, times));
	code = mmap(NULL, 1, PROT_READ | PROT_EXEC, MAP_PRIVATE, code_fd, 0);
	CHECK(code != MAP_FAILED);
	return code;
}

static uint32_t number_of_version(time_t version)
{
	CHECK_OK(munmap(map_version(version), 1));
	reader_drain();
	CHECK_EQUAL(last_map.mtime_ns, version * 1000 * MILLISECOND);
	CHECK(last_map.image);
	return last_map.image;
}

static int by_number(const void *a, const void *b)
{
	return memcmp(a, b, sizeof(uint32_t));
}

static void numbers_are_never_given_twice(void)
{
	static uint32_t numbers[NR_VERSIONS];
	struct hwpmc_unwind_table late = { 0 };
	uint32_t held = number_of_version(NR_VERSIONS);

	for (int i = 0; i < NR_VERSIONS; i++) {
		numbers[i] = number_of_version(i);
		CHECK_OK(try_image(numbers[i], HWPMC_IMAGE_F_DROP));
	}
	CHECK_EQUAL(number_of_version(NR_VERSIONS), held);
	CHECK_OK(close(try_image(held, 0)));
	CHECK_EQUAL(number_of_version(NR_VERSIONS), held);
	CHECK_ERRNO(try_image(held, 0), ENOENT);
	CHECK_OK(try_image(held, HWPMC_IMAGE_F_FORGET));
	late.image = held;
	CHECK(number_of_version(NR_VERSIONS) != held);
	CHECK_ERRNO(try_image(held, 0), ENOENT);
	CHECK_ERRNO(DEV_TRY(UNWIND_TABLE, &late), ENOENT);
	CHECK_OK(close(try_image(last_map.image, 0)));

	qsort(numbers, NR_VERSIONS, sizeof(*numbers), by_number);
	for (int i = 1; i < NR_VERSIONS; i++)
		CHECK(numbers[i] != numbers[i - 1]);
}

static void lost_records_hold_no_slots(void)
{
	for (int i = 0; i < NR_VERSIONS; i++)
		CHECK_OK(munmap(map_version(2 * NR_VERSIONS + i), 1));
	reader_drain();
	for (int i = 0; i < 20; i++)
		number_of_version(3 * NR_VERSIONS + i);
	CHECK(seen.lost_others > NR_VERSIONS / 2);
}

static void on_sample(const struct hwpmc_record_sample *sample)
{
	if (sample_frames(sample)[0] - last_map.start >= last_map.length)
		return;
	nr_whole += !(sample->flags & HWPMC_SAMPLE_BROKEN);
	nr_captured += !!(sample->flags & HWPMC_SAMPLE_CAPTURED);
}

static void run_sampled(void *code)
{
	nr_whole = nr_captured = 0;
	((void (*)(long))code)(3 * MILLION);
	reader_drain();
}

static void a_table_needs_no_number(void)
{
	struct hwpmc_unwind_process process = { .tid = getpid() };
	void *code = map_version(4 * NR_VERSIONS);

	reader_drain();
	reader.on_sample = on_sample;
	CHECK_OK(try_image(last_map.image, HWPMC_IMAGE_F_FORGET));
	CHECK_OK(DEV_TRY(UNWIND_PROCESS, &process));
	run_sampled(code);
	CHECK(nr_captured && !nr_whole);

	rows[0].rule = HWPMC_RULE_OUTERMOST;
	CHECK_OK(try_table(id_of(last_map), 1, 0));
	run_sampled(code);
	CHECK(nr_whole && !nr_captured);

	CHECK_OK(try_table(id_of(last_map), 0, HWPMC_UNWIND_F_DROP));
	CHECK_ERRNO(try_table(id_of(last_map), 0, HWPMC_UNWIND_F_DROP), ENOENT);
	/* Its rules go with it, also from the CPU's cache. */
	reader_drain();
	run_sampled(code);
	CHECK(nr_captured && !nr_whole);
}

static int try_large_table(uint64_t inode, uint32_t variant)
{
	rows[NR_ROWS - 1].offset = NR_ROWS + variant;
	return try_table((struct hwpmc_file_id){ .inode = inode }, NR_ROWS, 0);
}

static void drop_large_table(uint64_t inode)
{
	CHECK_OK(try_table((struct hwpmc_file_id){ .inode = inode }, 0,
			   HWPMC_UNWIND_F_DROP));
}

static void the_budget_holds_each_table_in_use_once(void)
{
	int nr_fitting = 0;

	for (int i = 0; i < NR_ROWS; i++)
		rows[i].offset = i;
	for (int i = 1; i <= NR_TABLES; i++)
		CHECK_OK(try_large_table(i, 0));
	for (int i = 1; i <= NR_TABLES; i++)
		drop_large_table(i);

	while (!try_large_table(nr_fitting + 1, nr_fitting))
		nr_fitting++;
	CHECK_EQUAL(errno, EDQUOT);
	CHECK_BETWEEN(nr_fitting, 2, NR_TABLES - 1);
	drop_large_table(1);
	CHECK_OK(try_large_table(1, nr_fitting));
}

int main(void)
{
	/* 1: dec %rdi; jnz 1b; ret */
	static const char loop[] = "\x48\xff\xcf\x75\xfb\xc3";
	uint32_t handle;

	change_setting(PARAMETERS "user_memory_kb", BUDGET_KB);
	let_users_in();
	become_user(NOBODY);
	CHECK_OK(code_fd = open("/tmp", O_TMPFILE | O_RDWR, 0700));
	CHECK_OK(write(code_fd, loop, sizeof(loop)));
	pin_to(0);
	dev_open();
	reader.flags = HWPMC_RINGS_F_IMAGES | HWPMC_RINGS_F_UNWIND;
	reader.on_record = on_record;
	reader_open(1 << 16);
	handle = dev_allocate(instructions(
		SAMPLING, HWPMC_F_USER | HWPMC_F_CALLCHAIN, 1000003));
	dev_attach(handle, getpid());
	dev_start(handle);

	numbers_are_never_given_twice();
	lost_records_hold_no_slots();
	a_table_needs_no_number();
	the_budget_holds_each_table_in_use_once();
	return 0;
}
