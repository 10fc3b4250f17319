// SPDX-License-Identifier: BSD-2-Clause
/* Parses pmcstat's command line. check.c then checks the whole of it. */
#include <stdlib.h>
#include <string.h>

#include "common/stream.h"
#include "options.h"

#define DEFAULT_INTERVAL_NS (5 * NSEC_PER_SEC)
#define DEFAULT_DEPTH	    16
#define DEFAULT_THRESHOLD   0.5

static const char short_options[] =
	"+:ACD:EF:G:ILM:NO:P:R:S:TUWa:c:def:gi:k:l:m:n:o:p:qr:s:t:u:vw:z:";

static const struct option long_options[] = {
	{ "cgroup", required_argument, NULL, OPT_CGROUP },
	{ "cpuid", required_argument, NULL, OPT_CPUID },
	{ "csv", no_argument, NULL, OPT_CSV },
	{ "delay", required_argument, NULL, OPT_DELAY },
	{ "exit-status", no_argument, NULL, OPT_EXIT_STATUS },
	{ "flamegraph", required_argument, NULL, OPT_FLAMEGRAPH },
	{ "folded", required_argument, NULL, OPT_FOLDED },
	{ "freq", required_argument, NULL, OPT_FREQ },
	{ "inline", no_argument, NULL, OPT_INLINE },
	{ "json", no_argument, NULL, OPT_JSON },
	{ "pprof", required_argument, NULL, OPT_PPROF },
	{ "ring-size", required_argument, NULL, OPT_RING_SIZE },
	{ "stack-depth", required_argument, NULL, OPT_STACK_DEPTH },
	{ "tid", required_argument, NULL, OPT_TID },
	{ "time", required_argument, NULL, OPT_TIME },
	{ "weights", no_argument, NULL, OPT_WEIGHTS },
	STANDARD_OPTIONS,
};

static const int report_options[NR_REPORTS] = {
	[REPORT_CALLGRAPH] = 'G',
	[REPORT_CALLTREE] = 'F',
	[REPORT_FOLDED] = OPT_FOLDED,
	[REPORT_PPROF] = OPT_PPROF,
	[REPORT_FLAMEGRAPH] = OPT_FLAMEGRAPH,
	[REPORT_GMON_MAP] = 'M',
	[REPORT_LEAVES] = 'm',
	[REPORT_FRAMES] = 'a',
};

bool options_take_stdout(const struct options *options)
{
	for (size_t i = 0; i < NR_REPORTS; i++)
		if (options->reports[i] &&
		    stream_is_standard(options->reports[i]))
			return true;
	return options->log_out && stream_is_standard(options->log_out);
}

static uint32_t flags_that_apply(enum pmc_mode mode, uint32_t flags)
{
	uint32_t allowed = 0;

	if (PMC_IS_VIRTUAL_MODE(mode))
		allowed |= PMC_F_DESCENDANTS;
	if (mode == PMC_MODE_TC)
		allowed |= PMC_F_LOG_PROCCSW | PMC_F_LOG_PROCEXIT;
	if (PMC_IS_SAMPLING_MODE(mode))
		allowed |= PMC_F_FREQUENCY;
	/* The user stack is always kept; -U shows it in FreeBSD's formats. */
	if (PMC_IS_SAMPLING_MODE(mode) && flags & PMC_F_CALLCHAIN)
		allowed |= PMC_F_CALLCHAIN | PMC_F_USERCALLCHAIN |
			   PMC_F_USERSTACK;
	return flags & allowed;
}

static void add_event(struct options *options, enum pmc_mode mode,
		      const char *spec)
{
	struct counter_event *event =
		APPEND(options->events, options->nr_events);

	*event = options->sticky;
	event->spec = spec + strspn(spec, " \t");
	event->mode = mode;
	event->flags = flags_that_apply(mode, event->flags);
	if (PMC_IS_COUNTING_MODE(mode))
		event->rate = 0;
}

static bool take_event_option(struct options *options, int option,
			      const char *value)
{
	struct counter_event *sticky = &options->sticky;

	switch (option) {
	case 'p':
		add_event(options, PMC_MODE_TC, value);
		break;
	case 's':
		add_event(options, PMC_MODE_SC, value);
		break;
	case 'P':
		add_event(options, PMC_MODE_TS, value);
		break;
	case 'S':
		add_event(options, PMC_MODE_SS, value);
		break;
	case 'c':
		parse_cpus("-c", value, &sticky->cpus);
		break;
	case 'n':
		sticky->rate = parse_number("-n", value, 1, INT64_MAX);
		sticky->flags &= ~PMC_F_FREQUENCY;
		break;
	case OPT_FREQ:
		sticky->rate = parse_number("--freq", value, 1, INT32_MAX);
		sticky->flags |= PMC_F_FREQUENCY;
		break;
	case 'C':
		sticky->cumulative = !sticky->cumulative;
		break;
	case 'd':
		sticky->flags ^= PMC_F_DESCENDANTS;
		break;
	case 'E':
		sticky->flags ^= PMC_F_LOG_PROCEXIT;
		break;
	case 'W':
		sticky->flags ^= PMC_F_LOG_PROCCSW;
		break;
	case 'N':
		sticky->flags ^= PMC_F_CALLCHAIN;
		break;
	case 'U':
		sticky->flags ^= PMC_F_USERCALLCHAIN;
		break;
	default:
		return false;
	}
	return true;
}

