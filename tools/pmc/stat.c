// SPDX-License-Identifier: BSD-2-Clause
/*
 * pmc stat and pmc stat-system: parses the options, and runs the command as
 * often as asked.
 */
#include <stdlib.h>
#include <string.h>

#include <pmc_event.h>

#include "common/overwrite.h"
#include "common/driver.h"
#include "common/output.h"
#include "common/parse.h"
#include "common/signals.h"
#include "common/stream.h"
#include "stat.h"
#include "subcommand.h"

#define REPLACEABLE_EVENTS 4
#define REPEAT_MAX	   1000000

static const char help[] =
	"usage: pmc stat [OPTION]... COMMAND [ARGUMENT]...\n"
	"       pmc stat-system [OPTION]... COMMAND [ARGUMENT]...\n"
	"Count the events of a command and its descendants, or of the whole machine\n"
	"while it runs, and report on standard error.\n"
	"\n"
	"  -j, --events LIST  count these in place of the last branch and cache events\n"
	"  -r, --repeat N     run it N times; give the mean and the spread\n"
	"  -d                 also report each second\n"
	"  -o FILE            report there; - is standard output\n"
	"  --json, --csv      report as JSON; as CSV\n"
	"  --exit-status      exit as the command did\n"
	"\n"
	"Examples:\n"
	"  pmc stat make\n"
	"  pmc stat --repeat 10 -j dc-misses,usr,ic-misses ./bench\n"
	"  pmc stat-system sleep 5\n";

static const struct {
	const char *label, *spec;
} default_events[ROLE_NAMED] = {
	{ "cycles", "unhalted-cycles" },
	{ "instructions", "instructions" },
	{ "branches", "branches" },
	{ "branch-misses", "branch-mispredicts" },
	{ "cache-references", "llc-reference" },
	{ "cache-misses", "llc-misses" },
};

struct stat_run {
	bool system, each_second, interrupted;
	uint64_t repeat;
	enum stat_format format;
	const char *path;
	struct output output; /* if there is a path */
	FILE *out;
	struct command command;
	struct signals signals;
	struct stat_results results;
};

/*
 * In -j, commas separate both events and qualifiers: "a,usr,b" is two events.
 * Returns spec with word added if word is a qualifier of it, or else NULL.
 */
static char *qualify(const char *spec, const char *word)
{
	struct pmc_event_resolution event = { .size = sizeof(event) };
	char *joined = format_text("%s,%s", spec, word);

	if (strchr(word, '=') ?
		    !strcasestr(word, "event") && !strcasestr(word, "config=") :
		    !pmc_event_resolve(joined, NULL, &event))
		return joined;
	free(joined);
	return NULL;
}

static void choose_events(struct stat_results *results, char **words,
			  size_t nr_words)
{
	size_t named = 0, nr_default;

	for (size_t i = 0; i < nr_words; i++) {
		char *joined = named ? qualify(words[named - 1], words[i]) :
				       NULL;

		if (joined)
			words[named - 1] = joined;
		else
			words[named++] = words[i];
	}
	nr_default = ROLE_NAMED -
		     (named < REPLACEABLE_EVENTS ? named : REPLACEABLE_EVENTS);
	for (size_t i = 0; i < nr_default + named; i++) {
		struct counted_event *event =
			APPEND(results->events, results->nr_events);

		event->role = i < nr_default ? i : ROLE_NAMED;
		event->spec = i < nr_default ? default_events[i].spec :
					       words[i - nr_default];
		event->label = i < nr_default ? default_events[i].label :
						event->spec;
	}
}

static void parse_options(struct stat_run *run, int argc, char **argv)
{
	enum {
		OPT_JSON = OPT_FIRST_OWN,
		OPT_CSV,
		OPT_EXIT_STATUS
	};
	static const struct option names[] = {
		{ "events", required_argument, NULL, 'j' },
		{ "repeat", required_argument, NULL, 'r' },
		{ "json", no_argument, NULL, OPT_JSON },
		{ "csv", no_argument, NULL, OPT_CSV },
		{ "exit-status", no_argument, NULL, OPT_EXIT_STATUS },
		STANDARD_OPTIONS,
	};
	char **words = NULL;
	size_t nr_words = 0;
	int option;

	while ((option = next_option(argc, argv, "+:dj:o:r:", names, help)) !=
	       -1) {
		if (option == 'd')
			run->each_second = true;
		else if (option == 'j')
			parse_list("-j", optarg, &words, &nr_words);
		else if (option == 'o')
			run->path = optarg;
		else if (option == 'r')
			run->repeat =
				parse_number("--repeat", optarg, 1, REPEAT_MAX);
		else if (option == OPT_EXIT_STATUS)
			run->command.shell_status = true;
		else if (run->format != STAT_TEXT)
			refuse("give one of --json and --csv, once");
		else
			run->format = option == OPT_JSON ? STAT_JSON : STAT_CSV;
	}
	if (optind == argc)
		refuse("%s needs a command to run; see --help", argv[0]);
	run->command.argv = argv + optind;
	choose_events(&run->results, words, nr_words);
	free(words);
}

