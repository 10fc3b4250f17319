// SPDX-License-Identifier: BSD-2-Clause
/*
 * The module refuses corrupt tables, and comes to no harm from wrong ones.
 * lab: each-mode debug*
 */
#include <elf.h>
#include <hwpmc/walker_x86_64.h>
#include <stddef.h>

#include "guest.h"
#include "reader.h"

#define NR_ROWS 4096

static struct hwpmc_unwind_row rows[NR_ROWS];
static long long nr_marked, nr_captured;

static int try_table(uint32_t image, uint32_t machine, uint32_t nr_rows,
		     const void *from)
{
	struct hwpmc_unwind_table table = { .image = image,
					    .machine = machine,
					    .nr_rows = nr_rows,
					    .rows = (uintptr_t)from };

	return DEV_TRY(UNWIND_TABLE, &table);
}

static int try_process(pid_t tid)
{
	struct hwpmc_unwind_process process = { .tid = tid };

	return DEV_TRY(UNWIND_PROCESS, &process);
}

static void refuse_corrupt_tables(void)
{
	const uint32_t image = HWPMC_IMAGE_VDSO;
	struct hwpmc_unwind_table empty = { .image = image };
	struct hwpmc_unwind_table named_twice = { .image = image,
						  .file.inode = 1 };
	struct hwpmc_unwind_table unknown_flag = { .image = image,
						   .flags = 1U << 31 };

	rows[0] = (struct hwpmc_unwind_row){ 8, HWPMC_RULE_OUTERMOST };
	rows[1] = (struct hwpmc_unwind_row){ 8, HWPMC_RULE_UNKNOWN };
	CHECK_ERRNO(try_table(image, EM_X86_64, 2, rows), EINVAL);
	rows[1] = (struct hwpmc_unwind_row){ 9, HWPMC_X86_RULE_KINDS };
	CHECK_ERRNO(try_table(image, EM_X86_64, 2, rows), EINVAL);
	rows[1].rule = HWPMC_RULE_OUTERMOST | 1U << 16;
	CHECK_ERRNO(try_table(image, EM_X86_64, 2, rows), EINVAL);
	CHECK_ERRNO(try_table(image, EM_AARCH64, 1, rows), EINVAL);
	CHECK_ERRNO(try_table(image, EM_X86_64, UINT32_MAX, rows), EINVAL);
	CHECK_ERRNO(try_table(image, EM_X86_64, 1, NULL), EFAULT);
	CHECK_ERRNO(try_table(0, EM_X86_64, 1, rows), ENOENT);
	CHECK_ERRNO(try_table(1U << 30, EM_X86_64, 1, rows), ENOENT);
	CHECK_ERRNO(DEV_TRY(UNWIND_TABLE, &named_twice), EINVAL);
	CHECK_ERRNO(DEV_TRY(UNWIND_TABLE, &unknown_flag), EINVAL);
	/* A caller may pass the shorter argument of the first release. */
	CHECK_OK(dev_try(HWPMC_IOC_UNWIND_TABLE, &empty,
			 offsetof(struct hwpmc_unwind_table, file)));
	empty.flags = HWPMC_UNWIND_F_DROP;
	CHECK_OK(DEV_TRY(UNWIND_TABLE, &empty));
	CHECK_OK(try_table(image, EM_X86_64, 1, rows));
	CHECK_ERRNO(try_table(image, EM_X86_64, 1, rows), EEXIST);
	CHECK_ERRNO(try_process(1), ESRCH);
}

static void load_nonsense(uint32_t image, uint64_t offset, uint64_t bytes)
{
	for (uint32_t i = 0; i < NR_ROWS; i++) {
		uint32_t kind =
			HWPMC_X86_RULE_CFA +
			random() % (HWPMC_X86_RULE_KINDS - HWPMC_X86_RULE_CFA);
		uint32_t wild = i % 2 ? 0xfffffff0 : 0x0007fff0;

		rows[i].offset = offset + i * (bytes / NR_ROWS);
		rows[i].rule = kind | (mrand48() & wild);
	}
	CHECK_OK(try_table(image, EM_X86_64, NR_ROWS, rows));
}

static void load_nonsense_everywhere(uint32_t handle)
{
	static uint64_t buffer[8192];
	struct hwpmc_snapshot snapshot = { .handle = handle,
					   .buffer = (uintptr_t)buffer,
					   .buffer_bytes = sizeof(buffer) };

	CHECK_OK(DEV_TRY(SNAPSHOT, &snapshot));
	for (size_t at = 0; at < snapshot.buffer_bytes;) {
		const struct hwpmc_record_map *map = (void *)&buffer[at / 8];

		at += HWPMC_RECORD_LENGTH(map->record.header);
		if (HWPMC_RECORD_TYPE(map->record.header) == HWPMC_RECORD_MAP &&
		    map->image && map->image != HWPMC_IMAGE_VDSO)
			load_nonsense(map->image, map->file_offset,
				      map->length);
	}
}

static void on_sample(const struct hwpmc_record_sample *sample)
{
	nr_marked += !!(sample->flags & HWPMC_SAMPLE_BROKEN);
	nr_captured += !!(sample->flags & HWPMC_SAMPLE_CAPTURED);
}

static void sample_by_nonsense(void)
{
	uint32_t handle = dev_allocate(instructions(
		SAMPLING, HWPMC_F_USER | HWPMC_F_CALLCHAIN, 20011));
	char text[64];

	reader.on_sample = on_sample;
	dev_attach(handle, getpid());
	load_nonsense_everywhere(handle);
	CHECK_OK(try_process(getpid()));
	dev_start(handle);
	for (int i = 0; i < 5000 || (i < 500000 && seen.samples <= 300); i++) {
		snprintf(text, sizeof(text), "%g %d", strtod("1.7e9", NULL) / i,
			 i);
		if (i % 1000 == 0)
			reader_drain();
	}
	reader_finish(handle);
	CHECK(seen.samples > 300);
	CHECK_EQUAL(nr_captured, 0);
	/* No rule here is OUTERMOST, though a CLONE can end a stack. */
	CHECK(nr_marked > seen.samples * 3 / 4);
}

int main(void)
{
	lift_throttles();
	dev_open();
	CHECK_ERRNO(try_table(HWPMC_IMAGE_VDSO, EM_X86_64, 0, NULL), ENOBUFS);
	CHECK_ERRNO(try_process(getpid()), ENOBUFS);
	reader.flags = HWPMC_RINGS_F_IMAGES | HWPMC_RINGS_F_UNWIND;
	reader_open(0);
	refuse_corrupt_tables();
	sample_by_nonsense();
	return 0;
}
