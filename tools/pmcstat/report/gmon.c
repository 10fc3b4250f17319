// SPDX-License-Identifier: BSD-2-Clause
/*
 * Creates the files of pmcstat -g. libpmcstat could create them, but here they
 * get the same checks and permissions as pmcstat's other outputs.
 */
#include <errno.h>
#include <stdlib.h>

#include "common/overwrite.h"
#include "common/progress.h"
#include "common/stream.h"
#include "gmon.h"

struct gmon {
	const struct options *options;
	bool is_private;
};

static bool is_in_use(const struct options *options, const char *path)
{
	for (size_t i = 0; i < NR_REPORTS; i++)
		if (outputs_are_same_file(path, options->reports[i]))
			return true;
	return outputs_are_same_file(path, options->text_path) ||
	       outputs_are_same_file(path, options->log_out) ||
	       outputs_are_same_file(path, "-") ||
	       outputs_are_same_file(path, "/dev/stderr") ||
	       output_is_input(path, options->log_in);
}

/*
 * The file's name comes from the log, which is untrusted. It must not lead to a
 * link, a FIFO or a device, or overwrite another file of this run.
 */
static int check_path(const struct options *options, const char *path)
{
	const char *reason = NULL;
	struct stat status;

	if (!lstat(path, &status) && !S_ISREG(status.st_mode))
		reason = "it is not a regular file";
	else if (is_in_use(options, path))
		reason = "it is the log or another output";
	if (reason)
		error_line(
			"cannot create \"%s\": %s; name another folder with -D",
			path, reason);
	return reason ? EX_OSERR : 0;
}

static int write_contents(struct output *output,
			  const struct pmcstat_gmon_file *file)
{
	int status = output_create(output);

	if (status)
		return status;
	if (pmcstat_write_gmon_file(file, output->stream))
		return stream_write_failed(output->path, errno);
	return output_close(output);
}

static int write_file(void *context, const struct pmcstat_gmon_file *file)
{
	static struct output output;
	const struct gmon *gmon = context;
	char *folder =
		format_text("%s/%s", gmon->options->gmon_folder, file->folder);
	char *path = format_text("%s/%s", folder, file->name);
	int status;

	progress_clear();
	status = output_make_folder(folder, gmon->is_private) ?:
			 check_path(gmon->options, path);
	if (!status) {
		status = output_open(&output, path, OUTPUT_REPORT,
				     gmon->is_private);
		status = status ?: write_contents(&output, file);
		output_abandon(&output);
	}
	free(path);
	free(folder);
	return status;
}

int gmon_write(const struct options *options, struct pmcstat_profile *profile,
	       bool is_private)
{
	struct gmon gmon = { options, is_private };
	int status = pmcstat_profile_gmon_files(profile, write_file, &gmon);

	if (status >= 0)
		return status;
	status = errno == EEXIST ? EX_CANTCREAT : EX_OSERR;
	progress_clear();
	error_line("%s", pmcstat_profile_error(profile));
	return status;
}
