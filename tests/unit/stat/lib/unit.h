/* SPDX-License-Identifier: BSD-2-Clause */
/* Includes cmocka after the headers that it needs, and feeds profiles. */
#ifndef UNIT_H
#define UNIT_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include "records.h"

static inline void feed(struct pmcstat_profile *profile, const void *record)
{
	assert_int_equal(pmcstat_profile_add(profile, record), 0);
}

#endif /* UNIT_H */
