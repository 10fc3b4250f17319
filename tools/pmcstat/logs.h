/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * The part of pmcstat that writes and reads logs. It is in report/, and is
 * loaded on demand: see common/plugin.h.
 */
#ifndef PMCSTAT_LOGS_H
#define PMCSTAT_LOGS_H

#include "files.h"

struct recording;

/* A call that returns int prints its own errors, and returns an exit status. */
struct log_calls {
	/* Does all the work of -R. */
	int (*replay)(const struct options *options, struct files *files);

	/*
	 * Sets up the log of a live run. A thread that reads the log meanwhile
	 * may call signals_request_end().
	 */
	struct recording *(*record)(const struct options *options,
				    struct files *files);
	/* Whether the log is read, and text written, while it is recorded. */
	bool (*is_live)(const struct recording *recording);
	/* Says that the run has begun, so -T may take over the screen. */
	void (*running)(struct recording *recording);
	/* Collects the last samples. close() then waits for the log's reader. */
	void (*end)(struct recording *recording);
	int (*close)(struct recording *recording);
	/* Writes the reports, if any, and frees the recording. */
	int (*report)(struct recording *recording);
};

extern const struct log_calls pmcstat_log_calls;

#endif /* PMCSTAT_LOGS_H */
