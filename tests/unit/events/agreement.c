// SPDX-License-Identifier: BSD-2-Clause
/*
 * Compares libpmc's encodings with those of libpfm4, which has its own tables.
 */
#include "lib/events.h"

#include <perfmon/pfmlib_perf_event.h>

/*
 * The events for which libpfm4 4.13 differs from Intel's tables, which libpmc
 * follows. In these rows, "it" is libpfm4.
 */
static const struct {
	const char *pmu, *name;
	uint64_t theirs;
} explained[] = {
	/* It builds these on umask 1; the table on 2, the retirement slots. */
	{ "skx", "uops_retired.stall_cycles", 0x18001c2 },
	{ "skx", "uops_retired.total_cycles", 0xa8001c2 },
	/* It has event 0xc4, which is branches; the table has 0xd4. */
	{ "icx", "mem_load_misc_retired.uc", 0x4c4 },
	/* It drops the event, 0xa4, and so names a fixed counter. */
	{ "icx", "topdown.backend_bound_slots", 0x200 },
	{ "spr", "topdown.backend_bound_slots", 0x200 },
	{ "spr", "topdown.bad_spec_slots", 0x400 },
	{ "spr", "topdown.br_mispredict_slots", 0x800 },
	{ "spr", "topdown.memory_bound_slots", 0x1000 },
	/* It has the code that inst_retired.prec_dist had on Skylake. */
	{ "spr", "inst_retired.any", 0x1c0 },
	/* It leaves out the table's threshold of 1. */
	{ "spr", "arith.idiv_active", 0x8b0 },
	{ "spr", "arith.int_divider_active", 0x8b0 },
	/* It takes event 0xb7 for the off-core one, and fills in config1. */
	{ "spr", "exe.amx_busy", 0x2b7 },
	/* It puts the front-end register's value where the umask belongs. */
	{ "spr", "int_misc.unknown_branch_cycles", 0x7ad },
	{ "spr", "uops_retired.ms", 0x8c2 },
	/* It adds the umask of the load-latency event. */
	{ "spr", "mem_trans_retired.store_sample", 0x3cd },
};

struct survey {
	const char *cpuid, *pmu;
	unsigned int nr_common, nr_explained, nr_wrong;
	int first_event; /* libpfm4's */
};

static bool ask_libpfm(const char *pmu, const char *name,
		       struct perf_event_attr *attr)
{
	pfm_perf_encode_arg_t arg = { .attr = attr, .size = sizeof(arg) };
	char request[256];

	*attr = (struct perf_event_attr){ .size = sizeof(*attr) };
	snprintf(request, sizeof(request), "%s::%s", pmu, name);
	if (pfm_get_os_event_encoding(request, PFM_PLM3, PFM_OS_PERF_EVENT,
				      &arg) != PFM_SUCCESS)
		return false;
	attr->config &= ~0x530000ULL; /* USR, OS, INT and EN */
	return true;
}

/* libpfm4 writes fixed counter n as event 0 with umask n + 1. */
static bool agrees(const struct pmc_event_resolution *ours,
		   const struct perf_event_attr *theirs)
{
	for (uint32_t i = 0; i < ours->nr_encodings; i++) {
		const struct pmc_event_encoding *e = &ours->encodings[i];
		uint64_t config = e->config;

		if (e->class_id == PMC_CLASS_IAF)
			config = (config & ~0xffULL) |
				 HWPMC_X86_UMASK(config + 1);
		if (config == theirs->config && e->config1 == theirs->config1)
			return true;
	}
	return false;
}

static void explain(struct survey *survey, const struct pmc_event_info *info,
		    const struct perf_event_attr *theirs)
{
	for (size_t i = 0; i < PMC_ARRAY_SIZE(explained); i++) {
		if (!strcmp(explained[i].pmu, survey->pmu) &&
		    !strcmp(explained[i].name, info->name) &&
		    explained[i].theirs == theirs->config) {
			survey->nr_explained++;
			return;
		}
	}
	print_error("%s: %s is %s, but libpfm4 has %#llx+%#llx\n", survey->pmu,
		    info->name, info->encoding,
		    (unsigned long long)theirs->config,
		    (unsigned long long)theirs->config1);
	survey->nr_wrong++;
}

static int compare(void *context, const struct pmc_event_info *info)
{
	struct survey *survey = context;
	struct pmc_event_resolution ours = resolve(survey->cpuid, info->name);
	struct perf_event_attr theirs;

	if (info->source != PMC_EVENT_SOURCE_TABLE ||
	    !ask_libpfm(survey->pmu, info->name, &theirs))
		return 0;
	survey->nr_common++;
	if (!agrees(&ours, &theirs))
		explain(survey, info, &theirs);
	return 0;
}

