// SPDX-License-Identifier: BSD-2-Clause
/* Any bytes as a JIT's map, which grows while it is read. */
#include <fcntl.h>
#include <stdio.h>

#include "fuzzer.h"
#include "libpmc/log/record.h"
#include "libpmc/stat/record/record.h"

/* The linker puts this in the place of the log. */
int __wrap_pmc_log_write(struct pmc_log *log,
			 const struct hwpmc_record *record);
int __wrap_pmc_log_write(struct pmc_log *log, const struct hwpmc_record *record)
{
	const struct pmclog_record_symbol *symbol = (const void *)record;

	(void)log;
	assert(!pmclog_record_fault(record));
	assert(symbol->length &&
	       symbol->start + symbol->length > symbol->start);
	assert(!strchr((const char *)record + symbol->name_offset, '\n'));
	return 0;
}

/* Samples the address that each line starts with, and the one before it. */
static void touch_lines(struct stat_jit *jit, const char *line)
{
	uint64_t ns = stat_now_ns();

	for (; line; line = strchr(line + 1, '\n')) {
		uint64_t address = strtoull(line, NULL, 16);

		if (stat_jit_touch(jit, NULL, address, ns) ||
		    stat_jit_touch(jit, NULL, address - 1, ns))
			abort();
		if (!*line)
			break;
	}
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static struct stat_jit_roots roots;
	struct stat_jit *jit = stat_jit_open(&roots, getpid(), 0);
	char *text = strndup((const char *)data, size), path[32];
	size_t half = size / 2;
	int fd;

	snprintf(path, sizeof(path), "/tmp/perf-%d.map", getpid());
	fd = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW, 0600);
	if (write(fd, data, half) < 0)
		abort();
	touch_lines(jit, text);
	if (write(fd, data + half, size - half) < 0)
		abort();
	touch_lines(jit, text);
	if (stat_jit_finish(jit, NULL))
		abort();
	stat_jit_close(jit);
	close(fd);
	unlink(path);
	free(text);
	return 0;
}
