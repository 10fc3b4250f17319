// SPDX-License-Identifier: BSD-2-Clause
/*
 * The encodings for hybrids and uncores agree with Intel's manual (volume 3B, and
 * its event lists) and with AMD's programming references.
 */
#include "tests/unit/events/lib/events.h"

#include <perfmon/pfmlib.h>

#define WESTMERE    "GenuineIntel-6-2C-2"
#define NEHALEM_EX  "GenuineIntel-6-2E-6"
#define METEOR_LAKE "GenuineIntel-6-AA-4"
#define LUNAR_LAKE  "GenuineIntel-6-BD-1"

static void hybrids(void **state)
{
	static const struct example examples[] = {
		{ ALDERLAKE, "branches", "IAP:c4" },
		{ ALDERLAKE, "cycles", "IAF:1 IAP:3c" },
		{ ALDERLAKE, "ic-misses", "IAP:e424/f@1 IAP:280@2" },
		{ ALDERLAKE, "dc-misses", "IAP:151/f@1" },
		{ METEOR_LAKE, "dc-misses", "IAP:151/f@1 IAP:40d1/ff@2" },
		{ LUNAR_LAKE, "branches", "IAP:c4" },
		{ ALDERLAKE, "icache.accesses", "IAP:380/3f@2" },
		{ ALDERLAKE, "uops_issued.any,usr,cmask=1",
		  "IAP:10001ae/ff@1,usr IAP:100000e/3f@2,usr" },
		{ ALDERLAKE, "ocr.demand_data_rd.l3_miss",
		  "IAP:12a+3fbfc00001/f@1 IAP:1b7+3f84400001/3f@2" },
		{ ALDERLAKE, "mem_uops_retired.load_latency_gt_32",
		  "IAP:5d0+20/3@2,precise" },
		{ ALDERLAKE, "br_inst_retired.cond,core=efficiency",
		  "IAP:7ec4/3f@2" },
		{ ALDERLAKE, "instructions, Core = Performance", "IAF:0@1" },
		{ ALDERLAKE, "event=0x51,umask=1,core=performance",
		  "IAP:151/f@1" },
		{ ALDERLAKE, "event=0xb7,umask=1,core=efficiency",
		  "!add offcore_rsp" },
		{ ALDERLAKE, "dc-misses,core=efficiency",
		  "!efficiency cores lack" },
		{ ALDERLAKE, "cycles,core=big", "!write performance" },
		{ ALDERLAKE, "time,core=efficiency", "!does not apply" },
		{ SKYLAKE_X, "cycles,core=performance", "!one type of core" },
		{ ZEN4, "cycles,core=performance", "!Intel's hybrids" },
	};

	(void)state;
	CHECK_EXAMPLES(examples);
}

static void nehalem(void **state)
{
	static const struct example examples[] = {
		{ NEHALEM, "ucf-uclock", "UCF:0" },
		{ NEHALEM, "ucf-event=0", "UCF:0" },
		{ NEHALEM, "L3_MISS.ANY", "UCP:309" },
		{ NEHALEM, "ucp-qmc-writes-partial-any", "UCP:382f" },
		{ NEHALEM, "gq_cycles_full.write_tracker", "UCP:200" },
		{ NEHALEM, "gq_cycles_full.write_tracker,umask=4", "UCP:400" },
		{ NEHALEM, "qhl_occupancy.local,cmask=2,inv,edge",
		  "UCP:2840423" },
		{ NEHALEM, "ucp-event=0x63,umask=0x20", "UCP:2063" },
		{ NEHALEM, "ucp-config=0x1000423", "UCP:1000423" },
		{ WESTMERE, "turbo_mode.core_3", "UCP:884" },
		{ NEHALEM, "turbo_mode.core_3", "!no known event" },
		{ NEHALEM, "l3_miss.any,usr", "!leave out usr" },
		{ NEHALEM, "l3_miss.any,anythread", "!does not apply" },
		{ NEHALEM, "ucf-uclock,edge", "!does not apply" },
		{ NEHALEM, "ucp-event=0xff", "!ucf-uclock" },
		{ NEHALEM, "ucp-config=0x400309", "!0x400000" },
		{ NEHALEM, "iap-l3_miss.any", "!not of class IAP" },
		{ NEHALEM_EX, "ucp-event=9", "!!only Nehalem's" },
		{ NEHALEM, "mem_inst_retired.latency_above_threshold_32",
		  "IAP:100b+20/8,precise" },
	};

	(void)state;
	CHECK_EXAMPLES(examples);
}

