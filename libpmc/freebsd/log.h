/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * FreeBSD's view of a log is struct pmclog_ev, which stands between its bytes
 * and our records:
 *
 *	FreeBSD's bytes --decode--> pmclog_ev --import---> our records
 *	FreeBSD's bytes <--encode-- pmclog_ev <--present-- our records
 *
 * Presenting undoes importing, so a filter loses nothing.
 */
#ifndef PMC_FREEBSD_LOG_H
#define PMC_FREEBSD_LOG_H

#include "buffer.h"
#include "freebsd/registry.h"
#include "log/record.h"

#define PMCLOG_FREEBSD_BYTES_MAX 4128
#define PMCLOG_FREEBSD_PATH_MAX	 1024

/* What a log's first record says about the rest. */
struct pmclog_dialect {
	unsigned int major; /* 3, 9 or 10 */
	uint32_t cputype;
	uint64_t clock_hz;
};

/*
 * Fills in the type, time and union of an event, but for pl_evname. Returns
 * NULL, or what is wrong with the record.
 */
const char *pmclog_freebsd_decode(struct pmclog_dialect *dialect,
				  const char *record, size_t length,
				  struct pmclog_ev *event);

/* Appends the event as version 10 has it. */
int pmclog_freebsd_encode(const struct pmclog_ev *event,
			  struct pmc_buffer *out);

/* Sets pl_evname of a decoded PMCALLOCATE. */
int pmclog_freebsd_name_event(struct pmclog_registry *registry,
			      struct pmclog_ev_pmcallocate *allocate);

/* Appends the records for a decoded event. The registry is by id. */
int pmclog_import(struct pmclog_registry *registry,
		  const struct pmclog_dialect *dialect,
		  const struct pmclog_ev *event, struct pmc_buffer *out);

/*
 * Makes event number step, from 0, of those that a sound record stands for.
 * Returns 1, or 0 past the last, or -1. The registry is by handle.
 */
int pmclog_export(struct pmclog_registry *registry,
		  const struct hwpmc_record *record, unsigned int step,
		  struct pmclog_ev *event);

/* Turns a PMCALLOCATE into the PMCALLOCATEDYN that says the same. */
void pmclog_make_dynamic(struct pmclog_ev *event);

#endif /* PMC_FREEBSD_LOG_H */
