/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * The definition of an event, which the parts of libpmc/event share. resolve.c
 * takes a spec through them in this order:
 *
 *	cpu/		identifies the CPU
 *	spec/		splits the text into a name and qualifiers
 *	sources/	finds the name's definition
 *	encode/		applies the qualifiers to the definition
 */
#ifndef PMC_EVENT_INTERNAL_H
#define PMC_EVENT_INTERNAL_H

#include "internal.h"

#include "event/cpu/cpu.h"
#include "event/name.h"

#define PMC_DEFAULT_PERIOD 65536
#define PMC_VARIANTS_MAX   3

/* Where the blocks of enum pmc_event start. */
#define PMC_CODE_TSC	  PMC_EV_TSC_TSC
#define PMC_CODE_K7	  0x2000
#define PMC_CODE_K8	  PMC_EV_K8_FIRST
#define PMC_CODE_P5	  0x4000
#define PMC_CODE_P6	  0x5000
#define PMC_CODE_IAF	  PMC_EV_IAF_FIRST
#define PMC_CODE_IAP	  PMC_EV_IAP_FIRST
#define PMC_CODE_UCF	  0x12000
#define PMC_CODE_UCP	  0x12080
#define PMC_CODE_SOFT	  PMC_EV_SOFT_FIRST
#define PMC_CODE_PORTABLE 0x30000
#define PMC_CODE_RAW	  0x31000 /* the one code of all raw events */
#define PMC_CODE_LIBPFM	  0x31001
#define PMC_CODE_NUMBERED 0x40000
#define PMC_CODE_TABLE	  0x1000000

/* These build Linux's raw encodings for the Pentium 4 and for MIPS. */
#define PMC_P4(event, mask) ((uint64_t)((event) << 25 | (mask) << 9) << 32)
#define PMC_MIPS_ODD(event) (0x80 | (event))

/* The bits of an event-select register that the module sets: USR, OS, INT, EN. */
#define PMC_X86_MODULE_BITS 0x530000ULL

/* As in Linux, Intel's fixed counter n is event 0 with unit mask n + 1. */
#define PMC_FIXED(n) HWPMC_X86_UMASK((n) + 1)

/* How one type of core counts an event. */
struct pmc_variant {
	uint64_t config;
	uint64_t config1;
	uint32_t counter_mask;
	uint16_t flags; /* HWPMC_F_* */
	uint16_t core_type; /* enum pmc_core_type */
};

/* An event as a source defines it. Strings other than name may be NULL. */
struct pmc_event_def {
	char name[PMC_EVENT_NAME_MAX];
	const char *description;
	const char *long_description;
	const char *topic;
	const char *unit; /* an uncore unit that we lack; then no variants */
	const char *masks; /* words for the unit mask's bits, from bit 0 */
	uint64_t period; /* 0: PMC_DEFAULT_PERIOD */
	uint32_t rate_hz;
	uint32_t code; /* enum pmc_event */
	enum pmc_class class_id;
	enum pmc_event_source source;
	unsigned int nr_variants; /* 0: the name is known, the CPU lacks it */
	struct pmc_variant variants[PMC_VARIANTS_MAX];
};

#endif /* PMC_EVENT_INTERNAL_H */
