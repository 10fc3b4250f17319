// SPDX-License-Identifier: BSD-2-Clause
/* Refuses combinations of pmcstat's options that make no sense. */
#include <sys/stat.h>

#include "common/stream.h"
#include "files.h"

static void refuse_if(bool wrong, const char *message)
{
	if (wrong)
		refuse("%s", message);
}

static void refuse_letters(const struct options *options, const char *letters,
			   bool allowed, const char *need)
{
	for (; !allowed && *letters; letters++)
		if (options->given[(unsigned char)*letters])
			refuse("-%c needs %s", *letters, need);
}

static void check_reading(const struct options *options)
{
	const unsigned int *given = options->given;

	refuse_if(
		options->log_out,
		"-O and -R exclude each other; to copy a log, use pmc filter");
	refuse_if(options->command || options->nr_targets || options->nr_events,
		  "-R reads a log, so it takes no command, -t or event");
	refuse_if(options->nr_tids,
		  "-R analyses one thread at most: give --tid or -i once");
	refuse_if(
		options->cgroup || given[OPT_DELAY] || given[OPT_EXIT_STATUS],
		"--cgroup, --delay and --exit-status are for a live run, not for -R");
}

static void check_targets(const struct options *options)
{
	bool named = options->nr_targets || options->nr_tids;
	bool process = options_any(options, "pP");

	refuse_letters(options, "pPdEW",
		       options->command || named || options->cgroup,
		       "a command to run, or a target: -t, --tid or --cgroup");
	refuse_letters(options, "tdEW", process, "a process event: -p or -P");
	refuse_if(options->nr_tids && !process,
		  "--tid needs a process event: -p or -P");
	refuse_if(options->cgroup && named,
		  "--cgroup is a whole target: leave out -t and --tid");
	refuse_if(options->given[OPT_EXIT_STATUS] && !options->command,
		  "--exit-status needs a command to run");
}

static void check_events(const struct options *options)
{
	const unsigned int *given = options->given;
	bool counting = options_any(options, "ps");
	bool sampling = options_any(options, "PS");
	bool logging = sampling || options_any(options, "EW");

	refuse_letters(options, "C", counting, "a counting event: -p or -s");
	refuse_letters(options, "EW", given['p'],
		       "a process counting event: -p");
	refuse_letters(options, "NnU", sampling, "a sampling event: -P or -S");
	refuse_if(!sampling && (given[OPT_FREQ] || given[OPT_STACK_DEPTH]),
		  "--freq and --stack-depth need a sampling event: -P or -S");
	refuse_letters(options, "c", options_any(options, "sSR"),
		       "a system event, -s or -S, or a log to read with -R");
	refuse_letters(options, "O", logging,
		       "something to log: -P, -S, -E or -W; counts go to -o");
	refuse_if(given[OPT_RING_SIZE] && !logging,
		  "--ring-size needs something to log: -P, -S, -E or -W");
	refuse_if(
		counting && sampling && !options->log_out &&
			!options_analyse(options),
		"counting beside sampling needs a place for the samples: -O, or a report such as -G");
	refuse_if(counting && given['T'] && !options->text_path,
		  "counting beside -T needs a file for the counts: -o");
	refuse_if(given[OPT_JSON] && given[OPT_CSV],
		  "--json and --csv exclude each other");
	refuse_if(
		(given[OPT_JSON] || given[OPT_CSV]) && !counting,
		"--json and --csv need a counting event: -p or -s; for a log, use pmc filter -j");
	refuse_if((given[OPT_JSON] || given[OPT_CSV]) &&
			  options_any(options, "EW") && !options->log_out,
		  "-E and -W beside --json or --csv need a log: -O");
}

static void check_reports(const struct options *options)
{
	const unsigned int *given = options->given;
	struct stat folder;

	refuse_if(given['T'] && given['l'],
		  "-T runs until you press q, so it takes no -l");
	refuse_letters(options, "ma", options->log_in, "a log to read with -R");
	refuse_if(options_any(options, "ma") && options_any(options, "gGF"),
		  "-m and -a exclude -g, -G and -F");
	refuse_letters(options, "eD", given['g'], "-g");
	refuse_letters(options, "M", options_any(options, "gR"), "-g or -R");
	refuse_if(options_analyse(options) && !options_any(options, "PSR"),
		  "a profile needs samples: -P, -S, or a log to read with -R");
	refuse_if(
		given[OPT_TIME] && !options->log_in,
		"--time needs a log to read with -R; for a live run, use --delay and -l");
	refuse_if(
		(given[OPT_INLINE] || given[OPT_WEIGHTS]) &&
			!options_analyse(options),
		"--inline and --weights need a report, such as -G or --folded");
	if (given['D'] &&
	    (stat(options->gmon_folder, &folder) || !S_ISDIR(folder.st_mode)))
		refuse("-D needs a directory, and \"%s\" is not one",
		       options->gmon_folder);
}

static bool is_stdout(const char *path)
{
	return path && stream_is_standard(path);
}

/*
 * Several texts may share standard output, but a log, a pprof profile or a
 * flame graph must have it alone.
 */
static void check_stdout(const struct options *options)
{
	const char *const *reports = options->reports;
	size_t users = is_stdout(options->log_out) + !!options->given['T'];

	for (size_t i = 0; i < NR_REPORTS; i++)
		users += is_stdout(reports[i]);
	users += is_stdout(options->text_path) && options_any(options, "ps");
	refuse_if(
		users > 1 && (is_stdout(options->log_out) ||
			      is_stdout(reports[REPORT_PPROF]) ||
			      is_stdout(reports[REPORT_FLAMEGRAPH])),
		"a log, --pprof or --flamegraph cannot share standard output: give it a file");
}

void options_check(const struct options *options)
{
	if (options_any(options, "Lu")) {
		refuse_if(
			options->nr_events || options->log_in,
			"-L and -u only list events, so they take no event and no -R");
		return;
	}
	refuse_if(options->cpuid, "--cpuid needs -L or -u");
	if (options->log_in)
		check_reading(options);
	else if (!options->nr_events)
		refuse("nothing to do: name an event with -p, -s, -P or -S, or a log with -R; see --help");
	check_targets(options);
	check_events(options);
	check_reports(options);
	files_check(options);
	check_stdout(options);
}

void options_warn_late(const struct options *options)
{
	/*
	 * The first letter of each string is an option that applies to later
	 * events, and the others are the event options that it affects.
	 */
	static const char *const toggles[] = { "csS", "nPS", "Cps", "dpP",
					       "Ep",  "Wp",  "NPS", "UPS" };

	for (size_t i = 0; i < ARRAY_SIZE(toggles); i++) {
		const unsigned char *letters = (const void *)toggles[i];
		unsigned int position = options->given[letters[0]];

		if (position > options->given[letters[1]] &&
		    position > options->given[letters[2]])
			warning("the last -%c changed nothing: it applies only to the events named after it",
				letters[0]);
	}
}