static void open_output(struct stat_run *run)
{
	if (!run->path) {
		run->out = stream_buffered_stderr();
		return;
	}
	overwrite_check_command(run->path, run->command.path,
				run->command.argv);
	signals_allow_ending(&run->signals, true);
	output_must(output_open(&run->output, run->path, OUTPUT_TEXT, false));
	output_must(output_create(&run->output));
	signals_allow_ending(&run->signals, false);
	run->out = run->output.stream;
}

/* The commit waits until here, so an old file stays until there is a result. */
static void print(struct stat_run *run, const struct stat_results *results)
{
	output_must(output_commit(&run->output));
	stat_print(run->out, run->format, results);
}

/* Prints the totals of the current run so far, for -d. */
static void print_so_far(struct stat_run *run, uint64_t elapsed_ns)
{
	struct stat_results now = { .user_only = run->results.user_only };

	stat_counters_read(&run->results);
	for_each_stat_event(event, &run->results) {
		struct counted_event *copy = APPEND(now.events, now.nr_events);

		*copy = *event;
		copy->series = (struct series){ 0 };
		series_add(&copy->series, copy->count);
	}
	series_add(&now.usage[USAGE_REAL_NS], elapsed_ns);
	print(run, &now);
	free(now.events);
}

static void wait_for_command(struct stat_run *run, uint64_t start_ns)
{
	uint64_t report_ns = run->each_second ? start_ns + NSEC_PER_SEC : NEVER;

	do {
		int number = signals_wait(&run->signals, report_ns);

		if (signal_ends_run(number)) {
			signals_forward(&run->signals, &run->command);
			run->interrupted = true;
		} else if (!number) {
			print_so_far(run, monotonic_ns() - start_ns);
			report_ns = monotonic_ns() + NSEC_PER_SEC;
		}
	} while (!command_reap(&run->command, false));
}

static uint64_t nanoseconds(struct timeval time)
{
	return time.tv_sec * NSEC_PER_SEC + time.tv_usec * 1000ULL;
}

static void add_usage(struct series *all, const struct rusage *usage,
		      uint64_t real_ns)
{
	series_add(&all[USAGE_FAULTS], usage->ru_minflt + usage->ru_majflt);
	series_add(&all[USAGE_VOLUNTARY], usage->ru_nvcsw);
	series_add(&all[USAGE_INVOLUNTARY], usage->ru_nivcsw);
	series_add(&all[USAGE_REAL_NS], real_ns);
	series_add(&all[USAGE_USER_NS], nanoseconds(usage->ru_utime));
	series_add(&all[USAGE_SYSTEM_NS], nanoseconds(usage->ru_stime));
}

static void run_once(struct stat_run *run)
{
	struct stat_results *results = &run->results;
	uint64_t start_ns, real_ns;

	command_prepare(&run->command, &run->signals.before);
	stat_counters_open(results, run->system ? 0 : run->command.pid);
	stat_counters_start(results);
	start_ns = monotonic_ns();
	command_start(&run->command);
	wait_for_command(run, start_ns);
	real_ns = monotonic_ns() - start_ns;
	counter_set_stop(&results->counters);

	/* An interrupted run would spoil the mean of the complete ones. */
	if (run->interrupted && results->usage[USAGE_REAL_NS].runs)
		return;
	stat_counters_close(results);
	add_usage(results->usage, &run->command.usage, real_ns);
}

static void print_warnings(const struct stat_run *run, int command_result)
{
	for_each_stat_event(event, &run->results)
		if (event->left_out)
			warning("%s is left out: %s", event->label,
				event->left_out);
	if (run->results.user_only)
		driver_warn_user_mode();
	if (command_result && run->repeat > 1 && !run->interrupted)
		warning("the command failed, with status %d, in at least one run",
			command_result);
}

static int measure(int argc, char **argv, bool system)
{
	static struct stat_run run = { .repeat = 1 };
	int status, command_result = 0;

	run.system = system;
	parse_options(&run, argc, argv);
	overwrite_check_output(run.path);
	signals_block(&run.signals);
	driver_open();
	command_find(&run.command);
	open_output(&run);
	for (uint64_t i = 0; i < run.repeat && !run.interrupted; i++) {
		run_once(&run);
		command_result = command_status(&run.command) ?: command_result;
	}
	print(&run, &run.results);
	status = run.path ? output_close(&run.output) :
			    stream_close(run.out, "standard error");
	print_warnings(&run, command_result);
	return status ?: run.command.shell_status ? command_result : 0;
}

static int measure_command(int argc, char **argv)
{
	return measure(argc, argv, false);
}

static int measure_system(int argc, char **argv)
{
	return measure(argc, argv, true);
}

const struct subcommand pmc_stat = { measure_command };
const struct subcommand pmc_stat_system = { measure_system };
