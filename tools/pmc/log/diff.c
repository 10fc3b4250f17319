// SPDX-License-Identifier: BSD-2-Clause
/*
 * pmc diff compares two logs. For each event that both sampled, it lists the
 * functions whose weight changed most, and marks the changes that could be
 * noise.
 */
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "common/parse.h"
#include "common/plugin.h"
#include "common/progress.h"
#include "common/stream.h"
#include "common/text.h"
#include "costs.h"
#include "pmc/subcommand.h"

#define DEFAULT_TOP	 20
#define NOISE_DEVIATIONS 2

static const char help[] =
	"usage: pmc diff [OPTION]... BEFORE AFTER\n"
	"Show the functions that got dearer and cheaper from one log to another, in\n"
	"events: the sum of the weights of their samples.\n"
	"\n"
	"  -k, --topk N  show N functions of each kind (20)\n"
	"  --inclusive   charge each function for those that it calls, too\n"
	"  -r DIR        look for programs and libraries under DIR\n"
	"\n"
	"Examples:\n"
	"  pmcstat -P instructions -O before.log ./old\n"
	"  pmcstat -P instructions -O after.log ./new\n"
	"  pmc diff before.log after.log\n";

struct diff {
	uint64_t top;
	bool inclusive, has_noise_mark, has_doubt_mark;
	const char *root, *paths[NR_SIDES];
	struct pmcstat_profile *profiles[NR_SIDES];
	size_t compared;

	/*
	 * What a sample of the event that is being compared would weigh without
	 * throttling. It is 0 if the weights need no such correction.
	 */
	double periods[NR_SIDES];
	/* The kernel stopped a counter of that event, so events are missing. */
	bool incomplete;
};

static int64_t change_of(const struct cost *cost)
{
	return (int64_t)(cost->weight[AFTER] - cost->weight[BEFORE]);
}

static bool is_within_noise(const struct cost *cost, double variance)
{
	return fabs((double)change_of(cost)) <=
	       NOISE_DEVIATIONS * sqrt(variance);
}

/*
 * Returns '~' for a change that is noise, '?' for one that is uncertain, and
 * otherwise a blank.
 *
 * The variance of a sum of samples is the sum of the squares of their weights.
 * Throttling raises it, by leaving fewer and heavier samples. A change is
 * called noise only if it would have been noise with every sample taken.
 */
static char mark_of(const struct diff *diff, const struct cost *cost)
{
	double real = 0, unthrottled = 0;

	for (enum side side = 0; side < NR_SIDES; side++) {
		double squares = cost->weight_squares[side];
		double period = diff->periods[side];

		real += squares;
		unthrottled +=
			period > 0 ? fmin(squares,
					  period * (double)cost->weight[side]) :
				     squares;
	}
	if (!is_within_noise(cost, real))
		return ' ';
	return !diff->incomplete && is_within_noise(cost, unthrottled) ? '~' :
									 '?';
}

static int by_change(const void *left, const void *right)
{
	const struct cost *a = left, *b = right;

	return ORDER(fabs((double)change_of(b)), fabs((double)change_of(a))) ?:
		       strcmp(a->function, b->function)			     ?:
		       strcmp(a->image, b->image);
}

static void print_name(const struct cost *cost)
{
	text_put(stdout, cost->function);
	if (cost->image) {
		fputs(" @ ", stdout);
		text_put(stdout, cost->image);
	}
	putchar('\n');
}

static void print_cost(struct diff *diff, const struct cost *cost)
{
	double before = (double)cost->weight[BEFORE];
	char mark = mark_of(diff, cost);

	printf("%+15" PRId64 " ", change_of(cost));
	if (cost->weight[BEFORE])
		printf("%+8.1f%%", 100 * (double)change_of(cost) / before);
	else
		printf("%9s", "new");
	printf("%c %14" PRIu64 " %14" PRIu64 "  ", mark, cost->weight[BEFORE],
	       cost->weight[AFTER]);
	print_name(cost);
	diff->has_noise_mark |= mark == '~';
	diff->has_doubt_mark |= mark == '?';
}

