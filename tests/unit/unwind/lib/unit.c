// SPDX-License-Identifier: BSD-2-Clause
/* Fixtures and made-up records for the host tests of unwinding. */
#include "unit.h"

#include <fcntl.h>
#include <sys/param.h>
#include <sys/sendfile.h>
#include <unistd.h>

#include "libpmc/stat/base/clock.h"

#define PIECE_BYTES 4096

const char *fixture(const char *name)
{
	static char path[PATH_MAX];

	snprintf(path, sizeof(path), "%s/tests/unwind/%s",
		 getenv("HWPMC_BUILD"), name);
	return path;
}

void copy_file(const char *from, const char *to)
{
	int in = open(from, O_RDONLY);
	int out = open(to, O_WRONLY | O_CREAT | O_TRUNC, 0600);

	assert_true(sendfile(out, in, NULL, INT32_MAX) > 0);
	close(in);
	close(out);
}

uint64_t entry_of(const char *path)
{
	int fd = open(path, O_RDONLY);
	Elf64_Ehdr header;

	assert_int_equal(read(fd, &header, sizeof(header)), sizeof(header));
	close(fd);
	return header.e_entry;
}

void use_own_cache(void)
{
	char here[PATH_MAX];

	if (!getcwd(here, sizeof(here)) || setenv("XDG_CACHE_HOME", here, 1))
		abort();
}

struct stat_rules *open_rules(const char *path)
{
	struct stat_rules *rules;
	struct stat_elf file;

	assert_int_equal(strcmp(path, STAT_VDSO_PATH) ?
				 stat_elf_open(&file, "%s", path) :
				 stat_elf_open_vdso(&file),
			 0);
	rules = stat_rules_open(&file, path);
	assert_non_null(rules);
	return rules;
}

struct stat_table compile_table(struct stat_rules *rules)
{
	const struct hwpmc_unwind_row *before = NULL;
	struct stat_table table = { 0 };

	while (!table.is_whole)
		assert_int_equal(stat_table_compile(&table, rules, 100), 0);
	STAT_FOR_EACH(const struct hwpmc_unwind_row, row, &table.rows)
	{
		assert_true(stat_machine_valid(row->rule));
		assert_true(!before || (before->offset < row->offset &&
					before->rule != row->rule));
		before = row;
	}
	return table;
}

uint64_t next_random(void)
{
	static unsigned short seed[3] = { 5, 30, 200 };
	uint64_t high = (uint32_t)jrand48(seed);

	return high << 32 | (uint32_t)jrand48(seed);
}

struct test_pipeline {
	struct stat_pipeline pipeline;
	struct stat_ring_source source;
};

struct stat_pipeline *open_unwinder(uint32_t depth)
{
	/*
	 * libpmc reads only a descriptor from this, and -1 refuses each
	 * request.
	 */
	static uint64_t rings[32];
	struct test_pipeline *test = calloc(1, sizeof(*test));

	assert_non_null(test);
	memset(rings, -1, sizeof(rings));
	stat_pipeline_init(&test->pipeline);
	assert_non_null(stat_unwinder_append(&test->pipeline));
	stat_ring_source_connect(&test->source, &test->pipeline,
				 (struct pmc_rings *)rings, depth);
	return &test->pipeline;
}

void close_unwinder(struct stat_pipeline *unwinder)
{
	stat_pipeline_close(unwinder);
	free(unwinder);
}

static const struct hwpmc_record *push(struct stat_pipeline *unwinder,
				       const struct hwpmc_record *record)
{
	return stat_ring_source_push(
		&((struct test_pipeline *)unwinder)->source, record);
}

void push_map(struct stat_pipeline *unwinder, uint64_t start, uint64_t end,
	      uint64_t offset, const char *path)
{
	struct {
		struct hwpmc_record_map map;
		char path[PATH_MAX];
	} all = { .map = {
			  .record.header = HWPMC_RECORD_HEADER(HWPMC_RECORD_MAP,
							       sizeof(all)),
			  .record.time_ns = stat_now_ns(),
			  .pid = getpid(),
			  .start = start,
			  .length = end - start,
			  .file_offset = offset,
			  .path_offset = sizeof(all.map),
		  } };
	struct stat status;

	snprintf(all.path, sizeof(all.path), "%s", path);
	if (!strcmp(path, STAT_VDSO_PATH))
		all.map.image = HWPMC_IMAGE_VDSO;
	if (!stat(path, &status)) {
		all.map.inode = status.st_ino;
		all.map.file_bytes = status.st_size;
		all.map.mtime_ns = stat_mtime_ns(&status);
	}
	assert_ptr_equal(push(unwinder, &all.map.record), &all);
}

static void push_piece(struct stat_pipeline *unwinder, uint64_t address,
		       const void *data, size_t bytes)
{
	static struct {
		struct hwpmc_record_stack stack;
		char data[PIECE_BYTES];
	} piece;

	piece.stack = (struct hwpmc_record_stack){
		.record.header =
			HWPMC_RECORD_HEADER(HWPMC_RECORD_STACK, sizeof(piece)),
		.capture = 1,
		.data_offset = sizeof(piece.stack),
		.data_bytes = bytes,
		.address = address,
	};
	memcpy(piece.data, data, bytes);
	assert_null(push(unwinder, &piece.stack.record));
}

const struct hwpmc_record_sample *push_capture(
	struct stat_pipeline *unwinder, const struct hwpmc_unwind_state *state,
	uint64_t address, const void *stack, size_t bytes)
{
	const struct hwpmc_record_registers registers = {
		.record.header = HWPMC_RECORD_HEADER(HWPMC_RECORD_REGISTERS,
						     sizeof(registers)),
		.capture = 1,
		.machine = STAT_MACHINE,
		.state = *state,
	};
	struct {
		struct hwpmc_record_sample sample;
		uint64_t leaf;
	} given = { { .record.header = HWPMC_RECORD_HEADER(HWPMC_RECORD_SAMPLE,
							   sizeof(given)),
		      .pid = getpid(),
		      .flags = HWPMC_SAMPLE_USER | HWPMC_SAMPLE_BROKEN |
			       HWPMC_SAMPLE_CAPTURED,
		      .frames_offset = sizeof(given.sample),
		      .nr_user = 1,
		      .capture = 1 },
		    state->pc };
	const struct hwpmc_record_sample *sample;

	assert_null(push(unwinder, &registers.record));
	for (size_t at = 0; at < bytes; at += PIECE_BYTES)
		push_piece(unwinder, address + at, (const char *)stack + at,
			   MIN(bytes - at, PIECE_BYTES));
	sample = (const void *)push(unwinder, &given.sample.record);
	assert_false(sample->capture || sample->flags & HWPMC_SAMPLE_CAPTURED);
	assert_int_equal(HWPMC_RECORD_LENGTH(sample->record.header),
			 sizeof(*sample) + sample->nr_user * sizeof(uint64_t));
	return sample;
}