static bool take_run_option(struct options *options, int option,
			    const char *value)
{
	switch (option) {
	case 't':
		/* An unset shell variable would otherwise match every process. */
		if (!value[strspn(value, " \t")])
			refuse("-t is empty: give a pid, or a pattern for a name");
		*APPEND(options->targets, options->nr_targets) = value;
		break;
	case OPT_TID:
		*APPEND(options->tids, options->nr_tids) =
			(pid_t)parse_number("--tid", value, 1, INT32_MAX);
		break;
	case OPT_CGROUP:
		if (options->cgroup)
			refuse("--cgroup may be given only once");
		options->cgroup = value;
		break;
	case 'w':
		options->interval_ns = parse_duration("-w", value);
		break;
	case 'l':
		options->duration_ns = parse_duration("-l", value);
		break;
	case OPT_DELAY:
		options->delay_ns = parse_seconds("--delay", value);
		break;
	case OPT_RING_SIZE:
		options->ring_bytes =
			parse_bytes("--ring-size", value, 4096, 1 << 30);
		break;
	case OPT_STACK_DEPTH:
		options->stack_depth = parse_number("--stack-depth", value, 1,
						    HWPMC_DEPTH_MAX);
		break;
	case 'o':
		options->text_path = value;
		break;
	case 'O':
		if (options->log_out)
			refuse("-O may be given only once");
		options->log_out = value;
		break;
	default:
		return false;
	}
	return true;
}

static void take_time_range(struct options *options, const char *text)
{
	char *from = must(strdup(text)), *to = strchr(from, ',');

	if (!to)
		refuse("--time takes FROM,TO in seconds, such as 1.5,4 or 10, not \"%s\"",
		       text);
	*to++ = '\0';
	options->from_ns = *from ? parse_seconds("--time", from) : 0;
	options->to_ns = *to ? parse_seconds("--time", to) : 0;
	if (*to && options->to_ns <= options->from_ns)
		refuse("--time %s is empty: TO must be after FROM", text);
	free(from);
}

static void take_view_setting(struct options *options, const char *text)
{
	static const char threshold[] = "threshold=", skiplink[] = "skiplink=";

	if (!options_analyse(options))
		refuse("-f must follow the option that it adjusts, such as -T");
	if (!strncasecmp(text, threshold, strlen(threshold)))
		options->threshold =
			parse_percent("-f threshold", text + strlen(threshold));
	else if (!strncasecmp(text, skiplink, strlen(skiplink)))
		options->skip_links = parse_number(
			"-f skiplink", text + strlen(skiplink), 0, 1);
	else
		refuse("-f takes threshold=PERCENT or skiplink=0 or 1, not \"%s\"",
		       text);
}

static bool take_report_option(struct options *options, int option,
			       const char *value)
{
	switch (option) {
	case 'R':
		if (options->log_in)
			refuse("-R may be given only once");
		options->log_in = value;
		return true;
	case 'D':
		options->gmon_folder = value;
		return true;
	case 'r':
		options->root = value;
		return true;
	case 'z':
		options->depth = parse_number("-z", value, 1, INT32_MAX);
		return true;
	case 'i':
		options->thread =
			(pid_t)parse_number("-i", value, 1, INT32_MAX);
		return true;
	case OPT_TIME:
		take_time_range(options, value);
		return true;
	case 'f':
		take_view_setting(options, value);
		return true;
	default:
		break;
	}
	for (size_t i = 0; i < NR_REPORTS; i++) {
		if (report_options[i] == option) {
			options->reports[i] = value;
			return true;
		}
	}
	return false;
}

/* An option that no take_*() function names is only recorded in given[]. */
static void take_other_option(struct options *options, int option,
			      const char *value)
{
	if (option == 'q')
		options->verbosity = 0;
	else if (option == 'v')
		options->verbosity++;
	else if (option == 'u')
		options->describe = value;
	else if (option == OPT_CPUID)
		options->cpuid = value;
}

/*
 * People put long options anywhere. So a --freq after the last sampling event
 * applies to the earlier ones that have no rate.
 */
static void apply_late_frequency(struct options *options)
{
	const unsigned int *given = options->given;
	bool used = false;

	if (given[OPT_FREQ] <= given['P'] || given[OPT_FREQ] <= given['S'] ||
	    given[OPT_FREQ] <= given['n'] || !options_any(options, "PS"))
		return;
	for (size_t i = 0; i < options->nr_events; i++) {
		struct counter_event *event = &options->events[i];

		if (PMC_IS_SAMPLING_MODE(event->mode) && !event->rate) {
			event->rate = options->sticky.rate;
			event->flags |= PMC_F_FREQUENCY;
			used = true;
		}
	}
	if (!used)
		refuse("every sampling event has its rate already: put --freq before the event that it is for");
}

void options_parse(struct options *options, int argc, char **argv)
{
	unsigned int position = 0;
	int option;

	*options = (struct options){
		.sticky = { .flags = PMC_F_CALLCHAIN | PMC_F_USERSTACK,
			    .cpus.all = true },
		.interval_ns = DEFAULT_INTERVAL_NS,
		.gmon_folder = ".",
		.depth = DEFAULT_DEPTH,
		.threshold = DEFAULT_THRESHOLD,
		.verbosity = 1,
	};
	while ((option = next_option(argc, argv, short_options, long_options,
				     pmcstat_help)) != -1) {
		if (!take_event_option(options, option, optarg) &&
		    !take_run_option(options, option, optarg) &&
		    !take_report_option(options, option, optarg))
			take_other_option(options, option, optarg);
		options->given[option] = ++position;
	}
	if (optind < argc)
		options->command = argv + optind;
	if (options->depth > HWPMC_DEPTH_MAX)
		options->depth = HWPMC_DEPTH_MAX;
	if (options->log_in && options->nr_tids == 1 && !options->thread)
		options->thread = options->tids[--options->nr_tids];
	apply_late_frequency(options);
}