static void print_changes(struct diff *diff, const struct costs *costs,
			  const char *title, int sign)
{
	uint64_t count = 0;

	printf("\n%s:\n", title);
	for (size_t i = 0; i < costs->count; i++)
		if (ORDER(change_of(&costs->list[i]), 0) == sign &&
		    count++ < diff->top)
			print_cost(diff, &costs->list[i]);
	if (!count)
		printf("%15s\n", "none");
	else if (count > diff->top)
		printf("%15s and %" PRIu64 " more\n", "...", count - diff->top);
}

static double percent_of(const struct cost *cost, const struct cost *total,
			 enum side side)
{
	if (!total->weight[side])
		return 0;
	return 100 * (double)cost->weight[side] / (double)total->weight[side];
}

static double shift_of(const struct cost *cost, const struct cost *total)
{
	return percent_of(cost, total, AFTER) - percent_of(cost, total, BEFORE);
}

static int by_shift(const void *left, const void *right, void *total)
{
	return ORDER(fabs(shift_of(right, total)), fabs(shift_of(left, total))) ?:
		       by_change(left, right);
}

/*
 * Missing events distort a function's cost more than its share of the total, so
 * the shares are printed too when events are missing.
 */
static void print_shares(const struct diff *diff, struct costs *costs)
{
	struct cost *total = &costs->total;

	if (!costs->count)
		return;
	qsort_r(costs->list, costs->count, sizeof(*costs->list), by_shift,
		total);
	puts("\nShares, since the kernel stopped the counter and events are missing:");
	for (size_t i = 0; i < costs->count && i < diff->top; i++) {
		const struct cost *cost = &costs->list[i];

		printf("%+8.1f points %9s  %13.1f%% %13.1f%%  ",
		       shift_of(cost, total), "",
		       percent_of(cost, total, BEFORE),
		       percent_of(cost, total, AFTER));
		print_name(cost);
	}
}

static void note_throttling(struct diff *diff, enum side side,
			    const struct pmcstat_event *first)
{
	double weight = 0, periods = 0, longest = 0;
	const struct pmcstat_event *event;
	bool skipped = false;
	uint32_t flags = 0;

	for (size_t i = first->index;
	     (event = pmcstat_profile_event(diff->profiles[side], i)); i++) {
		if (event->group != first->group || !event->samples)
			continue;
		flags |= event->flags;
		weight += (double)event->weight;
		periods += (double)event->samples + (double)event->skipped;
		longest = fmax(longest, (double)event->rate);
		skipped |= event->skipped > 0;
		diff->incomplete |= event->stopped_ns > 0;
	}
	/* For frequency and off-CPU events, the rate is not a weight. */
	if (flags & (PMCSTAT_EVENT_FREQUENCY | PMCSTAT_EVENT_OFF_CPU))
		diff->periods[side] = skipped ? weight / periods : 0;
	else if (skipped || (flags & PMCSTAT_EVENT_UNEVEN))
		diff->periods[side] = longest;
	else
		diff->periods[side] = 0;
}

static void compare(struct diff *diff, const struct pmcstat_event *before,
		    const struct pmcstat_event *after)
{
	struct costs costs = { .total.function = "(total)" };

	diff->incomplete = false;
	note_throttling(diff, BEFORE, before);
	note_throttling(diff, AFTER, after);
	costs_add(&costs, BEFORE, diff->profiles[BEFORE], before->group,
		  diff->inclusive);
	costs_add(&costs, AFTER, diff->profiles[AFTER], after->group,
		  diff->inclusive);
	costs_match(&costs);
	if (costs.count)
		qsort(costs.list, costs.count, sizeof(*costs.list), by_change);
	progress_clear();

	fputs(diff->compared++ ? "\n@ " : "@ ", stdout);
	text_put(stdout, before->spec);
	printf(" [%" PRIu64 " samples before, %" PRIu64 " after]\n\n",
	       costs.total.samples[BEFORE], costs.total.samples[AFTER]);
	printf("%15s %9s  %14s %14s  %s\n", "CHANGE", "PERCENT", "BEFORE",
	       "AFTER", "FUNCTION");
	print_cost(diff, &costs.total);
	print_changes(diff, &costs, "Dearer", 1);
	print_changes(diff, &costs, "Cheaper", -1);
	if (diff->incomplete)
		print_shares(diff, &costs);
	free(costs.list);
}

