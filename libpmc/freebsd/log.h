/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Converts between FreeBSD's logs and Linux records, by way of struct pmclog_ev,
 * which is what pmclog_read gives for either format:
 *
 *	FreeBSD's bytes --decode--> pmclog_ev --import--> Linux records
 *	FreeBSD's bytes <--encode-- pmclog_ev <--export-- Linux records
 *
 * Exporting undoes importing, so filtering one of FreeBSD's logs loses nothing.
 */
#ifndef PMC_FREEBSD_LOG_H
#define PMC_FREEBSD_LOG_H

#include "buffer.h"
#include "freebsd/registry.h"
#include "log/record.h"

#define PMCLOG_FREEBSD_BYTES_MAX 4128
#define PMCLOG_FREEBSD_PATH_MAX	 1024

/* What the first record of a FreeBSD log says about the rest. */
struct pmclog_dialect {
	unsigned int major; /* 3, 9 or 10 */
	uint32_t cputype;
	uint64_t clock_hz;
};

/*
 * Decodes a record into an event's type, time and union, except for pl_evname.
 * Returns NULL, or what is wrong with the record.
 */
const char *pmclog_freebsd_decode(struct pmclog_dialect *dialect,
				  const char *record, size_t length,
				  struct pmclog_ev *event);

/* Appends an event in the layout of version 10. */
int pmclog_freebsd_encode(const struct pmclog_ev *event,
			  struct pmc_buffer *out);

/* Sets pl_evname of a decoded PMCALLOCATE. */
int pmclog_freebsd_name_event(struct pmclog_registry *registry,
			      struct pmclog_ev_pmcallocate *allocate);

/* Appends the records for a decoded event. The registry's keys are ids. */
int pmclog_import(struct pmclog_registry *registry,
		  const struct pmclog_dialect *dialect,
		  const struct pmclog_ev *event, struct pmc_buffer *out);

/*
 * Makes event number step, counting from 0, of those that a valid record stands
 * for. Returns 1, or 0 past the last, or -1. The registry's keys are handles.
 */
int pmclog_export(struct pmclog_registry *registry,
		  const struct hwpmc_record *record, unsigned int step,
		  struct pmclog_ev *event);

/* Turns a PMCALLOCATE into the PMCALLOCATEDYN that says the same. */
void pmclog_make_dynamic(struct pmclog_ev *event);

#endif /* PMC_FREEBSD_LOG_H */
