// SPDX-License-Identifier: BSD-2-Clause
/* Fuzzes the reader of JIT maps, with a map that grows while it is read. */
#include <fcntl.h>
#include <stdio.h>

#include "fuzzer.h"
#include "libpmc/log/record.h"
#include "libpmc/stat/base/clock.h"
#include "libpmc/stat/record/jit_map.h"

static void check_symbol(struct stat_stage *stage,
			 const struct hwpmc_record *record)
{
	const struct pmclog_record_symbol *symbol = (const void *)record;

	(void)stage;
	assert(!pmclog_record_problem(record));
	assert(symbol->length &&
	       symbol->start + symbol->length > symbol->start);
	assert(!strchr((const char *)record + symbol->name_offset, '\n'));
}

static const struct stat_stage_ops ops = { .record = check_symbol };
static struct stat_stage output = { .ops = &ops };

/* Samples the address that each line starts with, and the one before it. */
static void sample_lines(struct stat_jit_map *jit, const char *line)
{
	uint64_t ns = stat_now_ns();

	for (; line; line = strchr(line + 1, '\n')) {
		uint64_t address = strtoull(line, NULL, 16);

		if (stat_jit_map_name(jit, &output, address, ns) ||
		    stat_jit_map_name(jit, &output, address - 1, ns))
			abort();
		if (!*line)
			break;
	}
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static struct stat_jit_roots roots;
	struct stat_jit_map *jit = stat_jit_map_open(&roots, getpid(), 0);
	char *text = strndup((const char *)data, size), path[32];
	size_t half = size / 2;
	int fd;

	snprintf(path, sizeof(path), "/tmp/perf-%d.map", getpid());
	fd = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW, 0600);
	if (write(fd, data, half) < 0)
		abort();
	sample_lines(jit, text);
	if (write(fd, data + half, size - half) < 0)
		abort();
	sample_lines(jit, text);
	if (stat_jit_map_finish(jit, &output))
		abort();
	stat_jit_map_close(jit);
	close(fd);
	unlink(path);
	free(text);
	return 0;
}
