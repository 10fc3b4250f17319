// SPDX-License-Identifier: BSD-2-Clause
/*
 * Asks the module for the kernel functions in samples, and encodes a SYMBOL
 * record for each new one.
 */
#include "log/kernel_symbols.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>

struct range {
	uint64_t first;
	uint64_t last;
};

/* Overlapping ranges compare equal, so an address finds the range around it. */
static int compare_ranges(const void *a, const void *b)
{
	const struct range *left = a, *right = b;

	return (left->first > right->last) - (left->last < right->first);
}

static int encode_symbol(const struct hwpmc_kernel_symbol *found,
			 uint64_t time_ns, struct pmclog_encoder *encoder)
{
	struct {
		struct pmclog_record_symbol symbol;
		char text[sizeof(found->name) + sizeof(found->module)];
	} out = { .symbol = { .record.time_ns = time_ns,
			      .pid = PMCLOG_PID_KERNEL,
			      .name_offset = sizeof(out.symbol),
			      .start = found->address,
			      .length = found->length } };
	char *module = stpcpy(out.text, found->name) + 1;
	size_t length = stpcpy(module, found->module) + 1 - (char *)&out;

	out.symbol.module_offset = module - (char *)&out;
	out.symbol.record.header =
		HWPMC_RECORD_HEADER(PMCLOG_RECORD_SYMBOL, (length + 7) & ~7);
	return pmclog_encode(encoder, &out.symbol.record);
}

static __attribute__((noinline)) int
encode_if_new(struct pmclog_symbols *symbols, int device, uint64_t address,
	      uint64_t time_ns, struct pmclog_encoder *encoder)
{
	struct hwpmc_kernel_symbol found;
	struct range *range, **node;

	if (symbols->is_denied || tfind(&(struct range){ address, address },
					&symbols->logged, compare_ranges))
		return 0;
	found = (struct hwpmc_kernel_symbol){ .size = sizeof(found),
					      .address = address };
	if (ioctl(device, HWPMC_IOC_KERNEL_SYMBOL, &found)) {
		symbols->is_denied = errno == EPERM;
		return 0;
	}
	range = malloc(sizeof(*range));
	if (!range)
		return pmc_fail_memory();
	*range = (struct range){ found.address,
				 found.address + found.length - 1 };
	node = tsearch(range, &symbols->logged, compare_ranges);
	if (!node || *node != range)
		free(range);
	return encode_symbol(&found, time_ns, encoder);
}

int pmclog_symbols_encode_new(struct pmclog_symbols *symbols, int device,
			      const struct hwpmc_record_sample *sample,
			      struct pmclog_encoder *encoder)
{
	const uint64_t *frames = pmclog_frames_of(sample);

	if (sample->flags & HWPMC_SAMPLE_GUEST)
		return 0;
	for (size_t i = 0; i < sample->nr_kernel; i++) {
		/* A return address can be the first byte of the next function. */
		uint64_t address = frames[i] - (i > 0);
		uint64_t *seen =
			&symbols->seen[address * 0x9e3779b97f4a7c15ULL >>
				       (64 - PMCLOG_SEEN_BITS)];

		if (*seen == address)
			continue;
		*seen = address;
		if (encode_if_new(symbols, device, address,
				  sample->record.time_ns, encoder))
			return -1;
	}
	return 0;
}

void pmclog_symbols_forget(struct pmclog_symbols *symbols)
{
	tdestroy(symbols->logged, free);
	memset(symbols, 0, sizeof(*symbols));
}
