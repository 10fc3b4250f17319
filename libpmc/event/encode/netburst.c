// SPDX-License-Identifier: BSD-2-Clause
/*
 * Applies qualifiers to an event of the Pentium 4. In Linux's raw encoding, the
 * unit mask is in the ESCR, the upper half, and the filters are in the CCCR.
 */
#include "event/encode/encode.h"

#define ESCR_MASK_SHIFT	     41
#define ESCR_MASK	     (0xffffULL << ESCR_MASK_SHIFT)
#define CCCR_COMPARE	     (1U << 18)
#define CCCR_COMPLEMENT	     (1U << 19)
#define CCCR_THRESHOLD_SHIFT 20
#define CCCR_THRESHOLD_MAX   15
#define CCCR_EDGE	     (1U << 24)

int pmc_p4_qualify(const struct pmc_spec *spec, const struct pmc_event_def *def,
		   uint64_t *config)
{
	uint64_t threshold = spec->values[PMC_FIELD_CMASK];
	uint64_t filter = 0;
	int mask = spec->mask_words ? pmc_mask_value(spec, def->masks) :
				      (int)spec->values[PMC_FIELD_UMASK];

	if (mask < 0)
		return -1;
	if (spec->given[PMC_FIELD_UMASK])
		*config = (*config & ~ESCR_MASK) | (uint64_t)mask
							   << ESCR_MASK_SHIFT;
	if (threshold > CCCR_THRESHOLD_MAX)
		return pmc_fail(EINVAL,
				"%s is too large for class P4; the most is %d",
				spec->given[PMC_FIELD_CMASK],
				CCCR_THRESHOLD_MAX);
	/* This CPU counts what exceeds its threshold, not what reaches it. */
	if (threshold)
		filter = (threshold - 1) << CCCR_THRESHOLD_SHIFT | CCCR_COMPARE;
	if (spec->values[PMC_FIELD_EDGE])
		filter |= CCCR_EDGE | CCCR_COMPARE;
	if (spec->values[PMC_FIELD_INV])
		filter |= CCCR_COMPLEMENT | CCCR_COMPARE;
	*config |= filter;
	return 0;
}
