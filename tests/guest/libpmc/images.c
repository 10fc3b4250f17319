// SPDX-License-Identifier: BSD-2-Clause
/*
 * A ring reader opens, drops and forgets images, and supplies unwind tables.
 * lab: amd-6.12-direct
 */
#include "lib/helpers.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>

static struct pmc_rings *rings;
static struct stat program;

/* Maps this program once more, and returns the image number in its MAP record. */
static uint32_t map_program(void)
{
	int fd = open("/proc/self/exe", O_RDONLY);
	void *code = mmap(NULL, 1, PROT_READ | PROT_EXEC, MAP_PRIVATE, fd, 0);
	const struct hwpmc_record *record;
	uint32_t image = 0;

	CHECK(code != MAP_FAILED);
	CHECK_OK(fstat(fd, &program));
	close(fd);
	while ((record = pmc_rings_next(rings))) {
		const struct hwpmc_record_map *map = (const void *)record;

		if (type_of(record) == HWPMC_RECORD_MAP &&
		    map->start == (uintptr_t)code)
			image = map->image;
	}
	CHECK(image);
	return image;
}

static void opens_once(uint32_t image)
{
	struct stat opened;
	int fd;

	PMC_OK(fd = pmc_rings_open_image(rings, image));
	CHECK_OK(fstat(fd, &opened));
	CHECK_EQUAL(opened.st_ino, program.st_ino);
	close(fd);
	PMC_FAILS(pmc_rings_open_image(rings, image), ENOENT, "open an image");
}

static void releases_images(void)
{
	uint32_t image = map_program();

	opens_once(image);
	CHECK_EQUAL(map_program(), image);
	PMC_FAILS(pmc_rings_open_image(rings, image), ENOENT, "open an image");

	PMC_OK(pmc_rings_forget_image(rings, image));
	image = map_program();
	opens_once(image);

	PMC_OK(pmc_rings_forget_image(rings, image));
	image = map_program();
	PMC_OK(pmc_rings_drop_image(rings, image));
	PMC_FAILS(pmc_rings_open_image(rings, image), ENOENT, "open an image");
	PMC_OK(pmc_rings_drop_image(rings, image));
}

static void supplies_tables(void)
{
	struct hwpmc_unwind_table table = { .size = sizeof(table),
					    .image = map_program() };

	PMC_OK(pmc_rings_unwind_table(rings, &table));
	PMC_FAILS(pmc_rings_unwind_table(rings, &table), EEXIST, "table");
	table.flags = HWPMC_UNWIND_F_DROP;
	PMC_OK(pmc_rings_unwind_table(rings, &table));
	PMC_FAILS(pmc_rings_unwind_table(rings, &table), ENOENT, "table");

	PMC_OK(pmc_rings_unwind_process(rings, gettid()));
	PMC_FAILS(pmc_rings_unwind_process(rings, getppid()), ESRCH,
		  "mappings");
}

static void refuses_null(void)
{
	PMC_FAILS(pmc_rings_open_image(NULL, 1), EFAULT, "NULL");
	PMC_FAILS(pmc_rings_drop_image(NULL, 1), EFAULT, "NULL");
	PMC_FAILS(pmc_rings_unwind_table(rings, NULL), EFAULT, "NULL");
}

int main(void)
{
	struct pmc_rings_options options = { .size = sizeof(options),
					     .flags = PMC_RINGS_F_UNWIND };

	CHECK((rings = pmc_rings_open(&options)));
	PMC_OK(pmc_start(new_sampler(PMC_F_CALLCHAIN, 1000000000)));
	releases_images();
	supplies_tables();
	refuses_null();
	pmc_rings_close(rings);
	return 0;
}
