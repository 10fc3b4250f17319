// SPDX-License-Identifier: BSD-2-Clause
/*
 * The names of a kernel sample's frames are logged before it, and agree with
 * /proc/kallsyms. The PMC's flags decide which readers see the user stack under
 * it.
 * lab: each-mode
 */
#include "lib/helpers.h"

#include <stdio.h>

#define SYMBOLS_MAX 4096

static struct {
	uint64_t start, length;
} symbols[SYMBOLS_MAX];
static int nr_symbols;
static uint64_t syscall_start;
static long long nr_frames, nr_named, nr_with_user;

static bool is_named(uint64_t address)
{
	for (int i = 0; i < nr_symbols; i++)
		if (address - symbols[i].start < symbols[i].length)
			return true;
	return false;
}

static void see_record(const struct hwpmc_record *record)
{
	const struct pmclog_record_symbol *symbol = (const void *)record;
	const struct hwpmc_record_sample *sample = (const void *)record;

	if (type_of(record) == PMCLOG_RECORD_SYMBOL) {
		CHECK(!is_named(symbol->start) && nr_symbols < SYMBOLS_MAX);
		symbols[nr_symbols].start = symbol->start;
		symbols[nr_symbols++].length = symbol->length;
		if (!strcmp((const char *)record + symbol->name_offset,
			    "do_syscall_64"))
			syscall_start = symbol->start;
	}
	if (type_of(record) == HWPMC_RECORD_SAMPLE && sample->nr_kernel) {
		nr_with_user += sample->nr_user > 0;
		for (int i = 0; i < sample->nr_kernel; i++, nr_frames++)
			nr_named += is_named(frames_of(sample)[i] - (i > 0));
	}
}

/* Returns how many kernel samples have a user frame when pmclog_read gives them. */
static long long count_presented(int fd)
{
	void *parser = pmclog_open(fd);
	struct pmclog_ev event;
	const struct pmclog_ev_callchain *chain = &event.pl_u.pl_cc;
	long long count = 0;

	CHECK_OK(lseek(fd, 0, SEEK_SET));
	while (!pmclog_read(parser, &event))
		count += event.pl_type == PMCLOG_TYPE_CALLCHAIN &&
			 !PMC_CALLCHAIN_CPUFLAGS_TO_USERMODE(
				 chain->pl_cpuflags) &&
			 !(chain->pl_pc[chain->pl_npc - 1] >> 63);
	pmclog_close(parser);
	close(fd);
	return count;
}

static long long sample_kernel(uint32_t flags)
{
	int fd = start_log("log", NULL);
	pmc_id_t id;

	PMC_OK(pmc_allocate("instructions,os", PMC_MODE_TS,
			    PMC_F_CALLCHAIN | flags, PMC_CPU_ANY, &id, 100003));
	PMC_OK(pmc_start(id));
	while (status_of(id).overflows < 500)
		for (int i = 0; i < 1000; i++)
			getppid();
	PMC_OK(pmc_release(id));
	PMC_OK(pmc_configure_logfile(-1));

	nr_symbols = nr_frames = nr_named = nr_with_user = 0;
	read_log_file("log", see_record);
	CHECK(nr_frames > 500);
	CHECK_EQUAL(nr_named, nr_frames);
	return count_presented(fd);
}

static uint64_t kallsyms_address(const char *ending)
{
	FILE *file = fopen("/proc/kallsyms", "r");
	char line[1024] = "";

	CHECK(file);
	while (!strstr(line, ending))
		CHECK(fgets(line, sizeof(line), file));
	fclose(file);
	return strtoull(line, NULL, 16);
}

int main(void)
{
	long long nr_presented;

	lift_throttles();
	CHECK_EQUAL(sample_kernel(0), 0);
	CHECK_EQUAL(nr_with_user, 0);
	CHECK_EQUAL(sample_kernel(PMC_F_USERSTACK), 0);
	CHECK(nr_with_user >= 400);
	nr_presented = sample_kernel(PMC_F_USERCALLCHAIN);
	CHECK(nr_presented >= 400);
	CHECK_EQUAL(nr_presented, nr_with_user);
	CHECK_EQUAL(syscall_start, kallsyms_address(" do_syscall_64\n"));
	return 0;
}
