// SPDX-License-Identifier: BSD-2-Clause
/* Checks the code that depends on the running machine, with made-up hosts. */
#include "lib/events.h"

#include <ftw.h>
#include <sys/stat.h>
#include <unistd.h>

#include "event/encode/encode.h"

static struct pmc_cpu host_like(const char *cpuid)
{
	struct pmc_cpu cpu;

	assert_int_equal(pmc_cpu_get(cpuid, &cpu), 0);
	cpu.is_host = true;
	return cpu;
}

/* Returns the first encoding's config, or minus errno. */
static int64_t config_on(const struct pmc_cpu *cpu, const char *text)
{
	struct pmc_event_resolution resolution;
	struct pmc_event_def def;
	struct pmc_spec spec;

	if (pmc_spec_parse(text, &spec) ||
	    pmc_event_lookup(cpu, spec.name, &def) ||
	    pmc_event_encode(cpu, &spec, &def, &resolution))
		return -errno;
	assert_int_equal(resolution.encodings[0].core_type, PMC_CORE_ANY);
	return resolution.encodings[0].config;
}

static void hybrid(void **state)
{
	struct pmc_cpu cpu = host_like(ALDERLAKE);

	(void)state;
	assert_int_equal(config_on(&cpu, "br_inst_retired.all_branches"), 0xc4);
	cpu.only_type = PMC_CORE_PERFORMANCE;
	assert_int_equal(config_on(&cpu, "br_inst_retired.cond"), 0x11c4);
	assert_int_equal(config_on(&cpu, "icache.misses"), -EINVAL);
}

static void absent_architectural_event(void **state)
{
	struct pmc_cpu cpu = host_like(SKYLAKE_X);

	(void)state;
	cpu.absent = 1 << 4;
	assert_int_equal(config_on(&cpu, "llc-misses"), -EINVAL);
	assert_int_equal(config_on(&cpu, "llc-reference"), 0x4f2e);
}

static void add_event(const char *pmu, const char *name, int number)
{
	char path[128];
	FILE *file;

	mkdir(pmu, 0700);
	snprintf(path, sizeof(path), "%s/events", pmu);
	mkdir(path, 0700);
	snprintf(path, sizeof(path), "%s/events/%s", pmu, name);
	file = fopen(path, "w");
	assert_non_null(file);
	fprintf(file, "event=0x%04x\n", number);
	fclose(file);
}

static int remove_path(const char *path, const struct stat *status, int type,
		       struct FTW *position)
{
	(void)status, (void)type, (void)position;
	return remove(path);
}

static void arm_sysfs(void **state)
{
	struct pmc_cpu cpu = host_like(CORTEX_A53);
	char folder[] = P_tmpdir "/hwpmc-events-XXXXXX";

	(void)state;
	assert_int_equal(config_on(&cpu, "exc_irq"), 0x86);
	assert_non_null(mkdtemp(folder));
	assert_int_equal(chdir(folder), 0);
	cpu.arm_pmus = "armv8_*";
	add_event("armv8_a53", "l1i_cache_refill", 0x01);
	add_event("armv8_a53", "pc_write_retired", 0x0c);
	assert_int_equal(config_on(&cpu, "L1I-CACHE-REFILL"), 0x01);
	assert_int_equal(config_on(&cpu, "branches"), 0x0c);
	assert_int_equal(config_on(&cpu, "interrupts"), 0x86);
	assert_int_equal(config_on(&cpu, "llc-misses"), -EINVAL);

	add_event("armv8_a72", "l1i_cache_refill", 0x01);
	assert_int_equal(config_on(&cpu, "ic-misses"), 0x01);
	assert_int_equal(config_on(&cpu, "branches"), -EINVAL);
	assert_int_equal(config_on(&cpu, "pc_write_retired"), -EINVAL);
	assert_int_equal(config_on(&cpu, "exc_irq"), -EOPNOTSUPP);
	assert_int_equal(nftw(folder, remove_path, 4, FTW_DEPTH | FTW_PHYS), 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(hybrid),
		cmocka_unit_test(absent_architectural_event),
		cmocka_unit_test(arm_sysfs),
	};

	use_tables();
	return !!cmocka_run_group_tests(tests, NULL, NULL);
}
