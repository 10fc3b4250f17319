// SPDX-License-Identifier: BSD-2-Clause
/* Checks names from Linux's tables, and libpmc's own encodings against them. */
#include "lib/events.h"

#include "internal.h"

static void table_names(void **state)
{
	static const struct example examples[] = {
		{ SKYLAKE_X, "inst_retired.any,usr", "IAF:0,usr IAP:c0,usr" },
		{ SKYLAKE_X, "CPU_CLK_UNHALTED.THREAD_P", "IAP:3c/f" },
		{ SKYLAKE_X, "cpu-clk-unhalted thread any",
		  "IAF:200001 IAP:20003c" },
		{ SKYLAKE_X, "cpu_clk_unhalted.ref_tsc", "IAF:2" },
		{ SKYLAKE_X, "inst_retired.prec_dist", "IAP:1c0/2" },
		{ SKYLAKE_X, "event=0xc0,umask=1", "IAP:1c0/2" },
		{ SKYLAKE_X, "frontend_retired.l1i_miss", "IAP:1c6+12/f" },
		{ SKYLAKE_X, "uops_issued.stall_cycles", "IAP:180010e/f" },
		{ SKYLAKE_X, "uops_issued.stall_cycles,inv=0,cmask=2",
		  "IAP:200010e/f" },
		{ SKYLAKE_X, "mem_trans_retired.load_latency_gt_32",
		  "IAP:1cd+20/f,precise" },
		{ SKYLAKE_X, "llc-miss-rhitm", "IAP:4d3/f" },
		{ SKYLAKE_X, "offcore_response", "!add offcore_rsp" },
		{ SKYLAKE_X, "unc_m_cas_count.rd", "!!uncore unit iMC" },
		{ SKYLAKE_X, "inst_retierd.any",
		  "!did you mean inst_retired.any or" },
		{ SKYLAKE_X, "ex_ret_instr", "!pmcstat -L" },
		{ ICELAKE_X, "topdown.slots", "IAF:3 IAP:1a4" },
		/* These tables number the fixed counters from 1. */
		{ NEHALEM, "cpu_clk_unhalted.ref", "IAF:2" },
		{ "GenuineIntel-6-1C-2", "inst_retired.any", "IAF:0 IAP:c0" },
		{ ALDERLAKE, "br_inst_retired.all_branches", "IAP:c4/3f" },
		{ ALDERLAKE, "br_inst_retired.cond",
		  "IAP:11c4/ff@1 IAP:7ec4/3f@2" },
		{ ALDERLAKE, "topdown.slots", "IAF:3@1" },
		{ ZEN2, "ex_ret_instr", "K8:c0" },
		{ ZEN2, "k8-ex-ret-instr,os", "K8:c0,os" },
		{ ZEN4, "op_cache_hit_miss.op_cache_miss", "K8:20000048f" },
		{ ZEN4, "umc_mem_clk", "!!uncore unit UMCPMC" },
		{ NEOVERSE_N1, "L1D_CACHE_REFILL", "ARMV8:3 GENERIC:3+1" },
		{ NEOVERSE_N1, "branches", "ARMV8:21 GENERIC:21+1" },
		{ NEOVERSE_N1, "sc-failures", "ARMV8:6e GENERIC:6e+1" },
		{ NEOVERSE_N1, "llc-misses", "ARMV8:37 GENERIC:37+1" },
		{ CORTEX_A53, "llc-misses", "!no known event" },
		{ POWER9, "pm_run_cyc", "GENERIC:200f4+1" },
		{ "GenuineIntel-6-FE-0", "uops_issued.any",
		  "!tables lack this CPU" },
	};

	(void)state;
	CHECK_EXAMPLES(examples);
}

