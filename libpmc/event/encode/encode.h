/* SPDX-License-Identifier: BSD-2-Clause */
/* Applies a spec's qualifiers to a definition, giving what the module takes. */
#ifndef PMC_EVENT_ENCODE_H
#define PMC_EVENT_ENCODE_H

#include "event/sources/sources.h"
#include "event/spec/spec.h"

/* encode.c */

/* Makes a definition of the event number in a raw spec. */
int pmc_event_define_raw(const struct pmc_cpu *cpu, const struct pmc_spec *spec,
			 struct pmc_event_def *def);
/* Fills in a resolution's encodings, or fails if the CPU cannot count the event. */
int pmc_event_encode(const struct pmc_cpu *cpu, const struct pmc_spec *spec,
		     const struct pmc_event_def *def,
		     struct pmc_event_resolution *resolution);
/* Writes a definition as the raw spec that means the same. */
void pmc_event_format(const struct pmc_cpu *cpu,
		      const struct pmc_event_def *def, char *text, size_t size);

/* netburst.c */

/* Applies the qualifiers to the config of a Pentium 4 event. */
int pmc_p4_qualify(const struct pmc_spec *spec, const struct pmc_event_def *def,
		   uint64_t *config);

/* uncore.c */

bool pmc_is_uncore(const struct pmc_event_def *def);
/* Writes an uncore event's only encoding. Returns 1, the number written, or -1. */
int pmc_uncore_encode(const struct pmc_cpu *cpu, const struct pmc_spec *spec,
		      const struct pmc_event_def *def,
		      struct pmc_event_encoding *encoding);
void pmc_uncore_format(const struct pmc_event_def *def, char *text,
		       size_t size);

/* x86.c */

/* Puts the qualifiers that are fields of an event-select register into config. */
int pmc_x86_put_fields(const struct pmc_spec *spec,
		       const struct pmc_event_def *def, uint64_t *config);
/* Applies all qualifiers to a variant, and refuses those that the CPU lacks. */
int pmc_x86_qualify(const struct pmc_cpu *cpu, const struct pmc_spec *spec,
		    const struct pmc_event_def *def,
		    struct pmc_variant *variant);
/* Writes the one or two encodings that count a variant. Returns how many, or -1. */
int pmc_x86_encode(const struct pmc_cpu *cpu, const char *label,
		   const struct pmc_variant *variant,
		   struct pmc_event_encoding encodings[2]);

static inline unsigned int pmc_x86_event(uint64_t config)
{
	return (config & 0xff) | (config >> 24 & 0xf00);
}

#endif /* PMC_EVENT_ENCODE_H */
