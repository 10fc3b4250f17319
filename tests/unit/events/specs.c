// SPDX-License-Identifier: BSD-2-Clause
/* Checks the syntax of specs and cpuids, and what each qualifier sets. */
#include "lib/events.h"

static void qualifiers(void **state)
{
	static const struct example examples[] = {
		{ ZEN2, "instructions,usr", "K8:c0,usr" },
		{ ZEN2, "instructions,os", "K8:c0,os" },
		{ ZEN2, "instructions,os,usr,irqoff,precise",
		  "K8:c0,usr,os,precise,irqoff" },
		{ ZEN2, "branches,edge,inv,count=3", "K8:38400c2" },
		{ SKYLAKE_X, "instructions,usr", "IAF:0,usr IAP:c0,usr" },
		{ SKYLAKE_X, "cycles,anythread", "IAF:200001 IAP:20003c" },
		{ SKYLAKE_X, "cycles,any=0", "IAF:1 IAP:3c" },
		{ SKYLAKE_X, "instructions,cmask=16,inv", "IAP:108000c0" },
		{ SKYLAKE_X, "dc-misses,umask=4", "IAP:451" },
		{ ZEN2, "CLOCK.PROF,usr", "SOFT:2,usr" },
		{ ZEN2, "cycles,anythread", "!both threads" },
		{ ICELAKE_X, "cycles,anythread", "!both threads" },
		{ SKYLAKE_X, "cycles,umask=1", "!no unit mask" },
		{ SKYLAKE_X, "iaf-event=2,edge", "!takes no edge" },
		{ NEOVERSE_N1, "cycles,edge", "!edge does not apply" },
		{ ZEN2, "time,cmask=1", "!cmask does not apply" },
		{ ZEN2, "tsc,usr", "!takes no qualifiers" },
		{ ZEN2, "cycles,offcore_rsp=1", "!no extra event registers" },
	};

	(void)state;
	CHECK_EXAMPLES(examples);
}

static void raw_fields(void **state)
{
	static const struct example examples[] = {
		{ ZEN2, "event=0xc0,umask=0", "K8:c0" },
		{ ZEN2, "umask=7,event=41,usr", "K8:729,usr" },
		{ ZEN2, "k8-event=0x1c7", "K8:1000000c7" },
		{ ZEN2, "config=0x10000188e", "K8:10000188e" },
		{ SKYLAKE_X, "event=0xc0,umask=0", "IAP:c0" },
		{ SKYLAKE_X, "IAP_event=0x0e,umask=01,cmask=1,inv=1",
		  "IAP:180010e" },
		{ SKYLAKE_X, "iaf-event=1", "IAF:1" },
		{ SKYLAKE_X, "event=0,umask=3", "IAF:2" },
		{ SKYLAKE_X, "event=0xb7,umask=1,offcore_rsp=0x10001",
		  "IAP:1b7+10001" },
		{ ICELAKE_X, "event=0xcd,umask=1,ldlat=32",
		  "IAP:1cd+20,precise" },
		{ ICELAKE_X, "event=0x51,umask=1", "IAP:151/f" },
		{ ZEN2, "soft-event=3", "SOFT:3" },
		{ POWER9, "event=0x600f4", "GENERIC:600f4+1" },
		{ SKYLAKE_X, "event=0x1c0", "!too large for class IAP" },
		{ SKYLAKE_X, "event=0,umask=4", "!no fixed counter" },
		{ ICELAKE_X, "event=0,umask=0x80", "!no fixed counter" },
		{ SKYLAKE_X, "event=0xb7,umask=1", "!add offcore_rsp" },
		{ SKYLAKE_X, "k8-event=0xc0", "!has class IAP" },
		{ SKYLAKE_X, "ucp-event=1", "!!uncore" },
		{ ZEN2, "config=0x5300c0", "!write config=0xc0" },
		{ BULLDOZER, "event=0xe0", "!!northbridge" },
	};

	(void)state;
	CHECK_EXAMPLES(examples);
}

static void as_people_type(void **state)
{
	static const struct example examples[] = {
		{ ZEN2, "INSTRUCTIONS,USR", "K8:c0,usr" },
		{ ZEN2, "  Branch_Mispredicts , Os \r\n", "K8:c3,os" },
		{ ZEN2, "branch  mispredicts,", "K8:c3" },
		{ ZEN2, "dc.misses,,usr,usr", "K8:c860,usr" },
		{ ZEN2, "page-fault-all", "SOFT:3" },
		{ ZEN2, "soft-Page_Fault.Write", "SOFT:5" },
		{ ZEN2, "Event = 0XC0 , UMask = 0", "K8:c0" },
		{ ZEN2, "tsc-tsc", "TSC:0" },
		{ " authenticamd-23-31\n", "cycles", "K8:76" },
	};

	(void)state;
	CHECK_EXAMPLES(examples);
}