static void same_names(void **state)
{
	static const struct {
		const char *cpuid, *pmu;
		unsigned int at_least;
	} models[] = {
		{ SKYLAKE_X, "skx", 200 },
		{ ICELAKE_X, "icx", 200 },
		{ SAPPHIRE, "spr", 200 },
		{ ZEN2, "amd64_fam17h_zen2", 1 },
		{ ZEN3, "amd64_fam19h_zen3", 1 },
		{ ZEN4, "amd64_fam19h_zen4", 1 },
	};

	(void)state;
	for (size_t i = 0; i < PMC_ARRAY_SIZE(models); i++) {
		struct survey survey = { .cpuid = models[i].cpuid,
					 .pmu = models[i].pmu };

		pmc_event_foreach(survey.cpuid, NULL, compare, &survey);
		print_message("%s: %u in common, %u explained\n", survey.pmu,
			      survey.nr_common, survey.nr_explained);
		assert_true(survey.nr_common >= models[i].at_least);
		assert_int_equal(survey.nr_wrong, 0);
	}
}

static void other_names(void **state)
{
	static const struct {
		const char *cpuid, *ours, *pmu, *theirs;
	} pairs[] = {
		{ ZEN2, "ex_ret_instr", "amd64_fam17h_zen2",
		  "RETIRED_INSTRUCTIONS" },
		{ ZEN2, "ex_ret_brn_misp", "amd64_fam17h_zen2",
		  "RETIRED_BRANCH_INSTRUCTIONS_MISPREDICTED" },
		{ ZEN3, "ls_dispatch.store_dispatch", "amd64_fam19h_zen3",
		  "LS_DISPATCH:STORE_DISPATCH" },
		{ ZEN3, "l2-ic-misses", "amd64_fam19h_zen3",
		  "CORE_TO_L2_CACHEABLE_REQUEST_ACCESS_STATUS:IC_FILL_MISS" },
		{ ZEN4, "ic-misses", "amd64_fam19h_zen4",
		  "IC_TAG_HIT_MISS:IC_MISS" },
		{ ZEN4, "op_cache_hit_miss.op_cache_miss", "amd64_fam19h_zen4",
		  "OP_CACHE_HIT_MISS:OC_MISS" },
		{ K7, "k7-dc-misses", "amd64_k7", "DATA_CACHE_MISSES" },
		{ K7, "k7-dc-writebacks,unitmask=m", "amd64_k7",
		  "DATA_CACHE_LINES_EVICTED:MODIFIED" },
		{ K8, "k8-bu-fill-request-l2-miss,mask=dc-fill",
		  "amd64_k8_revf", "L2_CACHE_MISS:DATA" },
		{ K8, "k8-fr-decoder-empty", "amd64_k8_revf", "DECODER_EMPTY" },
		{ CORE2, "dc-misses", "core", "L1D_REPL" },
		{ CORE2, "ic-misses", "core", "L1I_MISSES" },
		{ CORE2, "interrupts", "core", "HW_INT_RCV" },
		{ CORE2, "upgrades-clean", "core", "L1D_CACHE_ST:E_STATE" },
	};

	(void)state;
	for (size_t i = 0; i < PMC_ARRAY_SIZE(pairs); i++) {
		struct perf_event_attr theirs;

		if (!ask_libpfm(pairs[i].pmu, pairs[i].theirs, &theirs))
			fail_msg("libpfm4 lacks %s", pairs[i].theirs);
		assert_int_equal(
			last_encoding(pairs[i].cpuid, pairs[i].ours).config,
			theirs.config);
	}
}

/* Asks each of libpfm4's events for a mask of this name. */
static int compare_zen(void *context, const struct pmc_event_info *info)
{
	struct survey *survey = context;
	const char *mask = strchr(info->name, '.');
	pfm_event_info_t event = { .size = sizeof(event) };
	struct perf_event_attr theirs;
	struct pmc_event_encoding ours;
	char name[256];

	if (info->source != PMC_EVENT_SOURCE_TABLE || !mask)
		return 0;
	ours = last_encoding(survey->cpuid, info->name);
	for (int i = survey->first_event; i != -1 && !ours.config1;
	     i = pfm_get_event_next(i)) {
		pfm_get_event_info(i, PFM_OS_NONE, &event);
		if (HWPMC_X86_EVENT(event.code) !=
		    (ours.config & HWPMC_X86_EVENT(0xfff)))
			continue;
		snprintf(name, sizeof(name), "%s%s", event.name, mask);
		if (!ask_libpfm(survey->pmu, name, &theirs))
			continue;
		survey->nr_common++;
		if (theirs.config != ours.config)
			explain(survey, info, &theirs);
	}
	return 0;
}

