// SPDX-License-Identifier: BSD-2-Clause
/*
 * Writes the log that standard input describes, one line after another in time.
 * Fields are separated by '|'. The argument "freebsd" selects that format.
 *
 *   event|SPEC[|WORD]...                the PMC of the lines that follow. WORD is
 *                                       frequency, userstack, descendants, count,
 *                                       or system, on the CPU of "samples"
 *   pmc|HANDLE                          return to an earlier PMC, counted from 1
 *   attach|KIND|ID[|PATH]               and likewise detach
 *   start                               and likewise stop
 *   exec|PID|NAME                       the process of the lines that follow
 *   elf|PATH|BIAS                       its text, mapped as the loader does
 *   map|START|LENGTH|PATH
 *   symbol|START|LENGTH|NAME|MODULE     a kernel symbol if START is a kernel address
 *   unload|MODULE
 *   samples|WEIGHT|FLAGS|CPU|TID        for the samples that follow
 *   sample|COUNT|PC...                  the leaf first
 *   lost|SAMPLES|OTHERS
 *   throttle|SKIPPED|STOPPED_NS
 *   status|BITS|SKIPPED[|OVERFLOWS]
 *   total|COUNT                         as -E logs it
 *   time|NS
 *   sync
 */
#include <elfutils/libdwelf.h>
#include <err.h>
#include <fcntl.h>
#include <gelf.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "../lib/records.h"

#define MAX_FIELDS 1024
#define PAGE_BYTES 4096

static struct pmclog_writer *writer;
static const char *fields[MAX_FIELDS];
static size_t nr_fields;
static uint64_t now_ns, weight = 1000;
static uint32_t handle, nr_handles, sample_flags, cpu;
static int32_t pid = 1, tid;

static const char *text(size_t index)
{
	return index < nr_fields ? fields[index] : "";
}

static uint64_t number(size_t index)
{
	return strtoull(text(index), NULL, 0);
}

static bool has(const char *word)
{
	for (size_t i = 2; i < nr_fields; i++)
		if (!strcmp(fields[i], word))
			return true;
	return false;
}

static void add(const void *record)
{
	if (pmclog_writer_add(writer, record))
		err(1, "%s", text(0));
}

static void add_elf(const char *path, uint64_t bias)
{
	int fd = open(path, O_RDONLY);
	Elf *elf = elf_begin(fd, ELF_C_READ, NULL);
	struct stat status;
	GElf_Phdr segment;
	const void *id;
	ssize_t id_bytes;

	if (!elf || fstat(fd, &status))
		err(1, "%s", path);
	id_bytes = dwelf_elf_gnu_build_id(elf, &id);
	for (int i = 0; gelf_getphdr(elf, i, &segment); i++) {
		uint64_t lead = segment.p_vaddr % PAGE_BYTES;
		struct hwpmc_record_map *map;

		if (segment.p_type != PT_LOAD || !(segment.p_flags & PF_X))
			continue;
		map = make_map(now_ns, pid, bias + segment.p_vaddr - lead,
			       lead + segment.p_memsz, path);
		map->file_offset = segment.p_offset - lead;
		map->inode = status.st_ino;
		map->file_bytes = status.st_size;
		map->mtime_ns = status.st_mtim.tv_sec * UINT64_C(1000000000) +
				status.st_mtim.tv_nsec;
		if (id_bytes > 0) {
			map->build_id_bytes = id_bytes;
			memcpy(map->build_id, id, id_bytes);
		}
		add(map);
	}
	elf_end(elf);
	close(fd);
}

static void add_samples(void)
{
	struct hwpmc_record_sample *sample;
	uint64_t pcs[MAX_FIELDS];

	for (size_t i = 2; i < nr_fields; i++)
		pcs[i - 2] = number(i);
	sample = make_sample(now_ns, handle, pid, pcs, nr_fields - 2);
	sample->weight = weight;
	sample->flags |= sample_flags;
	sample->record.cpu = cpu;
	sample->tid = tid ? tid : pid;
	for (uint64_t left = number(1); left; left--)
		add(sample);
}

static void add_event(void)
{
	static const enum pmc_mode modes[2][2] = {
		{ PMC_MODE_TS, PMC_MODE_TC },
		{ PMC_MODE_SS, PMC_MODE_SC },
	};
	struct pmclog_record_allocate *pmc;

	handle = ++nr_handles;
	pmc = (void *)make_allocate(
		handle, text(1),
		(has("userstack") ? PMC_F_USERSTACK : 0) |
			(has("descendants") ? PMC_F_DESCENDANTS : 0),
		has("frequency") ? HWPMC_F_FREQUENCY : 0);
	pmc->pmcid = PMC_ID_MAKE_ID(has("system") ? cpu : 0,
				    modes[has("system")][has("count")],
				    PMC_CLASS_K8, handle);
	add(pmc);
}