static void portable_names_match_the_tables(void **state)
{
	static const struct {
		const char *cpuid, *portable, *name;
	} pairs[] = {
		{ NEHALEM, "dc-misses", "l1d.repl" },
		{ HASWELL, "dc-misses", "l1d.replacement" },
		{ SKYLAKE_X, "dc-misses", "l1d.replacement" },
		{ SAPPHIRE, "dc-misses", "l1d.replacement" },
		{ NEHALEM, "ic-misses", "l1i.misses" },
		{ HASWELL, "ic-misses", "icache.misses" },
		{ "GenuineIntel-6-5C", "ic-misses", "icache.misses" },
		{ "GenuineIntel-6-BE", "ic-misses", "icache.misses" },
		{ SKYLAKE_X, "ic-misses", "icache_64b.iftag_miss" },
		{ ICELAKE_X, "ic-misses", "icache_64b.iftag_miss" },
		{ SAPPHIRE, "ic-misses", "l2_rqsts.all_code_rd" },
		{ HASWELL, "l2-dc-misses", "l2_rqsts.demand_data_rd_miss" },
		{ SAPPHIRE, "l2-dc-misses", "l2_rqsts.demand_data_rd_miss" },
		{ "GenuineIntel-6-2A", "l2-ic-misses",
		  "l2_rqsts.code_rd_miss" },
		{ HASWELL, "l2-ic-misses", "l2_rqsts.code_rd_miss" },
		{ SAPPHIRE, "l2-ic-misses", "l2_rqsts.code_rd_miss" },
		{ SKYLAKE_X, "interrupts", "hw_interrupts.received" },
		{ NEHALEM, "upgrades-clean", "l1d_cache_st.e_state" },
		{ ZEN2, "dc-misses", "l2_cache_accesses_from_dc_misses" },
		{ ZEN3, "dc-misses", "l2_cache_accesses_from_dc_misses" },
		{ ZEN4, "dc-misses", "l2_request_g1.all_dc" },
		{ ZEN5, "dc-misses", "l2_request_g1.all_dc" },
		{ ZEN3, "ic-misses", "ic_fw32_miss" },
		{ ZEN5, "ic-misses", "ic_tag_hit_miss.instruction_cache_miss" },
		{ ZEN5, "l2-dc-misses", "l2_cache_req_stat.ls_rd_blk_c" },
		{ ZEN5, "l2-ic-misses", "l2_cache_req_stat.ic_fill_miss" },
		{ ZEN4, "upgrades-shared", "l2_request_g1.change_to_x" },
		{ ZEN5, "interrupts", "ls_int_taken" },
	};

	(void)state;
	for (size_t i = 0; i < PMC_ARRAY_SIZE(pairs); i++)
		assert_int_equal(
			last_encoding(pairs[i].cpuid, pairs[i].portable).config,
			last_encoding(pairs[i].cpuid, pairs[i].name).config);
}

struct survey {
	const char *cpuid;
	struct pmc_event_encoding own;
	unsigned int nr_checked, nr_wrong;
};

/* Does the table have this event, and on no fewer counters than we ask for? */
static int covers_own(void *context, const struct pmc_event_info *info)
{
	const struct survey *survey = context;
	struct pmc_event_encoding known;
	uint64_t difference;

	if (info->source != PMC_EVENT_SOURCE_TABLE)
		return 0;
	known = last_encoding(survey->cpuid, info->name);
	difference = known.config ^ survey->own.config;
	/* AMD's masks are sums of bits, which the table may list one by one. */
	if (known.class_id == PMC_CLASS_K8)
		difference &= ~(survey->own.config & HWPMC_X86_UMASK(0xff));
	if (strcmp(survey->cpuid, SKYLAKE_X) && known.counter_mask == 0xf)
		return !difference && survey->own.counter_mask == 0xf;
	return !difference;
}

static int check_own(void *context, const struct pmc_event_info *info)
{
	struct survey *survey = context;

	if (info->source == PMC_EVENT_SOURCE_TABLE ||
	    info->class_id == PMC_CLASS_SOFT || info->class_id == PMC_CLASS_TSC)
		return 0;
	survey->own = last_encoding(survey->cpuid, info->name);
	survey->nr_checked++;
	if (!pmc_event_foreach(survey->cpuid, NULL, covers_own, survey)) {
		print_error("%s: no table event is like %s\n", survey->cpuid,
			    info->name);
		survey->nr_wrong++;
	}
	return 0;
}

static void own_encodings_are_in_the_tables(void **state)
{
	static const char *const cpuids[] = { SKYLAKE_X, ICELAKE_X, SAPPHIRE,
					      ZEN1,	 ZEN2,	    ZEN3,
					      ZEN4,	 ZEN5 };
	struct survey survey = { 0 };

	(void)state;
	for (size_t i = 0; i < PMC_ARRAY_SIZE(cpuids); i++) {
		survey.cpuid = cpuids[i];
		assert_int_equal(pmc_event_foreach(survey.cpuid, NULL,
						   check_own, &survey),
				 0);
	}
	assert_in_range(survey.nr_checked, 150, 1000);
	assert_int_equal(survey.nr_wrong, 0);
}

/* A listed event's name and its raw fields must give the same encoding. */
static int check_listed(void *context, const struct pmc_event_info *info)
{
	struct survey *survey = context;
	struct pmc_event_resolution named = resolve(survey->cpuid, info->name);
	struct pmc_event_resolution raw =
		resolve(survey->cpuid, info->encoding);

	assert_string_equal(named.name, info->name);
	assert_int_equal(named.default_period, info->default_period);
	assert_int_equal(named.encodings[0].class_id, info->class_id);
	assert_int_equal(raw.encodings[0].class_id, info->class_id);
	assert_int_equal(raw.encodings[0].config, named.encodings[0].config);
	assert_int_equal(raw.encodings[0].config1, named.encodings[0].config1);
	if (info->source != PMC_EVENT_SOURCE_LIBPFM &&
	    named.encodings[0].class_id != PMC_CLASS_SOFT)
		assert_string_equal(pmc_name_of_event(named.event), info->name);
	survey->nr_checked++;
	return 0;
}

