// SPDX-License-Identifier: BSD-2-Clause
/*
 * Appends records to a log's output: samples in their compact form, and all
 * else as it is.
 */
#include "log/encoder.h"

#include <string.h>

/* Returns whether a record is a sample that the compact form keeps whole. */
static bool can_be_compact(const struct hwpmc_record *record)
{
	const struct hwpmc_record_sample *sample = (const void *)record;
	size_t nr_frames;

	if (pmclog_type_of(record) != HWPMC_RECORD_SAMPLE || sample->capture)
		return false;
	nr_frames = sample->nr_kernel + sample->nr_user;
	return pmclog_length_of(record) ==
	       sizeof(*sample) + 8 * nr_frames + pmclog_sections_bytes(sample);
}

int pmclog_encode(struct pmclog_encoder *encoder,
		  const struct hwpmc_record *record)
{
	size_t length = pmclog_length_of(record);
	uint64_t time_ns = record->time_ns;
	struct hwpmc_record *copy;

	/*
	 * A CPU can stall for any time between stamping a record and publishing
	 * it. A record older than the latest SYNC is given that SYNC's time, so
	 * that no record after a SYNC is earlier than it.
	 */
	if (time_ns < encoder->synced_ns)
		time_ns = encoder->synced_ns;
	if (can_be_compact(record))
		return pmclog_compact_pack(&encoder->compact,
					   (const void *)record, time_ns,
					   &encoder->out);

	copy = pmc_buffer_reserve(&encoder->out, length);
	if (!copy)
		return -1;
	memcpy(copy, record, length);
	encoder->out.end += length;
	switch (pmclog_type_of(record)) {
	case PMCLOG_RECORD_INITIALIZE:
		((struct pmclog_record_initialize *)copy)->version =
			PMCLOG_VERSION_LINUX;
		pmclog_compact_reset(&encoder->compact);
		encoder->synced_ns = 0;
		break;
	case PMCLOG_RECORD_SYMBOL:
		break;
	case PMCLOG_RECORD_SYNC:
		copy->time_ns = encoder->synced_ns = time_ns;
		break;
	default:
		copy->time_ns = time_ns;
	}
	return 0;
}

void pmclog_encoder_free(struct pmclog_encoder *encoder)
{
	pmc_buffer_free(&encoder->out);
	pmclog_compact_reset(&encoder->compact);
}
