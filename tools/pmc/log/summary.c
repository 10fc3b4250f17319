// SPDX-License-Identifier: BSD-2-Clause
/*
 * pmc summary lists, for each event of a log, the processes that had most of
 * it.
 */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "common/parse.h"
#include "common/plugin.h"
#include "common/profile.h"
#include "common/progress.h"
#include "common/stream.h"
#include "common/text.h"
#include "pmc/subcommand.h"

#define DEFAULT_TOP 5

static const char help[] =
	"usage: pmc summary [-k N | -f] LOG\n"
	"For each event in a log, show the processes that had the most of it.\n"
	"\n"
	"  -k, --topk N  show N processes (5), with the events that their samples mean\n"
	"  -f, --full    show every process, with its share of the samples\n"
	"\n"
	"Examples:\n"
	"  pmcstat -S instructions -O system.log -l 10; pmc summary -k 10 system.log\n";

/* One process's samples of one event, from all CPUs. */
struct share {
	uint32_t group;
	const struct pmcstat_process *process;
	uint64_t samples, weight;
	double remainder; /* the fraction that scaling cut off its samples */
};

struct shares {
	struct share *list;
	size_t count;
};

static int collect(void *context, const struct pmcstat_stack *stack)
{
	struct shares *shares = context;

	*APPEND(shares->list, shares->count) =
		(struct share){ stack->event->group, stack->process,
				stack->samples, stack->weight, 0 };
	return 0;
}

static int by_process(const void *left, const void *right)
{
	const struct share *a = left, *b = right;

	return ORDER(a->group, b->group) ?:
		       ORDER(a->process->index, b->process->index);
}

static int by_weight(const void *left, const void *right)
{
	const struct share *a = left, *b = right;

	return ORDER(a->group, b->group)	     ?:
		       ORDER(b->weight, a->weight)   ?:
		       ORDER(b->samples, a->samples) ?:
						       by_process(a, b);
}

static void add_up(struct shares *shares)
{
	struct share *list = shares->list, *last = list;

	if (!shares->count)
		return;
	qsort(list, shares->count, sizeof(*list), by_process);
	for (size_t i = 1; i < shares->count; i++) {
		if (by_process(last, &list[i])) {
			*++last = list[i];
		} else {
			last->samples += list[i].samples;
			last->weight += list[i].weight;
		}
	}
	shares->count = last - list + 1;
	qsort(list, shares->count, sizeof(*list), by_weight);
}

static int by_remainder(const void *left, const void *right)
{
	const struct share *a = left, *b = right;

	return ORDER(b->remainder, a->remainder) ?: by_weight(a, b);
}

/*
 * Redistributes one event's samples in proportion to weight. Counts are rounded
 * down, and the samples left over go to the largest remainders.
 */
static void scale(struct share *list, size_t count)
{
	uint64_t samples = 0, given = 0;
	double weight = 0;

	for (size_t i = 0; i < count; i++) {
		samples += list[i].samples;
		weight += (double)list[i].weight;
	}
	if (weight == 0)
		return;
	for (size_t i = 0; i < count; i++) {
		double quota =
			(double)list[i].weight * (double)samples / weight;

		given += list[i].samples = (uint64_t)quota;
		list[i].remainder = quota - (double)list[i].samples;
	}
	qsort(list, count, sizeof(*list), by_remainder);
	for (size_t i = 0; i < count && given < samples; i++, given++)
		list[i].samples++;
	qsort(list, count, sizeof(*list), by_weight);
}

static void scale_all(const struct pmcstat_profile *profile,
		      struct shares *shares)
{
	for (size_t first = 0, end = 0; first < shares->count; first = end) {
		uint32_t group = shares->list[first].group;

		while (end < shares->count && shares->list[end].group == group)
			end++;
		if (pmcstat_profile_event(profile, group)->flags &
		    PMCSTAT_EVENT_UNEVEN)
			scale(&shares->list[first], end - first);
	}
}

static void print_heading(const struct pmcstat_event *event, bool full)
{
	if (full)
		printf("idx: %u name: ", event->index);
	text_put(stdout, event->spec);
	if (full)
		printf(" rate: %" PRIu64 "\n", event->rate);
	else
		puts(":");
}

static void print_share(const struct share *share, bool full)
{
	fputs(full ? "" : "\t", stdout);
	if (strcmp(share->process->name, "[unknown]"))
		text_put(stdout, share->process->name);
	else
		printf("[pid %d]", share->process->pid);
	printf(": %" PRIu64 "\n", full ? share->samples : share->weight);
}

/* Prints the top processes of each event, or the full form if top is 0. */
static void print_shares(const struct pmcstat_profile *profile,
			 const struct shares *shares, uint64_t top)
{
	const struct pmcstat_event *event;
	size_t next = 0;

	for (size_t i = 0; (event = pmcstat_profile_event(profile, i)); i++) {
		if (event->group != i ||
		    !(event->flags & PMCSTAT_EVENT_SAMPLING))
			continue;
		print_heading(event, !top);
		for (uint64_t rank = 0;
		     next < shares->count && shares->list[next].group <= i;
		     rank++, next++) {
			const struct share *share = &shares->list[next];

			if (top && rank >= top)
				continue;
			print_share(share, !top);
		}
	}
}

/* A summary shows no stacks or symbols, so it omits the warnings about them. */
static void print_warning(void *context, const struct pmcstat_limit *limit)
{
	if (limit->kind <= PMCSTAT_LIMIT_COUNTER ||
	    limit->kind == PMCSTAT_LIMIT_OVERLAP)
		profile_print_warning(context, limit);
}

static int run(int argc, char **argv)
{
	static const struct option names[] = {
		{ "topk", required_argument, NULL, 'k' },
		{ "full", no_argument, NULL, 'f' },
		STANDARD_OPTIONS,
	};
	struct pmcstat_profile *profile;
	struct shares shares = { 0 };
	uint64_t top = DEFAULT_TOP;
	bool full = false;
	int option, status;

	while ((option = next_option(argc, argv, ":k:f", names, help)) != -1) {
		if (option == 'k')
			top = parse_number("-k", optarg, 1, INT32_MAX);
		else
			full = true;
	}
	if (argc - optind != 1)
		refuse("summary takes one log; see --help");
	profile = profile_open(&(struct pmcstat_options){ 0 });
	status = profile_load(profile, argv[optind]);
	profile_check(profile,
		      pmcstat_profile_stacks(profile, 0, collect, &shares));
	progress_clear();
	add_up(&shares);
	scale_all(profile, &shares);
	print_shares(profile, &shares, full ? 0 : top);
	status = stream_close(stdout, "-") ?: status;
	profile_check(profile,
		      pmcstat_profile_limits(profile, print_warning, NULL));
	free(shares.list);
	pmcstat_profile_close(profile);
	return status;
}

PLUGIN_EXPORT const struct subcommand pmc_summary = { run };
