// SPDX-License-Identifier: BSD-2-Clause
/*
 * The calls that name and describe events give the right answers for this
 * machine.
 * lab: each-mode
 */
#include <pmc_event.h>
#include <strings.h>

#include "lib/helpers.h"

#define CHECK_TEXT(call, expected) CHECK(!strcmp((call) ?: "", expected))

static bool is_amd;

static void names(void)
{
	const struct pmc_cpuinfo *cpu;
	const char **events;
	bool has_clock = false;
	int count;

	CHECK_TEXT(pmc_name_of_capability(PMC_CAP_USER), "USER");
	CHECK_TEXT(pmc_name_of_disposition(PMC_DISP_THREAD), "THREAD");
	CHECK_TEXT(pmc_name_of_mode(PMC_MODE_TC), "TC");
	CHECK_TEXT(pmc_name_of_state(PMC_STATE_RUNNING), "RUNNING");
	CHECK_TEXT(pmc_name_of_backend(HWPMC_BACKEND_SHARED), "shared");
	CHECK(!pmc_name_of_mode(99) && errno == EINVAL);
	CHECK(strstr(pmc_describe_backend_reason(HWPMC_REASON_KVM), "KVM"));
	CHECK(strstr(pmc_describe_status(HWPMC_STATUS_UNTRACKED), "thread"));

	CHECK(strstr(pmc_host_cpuid(),
		     is_amd ? "AuthenticAMD" : "GenuineIntel"));
	PMC_OK(pmc_cpuinfo(&cpu));
	CHECK_EQUAL(cpu->pm_cputype,
		    is_amd ? PMC_CPU_AMD_K8 : PMC_CPU_INTEL_SKYLAKE_XEON);

	PMC_OK(pmc_event_names_of_class(PMC_CLASS_SOFT, &events, &count));
	while (count--)
		has_clock |= !strcmp(events[count], "CLOCK.PROF");
	CHECK(has_clock);
	free(events);
	CHECK_ERRNO(pmc_event_names_of_class(0x999, &events, &count), EINVAL);
}

static void table(const char *name, uint64_t code)
{
	int index = pmc_pmu_idx_get_by_event(NULL, name);
	struct pmc_op_pmcallocate request = { 0 };

	CHECK(!pmc_event_table_problem(NULL));
	CHECK(index >= 0);
	CHECK(!strcasecmp(pmc_pmu_event_get_by_idx(NULL, index), name));
	CHECK_EQUAL(pmc_pmu_idx_get_by_event(NULL, "no_such_event"), -1);

	CHECK_EQUAL(pmc_pmu_pmcallocate(name, &request), 0);
	CHECK_EQUAL(request.pm_class, is_amd ? PMC_CLASS_K8 : PMC_CLASS_IAP);
	CHECK_EQUAL(request.pm_md.pm_config[0] & 0xff, code);
	CHECK(pmc_pmu_pmcallocate("no_such_event", &request) > 0);
}

/* Returns how many bytes the call prints, which must include the name. */
static size_t printed(void (*print)(const char *), const char *name)
{
	CHECK(freopen("printed", "w", stdout));
	print(name);
	CHECK_OK(fflush(stdout));
	CHECK(strcasestr(read_text("printed"), name));
	return ftell(stdout);
}

static void printing(const char *name)
{
	size_t listed = printed(pmc_pmu_print_counters, name);
	size_t described = printed(pmc_pmu_print_counter_desc, name);

	CHECK(described > listed);
	CHECK(printed(pmc_pmu_print_counter_desc_long, name) >= described);
	CHECK(printed(pmc_pmu_print_counter_full, name) > described);
}

/* pmclog_feed parses a log that arrives one byte at a time. */
static void feeding(void)
{
	void *parser = pmclog_open(PMCLOG_FD_NONE);
	int fd = start_log("log", NULL);
	uint32_t userdata = 0;
	struct pmclog_ev event;
	char byte;

	PMC_OK(pmc_writelog(42));
	PMC_OK(pmc_configure_logfile(-1));
	CHECK_OK(close(fd));
	fd = open("log", O_RDONLY);
	CHECK(parser && fd >= 0);
	while (read(fd, &byte, 1) == 1) {
		CHECK_OK(pmclog_feed(parser, &byte, 1));
		while (!pmclog_read(parser, &event))
			if (event.pl_type == PMCLOG_TYPE_USERDATA)
				userdata = event.pl_u.pl_u.pl_userdata;
		CHECK(event.pl_state != PMCLOG_ERROR);
	}
	CHECK_EQUAL(userdata, 42);
	CHECK_EQUAL(pmclog_feed(parser, &byte, -1), -1);
	pmclog_close(parser);
}

int main(void)
{
	const char *machine = getenv("LAB_MACHINE"), *branches;

	CHECK(machine);
	is_amd = !strcmp(machine, "amd");
	branches = is_amd ? "ex_ret_brn" : "br_inst_retired.all_branches";
	PMC_OK(pmc_init());
	names();
	table(branches, is_amd ? 0xc2 : 0xc4);
	feeding();
	printing(branches);
	return 0;
}
