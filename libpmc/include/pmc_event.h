/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * From an event as typed to its encoding; pmc.events(7) gives the syntax.
 *
 * These calls need neither pmc_init nor the module. Those that return int give
 * 0, or -1 with errno and pmc_last_error. A cpuid is a string such as
 * "GenuineIntel-6-55-4", "AuthenticAMD-25-11-1" or, for Arm, the MIDR as in
 * "0x00000000410fd0c0"; NULL means this host. Looking up a name for another CPU
 * that only libpfm4 knows calls setenv, once.
 */
#ifndef PMC_EVENT_H
#define PMC_EVENT_H

#include <stddef.h>
#include <stdint.h>

#include <pmc.h>

#ifdef __cplusplus
extern "C" {
#endif

#define PMC_EVENT_SPEC_MAX	1024 /* bytes in a spec, with its NUL */
#define PMC_EVENT_NAME_MAX	128
#define PMC_EVENT_ENCODINGS_MAX 4

/* The types of core in a hybrid CPU: enum hwpmc_x86_core_type, plus one. */
enum pmc_core_type {
	PMC_CORE_ANY = 0,
	PMC_CORE_PERFORMANCE = 1,
	PMC_CORE_EFFICIENCY = 2,
	PMC_CORE_LOW_POWER = 3,
};

/* The fields of struct hwpmc_allocate that an event decides. */
struct pmc_event_encoding {
	uint32_t class_id; /* enum pmc_class */
	uint32_t flags; /* HWPMC_F_USER, _KERNEL, _PRECISE and _IRQOFF */
	uint32_t counter_mask; /* 0: any */
	uint32_t core_type; /* enum pmc_core_type */
	uint64_t config;
	uint64_t config1;
};

struct pmc_event_resolution {
	size_t size; /* set by the caller */
	uint32_t event; /* enum pmc_event, for pmc_name_of_event */
	uint32_t rate_hz; /* of a SOFT clock if the module is loaded, else 0 */
	uint64_t default_period; /* suggested for a fixed period; never zero */
	char name[PMC_EVENT_NAME_MAX]; /* canonical, without qualifiers */
	uint32_t nr_encodings; /* at least one */
	uint32_t reserved;
	/*
	 * The encodings are alternatives that count the same thing: take the
	 * first that the module grants. If they name types of core, there is
	 * instead one for each type that has the event, and they go to the
	 * module together.
	 */
	struct pmc_event_encoding encodings[PMC_EVENT_ENCODINGS_MAX];
};

/*
 * Resolves a spec for a CPU. Fails with EINVAL for a malformed spec or cpuid,
 * an unknown name, or an event that the CPU lacks; and with EOPNOTSUPP for a
 * known event that no class of the module counts.
 */
int pmc_event_resolve(const char *spec, const char *cpuid,
		      struct pmc_event_resolution *resolution);

enum pmc_event_source {
	PMC_EVENT_SOURCE_PORTABLE = 0, /* instructions, cycles, ... */
	PMC_EVENT_SOURCE_BUILTIN = 1, /* TSC, SOFT and the classes' own names */
	PMC_EVENT_SOURCE_TABLE = 2, /* Linux's table for the CPU */
	PMC_EVENT_SOURCE_LIBPFM = 3, /* for a CPU without a table */
};

/*
 * Describes an event. No string is NULL, and each is valid until the visitor
 * returns.
 */
struct pmc_event_info {
	size_t size; /* set by the library */
	const char *name; /* as pmc_event_resolve takes it */
	const char *description; /* one line */
	const char *long_description; /* at least the description */
	const char *topic;
	const char *encoding; /* as raw fields: "event=0xc0,umask=0x1" */
	uint64_t default_period;
	uint32_t class_id; /* enum pmc_class, of the first encoding */
	uint32_t source; /* enum pmc_event_source */
};

/*
 * Visits each event that resolves on the CPU and has text in its name, ignoring
 * case and separators. A NULL text matches all. Portable names come first. A
 * nonzero result from visit ends the walk and is returned.
 */
int pmc_event_foreach(const char *cpuid, const char *text,
		      int (*visit)(void *context,
				   const struct pmc_event_info *info),
		      void *context);

/*
 * Returns NULL if the CPU's own event names are known, or else why not and the
 * remedy.
 */
const char *pmc_event_table_problem(const char *cpuid);

/*
 * Returns this host's cpuid, which is shorter than PMC_CPUID_LEN and never
 * NULL.
 */
const char *pmc_host_cpuid(void);

#ifdef __cplusplus
}
#endif

#endif /* PMC_EVENT_H */
