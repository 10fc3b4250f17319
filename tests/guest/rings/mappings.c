// SPDX-License-Identifier: BSD-2-Clause
/*
 * mmap, mprotect and mremap each write one MAP record for executable code, with
 * its range and its offset in the file.
 * lab: each-mode arm64-direct
 */
#include <sys/mman.h>

#include "guest.h"
#include "reader.h"

static struct hwpmc_record_map last_map;
static int nr_maps;
static long page;

static void on_record(const struct hwpmc_record *record)
{
	if (HWPMC_RECORD_TYPE(record->header) != HWPMC_RECORD_MAP)
		return;
	last_map = *(const struct hwpmc_record_map *)record;
	nr_maps++;
}

static int count_new_maps(void)
{
	nr_maps = 0;
	reader_drain();
	return nr_maps;
}

static void expect_map(const char *start, long nr_pages, long first_page)
{
	CHECK_EQUAL(count_new_maps(), 1);
	CHECK_EQUAL(last_map.pid, getpid());
	CHECK_EQUAL(last_map.start, (uintptr_t)start);
	CHECK_EQUAL(last_map.length, nr_pages * page);
	CHECK_EQUAL(last_map.file_offset, first_page * page);
}

static char *map(int fd, int protection, long nr_pages, long first_page)
{
	char *start = mmap(NULL, nr_pages * page, protection, MAP_PRIVATE, fd,
			   first_page * page);

	CHECK(start != MAP_FAILED);
	return start;
}

int main(void)
{
	int fd = memfd_create("code", 0);
	char *code, *other;

	page = getpagesize();
	CHECK_OK(fd);
	CHECK_OK(ftruncate(fd, 32 * page));
	dev_open();
	reader.on_record = on_record;
	reader_open(0);
	dev_run(soft_event(HWPMC_SOFT_CLOCK_STAT, SAMPLING, 0, 0));
	reader_drain();

	code = map(fd, PROT_READ | PROT_EXEC, 4, 1);
	expect_map(code, 4, 1);

	other = map(fd, PROT_READ, 8, 16);
	CHECK_EQUAL(count_new_maps(), 0);
	CHECK_OK(mprotect(other + page, page, PROT_READ | PROT_EXEC));
	expect_map(other + page, 1, 17);

	/* The last two pages of the code move, and grow to five. */
	other += 3 * page;
	CHECK(mremap(code + 2 * page, 2 * page, 5 * page,
		     MREMAP_MAYMOVE | MREMAP_FIXED, other) == other);
	expect_map(other, 5, 3);
	return 0;
}
