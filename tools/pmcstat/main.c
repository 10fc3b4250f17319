// SPDX-License-Identifier: BSD-2-Clause
/* pmcstat: lists events, replays a log or measures a live run. */
#include "common/events.h"
#include "common/plugin.h"
#include "common/stream.h"
#include "run.h"

static int replay(const struct options *options)
{
	const struct log_calls *logs = plugin_object("pmcstat_log_calls");
	static struct files files;

	files_open(&files, options, NULL);
	return files_close(&files, logs->replay(options, &files));
}

int main(int argc, char **argv)
{
	static struct options options;
	int status;

	stream_catch_write_signals();
	options_parse(&options, argc, argv);
	files_normalize_stdout(&options);
	options_check(&options);
	if (options.describe)
		return events_list(options.cpuid, options.describe,
				   EVENT_DESCRIPTION);
	if (options.given['L'])
		return events_list(options.cpuid, NULL, EVENT_NAME);
	status = options.log_in ? replay(&options) : run_measure(&options);
	if (options.given['k'])
		warning("-k is ignored: a log holds the kernel's names, and -r finds other files");
	return status;
}