static void zen(void **state)
{
	static const struct example examples[] = {
		{ ZEN2, "l3_lookup_state.all_l3_req_typs", "K8:ff04+1" },
		{ ZEN2, "llc-reference", "K8:8001+1" },
		{ ZEN3, "llc-reference", "K8:ff04+1" },
		{ ZEN5, "llc-misses", "K8:104+1" },
		{ ZEN2, "remote_outbound_data_controller_1", "K8:800000207+2" },
		{ ZEN4, "k8-l3_lookup_state.l3_hit", "K8:fe04+1" },
		{ ZEN4, "l3_xi_sampled_latency.all", "K8:303c00000003fac+1" },
		{ ZEN4, "local_processor_read_data_beats_cs4",
		  "K8:10700fe1f+2" },
		{ ZEN2, "event=4,umask=1,unit=L3", "K8:104+1" },
		{ ZEN2, "event=0x7c7,umask=2,unit=df", "K8:7000002c7+2" },
		{ ZEN4, "config=0x10700fe1f,unit=df", "K8:10700fe1f+2" },
		{ ZEN2, "config=0x10700fe1f,unit=df", "!0x7000000" },
		{ ZEN2, "event=0x104,unit=l3", "!does not take" },
		{ ZEN2, "event=4,unit=l2", "!write l3 or df" },
		{ ZEN2, "llc-misses,cmask=1", "!does not apply" },
		{ ZEN2, "llc-misses,unit=df", "!does not apply" },
		{ ZEN2, "cycles,unit=l3", "!raw events" },
		{ ZEN2, "event=4,config1=1", "!no extra event registers" },
		{ K10, "event=4,unit=l3", "!leave out unit" },
		{ SKYLAKE_X, "event=4,unit=l3", "!AMD's Zen" },
		{ ZEN2, "event=0xfff", "!joins two counters" },
	};

	(void)state;
	CHECK_EXAMPLES(examples);
}

/* The module takes the encodings of all types in one request, of one class. */
static int visit_hybrid(void *cpuid, const struct pmc_event_info *info)
{
	struct pmc_event_resolution event = resolve(cpuid, info->name);

	for (uint32_t i = 1;
	     event.encodings[0].core_type && i < event.nr_encodings; i++)
		assert_int_equal(event.encodings[i].class_id,
				 event.encodings[0].class_id);
	return 0;
}

static void one_class_for_all_types(void **state)
{
	static char *const cpuids[] = { ALDERLAKE, METEOR_LAKE, LUNAR_LAKE };

	(void)state;
	for (size_t i = 0; i < PMC_ARRAY_SIZE(cpuids); i++)
		assert_int_equal(pmc_event_foreach(cpuids[i], NULL,
						   visit_hybrid, cpuids[i]),
				 0);
}

/* libpfm4 keeps the manual's "UNC_", and calls the L3 "LLC". */
static bool ours_for(const char *cpuid, const char *event, const char *mask,
		     struct pmc_event_resolution *ours)
{
	char name[PMC_EVENT_NAME_MAX], *llc;

	snprintf(name, sizeof(name), "ucp-%s.%s", event + strlen("UNC_"), mask);
	llc = strstr(name, "LLC");
	if (llc) {
		llc[1] = '3';
		memmove(llc + 2, llc + 3, strlen(llc + 2));
	}
	return resolves(cpuid, name, ours);
}

static void compare_uncore(const char *cpuid, pfm_pmu_t id)
{
	pfm_pmu_info_t pmu = { .size = sizeof(pmu) };
	unsigned int nr_theirs = 0, nr_common = 0;
	struct pmc_event_resolution ours;

	assert_int_equal(pfm_get_pmu_info(id, &pmu), PFM_SUCCESS);
	for (int i = pmu.first_event; i != -1; i = pfm_get_event_next(i)) {
		pfm_event_info_t event = { .size = sizeof(event) };

		pfm_get_event_info(i, PFM_OS_NONE, &event);
		for (int j = 0; j < event.nattrs; j++) {
			pfm_event_attr_info_t mask = { .size = sizeof(mask) };

			pfm_get_event_attr_info(i, j, PFM_OS_NONE, &mask);
			if (mask.type != PFM_ATTR_UMASK)
				continue;
			nr_theirs++;
			if (!ours_for(cpuid, event.name, mask.name, &ours))
				continue;
			nr_common++;
			assert_int_equal(ours.encodings[0].config,
					 mask.code << 8 | event.code);
		}
	}
	print_message("%s: %u of %u\n", pmu.name, nr_common, nr_theirs);
	assert_true(nr_theirs > 100 && nr_common * 100 >= nr_theirs * 95);
}

static void uncore_agrees_with_libpfm(void **state)
{
	(void)state;
	setenv("LIBPFM_ENCODE_INACTIVE", "1", 1);
	assert_int_equal(pfm_initialize(), PFM_SUCCESS);
	compare_uncore(NEHALEM, PFM_PMU_INTEL_NHM_UNC);
	compare_uncore(WESTMERE, PFM_PMU_INTEL_WSM_UNC);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(hybrids),
		cmocka_unit_test(nehalem),
		cmocka_unit_test(zen),
		cmocka_unit_test(one_class_for_all_types),
		cmocka_unit_test(uncore_agrees_with_libpfm),
	};

	use_tables();
	return !!cmocka_run_group_tests(tests, NULL, NULL);
}