static void add_target(uint32_t type)
{
	size_t path_bytes = (strlen(text(3)) + 8) & ~(size_t)7;
	struct pmclog_record_attach *target =
		make_record(type, now_ns, sizeof(*target) + path_bytes);

	target->handle = handle;
	target->kind = number(1);
	target->id = number(2);
	target->path_offset = sizeof(*target);
	memcpy(target + 1, text(3), strlen(text(3)));
	add(target);
}

static void add_total(void)
{
	struct hwpmc_record_count *total =
		make_record(HWPMC_RECORD_TOTAL, now_ns, sizeof(*total));

	total->handle = handle;
	total->pid = total->tid = pid;
	total->value = number(1);
	add(total);
}

static bool is(const char *command)
{
	return !strcmp(text(0), command);
}

static void add_trouble(void)
{
	if (is("lost")) {
		struct hwpmc_record_lost *lost =
			make_record(HWPMC_RECORD_LOST, now_ns, sizeof(*lost));

		lost->samples = number(1);
		lost->others = number(2);
		add(lost);
	} else if (is("status")) {
		struct pmclog_record_status *status = make_record(
			PMCLOG_RECORD_STATUS, now_ns, sizeof(*status));

		status->handle = handle;
		status->status = number(1);
		status->skipped = number(2);
		status->overflows = number(3);
		add(status);
	} else if (is("start") || is("stop")) {
		struct pmclog_record_run *run = make_record(
			is("start") ? PMCLOG_RECORD_START : PMCLOG_RECORD_STOP,
			now_ns, sizeof(*run));

		run->handle = handle;
		add(run);
	} else if (is("throttle")) {
		struct hwpmc_record_throttle *throttle = make_record(
			HWPMC_RECORD_THROTTLE, now_ns, sizeof(*throttle));

		throttle->handle = handle;
		throttle->skipped = number(1);
		throttle->stopped_ns = number(2);
		add(throttle);
	} else if (is("unload")) {
		struct hwpmc_record_module *module = make_record(
			HWPMC_RECORD_MODULE, now_ns, sizeof(*module));

		snprintf(module->name, sizeof(module->name), "%s", text(1));
		add(module);
	} else {
		errx(1, "unknown command '%s'", text(0));
	}
}

static void obey(void)
{
	if (is("event")) {
		add_event();
	} else if (is("pmc")) {
		handle = number(1);
	} else if (is("attach")) {
		add_target(PMCLOG_RECORD_ATTACH);
	} else if (is("detach")) {
		add_target(PMCLOG_RECORD_DETACH);
	} else if (is("total")) {
		add_total();
	} else if (is("exec")) {
		pid = number(1);
		add(make_task(HWPMC_RECORD_EXEC, now_ns, pid, pid, 0, text(2)));
	} else if (is("elf")) {
		add_elf(text(1), number(2));
	} else if (is("map")) {
		add(make_map(now_ns, pid, number(1), number(2), text(3)));
	} else if (is("symbol")) {
		add(make_symbol(now_ns,
				number(1) >> 63 ? PMCLOG_PID_KERNEL : pid,
				number(1), number(2), text(3), text(4)));
	} else if (is("samples")) {
		weight = number(1);
		sample_flags = number(2);
		cpu = number(3);
		tid = number(4);
	} else if (is("sample")) {
		add_samples();
	} else if (is("time")) {
		now_ns = number(1);
	} else if (is("sync")) {
		add(make_sync(now_ns));
	} else {
		add_trouble();
	}
}

int main(int argc, char **argv)
{
	static char line[1 << 16];
	bool freebsd = argc > 1 && !strcmp(argv[1], "freebsd");

	elf_version(EV_CURRENT);
	writer = pmclog_writer_open(STDOUT_FILENO,
				    freebsd ? PMCLOG_FORMAT_FREEBSD :
					      PMCLOG_FORMAT_LINUX);
	if (!writer)
		err(1, "standard output");
	add(make_initialize());
	while (fgets(line, sizeof(line), stdin)) {
		char *rest = line;

		line[strcspn(line, "\n")] = '\0';
		for (nr_fields = 0; rest && nr_fields < MAX_FIELDS;)
			fields[nr_fields++] = strsep(&rest, "|");
		now_ns++;
		obey();
	}
	add(make_record(PMCLOG_RECORD_CLOSE, now_ns,
			sizeof(struct hwpmc_record)));
	if (pmclog_writer_close(writer))
		err(1, "standard output");
	return 0;
}