static void mistakes(void **state)
{
	static const struct example examples[] = {
		{ ZEN2, "", "!no name" },
		{ ZEN2, ",usr", "!no name" },
		{ ZEN2, "cycles,user", "!unknown qualifier \"user\"" },
		{ ZEN2, "cycles,instructions", "!an option of its own" },
		{ ZEN2, "cycles,usr=0", "!takes no value" },
		{ ZEN2, "cycles,cmask", "!needs a value" },
		{ ZEN2, "cycles,cmask=", "!needs a value" },
		{ ZEN2, "cycles,cmask=256", "!too large" },
		{ ZEN2, "cycles,cmask=-1", "!not a number" },
		{ ZEN2, "cycles,cmask=1,count=2", "!contradicts" },
		{ ZEN2, "event=c0", "!like 192 or 0xc0" },
		{ ZEN2, "event=010", "!like 192 or 0xc0" },
		{ ZEN2, "event=0x10000000000000000", "!too large" },
		{ ZEN2, "umask=1", "!exactly one" },
		{ ZEN2, "cycles,event=1", "!exactly one" },
		{ ZEN2, "cycles\033[2J", "!byte 0x1b" },
		{ ZEN2, "dc\342\200\223misses", "!plain ASCII" },
		{ ZEN2, "instrcutions", "!did you mean instructions?" },
		{ ZEN2, "clock.porf", "!did you mean CLOCK.PROF" },
		{ ZEN2, "page-faults", "!did you mean PAGE_FAULT.ALL or" },
		{ ZEN2, "page-fault", "!PAGE_FAULT.ALL or" },
		{ SAPPHIRE, "uops_retired.slots", "!install linux-source" },
		{ "skylake", "cycles", "!not a cpuid" },
		{ "GenuineIntel-6", "cycles", "!not a cpuid" },
		{ "GenuineIntel-6-555", "cycles", "!not a cpuid" },
		{ "0x410fd0c", "cycles", "!not a cpuid" },
	};

	(void)state;
	CHECK_EXAMPLES(examples);
}

static void long_spec(void **state)
{
	char spec[PMC_EVENT_SPEC_MAX + 1] = "cycles";
	struct pmc_event_resolution resolution;

	(void)state;
	memset(spec + 6, ',', PMC_EVENT_SPEC_MAX - 7);
	assert_true(resolves(ZEN2, spec, &resolution));
	spec[PMC_EVENT_SPEC_MAX - 1] = ',';
	assert_false(resolves(ZEN2, spec, &resolution));
	assert_non_null(strstr(pmc_last_error(), "longer than 1023"));
}

static void struct_sizes(void **state)
{
	struct {
		struct pmc_event_resolution known;
		uint64_t later;
	} grown = { .known.size = sizeof(grown), .later = 7 };
	struct pmc_event_resolution unset = { 0 };

	(void)state;
	assert_int_equal(pmc_event_resolve("cycles", ZEN2, &unset), -1);
	assert_int_equal(pmc_event_resolve("cycles", ZEN2, &grown.known), 0);
	assert_int_equal(grown.known.size, sizeof(grown.known));
	assert_int_equal(grown.later, 7);
}

static void names_and_periods(void **state)
{
	(void)state;
	assert_string_equal(resolve(ZEN2, "clock prof,usr").name, "CLOCK.PROF");
	assert_string_equal(resolve(ZEN2, "event=192,edge,usr").name,
			    "event=0xc0,umask=0x0,edge");
	assert_int_equal(resolve(ZEN2, "CLOCK.PROF").default_period, 2);
	assert_int_equal(resolve(ZEN2, "time").default_period, 2);
	assert_int_equal(resolve(ZEN2, "INTR.STRAY").default_period, 1);
	assert_int_equal(resolve(ZEN2, "instructions").default_period, 65536);
	assert_int_equal(resolve(SKYLAKE_X, "instructions").default_period,
			 2000003);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(qualifiers),
		cmocka_unit_test(raw_fields),
		cmocka_unit_test(as_people_type),
		cmocka_unit_test(mistakes),
		cmocka_unit_test(long_spec),
		cmocka_unit_test(struct_sizes),
		cmocka_unit_test(names_and_periods),
	};

	use_no_tables();
	return !!cmocka_run_group_tests(tests, NULL, NULL);
}
