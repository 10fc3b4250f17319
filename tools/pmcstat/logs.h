/* SPDX-License-Identifier: BSD-2-Clause */
/* The part of pmcstat that writes and reads logs: see common/plugin.h. */
#ifndef PMCSTAT_LOGS_H
#define PMCSTAT_LOGS_H

#include "files.h"

struct recording;

/* Those that return int give an exit status, having said what went wrong. */
struct log_calls {
	/* All of -R. */
	int (*replay)(const struct options *options, struct files *files);

	/* Configures the log. What reads it live may request the run's end. */
	struct recording *(*record)(const struct options *options,
				    struct files *files);
	/* Whether the log is read, and text written, while it is recorded. */
	bool (*is_live)(const struct recording *recording);
	/* Nothing can fail to start now, so the screen may be taken. */
	void (*running)(struct recording *recording);
	/* Takes the last samples. Closing then waits for the log's reader. */
	void (*end)(struct recording *recording);
	int (*close)(struct recording *recording);
	/* Writes the reports, if any, and frees the recording. */
	int (*report)(struct recording *recording);
};

extern const struct log_calls pmcstat_log_calls;

#endif /* PMCSTAT_LOGS_H */