/* The two libraries name Zen's events differently, but many masks alike. */
static void zen_masks(void **state)
{
	static const struct {
		const char *cpuid, *pmu;
	} models[] = {
		{ ZEN2, "amd64_fam17h_zen2" },
		{ ZEN3, "amd64_fam19h_zen3" },
		{ ZEN4, "amd64_fam19h_zen4" },
	};
	unsigned int wrong = 0;

	(void)state;
	for (size_t i = 0; i < PMC_ARRAY_SIZE(models); i++) {
		struct survey survey = { .cpuid = models[i].cpuid,
					 .pmu = models[i].pmu };
		pfm_event_info_t event = { .size = sizeof(event) };
		pfm_pmu_info_t pmu = { .size = sizeof(pmu) };
		char name[64];

		snprintf(name, sizeof(name), "%s::RETIRED_INSTRUCTIONS",
			 survey.pmu);
		pfm_get_event_info(pfm_find_event(name), PFM_OS_NONE, &event);
		assert_int_equal(pfm_get_pmu_info(event.pmu, &pmu),
				 PFM_SUCCESS);
		survey.first_event = pmu.first_event;
		pmc_event_foreach(survey.cpuid, NULL, compare_zen, &survey);
		print_message("%s: %u masks in common, %u explained\n",
			      survey.pmu, survey.nr_common,
			      survey.nr_explained);
		assert_true(survey.nr_common >= 30);
		wrong += survey.nr_wrong;
	}
	assert_int_equal(wrong, 0);
}

static int compare_p4(void *context, const struct pmc_event_info *info)
{
	struct survey *survey = context;
	struct pmc_event_resolution ours;
	char spec[PMC_EVENT_NAME_MAX + 8];
	const char *dot = strchr(info->name, '.');

	if (info->source != PMC_EVENT_SOURCE_LIBPFM || !dot)
		return 0;
	snprintf(spec, sizeof(spec), "%.*s,mask=%s", (int)(dot - info->name),
		 info->name, dot + 1);
	if (!resolves(PENTIUM_4, spec, &ours))
		return 0;
	survey->nr_common++;
	if (ours.encodings[0].config !=
	    resolve(PENTIUM_4, info->name).encodings[0].config) {
		print_error("%s is not libpfm4's %s\n", spec, info->encoding);
		survey->nr_wrong++;
	}
	return 0;
}

/* libpmc's "event,mask=word" is libpfm4's "event.word". */
static void pentium_4_masks(void **state)
{
	struct survey survey = { 0 };

	(void)state;
	pmc_event_foreach(PENTIUM_4, NULL, compare_p4, &survey);
	print_message("netburst: %u in common\n", survey.nr_common);
	assert_true(survey.nr_common >= 80);
	assert_int_equal(survey.nr_wrong, 0);
}

static unsigned long number_of(const char *encoding)
{
	return strtoul(strchr(encoding, '=') + 1, NULL, 16);
}

/*
 * Where libpmc gives an event no unit mask, libpfm4 must not need one, or the
 * event would count nothing.
 */
static int has_number(void *context, const struct pmc_event_info *info)
{
	const char *ours = context;
	struct perf_event_attr theirs;

	if (strstr(ours, "umask=0x0") ?
		    strcmp(info->encoding, ours) :
		    number_of(info->encoding) != number_of(ours))
		return false;
	/* Where both have a name, as on K7, the list shows libpmc's. */
	return info->source == PMC_EVENT_SOURCE_LIBPFM ||
	       (info->class_id == PMC_CLASS_K7 &&
		ask_libpfm("amd64_k7", info->name, &theirs) &&
		(theirs.config & 0xff) == number_of(ours));
}

static int check_number(void *context, const struct pmc_event_info *info)
{
	struct survey *survey = context;

	if (info->source == PMC_EVENT_SOURCE_LIBPFM ||
	    strncmp(info->encoding, "event=", 6))
		return 0;
	/* FreeBSD has these two for K8, and libpfm4 does not. */
	if (!strcmp(info->name, "LS_MICROARCHITECTURAL_LATE_CANCEL") ||
	    !strcmp(info->name,
		    "NB_MEMORY_CONTROLLER_DRAM_COMMAND_SLOTS_MISSED"))
		return 0;
	survey->nr_common++;
	if (!pmc_event_foreach(survey->cpuid, NULL, has_number,
			       (void *)info->encoding)) {
		print_error("%s: libpfm4 has nothing like %s\n", survey->cpuid,
			    info->name);
		survey->nr_wrong++;
	}
	return 0;
}

static void older_amd_numbers_exist(void **state)
{
	static const char *const cpuids[] = { K7,
					      K8,
					      K10,
					      "AuthenticAMD-17-03",
					      "AuthenticAMD-18-01",
					      "AuthenticAMD-20-01",
					      BULLDOZER,
					      "AuthenticAMD-22-00" };
	struct survey survey = { 0 };

	(void)state;
	for (size_t i = 0; i < PMC_ARRAY_SIZE(cpuids); i++) {
		survey.cpuid = cpuids[i];
		pmc_event_foreach(survey.cpuid, NULL, check_number, &survey);
	}
	assert_true(survey.nr_common > 250);
	assert_int_equal(survey.nr_wrong, 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(same_names),
		cmocka_unit_test(other_names),
		cmocka_unit_test(zen_masks),
		cmocka_unit_test(pentium_4_masks),
		cmocka_unit_test(older_amd_numbers_exist),
	};

	use_tables();
	setenv("LIBPFM_ENCODE_INACTIVE", "1", 1);
	if (pfm_initialize() != PFM_SUCCESS)
		return 1;
	return !!cmocka_run_group_tests(tests, NULL, NULL);
}
