// SPDX-License-Identifier: BSD-2-Clause
/* Resolves any text as an event's spec. A second line of it is the cpuid. */
#include <ctype.h>
#include <errno.h>

#include <pmc_event.h>
#include <pmc_linux.h>

#include "fuzzer.h"

static void resolve(char *spec, const char *cpuid)
{
	struct pmc_event_resolution first = { .size = sizeof(first) };
	struct pmc_event_resolution second = first;

	if (pmc_event_resolve(spec, cpuid, &first)) {
		assert(errno == EINVAL || errno == EOPNOTSUPP);
		expect_plain_line(pmc_last_error());
		return;
	}
	assert(first.nr_encodings >= 1 &&
	       first.nr_encodings <= PMC_EVENT_ENCODINGS_MAX);
	assert(first.default_period);
	expect_plain_line(first.name);

	for (char *c = spec; *c; c++)
		*c = toupper((unsigned char)*c);
	if (pmc_event_resolve(spec, cpuid, &second))
		abort();
	assert(first.nr_encodings == second.nr_encodings);
	assert(!memcmp(first.encodings, second.encodings,
		       first.nr_encodings * sizeof(*first.encodings)));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	char *spec = strndup((const char *)data, size);
	char *cpuid = strchr(spec, '\n');

	if (cpuid)
		*cpuid++ = '\0';
	resolve(spec, cpuid ? cpuid : "GenuineIntel-6-55-4");
	free(spec);
	return 0;
}
