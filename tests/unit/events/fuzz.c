// SPDX-License-Identifier: BSD-2-Clause
/* Random specs and cpuids give a valid encoding or a one-line message. */
#include "lib/events.h"

#define ROUNDS	    6000
#define PICK(array) (array)[rand_r(&seed) % PMC_ARRAY_SIZE(array)]

static unsigned int seed = 20050419;

static const char *const prefixes[] = { "",	 "",	    "",	    "",
					"",	 "",	    "",	    "",
					" ",	 "k8-",	    "iap-", "iaf_",
					"soft.", "generic-" };
static const char *const names[] = { "instructions",
				     "cycles",
				     "dc-misses",
				     "time",
				     "tsc",
				     "inst_retired.any",
				     "br_inst_retired.cond",
				     "dc-writebacks",
				     "l2-ld",
				     "event=0",
				     "event=2",
				     "event=0xb7",
				     "event=0xfff",
				     "config=0x1c0",
				     "config=0xffffffffffffffff" };
static const char *const qualifiers[] = {
	"usr",	    "os",     "usr",	 "os",	      "precise", "irqoff",
	"edge",	    "inv=0",  "any",	 "cmask=255", "umask=1", "umask=0x80",
	"mask=m+e", "mask=+", "ldlat=3", "config1=0", "=",	 ""
};

/* One time in odds, changes a byte or cuts the text. */
static void mutate(char *text, int odds)
{
	if (rand_r(&seed) % odds == 0)
		text[rand_r(&seed) % strlen(text)] =
			rand_r(&seed) % 4 ? rand_r(&seed) % 130 : 0;
}

static void check_refusal(void)
{
	assert_true(errno == EINVAL || errno == EOPNOTSUPP);
	assert_non_null(strstr(pmc_last_error(), "; "));
	for (const char *c = pmc_last_error(); *c; c++)
		assert_in_range(*c, ' ', '~');
}

static void check_encodings(const struct pmc_event_resolution *resolution)
{
	assert_in_range(resolution->nr_encodings, 1, PMC_EVENT_ENCODINGS_MAX);
	assert_true(resolution->name[0] && resolution->default_period);
	for (uint32_t i = 0; i < resolution->nr_encodings; i++) {
		const struct pmc_event_encoding *e = &resolution->encodings[i];

		assert_non_null(pmc_name_of_class(e->class_id));
		if (e->class_id == PMC_CLASS_IAP || e->class_id == PMC_CLASS_K8)
			assert_false(e->config & 0x530000);
		if (e->class_id == PMC_CLASS_IAP)
			assert_true(e->config & 0xff);
		if (e->class_id == PMC_CLASS_IAF)
			assert_in_range(e->config & ~HWPMC_X86_ANYTHREAD, 0, 6);
	}
}

static void random_specs(void **state)
{
	static const char *const cpuids[] = { SKYLAKE_X,   ALDERLAKE,
					      ZEN2,	   K7,
					      PENTIUM_III, NEOVERSE_N1,
					      POWER9,	   "mips-24K" };
	unsigned int nr_resolved = 0;

	(void)state;
	for (int i = 0; i < ROUNDS; i++) {
		char spec[512], cpuid[PMC_CPUID_LEN];
		struct pmc_event_resolution first, second;
		int length = sprintf(spec, "%s%s", PICK(prefixes), PICK(names));

		for (int n = rand_r(&seed) % 4; n; n--)
			length +=
				sprintf(spec + length, ",%s", PICK(qualifiers));
		snprintf(cpuid, sizeof(cpuid), "%s", PICK(cpuids));
		mutate(spec, 8);
		mutate(cpuid, 30);
		if (!resolves(cpuid, spec, &first)) {
			check_refusal();
			continue;
		}
		nr_resolved++;
		check_encodings(&first);
		for (char *c = spec; *c; c++)
			if (*c >= 'a' && *c <= 'z')
				*c += 'A' - 'a';
		second = resolve(cpuid, spec);
		assert_memory_equal(&first, &second, sizeof(first));
	}
	assert_in_range(nr_resolved, ROUNDS / 10, ROUNDS * 9 / 10);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(random_specs),
	};

	use_tables();
	return !!cmocka_run_group_tests(tests, NULL, NULL);
}
