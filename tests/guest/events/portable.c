// SPDX-License-Identifier: BSD-2-Clause
/*
 * libpmc turns event names into encodings that the module accepts and that count.
 * lab: amd-and-intel nopmu
 */
#include <pmc_event.h>
#include <pmc_linux.h>
#include <stdlib.h>
#include <string.h>

#include "check.h"

#define SPIN 4000000

static pmc_value_t count(const char *spec)
{
	pmc_value_t value;
	pmc_id_t id;

	if (pmc_allocate(spec, PMC_MODE_TC, 0, PMC_CPU_ANY, &id, 0))
		FAIL("%s: %s", spec, pmc_last_error());
	CHECK_OK(pmc_start(id));
	spin(SPIN);
	CHECK_OK(pmc_stop(id));
	CHECK_OK(pmc_read(id, &value));
	CHECK_OK(pmc_release(id));
	return value;
}

static void check_hardware(bool intel)
{
	const char *const instructions[] = {
		"instructions,usr",
		"event=0xc0,umask=0,usr",
		intel ? "INST_RETIRED.ANY_P,usr" :
			"k8-fr-retired-x86-instructions,usr",
		intel		  ? "iaf-instr-retired-any,usr" :
		pmc_pmu_enabled() ? "ex_ret_instr,usr" :
				    "k8-event=0xc0,usr",
	};

	for (size_t i = 0; i < sizeof(instructions) / sizeof(*instructions);
	     i++)
		CHECK_BETWEEN(count(instructions[i]), SPIN, SPIN + SPIN / 100);
	CHECK(count("cycles") > 0);
	CHECK(count("branches") > 0);
	CHECK(count("dc-misses") > 0);
	CHECK(count("ic-misses") > 0);
}

int main(void)
{
	struct pmc_event_resolution clock = { .size = sizeof(clock) };
	const char *machine = getenv("LAB_MACHINE") ?: "";
	pmc_id_t id;

	CHECK_OK(pmc_init());
	CHECK_OK(pmc_event_resolve("time", NULL, &clock));
	CHECK(clock.rate_hz > 0);
	CHECK_EQUAL(clock.default_period, 2);

	if (strcmp(machine, "nopmu")) {
		check_hardware(!strcmp(machine, "intel"));
		return 0;
	}
	CHECK(pmc_allocate("instructions", PMC_MODE_TC, 0, PMC_CPU_ANY, &id,
			   0));
	CHECK(strstr(pmc_last_error(), "CLOCK.PROF"));
	return 0;
}