/*
 * Returns the first PMC of the next group that samples, searching from *index
 * and advancing it. Returns NULL after the last.
 */
static const struct pmcstat_event *
next_event(const struct pmcstat_profile *profile, size_t *index)
{
	const struct pmcstat_event *event;

	while ((event = pmcstat_profile_event(profile, (*index)++)))
		if (event->group == event->index &&
		    event->flags & PMCSTAT_EVENT_SAMPLING)
			break;
	return event;
}

static const struct pmcstat_event *
find_event(const struct pmcstat_profile *profile, const char *spec)
{
	const struct pmcstat_event *event;
	size_t index = 0;

	while ((event = next_event(profile, &index)))
		if (text_names_event(spec, event->spec) &&
		    text_names_event(event->spec, spec))
			break;
	return event;
}

static void compare_all(struct diff *diff)
{
	const struct pmcstat_event *before, *after;
	size_t index = 0;

	while ((before = next_event(diff->profiles[BEFORE], &index)))
		if ((after = find_event(diff->profiles[AFTER], before->spec)))
			compare(diff, before, after);
	if (!diff->compared)
		die(EX_DATAERR,
		    "the logs sample no event in common; pmc summary shows what each has");
	if (diff->has_noise_mark || diff->has_doubt_mark)
		putchar('\n');
	if (diff->has_noise_mark)
		puts("~ marks a change that sampling alone could explain.");
	if (diff->has_doubt_mark)
		puts("? marks a change whose size is uncertain, because sampling was throttled; record for longer, or sample less often.");
}

static void print_warnings(const struct diff *diff, enum side side)
{
	const struct pmcstat_event *event;
	size_t index = 0;

	while ((event = next_event(diff->profiles[side], &index)))
		if (!find_event(diff->profiles[!side], event->spec))
			warning("only %s samples %s, so that is left out",
				diff->paths[side], event->spec);
	profile_print_warnings(diff->profiles[side], diff->paths[side]);
}

static void parse_options(struct diff *diff, int argc, char **argv)
{
	static const struct option names[] = {
		{ "topk", required_argument, NULL, 'k' },
		{ "inclusive", no_argument, NULL, OPT_FIRST_OWN },
		STANDARD_OPTIONS,
	};
	int option;

	while ((option = next_option(argc, argv, ":k:r:", names, help)) != -1) {
		if (option == 'k')
			diff->top = parse_number("-k", optarg, 1, INT32_MAX);
		else if (option == 'r')
			diff->root = optarg;
		else
			diff->inclusive = true;
	}
	if (argc - optind != 2)
		refuse("diff takes two logs; see --help");
	diff->paths[BEFORE] = argv[optind];
	diff->paths[AFTER] = argv[optind + 1];
}

static int run(int argc, char **argv)
{
	struct diff diff = { .top = DEFAULT_TOP };
	int status = 0;

	parse_options(&diff, argc, argv);
	for (enum side side = 0; side < NR_SIDES; side++) {
		diff.profiles[side] = profile_open(
			&(struct pmcstat_options){ .root = diff.root });
		status = profile_load(diff.profiles[side], diff.paths[side]) ?:
				 status;
	}
	compare_all(&diff);
	status = stream_close(stdout, "-") ?: status;
	for (enum side side = 0; side < NR_SIDES; side++)
		print_warnings(&diff, side);
	for (enum side side = 0; side < NR_SIDES; side++)
		pmcstat_profile_close(diff.profiles[side]);
	return status;
}

PLUGIN_EXPORT const struct subcommand pmc_diff = { run };
