/* SPDX-License-Identifier: BSD-2-Clause */
/* What the tests of event names share. */
#ifndef TESTS_EVENTS_H
#define TESTS_EVENTS_H

#include "event/sources/sources.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#define PENTIUM	    "GenuineIntel-5-2-C"
#define PENTIUM_III "GenuineIntel-6-08-3"
#define PENTIUM_4   "GenuineIntel-15-04-1"
#define YONAH	    "GenuineIntel-6-0E-8"
#define CORE2	    "GenuineIntel-6-17-6"
#define NEHALEM	    "GenuineIntel-6-1A-5"
#define HASWELL	    "GenuineIntel-6-3C-3"
#define SKYLAKE_X   "GenuineIntel-6-55-4"
#define ICELAKE_X   "GenuineIntel-6-6A-6"
#define SAPPHIRE    "GenuineIntel-6-8F-8"
#define ALDERLAKE   "GenuineIntel-6-97-2"
#define K7	    "AuthenticAMD-6-08-1"
#define K8	    "AuthenticAMD-15-41-2"
#define K10	    "AuthenticAMD-16-04-2"
#define BULLDOZER   "AuthenticAMD-21-02-0"
#define ZEN1	    "AuthenticAMD-23-01-2"
#define ZEN2	    "AuthenticAMD-23-31-0"
#define ZEN3	    "AuthenticAMD-25-01-1"
#define ZEN4	    "AuthenticAMD-25-11-1"
#define ZEN5	    "AuthenticAMD-26-02-1"
#define CORTEX_A53  "0x00000000410fd034"
#define NEOVERSE_N1 "0x00000000413fd0c1"
#define POWER9	    "0x004e1202"

/*
 * want lists the encodings, each as "CLASS:config" in hexadecimal followed by
 * whichever of "+config1", "/counter_mask", "@core_type" and ",flag" apply. Or
 * it is "!" and a part of the message; "!!" for EOPNOTSUPP in place of EINVAL.
 */
struct example {
	const char *cpuid;
	const char *spec;
	const char *want;
};

void check_examples(const struct example *examples, size_t count);
#define CHECK_EXAMPLES(examples) \
	check_examples(examples, PMC_ARRAY_SIZE(examples))

/* Fails the test if the spec is refused. */
struct pmc_event_resolution resolve(const char *cpuid, const char *spec);
bool resolves(const char *cpuid, const char *spec,
	      struct pmc_event_resolution *resolution);
/*
 * Returns a spec's last encoding: the programmable counter's, if a fixed one
 * comes first.
 */
struct pmc_event_encoding last_encoding(const char *cpuid, const char *spec);

/* Returns a path in the build folder, valid until the next call. */
const char *build_path(const char *name);
/*
 * A program chooses before any lookup whether it has the tables. use_tables
 * skips the program if none were built.
 */
void use_tables(void);
void use_no_tables(void);

#endif /* TESTS_EVENTS_H */
