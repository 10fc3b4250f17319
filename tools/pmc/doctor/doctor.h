/* SPDX-License-Identifier: BSD-2-Clause */
/* The parts of pmc doctor. Each prints its findings as it makes them. */
#ifndef PMC_DOCTOR_H
#define PMC_DOCTOR_H

#include <pmc_linux.h>

#include "common/tool.h"

enum verdict {
	VERDICT_OK,
	VERDICT_NOTE, /* It works, but with a limitation. */
	VERDICT_SKIP,
	VERDICT_FAIL,
};

void finding(enum verdict verdict, const char *topic, const char *format, ...)
	PRINTF(3);
/* Prints advice for the finding that was printed last. */
void remedy(const char *format, ...) PRINTF(1);
/* Prints a finding and its remedy from a libpmc message, "problem; remedy". */
void finding_explained(enum verdict verdict, const char *topic,
		       const char *message);
unsigned int findings_failed(void);

void doctor_describe_machine(void);
/* Returns false if the module cannot be used. */
bool doctor_check_module(void);
/* Returns false if there is no hardware counter that counts. */
bool doctor_check_pmu(void);
void doctor_check_tables(void);
void doctor_selftest(bool has_pmu);

#endif /* PMC_DOCTOR_H */
