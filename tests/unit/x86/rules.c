// SPDX-License-Identifier: BSD-2-Clause
/*
 * The module's rules for direct mode agree with Intel's event lists. Given only
 * an event's code, the module must choose a counter that the list allows, and
 * must leave each event that has an extra register to the kernel.
 */
#include "tests/unit/events/lib/events.h"

#include "event/sources/sources.h"
#include "kmod/pmu/x86/intel_rules.h"

struct audit {
	unsigned int model;
	uint32_t counters[2]; /* that each type has, when the list was made */
	unsigned int type;
	unsigned int nr_events, nr_wrong;
};

static int visit(struct pmc_event_walk *walk, const struct pmc_event_def *def)
{
	const struct pmc_variant *listed = &def->variants[0];
	struct audit *audit = walk->context;
	uint32_t allowed;

	/* Event zero is a fixed counter. */
	if (!def->nr_variants || !(listed->config & 0xff))
		return 0;
	allowed = audit->counters[audit->type] &
		  pmc_intel_counters_for(pmc_intel_rules_of(audit->model,
							    audit->type),
					 listed->config);
	audit->nr_events++;
	if (listed->config1 ? allowed : allowed & ~listed->counter_mask) {
		print_message("%s, type %u: %s may take %#x, not %#x\n",
			      walk->cpu->id, audit->type, def->name,
			      listed->counter_mask, allowed);
		audit->nr_wrong++;
	}
	return 0;
}

static void run_audit(struct audit *audit)
{
	struct pmc_cpu cpu, core;
	struct pmc_event_walk walk = { &core, NULL, visit, audit };
	char cpuid[32];

	snprintf(cpuid, sizeof(cpuid), "GenuineIntel-6-%X-0", audit->model);
	assert_int_equal(pmc_cpu_get(cpuid, &cpu), 0);
	for (; audit->type < 2 && audit->counters[audit->type]; audit->type++) {
		core = pmc_cpu_of_type(&cpu,
				       PMC_CORE_PERFORMANCE + audit->type);
		pmc_table_walk(&walk);
	}
}

static void rules_fit_the_lists(void **state)
{
	struct audit audits[] = {
		{ .model = 0x5c, .counters = { 0xf } },
		{ .model = 0x7a, .counters = { 0xf } },
		{ .model = 0x86, .counters = { 0xf } },
		{ .model = 0x96, .counters = { 0xf } },
		{ .model = 0xbe, .counters = { 0x3f } },
		{ .model = 0x5e, .counters = { 0xf } },
		{ .model = 0x55, .counters = { 0xf } },
		{ .model = 0x7e, .counters = { 0xff } },
		{ .model = 0x6a, .counters = { 0xff } },
		{ .model = 0x8c, .counters = { 0xff } },
		{ .model = 0xa7, .counters = { 0xff } },
		{ .model = 0x8f, .counters = { 0xff } },
		{ .model = 0xcf, .counters = { 0xff } },
		{ .model = 0x97, .counters = { 0xff, 0x3f } },
		/* Without rules of their own, when direct mode is forced. */
		{ .model = 0x3c, .counters = { 0xf } },
		{ .model = 0xaa, .counters = { 0xff, 0xff } },
	};
	unsigned int nr_events = 0, nr_wrong = 0;

	(void)state;
	for (size_t i = 0; i < PMC_ARRAY_SIZE(audits); i++) {
		struct audit *audit = &audits[i];

		run_audit(audit);
		assert_true(audit->nr_events > 50);
		nr_events += audit->nr_events;
		nr_wrong += audit->nr_wrong;
	}
	print_message("%u encodings\n", nr_events);
	assert_int_equal(nr_wrong, 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(rules_fit_the_lists),
	};

	use_tables();
	return !!cmocka_run_group_tests(tests, NULL, NULL);
}