static void listed_events_resolve(void **state)
{
	static const char *const cpuids[] = { SKYLAKE_X,   SAPPHIRE,
					      ZEN4,	   K8,
					      PENTIUM_III, NEOVERSE_N1,
					      POWER9,	   NULL };

	(void)state;
	for (size_t i = 0; i < PMC_ARRAY_SIZE(cpuids); i++) {
		struct survey survey = { .cpuid = cpuids[i] };

		assert_int_equal(pmc_event_foreach(survey.cpuid, NULL,
						   check_listed, &survey),
				 0);
		assert_true(survey.nr_checked > (survey.cpuid ? 100 : 15));
	}
}

static void listing_by_text(void **state)
{
	struct survey survey = { .cpuid = ZEN2 };

	(void)state;
	assert_int_equal(pmc_event_foreach(ZEN2, " Page-Fault ", check_listed,
					   &survey),
			 0);
	assert_int_equal(survey.nr_checked, 3);
	assert_null(pmc_event_table_problem(ZEN2));
	assert_null(pmc_event_table_problem(K8));
	assert_non_null(pmc_event_table_problem("GenuineIntel-6-FE-0"));
}

static void freebsd_table_calls(void **state)
{
	int index = pmc_pmu_idx_get_by_event(SKYLAKE_X, "UOPS_ISSUED.ANY");
	struct pmc_op_pmcallocate request = { 0 };

	(void)state;
	assert_string_equal(pmc_pmu_event_get_by_idx(SKYLAKE_X, index),
			    "uops_issued.any");
	index = pmc_pmu_idx_get_by_event(ZEN2, "instructions");
	assert_string_equal(pmc_pmu_event_get_by_idx(ZEN2, index),
			    "ex_ret_instr");
	assert_int_equal(pmc_pmu_idx_get_by_event(ZEN2, "nothing"), -1);
	assert_null(pmc_pmu_event_get_by_idx(ZEN2, -1));
	assert_null(pmc_pmu_event_get_by_idx(ZEN2, 60000));

	assert_int_equal(pmc_pmu_sample_rate_get("nothing"), 65536);
	assert_int_equal(pmc_pmu_sample_rate_get("INTR.ALL"), 1);
	assert_int_equal(pmc_pmu_pmcallocate("nothing", &request), EINVAL);
	assert_int_equal(pmc_pmu_pmcallocate("INTR.ALL,os", &request), 0);
	assert_int_equal(request.pm_class, PMC_CLASS_SOFT);
	assert_int_equal(request.pm_md.pm_config[0], HWPMC_SOFT_INTR_ALL);
	assert_int_equal(request.pm_caps & (PMC_CAP_USER | PMC_CAP_SYSTEM),
			 PMC_CAP_SYSTEM);
}

static void freebsd_name_calls(void **state)
{
	struct pmc_event_encoding cycles = last_encoding(NULL, "cycles");
	const char **names;
	int count;

	(void)state;
	assert_int_equal(
		pmc_event_names_of_class(PMC_CLASS_SOFT, &names, &count), 0);
	assert_true(count >= 14);
	assert_string_equal(names[HWPMC_SOFT_LOCK_FAILED], "LOCK.FAILED");
	free(names);
	assert_int_equal(pmc_event_names_of_class(PMC_CLASS_K8, &names, &count),
			 0);
	assert_string_equal(names[12], "DC_MISS");
	free(names);
	assert_int_equal(
		pmc_event_names_of_class(PMC_CLASS_IAP, &names, &count), -1);
	assert_int_equal(errno, EINVAL);

	assert_string_equal(pmc_name_of_event(PMC_EV_TSC_TSC), "TSC");
	assert_string_equal(pmc_name_of_event(PMC_EV_K8_FIRST + 12), "DC_MISS");
	assert_null(pmc_name_of_event(PMC_EVENT_LAST));
	struct hwpmc_row_info row = { .class_id = cycles.class_id,
				      .config = cycles.config };

	assert_string_equal(pmc_name_of_event(pmc_event_identify(&row)),
			    "cycles");
	row.config = 0xfefe;
	assert_string_equal(pmc_name_of_event(pmc_event_identify(&row)), "RAW");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(table_names),
		cmocka_unit_test(portable_names_match_the_tables),
		cmocka_unit_test(own_encodings_are_in_the_tables),
		cmocka_unit_test(listed_events_resolve),
		cmocka_unit_test(listing_by_text),
		cmocka_unit_test(freebsd_table_calls),
		cmocka_unit_test(freebsd_name_calls),
	};

	use_tables();
	return !!cmocka_run_group_tests(tests, NULL, NULL);
}
